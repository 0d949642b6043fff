"""Find columns by name, and the header among a file's first rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from stickiness.errors import InputError, notice

TITLE_ROWS = 50  # the header must be among this many rows
FIELD = re.compile(r"\{(\w+)(?::(\w+))?\}")  # in a formula: {column} or {column:kind}
UNIT_NAMES = {
    "day": "^day|^tag$|weekday|^dow$",
    "week": "week|wk|^kw$|woche|semaine|semana",
    "month": "month|monat|^mois$|^mes$",
    "quarter": "quarter|qtr|quartal|trimest",
    "year": "year|^f?yr?$|jahr|^ann[eé]e$|^a[nñ]n?o$",
}

Fits = Callable[[list[str]], bool]  # whether these names make the header that is wanted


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


def counted_by(name: str) -> str:
    """The unit that whole numbers count in a column of this name, if the name says."""
    return next((unit for unit, sign in UNIT_NAMES.items() if re.search(sign, plain(name))), "")


def is_tags(cells: Iterable[str]) -> bool:
    """Whether a row holds only `#tags`, as under the header of humanitarian (HXL) files."""
    filled = [cell for cell in cells if cell]
    return bool(filled) and all(re.match(r"\s*#[a-z]\w* ?(\+.*)?$", cell) for cell in filled)


def listing(header: Sequence[str]) -> str:
    """A header, cut to fit a one-line message."""
    names = ", ".join(repr(name[:30]) for name in header[:20])
    return names + (", …" if len(header) > 20 else "")


def find_header(label: str, candidates: Sequence[list[str]], fits: Fits) -> int:
    """The first candidate that `fits`; or else, of those with the usual width, the wordiest."""
    for number, cells in enumerate(candidates):
        with suppress(InputError):
            if fits([cell.strip() for cell in cells]):
                return number
    if not any(cell.strip() for cells in candidates for cell in cells):
        raise NoHeader(f"{label} is empty.")
    widths = Counter(len(cells) for cells in candidates if len(cells) > 1)

    def merit(number: int) -> tuple[int, bool, int]:
        filled = [cell for cell in candidates[number] if cell.strip()]
        words = sum(bool(re.fullmatch(r"\s*[^\W\d][^,;\t|]*", cell)) for cell in filled)
        return widths[len(candidates[number])], len(filled) > 1, words

    return max(range(len(candidates)), key=merit)


def notice_twins(stores: Iterable[str]) -> None:
    """Say if two stores' names differ only in case, punctuation or the encoding of a letter."""
    seen: dict[tuple[str, ...], str] = {}
    for name in stores:
        letters = re.findall(r"\d+|[^\W_]", unicodedata.normalize("NFKC", name).casefold())
        if (first := seen.setdefault(tuple(letters), name)) != name:
            notice(f"{first!r} and {name!r} count as two stores. If they are one, spell it so.")
            return
