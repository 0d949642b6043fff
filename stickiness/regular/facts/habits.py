"""Habits of price setters: changing prices together, charging the same, and ending in 9."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, require
from stickiness.regular.facts.frequency import duration
from stickiness.regular.facts.pairs import Changes, logs
from stickiness.regular.facts.study import Column, Drawn, Study
from stickiness.results import Labels, Result
from stickiness.sums.cells import PRODUCT, SPAN, Cells, as_one_group, row_labels
from stickiness.sums.jackknife import overall, summarise
from stickiness.sums.scales import positive, share, signed

SAME = 5  # decimals of log price to which two prices must agree
LABELS: Labels = {
    "together": "Series that are compared",
    "across_stores": "A product's stores",
    "within_store": "A store's products",
    "estimate": ("Synchronisation", ".2f"),
    "stores": "Stores",
    "all": "All",
    "within_chains": "Within a chain",
    "between_chains": "Between chains",
    "pairs": ("Pairs", ",.0f"),
    "same": ("With the same price", ".0%"),
    "sale": "Sale",
    "ending": "Last digit",
    "other": "Any other",
    "share": ("Share of prices", ".0%"),
    "duration": ("Implied duration ({unit}s)", ".1f"),
}


@checked
def synchronisation(
    panel: pd.DataFrame, column: Column = "price", *, paths: pd.DataFrame | None = None
) -> Result:
    """The Fisher–Konieczny index `across_stores` of one product, and `within_store`.

    It is 0 where series change independently and 1 where they all change at once. Its square is the
    variance over time of the share that change, over f (1 − f). In a group of n that is 1/n even
    by chance, so we take the form that leaves chance out: the correlation between two different
    series of a group in whether they change. Within a store, times take the place of
    products in the jackknife.
    """
    study, title = Study(panel, column, paths), "How far prices change together, from 0 to 1."
    return study.result(lambda drawn: _synchronisation(study.index, drawn), title, LABELS)


def _synchronisation(index: SeriesIndex, drawn: Drawn) -> pd.DataFrame:
    stores = index.keys.get("store", pd.Series(0, index.keys.index))
    product, store = index.product[index.series], pd.factorize(stores)[0][index.series]
    across = row_labels(index, group=product, moment=index.step)
    within = across | {"group": store, PRODUCT: index.step}
    cells = {"across_stores": Cells(across), "within_store": Cells(within)}
    tallies = [{name: _covariances(found, cells[name]) for name in cells} for found in drawn]

    def correlation(sums: pd.DataFrame) -> pd.DataFrame:
        return (sums["covariance"] / sums["variance"]).to_frame("squared")

    scales = {"squared": signed}
    squares = {name: overall([x[name] for x in tallies], correlation, scales) for name in cells}
    table = pd.concat(squares, names=["together"]).droplevel(1).dropna(subset="estimate")
    if table.empty:
        raise NotEnoughData("No two series of one product or one store have prices that change.")
    return table[["estimate", "low", "high"]].clip(0, 1) ** 0.5


@checked
def uniform_pricing(panel: pd.DataFrame, column: Column = "price") -> Result:
    """The share of `pairs` of stores that charge the `same` for a product at one time.

    With a `chain` column, pairs are `within_chains` or `between_chains`.
    """
    title = "Pairs of stores that charge the same for a product at one time."
    return Study(panel, column, averaged=False).result(lambda x: _uniform(next(x)), title, LABELS)


def _uniform(found: Changes) -> pd.DataFrame:
    index, known = found.index, np.isfinite(found.log_price)
    rows = pd.DataFrame(
        {
            **row_labels(index),
            "product": index.product[index.series],
            "time": index.step,
            "chain": pd.factorize(index.rows["chain"])[0] if "chain" in index.rows else -1,
            "price": found.log_price.round(SAME),
        }
    )[known]

    def pairs(rows: pd.DataFrame, *shared: str) -> pd.DataFrame:
        keys = [PRODUCT, SPAN, "product", "time", *shared]
        sizes = {"pairs": rows.groupby(keys).size(), "same": rows.groupby([*keys, "price"]).size()}
        return pd.DataFrame(
            {x: (n * (n - 1) / 2).groupby([PRODUCT, SPAN]).sum() for x, n in sizes.items()}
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


@checked
def price_endings(regular: pd.DataFrame) -> Result:
    """The `share` of regular and of sale prices that end in 9, and the `duration` of each kind.

    `regular` comes from `regular_prices`. The ending is the last digit in cents, or in whole units
    if most prices are whole. A price between two cents is an average, and is left out.
    """
    require(regular, "regular_price", "on_sale")
    title = "How many prices end in 9, and how long they last."
    study = Study(regular, "regular_price", averaged=False)
    return study.result(lambda drawn: _endings(next(drawn)), title, LABELS)


def _endings(regular: Changes) -> pd.DataFrame:
    index = regular.index
    found = {"regular": regular, "sale": Changes(index, logs(index.values("price")))}
    whole_units = np.mean(index.values("price") % 1 == 0) > 0.9
    counted = {"regular": True, "sale": index.rows["on_sale"].to_numpy(bool)}
    tallies = {}
    for kind, changes in found.items():
        coins = np.exp(changes.log_price) * (1 if whole_units else 100)
        rows = counted[kind] & (np.abs(coins - coins.round()) < 1e-3)
        nine, followed = coins[rows].round() % 10 == 9, np.roll(changes.paired, -1)[rows]
        ended, steps = np.roll(changes.changed, -1)[rows], np.roll(index.elapsed, -1)[rows]
        cells = Cells(row_labels(index, rows=rows))
        for ending, own in {"9": nine, "other": ~nine}.items():
            terms = {"all": None, "own": own, "pairs": own & followed, "ended": own & ended}
            tallies[kind, ending] = cells.tally(terms | {"steps": steps * (own & followed)})
    tally = pd.concat(tallies, names=["price", "ending"]).droplevel("series")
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
    return as_one_group(terms.groupby([PRODUCT, SPAN]).sum())
