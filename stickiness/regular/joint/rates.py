"""What the joint model learns: a few small tables of probabilities, and where they start.

A *table* is one array of seven rows, each a probability distribution. The first three give the
next move from each state. The others are histograms of log price differences, over `EDGES`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.panel.calendars import Calendar

# States. HELD is a way to reach SALE: a sale that goes on at last week's price.
REGULAR, SALE, SPIKE, HELD = range(4)
CHANGE = 3  # in a row of probabilities, that of a change follows those of the three states
# Rows 0 to 2 are the states; column `move + CHANGED` is a move with a new regular price.
CHANGED = 4
# NOISE: price less regular price. DRIFT: a held sale price less last week's. AWAY: the depth of a
# sale (below zero) or the height of a spike (above), each side summing to one. SIZE: a change.
NOISE, DRIFT, AWAY, SIZE = range(3, 7)

TICK = 1e-5  # log prices are whole numbers of ticks, so that equal prices are exactly equal
GRAIN = 250  # ticks: every edge is a multiple of this
_PERCENT = [0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 11, 14, 18, 22, 27, 33, 40, 48, 58, 72, 100, 150, 300]
EDGES = np.array([0, *_PERCENT]) / 100
# Columns run from the largest fall, through "exactly equal", to the largest rise.
EQUAL = len(_PERCENT)
_HALF = (EDGES[1:] + EDGES[:-1]) / 2
CENTRES = np.concatenate([-_HALF[::-1], [0], _HALF])
WIDTHS = np.concatenate([np.diff(EDGES)[::-1], [EDGES[1]], np.diff(EDGES)])
BIN_OF_GRAIN = np.repeat(
    np.arange(1, EQUAL + 1), np.round(np.diff(EDGES) / TICK / GRAIN).astype(int)
)

SMALLEST_SALE = 0.01
LARGEST_NOISE = 0.11


@dataclass(frozen=True, eq=False, repr=False)
class Rates:
    """What `learn_rates` found in a panel. Pass it to `regular_prices` as `rates=`."""

    table: np.ndarray
    unit: str
    series: int  # how many it was learned from

    def summary(self) -> pd.Series:
        """The main rates, in per cent."""
        moves = self.table[:NOISE, :CHANGED] + self.table[:NOISE, CHANGED : 2 * CHANGED]
        discounts = -np.expm1(CENTRES[:EQUAL])
        rates = {
            "Regular price changes, outside sales": self.table[REGULAR, CHANGED:].sum(),
            "A sale starts": moves[REGULAR, SALE],
            "A sale ends": moves[SALE, REGULAR] + moves[SALE, SPIKE],
            "A spike occurs": moves[REGULAR, SPIKE],
            "The regular price is charged exactly, outside sales": self.table[NOISE, EQUAL],
            "Mean discount": self.table[AWAY, :EQUAL] @ discounts,
        }
        return 100 * pd.Series(rates, name="Per cent")

    def __repr__(self) -> str:
        title = f"Rates a {self.unit}, in per cent, learned from {self.series:,} series"
        return f"{title}\n{self.summary().to_string(float_format='{:.1f}'.format)}"


def starting_table(calendar: Calendar) -> np.ndarray:
    """A vague first guess. A panel outweighs it quickly; a single short series leans on it."""
    weeks = Calendar.named("week").per_year / calendar.per_year
    change, start, end = -np.expm1(-np.array([0.03, 0.1, 0.5]) * weeks)
    start, end = min(start, 0.15), min(end, 0.7)
    moves = np.array(
        [
            [0.99 - start, start, 0.01, 0],
            [end, 0.25 * (0.99 - end), 0.01, 0.75 * (0.99 - end)],
            [1 - start, start, 0, 0],  # a high price that lasts is a regular price
        ]
    )
    table = np.zeros((SIZE + 1, len(CENTRES)))
    table[:NOISE, : 2 * CHANGED] = np.hstack([moves * (1 - change), moves * change])

    distance = np.abs(CENTRES)
    near = _tail(0.01) * (distance < LARGEST_NOISE)
    table[[NOISE, DRIFT]] = 0.2 * near / near.sum()
    table[[NOISE, DRIFT], EQUAL] = 0.8
    table[AWAY] = _tail(0.3) * np.minimum(distance / 0.1, 1) * (distance > SMALLEST_SALE)
    table[SIZE] = _tail(0.1)
    return normalised(table)


def updated(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    """The posterior mean of tables, given expected counts and `weight` prior counts a row."""
    counts = counts.copy()
    # Noise is as likely up as down. That is what tells it from a shallow sale.
    counts[..., NOISE:AWAY, :] = (counts[..., NOISE:AWAY, :] + counts[..., NOISE:AWAY, ::-1]) / 2
    counts += weight * prior
    # From the regular price, a change is as likely whatever the move. Left free, "a change and a
    # sale at once" would soak up any two regular changes in quick succession.
    kept, moved = counts[..., REGULAR, :CHANGED], counts[..., REGULAR, CHANGED : 2 * CHANGED]
    moves = kept + moved
    change = moved.sum(-1, keepdims=True) / moves.sum(-1, keepdims=True)
    kept[:], moved[:] = moves * (1 - change), moves * change
    return normalised(counts)


def normalised(table: np.ndarray) -> np.ndarray:
    """Scale each distribution in one table, or in a stack of them, to sum to one."""
    table = table / table.sum(-1, keepdims=True)
    for side in (table[..., AWAY, :EQUAL], table[..., AWAY, EQUAL:]):
        side /= side.sum(-1, keepdims=True)
    return table


def _tail(scale: float) -> np.ndarray:
    """A histogram that falls away from zero, with tails heavy enough for any outlier."""
    return WIDTHS * (CENTRES != 0) / (1 + (CENTRES / scale) ** 2 / 3) ** 2
