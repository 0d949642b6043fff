"""Learn the joint model's rates by expectation-maximisation."""

from collections import Counter
from collections.abc import Set
from dataclasses import replace

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import NotEnoughData, unknown
from stickiness.panel.sample import draw_products, fingerprints
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.regular.joint.posterior import DEEP, read
from stickiness.regular.joint.priors import first_guess, updated
from stickiness.regular.joint.rates import PARTS, Rates
from stickiness.regular.joint.runs import (
    CALM,
    DRIFTING,
    KINDS,
    NOISY,
    Stretches,
    find_stretches,
    sellers_of,
    usual_coin,
)
from stickiness.regular.joint.table import TICK
from stickiness.regular.labels import as_labelled
from stickiness.regular.names import Joint
from stickiness.regular.prices import index_prices, quarter

TRAINING_ROWS = 1_000_000  # whole products are drawn up to this many rows
LEARNING_RUNS = 20_000  # and their series up to this many runs, of which each costs 8 or more
SELLER_SERIES = 10  # a seller with fewer of a kind has that kind's rates
FEWEST_CUTS = 20  # fewer say nothing of whether a span is too short
MOST_ROUNDS = 24
SETTLED = 2e-4  # learning ends when a round moves the runs' probabilities less than this
GUESS_WEIGHT = 10  # the first guess counts for this many events in a kind's rates
KIND_WEIGHT = 30  # and a kind's rates for this many in a seller's


@checked
def learn_rates(
    panel: pd.DataFrame,
    without: str | list[str] | tuple[str, ...] | Set[str] = (),
    *,
    method: Joint = "model",
) -> Rates:
    """The joint model's rates, from a sample of the panel that its prices alone decide.

    `without` names parts of the model to switch off, here and wherever the rates are used.
    `st.regular.PARTS` lists them. With `method="labelled"` the rates are for that method.
    """
    without = frozenset([without] if isinstance(without, str) else without)
    for name in sorted(without - set(PARTS)):
        raise unknown("part of the model", name, PARTS)
    drawn = index_prices(draw_products(index_series(panel).rows, TRAINING_ROWS))
    rows, marks = _sample(*(as_labelled(*drawn) if method == "labelled" else drawn))
    index, price = index_prices(rows)
    coin, calendar = usual_coin(price), index.calendar
    found = find_stretches(index, price, coin, without, method)
    if method == "model" and len(index.times) <= quarter(index) and _hides_sales(found):
        raise NotEnoughData(
            "These prices span too little time to tell a sale from a change: few deep cuts are "
            "seen to end. Use a longer span or data that mark their sales, or set regular_method."
        )

    sellers = {} if "sellers" in without else _sellers(found, marks)
    kind_at = {place: kind for (kind, _), place in sellers.items()}  # sellers may share a place
    kind_of_table = np.array([*KINDS, *kind_at.values()])
    guesses = np.array([first_guess(calendar, kind, without) for kind in KINDS])
    # Among many noisy series, some seem to drift by chance.
    drifting, noisy = (found.kinds == DRIFTING).sum(), (found.kinds == NOISY).sum()
    drift = DRIFTING if 3 * drifting > noisy else NOISY
    tables = guesses[CALM], guesses[kind_of_table]
    rates = Rates(*tables, sellers, calendar, coin, len(index), without, method, drift)
    return fit_rates(rates, found, kind_of_table)


@cached
def fit_rates(rates: Rates, found: Stretches, kind_of_table: np.ndarray) -> Rates:
    """The rounds of learning, from `rates` that hold the first guesses."""
    guesses, places = rates.tables[: len(KINDS)], rates.places(found)
    calendar, without = rates.calendar, rates.without
    before = np.zeros((2, len(found.runs)))
    for _ in range(MOST_ROUNDS):
        reading = read(found, rates, counts=True)
        counts = reading.counts.reshape(-1, *rates.pooled.shape)
        by_kind, by_table = np.zeros(guesses.shape), np.zeros(rates.tables.shape)
        np.add.at(by_table, places, counts)
        np.add.at(by_kind, kind_of_table, by_table)
        of_kinds = updated(by_kind, guesses, GUESS_WEIGHT, calendar, without)
        tables = updated(by_table, of_kinds[kind_of_table], KIND_WEIGHT, calendar, without)
        tables[: len(KINDS)] = of_kinds
        rates = replace(rates, tables=tables)
        now = np.array([reading.sale, reading.change])
        if np.abs(now - before).mean(axis=1).max() < SETTLED:
            break
        before = now

    total = by_kind.sum(axis=0)
    return replace(rates, pooled=updated(total, guesses[CALM], GUESS_WEIGHT, calendar, without))


def _hides_sales(found: Stretches) -> bool:
    """Whether cuts are many and mostly as deep as sales, yet under a third are seen to end."""
    firsts = found.offsets[:-1]
    moves = np.diff(found.runs["tick"] * TICK, prepend=0)
    moves[firsts] = 0
    deep = np.cumsum(moves < -DEEP)
    ends = (moves > DEEP) & (deep > np.repeat(deep[firsts], np.diff(found.offsets)))
    return deep[-1] > max(FEWEST_CUTS, (moves < -DEEP / 5).sum() / 2, 3 * ends.sum())


def _sample(index: SeriesIndex, price: np.ndarray) -> tuple[pd.DataFrame, pd.Series]:
    """A series of each product, then another of each, until there are enough; and sellers' marks.

    A seller's mark is a fingerprint of all its prices. It stands in for the name, to choose among
    stores that charge the same for one product.
    """
    own, sellers = fingerprints(index), sellers_of(index)
    marks = pd.Series(own).groupby(sellers).sum()
    luck = pd.util.hash_array(own + marks[sellers].to_numpy())
    turn = pd.Series(luck).groupby(index.keys["product"], dropna=False).rank(method="first")
    turns = np.lexsort([luck, turn])

    opens_run = np.diff(price, prepend=0) != 0
    opens_run[index.offsets[:-1]] = True
    costs = np.add.reduceat(opens_run, index.offsets[:-1]).clip(8)[turns]
    chosen = turns[np.cumsum(costs) - costs < LEARNING_RUNS]
    rows = np.concatenate([np.arange(index.offsets[i], index.offsets[i + 1]) for i in chosen])
    return index.rows.take(rows), marks


def _sellers(found: Stretches, marks: pd.Series) -> dict[tuple[int, str], int]:
    """The place of the table for each kind and seller that has enough series for its own.

    Sellers with the very same prices share one.
    """
    named = found.sellers != ""
    seen = Counter(zip(found.kinds[named].tolist(), marks[found.sellers[named]], strict=True))
    pairs = sorted(pair for pair, count in seen.items() if count >= SELLER_SERIES)
    return {
        (kind, name): place
        for place, (kind, mark) in enumerate(pairs, len(KINDS))
        for name in marks.index[marks == mark]
    }
