"""A chapter's notebook, and what the book takes from its outputs once it has run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from stickiness.errors import InputError
from stickiness.report.cell import assignments
from stickiness.report.contents import Source

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def read_notebook(source: Source) -> NotebookNode:
    if re.search(rb"^<{7} ", source.path.read_bytes(), re.MULTILINE):
        raise InputError(f"{source.path.name} has a merge conflict. Resolve it, at `<<<<<<<`.")
    try:
        notebook = jupytext.read(source.path)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{source.path.name} cannot be read as a notebook: {cause}") from None
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(KERNELSPEC))
    notebook.cells = [x for x in notebook.cells if not any(tagged(x, t) for t in source.without)]
    _give_heading(notebook, source)
    return notebook


def _give_heading(notebook: NotebookNode, source: Source) -> None:
    """See that a chapter opens with a title and a label, which the front matter needs."""
    first = notebook.cells[0] if notebook.cells else None
    if not (first and first.cell_type == "markdown" and first.source.startswith("# ")):
        first = new_markdown_cell(f"# {source.name.replace('_', ' ').capitalize()}")
        notebook.cells.insert(0, first)
    heading, newline, rest = first.source.partition("\n")
    if not re.search(r"\{.*\}\s*$", heading):
        first.source = f"{heading} {{#sec-{source.slug}}}{newline}{rest}"


def cell_parameters(notebook: NotebookNode) -> dict[str, object]:
    """The assignments in a notebook's parameters cell."""
    code = "\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters"))
    return assignments(code)


def facts(output: NotebookNode) -> dict[str, Any]:
    """What `show` attached to an output: its kind, label, caption and so on."""
    return output.get("metadata", {}).get("stickiness", {})


def exhibit_label(exhibit: dict[str, Any]) -> str:
    """What prose cites a figure or a table by, as in `fig-prices`."""
    return f"{'fig' if exhibit['kind'] == 'figure' else 'tbl'}-{exhibit['label']}"


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


@dataclass(frozen=True)
class Executed:
    source: Source
    notebook: NotebookNode

    def save(self, site: Path) -> None:
        nbformat.write(self.notebook, site / self.source.notebook)

    @classmethod
    def load(cls, source: Source, site: Path) -> Self:
        return cls(source, nbformat.read(site / source.notebook, 4))

    def outputs(self, *kinds: str) -> Iterator[NotebookNode]:
        for cell in self.notebook.cells:
            yield from (out for out in cell.get("outputs", []) if facts(out).get("kind") in kinds)

    @property
    def opening(self) -> dict[str, Any]:
        """The chapter's `answer` and its `headline` figures, joined from their parts."""
        parts = [facts(output) for output in self.outputs("answer")]
        return {
            "answer": " ".join(part["answer"] for part in parts),
            "headline": [figure for part in parts for figure in part["headline"]],
        }

    @property
    def record(self) -> dict[str, Any]:
        """The run's `stamp` and `seconds`."""
        return self.notebook.metadata["stickiness"]

    @property
    def stamp(self) -> dict[str, Any]:
        return self.record["stamp"]

    @property
    def heading(self) -> str:
        return self.notebook.cells[0].source.splitlines()[0]

    @property
    def title(self) -> str:
        return self.heading.lstrip("# ").partition(" {")[0]

    @property
    def reference(self) -> str:
        """Markdown that refers to the chapter."""
        label = re.search(r"\{#(sec-[\w-]+)", self.heading)
        return f"@{label[1]}" if label else self.title

    @property
    def question(self) -> str:
        """The paragraph in bold under the title, or else the title."""
        found = re.search(r"^\*\*(.+?)\*\*$", self.notebook.cells[0].source, re.M | re.S)
        return " ".join(found[1].split()) if found else f"{self.title}."
