"""The count probability as a table, for the millions of values that a fit needs.

For each count, log P(y) - y log δ is a polynomial in δ and a cubic spline in asinh(μ/2). It is
within 0.001 of the exact value, with errors of either sign that come from the sum over y.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numba
import numpy as np
from scipy.interpolate import CubicSpline

from stickiness.choice.model.probability import log_moment, log_total
from stickiness.panel.trips import MOST_TRIPS
from stickiness.threads import compiler, kernel

POWERS = 6  # of the share
START, STEP, CELLS = -5.0, 0.08, 158  # locations from -148 to 2,080; flat beyond
_SHARES = (1 - np.cos(np.pi * np.arange(POWERS) / (POWERS - 1))) / 2  # Chebyshev points
_GRID = np.meshgrid(2 * np.sinh(START + STEP * np.arange(CELLS + 1)), _SHARES, indexing="ij")

# The sampler's inner loop gains a third from fused multiplies and reordered sums.
_FAST: Any = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp"}}
fast_kernel = compiler(**_FAST)
inlined = numba.njit(forceinline=True, **_FAST)


def tabulate(counts: Iterable[int]) -> np.ndarray:
    """Flat coefficients, by count, cell, power of the share and power of the offset in the cell."""
    return np.ravel([_coefficients(int(count)) for count in counts])


@cache
def _coefficients(count: int) -> np.ndarray:
    locations, shares = _GRID
    values = log_moment(count, shares, locations) - _log_totals()
    polynomials = np.linalg.solve(np.vander(_SHARES), values.T).T
    return CubicSpline(np.arange(CELLS + 1), polynomials).c.transpose(1, 2, 0).copy()


@cache
def _log_totals() -> np.ndarray:
    locations, shares = _GRID
    return log_total(shares.ravel(), locations.ravel()).reshape(shares.shape)


@inlined
def locate(location: float) -> tuple[int, float, float]:
    """A location's cell, its offset there, and the offset's derivative."""
    root = np.sqrt(location * location + 4)
    place = (np.log((location + root) / 2) - START) / STEP
    if 0 <= place < CELLS:
        return int(place), place - int(place), 1 / (STEP * root)
    return (CELLS - 1, 1.0, 0.0) if location > 0 else (0, 0.0, 0.0)


@inlined
def look_up(
    table: np.ndarray, row: int, cell: int, offset: float, share: float
) -> tuple[float, float, float]:
    """log P(y) - y log δ, and its derivatives in the share and the offset."""
    at = np.uint64((row * CELLS + cell) * POWERS * 4)
    a = b = c = d = by_share = 0.0
    for _ in range(POWERS):
        by_share = by_share * share + ((a * offset + b) * offset + c) * offset + d
        a = a * share + table[at]
        b = b * share + table[at + np.uint64(1)]
        c = c * share + table[at + np.uint64(2)]
        d = d * share + table[at + np.uint64(3)]
        at += np.uint64(4)
    value = ((a * offset + b) * offset + c) * offset + d
    return value, by_share, (3 * a * offset + 2 * b) * offset + c


def probabilities(count: int, share: np.ndarray, location: np.ndarray) -> np.ndarray:
    """P(count) at many shares and locations."""
    return _probabilities(_coefficients(count).ravel(), count, share, location)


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
def _probabilities(
    table: np.ndarray, count: int, share: np.ndarray, location: np.ndarray
) -> np.ndarray:
    result = np.empty(len(share))
    for r in range(len(share)):
        cell, offset, _ = locate(location[r])
        power = count * np.log(share[r]) if count else 0.0
        result[r] = np.exp(look_up(table, 0, cell, offset, share[r])[0] + power)
    return result
