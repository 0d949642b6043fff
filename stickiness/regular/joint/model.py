"""The joint model of regular prices and sales: learning its rates, and applying them.

Rates are learned once for the panel, by expectation-maximisation. Each product then gets two
passes. The first uses the panel's rates. The second uses the product's own, shrunk towards the
panel's, and the clues in its other stores, its quantities and its costs. Given the rates, no
product's results depend on another's, so an archive can be analysed in batches.
"""

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.sample import draw_products
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.regular.joint.clues import odds_from_clues
from stickiness.regular.joint.rates import CHANGE, SALE, TICK, Rates, starting_table, updated
from stickiness.regular.joint.smoother import smooth
from stickiness.regular.prices import index_prices, quarter
from stickiness.threads import in_chunks

TRAINING_ROWS = 1_000_000  # whole products are drawn up to this many rows
LEARNING_ROWS = 40_000  # and their series up to this many
ROUNDS = 8
PRIOR_WEIGHT = 30.0  # the first guess counts for this many observations in the panel's rates
PANEL_WEIGHT = 50.0  # and the panel's rates for this many in a product's


def learn_rates(panel: pd.DataFrame) -> Rates:
    """The joint model's rates, from a fixed sample of the panel that spans its products."""
    index = index_series(draw_products(index_series(panel).rows, TRAINING_ROWS))
    turns = np.argsort(index.keys.groupby("product").cumcount().to_numpy(), kind="stable")
    sizes = np.diff(index.offsets)[turns]
    chosen = turns[np.cumsum(sizes) - sizes < LEARNING_ROWS]
    sample = _Smoother(*index_prices(index.rows[np.isin(index.series, chosen)]))
    table = prior = starting_table(index.calendar)
    for _ in range(ROUNDS):
        table = updated(sample.run(table[None])[0].sum(axis=0), prior, PRIOR_WEIGHT)
    return Rates(table, index.calendar.noun, len(chosen))


def infer(index: SeriesIndex, price: np.ndarray, rates: Rates | None) -> dict[str, np.ndarray]:
    """Each row's `regular_price`, `sale_probability` and `change_probability`."""
    if not index.calendar.shows_sales:
        changed = (np.diff(price, prepend=0) != 0) & (np.diff(index.series, prepend=-1) == 0)
        chances = {"sale_probability": np.zeros(len(price)), "change_probability": 1.0 * changed}
        return {"regular_price": price} | chances
    rates = rates or learn_rates(index.rows)
    if rates.unit != index.calendar.noun:
        raise InputError(
            f"These rates are for {rates.unit}s, and the data are in {index.calendar.noun}s."
        )
    smoother = _Smoother(index, price)
    counts, chances, _ = smoother.run(rates.table[None])
    odds = odds_from_clues(index, price, chances[:, SALE], chances[:, CHANGE])
    _, chances, regular = smoother.run(updated(counts, rates.table, PANEL_WEIGHT), odds)
    sale, change = chances[:, [SALE, CHANGE]].clip(0, 1).T
    return {"regular_price": regular, "sale_probability": sale, "change_probability": change}


class _Smoother:
    """A panel's series, prepared once for several passes."""

    def __init__(self, index: SeriesIndex, price: np.ndarray) -> None:
        self.offsets, self.price, self.start = index.offsets, price, index.offsets[index.series]
        self.product = pd.factorize(index.keys["product"])[0]
        self.tick = np.rint(np.log(price / price[self.start]) / TICK).astype(np.int64)
        self.horizon = max(quarter(index), 6)
        self.odds = np.ones((len(price), 2))
        self.odds[1:, 1] = np.diff(index.visit).clip(1, 30)  # a gap leaves more time for a change

    def run(
        self, tables: np.ndarray, odds: np.ndarray | float = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each product's expected counts, and each row's probabilities and regular price.

        `tables` holds one table, or one a product. A product's stores are far from independent, so
        its counts are their mean and not their sum.
        """
        series, rows = len(self.product), len(self.price)
        table_of = self.product * (len(tables) > 1)
        given = self.offsets, self.tick, self.horizon, self.odds * odds, tables, table_of
        counts, chances = np.zeros((series, *tables.shape[1:])), np.zeros((rows, CHANGE + 1))
        source = np.empty(rows, np.int64)
        in_chunks(smooth, series, *given, counts, chances, source, chunk=32)
        means = pd.DataFrame(counts.reshape(series, -1), copy=False).groupby(self.product).mean()
        counts = means.to_numpy().reshape(-1, *tables.shape[1:])
        return counts, chances, self.price[self.start + source]
