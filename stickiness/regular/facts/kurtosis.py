"""Kurtosis is a fourth power, so it needs changes on one scale and free of mistyped prices.

Following Alvarez, Le Bihan and Lippi (2016), changes are standardised within their category, and
the smallest and largest are left out. A fixed limit, a factor of 10/3, still lets in a price typed
at three times its value, which is 15 standard deviations where changes are near 7%. So by default
the limit is also ten times the category's mean size. Calvo's changes pass that once in 22,000.

Products of unlike scale still look fat-tailed together, by the factor E[σ⁴] / E[σ²]². That is also
how far the squares of two changes of one product go together, so it can be divided out (after
Alvarez, Lippi and Oskolkov 2022). Dividing by each product's own s.d. would do as well only with
hundreds of changes each: with five, Calvo's kurtosis of 6 would come out as 2.
"""

import numpy as np
import pandas as pd

from stickiness.regular.facts.changes import Changes
from stickiness.sums.cells import Cells

SMALLEST, LARGEST = 0.001, np.log(10 / 3)
MEAN_SIZES = 10
FEWEST_CHANGES = 30


def size_moments(found: Changes, trim: str) -> pd.DataFrame:
    """Sums by category and by size in whole per cent, from which `category_scales` follow."""
    categories, category, size = _sizes(found)
    kept = _within_fixed_limits(size, trim)
    cells = Cells({"category": category[kept], "band": _band(size[kept])})
    size = size[kept]
    sums = cells.tally({"count": None, "absolute": np.abs(size), "first": size, "second": size**2})
    return sums.rename(dict(enumerate(categories)), level="category")


def category_scales(moments: pd.DataFrame, trim: str) -> pd.DataFrame:
    """Each category's largest band that is kept, and the mean and s.d. of what is kept.

    Categories with few changes share one scale: standardised alone, they could have no tails.
    """
    bands = moments.reset_index()
    small = bands.groupby("category")["count"].transform("sum") < FEWEST_CHANGES
    pool = np.where(small, -1, pd.factorize(bands["category"])[0])
    sums = bands[["count", "absolute", "first", "second"]]
    totals = sums.groupby(pool).transform("sum")
    limit = np.ceil(100 * MEAN_SIZES * totals["absolute"] / totals["count"])
    if trim != "scaled":
        limit[:] = np.inf
    kept = sums[bands["band"] <= limit].reindex(sums.index).groupby(pool).transform("sum")
    mean = kept["first"] / kept["count"]
    variance = kept["second"] / kept["count"] - mean**2
    scales = {"limit": limit, "mean": mean, "sd": variance.where(variance > 1e-12) ** 0.5}
    return pd.DataFrame(scales).groupby(bands["category"]).first()


def z_powers(found: Changes, scales: pd.DataFrame, trim: str) -> dict[str, np.ndarray]:
    """Powers 0 to 4 of each standardised change, and its terms of the mixing. Zeros if left out."""
    categories, category, size = _sizes(found)
    limit, mean, sd = scales.reindex(categories).to_numpy(float).T.take(category, axis=1)
    z = (size - mean) / sd
    kept = _within_fixed_limits(size, trim) & (_band(size) <= limit) & np.isfinite(z)
    z[~kept] = 0
    square = z * z
    others = _at_other_times(found, square, kept)
    compared, others = kept & np.isfinite(others), np.nan_to_num(others) * kept
    powers = {"z0": kept, "z1": z, "z2": square, "z3": square * z, "z4": square * square}
    # The mixing is E[z² w] / (E[z²] E[w]), where w is `others`: the product's z² at other times.
    mixing = {"own": compared * square, "others": others, "both": square * others}
    return powers | mixing | {"compared": compared}


def kurtosis(sums: dict[str, np.ndarray]) -> np.ndarray:
    z1, z2, z3, z4 = (sums[name] / sums["z0"] for name in ("z1", "z2", "z3", "z4"))
    variance = np.where(z2 - z1**2 > 1e-4, z2 - z1**2, np.nan)  # any less is rounding error
    pooled = (z4 - 4 * z1 * z3 + 6 * z1**2 * z2 - 3 * z1**4) / variance**2
    mixing = sums["both"] * sums["compared"] / (sums["own"] * sums["others"])
    return pooled / np.fmin(np.fmax(mixing, 1), pooled)  # neither can be under 1


def _at_other_times(found: Changes, values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """For each change, the mean value of its product's, less those that stores made with it."""
    index = found.index
    product = index.product[found.changed_series]
    moment = pd.factorize(product * len(index.times) + index.step[found.changed_rows])[0]
    total, count = (
        np.bincount(product, x)[product] - np.bincount(moment, x)[moment] for x in (values, kept)
    )
    return total / np.where(count > 0, count, np.nan)


def _sizes(found: Changes) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """The categories, and each change's number among them and its size."""
    index, first_rows = found.index, found.index.offsets[:-1]
    names = pd.Series("", first_rows)
    if "category" in index.rows:
        names = index.rows["category"].take(first_rows).astype("str").fillna("")
    number, categories = pd.factorize(names)
    return categories, number[found.changed_series], found.size[found.changed_rows]


def _within_fixed_limits(size: np.ndarray, trim: str) -> np.ndarray:
    return (trim == "none") | ((np.abs(size) >= SMALLEST) & (np.abs(size) <= LARGEST))


def _band(size: np.ndarray) -> np.ndarray:
    return np.ceil(100 * np.abs(size)).astype(int)
