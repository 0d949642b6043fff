"""Price changes: differences in log price between neighbouring times of one series."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Parameters
from stickiness.periods.statistics import ROUNDING
from stickiness.threads import kernel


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

    @cached_property
    def age(self) -> np.ndarray:
        """Steps since the change that set the price before each row, or 0 if that was not seen."""
        return _ages(self.index.step, self.paired, self.changed)

    def gap(self, guide: np.ndarray) -> np.ndarray:
        """The distance from a guide one row before, less its mean so far. NaN without a pair."""
        distance = self.log_price - guide
        gap = np.roll((distance - mean_so_far(self.index.offsets, distance)).round(9), 1)
        gap[~self.paired] = np.nan
        return gap


def find_changes(panel: pd.DataFrame, column: str = "price") -> Changes:
    index = index_series(panel)
    return Changes(index, logs(numbers(index, column)))


def guide_prices(index: SeriesIndex, against: str) -> Callable[[Changes], np.ndarray]:
    """A function that gives each row's log cost, or else the mean log price of other stores."""
    if against == "cost":
        cost = logs(numbers(index, "cost"))
        return lambda _: cost
    market = pd.factorize(index.market)[0]

    def other_stores(found: Changes) -> np.ndarray:
        known = np.isfinite(found.log_price)
        own = np.where(known, found.log_price, 0)
        others = np.bincount(market, known)[market] - known
        return (np.bincount(market, own)[market] - own) / np.where(others > 0, others, np.nan)

    return other_stores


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


@kernel
def mean_so_far(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each row's mean of its series' values up to it and including it, where they are known."""
    means = np.empty(len(values))
    for series in range(len(offsets) - 1):
        total, count = 0.0, 0
        for row in range(offsets[series], offsets[series + 1]):
            if np.isfinite(values[row]):
                total += values[row]
                count += 1
            means[row] = total / count if count else np.nan
    return means


@kernel
def _ages(step: np.ndarray, paired: np.ndarray, changed: np.ndarray) -> np.ndarray:
    age = np.zeros(len(step), np.int64)
    for row in range(1, len(step)):
        if paired[row] and (changed[row - 1] or age[row - 1]):
            age[row] = step[row] - step[row - 1] + (0 if changed[row - 1] else age[row - 1])
    return age
