"""From tallies to estimates, with intervals from leaving out products and spans of time."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy
from scipy.special import stdtrit

from stickiness.sums.cells import PRODUCT, SPAN, add
from stickiness.sums.scales import Scale, end_of

FEWEST_CLUSTERS = 5
Statistic = Callable[[pd.DataFrame], pd.DataFrame]  # from rows of sums to rows of facts


class Jackknife:
    """The `table` of a statistic for each group of some tallies, and how unsure it is.

    Several tallies are draws of the same data, one for each path of regular prices. Their sums are
    averaged, and the variance between their facts is added, as in multiple imputation.
    """

    def __init__(self, tallies: Sequence[pd.DataFrame], statistic: Statistic) -> None:
        self.tallies, self.statistic = tallies, statistic
        self.sums = tallies[0] if len(tallies) == 1 else add(tallies) / len(tallies)
        self.names = [name for name in self.sums.index.names if name not in (PRODUCT, SPAN)]
        self.groups = self._grouped(self.sums)
        self.totals = self.groups.sum()
        self.table = statistic(self.totals)
        self.without = cache(self._without)

    def reach(self, facts: list[str], level: float) -> pd.DataFrame:
        """Half the width of each fact's symmetric interval. Under five products there is none.

        Products share a calendar, so the variance is that from leaving out products, plus that from
        spans of time, less that from their cells, which both count (Cameron, Gelbach and Miller
        2011). Time never lowers it. Each part is scaled by its own Student's t.
        """
        tail = (1 + level) / 2
        variance, freedom, count = self._spread(facts, PRODUCT)
        square = stdtrit(freedom, tail) ** 2 * (variance + self._between_paths(facts))
        if SPAN in self.sums.index.names and len(self.sums.index.unique(SPAN)) > 1:
            of_spans, freedom, _ = self._spread(facts, SPAN)
            of_cells = self._spread(facts, PRODUCT, SPAN)[0]
            square += np.fmax(0, stdtrit(freedom, tail) ** 2 * (of_spans - of_cells))
        reach = np.where(count < FEWEST_CLUSTERS, np.nan, np.sqrt(square))
        return pd.DataFrame(reach, self.table.index, facts)

    def influence(self, facts: list[str]) -> pd.DataFrame:
        """The cluster and the span that move each of one group's facts most, and it without."""
        table = pd.DataFrame(index=facts)
        for level, name in (PRODUCT, "without_product"), (SPAN, "without_span"):
            without = self.without(level)[facts].droplevel(0)
            if len(without):
                table[level] = (without - self.table[facts].iloc[0]).abs().fillna(-1).idxmax()
                table[name] = [without.at[cluster, fact] for fact, cluster in table[level].items()]
        return table

    def _grouped(self, tally: pd.DataFrame) -> DataFrameGroupBy:
        return tally.groupby(level=self.names, dropna=False, observed=True)

    def _without(self, *levels: str) -> pd.DataFrame:
        """The facts with each cluster left out in turn, indexed by group number and cluster."""
        keys = [self.groups.ngroup().to_numpy(), *map(self.sums.index.get_level_values, levels)]
        parts = self.sums.groupby(keys).sum()
        parts = parts[parts.to_numpy().any(axis=1)]
        whole = self.totals.to_numpy()[parts.index.get_level_values(0)]
        rest = whole - parts.to_numpy()
        rest[np.abs(rest) < 1e-12 * np.abs(whole)] = 0  # rounding error, where nothing is left
        return self.statistic(pd.DataFrame(rest, parts.index, parts.columns))

    def _spread(self, facts: list[str], *levels: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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

    def _between_paths(self, facts: list[str]) -> np.ndarray | float:
        """The variance of the facts across M draws, times 1 + 1/M."""
        if len(self.tallies) == 1:
            return 0.0
        drawn = self.statistic(pd.concat(self._grouped(tally).sum() for tally in self.tallies))
        variance = self._grouped(drawn[facts]).var()
        return (1 + 1 / len(self.tallies)) * variance.fillna(0).to_numpy()


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def summarise(
    tallies: Sequence[pd.DataFrame],
    statistic: Statistic,
    scales: Mapping[str, Scale] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """The statistic of each group. Each fact in `scales` gets a `_low` and a `_high` column."""
    knife = Jackknife(tallies, statistic)
    if not scales:
        return knife.table
    reach, columns = knife.reach(list(scales), level), {}
    for name, estimate in knife.table.items():
        columns[name] = estimate
        if scale := scales.get(str(name)):
            columns[f"{name}_low"] = end_of(scale, estimate, -reach[name])
            columns[f"{name}_high"] = end_of(scale, estimate, reach[name])
    return pd.DataFrame(columns, knife.table.index)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def overall(
    tallies: Sequence[pd.DataFrame],
    statistic: Statistic,
    scales: Mapping[str, Scale],
    level: float = 0.95,
) -> pd.DataFrame:
    """One group's facts as rows: `estimate`, `low`, `high`, and the columns of `influence`."""
    knife, facts = Jackknife(tallies, statistic), list(scales)
    estimate, reach = knife.table[facts].iloc[0], knife.reach(facts, level).iloc[0]
    low, high = (_ends(scales, estimate, sign * reach) for sign in (-1, 1))
    table = pd.DataFrame({"estimate": estimate, "low": low, "high": high})
    return table.join(knife.influence(facts))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def contrast(
    tallies: Sequence[pd.DataFrame], statistic: Statistic, scales: Mapping[str, Scale]
) -> pd.DataFrame:
    """Each fact in the `first` and `second` blocks of one group's columns, and their difference.

    Its interval keeps the skew of the two facts' own (Zou and Donner 2008). It reaches up by
    √(u² + l² − 2ρul), where the second's reaches up by u and the first's down by l, and likewise
    down. ρ is the correlation that the jackknife of the difference implies.
    """
    facts = list(scales)

    def symmetric(knife: Jackknife) -> tuple[pd.Series, pd.Series]:
        return knife.table[facts].iloc[0], knife.reach(facts, 0.95).iloc[0]

    def arm(estimate: pd.Series, reach: pd.Series) -> pd.Series:
        return (_ends(scales, estimate, reach) - estimate).abs()

    between = Jackknife(tallies, lambda x: statistic(x["second"]) - statistic(x["first"]))
    first, of_first = symmetric(Jackknife([x["first"] for x in tallies], statistic))
    second, of_second = symmetric(Jackknife([x["second"] for x in tallies], statistic))
    difference, reach = symmetric(between)
    correlation = (of_first**2 + of_second**2 - reach**2) / (2 * of_first * of_second)
    correlation = correlation.clip(-1, 1).fillna(0)
    table = {"first": first, "second": second, "difference": difference}
    for end, sign in ("low", -1), ("high", 1):
        along, against = arm(second, sign * of_second), arm(first, -sign * of_first)
        square = (along - against) ** 2 + 2 * (1 - correlation) * along * against
        table[end] = difference + sign * np.sqrt(square)
    return pd.DataFrame(table).join(between.influence(facts))


def _ends(scales: Mapping[str, Scale], estimate: pd.Series, reach: pd.Series) -> pd.Series:
    """One end of the interval of each fact, where the facts are rows."""
    ends = {x: float(end_of(scale, estimate[x], reach[x])) for x, scale in scales.items()}
    return pd.Series(ends)
