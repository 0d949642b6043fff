"""What the joint model believes before it sees any prices, and how counts change its mind."""

from collections.abc import Collection

import numpy as np

from stickiness.panel.calendars import Calendar
from stickiness.regular.joint import table as row
from stickiness.regular.joint.runs import CALM, DRIFTING, KINDS, NOISY, WANDERING
from stickiness.regular.joint.table import CENTRES, COLUMNS, EQUAL, REGULAR, SALE, SPIKE

SMALLEST_SALE, LARGEST_NOISE = 0.01, 0.11
SMALLEST_IN_A_WALK = 0.06  # a price that wanders makes shallower dips by chance
BLUR = 3  # noise in most steps hides changes of up to this many times its mean size
BRIEF = 6  # steps: under such noise, a price that lasts no longer is seldom charged exactly
STRAYS = [row.NOISE, row.FRESH, row.DRIFT]
EACH_STEP = [REGULAR, row.OUTSIDE, row.WITHIN, row.NOISE, row.DRIFT]


def first_guess(calendar: Calendar, kind: int, without: Collection[str]) -> np.ndarray:
    """A vague table. A panel outweighs it quickly; a single short series leans on it.

    Whatever is zero here stays zero.
    """
    weeks = row.weeks_a_step(calendar)
    change, start = max(-np.expm1(-0.03 * weeks), KINDS[kind]), min(0.08 * weeks, 0.15)
    spike = 0 if "spikes" in without else 0.005 * min(weeks, 1)
    table = np.zeros((row.ROWS, COLUMNS))
    table[REGULAR, :3] = 1 - start, start, spike
    table[SALE, :3] = 1, 0.15, spike
    table[SPIKE, :3] = 1 - start, start, 0  # a high price that lasts is a regular price
    table[[row.OUTSIDE, row.WITHIN, row.AGAIN], :2] = 1 - change, change
    table[row.AFTER, :2] = 1 - max(change, 0.1), max(change, 0.1)
    table[row.OLD_LEVEL, :2] = (1, 0) if "memory" in without else (0.7, 0.3)
    table[row.OLD_OFFER, :2] = (1, 0) if "memory" in without else (0.5, 0.5)
    table[row.MISSED, :2] = 0.95, 0.05
    table[[row.LEVEL_DIGIT, row.OFFER_DIGIT], :10] = 1
    table[[row.CHANGE_DAY, row.SALE_DAY], :7] = 1

    distance = np.abs(CENTRES)
    table[STRAYS, EQUAL] = 0.8
    if kind not in (WANDERING, DRIFTING) and "noise" not in without:
        near = _bell(0.005) * (distance < LARGEST_NOISE)
        table[STRAYS] += 0.2 * min(weeks, 1) * near / near.sum()
    smallest = SMALLEST_SALE if kind in (CALM, NOISY) else SMALLEST_IN_A_WALK
    away = _bell(0.3) * np.minimum(distance / 0.1, 1) * (distance > smallest)
    table[row.DEPTH], table[row.HEIGHT] = away * (CENTRES < 0), away * (CENTRES > 0)
    table[row.SIZE] = _bell(0.1)
    lengths = np.unique(row.length_columns(calendar)[1:])
    table[row.LENGTH, lengths] = _credible(calendar)[lengths] / np.maximum(lengths, 1)
    return _normalised(table)


def updated(
    counts: np.ndarray,
    prior: np.ndarray,
    events: float,
    calendar: Calendar,
    without: Collection[str],
) -> np.ndarray:
    """The posterior mean of tables, given expected counts and a prior worth so many `events`."""
    counts = counts * (prior > 0)
    counts[..., row.LENGTH, :] *= _credible(calendar)
    # One odd dip must not vouch for itself, so a length or depth counts in full only if it recurs.
    sales = counts[..., [row.LENGTH, row.DEPTH], :]
    counts[..., [row.LENGTH, row.DEPTH], :] = sales * sales / (sales + 2)
    # Long sales are few, so each length from three up shares a quarter with either neighbour.
    long_sales = counts[..., row.LENGTH, 3 : row.length_columns(calendar)[-1] + 1]
    shared = np.diff(long_sales) / 4
    long_sales[..., :-1] += shared
    long_sales[..., 1:] -= shared
    # Noise is as likely up as down. That tells it from a shallow sale, and from a steady climb.
    strays = counts[..., STRAYS, :]
    counts[..., STRAYS, :] = (strays + strays[..., ::-1]) / 2

    weight = np.full((row.ROWS, 1), float(events))
    weight[EACH_STEP] *= 3 * calendar.steps(1)  # an event in about three weeks
    weight[[row.SIZE, row.HEIGHT]] *= 3  # these are few; a misread one would vouch for itself
    counts += weight * prior
    _allow_for_blur(counts)
    # At least half of sales end at the regular price, or all but the top of noise would be sales.
    counts[..., SALE, SALE] = np.minimum(counts[..., SALE, SALE], counts[..., SALE, REGULAR])
    if "lengths" in without:
        counts[..., row.LENGTH, :] = _geometric(counts[..., row.LENGTH, :])
    return _normalised(counts)


def _allow_for_blur(counts: np.ndarray) -> None:
    """Mend the counts of tables whose prices stray in most steps.

    There the smallest changes cannot be counted, so they are taken to be as dense as the next
    smallest. A sale price strays like any other. And the first reading of a brief regular price has
    to stand for it, so `FRESH` is exact as often as prices are brief. Elsewhere it is just noise.
    """
    noise, sizes = _normalised(counts[..., row.NOISE, :]), counts[..., row.SIZE, :]
    blurred, distance = noise[..., [EQUAL]] < 0.5, np.abs(CENTRES)
    reach = BLUR * (noise @ distance)[..., None] / (1 - noise[..., [EQUAL]]).clip(0.5)
    next_up = (reach <= distance) & (distance < 2 * reach)
    density = np.vecdot(sizes, next_up) / (next_up @ row.WIDTHS).clip(row.TICK)
    small = blurred & (distance > 0) & (distance < reach)
    np.copyto(sizes, density[..., None] * row.WIDTHS, where=small)
    np.copyto(counts[..., row.DRIFT, :], noise, where=blurred)
    brief = blurred * (1 - _normalised(counts[..., row.OUTSIDE, :])[..., [0]] ** BRIEF)
    counts[..., row.FRESH, :] = (1 - brief) * noise + brief * (CENTRES == 0)


def _credible(calendar: Calendar) -> np.ndarray:
    """For each column of `LENGTH`, how far a dip of that length counts as a lesson about sales.

    Prices alone cannot tell a long sale from a regular cut that is later undone. Left to itself,
    the model would learn ever longer sales, since they explain an exact return.
    """
    weeks = np.arange(COLUMNS) * max(row.weeks_a_step(calendar), 1)
    return np.exp(-np.maximum(weeks - row.USUAL_SALE, 0) / 3)


def _geometric(counts: np.ndarray) -> np.ndarray:
    """Lengths with about the same mean, and a constant chance of ending."""
    rank = np.maximum((counts > 0).cumsum(axis=-1), 1)
    mean = (_normalised(counts) * rank).sum(axis=-1, keepdims=True)
    return (counts > 0) * (1 - 1 / mean) ** (rank - 1)


def _bell(scale: float) -> np.ndarray:
    """A histogram that falls away from zero, with tails heavy enough for any outlier."""
    return row.WIDTHS * (CENTRES != 0) / (1 + (CENTRES / scale) ** 2 / 3) ** 2


def _normalised(tables: np.ndarray) -> np.ndarray:
    return tables / tables.sum(axis=-1, keepdims=True)
