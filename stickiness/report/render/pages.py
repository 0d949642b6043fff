"""An executed chapter as a Quarto page."""

import re

from nbformat import NotebookNode

from stickiness.report.edition import TEACHING
from stickiness.report.notebook import Executed, facts, tagged
from stickiness.report.prose import listing


def page(chapter: Executed, warning: str, web: bool) -> str:
    """The page for the web, with code and solutions folded, or for print, without them.

    In print, our own main text also does without its lessons and exercises. Our exhibits that
    print lacks have no number, so that the others have the same one in both.
    """
    source = chapter.source
    web_only = () if not source.is_ours else ("solution",) if source.appendix else TEACHING
    left_out = () if web else web_only
    first, *cells = (x for x in chapter.notebook.cells if not tagged(x, "parameters", *left_out))
    blocks = [first.source, _callout("warning", "Out of date", warning)]
    blocks.append(_callout("note", "Answer", chapter.opening["answer"]))
    step = []  # code that shows nothing waits for the code that shows its result
    for cell, following in zip(cells, [*cells[1:], first], strict=False):
        shown = [_output(output, web) for output in cell.get("outputs", [])]
        if unnumbered := tagged(cell, *web_only):
            shown = [re.sub(r"(?<=\{)#(fig|tbl)-[\w-]+", ".unnumbered", each) for each in shown]
        step.append(cell)
        if _is_plain_code(cell) and _is_plain_code(following) and not any(shown):
            continue
        code = _fenced("\n\n".join(each.source for each in step), "python")
        if cell.cell_type != "code":
            unsearched = web and tagged(cell, "exercise") and not re.search("(?m)^#", cell.source)
            blocks.append(f"::: exercise\n{cell.source}\n:::" if unsearched else cell.source)
        elif tagged(cell, "solution"):
            blocks += [_folded("solution", "Solution", "\n\n".join([code, *shown]))] if web else []
        else:
            title = "Code for this lesson" if unnumbered else _code_title(step)
            blocks += [*shown, _folded("code", title, code)] if web else shown
        step = []
    return "\n\n".join(filter(None, blocks)) + "\n"


def _is_plain_code(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and not tagged(cell, "solution")


def _code_title(step: list[NotebookNode]) -> str:
    shown = [facts(output) for output in step[-1].outputs]
    if exhibits := [each["reference"] for each in shown if "reference" in each]:
        return f"Code for {listing(exhibits)}"
    if any(tagged(cell, "injected-parameters") for cell in step):
        return "Parameters and set-up"
    kinds = {each.get("kind") for each in shown}
    if "left out" in kinds:
        return "Code for the part that is left out"
    if kinds <= {"answer", "kept"}:
        return "Code for this chapter’s answer" if kinds else "Code for what follows"
    return "Code for the text above"


def _callout(kind: str, title: str, body: str) -> str:
    return body and f'::: {{.callout-{kind} title="{title}" icon=false}}\n{body}\n:::'


def _output(output: NotebookNode, web: bool) -> str:
    exhibit, data = facts(output), output.get("data", {})
    kind, label = exhibit.get("kind"), exhibit.get("reference", "").partition("-")[2]
    if kind in ("answer", "caption"):
        return ""
    if kind == "figure":
        alt = " ".join(re.sub(r'["\\{}]', "", exhibit["alt"]).split())
        attributes = f'#fig-{label} fig-alt="{alt}" width={100 if web else 97}%'  # or Word crops it
        file = f" [CSV]({exhibit['file']})" if web and "csv" in exhibit else ""
        return f"![{exhibit['caption']}{file}](figures/{label}.png){{{attributes}}}"
    if kind == "table":
        csv, tex = (f'(tables/{label}.{suffix}){{download=""}}' for suffix in ("csv", "tex"))
        files = f" [[CSV]{csv}, [LaTeX]{tex}]{{.files}}" if web else ""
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


def _folded(kind: str, title: str, body: str) -> str:
    tags = f'<details class="{kind}"><summary>', "</summary>", "</details>"
    opening, middle, closing = (f"```{{=html}}\n{tag}\n```" for tag in tags)
    return "\n\n".join([opening, title, middle, body, closing])
