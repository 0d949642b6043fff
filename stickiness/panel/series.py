"""A panel's columns, and its series as the flat arrays that compiled code reads."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.calendars import Calendar, place
from stickiness.threads import in_threads

DESCRIPTIONS = ["product", "name", "category", "store", "chain"]
VALUES = ["price", "quantity", "unit_value", "cost", "sale", "stated_regular"]
PANEL_COLUMNS = [*DESCRIPTIONS, "time", *VALUES]
MONEY = ["price", "unit_value", "cost", "stated_regular"]
CHUNK = 2**19  # rows that a thread compares at a time
HABIT = 4  # weeks of prices that show on which weekdays a shop is open


@dataclass(frozen=True)
class SeriesIndex:
    """Series `i` is `rows[offsets[i]:offsets[i + 1]]`, in time order.

    `step` measures time, for durations and windows. `visit` leaves out the times at which the
    shop is closed, so a gap is a jump in `visit`.
    """

    rows: pd.DataFrame
    keys: pd.DataFrame  # one row a series: product, and store if there is one
    offsets: np.ndarray
    step: np.ndarray  # each row's position in `times`
    times: pd.Index  # every step of the calendar from the first to the last
    calendar: Calendar
    order: np.ndarray | slice  # picks `rows` from the panel

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def series(self) -> np.ndarray:
        """The number of each row's series."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def product(self) -> np.ndarray:
        """The number of each series' product."""
        return pd.factorize(self.keys["product"], use_na_sentinel=False)[0]

    @property
    def market(self) -> np.ndarray:
        """For each row, a number that it shares with its product's other stores at that time."""
        return self.product[self.series] * len(self.times) + self.step

    @cached_property
    def open(self) -> np.ndarray:
        """Whether anybody has a price at each of `times`."""
        return ~self.calendar.is_closed(self.times) | (np.bincount(self.step) > 0)

    @cached_property
    def column(self) -> np.ndarray:
        """Each row's position among the open times, which is its column in a `matrix`."""
        return self.step if self.open.all() else (self.open.cumsum() - 1)[self.step]

    @cached_property
    def visit(self) -> np.ndarray:
        """`column`, less the weekdays on which the row's own series never has a price."""
        if self.calendar.days != 1:
            return self.column
        series, seen = self.series, np.zeros((len(self), 7), bool)
        seen[series, self.step % 7] = True
        shut = ~seen & (np.diff(self.offsets) >= HABIT * seen.sum(axis=1))[:, None]
        visit = self.column.copy()
        for day in np.flatnonzero(shut.any(axis=0)):
            so_far = np.cumsum(self.open & (np.arange(len(self.times)) % 7 == day))
            visit -= shut[series, day] * so_far[self.step]
        return visit

    @cached_property
    def follows(self) -> np.ndarray:
        """Whether each row comes after the one before it in its series, with no gap."""
        follows = np.diff(self.visit, prepend=0) == 1
        follows[self.offsets[:-1]] = False
        return follows

    @cached_property
    def elapsed(self) -> np.ndarray:
        """Steps from the row before, for turning a frequency into a duration.

        One pair of prices shows one change at most, so a long shutdown counts as a short one.
        """
        usual = np.median(np.diff(np.flatnonzero(self.open))) if len(self.times) > 1 else 1
        return np.diff(self.step, prepend=0).clip(max=3 * int(usual) + self.calendar.steps(1))

    @cached_property
    def back(self) -> np.ndarray | slice:
        """The inverse of `order`: it puts a value for each of `rows` in the panel's own order."""
        return self.order if isinstance(self.order, slice) else np.argsort(self.order)

    def values(self, column: str) -> np.ndarray:
        """A fresh float array of one column."""
        require(self.rows, column)
        return self.rows[column].to_numpy(float, copy=True)

    def paid(self) -> np.ndarray:
        """Revenue over quantity, which on a coarse calendar differs from the time's last price."""
        return self.values("unit_value" if "unit_value" in self.rows else "price")

    def matrix(self, column: str) -> np.ndarray:
        """One column as series × open time, with NaN where nothing was seen."""
        wide = np.full((len(self), self.open.sum()), np.nan)
        wide[self.series, self.column] = self.values(column)
        return wide


def require(panel: pd.DataFrame, *columns: str) -> None:
    """Raise `NotEnoughData` unless the panel has values in these columns."""
    for column in columns:
        if column not in panel or panel[column].isna().all():
            if unread := ", ".join(map(repr, panel.attrs.get("ignored", [])[:12])):
                raise NotEnoughData(
                    f"No column was read as {column}. If it is one of {unread}, "
                    f"name it with --column {column}=NAME."
                )
            raise NotEnoughData(f"The data have no {column} column.")


def key_columns(panel: pd.DataFrame) -> list[str]:
    """The columns that name a series."""
    return ["product", "store"] if "store" in panel else ["product"]


def series_name(row: pd.Series) -> str:
    """A series as people would call it, from any row that describes it."""
    product = str(row["product"])
    if pd.notna(row.get("name")):
        product = row["name"]
    elif " " not in product:  # a code, and no name in words
        product = f"Product {product}"
    return f"{product}, store {row['store']}" if "store" in row else str(product)


def index_series(panel: pd.DataFrame) -> SeriesIndex:
    """Index a panel from `read_prices`, or any selection of its rows in any order."""
    if not isinstance(panel, pd.DataFrame) or not {"product", "time", "price"} <= set(panel):
        raise InputError("A panel has product, time and price. Make one with read_prices.")
    if panel.empty:
        raise NotEnoughData("The panel has no rows.")
    price = panel["price"].to_numpy()
    if price.dtype.kind not in "iuf" or not 0 < price.min() <= price.max() < np.inf:
        raise InputError("Prices must be positive numbers. Pass the data through read_prices.")
    names = key_columns(panel)
    calendar, times, step = place(panel)
    rows = calendar.mark(panel.reset_index(drop=True))
    # Rows mostly come series by series, so only the first of each run needs its keys hashed.
    columns, starts = [rows[name].array for name in names], range(0, len(rows) - 1, CHUNK)
    opens = np.concatenate([[True], *in_threads(partial(_differ, columns), starts)])
    offsets = np.append(np.flatnonzero(opens), len(rows))
    order: np.ndarray | slice = slice(None)
    keys = rows[names].take(offsets[:-1])
    runs = keys.groupby(names, sort=False, dropna=False).ngroup()
    if not runs.is_unique or not (opens[1:] | (step[1:] > step[:-1])).all():
        series = np.repeat(runs.to_numpy(), np.diff(offsets))
        position = series * len(times) + step
        order = np.argsort(position, kind="stable")
        if (np.diff(position[order]) == 0).any():
            raise InputError("A series has two rows for one time. read_prices combines them.")
        rows, step = rows.take(order).reset_index(drop=True), step[order]
        offsets = np.concatenate([[0], np.cumsum(np.bincount(series))])
        keys = keys[~runs.duplicated()]
    return SeriesIndex(rows, keys.reset_index(drop=True), offsets, step, times, calendar, order)


def _differ(columns: list[Any], start: int) -> np.ndarray:
    """Whether each row's keys differ from the next row's."""
    chunks = (column[start : start + CHUNK + 1] for column in columns)
    tests = (pd.array(x[:-1] != x[1:], "boolean") for x in chunks)
    return reduce(np.logical_or, (test.to_numpy(bool, na_value=True) for test in tests))
