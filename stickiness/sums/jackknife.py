"""From tallies to estimates, with intervals from leaving out products and spans of time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from stickiness.panel.series import SeriesIndex, series_name
from stickiness.sums.cells import PRODUCT, SPAN, add, clusters, spans

FEWEST_CLUSTERS = 5
type Tallies = Sequence[pd.DataFrame]  # one, or one for each drawn path of regular prices
type Statistic = Callable[[pd.DataFrame], pd.DataFrame]  # from rows of sums to rows of facts
# From an estimate and a signed number of its units to one end of an interval, in the fact's range.
type Scale = Callable[[Any, Any], Any]
type Scales = Mapping[Any, Scale] | Scale  # for each fact that has an interval, or one for all


def signed(estimate: Any, reach: Any) -> Any:
    return estimate + reach


def positive(estimate: Any, reach: Any) -> Any:
    """Symmetric in logs."""
    return estimate * np.exp(reach / estimate)


def share(estimate: Any, reach: Any) -> Any:
    """Symmetric in log odds."""
    return expit(logit(estimate) + reach / (estimate * (1 - estimate)))


def heavy_tailed(estimate: Any, reach: Any) -> Any:
    """Stretched upwards, for kurtosis: a sample that misses the tail is both low and sure of it.

    The stretch vanishes in large samples. Its form and constants were chosen on simulations.
    """
    ratio = np.abs(reach / estimate)
    up, down = np.minimum(1 + 7 * ratio, 3.5), 1 / (1 + ratio)
    return estimate + reach * np.where(reach > 0, up, down)


@np.errstate(all="ignore")
def summarise(
    tallies: Tallies, statistic: Statistic, scales: Scales | None = None, level: float = 0.95
) -> pd.DataFrame:
    """The statistic of each group. Each fact in `scales` gets a `_low` and a `_high` column."""
    knife = _Jackknife(tallies, statistic)
    if not scales:
        return knife.table
    scales = scales if isinstance(scales, Mapping) else dict.fromkeys(knife.table, scales)
    reach, columns = knife.reach([name for name in knife.table if name in scales], level), {}
    for name, estimate in knife.table.items():
        columns[name] = estimate
        if name in scales:
            columns[f"{name}_low"] = _end(scales[name], estimate.to_numpy(), -reach[name])
            columns[f"{name}_high"] = _end(scales[name], estimate.to_numpy(), reach[name])
    return pd.DataFrame(columns, knife.table.index)


def overall(
    tallies: Tallies, statistic: Statistic, scales: Scales = signed, level: float = 0.95
) -> pd.DataFrame:
    """One group's facts that have `scales`, as rows with an `estimate`, `low` and `high`."""
    [found] = summarise(tallies, statistic, scales, level).to_dict("records")
    names = [name for name in found if f"{name}_low" in found]
    rows = {name: [found[name], found[f"{name}_low"], found[f"{name}_high"]] for name in names}
    return pd.DataFrame(rows, ["estimate", "low", "high"]).T


@np.errstate(all="ignore")
def contrast(tallies: Tallies, statistic: Statistic, scales: Mapping[str, Scale]) -> pd.DataFrame:
    """Each fact in the `first` and `second` blocks of one group's columns, and their difference.

    Its interval keeps the skew of the two facts' own (Zou and Donner 2008). It reaches up by
    √(u² + l² − 2ρul), where the second's reaches up by u and the first's down by l, and likewise
    down. ρ is the correlation that the jackknife of the difference implies.
    """

    def symmetric(tallies: Tallies, statistic: Statistic) -> tuple[pd.Series, pd.Series]:
        found = overall(tallies, statistic, dict.fromkeys(scales, signed))
        return found["estimate"], found["high"] - found["estimate"]

    def arm(estimate: pd.Series, reach: pd.Series) -> pd.Series:
        ends = [_end(scales[name], estimate[name], reach[name]) for name in estimate.index]
        return abs(estimate - np.array(ends))

    first, reach_1 = symmetric([x["first"] for x in tallies], statistic)
    second, reach_2 = symmetric([x["second"] for x in tallies], statistic)
    difference, reach = symmetric(tallies, lambda x: statistic(x["second"]) - statistic(x["first"]))
    correlation = (reach_1**2 + reach_2**2 - reach**2) / (2 * reach_1 * reach_2)
    correlation = correlation.clip(-1, 1).fillna(0)
    table = {"first": first, "second": second, "difference": difference}
    for end, sign in ("low", -1), ("high", 1):
        along, against = arm(second, sign * reach_2), arm(first, -sign * reach_1)
        square = (along - against) ** 2 + 2 * (1 - correlation) * along * against
        table[end] = difference + sign * np.sqrt(square)
    return pd.DataFrame(table)


@np.errstate(all="ignore")
def most_influential(tallies: Tallies, statistic: Statistic, index: SeriesIndex) -> pd.DataFrame:
    """For each of one group's facts, the product and the span whose removal moves it most."""
    knife, rows = _Jackknife(tallies, statistic), []
    by_product, by_span = (knife.without(level).droplevel(0) for level in (PRODUCT, SPAN))
    products = index.rows.take(index.offsets[:-1]).filter(["product", "name"])
    products = products.set_axis(clusters(index)).drop_duplicates("product")
    for fact, estimate in knife.table.iloc[0].items():
        cluster, span = (abs(x[fact] - estimate).fillna(-1).idxmax() for x in (by_product, by_span))
        own = products.loc[[cluster]]
        name = series_name(own.iloc[0]) if len(own) == 1 else f"a group of {len(own)} products"
        start, end = index.times[spans(len(index.times), index.calendar) == span][[0, -1]]
        rows.append((name, by_product[fact][cluster], start, end, by_span[fact][span]))
    columns = ["product", "without_product", "start", "end", "without_span"]
    return pd.DataFrame(rows, knife.table.columns, columns)


class _Jackknife:
    """The `table` of a statistic for each group, from the mean of the tallies."""

    def __init__(self, tallies: Tallies, statistic: Statistic) -> None:
        self.tallies, self.statistic = tallies, statistic
        self.sums = tallies[0] if len(tallies) == 1 else add(tallies) / len(tallies)
        self.groups = _by_group(self.sums)
        self.totals = self.groups.sum()
        self.table = statistic(self.totals)

    def reach(self, facts: list[Any], level: float) -> dict[Any, np.ndarray]:
        """Half the width of each fact's symmetric interval. Under five products there is none.

        Products share a calendar, so the variance is that from leaving out products, plus that from
        spans of time, less that from their cells, which both count (Cameron, Gelbach and Miller
        2011). Time never lowers it. Each part is scaled by its own Student's t. With M paths, the
        products' part gains 1 + 1/M times the variance between them, as in multiple imputation.
        """
        tail, paths = (1 + level) / 2, len(self.tallies)
        variance, freedom, count = self.variance(facts, PRODUCT)
        if paths > 1:
            drawn = self.statistic(pd.concat(_by_group(tally).sum() for tally in self.tallies))
            variance += (1 + 1 / paths) * _by_group(drawn[facts]).var().fillna(0).to_numpy()
        square = stdtrit(freedom, tail) ** 2 * variance
        if SPAN in self.sums.index.names and len(self.sums.index.unique(SPAN)) > 1:
            of_spans, freedom, _ = self.variance(facts, SPAN)
            of_cells = self.variance(facts, PRODUCT, SPAN)[0]
            square += np.fmax(0, stdtrit(freedom, tail) ** 2 * (of_spans - of_cells))
        reach = np.where(count < FEWEST_CLUSTERS, np.nan, np.sqrt(square))
        return dict(zip(facts, reach.T, strict=True))

    def variance(self, facts: list[Any], *levels: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variance of groups × facts, its degrees of freedom, and the number G of clusters.

        With d the change in a fact when one cluster is left out, it is Σ d² (G − 1) / G (CV3 in
        MacKinnon, Nielsen and Webb 2023). It has G − 1 degrees of freedom, or fewer when a few
        clusters make up that sum: 3 (Σ d²)² / Σ d⁴, which is about G for normal d.
        """
        without, groups = self.without(*levels)[facts], len(self.table)
        group = without.index.get_level_values(0).to_numpy()
        squares = (without.to_numpy() - self.table[facts].to_numpy()[group]) ** 2
        if SPAN in levels:
            squares[np.isnan(squares)] = 0  # a fact that lies within one span is about that span
        count = np.bincount(group, minlength=groups)[:, None]
        second, fourth = (
            np.column_stack([np.bincount(group, column, groups) for column in powers.T])
            for powers in (squares, squares**2)
        )
        return second * (count - 1) / count, np.fmin(count - 1, 3 * second**2 / fourth), count

    def without(self, *levels: str) -> pd.DataFrame:
        """The facts with each cluster left out in turn, indexed by group number and cluster."""
        keys = [self.groups.ngroup().to_numpy(), *map(self.sums.index.get_level_values, levels)]
        parts = self.sums.groupby(keys).sum()
        parts = parts[parts.to_numpy().any(axis=1)]
        whole = self.totals.to_numpy()[parts.index.get_level_values(0)]
        rest = whole - parts.to_numpy()
        rest[np.abs(rest) < 1e-12 * np.abs(whole)] = 0  # rounding error, where nothing is left
        return self.statistic(pd.DataFrame(rest, parts.index, parts.columns))


def _by_group(tally: pd.DataFrame) -> Any:
    names = [name for name in tally.index.names if name not in (PRODUCT, SPAN)]
    return tally.groupby(level=names, dropna=False)


def _end(scale: Scale, estimate: Any, reach: Any) -> np.ndarray:
    return np.where(np.abs(reach) < 1e-12, estimate, scale(estimate, reach))
