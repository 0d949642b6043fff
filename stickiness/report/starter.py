"""Start a book of the user's own, which lists our chapters by name beside one of theirs."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from stickiness.book import BOOK
from stickiness.errors import InputError
from stickiness.report.contents import Book, Source, our_book
from stickiness.report.settings import SETTINGS

STARTER = BOOK / "notebooks" / "starter"
OWN_CHAPTER = Source(STARTER / "my_chapter.py", "Further results")


def start_book(folder: Path, copies: Sequence[str] = ()) -> None:
    """Write a new project, with `copies` of our chapters to edit. An old one gains only those."""
    ours = our_book()
    files = {source.path.name: source.path.read_bytes() for source in map(ours.find, copies)}
    if not (copies and (folder / SETTINGS).exists()):
        files |= {path.name: path.read_bytes() for path in sorted(STARTER.glob("*.*"))}
        files[SETTINGS] += _contents(ours).encode()
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} is there already. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    print(f"Wrote {', '.join(files)} in {folder.resolve()}")
    print("Run `stickiness report` there.")


def _contents(ours: Book) -> str:
    """Our pages as YAML, with the user's chapter after the last of our parts."""
    end = max(place for place, page in enumerate(ours.pages, 1) if page.part)
    pages = [*ours.pages[:end], OWN_CHAPTER, *ours.pages[end:]]
    lists = ours.listed({page: page.name for page in pages})
    return textwrap.indent(yaml.dump(lists, Dumper=_IndentedLists, sort_keys=False), "  ")


class _IndentedLists(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)
