"""A chapter's notebook, and what the book takes from its outputs once it has run."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from stickiness.errors import InputError
from stickiness.files.output.publisher import write_files
from stickiness.report.contents import Source
from stickiness.report.markup import labels, relabelled
from stickiness.report.parameters import assignments

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def read_notebook(source: Source) -> NotebookNode:
    """The cells of this edition. They open with a title and a label, for the front matter."""
    if re.search(rb"^<{7} ", source.path.read_bytes(), re.MULTILINE):
        raise InputError(f"{source.path.name} has a merge conflict. Resolve it, at `<<<<<<<`.")
    try:
        notebook = jupytext.read(source.path)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{source.path.name} cannot be read as a notebook: {cause}") from None
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(KERNELSPEC))
    cells = notebook.cells = [cell for cell in notebook.cells if not tagged(cell, *source.without)]
    if not (cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# ")):
        cells.insert(0, new_markdown_cell(f"# {source.name.replace('_', ' ').capitalize()}"))
    heading, newline, rest = cells[0].source.partition("\n")
    if not re.search(r"\{.*\}\s*$", heading):
        cells[0].source = f"{heading} {{#sec-{source.slug}}}{newline}{rest}"
    return notebook


def cell_parameters(notebook: NotebookNode) -> dict[str, object]:
    """The assignments in a notebook's parameters cell."""
    return assignments("\n".join(x.source for x in notebook.cells if tagged(x, "parameters")))


def facts(output: NotebookNode) -> dict[str, Any]:
    """What `show` attached to an output: its kind, label, caption and so on."""
    return output.get("metadata", {}).get("stickiness", {})


def tagged(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in tags for tag in cell.metadata.get("tags", []))


@dataclass(frozen=True)
class Executed:
    source: Source
    notebook: NotebookNode

    @classmethod
    def load(cls, source: Source, site: Path) -> Self:
        return cls(source, nbformat.read(site / source.notebook, 4))

    def outputs(self, *kinds: str) -> Iterator[NotebookNode]:
        for cell in self.notebook.cells:
            yield from (out for out in cell.get("outputs", []) if facts(out).get("kind") in kinds)

    @property
    def exhibits(self) -> list[dict[str, Any]]:
        """What is known of each figure and table. Prose refers to one by its `reference`."""
        return [facts(output) for output in self.outputs("figure", "table")]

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
    def title(self) -> str:
        return self.notebook.cells[0].source.splitlines()[0].lstrip("# ").partition(" {")[0]

    @property
    def reference(self) -> str:
        """Markdown that refers to the chapter."""
        label = re.match(r".*\{#(sec-[\w-]+)", self.notebook.cells[0].source)
        return f"@{label[1]}" if label else self.title

    @property
    def question(self) -> str:
        """The paragraph in bold under the title, or else the title."""
        found = re.search(r"^\*\*(.+?)\*\*$", self.notebook.cells[0].source, re.M | re.S)
        return " ".join(found[1].split()) if found else f"{self.title}."


def write_results(chapters: list[Executed], site: Path) -> list[Executed]:
    """Write the notebooks, figures and tables.

    Gives the chapters, each with its name added to any label that another has. Ours go first.
    """
    taken: set[str] = set()
    written, files = {}, {}
    for chapter in sorted(chapters, key=lambda chapter: not chapter.source.is_ours):
        source, notebook = chapter.source, chapter.notebook
        files[source.notebook] = nbformat.writes(notebook)
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        own = {*labels(prose), *(exhibit["reference"][1:] for exhibit in chapter.exhibits)}
        text = relabelled(json.dumps(notebook), taken & own, f"-{source.slug}")
        written[source] = Executed(source, nbformat.from_dict(json.loads(text)))
        taken |= own
    outputs = [x for chapter in written.values() for x in chapter.outputs("figure", "table")]
    references = {facts(output)["reference"] for output in outputs}
    for output in outputs:
        exhibit = facts(output)
        stem = label = exhibit["reference"].partition("-")[2]
        if exhibit["kind"] == "figure":
            files[f"figures/{label}.png"] = b64decode(output.data["image/png"])
            stem += "-figure" if f"@tbl-{label}" in references else ""  # the table keeps its name
        else:
            files[f"tables/{label}.tex"] = exhibit["latex"]
        if "csv" in exhibit:
            exhibit["file"] = f"tables/{stem}.csv"
            files[exhibit["file"]] = exhibit["csv"]
    write_files(files, site)
    return [written[chapter.source] for chapter in chapters]
