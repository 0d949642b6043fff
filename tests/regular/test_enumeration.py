"""The joint model's inference against a sum over every reading of a tiny series.

The reference goes a week at a time, with no runs, lattice or pruning.
"""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

from stickiness.regular import learn_rates, simulate_prices
from stickiness.regular.joint import table as row
from stickiness.regular.joint.posterior import read
from stickiness.regular.joint.runs import find_stretches
from stickiness.regular.prices import index_prices

REGULAR, NEW_SALE, SPIKE, SAME_SALE = range(4)
SERIES = [
    [4.99, 4.99, 4.49, 4.49, 5.29],
    [3.99, 4.99, 4.89, 4.99, 4.99],
    [4.99, 4.5, 3.99, 4.99],
    [4.99, 4.25, 4.25, 4.29, 4.29, 4.99],
]


def weight(table, price, moves, regular):
    """The chance of these prices with these moves and regular prices, up to a constant."""

    def place(ratio):
        away = np.searchsorted(row.BOUNDS, abs(np.log(ratio)))
        return row.EQUAL + away * (1 if ratio > 1 else -1)

    def chance(histogram, ratio):
        if ratio == 1:
            return table[histogram, row.EQUAL]
        return table[histogram, place(ratio)] * 0.003 / row.WIDTHS[place(ratio)]

    def digit(habits, value):
        return 10 * table[habits, round(100 * value) % 10]

    def lasts(weeks, opening):
        ages = range(weeks, row.COLUMNS) if opening else [weeks]
        return sum(table[row.LENGTH, age:].sum() for age in ages)

    total, state, began = digit(row.LEVEL_DIGIT, regular[0]), REGULAR, 0
    for t, move in enumerate(moves):
        goes_on = 0
        if state == NEW_SALE and lasts(t - began, began == 0):
            goes_on = lasts(t - began + 1, began == 0) / lasts(t - began, began == 0)
        total *= goes_on if move == SAME_SALE else (1 - goes_on) * table[state, move]
        if t == 0 and move == NEW_SALE:
            total *= lasts(1, True)

        change = regular[t] / regular[t - 1] if t else 1
        if t:
            when = row.OUTSIDE
            if state == NEW_SALE:
                when = row.WITHIN if move == SAME_SALE else row.AFTER
            total *= table[when, int(change != 1)]
            if change != 1:
                total *= chance(row.SIZE, change) * digit(row.LEVEL_DIGIT, regular[t])
                undone = np.log(min(regular[t - 1], max(price[t:])) / regular[t])
                total *= np.exp(-max(undone - 0.15, 0) / 0.01)

        gap = price[t] / regular[t]
        if move == SAME_SALE:
            drift = price[t] / price[t - 1] / change
            rounded = change != 1 and abs(np.log(drift)) < 0.005
            resumes = (
                t > 1 and change == 1 and price[t] == price[t - 2] and abs(np.log(drift)) <= 0.02
            )
            total *= chance(row.DRIFT, 1 if rounded or resumes else drift) * (gap < 0.99)
        elif move == REGULAR and t and price[t] == price[t - 1]:
            total *= min(3 * chance(row.NOISE, gap), table[row.NOISE, row.EQUAL])
        else:
            total *= chance(row.NOISE + move, gap)
            total *= digit(row.OFFER_DIGIT, price[t]) if move == NEW_SALE else 1
            state, began = move, t
    return total


def readings(price):
    """Nothing happens while the price stays, and a new regular price is one yet to be charged."""
    starts = [t for t in range(len(price)) if t == 0 or price[t] != price[t - 1]]
    lengths = np.diff([*starts, len(price)])
    for levels in product(set(price), repeat=len(starts)):
        changes = zip(starts, pairwise([None, *levels]), strict=True)
        if all(new == old or new in price[t:] for t, (old, new) in changes):
            for opening in product(range(4), repeat=len(starts)):
                moves = []
                for move, length in zip(opening, lengths, strict=True):
                    moves += [move] + [SAME_SALE if move == NEW_SALE else move] * (length - 1)
                yield moves, tuple(np.repeat(levels, lengths))


@pytest.mark.parametrize("price", SERIES)
def test_probabilities_and_draws_are_those_of_every_reading(price):
    rates = learn_rates(simulate_prices(products=1, weeks=40, noisy=0.3), without=["memory"])
    assert np.allclose(rates.tables[0, row.FRESH], rates.tables[0, row.NOISE])  # prices are calm
    rates = replace(rates, tables=rates.tables[[0] * len(rates.tables)])
    paths, sale, change = Counter(), 0, 0
    for moves, regular in readings(price):
        mass = weight(rates.tables[0], price, moves, regular)
        paths[regular] += mass
        sale += mass * np.isin(moves, [NEW_SALE, SAME_SALE])
        change += mass * (np.diff(regular, prepend=regular[0]) != 0)

    panel = pd.DataFrame({"product": "a", "time": range(len(price)), "price": price})
    found = find_stretches(
        *index_prices(panel.assign(calendar="week")), 0.01, rates.without, "model"
    )
    ours = read(found, rates, draws=20_000, beam=0.0)
    run = found.run_of_row
    assert ours.sale[run] == pytest.approx(sale / paths.total(), rel=1e-3, abs=1e-9)
    opens = np.diff(run, prepend=-1)
    assert opens * ours.change[run] == pytest.approx(change / paths.total(), rel=1e-3, abs=1e-9)
    drawn = Counter(map(tuple, ours.drawn[:, run]))
    for path, mass in paths.items():
        assert drawn[path] / 20_000 == pytest.approx(mass / paths.total(), abs=0.012)
