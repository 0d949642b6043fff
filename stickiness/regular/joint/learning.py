"""Learn the joint model's rates by expectation-maximisation."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.errors import unknown
from stickiness.panel.sample import draw_products
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.regular.joint.kinds import CALM, KINDS
from stickiness.regular.joint.passes import read
from stickiness.regular.joint.priors import first_guess, updated
from stickiness.regular.joint.rates import PARTS, Rates
from stickiness.regular.joint.runs import Stretches, find_stretches, usual_coin
from stickiness.regular.joint.table import OUTSIDE, SOON
from stickiness.regular.prices import index_prices

TRAINING_ROWS = 1_000_000  # whole products are drawn up to this many rows
LEARNING_RUNS = 20_000  # and their series up to this many runs, of which each costs 8 or more
SELLER_RUNS = 50  # a seller with fewer runs of a kind has that kind's rates
FEWEST_ROUNDS, MOST_ROUNDS = 10, 24
SETTLED = 2e-4  # learning ends when a round moves the runs' probabilities of a sale less than this
GUESS_WEIGHT = 10  # the first guess counts for this many events in a kind's rates
KIND_WEIGHT = 60  # and a kind's rates for this many in a seller's


def learn_rates(panel: pd.DataFrame, without: Collection[str] = ()) -> Rates:
    """The joint model's rates, from a fixed sample of the panel that spans its products.

    `without` names parts of the model to switch off, here and wherever the rates are used.
    `st.regular.PARTS` lists them.
    """
    without = frozenset([without] if isinstance(without, str) else without)
    for name in sorted(without - set(PARTS)):
        raise unknown("part of the model", name, PARTS)
    index, price = _sample(panel)
    coin = usual_coin(price)
    return fit_rates(find_stretches(index, price, coin, without), coin, len(index), without)


@cached
def fit_rates(found: Stretches, coin: float, series: int, without: frozenset[str]) -> Rates:
    """The rounds of learning, on the stretches of so many `series`."""
    sellers, calendar = _sellers(found), found.calendar
    kind_of_table = np.array([*KINDS, *(kind for kind, _ in sellers)])
    guesses = np.array([first_guess(calendar, kind, without) for kind in KINDS])
    rates = Rates(guesses[CALM], guesses[kind_of_table], sellers, calendar, coin, series, without)
    places = rates.places(found.kinds, found.sellers)

    for done in range(1, MOST_ROUNDS + 1):
        before = found.runs["was_sale"].copy()
        counts = read(found, rates, counts=True).counts.reshape(-1, *rates.pooled.shape)
        by_kind, by_table = np.zeros(guesses.shape), np.zeros(rates.tables.shape)
        np.add.at(by_table, places, counts)
        np.add.at(by_kind, kind_of_table, by_table)
        of_kinds = updated(by_kind, guesses, GUESS_WEIGHT, calendar, without)
        tables = updated(by_table, of_kinds[kind_of_table], KIND_WEIGHT, calendar, without)
        tables[: len(KINDS)] = of_kinds
        rates = replace(rates, tables=tables)
        if done >= FEWEST_ROUNDS and np.abs(found.runs["was_sale"] - before).mean() < SETTLED:
            break

    total = by_kind.sum(axis=0)
    total[OUTSIDE] += total[SOON]
    return replace(rates, pooled=updated(total, guesses[CALM], GUESS_WEIGHT, calendar, without))


def _sample(panel: pd.DataFrame) -> tuple[SeriesIndex, np.ndarray]:
    """A series of each drawn product, then another of each, until there are enough."""
    index, price = index_prices(draw_products(index_series(panel).rows, TRAINING_ROWS))
    product = pd.factorize(index.keys["product"])[0]
    stores = np.bincount(product)[product]
    # Each product starts at another of its stores, so that the sample spans the sellers too.
    turn = (index.keys.groupby(product).cumcount().to_numpy() + product) % stores
    turns = np.argsort(turn, kind="stable")
    costs = np.add.reduceat(np.diff(price, prepend=0) != 0, index.offsets[:-1]).clip(8)[turns]
    chosen = turns[np.cumsum(costs) - costs < LEARNING_RUNS]
    return index_prices(index.rows[np.isin(index.series, chosen)])


def _sellers(found: Stretches) -> dict[tuple[int, str], int]:
    """The kinds and sellers that have enough runs for a table of their own, and its place."""
    runs = pd.Series(np.diff(found.offsets)).groupby([found.kinds, found.sellers]).sum()
    pairs = [(int(kind), name) for kind, name in runs.index[runs >= SELLER_RUNS] if name]
    return {pair: place for place, pair in enumerate(pairs, len(KINDS))}
