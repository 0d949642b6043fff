"""Find columns by name, and the header among a file's first rows."""

import re
from collections.abc import Callable, Iterable, Sequence

from stickiness.errors import InputError

TITLE_ROWS = 50  # the header must be among this many rows

Check = Callable[[list[str]], object]  # raises InputError unless given the header that it wants


class NoHeader(InputError):
    """A file or sheet lacks the columns wanted."""


def plain(name: str) -> str:
    """A name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def position(header: Sequence[str], spellings: Iterable[str]) -> int | None:
    """Where the first of `spellings` that the header has is. `Price (EUR)` counts as `price`."""
    names = [plain(name) for name in header]
    stems = [plain(re.sub(r"[(\[].*[)\]]\s*$", "", name)) for name in header]
    for spelling in spellings:
        for forms, wanted in (header, spelling), (names, plain(spelling)), (stems, plain(spelling)):
            found = [i for i, form in enumerate(forms) if wanted and form == wanted]
            if len(found) > 1:
                both = " and ".join(repr(header[i]) for i in found)
                raise InputError(f"the columns {both} could each be {spelling}. Rename one.")
            if found:
                return found[0]
    return None


def listing(header: Sequence[str]) -> str:
    """A header, cut to fit a one-line message."""
    names = ", ".join(repr(name[:30]) for name in header[:20])
    return names + (", …" if len(header) > 20 else "")


def find_header(label: str, candidates: Sequence[list[str]], check: Check) -> int:
    """The first candidate that passes `check`. Failing that, the error of the likeliest."""
    faults = []
    for number, cells in enumerate(candidates):
        try:
            check([cell.strip() for cell in cells])
            return number
        except InputError as fault:
            words = sum(bool(re.fullmatch(r"\s*[^\W\d][^,;\t|]*", cell)) for cell in cells)
            faults.append((words, fault))
    if not any(cell.strip() for cells in candidates for cell in cells):
        raise NoHeader(f"{label} is empty.")
    raise NoHeader(f"{label}: {max(faults, key=lambda pair: pair[0])[1]}")
