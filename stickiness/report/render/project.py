"""One format's Quarto project, and which of its pages differ from the last build's."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from stickiness.files.output.receipts import read_json
from stickiness.report.contents import SETTINGS
from stickiness.report.render.front import Paper
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.references import outline


class Project:
    """`site` is the new report, which has its figures already. `last` is the old one, if whole.

    A page can be kept while its own text and the book's frame stay the same. The frame is all that
    pages share: the software, settings, styles, numbering and bibliography.
    """

    def __init__(
        self, to: str, paper: Paper, quarto: Quarto, site: Path, last: Path | None, scratch: Path
    ) -> None:
        self.to, self.book, self.quarto, self.site = to, paper.book, quarto, site
        self.scratch = scratch
        self.pages = paper.pages(web=to == "html")
        self.files = self.book.assets | self._pictures() | {SETTINGS: self._settings()}
        outlines = [outline(text) for text in self.pages.values()]
        self.frame = _digest([quarto.version, paper.inputs.package, self.files, outlines])
        notes = read_json(last / self._notes) if last else {}
        self.remembered: dict[str, Any] = notes if notes.get("frame") == self.frame else {}
        before = self.remembered.get("pages", {})
        self.changed = [x for x, text in self.pages.items() if before.get(x) != _digest(text)]

    def stage(self, pages: Mapping[str, str]) -> Path:
        """A new folder in which Quarto can render these texts of the pages."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copytree(self.site / "figures", folder / "figures")
        write_files(self.files | {name: text.encode() for name, text in pages.items()}, folder)
        return folder

    def remember(self, **more: Any) -> None:
        """Leave in the report what the next build needs to keep its pages."""
        pages = {name: _digest(text) for name, text in self.pages.items()}
        notes = {"frame": self.frame, "pages": pages, **more}
        write_files({self._notes: json.dumps(notes).encode()}, self.site)

    @property
    def _notes(self) -> str:
        return f".render/{self.to}.json"

    def _settings(self) -> bytes:
        listed = self.book.listed({x: x.page for x in self.book.pages if x.page in self.pages})
        book = {key: x for key, x in self.book.settings["book"].items() if key != "appendices"}
        ours = {
            "project": {"type": "book"},
            "book": book | listed | {"output-file": "report"},
            "bibliography": "references.bib",
        }
        return yaml.safe_dump(self.book.settings | ours).encode()

    def _pictures(self) -> dict[str, bytes]:
        """The images in the book's folder that its prose shows."""
        names = re.findall(r"(?<!\\)!\[[^\]]*\]\((\w[^):]*)\)", "\n".join(self.pages.values()))
        paths = {name: self.book.folder / name for name in names if ".." not in name}
        return {
            name: path.read_bytes()
            for name, path in paths.items()
            if path.is_file() and not (self.site / name).exists()
        }


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_files(folder: Path, pattern: str = "**/*") -> dict[str, bytes]:
    files = [path for path in sorted(folder.glob(pattern)) if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()
