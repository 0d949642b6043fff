"""The chapters as notebooks for students: the exercises stay and their solutions go."""

from pathlib import Path

import nbformat

from stickiness.files.output.publisher import publishing
from stickiness.report.contents import Book
from stickiness.report.notebook import read_notebook, tagged
from stickiness.report.readable import References


def write_student_edition(book: Book, out: Path) -> None:
    files = {}
    for source in book.chapters:
        notebook = read_notebook(source)
        references = References(source.path.parent)
        for position, cell in enumerate(notebook.cells):
            cell.id = f"cell-{position}"
            if cell.cell_type == "markdown":
                cell.source = references.readable(cell.source)
            if tagged(cell, "solution"):
                cell.source, cell.metadata = "# Your answer", nbformat.NotebookNode()
        files[f"{source.stem}.ipynb"] = nbformat.writes(notebook).encode()
    with publishing(out, "student edition", "no data", files) as publisher:
        for name, content in files.items():
            (publisher.draft / name).write_bytes(content)
        publisher.publish()
    print(f"Wrote {len(files)} notebooks to {out}")
