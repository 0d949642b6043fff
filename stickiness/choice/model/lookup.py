"""The count probability as a table, for the millions of values that a fit needs.

For each count, log P(y) - y log δ is a cubic spline in asinh(μ/2), and in δ a polynomial, which is
kept as quadratic pieces. It is within 0.001 of the exact value, with errors of either sign that
come from the sum over y.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from stickiness.choice.model.arithmetic import clip, fast_kernel, in_place, inlined, log
from stickiness.choice.model.probability import log_moment, log_total
from stickiness.panel.trips import MOST_TRIPS

POWERS, PIECES = 6, 8  # of the polynomial in the share
START, STEP, CELLS = -5.0, 0.08, 158  # locations from -148 to 2,080; flat beyond
LOWEST, HIGHEST = 2 * np.sinh(START + STEP * np.array([1e-6, CELLS - 1e-6]))
_SHARES = (1 - np.cos(np.pi * np.arange(POWERS) / (POWERS - 1))) / 2  # Chebyshev points
_GRID = np.meshgrid(2 * np.sinh(START + STEP * np.arange(CELLS + 1)), _SHARES, indexing="ij")
_PATCH = np.dtype([("terms", float, (4, 3))])  # powers of the offset in a cell, by those in a piece


class Table(NamedTuple):
    patches: np.ndarray  # by count, cell and piece
    starts: np.ndarray  # the first patch of each count


def tabulate(counts: np.ndarray) -> Table:
    """The table for these counts."""
    return _table(tuple(np.bincount(counts) > 0))


@lru_cache(maxsize=4)
def _table(seen: tuple[bool, ...]) -> Table:
    patches = np.array([_coefficients(count) for count in np.flatnonzero(seen).tolist()], order="C")
    return Table(patches.ravel().view(_PATCH), CELLS * PIECES * (np.cumsum(seen, dtype=int) - 1))


@cache
def _coefficients(count: int) -> np.ndarray:
    locations, shares = _GRID
    values = log_moment(count, shares, locations) - _log_totals()
    polynomials = np.linalg.solve(np.vander(_SHARES), values.T).T
    knots = np.linspace(0, 1, 3)
    shares = np.add.outer(range(PIECES), knots).ravel() / PIECES
    at_knots = polynomials @ np.vander(shares, POWERS).T
    pieces = at_knots.reshape(-1, PIECES, len(knots)) @ np.linalg.inv(np.vander(knots)).T
    return scipy.interpolate.CubicSpline(np.arange(CELLS + 1), pieces).c.transpose(1, 2, 0, 3)


@cache
def _log_totals() -> np.ndarray:
    locations, shares = _GRID
    return log_total(shares.ravel(), locations.ravel()).reshape(shares.shape)


@inlined
def locate(location: float) -> tuple[float, float]:
    """A location's place among the cells, and that place's derivative."""
    inside = clip(location, LOWEST, HIGHEST)
    root = np.sqrt(inside * inside + 4)
    place = (log((inside + root) / 2) - START) / STEP
    return place, 1 / (STEP * root) if inside == location else 0.0


@in_place
def look_up(table: Table, count: int, share: float, place: float) -> tuple[float, float, float]:
    """log P(y) - y log δ, and its derivatives in the share and the place."""
    cell, piece = np.int32(place), np.int32(clip(share * PIECES, 0.0, PIECES - 0.5))
    terms = table.patches[np.uint64(table.starts[count] + cell * PIECES + piece)].terms
    offset, part = place - cell, share * PIECES - piece
    value = by_part = by_offset = 0.0
    for power in range(4):
        square = terms[power, 0] * part
        linear = square + terms[power, 1]
        by_offset = by_offset * offset + value
        value = value * offset + (linear * part + terms[power, 2])
        by_part = by_part * offset + (linear + square)
    return value, by_part * PIECES, by_offset


def log_probabilities(counts: np.ndarray | int, shares: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """log P(y | δ, μ), for flat arrays. The count may be one number."""
    counts = np.full(len(shares), counts)
    return _looked_up(tabulate(counts), counts, shares, mu) + scipy.special.xlogy(counts, shares)


def draw_counts(share: np.ndarray, location: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One count for each share and location, by inverting the distribution function."""
    left = rng.random(len(share))
    counts, active = np.zeros(len(share), int), np.arange(len(share))
    for count in range(MOST_TRIPS + 1):
        counts[active] = count
        chance = np.exp(log_probabilities(count, share[active], location[active]))
        left[active] -= chance
        # The table's values sum to one only nearly, so stop where the upper tail has run out.
        spent = (chance < 1e-5) & (count > share[active] * np.maximum(location[active], 0))
        if not len(active := active[(left[active] > 0) & ~spent]):
            break
    return counts


@fast_kernel
def _looked_up(table: Table, counts: np.ndarray, shares: np.ndarray, mu: np.ndarray) -> np.ndarray:
    found = np.empty(len(mu))
    for i in range(len(mu)):
        found[i] = look_up(table, counts[i], shares[i], locate(mu[i])[0])[0]
    return found
