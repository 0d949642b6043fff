"""JupyterLab's view of a chapter: references are resolved on opening, and restored on saving."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupytext import TextFileContentsManager

from stickiness.report.readable import References, original


class Chapters(TextFileContentsManager):
    def get(self, path: str, *args: Any, **keywords: Any) -> dict[str, Any]:
        model = super().get(path, *args, **keywords)
        references = References(Path(self.root_dir, path.strip("/")).parent)
        for cell in _prose(model):
            cell["source"] = references.readable(cell["source"], reversible=True)
        return model

    def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        for cell in _prose(model):
            cell["source"] = original(cell["source"])
        return super().save(model, path)


def _prose(model: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if model.get("type") == "notebook" and model.get("content"):
        yield from (cell for cell in model["content"]["cells"] if cell["cell_type"] == "markdown")
