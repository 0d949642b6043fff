"""Price changes: differences in log price between neighbouring times of one series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.periods.statistics import ROUNDING


@dataclass(frozen=True)
class Changes:
    """Arrays with one entry a row of `index`. Nothing is compared across a gap."""

    index: SeriesIndex
    paired: np.ndarray  # whether the series has a price at the open time before
    changed: np.ndarray
    size: np.ndarray  # in logs, where it changed


def find_changes(panel: pd.DataFrame, column: str = "price") -> Changes:
    index = index_series(panel)
    size = np.diff(np.log(index.values(column)), prepend=np.nan)
    paired = index.follows & np.isfinite(size)
    return Changes(index, paired, paired & (np.abs(size) > ROUNDING), size)


def hazard(panel: pd.DataFrame, column: str = "price") -> pd.DataFrame:
    """By a price's `age`: how many were `at_risk` of changing, and the share that did, `hazard`.

    A spell counts from the change that starts it, so one already under way at a series' start or
    after a gap is dropped. One that runs into a gap or the end is censored there.
    """
    found = find_changes(panel, column)
    row = np.arange(len(found.paired))
    began = np.maximum.accumulate(row * (found.changed | ~found.paired))
    at_risk = found.paired[1:] & found.changed[began[:-1]]
    if not at_risk.any():
        raise NotEnoughData("No price is followed from the change that set it.")
    age = found.index.step[1:] - found.index.step[began[:-1]]
    ended = pd.Series(found.changed[1:][at_risk]).groupby(age[at_risk])
    return ended.agg(at_risk="size", hazard="mean").rename_axis("age")
