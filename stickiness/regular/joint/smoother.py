"""The forward-backward pass of the joint model, over (regular price, state) in one series."""

import numpy as np

from stickiness.regular.joint.levels import NEAR, Lattice, Menu, in_play, menu_of
from stickiness.regular.joint.path import best_path
from stickiness.regular.joint.rates import (
    AWAY,
    BIN_OF_GRAIN,
    CHANGE,
    CHANGED,
    DRIFT,
    EQUAL,
    GRAIN,
    HELD,
    NOISE,
    REGULAR,
    SALE,
    SIZE,
    SPIKE,
    WIDTHS,
)
from stickiness.threads import kernel

FLOOR = 1e-12  # no price is impossible
NEGLIGIBLE = 1e-9  # a node this unlikely is passed over
PER_WIDTH = 1 / WIDTHS


@kernel
def column(ticks: int) -> int:
    """The histogram column of a log price difference. `EQUAL` is kept for exact repeats."""
    away = BIN_OF_GRAIN[min(max(abs(ticks) - 1, 0) // GRAIN, len(BIN_OF_GRAIN) - 1)]
    return EQUAL + away if ticks > 0 else EQUAL - away


@kernel
def part(c: int, width: float) -> float:
    """The share of a histogram column that a price of this width takes."""
    return min(width * PER_WIDTH[c], 1.0)


@kernel
def smooth(
    start: int,
    stop: int,
    offsets: np.ndarray,
    tick: np.ndarray,
    horizon: int,
    odds: np.ndarray,
    tables: np.ndarray,
    table_of: np.ndarray,
    counts: np.ndarray,
    chances: np.ndarray,
    source: np.ndarray,
) -> None:
    """Smooth each series i under `tables[table_of[i]]`, and put its expected counts in `counts[i]`.

    `odds` multiplies each row's odds of a sale and of a change. `chances` gets each row's
    probabilities of the three states and of a change, and `source` the row with its regular price.
    """
    for i in range(start, stop):
        rows = slice(offsets[i], offsets[i + 1])
        menu = menu_of(tick[rows])
        lattice = in_play(tick[rows], menu.levels, horizon)
        belief = forward_backward(
            tick[rows], menu, lattice, odds[rows], tables[table_of[i]], counts[i], chances[rows]
        )
        best_path(tick[rows], menu, lattice, belief, chances[rows], source[rows])


@kernel
def forward_backward(
    tick: np.ndarray,
    menu: Menu,
    lattice: Lattice,
    odds: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    chances: np.ndarray,
) -> np.ndarray:
    """The posterior probability of each node. Adds to `counts` and `chances`."""
    levels, room, home, share, width, firm = menu
    first, level, before = lattice
    n, nodes = len(tick), len(level)
    jump = np.empty((len(levels), len(levels)))  # the chance of level k, given a change from j
    for k in range(len(levels)):
        for j in range(len(levels)):
            c = column(levels[k] - levels[j])
            jump[k, j] = (table[SIZE, c] + FLOOR) * part(c, room[k]) * (j != k)

    # `kept` and `moved` hold the mass that reaches a node from each of last week's states, without
    # and with a change of regular price. `emit` is the chance of the week's price under each move;
    # an exact regular price adds `exact` to it, again without and with a change.
    alpha, kept, moved = np.zeros((nodes, 3)), np.zeros((nodes, 3)), np.zeros((nodes, 3))
    emit, exact, scale = np.zeros((nodes, 4)), np.zeros((nodes, 2)), np.zeros(n)
    gap, drift = np.empty(nodes, np.int64), np.full(n, EQUAL)
    for t in range(n):
        held = table[DRIFT, EQUAL] * (t > 0)
        if t and not _resumes(tick, t):
            drift[t] = column(tick[t] - tick[t - 1])
            held = table[DRIFT, drift[t]] * part(drift[t], width[t])
        for i in range(first[t], first[t + 1]):
            k = level[i]
            if t == 0:
                kept[i, REGULAR] = room[k]
            else:
                regular = sale = spike = 0.0
                for j in range(first[t - 1], first[t]):
                    chance = jump[k, level[j]]
                    regular += alpha[j, REGULAR] * chance
                    sale += alpha[j, SALE] * chance
                    spike += alpha[j, SPIKE] * chance
                boost = odds[t, 1] / scale[t - 1]
                moved[i, 0], moved[i, 1], moved[i, 2] = regular * boost, sale * boost, spike * boost
                if before[i] >= 0:
                    for state in range(3):
                        kept[i, state] = alpha[before[i], state] / scale[t - 1]
            c = gap[i] = column(tick[t] - levels[k])
            portion = part(c, width[t])
            if not (k == home[t] and firm[t]):
                emit[i, REGULAR] = table[NOISE, c] * portion
            emit[i, REGULAR] += FLOOR
            if k == home[t]:
                exact[i, 0] = table[NOISE, EQUAL] * (firm[t] if t else share[t])
                exact[i, 1] = table[NOISE, EQUAL] * share[t]
            if c > EQUAL:
                emit[i, SPIKE] = table[AWAY, c] * portion
            elif table[AWAY, c] > 0:
                emit[i, SALE] = table[AWAY, c] * portion * odds[t, 0]
                if t == 0:  # a series may open in the middle of a sale
                    emit[i, SALE] *= table[REGULAR, REGULAR] / table[SALE, REGULAR]
                emit[i, HELD] = held * odds[t, 0]
            for move in range(4):
                stay = change = 0.0
                for state in range(3):
                    stay += kept[i, state] * table[state, move]
                    change += moved[i, state] * table[state, move + CHANGED]
                mass = (stay + change) * emit[i, move]
                if move == REGULAR:
                    mass += stay * exact[i, 0] + change * exact[i, 1]
                alpha[i, SALE if move == HELD else move] += mass
                scale[t] += mass

    beta, belief = np.zeros((nodes, 3)), np.zeros(nodes)
    beta[first[n - 1] :] = 1.0
    back = np.empty(3)
    for t in range(n - 1, -1, -1):
        for i in range(first[t], first[t + 1]):
            posterior = 0.0
            for state in range(3):
                posterior += alpha[i, state] * beta[i, state]
            if posterior < NEGLIGIBLE * scale[t]:
                continue
            back[0] = back[1] = back[2] = 0.0
            for way in range(5):  # the four moves, then the exact regular price
                move = way % 4
                into = SALE if move == HELD else move
                if_kept = exact[i, 0] if way == 4 else emit[i, move]
                if_moved = exact[i, 1] if way == 4 else if_kept
                if if_moved == 0:
                    continue
                ahead, chance = beta[i, into] / scale[t], 0.0
                for state in range(3):
                    stay = table[state, move] * if_kept * ahead
                    change = table[state, move + CHANGED] * if_moved * ahead
                    if before[i] >= 0:
                        beta[before[i], state] += stay
                    back[state] += change * odds[t, 1]
                    stay, change = stay * kept[i, state], change * moved[i, state]
                    if t:
                        counts[state, move] += stay
                        counts[state, move + CHANGED] += change
                    chances[t, CHANGE] += change
                    chance += stay + change
                belief[i] += chance
                chances[t, into] += chance
                if way == 4:
                    counts[NOISE, EQUAL] += chance
                elif move == HELD:
                    counts[DRIFT, drift[t]] += chance
                elif move != REGULAR:
                    counts[AWAY, gap[i]] += chance
                elif table[NOISE, gap[i]] > 0:
                    counts[NOISE, gap[i]] += chance
            for j in range(first[max(t - 1, 0)], first[t]):
                chance, through = jump[level[i], level[j]], 0.0
                for state in range(3):
                    beta[j, state] += chance * back[state]
                    through += alpha[j, state] * back[state]
                if chance * through > 1e-6 * scale[t - 1]:
                    size = column(levels[level[i]] - levels[level[j]])
                    counts[SIZE, size] += chance * through / scale[t - 1]
    return belief


@kernel
def _resumes(tick: np.ndarray, t: int) -> bool:
    """Whether a price repeats the last one exactly, or one from just before a little noise."""
    for earlier in range(t - 1, max(t - 4, -1), -1):
        if tick[earlier] == tick[t] or abs(tick[earlier] - tick[t]) > NEAR:
            return tick[earlier] == tick[t]
    return False
