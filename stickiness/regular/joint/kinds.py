"""Kinds of series. Each kind has rates of its own, and its own first guess at them.

A shelf price, a noisy unit value and a price that wanders or climbs need different rates, and
expectation-maximisation finds them only from a nearby start. A series' prices show its kind.
"""

import numpy as np

from stickiness.periods.statistics import jitter, median
from stickiness.regular.joint.table import TICK
from stickiness.threads import kernel

CALM, BUSY, WANDERING, NOISY, DRIFTING, WILD = range(6)  # prices seldom recur in the last three
# Each kind's least first guess at the chance of a regular change in a step. It is high for noisy
# prices: learning can bring it down, but cannot find frequent changes that it takes for noise.
KINDS = {CALM: 0.0, BUSY: 0.2, WANDERING: 0.5, NOISY: 0.5, DRIFTING: 0.5, WILD: 0.9}
FEWEST_MOVES = 6  # a series with fewer is calm


@kernel
def kind_of(runs: np.ndarray) -> int:
    """A stretch's kind, from whether its moves last and how often its prices recur."""
    moves, rows = len(runs) - 1, runs["rows"].sum()
    if moves < FEWEST_MOVES:
        return CALM
    lasting = _variance_ratio(runs) - 0.5  # above zero, most moves last
    wanders = lasting > 3 / np.sqrt(moves)  # and that is not by chance
    repeats = rows - len(runs) + (runs["tick"][2:] == runs["tick"][:-2]).sum()
    if repeats > 0.2 * rows:
        if lasting <= 0 or moves <= 0.2 * rows:
            return CALM
        return WANDERING if wanders else BUSY
    if jitter(np.repeat(runs["tick"], runs["rows"]) * TICK) > 0.05:
        return WILD
    if not wanders:
        return NOISY
    return WANDERING if lasting > 1 else DRIFTING  # noise can pass for a walk, but not for a trend


@kernel
def _variance_ratio(runs: np.ndarray) -> float:
    """The mean square of four moves in a row, over four times that of one.

    It is 1 for a random walk, more in a trend, and under a half if moves are mostly undone. No
    move counts for more than the median one.
    """
    moves = np.diff(runs["tick"] * TICK)
    usual = median(np.abs(moves))
    moves = np.maximum(np.minimum(moves, usual), -usual)
    fours = moves[3:] + moves[2:-1] + moves[1:-2] + moves[:-3]
    return (fours**2).mean() / (4 * (moves**2).mean())
