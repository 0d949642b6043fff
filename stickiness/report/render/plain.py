"""The report without Quarto: one nbconvert page a chapter, and an index."""

from html import escape
from pathlib import Path

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from stickiness.files.output.publisher import write_files
from stickiness.report.markup import labels, mended
from stickiness.report.readable import References
from stickiness.report.render.front import Paper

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
    present = labels("\n".join(paper.pages(web=True).values()))
    readable = References(paper.book.folder).readable
    exporter = HTMLExporter(template_name="basic", exclude_input=True, exclude_output_prompt=True)

    def write(stem: str, title: str, cells: list[NotebookNode]) -> None:
        for cell in (cell for cell in cells if cell.cell_type == "markdown"):
            cell.source = readable(mended(stem, cell.source, present, paper.possible))
        body = exporter.from_notebook_node(new_notebook(cells=cells))[0]
        write_files({f"{stem}.html": PAGE.format(title=escape(title), body=body)}, site)

    index = [f"# {paper.book.title}", f"*{note}*"]
    for chapter in paper.chapters:
        stem, warning = chapter.source.stem, paper.warning(chapter)
        cells = chapter.notebook.cells[1:]
        top = f"[Contents](index.html)\n\n# {chapter.title}\n\n**{chapter.question}**\n\n{warning}"
        write(stem, chapter.title, [new_markdown_cell(top), *cells])
        index += [f"## [{chapter.title}]({stem}.html)", warning, chapter.opening["answer"]]
    write("index", paper.book.title, [new_markdown_cell("\n\n".join(index))])
