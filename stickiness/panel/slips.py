"""Prices whose decimal point slipped. One of them can move a kurtosis or an index a long way."""

import numpy as np
import pandas as pd

from stickiness.panel.accounts import record
from stickiness.panel.series import index_series

TENFOLD = 9  # with room for a small change on either side


def without_slips(panel: pd.DataFrame) -> pd.DataFrame:
    """Drop each price that jumps by a factor of ten, and comes back within two steps or weeks."""
    index = index_series(panel)
    price, series = index.values("price"), index.series
    ratio = np.where(series[1:] == series[:-1], price[1:] / price[:-1], 1)
    jumps = 1 + np.flatnonzero((ratio >= TENFOLD) | (ratio <= 1 / TENFOLD))
    start, stop = jumps[:-1], jumps[1:]
    returns = (series[start] == series[stop]) & ((ratio[start - 1] > 1) != (ratio[stop - 1] > 1))
    is_brief = returns & (stop - start <= index.calendar.steps(2, least=2))

    kept = np.ones(len(price), bool)
    for first, last in zip(start[is_brief], stop[is_brief], strict=True):
        # Between two slips lies a right price, which also jumps and returns.
        usual = np.median(price[slice(*index.offsets[series[first] :][:2])])
        kept[first:last] = abs(np.log(price[first] / usual)) < np.log(TENFOLD) / 2
    if kept.all():
        return panel
    lost = [["dropped", "jumps tenfold and straight back", int((~kept).sum()), 0]]
    return record(panel, index.rows[kept].reset_index(drop=True), lost, (len(panel), len(index)))
