"""Price changes: differences in log price between neighbouring times of one series."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Parameters
from stickiness.periods.statistics import ROUNDING


@dataclass(frozen=True)
class Changes:
    """Arrays with one entry a row of `index`, which is paired with the row before it."""

    index: SeriesIndex
    log_price: np.ndarray
    settings: Parameters = Parameters()

    @cached_property
    def size(self) -> np.ndarray:
        """The change in log price since the series' last row, if it has one."""
        size = np.diff(self.log_price, prepend=np.nan)
        size[self.index.offsets[:-1]] = np.nan
        return size

    @cached_property
    def moved(self) -> np.ndarray:
        """Whether that is large enough to count. The margin keeps `least_change` itself in."""
        return np.abs(self.size) > max(self.settings.least_change - ROUNDING, ROUNDING)

    @cached_property
    def paired(self) -> np.ndarray:
        """Whether the two are compared: not across a gap, unless that is asked for."""
        return np.isfinite(self.size) & (self.index.follows | self.settings.across_gaps)

    @cached_property
    def changed(self) -> np.ndarray:
        return self.paired & self.moved

    @cached_property
    def where(self) -> np.ndarray:
        """The numbers of the rows that changed."""
        return np.flatnonzero(self.changed)

    @cached_property
    def series(self) -> np.ndarray:
        """The series of each of those."""
        changes = np.diff(np.searchsorted(self.where, self.index.offsets))
        return np.arange(len(self.index)).repeat(changes)

    @cached_property
    def weight(self) -> np.ndarray:
        """Each pair's weight, and zero where there is no pair."""
        index, weight = self.index, self.paired.astype(float)
        if self.settings.weight_by_revenue:
            revenue = np.nan_to_num(index.paid() * index.values("quantity"))
            totals = np.bincount(index.series, revenue), np.bincount(index.series, weight)
            weight *= (totals[0] / np.maximum(totals[1], 1))[index.series]
        if name := self.settings.weights:
            given = np.nan_to_num(numbers(index, name))
            if given.min() < 0:
                raise InputError(f"The weights in {name} must not be negative.")
            weight *= given
        return weight


def find_changes(panel: pd.DataFrame, column: str = "price") -> Changes:
    index = index_series(panel)
    return Changes(index, logs(numbers(index, column)))


def need_pairs(tally: pd.DataFrame) -> None:
    if not tally["weight"].any():
        raise NotEnoughData("No series has prices at two neighbouring times.")


def in_order(values: object, panel: pd.DataFrame, index: SeriesIndex, name: str) -> pd.DataFrame:
    """A frame or series on the panel's index, or on one that it was cut from, in series order."""
    frame = pd.DataFrame(values) if isinstance(values, pd.DataFrame | pd.Series) else pd.DataFrame()
    if not frame.index.equals(panel.index) or frame.empty:
        if frame.empty or not (frame.index.is_unique and panel.index.isin(frame.index).all()):
            raise InputError(f"{name} must be a frame or series on the panel's index.")
        frame = frame.loc[panel.index]
    return frame if index.order is None else frame.take(index.order)


def numbers(index: SeriesIndex, column: str) -> np.ndarray:
    if column in index.rows and not pd.api.types.is_numeric_dtype(index.rows[column]):
        raise InputError(f"The column {column} must hold numbers.")
    return index.values(column)


def run_lengths(flags: np.ndarray) -> np.ndarray:
    """How many rows in a row are flagged, up to and including each."""
    row = np.arange(1, len(flags) + 1)
    return row - np.maximum.accumulate(np.where(flags, 0, row))


def logs(values: np.ndarray) -> np.ndarray:
    """Logarithms, with NaN for anything that is not positive."""
    return np.log(np.where(values > 0, values, np.nan))
