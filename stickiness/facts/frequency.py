"""The standard facts about price changes, with intervals."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData, unknown
from stickiness.facts.changes import Changes, find_changes
from stickiness.facts.options import FactOptions
from stickiness.options import takes
from stickiness.panel.series import require

SMALL = {"below_1": 0.01, "below_2_5": 0.025, "below_5": 0.05}
GROUPINGS = ["series", "product", "category", "quarter"]
FEWEST_PRODUCTS = 5


@takes(FactOptions)
def price_facts(
    panel: pd.DataFrame, column: str = "price", by: str | None = None, **options: Any
) -> pd.DataFrame:
    """Facts about the changes in `column`: overall, or by series, product, category or quarter.

    `frequency` f is the share of neighbouring prices that differ, and `duration` is −1 / ln(1 − f),
    times the mean number of steps between neighbours, which is over 1 if the shop ever closes.
    `size` is the mean absolute change in logs, `rises` the share that are up, and `below_1` and the
    like the shares under 1, 2.5 and 5%. `kurtosis` is that of changes standardised within their
    category. Over frequency, it is the statistic of Alvarez, Le Bihan and Lippi (2016).
    """
    settings = FactOptions.parse(options)
    keys, sums = _sums(find_changes(panel, column), by, settings.weight_by_revenue)
    return _facts(sums.groupby([keys[name] for name in keys], dropna=False).sum())


@takes(FactOptions)
def fact_intervals(
    panel: pd.DataFrame, column: str = "price", seed: int = 0, **options: Any
) -> pd.DataFrame:
    """Each overall fact's `estimate`, and the `low` and `high` ends of its 95% interval.

    The bootstrap draws whole products, since a chain's stores change a product's price together.
    With fewer than five products there is no interval.
    """
    settings = FactOptions.parse(options)
    keys, sums = _sums(find_changes(panel, column), "product", settings.weight_by_revenue)
    products = sums.groupby(keys["product"]).sum()
    table = pd.DataFrame({"estimate": _facts(products.sum().to_frame().T).iloc[0]})
    if len(products) < FEWEST_PRODUCTS:
        return table.assign(low=np.nan, high=np.nan)
    rng, count, totals = np.random.default_rng(seed), len(products), products.to_numpy()
    draws = [
        np.bincount(rng.integers(0, count, count), minlength=count) @ totals
        for _ in range(settings.fact_draws)
    ]
    facts = _facts(pd.DataFrame(draws, columns=products.columns))
    low, high = (facts.quantile(tail, interpolation="nearest") for tail in (0.025, 0.975))
    return table.assign(low=low, high=high)


def _sums(found: Changes, by: str | None, weighted: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The groups of `by`, and the totals from which every fact follows, for cells of rows."""
    index, changed = found.index, found.changed
    if by not in (None, *GROUPINGS):
        raise unknown("grouping", str(by), GROUPINGS)
    cell, keys = index.series, index.rows.take(index.offsets[:-1]).reset_index(drop=True)
    if by == "quarter":
        if not isinstance(index.times, pd.DatetimeIndex):
            raise NotEnoughData("The data have no dates, so they have no seasons.")
        cell = index.times.quarter.to_numpy()[index.step] - 1
        keys = pd.DataFrame({"quarter": [1, 2, 3, 4]})
    elif by:
        require(keys, *(names := list(index.keys) if by == "series" else [by]))
        keys = keys[names]
    else:
        keys = pd.DataFrame({"series": "all"}, keys.index)

    weight = _revenue_weights(found) if weighted else np.ones(len(cell))
    size, z = found.size[changed], _standardised(found)
    terms = {"changes": 1, "size": np.abs(size), "rises": size > 0}
    terms |= {name: np.abs(size) < limit for name, limit in SMALL.items()}
    terms |= {"z": z, "z2": z * z, "z3": z * z * z, "z4": (z * z) ** 2}
    where, mass = cell[changed], weight[changed]
    sums = {name: np.bincount(where, mass * term, len(keys)) for name, term in terms.items()}
    pairs = weight * found.paired
    sums["pairs"] = np.bincount(cell, pairs, len(keys))
    sums["steps"] = np.bincount(cell, pairs * np.diff(index.step, prepend=0), len(keys))
    return keys, pd.DataFrame(sums)


def _facts(sums: pd.DataFrame) -> pd.DataFrame:
    means = sums.div(sums["changes"], axis=0)
    z, z2, z3, z4 = (means[name] for name in ("z", "z2", "z3", "z4"))
    variance = (z2 - z**2).where(z2 - z**2 > 1e-9)
    kurtosis = (z4 - 4 * z * z3 + 6 * z**2 * z2 - 3 * z**4) / variance**2
    frequency = (sums["changes"] / sums["pairs"]).clip(upper=1)
    with np.errstate(divide="ignore"):
        duration = sums["steps"] / sums["pairs"] / np.abs(np.log1p(-frequency))
    facts = {"frequency": frequency, "duration": duration}
    facts |= {name: means[name] for name in ("size", "rises", *SMALL)}
    return pd.DataFrame(facts).assign(
        kurtosis=kurtosis, kurtosis_over_frequency=kurtosis / frequency
    )


def _standardised(found: Changes) -> np.ndarray:
    """Each change in z-scores of its category. A series has too few changes to be its own scale."""
    rows, size = found.index.rows, pd.Series(found.size[found.changed])
    category = rows["category"].array[found.changed] if "category" in rows else np.zeros(len(size))
    groups = size.groupby(pd.factorize(category)[0])
    spread = groups.transform("std", ddof=0)
    return ((size - groups.transform("mean")) / spread.where(spread > 1e-9, np.inf)).to_numpy()


def _revenue_weights(found: Changes) -> np.ndarray:
    """Row weights that give each series its revenue in all."""
    index = found.index
    revenue = np.nan_to_num(index.values("price") * index.values("quantity"))
    pairs = np.bincount(index.series, found.paired)
    return (np.bincount(index.series, revenue) / np.maximum(pairs, 1))[index.series]
