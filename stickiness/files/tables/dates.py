"""Dates and week codes. Each distinct spelling is read once, so this need not be fast."""

import re
from collections.abc import Iterable
from datetime import date

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.tables.spellings import MISSING, TOTAL
from stickiness.panel import calendars

# How many of each there can be in a year.
LONGEST = {"day": 366, "week": 53, "fortnight": 26, "four_weeks": 13}
LONGEST |= {unit: 12 // months for unit, months in calendars.MONTHS.items()}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
LEAP_YEAR = 2000
# Formats apply to a date's words and numbers, with one space between them and months cut to three
# letters. Those that depend on no order come first.
FORMATS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%G w %V %u"]
FORMATS += ["%b %Y", "%Y %b", "%b %y", "%Y m %m", "%Y %m", "%m %Y"]
ORDERS = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
CLOCK = r"\d\d?:\d\d[\d:.]* ?(?:[ap]m)?"
# Year first, year last, or with a month in words; and then any time of day.
DATE = r"(?:(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?|\W*[-/.wqhm年]\W*\d\d?(?:[-/.月]\d\d?日?)?)"
DATE += rf"|\d\d?[-/. ]+\d\d?[-/. ]+\d{{2,4}}|(?:\d\d?|[qh]\d)[-/ ]\d{{4}}|.*\b{MONTH}\W*\d+.*"
DATE += rf"|\d+\W*{MONTH}\W*\d*)(?:[ T_,]+\d\d?:.*)?"
FILLER = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b"
PART_OF_YEAR = (
    r"^(?:(?P<before>\d{4}) )?(?P<kind>[qh]) (?P<number>[1-4])(?(before)| (?P<after>\d{4}))$"
)
YEARS_MEAN = "m13"  # as statistical offices code it
EVEN, RAGGED = 4, 20  # the longest gap between dates, in median gaps
EXCEL_DAYS = (25_569, 73_050)  # 1970 to 2099, counted from 30 December 1899
YEAR_CODES = (190_001, 210_053)  # a year, then a week or a month
PARTS = [{*range(1, 5)}, {*range(1, 14)}]  # of a year: quarters, or periods of four weeks


class BadTime(InputError):
    """A stamp that cannot be read for sure. The caller knows its file and finds its row."""

    def __init__(self, stamp: object, problem: str):
        self.stamp, self.written, self.problem = stamp, str(stamp).rpartition("#")[2], problem
        super().__init__(f"{self.written!r} {problem}")


def completed(parts: pd.DataFrame, step: str) -> pd.Series:
    """Each stamp's `text`, with what its `year`, `month` and `week` add: text, date or number."""
    texts = parts["text"]
    if step == "year":
        return texts.str.replace(r"^\D*(\d{4})[-/](?:\d\d){1,2}$", r"\1", regex=True)  # 2005-06
    year, month, week = (_numbers(parts, name) for name in ("year", "month", "week"))
    if year is not None:
        year = year.where(year > 99, (year + 30) % 100 + 1970)
    if texts.empty or not texts.str.fullmatch(r"[qmp]?\d{1,3}").all():
        lacks_year = r"[a-z]+" if step == "month" else r"[a-z]+|\w{1,3}\W+\d\d?|\d\d?\W+[a-z]+"
        if year is None or not texts.str.fullmatch(lacks_year).all():
            return texts
        return texts + " " + year.astype("str")

    count = texts.str.lstrip("qmp").astype("int64")
    if step == "day" and week is not None and count.max() <= 7:
        if year is None or week.max() > LONGEST["week"]:
            return 7 * (week - 1) + count
        return mondays(year, week) + _days(count - count.min().clip(max=1))
    if step == "day" and month is not None and count.max() <= 31:
        dates = _dates(LEAP_YEAR if year is None else year, month, count)
        return dates.dt.dayofyear.astype("int64") if year is None else dates
    if year is None:
        return texts
    unit = step if count.max() <= LONGEST.get(step, 0) else _unit(count, year)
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


def read_times(stamps: Iterable[str], step: str, order: str) -> pd.Series:
    """The date or whole number of each stamp that is not blank.

    `step` is the unit that the column counts, if known. In `2024###7` the year, month and week
    are columns of their own, which 7 may need.
    """
    parts = _clean(stamps)
    codes = parts["text"].str.extract(r"^(?P<year>(?:19|20)\d\d)\.?(?P<text>\d\d?)$")
    is_coded = step in ("", "quarter") and codes.notna().all(axis=None)
    if is_coded and codes["year"].nunique() > 1 and set(codes["text"].astype(int)) in PARTS:
        parts = parts.assign(**codes)
    texts = completed(parts, step)
    if texts.dtype.kind in "Mi":
        return texts
    weekly = step == "week"
    if texts.str.fullmatch(r"\d{4}\.0\d").any():  # beside 2021.09, a number such as 2021.1 is .10
        texts = texts.str.replace(r"^(\d{4}\.\d)$", r"\g<1>0", regex=True)
    if not texts.empty and texts.str.fullmatch(r"-?\d{1,6}").all():
        numbers = texts.astype("int64")
        consecutive = (numbers + 1).isin(numbers).any()
        if _are_short_dates(numbers):
            if order == "auto":
                problem = "seems to be a date with a short year. Set date_order=ymd, dmy or mdy."
                raise BadTime(numbers.idxmin(), problem)
            texts = texts.str.zfill(6).str.replace(r"(..)", r"\1 ", regex=True)
        elif numbers.between(*YEAR_CODES).all():
            weekly |= (numbers % 100).max() > 12 and step != "month"
            texts = texts.str[:4] + " " + texts.str[4:]
        elif numbers.between(1900, 2100).all() and step in ("", "year"):
            texts = texts + " 1"
        elif not numbers.between(*EXCEL_DAYS).all() or (weekly and consecutive):
            return _counted(numbers, step)
    words = texts.str.findall(r"\d+|[a-z]+").str.join(" ").astype("str")
    words = words.str.replace(rf"\b{MONTH}", lambda month: month[0][:3], regex=True)
    words = words.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
    words = words.str.replace(PART_OF_YEAR, _first_month, regex=True)
    weeks = words.str.extract(rf"^(\d{{4}}) (?:w ){'?' if weekly else ''}([0-4]?\d|5[0-3])$")
    weeks = weeks.dropna().astype(int)
    sure = _parsed(words, FORMATS, _serial(words).fillna(mondays(weeks[0], weeks[1])))
    orders = list(ORDERS) if order == "auto" else [order]
    dates = _only_reading({name: _parsed(words, ORDERS[name], sure) for name in orders})
    return _unswapped(dates, sure.notna())


def _clean(stamps: Iterable[str]) -> pd.DataFrame:
    """By stamp: its `year`, `month` and `week` columns if any, and its `text`, in lower case."""
    index = pd.Index(sorted(set(stamps)), dtype="str")
    form = r"(?s)^(?:(?P<year>[^#]*)#(?P<month>[^#]*)#(?P<week>[^#]*)#)?(?P<text>.*)$"
    parts = index.to_series().str.lower().str.extract(form)
    texts = parts["text"].str.replace(FILLER + r"|^w(?:eek|k)?[\W_]*(?=\d+$)", "", regex=True)
    texts = texts.str.strip(" '\t\u00a0")
    texts = texts.str.replace(r"^(\d{5}|\d{10})[.,][\de+]+$|^(\d+)[.,]0+$", r"\1\2", regex=True)
    return parts.assign(text=texts)[~texts.isin([*MISSING, YEARS_MEAN]) & ~texts.str.match(TOTAL)]


def _first_month(part: re.Match) -> str:
    """2024 Q3 and H2 2024 both start in `2024 7`."""
    months = {"q": 3, "h": 6}[part["kind"]]
    return f"{part['before'] or part['after']} {months * (int(part['number']) - 1) + 1}"


def _are_short_dates(numbers: pd.Series) -> bool:
    """Whether numbers such as 240131 make an even calendar of dates, over several months."""
    forms = ["%y%m%d", "%d%m%y", "%m%d%y"] if numbers.max() > 99_999 else []
    if numbers.between(*YEAR_CODES).all():
        forms = forms[:1] if (numbers % 100).max() > 12 else []
    texts = numbers.astype("str").str.zfill(6)
    readings = (pd.to_datetime(texts, format=form, errors="coerce") for form in forms)
    whole = (dates for dates in readings if dates.notna().all())
    return any(dates.dt.month.nunique() > 1 and _unevenness(dates) < EVEN for dates in whole)


def _counted(numbers: pd.Series, step: str) -> pd.Series:
    last = 12 if step == "month" else 52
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
    # Read in the wrong order, the firsts of the months are twelve days in each January.
    ragged = {name for name, dates in whole.items() if _unevenness(dates) > RAGGED}
    if any(_unevenness(dates) < EVEN for dates in whole.values()):
        whole = {name: dates for name, dates in whole.items() if name not in ragged}
    first, *others = whole.values()
    for other in others:
        if (differ := first != other).any():
            one, two = (f"{dates[differ].iloc[0]:%d %B %Y}" for dates in (first, other))
            settings = " or ".join(f"date_order={name}" for name in whole)
            raise BadTime(differ.idxmax(), f"could be {one} or {two}. Set {settings}.")
    return first


def _unswapped(dates: pd.Series, is_sure: pd.Series) -> pd.Series:
    """Undo a spreadsheet that expected the other order of day and month.

    It made wrong dates of days 1 to 12, and left all later days as text. If that no longer shows,
    the swap must turn a ragged calendar into an even one.
    """
    is_early = dates.dt.day <= 12
    swapped = pd.to_datetime(dates[is_early].dt.strftime("%Y-%d-%m"), format="%Y-%m-%d")
    mended = dates.mask(is_early, swapped)
    before, after = _unevenness(dates), _unevenness(mended)
    is_plain = 0 < is_sure.sum() < len(dates) and is_sure.equals(is_early)
    is_likely = before > RAGGED and after < 1.2 and dates.nunique() > 12
    return mended if is_likely or (is_plain and after <= before) else dates


def _unevenness(dates: pd.Series) -> float:
    """The longest gap between dates, over the median gap."""
    gaps = dates.drop_duplicates().sort_values().diff().dt.days
    return gaps.max() / gaps.median() if len(gaps) > 1 else 1
