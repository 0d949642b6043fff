"""The times of a panel of trips, read as those of prices are."""

from contextlib import suppress

import pandas as pd

from stickiness.files.prices.calendar.steps import Dates, own_step
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.panel.calendars import Calendar, stated_unit


def with_dates(trips: pd.DataFrame) -> pd.DataFrame:
    """A panel whose times, such as Jan 2004 or month 1 of a `year`, are dates. Labels stay so."""
    time = trips["time"]
    if trips.columns.has_duplicates or time.dtype.kind == "M":
        return trips
    if time.dtype.kind in "iuf":
        return _with_years(trips) if "year" in trips else trips
    if isinstance(time.dtype, pd.PeriodDtype):
        return trips.assign(time=time.dt.start_time)
    text = time.astype("str")
    with suppress(BadTime):
        return trips.assign(time=text.map(read_times(text.dropna().unique(), "", "auto")))
    return trips


def _with_years(trips: pd.DataFrame) -> pd.DataFrame:
    """Periods numbered within a year become dates, or 2024001 if their length is unclear."""
    years, numbers = (pd.to_numeric(trips[name], errors="coerce") for name in ("year", "time"))
    stamps = years.astype("str") + "###" + numbers.astype("str")
    try:
        times = stamps.map(read_times(stamps.dropna().unique(), stated_unit(trips) or "", "auto"))
    except BadTime:
        times = 1000 * years + numbers
    return trips.assign(time=times)


def with_unit(trips: pd.DataFrame) -> pd.DataFrame:
    """A checked panel with its step in `attrs["unit"]`, if that is known.

    Dates show their own step. Numbers need a column `calendar` to say what they count.
    """
    dated = trips["time"].dtype.kind == "M"
    trips = trips.drop(columns=["calendar"] if dated else [], errors="ignore")
    trips.attrs.pop("unit", None)
    if dated and trips["time"].nunique() > 1:
        months = trips.drop_duplicates(["household", "time"])
        days = months["time"].dt.tz_localize(None).dt.normalize()
        seen = pd.DataFrame({"series": months["household"].factorize()[0], "day": days})
        trips.attrs["unit"] = own_step(Dates(seen.drop_duplicates()), till=False).grid.calendar.unit
    elif unit := stated_unit(trips):
        trips.attrs["unit"] = Calendar.named(unit).unit
    return trips
