"""The regular prices that the joint model considers in each week of one series.

They are the prices that the series charges at about that time. This keeps the work linear in the
length of the series, and rules out a regular price that nobody is ever asked to pay.
"""

from typing import NamedTuple

import numpy as np

from stickiness.periods.statistics import ranked
from stickiness.regular.joint.rates import TICK
from stickiness.threads import kernel

MERGE = round(0.01 / TICK)  # a stray price this near a commoner one is not a level of its own
NEAR = round(0.02 / TICK)  # a price keeps the levels this near it in play
REACH = round(0.05 / TICK)  # prices this near each other compete for a stretch of the axis
UNSEEN = 20.0  # how many settings of a price that stretch reserves for prices never charged


class Menu(NamedTuple):
    """A series' prices. A *width* turns a density over log prices into a price's probability.

    Nearby prices share their stretch of the axis as in a Chinese restaurant process: in proportion
    to how often each was set afresh. So a favourite such as 1.99 is a likely sale price.
    """

    levels: np.ndarray  # the candidate regular prices in ticks, ascending
    room: np.ndarray  # each level's width as a new regular price, with the strays that it absorbs
    home: np.ndarray  # each week's level
    share: np.ndarray  # the share of that level's room that the week's price takes
    width: np.ndarray  # the width of the week's price as a temporary price
    firm: np.ndarray  # whether it repeats its level, or last week's price, exactly


class Lattice(NamedTuple):
    """Week t has nodes `first[t]:first[t + 1]`, one for each level in play."""

    first: np.ndarray
    level: np.ndarray
    before: np.ndarray  # the same level's node a week earlier, or -1


@kernel
def menu_of(tick: np.ndarray) -> Menu:
    """The menu of a series of log prices."""
    n = len(tick)
    value, count, points = np.empty(n, np.int64), np.zeros(n, np.int64), 0
    for each in ranked(tick):
        if points == 0 or each != value[points - 1]:
            value[points] = each
            points += 1
        count[points - 1] += 1
    point = np.empty(n, np.int64)  # each week's rank among the distinct prices
    runs = np.zeros(points, np.int64)  # how often each was set afresh
    for t in range(n):
        point[t] = np.searchsorted(value[:points], tick[t])
        runs[point[t]] += t == 0 or tick[t] != tick[t - 1]

    slot, support = np.empty(points), np.zeros(points, np.int64)
    low = 0
    for i in range(points):
        while value[i] - value[low] > REACH:
            low += 1
        j, rivals = low, UNSEEN
        while j < points and value[j] - value[i] <= REACH:
            rivals += runs[j]
            support[i] += count[j] * max(MERGE - abs(value[j] - value[i]), 0)
            j += 1
        slot[i] = 2 * REACH * TICK / rivals
        support[i] += count[i] * n * MERGE  # its own count first, its neighbours' to break ties

    owner = _absorb_strays(value[:points], count, runs, support)
    number, levels = np.empty(points, np.int64), 0
    for i in range(points):
        number[i] = levels
        levels += owner[i] == i
    menu = Menu(
        np.empty(levels, np.int64), np.zeros(levels),
        np.empty(n, np.int64), np.empty(n), np.empty(n), np.empty(n, np.bool_),
    )  # fmt: skip
    for i in range(points):
        menu.levels[number[owner[i]]] = value[owner[i]]
        menu.room[number[owner[i]]] += slot[i]
    for t in range(n):
        i = point[t]
        menu.home[t] = number[owner[i]]
        menu.share[t] = slot[i] / menu.room[menu.home[t]]
        menu.width[t] = slot[i] * runs[i]
        menu.firm[t] = (owner[i] == i and count[i] > 1) or (t > 0 and tick[t] == tick[t - 1])
    return menu


@kernel
def _absorb_strays(
    value: np.ndarray, count: np.ndarray, runs: np.ndarray, support: np.ndarray
) -> np.ndarray:
    """Each price's level. The best supported free price becomes one, and takes the strays near it.

    A stray is a price that is hardly ever charged two weeks running.
    """
    owner = np.full(len(value), -1)
    while True:
        best = -1
        for i in range(len(value)):
            if owner[i] < 0 and (best < 0 or support[i] >= support[best]):
                best = i
        if best < 0:
            return owner
        owner[best] = best
        for i in range(len(value)):
            near = owner[i] < 0 and abs(value[i] - value[best]) <= MERGE
            if near and 4 * runs[i] > 3 * count[i]:
                owner[i] = best


@kernel
def in_play(tick: np.ndarray, levels: np.ndarray, horizon: int) -> Lattice:
    """In each week, the levels near a price that is charged within `horizon` observations."""
    n = len(tick)
    first, level, before = np.zeros(n + 1, np.int64), np.empty(0, np.int64), np.empty(0, np.int64)
    for fill in range(2):  # count the nodes, then fill them in
        level, before = np.empty(first[n], np.int64), np.empty(first[n], np.int64)
        until, latest = np.full(len(levels), -n - horizon), np.full(len(levels), -1)
        node = 0
        for t in range(-horizon, n):
            for k in range(len(levels)):
                if t + horizon < n and abs(levels[k] - tick[t + horizon]) <= NEAR:
                    until[k] = t + 2 * horizon
                if 0 <= t <= until[k]:
                    if fill:
                        level[node], before[node] = k, latest[k]
                    latest[k] = node
                    node += 1
                else:
                    latest[k] = -1
            first[max(t + 1, 0)] = node
    return Lattice(first, level, before)
