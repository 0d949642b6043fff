"""Habits of price setters: moving together, charging the same, ending in 9, and seasons."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import require
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import (
    SHARED_LABELS,
    Changes,
    Column,
    Drawn,
    Study,
    find_changes,
    logs,
    price_note,
)
from stickiness.regular.facts.frequency import duration
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import PRODUCT, SPAN, Cells, period_starts, row_labels
from stickiness.sums.jackknife import overall, positive, share, summarise

SAME = 5  # decimals of log price to which two prices must agree
FEWEST_REPEATS = 8  # changes that can be set beside those of a year before
FALSE_DISCOVERIES = 0.05
LABELS: Labels = {
    **SHARED_LABELS,
    "together": "Series that are compared",
    "across_stores": "A product's stores",
    "within_store": "A store's products",
    "estimate": ("Synchronisation", ".2f"),
    "within_chains": "Within a chain",
    "between_chains": "Between chains",
    "pairs": ("Pairs", ",.0f"),
    "same": ("With the same price", ".0%"),
    "sale": "Sale",
    "ending": "Last digit",
    "other": "Any other",
    "share": ("Share of prices", ".0%"),
    "repeats": "Repeated months",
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
    study = Study(panel, column, paths, Parameters())
    index = study.index
    stores = index.keys.get("store", pd.Series(0, index.keys.index))
    across = row_labels(index, group=index.product[index.series], moment=index.step)
    within = across | {"group": pd.factorize(stores)[0][index.series], PRODUCT: index.step}
    cells = {"across_stores": Cells(across), "within_store": Cells(within)}

    def squared(tallies: list[pd.DataFrame], name: str) -> pd.DataFrame:
        return overall(tallies, lambda x: (x["covariance"] / x["variance"]).to_frame(name))

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = [{name: _covariances(found, cells[name]) for name in cells} for found in drawn]
        table = pd.concat(squared([x[name] for x in tallies], name) for name in cells)
        table = table.dropna(subset="estimate")
        if table.empty:
            raise NotEnoughData("No two series of a product or a store have prices that change.")
        return table.rename_axis("together").clip(0, 1) ** 0.5

    return study.result(measure, "How far prices change together, from 0 to 1.", LABELS)


def _covariances(found: Changes, cells: Cells) -> pd.DataFrame:
    """Σ (yᵢ − f)(yⱼ − f) over pairs of a group's series at one time, and its greatest value."""
    sums = cells.tally({"series": found.paired, "changed": found.changed})
    n, k = sums["series"], sums["changed"]
    pairs = (n * (n - 1)).groupby("group").transform("sum")
    f = (k * (n - 1)).groupby("group").transform("sum") / pairs
    covariance = (k - n * f) ** 2 - k * (1 - f) ** 2 - (n - k) * f**2
    terms = pd.DataFrame({"covariance": covariance, "variance": n * (n - 1) * f * (1 - f)})
    return terms.assign(series="all").groupby(["series", PRODUCT, SPAN]).sum()


@checked
def uniform_pricing(panel: pd.DataFrame, column: str = "price") -> Result:
    """The share of `pairs` of stores that charge the `same` for a product at one time.

    With a `chain` column, pairs are `within_chains` or `between_chains`.
    """
    found = find_changes(panel, column)
    index, price = found.index, found.log_price.round(SAME)
    chain = pd.factorize(index.rows["chain"])[0] if "chain" in index.rows else -1
    rows = pd.DataFrame({"market": index.market, "chain": chain, "price": price}).dropna()
    cells = Cells(row_labels(index))

    def pairs(rows: pd.DataFrame, *shared: str) -> pd.DataFrame:
        """Each row has half of its pairs with the other rows that share these columns."""
        keys = {"pairs": ["market", *shared], "same": ["market", *shared, "price"]}
        halves = {name: (rows.groupby(x).transform("size") - 1) / 2 for name, x in keys.items()}
        return cells.tally(halves, rows.index).droplevel("series")

    kinds = {"all": pairs(rows)}
    if len(chained := rows[rows["chain"] >= 0]):
        kinds["within_chains"] = pairs(chained, "chain")
        kinds["between_chains"] = pairs(chained) - kinds["within_chains"]
    tally = pd.concat(kinds, names=["stores"]).query("pairs > 0")
    if tally.empty:
        raise NotEnoughData("No product has two sellers at one time.")
    table = summarise([tally], lambda x: x.assign(same=x["same"] / x["pairs"]), {"same": share})
    title = "Pairs of stores that charge the same for a product at one time, with 95% intervals."
    note = price_note(panel, column)
    return described(table.astype({"pairs": int}), index.rows, title, LABELS, notes=(note,))


@checked
def price_endings(regular: pd.DataFrame) -> Result:
    """The `share` of regular and of sale prices that end in 9, and the `duration` of each kind.

    `regular` comes from `regular_prices`. The ending is the last digit in cents, or in whole units
    if most prices are whole. A price between two cents is an average, and is left out.
    """
    require(regular, "regular_price", "on_sale")
    usual = find_changes(regular, "regular_price")
    index = usual.index
    found = {"regular": usual, "sale": Changes(index, logs(index.values("price")))}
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

    table = summarise([tally], facts, {"share": share, "duration": positive})
    title = "How many prices end in 9, and how long they last, with 95% intervals."
    note = price_note(regular, "regular_price")
    return described(table, index.rows, title, LABELS, notes=(note,))


@checked
def seasonal_products(panel: pd.DataFrame, column: str = "price") -> Result:
    """For each product, whether its price moves each month as it did a year before.

    `correlation` is between the monthly changes in its mean log price and the same changes a year
    earlier, over that many `repeats`. A product is `seasonal` if the correlation is positive
    beyond chance, at a false discovery rate of 5% (Benjamini and Hochberg).

    `column` may be any price, such as the periods' `reference_price`, or `quantity`. Numbered times
    go by four weeks, and a step longer than a month by itself.
    """
    from scipy.stats import false_discovery_control  # slow to import

    found = find_changes(panel, column)
    index = found.index
    month = Calendar.named("month" if isinstance(index.times, pd.DatetimeIndex) else "four_weeks")
    period = min(month, index.calendar, key=lambda each: each.per_year)
    number, starts = pd.factorize(period_starts(index.times, index.calendar, period.unit))
    year = round(period.per_year)

    values = pd.Series(found.log_price)
    levels = values.groupby([index.series, number[index.step]]).mean().unstack(0)
    changes = levels.reindex(range(len(starts))).diff().T.groupby(index.keys["product"]).mean().T
    before = changes.shift(year)
    repeats = (changes + before).count()
    tested = (repeats >= FEWEST_REPEATS) & (year > 1)
    if not tested.any():
        raise NotEnoughData("No product is followed far enough into a second year to see seasons.")

    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = changes.loc[:, tested].corrwith(before.loc[:, tested])
        # Fisher's z. Changes of a price that keeps coming back have 1.5 times its usual variance.
        z = np.arctanh(correlation) * np.sqrt((repeats[tested] - 3) / 1.5)
    chance = false_discovery_control(ndtr(-z.fillna(-np.inf)))
    table = pd.DataFrame({"repeats": repeats[tested], "correlation": correlation})
    table["seasonal"] = chance < FALSE_DISCOVERIES
    title = "Whether each product's monthly changes repeat those of the year before."
    return described(table, index.rows, title, LABELS, notes=(price_note(panel, column),))
