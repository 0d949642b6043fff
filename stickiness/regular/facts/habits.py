"""Habits of price setters: changing prices together, charging the same, and ending in 9."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.panel.series import require
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import duration
from stickiness.regular.facts.pairs import Changes, along_paths, find_changes
from stickiness.sums.cells import Cells, as_one_group, clusters
from stickiness.sums.jackknife import one_a_row, positive, share, signed, summarise

SAME = 5  # decimals of log price to which two prices must agree


def synchronisation(
    panel: pd.DataFrame, column: str = "price", *, paths: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The Fisher–Konieczny index `across_stores` of one product, and `within_store`.

    It is 0 where series change independently and 1 where they all change at once. Its square is the
    variance over time of the share that change, over f (1 − f). In a group of n that is 1/n even
    by chance, so we take the form that leaves chance out: the correlation between two different
    series of a group in whether they change. Intervals leave out a product, or a time, in turn.
    """
    index, drawn = along_paths(panel, column, paths, Parameters())
    stores = index.keys.get("store", pd.Series(0, index.keys.index))
    product, store = (pd.factorize(key)[0][index.series] for key in (index.keys["product"], stores))
    by_product = {
        "group": product,
        "time": index.step,
        "product_cluster": clusters(index)[index.series],
    }
    cells = {
        "across_stores": Cells(by_product),
        "within_store": Cells({"group": store, "time": index.step}),
    }
    tallies = [{name: _covariances(found, cells[name]) for name in cells} for found in drawn]

    def correlation(sums: pd.DataFrame) -> pd.DataFrame:
        return (sums["covariance"] / sums["variance"]).to_frame("squared")

    squares = {
        name: one_a_row(
            summarise([path[name] for path in tallies], correlation, {"squared": signed})
        )
        for name in cells
    }
    table = pd.concat(squares, names=["together"]).droplevel(1).dropna(subset="estimate")
    if table.empty:
        raise NotEnoughData("No two series of one product or one store have prices that change.")
    return table.clip(0, 1) ** 0.5


def uniform_pricing(panel: pd.DataFrame, column: str = "price") -> pd.DataFrame:
    """The share of `pairs` of stores that charge the `same` for a product at one time.

    With a `chain` column, pairs are `within_chains` or `between_chains`.
    """
    found = find_changes(panel, column)
    index, known = found.index, np.isfinite(found.log_price)
    rows = pd.DataFrame(
        {
            "product_cluster": clusters(index)[index.series],
            "product": pd.factorize(index.keys["product"])[0][index.series],
            "time": index.step,
            "chain": pd.factorize(index.rows["chain"])[0] if "chain" in index.rows else -1,
            "price": found.log_price.round(SAME),
        }
    )[known]

    def pairs(rows: pd.DataFrame, *shared: str) -> pd.DataFrame:
        keys = ["product_cluster", "product", "time", *shared]
        sizes = {"pairs": rows.groupby(keys).size(), "same": rows.groupby([*keys, "price"]).size()}
        return pd.DataFrame(
            {x: (n * (n - 1) / 2).groupby("product_cluster").sum() for x, n in sizes.items()}
        )

    kinds = {"all": pairs(rows)}
    if len(chained := rows[rows["chain"] >= 0]):
        kinds["within_chains"] = pairs(chained, "chain")
        kinds["between_chains"] = pairs(chained) - kinds["within_chains"]
    tally = pd.concat(kinds, names=["stores"]).query("pairs > 0")
    if tally.empty:
        raise NotEnoughData("No product has two sellers at one time.")
    table = summarise([tally], lambda x: x.assign(same=x["same"] / x["pairs"]), {"same": share})
    return table.astype({"pairs": int})


def price_endings(regular: pd.DataFrame) -> pd.DataFrame:
    """The `share` of regular and of sale prices that end in 9, and the `duration` of each kind.

    `regular` comes from `regular_prices`. The ending is the last digit in cents, or in whole units
    if most prices are whole. A price between two cents is an average, and is left out.
    """
    require(regular, "regular_price", "on_sale")
    found = {"regular": find_changes(regular, "regular_price"), "sale": find_changes(regular)}
    index = found["sale"].index
    whole_units = np.mean(index.values("price") % 1 == 0) > 0.9
    counted = {"regular": True, "sale": index.rows["on_sale"].to_numpy(bool)}
    tallies = {}
    for kind, changes in found.items():
        coins = np.exp(changes.log_price) * (1 if whole_units else 100)
        rows = counted[kind] & (np.abs(coins - coins.round()) < 1e-3)
        nine, followed = coins[rows].round() % 10 == 9, np.roll(changes.paired, -1)[rows]
        ended, steps = np.roll(changes.changed, -1)[rows], np.roll(index.elapsed, -1)[rows]
        cells = Cells({"product_cluster": clusters(index)[index.series[rows]]})
        for ending, own in {"9": nine, "other": ~nine}.items():
            terms = {"all": None, "own": own, "pairs": own & followed, "ended": own & ended}
            tallies[kind, ending] = cells.tally(terms | {"steps": steps * (own & followed)})
    tally = pd.concat(tallies, names=["price", "ending"])
    if tally.empty:
        raise NotEnoughData("No price is a whole number of cents, so none has an ending.")

    def facts(sums: pd.DataFrame) -> pd.DataFrame:
        lasts = duration(sums["ended"] / sums["pairs"], sums["steps"] / sums["pairs"])
        return pd.DataFrame({"share": sums["own"] / sums["all"], "duration": lasts})

    return summarise([tally], facts, {"share": share, "duration": positive})


def _covariances(found: Changes, cells: Cells) -> pd.DataFrame:
    """Σ (yᵢ − f)(yⱼ − f) over pairs of a group's series at one time, and its greatest value."""
    sums: Any = cells.tally({"series": found.paired, "changed": found.changed})
    n, k = sums["series"], sums["changed"]
    pairs = (n * (n - 1)).groupby("group").transform("sum")
    f = (k * (n - 1)).groupby("group").transform("sum") / pairs
    covariance = (k - n * f) ** 2 - k * (1 - f) ** 2 - (n - k) * f**2
    terms = pd.DataFrame({"covariance": covariance, "variance": n * (n - 1) * f * (1 - f)})
    return as_one_group(terms.groupby(level=-1).sum())  # the last level is the cluster
