"""Sort rows into cells, by group and by cluster, and add them up.

A *tally* is a frame of sums with one row a cell. Its index has the groups' levels and then
`product_cluster` and `time_span`. Tallies of a panel's parts add up to the tally of the whole.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData, unknown
from stickiness.panel.calendars import Calendar
from stickiness.panel.sample import fingerprints
from stickiness.panel.series import SeriesIndex, require
from stickiness.threads import kernel

PRODUCT, SPAN = "product_cluster", "time_span"
MOST_CLUSTERS = 1000
FEWEST_SPANS, MOST_SPANS = 6, 16
SEASONS = ["quarter", "month", "year"]
MONDAY = 4  # the first one, in days from 1970

By = str | Sequence[str] | None


class Cells:
    """The distinct combinations of some labels, which each have a value for every row."""

    def __init__(self, labels: dict[str, Any]) -> None:
        codes, levels = zip(*map(_coded, labels.values()), strict=True)
        shape = [max(len(level), 1) for level in levels]
        self.of_row, used = _coded(np.ravel_multi_index(codes, shape))
        self.keys = pd.MultiIndex(levels, np.unravel_index(used, shape), names=list(labels))

    def tally(
        self, terms: Mapping[str, Any], rows: Any = slice(None), weight: np.ndarray | None = None
    ) -> pd.DataFrame:
        """Each term summed by cell. A term has a value for each of `rows`, or is None to count."""
        cell, sums = self.of_row[rows], {name: np.zeros(len(self.keys)) for name in terms}
        for name, term in terms.items():
            values = np.ones(len(cell), bool) if term is None else np.ascontiguousarray(term)
            assert len(values) == len(cell), name  # the kernel checks no bounds
            _add_up(cell, values, weight, sums[name])
        return pd.DataFrame(sums, self.keys, dtype=float)


def add(tallies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    stacked = pd.concat(tallies)
    return stacked.groupby(level=stacked.index.names, dropna=False).sum()


def side_by_side(tally: pd.DataFrame, level: str) -> pd.DataFrame:
    """A tally by one level as a tally of one group, whose sums have a column for each value."""
    return pd.concat({"all": tally.unstack(level, fill_value=0)}, names=["series"])


def row_labels(
    index: SeriesIndex,
    by: By = None,
    every: str | None = None,
    rows: Any = slice(None),
    cluster: np.ndarray | None = None,
    span: np.ndarray | int | None = None,
    **further: Any,
) -> dict[str, Any]:
    """The groups, cluster and span of each of `rows`. `further` labels hold those rows only.

    Each series is in one of the `clusters`, and each time in one of the `spans`, unless they are
    given. A fact about one period is about that period, so it has one span, as `span=0` asks.
    With no groups, there is one: "all", in the level `series`.
    """
    labels: dict[str, Any] = {}
    for name in [by] if isinstance(by, str) else by or []:
        labels |= _grouping(index, name)
    if every:
        labels["time"] = _by_row(period_starts(index.times, index.calendar, every), index.step)
    if {"time", "year"} & set(labels):
        span = 0
    elif span is None:
        span = spans(len(index.times), index.calendar)
    labels = {name: values[rows] for name, values in labels.items()} | further
    step = index.step[rows]
    labels = labels or {"series": _by_row(pd.Index(["all"]), np.zeros(len(step), np.int8))}
    return labels | {
        PRODUCT: _by_row(clusters(index) if cluster is None else cluster, index.series[rows]),
        SPAN: _by_row(np.broadcast_to(span, len(index.times)), step),
    }


def clusters(index: SeriesIndex, most: int | None = None, products: int = 0) -> np.ndarray:
    """Each series' cluster: its product, since a chain's stores change a price together.

    Over `most` products are dealt into that many, which bounds a tally at any size. The deal goes
    by a product's prices, so it is the same under any names, and in any part of a panel that has
    the product whole. Such a part is told the number of `products` in all.
    """
    number, codes = pd.factorize(index.keys["product"], use_na_sentinel=False)
    most = most or MOST_CLUSTERS
    if max(len(codes), products) <= most:
        return pd.util.hash_array(np.asarray(codes.astype(str), object))[number]
    return product_prints(index) % most


def product_prints(index: SeriesIndex) -> np.ndarray:
    """For each series, a hash of all its product's prices."""
    return pd.Series(fingerprints(index)).groupby(index.product).transform("sum").to_numpy()


def spans(steps: int, calendar: Calendar) -> np.ndarray:
    """The span of each of so many steps: about four months, by when most shocks have faded."""
    count = np.clip(steps // calendar.steps(17), FEWEST_SPANS, MOST_SPANS)
    return np.arange(steps) * count // steps


def period_starts(times: pd.Index, calendar: Calendar, every: str) -> pd.Index:
    """The start of the period that holds each time. Numbered times form whole blocks from 1."""
    period = Calendar.named(every)
    if period.per_year > calendar.per_year:
        raise NotEnoughData(f"The data go by the {calendar.noun}, so every cannot be {every!r}.")
    if period.unit == calendar.unit:
        return times
    if not isinstance(times, pd.DatetimeIndex):
        steps = round(calendar.per_year / period.per_year)
        return times - (times.to_numpy() - 1) % steps
    count = period.ordinal(times)
    if period.months:
        return pd.DatetimeIndex((count - count % period.months).astype("M8[M]")).as_unit(times.unit)
    days = count - (count - MONDAY) % period.days
    return pd.DatetimeIndex(days.astype("M8[D]")).as_unit(times.unit)


def usual_period(calendar: Calendar, steps: int, most: int = 16) -> str:
    """The shortest everyday period that cuts so many steps into at most `most`."""
    for unit in calendar.unit, "week", "month", "quarter":
        per_year = Calendar.named(unit).per_year
        if per_year <= calendar.per_year and steps * per_year / calendar.per_year <= most:
            return unit
    return "year" if calendar.per_year >= 1 else calendar.unit


@kernel
def _add_up(cell: np.ndarray, values: np.ndarray, weight: Any, sums: np.ndarray) -> None:
    for row in range(len(cell)):
        sums[cell[row]] += values[row] if weight is None else values[row] * weight[row]


def _by_row(values: Any, positions: np.ndarray) -> pd.Categorical:
    """`values[positions]`, coded before there is one for every row."""
    return pd.Categorical(values).take(positions)


def _coded(values: Any) -> tuple[np.ndarray, Any]:
    """Each value's position among the sorted distinct values, and those."""
    if isinstance(values, pd.Categorical):  # from _by_row
        return values.codes, values.categories
    whole = isinstance(values, np.ndarray) and values.dtype.kind == "i" and len(values) > 0
    if whole and 0 <= values.min() <= values.max() < len(values):  # counting beats hashing
        seen = np.bincount(values) > 0
        return (seen.cumsum() - 1)[values], np.flatnonzero(seen)
    return pd.factorize(values, sort=True, use_na_sentinel=False)


def _grouping(index: SeriesIndex, name: str) -> dict[str, Any]:
    if name in index.rows:
        return {name: pd.Index(index.rows[name])}
    if name == "series":
        return {key: pd.Index(index.rows[key]) for key in index.keys}
    if name in SEASONS:
        if not isinstance(index.times, pd.DatetimeIndex):
            raise NotEnoughData(f"The data have no dates, so no seasons. Try every={name!r}.")
        return {name: getattr(index.times, name).to_numpy()[index.step]}
    if name in ("category", "store", "chain"):
        require(index.rows, name)
    raise unknown("grouping", name, ["series", *index.rows.columns, *SEASONS])
