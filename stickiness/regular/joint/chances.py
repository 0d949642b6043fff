"""The joint model's story of one run: its state, then its regular price, then its price.

Each part gives its chance, and the cells of the table that the chance rests on. Counting those
cells is how the table is learned.
"""

import numpy as np

from stickiness.regular.joint import table as row
from stickiness.regular.joint.table import COLUMNS, EQUAL, REGULAR, SALE, SPIKE, TICK, column
from stickiness.threads import inner_kernel

RESOLUTION = 0.003  # in logs: the step between neighbouring prices, such as a cent in $3
LINGERS = 3  # a stray price is so many times likelier to be charged again than to be met anew
GOES_ON = 3  # the moves are one to each state, and this one: the same sale goes on
MEMORY = 12  # runs: a price charged within so many is an old one
FOLLOWS = round(0.005 / TICK)  # a sale price this near to its old discount has only been rounded
NO_CELL = SPIKE * COLUMNS + SPIKE  # a spike never follows a spike, so this count is never used
NO_CELLS = (NO_CELL, NO_CELL, NO_CELL)
PER_WIDTH = 1 / row.WIDTHS

type Part = tuple[float, tuple[int, int, int]]


# The state


@inner_kernel
def next_state(
    runs: np.ndarray,
    t: int,
    table: np.ndarray,
    survival: np.ndarray,
    length_columns: np.ndarray,
    node: np.record,
    move: int,
) -> tuple[float, tuple[int, int]]:
    """The chance of a `move` from `node` into run t, and of any sale's lasting through the run."""
    if move == GOES_ON:
        return _still_on(runs, t, survival, node.began, runs[t].end), (NO_CELL, NO_CELL)
    chance, length = table[node.state, move], NO_CELL
    if node.state == SALE:
        chance *= 1 - _still_on(runs, t, survival, node.began, runs[t].start)
        if node.began > 0:  # the length of an opening sale is not known
            length = cell(row.LENGTH, length_columns[runs[t - 1].end - runs[node.began].start + 1])
    elif move == SALE:
        chance = _over_gap(runs, t, chance)
    if move == SALE:
        chance *= lasts(runs, survival, t, runs[t].end)
    return chance, (cell(node.state, move), length)


@inner_kernel
def sale_odds(run: np.record, table: np.ndarray) -> float:
    return run.sale_odds * (table[row.MISSED, 1] if run.label == row.UNFLAGGED else 1.0)


@inner_kernel
def lasts(runs: np.ndarray, survival: np.ndarray, began: int, until: int) -> float:
    """The chance that the sale which `began` with that run is still on at step `until`."""
    age = min(until - runs[began].start + 1, survival.shape[1] - 1)
    return survival[1 if began == 0 else 0, age]


@inner_kernel
def _still_on(runs: np.ndarray, t: int, survival: np.ndarray, began: int, until: int) -> float:
    return lasts(runs, survival, began, until) / lasts(runs, survival, began, runs[t - 1].end)


@inner_kernel
def _over_gap(runs: np.ndarray, t: int, chance: float) -> float:
    """A gap before run t leaves more time for an event."""
    return min(chance * (runs[t].start - runs[t - 1].end), 1.0)


# The regular price


@inner_kernel
def level_moves(
    runs: np.ndarray, t: int, table: np.ndarray, node: np.record, move: int, changes: bool
) -> tuple[float, tuple[int, int]]:
    """The chance that `node`'s regular price `changes`, or does not, and on this weekday."""
    when = row.OUTSIDE if node.state != SALE else row.WITHIN if move == GOES_ON else row.AFTER
    chance = _over_gap(runs, t, table[when, 1]) if changes else table[when, 0]

    timing, day = 1.0, NO_CELL
    if move == SALE or when == row.AFTER:
        timing, day = habit(table, row.SALE_DAY, runs[t].weekday, 7)
    elif changes:
        timing, day = habit(table, row.CHANGE_DAY, runs[t].weekday, 7)
    # No price shows a change as a sale starts, or within or after the sale that opens a series.
    hidden = move == SALE if node.state != SALE else node.began == 0
    return chance * timing, (NO_CELL if hidden else cell(when, int(changes)), day)


# The price


@inner_kernel
def _possible(table: np.ndarray, state: int, gap: int) -> bool:
    """Whether a price can be `gap` ticks from its regular price in this state."""
    if gap == 0:
        return state == REGULAR
    return table[row.NOISE + state, column(gap)] > 0


@inner_kernel
def prices_of_run(
    runs: np.ndarray, t: int, table: np.ndarray, state: int, level: int, fresh: bool
) -> Part:
    """The chance of run t's prices: the regular price or noise, a new offer, or a spike."""
    regular = runs[level].tick
    if not _possible(table, state, runs[t].tick - regular):
        return 0.0, NO_CELLS
    if state == SALE:
        rows = row.DEPTH, row.OLD_OFFER, row.OFFER_DIGIT
        pull = pull_of_old_prices(runs, t, table, row.DEPTH, regular)
        chance, cells = price_set(runs, t, table, rows, regular, t, pull)
    else:
        strays = row.FRESH if fresh and state == REGULAR else row.NOISE + state
        chance, cells = _stray(table, strays, runs[t].tick - regular)
    return chance * _rest_of_run(runs, t, table, state, level), cells


@inner_kernel
def prices_in_same_sale(runs: np.ndarray, t: int, table: np.ndarray, old: int, level: int) -> Part:
    """The chance of run t's prices if a sale keeps its discount, from the `old` level to this."""
    change = runs[level].tick - runs[old].tick
    drift = runs[t].tick - runs[t - 1].tick - change
    exact = abs(drift) < FOLLOWS if change else runs[t].resumes
    chance, cells = _stray(table, row.DRIFT, 0 if exact else drift)
    if chance == 0 or not _possible(table, SALE, runs[t].tick - runs[level].tick):
        return 0.0, NO_CELLS
    return chance * _rest_of_run(runs, t, table, SALE, level), cells


@inner_kernel
def _stray(table: np.ndarray, histogram: int, gap: int) -> Part:
    """The chance of a price that is `gap` ticks from where it is meant to be."""
    if gap == 0:
        return table[histogram, EQUAL], (cell(histogram, EQUAL), NO_CELL, NO_CELL)
    chance = _density(table, histogram, gap) * RESOLUTION
    return chance, (cell(histogram, column(gap)), NO_CELL, NO_CELL)


# How a shop picks a price, whether regular or on offer


@inner_kernel
def price_set(
    runs: np.ndarray,
    t: int,
    table: np.ndarray,
    rows: tuple[int, int, int],
    origin: int,
    to: int,
    pull: float,
) -> Part:
    """The chance of setting the price of run `to`, as a move from `origin` ticks.

    A new price has a favourite last digit. Or the shop comes back to an old price, so a regular cut
    that is later undone is no miracle, and need not be a sale.
    """
    sizes, old_or_new, digits = rows
    move = runs[to].tick - origin
    chance, size = _density(table, sizes, move), cell(sizes, column(move))
    was_new = NO_CELL
    if pull > 0 and table[old_or_new, 1] > 0:
        charged = 0.0
        for earlier in range(max(t - MEMORY, 0), t - 1):
            if runs[earlier].tick == runs[to].tick:
                charged += _in_that_role(runs[earlier], sizes)
        if charged > 0:
            chance *= table[old_or_new, 1] * charged / (pull + 0.3)  # a remote price stays unlikely
            return chance, (size, cell(old_or_new, 1), NO_CELL)
        chance, was_new = chance * table[old_or_new, 0], cell(old_or_new, 0)
    fondness, digit = habit(table, digits, runs[to].digit, 10)
    return chance * RESOLUTION * fondness, (size, was_new, digit)


@inner_kernel
def pull_of_old_prices(
    runs: np.ndarray, t: int, table: np.ndarray, sizes: int, origin: int
) -> float:
    """The sum of the density of `sizes` over the old prices, as moves from `origin` ticks."""
    total = 0.0
    for earlier in range(max(t - MEMORY, 0), t - 1):
        move = runs[earlier].tick - origin
        if move:
            total += _in_that_role(runs[earlier], sizes) * _density(table, sizes, move)
    return total


@inner_kernel
def _in_that_role(run: np.record, sizes: int) -> float:
    """Old offers mostly come back as offers, and old regular prices as regular prices."""
    return 0.05 + 0.95 * (run.was_sale if sizes == row.DEPTH else 1 - run.was_sale)


@inner_kernel
def habit(table: np.ndarray, habits: int, value: int, choices: int) -> tuple[float, int]:
    """How much likelier than by chance a digit or a weekday is."""
    return (table[habits, value] * choices, cell(habits, value)) if value >= 0 else (1.0, NO_CELL)


# The rest of a run, in which nothing happens


@inner_kernel
def _rest_of_run(runs: np.ndarray, t: int, table: np.ndarray, state: int, level: int) -> float:
    """The chance of run t's further prices, over their chance as the exact regular price.

    Every path through the run shares that divisor, which keeps a long run from underflowing.
    """
    run, gap = runs[t], runs[t].tick - runs[level].tick
    if run.rows == 1:
        return 1.0
    if state == SPIKE:
        return 0.0
    exact, a_step = table[row.NOISE, EQUAL], 1.0
    if state == SALE:
        a_step = table[row.WITHIN, 0] / (table[REGULAR, REGULAR] * table[row.OUTSIDE, 0])
        a_price = table[row.DRIFT, EQUAL]
    else:
        a_price = min(LINGERS * _stray(table, row.NOISE, gap)[0], exact)
    logs = (run.end - run.start) * np.log(a_step) + (run.rows - 1) * np.log(a_price / exact)
    return np.exp(min(max(logs, -200.0), 200.0))


@inner_kernel
def count_rest_of_run(
    runs: np.ndarray, t: int, node: np.record, share: float, counts: np.ndarray
) -> None:
    """Count the cells behind `_rest_of_run`, for a node with this `share` of the posterior."""
    steps, prices = runs[t].end - runs[t].start, runs[t].rows - 1
    if node.state == SALE:
        counts[cell(row.MISSED, int(runs[t].label == row.UNFLAGGED))] += share
        counts[cell(row.WITHIN, 0)] += share * steps
        counts[cell(row.DRIFT, EQUAL)] += share * prices
    else:
        gap = runs[t].tick - runs[node.level].tick
        counts[cell(REGULAR, REGULAR)] += share * steps
        counts[cell(row.OUTSIDE, 0)] += share * steps
        counts[cell(row.NOISE, column(gap) if gap else EQUAL)] += share * prices


@inner_kernel
def cell(of_row: int, place: int) -> int:
    return of_row * COLUMNS + place


@inner_kernel
def _density(table: np.ndarray, histogram: int, ticks: int) -> float:
    place = column(ticks)
    return table[histogram, place] * PER_WIDTH[place]
