"""Evidence of sales and changes beyond a series' own prices.

A clue sorts a product's rows into a few grades. The model's first pass then shows how much likelier
a sale, or a change, is in each grade than in the product as a whole, and that ratio of odds becomes
evidence in the second pass. So the sign and strength of a clue are learned for each product, and a
clue that says nothing has no effect.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from stickiness.panel.series import SeriesIndex
from stickiness.regular.joint.runs import Stretches
from stickiness.regular.prices import quarter

SHARES = [0, 0.1, 0.3, 0.6]  # below the first edge: there are no other stores
SURGES = [-0.7, -0.3, 0, 0.3, 0.7, 1.2]  # log quantity above its level at about that time
COST_MOVES = [0.005, 0.02, 0.05]  # absolute change in log cost
SHRINKAGE = 20  # rows at the product's own rate that are added to each grade
STRONGEST = 2.0  # clues overlap with each other and with the prices, so none may count for more


def weigh_clues(
    index: SeriesIndex,
    price: np.ndarray,
    found: Stretches,
    sale: np.ndarray,
    change: np.ndarray,
    without: Collection[str],
) -> None:
    """Set each run's odds, given the first pass's probabilities of a `sale` and a `change`."""
    odds = odds_from_clues(
        index, price, found.on_every_row(sale), found.on_first_rows(change), without
    )
    runs = found.runs
    runs["sale_odds"] = np.exp(np.add.reduceat(np.log(odds[:, 0]), found.first_rows) / runs["rows"])
    runs["change_odds"] = odds[found.first_rows, 1]
    if "memory" not in without:
        runs["sale_odds"] *= _odds_from_same_price(found.first_runs + runs["level"], sale)


def _odds_from_same_price(level: np.ndarray, sale: np.ndarray) -> np.ndarray:
    """A price that is a sale elsewhere in its series is likelier to be one here, and the reverse.

    The model remembers only the past, so this is what it has to go on at the start of a series.
    """
    sales = np.bincount(level, sale)[level] - sale
    others = np.bincount(level)[level] - 1 - sales
    return ((1 + sales) / (1 + others)).clip(0.1, 10)


def odds_from_clues(
    index: SeriesIndex,
    price: np.ndarray,
    sale: np.ndarray,
    change: np.ndarray,
    without: Collection[str] = (),
) -> np.ndarray:
    """Rows × 2: the factors on each row's odds of a sale and of a change."""
    product = pd.factorize(index.keys["product"])[0][index.series]
    odds = np.ones((len(price), 2))

    def weigh(column: int, clue: np.ndarray, edges: list[float]) -> None:
        grades = len(edges) + 2  # NaN comes last
        cell = product * grades + np.digitize(clue, [*edges, np.inf])
        odds[:, column] *= _odds_ratio((sale, change)[column], cell, grades, product.max() + 1)

    if len(index) > product.max() + 1 and "stores" not in without:
        first_rows = index.rows.take(index.offsets[:-1]).filter(["product", "chain"])
        chain = first_rows.groupby(list(first_rows), dropna=False).ngroup().to_numpy()
        week = pd.factorize(chain[index.series] * len(index.times) + index.step)[0]
        alike = pd.factorize(week * len(price) + pd.factorize(price)[0])[0]
        peers = np.bincount(week)[week] - 1

        def among_peers(total: np.ndarray) -> np.ndarray:
            return np.where(peers > 0, np.maximum(total, 0) / np.maximum(peers, 1), -1)

        weigh(0, among_peers(np.bincount(week, sale)[week] - sale), SHARES)
        weigh(0, among_peers(np.bincount(alike)[alike] - 1), SHARES)
        weigh(1, among_peers(np.bincount(week, change)[week] - change), SHARES)
    if "quantity" in index.rows and "quantity" not in without:
        weigh(0, _above_local_mean(index, _logs(index, "quantity")), SURGES)
    if "cost" in index.rows and "cost" not in without:
        moves = np.abs(np.diff(_logs(index, "cost"), prepend=np.nan))
        moves[index.offsets[:-1]] = np.nan
        weigh(1, moves, COST_MOVES)
    return odds


def _odds_ratio(chance: np.ndarray, cell: np.ndarray, grades: int, products: int) -> np.ndarray:
    """Each row's odds in its `cell`, a product and a grade, over those in the whole product."""
    events, rows = (
        np.bincount(cell, weights, products * grades).reshape(products, grades)
        for weights in (chance, None)
    )
    usual = (events.sum(axis=1, keepdims=True) + 0.5) / (rows.sum(axis=1, keepdims=True) + 1)
    graded = (events + SHRINKAGE * usual) / (rows + SHRINKAGE)
    ratio = graded / (1 - graded) * (1 - usual) / usual
    return ratio.clip(1 / STRONGEST, STRONGEST).ravel()[cell]


def _logs(index: SeriesIndex, column: str) -> np.ndarray:
    values = index.values(column)
    return np.log(np.where(values > 0, values, np.nan))


def _above_local_mean(index: SeriesIndex, values: np.ndarray) -> np.ndarray:
    """Each value less the mean of its series' values within a quarter's worth of rows."""
    row, reach, known = np.arange(len(values)), quarter(index), np.isfinite(values)
    low = np.maximum(row - reach, index.offsets[index.series])
    high = np.minimum(row + reach + 1, index.offsets[index.series + 1])
    # Whole thousandths add up exactly, so a series' result does not depend on those before it.
    whole = np.rint(1000 * np.where(known, values, 0))
    total, count = (np.append(0, np.cumsum(each)) for each in (whole, known))
    return values - (total[high] - total[low]) / np.maximum(count[high] - count[low], 1) / 1000
