"""The day on which a shop changes its prices. Weeks cut on another make two changes of one."""

from typing import get_args

import numpy as np
import pandas as pd

from stickiness.files.prices.calendar.steps import MONDAY
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Weekday

WEEKDAYS: tuple[str, ...] = get_args(Weekday)
FULL_CHANGE = 0.1  # in logs. Smaller ones count for less, since many are noise in unit values
CLEAR_LEAD = 1.25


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


def ordinal_of(weekday: str) -> int:
    return (MONDAY + WEEKDAYS.index(weekday)) % 7


def weekday_of(ordinal: int) -> str:
    return WEEKDAYS[(ordinal - MONDAY) % 7]
