"""From tallies to estimates, with 95% intervals from leaving out one cluster at a time."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from stickiness.sums.cells import add

FEWEST_CLUSTERS = 5

Statistic = Callable[[pd.DataFrame], pd.DataFrame]  # from rows of sums to rows of facts
# From an estimate and a signed number of its units to one end of an interval, in the fact's range.
Scale = Callable[[pd.Series, pd.Series], pd.Series]


def signed(estimate: pd.Series, reach: pd.Series) -> pd.Series:
    return estimate + reach


def positive(estimate: pd.Series, reach: pd.Series) -> pd.Series:
    """Symmetric in logs."""
    return estimate * np.exp(reach / estimate)


def heavy_tailed(estimate: pd.Series, reach: pd.Series) -> pd.Series:
    """Stretched upwards, for kurtosis: a sample that misses the tail is both low and sure of it.

    The stretch vanishes in large samples. Its form and constants were chosen on simulations.
    """
    ratio = np.abs(reach / estimate)
    up, down = np.minimum(1 + 7 * ratio, 3.5), 1 / (1 + ratio)
    return estimate + reach * np.where(reach > 0, up, down)


def share(estimate: pd.Series, reach: pd.Series) -> pd.Series:
    """Symmetric in log odds."""
    return expit(logit(estimate) + reach / (estimate * (1 - estimate)))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def summarise(
    tallies: Sequence[pd.DataFrame], statistic: Statistic, scales: Mapping[str, Scale] | None = None
) -> pd.DataFrame:
    """The statistic of each group. Each fact in `scales` gets a `_low` and a `_high` column.

    With G clusters, and d the change in a fact when one is left out, its variance is
    Σ d² (G − 1) / G (CV3 in MacKinnon, Nielsen and Webb 2023). Student's t has G − 1 degrees of
    freedom, or fewer when a few clusters make up that sum: 3 (Σ d²)² / Σ d⁴, which is about G for
    normal d. Under five clusters there is no interval.

    Several tallies are draws of the same data, one for each path of regular prices. Their sums are
    averaged, and the variance between their facts is added, as in multiple imputation.
    """
    sums = tallies[0] if len(tallies) == 1 else add(tallies) / len(tallies)
    groups = sums.groupby(level=sums.index.names[:-1], dropna=False, observed=True)
    totals = groups.sum()
    table = statistic(totals)
    if not scales:
        return table

    facts, active = table[list(scales)], sums.any(axis=1).to_numpy()
    group = groups.ngroup().to_numpy()[active]
    rest = totals.to_numpy()[group] - sums.to_numpy()[active]
    without = statistic(pd.DataFrame(rest, columns=sums.columns))
    squares = (without[facts.columns].to_numpy() - facts.to_numpy()[group]) ** 2
    count = np.bincount(group, minlength=len(table))[:, None]
    second, fourth = (
        np.column_stack([np.bincount(group, column, len(table)) for column in powers.T])
        for powers in (squares, squares**2)
    )
    variance = second * (count - 1) / count + _between(tallies, statistic, facts)
    freedom = np.where(count < FEWEST_CLUSTERS, np.nan, np.fmin(count - 1, 3 * second**2 / fourth))
    reach = pd.DataFrame(stdtrit(freedom, 0.975) * np.sqrt(variance), facts.index, facts.columns)

    columns = {}
    for name, estimate in table.items():
        columns[name] = estimate
        if scale := scales.get(str(name)):
            for end, sign in ("low", -1), ("high", 1):
                columns[f"{name}_{end}"] = _end(scale, estimate, sign * reach[name])
    return pd.DataFrame(columns)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def contrast(
    tallies: Sequence[pd.DataFrame], statistic: Statistic, scales: Mapping[str, Scale]
) -> pd.DataFrame:
    """Each fact in the `first` and `second` blocks of one group's columns, and their difference.

    Its interval keeps the skew of the two facts' own (Zou and Donner 2008). It reaches up by
    √(u² + l² − 2ρul), where the second's reaches up by u and the first's down by l, and likewise
    down. ρ is the correlation that the jackknife of the difference implies.
    """

    def symmetric(part: Statistic) -> tuple[pd.Series, pd.Series]:
        found = one_a_row(summarise(tallies, part, dict.fromkeys(scales, signed)))
        return found["estimate"], found["high"] - found["estimate"]

    def arm(estimate: pd.Series, reach: pd.Series) -> pd.Series:
        ends = [_end(scales[name], estimate[[name]], reach[[name]]) for name in estimate.index]
        return (pd.concat(ends) - estimate).abs()

    first, of_first = symmetric(lambda sums: statistic(sums["first"]))
    second, of_second = symmetric(lambda sums: statistic(sums["second"]))
    difference, reach = symmetric(lambda x: statistic(x["second"]) - statistic(x["first"]))
    correlation = (of_first**2 + of_second**2 - reach**2) / (2 * of_first * of_second)
    correlation = correlation.clip(-1, 1).fillna(0)
    table = {"first": first, "second": second, "difference": difference}
    for end, sign in ("low", -1), ("high", 1):
        along, against = arm(second, sign * of_second), arm(first, -sign * of_first)
        square = (along - against) ** 2 + 2 * (1 - correlation) * along * against
        table[end] = difference + sign * np.sqrt(square)
    return pd.DataFrame(table)


def one_a_row(table: pd.DataFrame) -> pd.DataFrame:
    """One group's facts that have intervals, as rows with an `estimate`, `low` and `high`."""
    [facts] = table.to_dict("records")
    names = [name for name in table if f"{name}_low" in table]
    rows = [[facts[name], facts[f"{name}_low"], facts[f"{name}_high"]] for name in names]
    return pd.DataFrame(rows, names, ["estimate", "low", "high"])


def _end(scale: Scale, estimate: pd.Series, reach: pd.Series) -> pd.Series:
    return scale(estimate, reach).mask(reach.abs() < 1e-12, estimate)


def _between(
    tallies: Sequence[pd.DataFrame], statistic: Statistic, facts: pd.DataFrame
) -> np.ndarray | float:
    """The variance of the facts across M draws, times 1 + 1/M."""
    if len(tallies) == 1:
        return 0.0
    drawn = pd.concat([summarise([tally], statistic)[facts.columns] for tally in tallies])
    variance = drawn.groupby(level=drawn.index.names, dropna=False, observed=True).var()
    return (1 + 1 / len(tallies)) * variance.fillna(0).to_numpy()
