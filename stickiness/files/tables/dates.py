"""Dates and week codes. Each distinct spelling is read once, so this need not be fast."""

from collections.abc import Iterable

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.tables.spellings import MISSING, TOTAL

# Formats apply to a date's words and numbers, with one space between them and months cut to three
# letters. Those that depend on no order come first.
FORMATS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%G w %V %u"]
FORMATS += ["%b %Y", "%Y %b", "%b %y", "%Y m %m", "%Y %m", "%m %Y"]
ORDERS = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}
MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
FILLER = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b"
EXCEL_DAYS = (25_569, 73_050)  # 1970 to 2099, counted from 30 December 1899


class BadTime(InputError):
    """A stamp that cannot be read for sure. The caller knows its file and finds its row."""

    def __init__(self, stamp: object, problem: str):
        super().__init__(stamp, problem)
        self.stamp, self.problem = str(stamp), problem


def counts(clock: str) -> str:
    """The unit that whole numbers count in a column of this name."""
    return "month" if "month" in clock else "day" if clock.startswith("day") else "week"


def read_times(stamps: Iterable[str], clock: str, order: str) -> pd.Series:
    """The date or whole number of each stamp that is not blank. `clock` is the column's name."""
    texts = _clean(stamps, clock)
    weekly = "week" in clock or "wk" in clock
    if not texts.empty and texts.str.fullmatch(r"-?\d{1,6}").all():
        numbers = texts.astype("int64")
        consecutive = (numbers + 1).isin(numbers).any()
        if numbers.between(190_001, 210_053).all():  # a year, then a week or a month
            weekly |= (numbers % 100).max() > 12 and "month" not in clock
            texts = texts.str[:4] + " " + texts.str[4:]
        elif not numbers.between(*EXCEL_DAYS).all() or (weekly and consecutive):
            return _counted(numbers, clock)
    words = texts.str.findall(r"\d+|[a-z]+").str.join(" ").astype("str")
    words = words.str.replace(MONTH, r"\1", regex=True)
    words = words.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
    week = r"^(\d{4}) (?:w )?(\d\d?)$" if weekly else r"^(\d{4}) w (\d\d?)$"
    words = words.str.replace(week, r"\1 w \2 1", regex=True)
    sure = _parsed(words, FORMATS, _serial(words))
    orders = list(ORDERS) if order == "auto" else [order]
    return _only_reading({name: _parsed(words, ORDERS[name], sure) for name in orders})


def _clean(stamps: Iterable[str], clock: str) -> pd.Series:
    """Lower-case text by stamp. In `2024#7` the year is a column of its own, which 7 may need."""
    index = pd.Index(sorted(set(stamps)), dtype="str")
    parts = index.to_series().str.lower().str.extract(r"(?s)^(?:([\d\s-]+)#)?(.*)$")
    texts = parts[1].str.replace(FILLER + r"|^w(?:eek)?(?=\W*\d+$)", "", regex=True)
    texts = texts.str.strip(" '\t\u00a0")
    texts = texts.str.replace(r"^(\d{5}|\d{10})[.,][\de+]+$|^(\d+)[.,]0+$", r"\1\2", regex=True)
    texts = texts[~texts.isin(MISSING) & ~texts.str.match(TOTAL)]
    years = parts[0].loc[texts.index].str.strip()
    if years.notna().all() and texts.str.fullmatch(r"[0-4]?\d|5[0-3]|[a-z]+").all():
        return years + ("w" if counts(clock) == "week" else " ") + texts
    return texts


def _counted(numbers: pd.Series, clock: str) -> pd.Series:
    last = 12 if counts(clock) == "month" else 52
    new_year = (numbers % 100 == 1) & (numbers - 101 + last).isin(numbers)
    if new_year.any() and (numbers % 100).between(1, last + 1).all():
        problem = "seems to be a code that jumps at the new year. Write it as 2024-W01 or 2024-01."
        raise BadTime(new_year.idxmax(), problem)
    return numbers


def _serial(words: pd.Series) -> pd.Series:
    """Excel's day numbers, and Unix time in seconds or milliseconds."""
    number = pd.to_numeric(words.where(words.str.fullmatch(r"\d{5}|1\d{9}(\d{3})?")).str[:10])
    days = (number // 86_400).where(number > 1e9, number[number.between(*EXCEL_DAYS)] - 25_569)
    return pd.to_datetime(days.astype(float), unit="D").astype("datetime64[us]")


def _parsed(words: pd.Series, formats: list[str], dates: pd.Series) -> pd.Series:
    """`dates`, with its gaps filled by the first format that fits."""
    for form in formats:
        if dates.isna().any():
            found = pd.to_datetime(words[dates.isna()], format=form, errors="coerce")
            dates = dates.fillna(found[found.dt.year.between(1700, 2200)].astype(dates.dtype))
    return dates


def _only_reading(readings: dict[str, pd.Series]) -> pd.Series:
    """The dates, if all orders of day, month and year that fit every stamp agree on them."""
    whole = {name: dates for name, dates in readings.items() if dates.notna().all()}
    if not whole:
        gaps = min((dates.isna() for dates in readings.values()), key=sum)
        raise BadTime(gaps.idxmax(), "cannot be read as a date. Write it like 2024-01-31.")
    # 15/01/24 could also be in 2015, but a wrong reading scatters the dates over decades.
    spans = {name: dates.max() - dates.min() for name, dates in whole.items()}
    if min(spans, key=spans.__getitem__) != "ymd":
        whole.pop("ymd", None)
    first, *others = whole.values()
    for other in others:
        if (differ := first != other).any():
            one, two = (f"{dates[differ].iloc[0]:%d %B %Y}" for dates in (first, other))
            settings = " or ".join(f"date_order={name}" for name in whole)
            raise BadTime(differ.idxmax(), f"could be {one} or {two}. Set {settings}.")
    return first
