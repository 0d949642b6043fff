"""A panel as the methods take it: prices that can be compared for equality, and quarters."""

import numpy as np
import pandas as pd

from stickiness.panel.series import SeriesIndex, index_series
from stickiness.periods.statistics import ROUNDING
from stickiness.threads import in_chunks, kernel

MEMORY = 32  # how many earlier prices to compare with


def index_prices(panel: pd.DataFrame) -> tuple[SeriesIndex, np.ndarray]:
    """The panel's index, and its `snapped_prices`."""
    index = index_series(panel)
    return index, snapped_prices(index)


def snapped_prices(index: SeriesIndex) -> np.ndarray:
    """The prices less rounding error.

    Revenue over quantity gives 1.99 one week and 1.9900000000000002 the next. Both get the first.
    """
    price = index.values("price")
    in_chunks(_snap, index.offsets, price, chunk=1024)
    return price


def quarter(index: SeriesIndex) -> int:
    """Thirteen weeks in the panel's steps, and never too few to hold a dip."""
    return index.calendar.steps(13, least=3)


def quarters(index: SeriesIndex, window: int | None) -> np.ndarray:
    """Each row's calendar quarter, or its block of `window` steps, whenever the panel starts."""
    times = index.times
    if not isinstance(times, pd.DatetimeIndex):
        block = (times.to_numpy() - 1) // (window or index.calendar.steps(13))
    elif window is None or index.calendar.months:
        block = (12 * times.year + times.month - 1) // ((window or 0) * index.calendar.months or 3)
    else:
        block = (times - pd.Timestamp(0)).days // (window * index.calendar.days)
    return np.asarray(block, np.int64)[index.step]


@kernel
def _snap(spans: np.ndarray, price: np.ndarray) -> None:
    for _, start, stop in spans:
        for t in range(start + 1, stop):
            now = price[t]
            if now != price[t - 1]:
                recent, match = price[max(t - MEMORY, start) : t], 0
                for k in range(len(recent)):  # with no early exit, this vectorises
                    match = max(match, (abs(now - recent[k]) <= ROUNDING * now) * (k + 1))
                if match:
                    price[t] = recent[match - 1]
