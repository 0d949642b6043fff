"""An executed chapter as a Quarto page."""

import re

from nbformat import NotebookNode

from stickiness.report.edition import TEACHING
from stickiness.report.notebook import Executed, exhibit_label, facts, tagged
from stickiness.report.prose import listing


def page(chapter: Executed, warning: str, web: bool) -> str:
    """The page for the web, with code and solutions folded, or for print, without them.

    In print, our own main text also does without its lessons and exercises.
    """
    first, *cells = chapter.notebook.cells
    if not web and chapter.source.is_ours and not chapter.source.appendix:
        cells = [cell for cell in cells if not any(tagged(cell, tag) for tag in TEACHING)]
    blocks = [first.source, callout("warning", "Out of date", warning)]
    blocks.append(callout("note", "Answer", chapter.opening["answer"]))
    for step in _steps([cell for cell in cells if not tagged(cell, "parameters")]):
        last = step[-1]
        code = _fenced("\n\n".join(cell.source for cell in step), "python")
        shown = [_output(output, web) for output in last.get("outputs", [])]
        is_exercise = last.cell_type == "markdown" and tagged(last, "exercise")
        if web and is_exercise and not re.search("(?m)^#", last.source):
            blocks.append(f"::: exercise\n{last.source}\n:::")  # which a search leaves out
        elif last.cell_type != "code":
            blocks.append(last.source)
        elif tagged(last, "solution"):
            blocks += [_folded("solution", "Solution", "\n\n".join([code, *shown]))] if web else []
        else:
            blocks += [*shown, _folded("code", _code_title(step), code)] if web else shown
    return "\n\n".join(filter(None, blocks)) + "\n"


def _steps(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    """The cells in groups: code that shows nothing goes with the code that shows its result."""

    def is_plain_code(cell: NotebookNode) -> bool:
        return cell.cell_type == "code" and not tagged(cell, "solution")

    def is_silent(cell: NotebookNode) -> bool:
        return is_plain_code(cell) and not any(_output(each, web=True) for each in cell.outputs)

    steps: list[list[NotebookNode]] = []
    for cell in cells:
        if steps and is_silent(steps[-1][-1]) and is_plain_code(cell):
            steps[-1].append(cell)
        else:
            steps.append([cell])
    return steps


def _code_title(step: list[NotebookNode]) -> str:
    shown = [facts(output) for output in step[-1].outputs]
    if exhibits := [each for each in shown if each.get("kind") in ("figure", "table")]:
        return f"Code for {listing(f'@{exhibit_label(each)}' for each in exhibits)}"
    if any(tagged(cell, "injected-parameters") for cell in step):
        return "Parameters and set-up"
    kinds = {each.get("kind") for each in shown}
    if "left out" in kinds:
        return "Code for the part that is left out"
    if kinds <= {"answer", "kept"}:
        return "Code for this chapter’s answer" if kinds else "Code for what follows"
    return "Code for the text above"


def callout(kind: str, title: str, body: str) -> str:
    return body and f'::: {{.callout-{kind} title="{title}" icon=false}}\n{body}\n:::'


def _output(output: NotebookNode, web: bool) -> str:
    exhibit, data = facts(output), output.get("data", {})
    kind, label = exhibit.get("kind"), exhibit.get("label")
    if kind in ("answer", "caption"):
        return ""
    if kind == "figure":
        alt = " ".join(re.sub(r'["\\{}]', "", exhibit["alt"]).split())
        attributes = f'#fig-{label} fig-alt="{alt}" width=100%'
        file = f" [CSV](tables/{label}.csv)" if web and "csv" in exhibit else ""
        return f"![{exhibit['caption']}{file}](figures/{label}.png){{{attributes}}}"
    if kind == "table":
        files = f" {_table_files(exhibit['label'])}" if web else ""
        return f"::: {{#tbl-{label}}}\n{data['text/markdown']}\n\n{exhibit['caption']}{files}\n:::"
    if "text/markdown" in data:
        return exhibit.get("markdown", data["text/markdown"])  # with its references unresolved
    if "image/png" in data:
        return f'![](data:image/png;base64,{data["image/png"].strip()}){{fig-alt="A plot"}}'
    text = output.get("text") or data.get("text/plain")
    return _fenced(text, "default") if text else ""


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f'{fence}{{.{language} shortcodes="false"}}\n{text.rstrip()}\n{fence}'


def _table_files(label: str) -> str:
    kinds = {"CSV": "csv", "LaTeX": "tex"}
    links = [f'[{name}](tables/{label}.{suffix}){{download=""}}' for name, suffix in kinds.items()]
    return f"[{', '.join(links)}]{{.files}}"


def _folded(kind: str, title: str, body: str) -> str:
    tags = f'<details class="{kind}"><summary>', "</summary>", "</details>"
    opening, middle, closing = (f"```{{=html}}\n{tag}\n```" for tag in tags)
    return "\n\n".join([opening, title, middle, body, closing])
