"""An executed chapter as a Quarto page, with its figures and tables as files."""

import re
from base64 import b64decode
from pathlib import Path

from nbformat import NotebookNode

from stickiness.report.notebook import Executed, facts, tagged


def write_exhibits(chapter: Executed, site: Path) -> None:
    """Write figures/LABEL.png, tables/LABEL.csv and tables/LABEL.tex."""
    for output in chapter.outputs("figure", "table"):
        exhibit = facts(output)
        if exhibit["kind"] == "figure":
            picture = b64decode(output.data["image/png"])
            (site / "figures" / f"{exhibit['label']}.png").write_bytes(picture)
        else:
            stem = site / "tables" / exhibit["label"]
            Path(f"{stem}.csv").write_bytes(exhibit["csv"].encode())
            Path(f"{stem}.tex").write_bytes(exhibit["latex"].encode())


def page(chapter: Executed, warning: str, web: bool) -> str:
    """The page for the web, with code and solutions folded, or for print, without them."""
    first, *cells = chapter.notebook.cells
    blocks = [first.source, callout("warning", "Out of date", warning)]
    blocks.append(callout("note", "Answer", chapter.opening["answer"]))
    for cell in cells:
        if cell.cell_type == "markdown":
            blocks.append(cell.source)
        elif tagged(cell, "solution"):
            if web:
                body = [_fenced(cell.source, "python"), *(_output(o, web) for o in cell.outputs)]
                blocks.append(_folded("Solution", "\n\n".join(body)))
        elif not tagged(cell, "parameters"):
            if web:
                title = "Parameters" if tagged(cell, "injected-parameters") else "Code"
                blocks.append(_folded(title, _fenced(cell.source, "python")))
            blocks.extend(_output(output, web) for output in cell.outputs)
    return "\n\n".join(filter(None, blocks)) + "\n"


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
        return f"![{exhibit['caption']}](figures/{label}.png){{{attributes}}}"
    if kind == "table":
        files = f" [CSV](tables/{label}.csv), [LaTeX](tables/{label}.tex)" if web else ""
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


def _folded(title: str, body: str) -> str:
    opening = f'```{{=html}}\n<details class="{title.lower()}"><summary>{title}</summary>\n```'
    return f"{opening}\n\n{body}\n\n```{{=html}}\n</details>\n```"
