"""Chapters as a handout that stands alone, with starter code and checks, and a key beside it."""

import zlib
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from stickiness.book import BOOK
from stickiness.files.output.publisher import publishing
from stickiness.report.contents import Book, Source
from stickiness.report.exercises import CHECKS, starter
from stickiness.report.notebook import tagged
from stickiness.report.readable import References
from stickiness.report.upgrade import upgraded

LAB = Source(BOOK / "notebooks" / "teaching" / "lab.py")
SET_UP = BOOK / "notebooks" / "teaching" / "README.md"


def write_handout(book: Book, only: Sequence[str], out: Path) -> None:
    """Write the chapters named, or all, into `out`. Their solutions go into `out`-key."""
    chosen = [LAB if name == LAB.name else book.find(name) for name in only]
    handout, key = {SET_UP.name: SET_UP.read_bytes()}, {}
    for source in chosen or book.chapters:
        solved = _readable(source)
        unsolved, checks = _unsolved(solved, source.slug)
        key[f"{source.stem}.ipynb"] = nbformat.writes(solved).encode()
        handout |= checks | {f"{source.stem}.ipynb": nbformat.writes(unsolved).encode()}
    beside = out.resolve().with_name(f"{out.resolve().name}-key")
    with (
        publishing(out, "student edition", "no data", handout) as first,
        publishing(beside, "key", "no data", key) as second,
    ):
        first.publish(handout)
        second.publish(key)
    print(f"The handout is in {out}, and its key is in {beside}")


def _readable(source: Source) -> NotebookNode:
    notebook, references = upgraded(source), References(source.path.parent)
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        if cell.cell_type == "markdown":
            cell.source = references.readable(cell.source)
    return notebook


def _unsolved(solved: NotebookNode, chapter: str) -> tuple[NotebookNode, dict[str, bytes]]:
    """The notebook with starter code for its solutions, and the files that check them."""
    notebook, checks = deepcopy(solved), {}
    solutions = [cell for cell in notebook.cells if tagged(cell, "solution")]
    for number, cell in enumerate(solutions, 1):
        name, solution = f"{chapter}-{number}", cell.source
        cell.source = starter(solution if cell.cell_type == "code" else "", name)
        cell.metadata = NotebookNode()
        if name in cell.source:
            checks[f"{CHECKS}/{name}"] = zlib.compress(solution.encode())
    if checks:
        imports = next(cell for cell in notebook.cells if cell.cell_type == "code")
        imports.source = f"from stickiness.report.exercises import check\n{imports.source}"
    return notebook, checks
