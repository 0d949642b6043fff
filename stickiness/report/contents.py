"""A book's pages and settings, as its `_quarto.yml` lists them: our book, or the user's own."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from stickiness.book import BOOK
from stickiness.errors import InputError, notice, unknown
from stickiness.fingerprints import of_files, sha256

SETTINGS = "_quarto.yml"
TITLE_PAGE = ["title", "subtitle", "author", "date"]  # Quarto reads a book's under `book` only
OUR_KEY = "stickiness"  # in the settings, it tells a book of ours from any other Quarto project
SUFFIXES = [".py", ".ipynb", ".qmd"]  # in order of preference


@dataclass(frozen=True)
class Source:
    """A page: a chapter's notebook, such as 02_periods.py, or a template, such as index.qmd."""

    path: Path
    part: str | None = None
    appendix: bool = False
    without: tuple[str, ...] = ()  # tags of the cells that this edition leaves out

    @property
    def stem(self) -> str:
        return self.path.stem

    @property
    def name(self) -> str:
        return re.sub(r"^(\d+|[A-Z])_", "", self.stem)  # less its number, or an appendix's letter

    @property
    def slug(self) -> str:
        """The name, as part of a label."""
        return re.sub(r"\W+", "-", self.name).strip("-").lower()

    @property
    def page(self) -> str:
        return f"{self.stem}.qmd"

    @property
    def notebook(self) -> str:
        """Where a report keeps the executed chapter."""
        return f"notebooks/{self.stem}.ipynb"

    @property
    def is_ours(self) -> bool:
        return self.path.is_relative_to(BOOK / "notebooks")

    @property
    def is_chapter(self) -> bool:
        return self.path.suffix != ".qmd"


@dataclass(frozen=True)
class Book:
    folder: Path
    settings: dict[str, Any]  # Quarto's
    pages: list[Source]
    parameter_file: Path | None = None
    is_brief: bool = False  # if so, it is one article, and its title is not under `book`

    @property
    def title(self) -> str:
        return self.settings.get("book", self.settings)["title"]

    @property
    def chapters(self) -> list[Source]:
        return [page for page in self.pages if page.is_chapter]

    @property
    def available(self) -> list[Source]:
        """Every page that the book has, or could list."""
        paths = [*(page.path for page in self.pages), *_pages_in(self.folder), *_our_pages()]
        return [Source(path) for path in dict.fromkeys(paths)]

    @property
    def assets(self) -> dict[str, bytes]:
        """Styles, the bibliography and the files that settings name, by their staged paths."""
        paths = {f"book/{x.name}": x for x in sorted(BOOK.glob("notebooks/book/*.*"))}
        paths |= {x: self.folder / x for x in _files_named(repr(self.settings), self.folder)}
        assets = {name: x.read_bytes() for name, x in paths.items() if x.suffix not in SUFFIXES}
        works = sorted(BOOK.glob("notebooks/references/*.bib")) + sorted(self.folder.glob("*.bib"))
        return assets | {"references.bib": b"\n".join(map(Path.read_bytes, works))}

    def digests(self, names: Iterable[str]) -> dict[str, str | None]:
        """The SHA-256 of each of these files of the book's folder, if it is there."""
        paths = {name: self.folder / name for name in names}
        return {name: sha256(path) if path.is_file() else None for name, path in paths.items()}

    def digest(self, source: Source) -> str:
        """Of a page and, for a user's chapter, the modules beside it and the files it names."""
        folder, paths = source.path.parent, {source.path}
        if source.is_ours or not source.is_chapter:
            return of_files(paths, folder)
        paths |= set(_modules_in(folder)) - {page.path for page in self.pages}
        code = b"\n".join(map(Path.read_bytes, paths)).decode(errors="replace")
        paths |= {folder / name for name in _files_named(code, folder)}
        return of_files(paths, folder) + of_files(_our_pages(), BOOK)  # an old copy runs as ours

    def project(self, made: Collection[str]) -> dict[str, Any]:
        """The settings with which Quarto renders the pages of these names."""
        settings: dict[str, Any] = self.settings | {"bibliography": "references.bib"}
        if self.is_brief:
            article = {"render": ["index.qmd"], "output-dir": "_book", "lib-dir": "site_libs"}
            return settings | {"project": article}
        book = settings["book"] | {"output-file": "report", "chapters": [], "appendices": []}
        pages = [page for page in self.pages if page.page in made]
        for (appendix, part), group in groupby(pages, lambda page: (page.appendix, page.part)):
            names = [page.page for page in group]
            entries = [{"part": part, "chapters": names}] if part else names
            book["appendices" if appendix else "chapters"] += entries
        book = {key: value for key, value in book.items() if value != []}
        return settings | {"project": {"type": "book"}, "book": book}

    def find(self, name: str) -> Source:
        """The chapter called `periods`, `02_periods`, `02_periods.py` or `2`, or appendix `A`."""
        wanted = Path(name).stem.lower()
        for source in [*self.chapters, *(x for x in self.available if x.name == "brief")]:
            stem = source.stem.lower()
            number = stem.partition("_")[0].zfill(2)
            if wanted in (source.name.lower(), stem) or wanted.zfill(2) == number:
                return source
        raise unknown("chapter", name, [source.name for source in self.chapters])


def our_book() -> Book:
    settings = read_settings(BOOK / SETTINGS)
    return Book(BOOK, settings, _pages(settings["book"], _our_pages(), BOOK))


def open_book(folder: Path) -> Book:
    """The book that `stickiness new` started in `folder`, or else ours."""
    folder, ours = folder.absolute(), our_book()
    if folder == BOOK or not (folder / SETTINGS).is_file():
        return ours
    theirs = read_settings(folder / SETTINGS)
    if OUR_KEY not in theirs:
        notice(f"{SETTINGS} here has no `{OUR_KEY}:` line, so this is our book and not that one.")
        return ours
    own = theirs.pop(OUR_KEY)
    file = own.get("parameters") if isinstance(own, dict) else None
    pages = _pages(theirs.get("book"), _pages_in(folder) + _our_pages(), folder)
    shared = ours.settings | {"book": {"title": ours.title}}
    return Book(folder, merged(shared, _tidied(theirs)), pages, folder / file if file else None)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return settings if isinstance(settings, dict) else {}


def merged(ours: Any, theirs: Any) -> Any:
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return theirs
    return ours | {key: merged(ours.get(key), value) for key, value in theirs.items()}


def _tidied(settings: dict[str, Any]) -> dict[str, Any]:
    """A user's settings in the one form that ours have. Typst makes the PDF."""
    given = settings.get("format") or {}
    if not isinstance(given, dict):
        given = dict.fromkeys(map(str, given if isinstance(given, list) else [given]))
    formats = {}
    for name, options in given.items():
        if name not in ("html", "pdf", "typst", "docx"):
            raise InputError(f"{SETTINGS} asks for {name}, but the formats are html, pdf and docx.")
        formats[name.replace("pdf", "typst")] = options if isinstance(options, dict) else {}
    title_page = {key: settings.pop(key) for key in TITLE_PAGE if key in settings}
    return settings | {"book": title_page | settings["book"], "format": formats}


def _our_pages() -> list[Path]:
    notebooks = BOOK / "notebooks"
    return [BOOK / "index.qmd", *sorted(notebooks.glob("*_*.py")), *notebooks.glob("book/*.qmd")]


def _pages_in(folder: Path) -> list[Path]:
    return [path for suffix in SUFFIXES for path in sorted(folder.glob(f"[!._]*{suffix}"))]


def _files_named(text: str, folder: Path) -> list[str]:
    """The files within `folder` whose names stand in quotes in `text`."""
    names = re.findall(r"""(?<=["'])(?:\./)?(\w[^"'\n:]*\.\w+)(?=\\?["'])""", text)
    return [name for name in names if ".." not in name and os.path.isfile(folder / name)]


def _modules_in(folder: Path) -> Iterator[Path]:
    for place, folders, files in folder.walk():
        is_environment = place != folder and ("pyvenv.cfg" in files or "conda-meta" in folders)
        folders[:] = [] if is_environment else filter(str.isidentifier, folders)
        yield from (place / name for name in files if name.endswith(".py") and name[0] != ".")


def _pages(book: Any, candidates: list[Path], folder: Path) -> list[Source]:
    """The listed pages, after the front page, which Quarto must have."""
    if not isinstance(book, dict) or not book.get("chapters"):
        raise InputError(f"{SETTINGS} must list pages under `book:` and `chapters:`.")
    pages = [
        Source(_locate(entry, candidates, folder), part, appendix=section == "appendices")
        for section in ("chapters", "appendices")
        for entry, part in _entries(book.get(section))
    ]
    names = [page.name for page in pages]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{SETTINGS} lists {twice[0]} twice. Give a copy a name of its own.")
    if not any(page.stem == "index" for page in pages):
        pages.append(Source(_locate("index", candidates, folder)))
    return sorted(pages, key=lambda page: page.stem != "index")


def _entries(listed: Any, part: str | None = None) -> Iterator[tuple[str, str | None]]:
    for entry in listed if isinstance(listed, list) else filter(None, [listed]):
        if isinstance(entry, dict) and "part" in entry:
            yield from _entries(entry.get("chapters"), str(entry["part"]))
        else:
            yield str(entry), part


def _locate(entry: str, candidates: list[Path], folder: Path) -> Path:
    """A file in the book's folder, or else the first candidate of that name."""
    for path in (folder / f"{entry}{suffix}" for suffix in ["", *SUFFIXES]):
        if path.is_file() and path.suffix in SUFFIXES:
            return path
    wanted = Source(Path(entry)).name
    for path in candidates:
        if Source(path).name == wanted:
            return path
    raise unknown(f"page in {SETTINGS}:", entry, [Source(path).name for path in candidates])
