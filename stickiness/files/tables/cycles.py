"""Days, weeks and months that start again each year, completed by the columns beside them."""

from datetime import date

import pandas as pd

from stickiness.errors import InputError
from stickiness.panel import calendars

# How many of each there can be in a year.
LONGEST = {"day": 366, "week": 53, "fortnight": 26, "four_weeks": 13}
LONGEST |= {unit: 12 // months for unit, months in calendars.MONTHS.items()}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
LEAP_YEAR = 2000


class BadTime(InputError):
    """A stamp that cannot be read for sure. The caller knows its file and finds its row."""

    def __init__(self, stamp: object, problem: str):
        self.stamp, self.written, self.problem = stamp, str(stamp).rpartition("#")[2], problem
        super().__init__(f"{self.written!r} {problem}")


def completed(parts: pd.DataFrame, clock: str) -> pd.Series:
    """Each stamp's `text`, with what its `year`, `month` and `week` add: text, date or number."""
    texts = parts["text"]
    if clock == "year":
        return texts.str.replace(r"^\D*(\d{4})[-/](?:\d\d){1,2}$", r"\1", regex=True)  # 2005-06
    year, month, week = (_numbers(parts, name) for name in ("year", "month", "week"))
    if year is not None:
        year = year.where(year > 99, (year + 30) % 100 + 1970)
    if texts.empty or not texts.str.fullmatch(r"[qmp]?\d{1,3}").all():
        lacks_year = r"[a-z]+" if clock == "month" else r"[a-z]+|\w{1,3}\W+\d\d?|\d\d?\W+[a-z]+"
        if year is None or not texts.str.fullmatch(lacks_year).all():
            return texts
        return texts + " " + year.astype("str")

    count = texts.str.lstrip("qmp").astype("int64")
    if clock == "day" and week is not None and count.max() <= 7:
        if year is None or week.max() > LONGEST["week"]:
            return 7 * (week - 1) + count
        return mondays(year, week) + _days(count - count.min().clip(max=1))
    if clock == "day" and month is not None and count.max() <= 31:
        dates = _dates(LEAP_YEAR if year is None else year, month, count)
        return dates.dt.dayofyear.astype("int64") if year is None else dates
    if year is None:
        return texts
    unit = clock if count.max() <= LONGEST.get(clock, 0) else _unit(count, year)
    if not unit:
        return texts  # a running count
    if unit == "day":
        return _dates(year, 1, 1) + _days(count - 1)
    if unit == "week":
        return mondays(year, count)
    if unit in calendars.DAYS:  # the years' periods, end to end
        start = pd.Timestamp(date.fromisocalendar(year.min(), 1, 1))
        steps = LONGEST[unit] * (year - year.min()) + count - 1
        return start + _days(calendars.DAYS[unit] * steps)
    return _dates(year, 12 // LONGEST[unit] * (count - 1) + 1, 1)


def mondays(year: pd.Series, week: pd.Series) -> pd.Series:
    """The Mondays of ISO weeks. A retail year's 53rd week, where ISO has none, delays the rest."""
    surplus = [x for x in year[week == 53].unique() if date(x, 12, 28).isocalendar().week == 52]
    delay = sum(year > each for each in surplus)
    fourth = _dates(year, 1, 4)  # always in week 1
    return fourth + _days(7 * (week - 1 + delay) - fourth.dt.weekday)


def _unit(count: pd.Series, year: pd.Series) -> str:
    """What a column counts within a year, from how high it goes."""
    highest = count.max()
    years = count.groupby(year).agg(["min", "max"])
    if not (years["min"] < years["max"].shift()).any():
        return ""  # it never starts again
    if highest > 26:
        return "day" if highest > LONGEST["week"] else "week"
    for unit in "quarter", "month", "four_weeks":
        if highest == LONGEST[unit]:
            return unit
    problem = "counts parts of a year, but which? Say with frequency=week, month, fortnight, …"
    raise BadTime(count.idxmax(), problem)


def _numbers(parts: pd.DataFrame, name: str) -> pd.Series | None:
    """A column beside the time, if there is one. FY24 is 24, and March is 3."""
    texts = parts[name].fillna("").str.strip()
    if not texts.str.len().any():
        return None
    numbers = pd.to_numeric(texts.str.extract(r"(\d{1,4})")[0])
    if name == "month":
        numbers = numbers.fillna(texts.str[:3].map({x: i for i, x in enumerate(MONTHS, 1)}))
    # A whole date needs no help, so only a bare number is spoilt by a blank beside it.
    spoilt = numbers.isna() & parts["text"].str.fullmatch(r"\d{1,3}")
    if spoilt.any():
        raise BadTime(spoilt.idxmax(), f"has no {name} that can be read. Fill that in.")
    return None if numbers.isna().any() else numbers.astype("int64")


def _dates(year: pd.Series | int, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    dates = pd.to_datetime(parts, errors="coerce").astype("datetime64[us]")
    if dates.isna().any():
        raise BadTime(dates.isna().idxmax(), "makes no date with the year and month beside it.")
    return dates


def _days(count: pd.Series) -> pd.Series:
    return pd.to_timedelta(count, "D").astype("timedelta64[us]")
