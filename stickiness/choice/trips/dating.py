"""The times of a panel of trips, read as those of prices are."""

from contextlib import suppress

import pandas as pd

from stickiness.files.prices.steps import Dates
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.panel.calendars import Calendar, stated_unit


def with_dates(trips: pd.DataFrame) -> pd.DataFrame:
    """A panel whose times, such as Jan 2004 or month 1 of a `year`, are dates. Labels stay so."""
    time, in_years = trips["time"], "year" in trips
    if trips.columns.has_duplicates or time.dtype.kind in ("M" if in_years else "Miuf"):
        return trips
    stamps, clock = time.astype("str"), ""
    if isinstance(time.dtype, pd.PeriodDtype):
        return trips.assign(time=time.dt.start_time)
    if time.dtype.kind in "iuf":  # if their length is unclear, such periods become 2024001
        years, clock = pd.to_numeric(trips["year"], errors="coerce"), stated_unit(trips) or ""
        stamps, time = years.astype("str") + "###" + stamps, 1000 * years + time
    with suppress(BadTime):
        time = read_times(stamps.dropna().unique(), clock, "auto").reindex(stamps).array
    return trips.assign(time=time)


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
        trips.attrs["unit"] = Dates(seen.drop_duplicates()).own_step().calendar.unit
    elif unit := stated_unit(trips):
        trips.attrs["unit"] = Calendar.named(unit).unit
    return trips
