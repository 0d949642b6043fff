"""What a column's values look like."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from stickiness.errors import notice
from stickiness.files.tables.cycles import MONTHS
from stickiness.files.tables.spellings import CURRENCY

MOST = 0.7  # of the values must fit. The rest may be totals and notes
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
CLOCK = r"\d\d?:\d\d[\d:.]* ?(?:[ap]m)?"
# Year first, year last, or with a month in words; and then any time of day.
DATE = r"(?:(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?|\W*[-/.wqhm年]\W*\d\d?(?:[-/.月]\d\d?日?)?)"
DATE += rf"|\d\d?[-/. ]+\d\d?[-/. ]+\d{{2,4}}|(?:\d\d?|[qh]\d)[-/ ]\d{{4}}|.*\b{MONTH}\W*\d+.*"
DATE += rf"|\d+\W*{MONTH}\W*\d*)(?:[ T_,]+\d\d?:.*)?"


def mostly(values: pd.Series, pattern: str) -> bool:
    return bool(values.dropna().str.fullmatch(f"(?i)(?:{pattern})").mean() >= MOST)


def holds_dates(values: pd.Series) -> bool:
    """Whether values are whole dates, and not counts or times of day."""
    return mostly(values, DATE)


def as_numbers(values: pd.Series) -> pd.Series:
    """Texts as numbers, roughly: the last point or comma is taken for the decimal mark."""
    bare = values.str.replace(rf"{CURRENCY}|[\s'\p{{Z}}]", "", regex=True)
    bare = bare.str.replace(r"[.,](\d{3}[.,])", r"\1", regex=True).str.replace(",", ".")
    return pd.to_numeric(bare, errors="coerce").astype(float)


def are_numbers(values: pd.Series) -> bool:
    """Whether texts are all numbers. A leading zero makes a code."""
    number = r"-?\p{Sc}?(0|[1-9]\d*([.,]\d{3})*)([.,]\d+)?([eE][-+]?\d+)?\p{Z}?\p{Sc}?"
    numbers = values.dropna().str.fullmatch(number)
    return bool(len(numbers) and numbers.all())


def notice_twins(stores: Iterable[str]) -> None:
    """Say if two stores' names differ only in case, punctuation or the encoding of a letter."""
    seen: dict[tuple[str, ...], str] = {}
    for name in stores:
        letters = re.findall(r"\d+|[^\W_]", unicodedata.normalize("NFKC", name).casefold())
        if (first := seen.setdefault(tuple(letters), name)) != name:
            notice(f"{first!r} and {name!r} count as two stores. If they are one, spell it so.")
            return
