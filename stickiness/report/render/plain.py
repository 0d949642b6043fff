"""The report without Quarto: one nbconvert page a chapter, and an index."""

from html import escape
from pathlib import Path

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from stickiness.report.readable import References
from stickiness.report.render.front import Paper
from stickiness.report.render.references import Mender

# The basic template gives a bare body, with no scripts from the network.
PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body {{ font: 1rem/1.5 sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }}
img {{ max-width: 100% }} td, th {{ padding: 0.1rem 0.6rem }} .anchor-link {{ display: none }}
</style></head><body>{body}</body></html>
"""


def render_plain(paper: Paper, site: Path, note: str) -> None:
    mend = Mender(paper.pages(web=True), paper.book.available)
    readable = References(paper.book.folder).readable
    exporter = HTMLExporter(template_name="basic", exclude_input=True, exclude_output_prompt=True)

    def write(stem: str, title: str, cells: list[NotebookNode]) -> None:
        shown = [
            new_markdown_cell(readable(mend(stem, x.source))) if x.cell_type == "markdown" else x
            for x in cells
        ]
        body = exporter.from_notebook_node(new_notebook(cells=shown))[0]
        (site / f"{stem}.html").write_text(
            PAGE.format(title=escape(title), body=body), encoding="utf-8"
        )

    index = [f"# {paper.book.title}", f"*{note}*"]
    for chapter in paper.chapters:
        stem, warning = chapter.source.stem, paper.warning(chapter)
        first, *cells = chapter.notebook.cells
        top = f"[Contents](index.html)\n\n# {chapter.title}\n\n**{chapter.question}**\n\n{warning}"
        write(stem, chapter.title, [new_markdown_cell(top), *cells])
        index += [f"## [{chapter.title}]({stem}.html)", warning, chapter.opening["answer"]]
    write("index", paper.book.title, [new_markdown_cell("\n\n".join(index))])
