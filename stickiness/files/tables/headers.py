"""Find columns by name, and the header among a file's first rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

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

Lacks = Callable[[list[str]], int]  # how many of the columns that are wanted a header lacks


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


def is_subheading(cells: Iterable[str]) -> bool:
    """Whether the row under a header holds `#tags`, as in humanitarian files, or units."""
    cells = [cell.strip() for cell in cells]
    is_tags = all(re.match(r"#[a-z]\w* ?(\+.*)?$", cell) for cell in cells if cell)
    is_units = any(re.fullmatch(r"[(\[]?([$€£¥]|USD|EUR|GBP)(/\w+)?[)\]]?", x) for x in cells)
    is_units &= "" in cells and not re.search(r"\d", "".join(cells))
    return any(cells) and (is_tags or is_units)


def listing(header: Sequence[str]) -> str:
    """A header, cut to fit a one-line message."""
    names = ", ".join(repr(name[:30]) for name in header[:20])
    return names + (", …" if len(header) > 20 else "")


def find_header(label: str, candidates: Sequence[list[str]], lacks: Lacks) -> int:
    """The first row that lacks nothing. Or else, of the usual width, the one most like a header."""
    widths, merits = Counter(len(cells) for cells in candidates if len(cells) > 1), []
    for number, row in enumerate(candidates):
        cells = [cell.strip() for cell in row]
        try:
            missing = lacks(cells)
        except InputError:  # which the header will raise again, if this is it
            missing = 1
        if not missing:
            return number
        names = sum(not re.search(r"^[\d.]*$|[,;\t|]", cell) for cell in cells)
        merits.append((widths[len(row)], -missing, names, -number))
    if not any(cell.strip() for row in candidates for cell in row):
        raise NoHeader(f"{label} is empty.")
    return -max(merits)[-1]


def notice_twins(stores: Iterable[str]) -> None:
    """Say if two stores' names differ only in case, punctuation or the encoding of a letter."""
    seen: dict[tuple[str, ...], str] = {}
    for name in stores:
        letters = re.findall(r"\d+|[^\W_]", unicodedata.normalize("NFKC", name).casefold())
        if (first := seen.setdefault(tuple(letters), name)) != name:
            notice(f"{first!r} and {name!r} count as two stores. If they are one, spell it so.")
            return
