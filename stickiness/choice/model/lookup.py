"""The count probability as a table, for the millions of values that a fit needs.

For each count, log P(y) - y log δ is a cubic spline in asinh(μ/2), and in δ a polynomial, which is
kept as quadratic pieces. It is within 0.001 of the exact value, with errors of either sign that
come from the sum over y.
"""

from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline

from stickiness.choice.model.arithmetic import clip, inlined, log
from stickiness.choice.model.probability import log_moment, log_total
from stickiness.panel.trips import MOST_TRIPS
from stickiness.threads import kernel

POWERS, PIECES = 6, 8  # of the polynomial in the share
START, STEP, CELLS = -5.0, 0.08, 158  # locations from -148 to 2,080; flat beyond
LOWEST, HIGHEST = 2 * np.sinh(START + STEP * np.array([1e-6, CELLS - 1e-6]))
_SHARES = (1 - np.cos(np.pi * np.arange(POWERS) / (POWERS - 1))) / 2  # Chebyshev points
_GRID = np.meshgrid(2 * np.sinh(START + STEP * np.arange(CELLS + 1)), _SHARES, indexing="ij")


def tabulate(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The table for these counts, and the row in it of each count up to the largest.

    It is flat: by row, cell, piece, power of the offset in the cell and power of that in the piece.
    """
    seen = np.bincount(counts) > 0
    return np.ravel([_coefficients(int(y)) for y in np.flatnonzero(seen)]), np.cumsum(seen) - 1


@cache
def _coefficients(count: int) -> np.ndarray:
    locations, shares = _GRID
    values = log_moment(count, shares, locations) - _log_totals()
    polynomials = np.linalg.solve(np.vander(_SHARES), values.T).T
    knots = np.linspace(0, 1, 3)
    shares = np.add.outer(range(PIECES), knots).ravel() / PIECES
    at_knots = polynomials @ np.vander(shares, POWERS).T
    pieces = at_knots.reshape(-1, PIECES, len(knots)) @ np.linalg.inv(np.vander(knots)).T
    return CubicSpline(np.arange(CELLS + 1), pieces).c.transpose(1, 2, 0, 3).copy()


@cache
def _log_totals() -> np.ndarray:
    locations, shares = _GRID
    return log_total(shares.ravel(), locations.ravel()).reshape(shares.shape)


@inlined
def locate(location: float) -> tuple[np.int32, float, float]:
    """A location's cell, its offset there, and the offset's derivative."""
    inside = clip(location, LOWEST, HIGHEST)
    root = np.sqrt(inside * inside + 4)
    place = (log((inside + root) / 2) - START) / STEP
    cell = np.int32(place)
    return cell, place - cell, 1 / (STEP * root) if inside == location else 0.0


@inlined
def look_up(
    table: np.ndarray, row: int, cell: np.int32, offset: float, share: float
) -> tuple[float, float, float]:
    """log P(y) - y log δ, and its derivatives in the share and the offset."""
    piece = np.int32(clip(share * PIECES, 0.0, PIECES - 0.5))
    start, part = ((row * CELLS + cell) * PIECES + piece) * 12, share * PIECES - piece
    value = by_part = by_offset = 0.0
    for power in range(4):
        at = np.uint64(start + 3 * power)
        square = table[at] * part
        linear = square + table[at + np.uint64(1)]
        by_offset = by_offset * offset + value
        value = value * offset + (linear * part + table[at + np.uint64(2)])
        by_part = by_part * offset + (linear + square)
    return value, by_part * PIECES, by_offset


def log_probabilities(
    counts: np.ndarray, log_shares: np.ndarray, location: np.ndarray
) -> np.ndarray:
    """log P(y | δ, μ), for flat arrays."""
    return _log_probabilities(*tabulate(counts), counts, log_shares, location)


def probabilities(count: int, share: np.ndarray, location: np.ndarray) -> np.ndarray:
    """P(count) at many shares and locations."""
    with np.errstate(divide="ignore"):
        return np.exp(log_probabilities(np.full(len(share), count), np.log(share), location))


def draw_counts(share: np.ndarray, location: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One count for each share and location, by inverting the distribution function."""
    left = rng.random(len(share))
    counts, active = np.zeros(len(share), int), np.arange(len(share))
    for count in range(MOST_TRIPS + 1):
        counts[active] = count
        chance = probabilities(count, share[active], location[active])
        left[active] -= chance
        # The table's values sum to one only nearly, so stop where the upper tail has run out.
        spent = (chance < 1e-5) & (count > share[active] * np.maximum(location[active], 0))
        if not len(active := active[(left[active] > 0) & ~spent]):
            break
    return counts


@kernel
def _log_probabilities(
    table: np.ndarray,
    table_row: np.ndarray,
    counts: np.ndarray,
    log_shares: np.ndarray,
    location: np.ndarray,
) -> np.ndarray:
    result = np.empty(len(counts))
    for r, count in enumerate(counts):
        cell, offset, _ = locate(location[r])
        power = count * log_shares[r] if count else 0.0
        result[r] = power + look_up(table, table_row[count], cell, offset, np.exp(log_shares[r]))[0]
    return result
