"""One format's Quarto project, and which of its pages differ from the last build's."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import yaml

from stickiness.report.render.front import Paper
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.references import outline
from stickiness.report.settings import SETTINGS

DIGESTS = "digests.json"

type Files = dict[str, bytes]  # by their paths in a folder


class Project:
    """`site` is the new report. It has its figures already, and what the last render left.

    A page can be kept while its own text and the book's frame stay the same. The frame is all that
    pages share: the software, settings, styles, numbering and bibliography.
    """

    def __init__(
        self, to: str, paper: Paper, quarto: Quarto, site: Path, pictures: Files, scratch: Path
    ) -> None:
        self.to, self.book, self.quarto, self.site = to, paper.book, quarto, site
        self.scratch = scratch
        self.pages = paper.pages(web=to == "html" and not self.book.is_brief)
        if to == "typst":
            self.pages = {name: _unjoined(text) for name, text in self.pages.items()}
        self.files, self.settings = self.book.assets | pictures, self._settings()
        outlines = [outline(text) for text in self.pages.values()]
        frame = _digest([quarto.version, paper.inputs.package, self.settings, self.files, outlines])
        self._digests = {name: _digest([frame, text]) for name, text in self.pages.items()}
        self._archive = site / ".render" / f"{to}.zip"
        self.kept: Files = {}
        with suppress(OSError, BadZipFile), ZipFile(self._archive) as archive:
            self.kept = {name: archive.read(name) for name in archive.namelist()}
        before = json.loads(self.kept.pop(DIGESTS, b"{}"))
        self.changed = [name for name in self.pages if before.get(name) != self._digests[name]]
        if self.changed == list(self.pages):
            self.kept = {}

    def stage(self, pages: Mapping[str, str], nocite: str = "") -> Path:
        """A new folder in which Quarto can render these texts of the pages."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copytree(self.site / "figures", folder / "figures")
        write_files(self.files | {name: text.encode() for name, text in pages.items()}, folder)
        cited = {"nocite": f"{self.settings.get('nocite', '')} {nocite}"} if nocite else {}
        (folder / SETTINGS).write_bytes(yaml.safe_dump(self.settings | cited).encode())
        return folder

    def remember(self, files: Files) -> None:
        """Leave in the report what the next build needs to keep its pages."""
        self._archive.parent.mkdir(exist_ok=True)
        with ZipFile(self._archive, "w") as archive:
            for name, content in (files | {DIGESTS: json.dumps(self._digests).encode()}).items():
                archive.writestr(name, content)

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self.book.settings | {"bibliography": "references.bib"}
        if self.book.is_brief:
            article = {"render": ["index.qmd"], "output-dir": "_book", "lib-dir": "site_libs"}
            return settings | {"project": article}
        book = settings["book"] | {"output-file": "report", "chapters": [], "appendices": []}
        pages = [page for page in self.book.pages if page.page in self.pages]
        for (appendix, part), group in groupby(pages, lambda page: (page.appendix, page.part)):
            names = [page.page for page in group]
            entries = [{"part": part, "chapters": names}] if part else names
            book["appendices" if appendix else "chapters"] += entries
        book = {key: value for key, value in book.items() if value != []}
        return settings | {"project": {"type": "book"}, "book": book}


def _unjoined(page: str) -> str:
    """Pandoc drops the escapes in a user's `--` or `...`, which Typst would join into one sign."""
    return re.sub(r"\\([-.])(?=\\?\1)", r"\g<0>`#[];`{=typst}", page)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_files(folder: Path, pattern: str = "**/*") -> dict[str, bytes]:
    files = [path for path in sorted(folder.glob(pattern)) if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()
