"""The day on which a shop changes its prices. Weeks cut on another make two changes of one."""

from typing import get_args

import numpy as np
import pandas as pd

from stickiness.files.prices.layouts import KEYS
from stickiness.files.prices.steps import MONDAY
from stickiness.files.sql import Database, fetch, some_series
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Parameters, Weekday

WEEKDAYS: tuple[str, ...] = get_args(Weekday)
FULL_CHANGE = 0.1  # in logs. Smaller ones count for less, since many are noise in unit values
CLEAR_LEAD = 1.25
LARGE = 1_000_000  # rows
MOST_ROWS = 32_000_000  # to look at for the day on which prices change
FEWEST_DAYS = 14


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
    """The `first_day` of a till so large that it pays to sum its weeks while it is read."""
    types = dict(db.sql(f"SELECT #1, #2 FROM (DESCRIBE FROM {rows})").fetchall())
    by_week = settings.frequency in ("auto", "week") and settings.observed != "changes"
    if not by_week or types.get("time") != "DATE":
        return None
    size, keys = LARGE, [key for key in KEYS if key in types]
    while True:
        db.execute(f"""CREATE OR REPLACE TEMP TABLE glimpse AS
            SELECT {", ".join(keys)}, time AS day, price, fault FROM {rows} LIMIT {size}""")
        [(count, days)] = db.sql("SELECT count(*), max(day) - min(day) FROM glimpse").fetchall()
        if count < size or days is None:
            return None
        if size >= MOST_ROWS or days >= FEWEST_DAYS or settings.week_start != "auto":
            break
        size *= 4
    sample = some_series(db, "(FROM glimpse WHERE fault = 0 AND day IS NOT NULL)", keys)
    daily = f"SELECT series, day, max(price) AS price FROM {sample} GROUP BY ALL ORDER BY ALL"
    seen = fetch(db, daily).astype({"day": "datetime64[us]"})
    db.execute("DROP TABLE glimpse")
    are_days = (seen.groupby("series")["day"].diff().dt.days < 4).any()  # and not weeks already
    return first_day(seen, settings) if are_days else None
