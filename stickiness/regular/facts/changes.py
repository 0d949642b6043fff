"""Price changes between neighbouring times, and the `Study` of them that every fact shares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Parameters
from stickiness.periods.statistics import ROUNDING
from stickiness.regular.names import method_note, paths_of
from stickiness.results import Labels, Result, described
from stickiness.threads import kernel

Column = str | Sequence[str]  # a list gives the result an index level, `price`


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
    def changed_rows(self) -> np.ndarray:
        """The numbers of the rows that changed."""
        return np.flatnonzero(self.changed)

    @cached_property
    def changed_series(self) -> np.ndarray:
        """The series of each of those."""
        changes = np.diff(np.searchsorted(self.changed_rows, self.index.offsets))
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


Drawn = Iterator[Changes]  # those of one column, or of each path that stands for it
KINDS = {"price": "posted", "regular_price": "regular"}
SHARED_LABELS: Labels = {
    **{name: name.capitalize() for name in ("price", *KINDS.values(), "estimate", "fact", "all")},
    "stated_regular": "Stated",
    "time": "Start of the period",
    "duration": ("Implied duration ({unit}s)", ".1f"),
}


class Study:
    """The arguments that all facts take. The panel is indexed once, however many prices it has."""

    def __init__(
        self, panel: pd.DataFrame, column: Column, paths: pd.DataFrame | None, settings: Parameters
    ) -> None:
        self.panel, self.column, self.paths, self.settings = panel, column, paths, settings
        self.index = index_series(panel)

    def result(self, measure: Callable[[Drawn], Any], title: str, labels: Labels) -> Result:
        """The table that `measure` makes of each column's changes."""
        columns = [self.column] if isinstance(self.column, str) else list(self.column)
        if not columns or (len(columns) > 1 and self.paths is not None):
            raise InputError("Name a column of prices or several, but only one with paths.")
        tables = {KINDS.get(name, name): measure(self._drawn(name)) for name in columns}
        across = None if isinstance(self.column, str) else "price"
        table = pd.concat(tables, names=["price"]) if across else next(iter(tables.values()))
        if table.isna().all(axis=None):
            raise NotEnoughData("These prices change too seldom to say.")
        notes = tuple(self._notes(columns))
        if table.filter(regex="(^|_)low$").notna().any(axis=None):
            notes += ("Intervals are 95%.",)
        labels = {**SHARED_LABELS, **labels}
        return described(table, self.index.rows, title, labels, notes=notes, across=across)

    def in_order(self, values: Any, name: str) -> pd.DataFrame:
        """A frame or series on the panel's index, or one that it was cut from, in series order."""
        frame, rows = pd.DataFrame(values), self.panel.index
        if not frame.index.equals(rows) or frame.empty:
            if frame.empty or not (frame.index.is_unique and rows.isin(frame.index).all()):
                raise InputError(f"{name} must be a frame or series on the panel's index.")
            frame = frame.loc[rows]
        return frame.iloc[self.index.order]

    def _drawn(self, column: str) -> Drawn:
        paths = paths_of(self.panel, column) if self.paths is None else self.paths
        if paths is None:
            prices = iter([logs(numbers(self.index, column))])
        else:
            prices = (logs(x.to_numpy(float)) for _, x in self.in_order(paths, "paths").items())
        for price in prices:
            found = Changes(self.index, price, self.settings)
            if not found.weight.any():
                raise NotEnoughData("No series has prices at two neighbouring times.")
            yield found

    def _notes(self, columns: list[str]) -> Iterator[str]:
        settings = self.settings
        if self.paths is not None:
            yield "Prices: the paths that were given."
        else:
            named = [name for name in columns if name != "price"] or columns
            yield from (price_note(self.panel, name, averaged=True) for name in named)
        weights = ["revenue"] * settings.weight_by_revenue + list(filter(None, [settings.weights]))
        weighting = f"weighted by {' and '.join(weights)}" if weights else "unweighted"
        yield f"By the {{unit}}, {weighting}."
        if settings.least_change:
            yield f"Changes under {100 * settings.least_change:g}% do not count."
        if settings.across_gaps:
            yield "Prices are compared across gaps."
        if settings.kurtosis_trim != "scaled":
            yield f"Kurtosis has the trim “{settings.kurtosis_trim}”."


def price_note(panel: pd.DataFrame, column: str, averaged: bool = False) -> str:
    """A caption's sentence on which price was measured, perhaps `averaged` over its paths."""
    if column in ("regular_price", "best_path"):
        return method_note(panel, averaged and column == "regular_price")
    if column == "price":
        return "Posted prices, with sales left in."
    if column == "stated_regular":
        return "Regular prices as the seller states them."
    return f"“{column}” is a further column of prices."
