"""A chapter's notebook, and what the book takes from its outputs once it has run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jupytext
from nbformat import NotebookNode

from stickiness.report.cell import assignments
from stickiness.report.contents import Source

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def read_notebook(source: Source) -> NotebookNode:
    notebook = jupytext.read(source.path)
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(KERNELSPEC))
    return notebook


def cell_parameters(notebook: NotebookNode) -> dict[str, object]:
    """The assignments in a notebook's parameters cell."""
    code = "\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters"))
    return assignments(code)


def facts(output: NotebookNode) -> dict[str, Any]:
    """What `show` attached to an output: its kind, label, caption and so on."""
    return output.get("metadata", {}).get("stickiness", {})


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


@dataclass(frozen=True)
class Executed:
    source: Source
    notebook: NotebookNode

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
    def heading(self) -> str:
        return self.notebook.cells[0].source.splitlines()[0]

    @property
    def title(self) -> str:
        return self.heading.lstrip("# ").partition(" {")[0]

    @property
    def question(self) -> str:
        return " ".join(self.notebook.cells[0].source.split("\n\n")[1].split()).strip("*")
