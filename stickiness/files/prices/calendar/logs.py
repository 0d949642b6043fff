"""Logs, which have a row only when a price changes."""

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.dated import Dated
from stickiness.files.prices.calendar.steps import Fit
from stickiness.panel.calendars import DAYS, MONTHS

FEWEST_PAIRS = 8
REPEATS = 0.3  # a log may repeat a price now and then, when something else changed
REPEATS_IF_SOLD = 0.02  # unit values seldom repeat either, and have gaps
STEADY = 0.6  # of neighbours are one step apart, even in a survey with gaps


def refuse_log(dated: Dated, fit: Fit | None) -> None:
    """Refuse rows that nearly all change the price, unless they keep to a schedule."""
    if dated.settings.observed != "auto" or dated.till or dated.plan.unit:
        return
    seen, label, sells = dated.seen, dated.label, dated.sells
    paired = np.diff(seen["series"]) == 0
    repeats = np.diff(seen["price"])[paired] == 0
    if len(repeats) < FEWEST_PAIRS or repeats.mean() > (REPEATS_IF_SOLD if sells else REPEATS):
        return
    if not _scheduled(seen["day"], paired, fit):
        raise InputError(
            f"{label} looks like a log of changes: {1 - repeats.mean():.0%} of its rows change the "
            "price, and they come at no steady, usual step. Set observed=changes to carry each "
            "price forward, or observed=all if these are all the prices seen."
        )


def _scheduled(days: pd.Series, paired: np.ndarray, fit: Fit | None) -> bool:
    if fit is None:  # numbered times
        return np.mean(np.diff(days)[paired] == 1) >= STEADY
    if fit.grid.calendar.unit == "day":
        dates, weekdays = days.to_numpy("M8[D]"), np.isin(np.arange(7), days.dt.weekday)
        return np.mean(np.busday_count(dates[:-1], dates[1:], weekdays)[paired] == 1) >= STEADY
    steady = fit.adjacent >= 0.95 or min(fit.adjacent, fit.punctual) >= STEADY
    return steady and fit.grid.calendar.unit in DAYS | MONTHS


def carried_forward(changes: pd.DataFrame, times: pd.Index) -> pd.DataFrame:
    """Each row at every one of `times` up to its series' next. A row with no price ends a run."""
    start = times.get_indexer(changes["time"])
    continues = np.append(np.diff(changes["series"]) == 0, False)
    lasts = np.where(continues, np.roll(start, -1), len(times)) - start
    lasts[changes["price"].isna()] = 0
    row = np.repeat(np.arange(len(changes)), lasts)
    age = np.arange(len(row)) - (lasts.cumsum() - lasts)[row]
    return changes.take(row).assign(time=times[start[row] + age]).reset_index(drop=True)
