"""Start a book of the user's own, which lists our chapters by name beside one of theirs."""

import re
from collections.abc import Sequence
from pathlib import Path

from stickiness.book import BOOK
from stickiness.errors import InputError
from stickiness.files.output.publisher import read_files, write_files
from stickiness.report.contents import SETTINGS, our_book

OWN_PART = "    - part: Further results\n      chapters:\n        - my_chapter\n"


def start_book(folder: Path, copies: Sequence[str] = ()) -> None:
    """Write a new project, with `copies` of our chapters to edit. An old one gains only those."""
    ours = our_book()
    files = {source.path.name: source.path.read_bytes() for source in map(ours.find, copies)}
    if not (copies and (folder / SETTINGS).exists()):
        files |= read_files(BOOK / "notebooks" / "starter", "*.*")
        files[SETTINGS] += _contents().encode()
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} is there already. Choose another folder.")
    write_files(files, folder)
    print(f"Wrote {', '.join(files)} in {folder.resolve()}")
    print("Run `stickiness report` there.")


def _contents() -> str:
    """The lists of our pages, by their names alone, with the user's chapter after our parts."""
    ours = (BOOK / SETTINGS).read_text(encoding="utf-8")
    lists = ours[ours.index("\n  chapters:") + 1 :].partition("\n\n")[0]
    names = re.sub(r"- (?:\w\w?_)?(\w+)\.qmd", r"- \1", lists)
    return names.replace("    - conclusion", f"{OWN_PART}    - conclusion") + "\n"
