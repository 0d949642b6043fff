"""The panel behind a fit or a score, and its earlier and later parts."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, SkipValidation

from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar, stated_unit
from stickiness.panel.trips import REQUIRED, check_trips

type Trips = Annotated[Any, SkipValidation()]  # a panel, or whatever `read_trips` takes


def as_panel(trips: Trips) -> pd.DataFrame:
    """The checked panel. The readers of files and dates are loaded only if they are needed."""
    if isinstance(trips, pd.DataFrame) and set(REQUIRED) <= set(trips) and _knows_step(trips):
        return check_trips(trips)
    from stickiness.choice.trips.reading import read_trips

    return read_trips(trips)


def _knows_step(trips: pd.DataFrame) -> bool:
    """Whether the times are as `read_trips` leaves them, and still go by the step that it found."""
    unit = trips.attrs.get("unit")
    if trips.columns.has_duplicates or stated_unit(trips) != unit:
        return False
    times = pd.Index(trips["time"].unique())
    if isinstance(times, pd.DatetimeIndex) and unit and len(times):
        return Calendar.named(unit).span(times).equals(times.sort_values())
    return times.dtype.kind in "iu" and "year" not in trips and (not unit or "calendar" in trips)


@checked
def split_months(
    trips: Trips, held_out: Annotated[float, Field(gt=0, lt=1)] = 0.25, by_household: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The earlier periods, and the last `held_out` of them for the households and stores seen.

    With `by_household` they are the last of each household's own, as suits numbered purchases.
    """
    trips = as_panel(trips)
    if trips["time"].dtype.kind not in "iufM":
        raise NotEnoughData("The times are labels with no order. Write them like 2024-01-31.")
    times = trips.groupby(trips["household"] if by_household else np.zeros(len(trips)))["time"]
    scored = np.maximum(1, np.round(held_out * times.transform("nunique")))
    late = times.rank(method="dense", ascending=False) <= scored
    if by_household:
        late &= times.transform("nunique") > scored
    early = trips[~late]
    visited = early.loc[early["trips"] > 0, "store"]
    late &= trips["household"].isin(early["household"])
    early, last = (part[part["store"].isin(visited)] for part in (early, trips[late]))
    if last.empty:
        raise NotEnoughData("Scoring predictions needs households with early and late periods.")
    return early.reset_index(drop=True), last.reset_index(drop=True)
