"""Sort rows into cells, by group and by cluster, and add them up.

A *tally* is a frame of sums with one row a cell. Its index has the groups' levels and then
`product_cluster`. Tallies of a panel's parts add up to the tally of the whole.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData, unknown
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import SeriesIndex, require

MOST_CLUSTERS = 1000
MOST_PERIODS = 16  # in a span, when we choose the period
SEASONS = ["quarter", "month", "year"]
MONDAY = 4  # the first one, in days from 1970

By = str | Sequence[str] | None
Labels = dict[str, Any]  # a name for each level, and its value in every row


class Cells:
    """The distinct combinations of some labels, and the cell of each row."""

    def __init__(self, labels: Labels) -> None:
        codes, levels = zip(*map(_coded, labels.values()), strict=True)
        shape = [max(len(level), 1) for level in levels]
        self.of_row, used = _coded(np.ravel_multi_index(codes, shape))
        self.keys = pd.MultiIndex(levels, np.unravel_index(used, shape), names=list(labels))

    def tally(self, terms: Mapping[str, Any], rows: Any = slice(None)) -> pd.DataFrame:
        """Each term summed by cell. A term has a value for each of `rows`, or is None to count."""
        cell, count = self.of_row[rows], len(self.keys)
        sums = {name: np.bincount(cell, term, count) for name, term in terms.items()}
        return pd.DataFrame(sums, self.keys, dtype=float)


def add(tallies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    stacked = pd.concat(tallies)
    return stacked.groupby(level=stacked.index.names, dropna=False).sum()


def as_one_group(by_cluster: pd.DataFrame) -> pd.DataFrame:
    """Sums with one row a cluster, as a tally."""
    return pd.concat({"all": by_cluster}, names=["series"])


def row_labels(
    index: SeriesIndex,
    by: By = None,
    every: str | None = None,
    rows: Any = slice(None),
    many_products: bool = False,
    **further: Any,
) -> Labels:
    """The groups and the cluster of each of `rows`. `further` labels hold those rows only."""
    labels: Labels = {}
    for name in [by] if isinstance(by, str) else by or []:
        labels |= _grouping(index, name)
    if every:
        labels["time"] = _spread(period_starts(index.times, index.calendar, every), index.step)
    labels = {name: values[rows] for name, values in labels.items()} | further
    cluster = _spread(clusters(index, many_products), index.series[rows])
    whole = _spread(pd.Index(["all"]), np.zeros(len(cluster), np.int8))
    return (labels or {"series": whole}) | {"product_cluster": cluster}


def clusters(index: SeriesIndex, many_products: bool = False) -> np.ndarray:
    """Each series' cluster: its product, since a chain's stores change a price together.

    Over `MOST_CLUSTERS` products are dealt into that many, which bounds a tally at any size. The
    deal depends only on a product's code, so it is the same in every part of a panel.
    """
    number, products = pd.factorize(index.keys["product"], use_na_sentinel=False)
    hashes = pd.util.hash_array(np.asarray(products.astype(str), object))
    if many_products or len(products) > MOST_CLUSTERS:
        hashes %= MOST_CLUSTERS
    return hashes[number]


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


def usual_period(calendar: Calendar, steps: int, most: int = MOST_PERIODS) -> str:
    """The shortest everyday period that cuts so many steps into at most `most`."""
    for unit in calendar.unit, "week", "month", "quarter":
        per_year = Calendar.named(unit).per_year
        if per_year <= calendar.per_year and steps * per_year / calendar.per_year <= most:
            return unit
    return "year" if calendar.per_year >= 1 else calendar.unit


def _spread(values: Any, positions: np.ndarray) -> pd.Categorical:
    """`values[positions]`, coded before there is one for every row."""
    return pd.Categorical(values).take(positions)


def _coded(values: Any) -> tuple[np.ndarray, Any]:
    """Each value's position among the sorted distinct values, and those."""
    if isinstance(values, pd.Categorical):  # from _spread
        return values.codes, values.categories
    whole = isinstance(values, np.ndarray) and values.dtype.kind == "i" and len(values) > 0
    if whole and 0 <= values.min() <= values.max() < len(values):  # counting beats hashing
        seen = np.bincount(values) > 0
        return (seen.cumsum() - 1)[values], np.flatnonzero(seen)
    return pd.factorize(values, sort=True, use_na_sentinel=False)


def _grouping(index: SeriesIndex, name: str) -> Labels:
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
