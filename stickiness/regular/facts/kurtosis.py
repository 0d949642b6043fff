"""Kurtosis is a fourth power, so it needs changes on one scale and free of mistyped prices.

Following Alvarez, Le Bihan and Lippi (2016), changes are standardised within their category, and
the smallest and largest are left out. A fixed limit, a factor of 10/3, still lets in a price typed
at three times its value, which is 15 standard deviations where changes are near 7%. So by default
the limit is also ten times the category's mean size. Calvo's changes pass that once in 22,000.
"""

import numpy as np
import pandas as pd

from stickiness.regular.facts.pairs import Changes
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
    """Powers 0 to 4 of each standardised change, or zeros where it is left out."""
    categories, category, size = _sizes(found)
    limit, mean, sd = (
        each.to_numpy(float)[category] for _, each in scales.reindex(categories).items()
    )
    z = (size - mean) / sd
    kept = _within_fixed_limits(size, trim) & (_band(size) <= limit) & np.isfinite(z)
    z[~kept] = 0
    return {"z0": kept, "z1": z, "z2": z * z, "z3": z * z * z, "z4": (z * z) ** 2}


def kurtosis(sums: pd.DataFrame) -> pd.Series:
    z1, z2, z3, z4 = (sums[name] / sums["z0"] for name in ("z1", "z2", "z3", "z4"))
    variance = (z2 - z1**2).where(z2 - z1**2 > 1e-4)  # any less, and rounding error takes over
    return (z4 - 4 * z1 * z3 + 6 * z1**2 * z2 - 3 * z1**4) / variance**2


def _sizes(found: Changes) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """The categories, and each change's number among them and its size."""
    index, first_rows = found.index, found.index.offsets[:-1]
    names = pd.Series("", first_rows)
    if "category" in index.rows:
        names = index.rows["category"].take(first_rows).astype("str").fillna("")
    number, categories = pd.factorize(names)
    changes = np.diff(np.searchsorted(found.where, index.offsets))  # in each series
    return categories, number.repeat(changes), found.size[found.where]


def _within_fixed_limits(size: np.ndarray, trim: str) -> np.ndarray:
    return (trim == "none") | ((np.abs(size) >= SMALLEST) & (np.abs(size) <= LARGEST))


def _band(size: np.ndarray) -> np.ndarray:
    return np.ceil(100 * np.abs(size)).astype(int)
