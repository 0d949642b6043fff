"""The day on which a shop changes its prices. Weeks cut on another make two changes of one."""

from typing import get_args

import numpy as np
import pandas as pd

from stickiness.files.prices.layouts import KEYS
from stickiness.files.prices.steps import MONDAY
from stickiness.files.sql import Database
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Parameters, Weekday

WEEKDAYS: tuple[str, ...] = get_args(Weekday)
FULL_CHANGE = 0.1  # in logs. Smaller ones count for less, since many are noise in unit values
CLEAR_LEAD = 1.25
LARGE = 1_000_000  # rows
MOST_ROWS = 32_000_000  # to look at for the day on which prices change
FEWEST_DAYS = 14
ONE_IN = 8  # series is looked at
VECTOR = 2048  # rows, in which DuckDB streams a result


def change_day(seen: pd.DataFrame, usual: int = MONDAY) -> int:
    """The ordinal, from 0 to 6, at which a cut parts most changes in `price` between two days.

    `seen` has a row for each series and day, in order. The `usual` day stands unless another
    clearly parts more.
    """
    day = Calendar.named("day").ordinal(pd.Index(seen["day"]))
    near = (np.diff(seen["series"]) == 0) & (np.diff(day) < 7)
    weight = np.minimum(np.abs(np.diff(np.log(seen["price"]))) / FULL_CHANGE, 1)[near] ** 2
    cuts = np.arange(7)[:, None]
    parted = (day[:-1][near] - cuts) // 7 != (day[1:][near] - cuts) // 7
    score = parted @ weight
    is_open = np.isin(np.arange(7), day % 7)  # a closed Sunday ties with the Monday after it
    best = max(range(7), key=lambda cut: (score[cut], is_open[cut]))
    disputed = weight[parted[best] != parted[usual]]
    beyond_chance = score[best] - score[usual] > 1.5 * np.linalg.norm(disputed)
    return best if beyond_chance and score[best] > CLEAR_LEAD * score[usual] else usual


def first_day(seen: pd.DataFrame, settings: Parameters) -> int:
    """The ordinal that starts the weeks: the user's day, the only one, or that of changes."""
    if settings.week_start != "auto":
        return (MONDAY + WEEKDAYS.index(settings.week_start)) % 7
    weekdays = seen["day"].dt.weekday.unique()
    return (MONDAY + int(weekdays[0])) % 7 if len(weekdays) == 1 else change_day(seen)


def gathering(db: Database, rows: str, settings: Parameters) -> int | None:
    """The `first_day` of valid `rows`, if they are so many that it pays to sum weeks at once."""
    types = dict(db.sql(f"SELECT #1, #2 FROM (DESCRIBE FROM {rows})").fetchall())
    by_week = settings.frequency in ("auto", "week") and settings.observed != "changes"
    if not by_week or types.get("time") != "DATE":
        return None
    stream = db.execute(f"""SELECT hash({", ".join(key for key in KEYS if key in types)}) AS series,
        time AS day, price FROM {rows} WHERE day IS NOT NULL""")
    count, parts, span = 0, [], pd.Series([], dtype="M8[us]")
    while len(part := stream.fetch_df_chunk(1 + LARGE // 4 // VECTOR)):
        if not count:
            bucket = (part["series"] % ONE_IN).min()
        parts.append(part[part["series"] % ONE_IN == bucket])
        count, span = count + len(part), pd.concat([span, part["day"]]).agg(["min", "max"])
        is_enough = (span["max"] - span["min"]).days >= FEWEST_DAYS or settings.week_start != "auto"
        if count >= (LARGE if is_enough else MOST_ROWS):
            seen = pd.concat(parts).groupby(["series", "day"], as_index=False).max()
            are_days = (seen.groupby("series")["day"].diff().dt.days < 4).any()  # and not weeks
            return first_day(seen, settings) if are_days else None
    return None
