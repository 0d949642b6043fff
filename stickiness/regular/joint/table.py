"""What the joint model learns: one table, each of whose rows is a probability distribution."""

import numpy as np

from stickiness.panel.calendars import Calendar
from stickiness.threads import inner_kernel

# States. Their rows hold the chance of each next state; that of SALE, once the sale has ended.
REGULAR, SALE, SPIKE = range(3)
# Rows of (no, yes). Does the regular price change outside a sale, within one, or as one ends?
OUTSIDE, WITHIN, AFTER = range(3, 6)
# Is a new regular price, or a sale price, one that the series has charged lately?
OLD_LEVEL, OLD_OFFER = range(6, 8)
# The last digit of a new regular price and of a new sale price.
LEVEL_DIGIT, OFFER_DIGIT = range(8, 10)
# In daily data, the weekday of a regular change and of a sale's start or end.
CHANGE_DAY, SALE_DAY = range(10, 12)
# Histograms of log differences: of a price from its regular price in each state, of a sale's
# discount from that of the step before, and of a regular price from the last one.
NOISE, DEPTH, HEIGHT, DRIFT, SIZE = range(12, 17)
LENGTH = 17  # of a sale, in weeks or in the data's longer steps
AGAIN = 18  # (no, yes): does a regular price change again after just one step?
FRESH = 19  # `NOISE` in the step of a regular change
MISSED = 20  # (no, yes): in data that flag their sales, does a sale lack its flag?
ROWS = 21

# What the data's labels say of a price, and the factor that each puts on the odds of a sale.
UNLABELLED, UNFLAGGED, FLAGGED, STATED = range(4)
LABEL_ODDS = np.array([1, 1, 1e6, 0.05])  # that of UNFLAGGED is learned, in MISSED

TICK = 1e-5  # log prices are whole numbers of ticks, so that equal prices are exactly equal
GRAIN = 250  # ticks: every bin's bound is a multiple of this
_PERCENT = [0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 11, 14, 18, 22, 27, 33, 40, 48, 58, 72, 100, 150, 300]
BOUNDS = np.array([0, *_PERCENT]) / 100
# A histogram's columns run from the largest fall, through "exactly equal", to the largest rise.
EQUAL = len(_PERCENT)
COLUMNS = 2 * EQUAL + 1
_MIDDLES = (BOUNDS[1:] + BOUNDS[:-1]) / 2
CENTRES = np.concatenate([-_MIDDLES[::-1], [0], _MIDDLES])
WIDTHS = np.concatenate([np.diff(BOUNDS)[::-1], [BOUNDS[1]], np.diff(BOUNDS)])
_BIN_OF_GRAIN = np.arange(1, EQUAL + 1).repeat(np.rint(np.diff(BOUNDS) / TICK / GRAIN).astype(int))

USUAL_SALE, LONGEST_SALE = 6, 13  # weeks at one price; between them, a sale grows less credible


@inner_kernel
def column(ticks: int) -> int:
    """The histogram column of a log difference. `EQUAL` is kept for exact repeats of a price."""
    away = _BIN_OF_GRAIN[min(max(abs(ticks) - 1, 0) // GRAIN, len(_BIN_OF_GRAIN) - 1)]
    return EQUAL + away if ticks > 0 else EQUAL - away


def length_columns(calendar: Calendar) -> np.ndarray:
    """The column of `LENGTH` for a sale of 0, 1, 2, … steps. Days are counted in whole weeks."""
    lengths = np.arange(calendar.steps(LONGEST_SALE) + 1)
    return np.rint(lengths / calendar.steps(1)).astype(np.int64)


def weeks_a_step(calendar: Calendar) -> float:
    return Calendar.named("week").per_year / calendar.per_year
