"""Whether the data are daily, weekly or monthly, and the period that each date falls in."""

from collections.abc import Callable

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.tables.dates import counts

MAX_TIMES = 20_000  # days, weeks or months from the first to the last
DAYS = {"day": 1, "week": 7, "month": 30}


def own_unit(dates: pd.Series, till: bool, twice_in: Callable[[str], bool]) -> str:
    """The longest unit in which no series has two dates, or weeks for a `till`'s daily lines."""
    days = dates.drop_duplicates().sort_values()
    shortest, one_weekday = days.diff().min(), days.dt.weekday.nunique() == 1
    if days.dt.to_period("M").is_unique and shortest > pd.Timedelta(days=14):
        return "month"
    if till or one_weekday:
        return "week"
    for unit, letter in ("month", "M"), ("week", "W"):  # prices collected on any day of it
        if days.dt.to_period(letter).nunique() > 1 and not twice_in(unit):
            return unit
    return "day"


def dated_periods(dates: pd.Series, unit: str, gathered: bool) -> pd.Series:
    """A month is its first day. A week is its Monday, unless the data keep to one weekday."""
    _check_span(dates, (dates.max() - dates.min()).days // DAYS[unit], unit)
    if unit == "month" or (unit == "week" and (gathered or dates.dt.weekday.nunique() > 1)):
        return dates.dt.to_period(unit[0].upper()).dt.start_time.astype(dates.dtype)
    return dates


def numbered_periods(numbers: pd.Series, clock: str, wanted: str) -> tuple[str, pd.Series]:
    """The unit and periods of a column of whole numbers, whose name is `clock`."""
    unit = counts(clock)
    if wanted != "auto" and unit == "week" and "week" not in clock:
        unit = wanted  # a column called `time` does not say what it counts
    elif unit == "day" and wanted == "week":
        unit, numbers = "week", (numbers - 1) // 7 + 1
    if wanted not in ("auto", unit):
        raise InputError(
            f"The data number their {unit}s, and frequency={wanted} needs dates. "
            "Name a column of dates with --column date=NAME."
        )
    _check_span(numbers, numbers.max() - numbers.min(), unit)
    return unit, numbers


def _check_span(times: pd.Series, span: int, unit: str) -> None:
    if span >= MAX_TIMES:
        raise InputError(
            f"The data run from {times.idxmin()} to {times.idxmax()}, which is over the limit of "
            f"{MAX_TIMES:,} {unit}s. Correct the date, or choose a longer frequency."
        )
