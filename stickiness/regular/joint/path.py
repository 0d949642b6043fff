"""From the joint model's probabilities to one path of regular prices."""

import numpy as np

from stickiness.regular.joint.levels import Lattice, Menu
from stickiness.regular.joint.rates import REGULAR
from stickiness.threads import kernel

SWITCH = 0.5  # a reported change must put this many more weeks right, in expectation


@kernel
def best_path(
    tick: np.ndarray,
    menu: Menu,
    lattice: Lattice,
    belief: np.ndarray,
    chances: np.ndarray,
    source: np.ndarray,
) -> None:
    """Choose the levels with the most weeks right in expectation, less `SWITCH` for each change.

    `source` gets, for each week, a week in which its regular price was charged.
    """
    first, level, before = lattice
    came_from, best = np.empty(len(level), np.int64), -1
    for t in range(len(tick)):
        leader, best = best, first[t]
        for i in range(first[t], first[t + 1]):
            stays = before[i] >= 0 and belief[before[i]] >= belief[leader] - SWITCH
            came_from[i] = before[i] if stays else leader
            if t:
                belief[i] += belief[came_from[i]] - (0.0 if stays else SWITCH)
            if belief[i] >= belief[best]:
                best = i
    end = len(tick)
    for t in range(end - 1, -1, -1):
        if t == 0 or came_from[best] != before[best]:
            source[t:end] = _charged(tick, menu.levels[level[best]], chances, t, end)
            end = t
        best = came_from[best]


@kernel
def _charged(tick: np.ndarray, level: int, chances: np.ndarray, start: int, end: int) -> int:
    """The week whose price stands for a spell: the level if it recurs, else the most central."""
    repeats, weight, total = 0, 0.0, 0.0
    for t in range(start, end):
        repeats += tick[t] == level
        weight += chances[t, REGULAR]
        total += chances[t, REGULAR] * tick[t]
    centre = total / weight
    if repeats > 1 or weight < 0.5:
        centre, start, end = level, start * (repeats > 0), len(tick)
    best = start
    for t in range(start, end):
        if abs(tick[t] - centre) < abs(tick[best] - centre):
            best = t
        if tick[best] == centre:
            break
    return best
