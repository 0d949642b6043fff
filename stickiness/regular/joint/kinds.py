"""Kinds of series. Each kind has rates of its own, and its own first guess at them.

A shelf price, a noisy unit value and a price that climbs every week need different rates, and
expectation-maximisation finds them only from a nearby start. A series' prices show its kind.
"""

import numpy as np

from stickiness.periods.statistics import jitter
from stickiness.regular.joint.table import TICK
from stickiness.threads import kernel

CALM, BUSY, TRENDING, NOISY, NOISIER, NOISIEST, WILD = range(7)
# Each kind's least first guess at the chance of a regular change in a step. It is high for noisy
# prices: learning can bring it down, but cannot find frequent changes that it takes for noise.
KINDS = {CALM: 0.0, BUSY: 0.2, TRENDING: 0.5, NOISY: 0.5, NOISIER: 0.5, NOISIEST: 0.5, WILD: 0.9}
FEWEST_MOVES = 6  # a series with fewer is calm


@kernel
def kind_of(runs: np.ndarray) -> int:
    """A stretch's kind, from how often its moves keep their direction and its prices recur."""
    moves, rows = len(runs) - 1, runs["rows"].sum()
    if moves < FEWEST_MOVES:
        return CALM
    onward, repeats, fresh = 0, rows - len(runs), 0
    for t in range(2, len(runs)):
        before, last, now = runs[t - 2].tick, runs[t - 1].tick, runs[t].tick
        onward += (now > last) == (last > before)
        repeats += now == before
        fresh += runs[t].level == t
    if onward > 0.75 * moves:
        return TRENDING
    if repeats > 0.2 * rows or _at_ceiling(runs) > 1 + 0.05 * rows:
        return BUSY if fresh > 0.25 * rows else CALM
    noise = jitter(np.repeat(runs["tick"], runs["rows"]) * TICK)
    return NOISY + (noise > 0.01) + (noise > 0.02) + (noise > 0.05)


@kernel
def _at_ceiling(runs: np.ndarray) -> int:
    """How often the highest price of the last dozen is charged again. Noise seldom does that."""
    ticks, count = runs["tick"], 0
    for t in range(1, len(runs)):
        ceiling = ticks[max(t - 12, 0) : t].max()
        if ticks[t] >= ceiling:
            count += runs[t].rows - (ticks[t] > ceiling)
    return count
