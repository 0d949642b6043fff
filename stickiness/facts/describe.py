"""A first look at a panel's series: a sample of them, and a summary of each."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.panel.sample import fingerprints
from stickiness.panel.series import index_series
from stickiness.results import Labels, Result, described

LABELS: Labels = {
    "observed": "{Unit}s with a price",
    "life": "{Unit}s of life",
    "volume": "Units sold in all",
    "price_sd": "S.d. of price",
    "mode_share": ("Share of time at the mode", ".0%"),
    "cost_sd": "S.d. of cost",
    "markup": ("Markup", ".0%"),
}


@checked
def series_summary(panel: pd.DataFrame) -> Result:
    """One row a series: its coverage, volume, price and cost levels, and markup.

    A mean is total value over total quantity (Hua 2017, §3.5), or a plain mean with no quantity.
    `mode_share` is the share of times at the most common price, in whole cents. `markup` is
    mean price over mean cost, less one, over the times that have a cost.
    """
    index = index_series(panel)
    series, price = index.series, index.values("price")
    first, last = index.offsets[:-1], index.offsets[1:] - 1
    weighted = "quantity" in panel and panel["quantity"].notna().any()
    weight = np.nan_to_num(index.values("quantity")) if weighted else np.ones(len(price))

    def mean(values: np.ndarray) -> np.ndarray:
        known = np.isfinite(values)
        total = np.add.reduceat(np.where(known, values * weight, 0), first)
        mass = np.add.reduceat(known * weight, first)
        return total / np.where(mass > 0, mass, np.nan)

    def spread(values: np.ndarray) -> np.ndarray:
        return pd.Series(values).groupby(series).std(ddof=0).to_numpy()

    at_price = pd.Series(price).groupby([series, (100 * price).round()], sort=False).size()
    table = index.keys.assign(
        observed=last - first + 1,
        life=index.visit[last] - index.visit[first] + 1,
        mean_price=mean(price),
        price_sd=spread(price),
        mode_share=at_price.groupby(level=0).max().to_numpy() / (last - first + 1),
    )
    if weighted:
        table["volume"] = np.add.reduceat(weight, first)
    if "cost" in panel and panel["cost"].notna().any():
        cost = index.values("cost")
        cost[cost <= 0] = np.nan
        table["mean_cost"], table["cost_sd"] = mean(cost), spread(cost)
        table["markup"] = mean(np.where(np.isnan(cost), np.nan, price)) / table["mean_cost"] - 1
    title = "Each series. Prices and costs are in the data's own currency."
    return described(table, panel, title, LABELS, single_series=True)


@checked
def draw_series(panel: pd.DataFrame, most: PositiveInt = 2000, seed: p.Seed = 0) -> pd.DataFrame:
    """The rows of at most `most` series, drawn at random. Results from a sample say so."""
    index = index_series(panel)
    luck = pd.util.hash_array(fingerprints(index) + np.uint64(seed % 2**64))
    kept = luck.argsort().argsort() < most
    drawn = index.rows[kept[index.series]]
    if not kept.all():
        drawn.attrs["sample"] = f"A seeded sample of {most:,} series."
    return drawn
