"""The count probability as a table, for the millions of values that a fit needs.

For each count, log P(y) - y log δ is a cubic spline in asinh(μ/2), and in δ a polynomial, which is
kept as quadratic pieces. It is within 0.001 of the exact value, with errors of either sign that
come from the sum over y.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from stickiness.choice.model.arithmetic import clip, exp, fast_kernel, in_place, inlined, log
from stickiness.choice.model.probability import log_moment, log_total
from stickiness.panel.trips import MOST_TRIPS

POWERS, PIECES = 6, 8  # of the polynomial in the share
START, STEP, CELLS = -5.0, 0.08, 158  # locations from -148 to 2,080; flat beyond
LOWEST, HIGHEST = 2 * np.sinh(START + STEP * np.array([1e-6, CELLS - 1e-6]))
_SHARES = (1 - np.cos(np.pi * np.arange(POWERS) / (POWERS - 1))) / 2  # Chebyshev points
_GRID = np.meshgrid(2 * np.sinh(START + STEP * np.arange(CELLS + 1)), _SHARES, indexing="ij")
# A patch has 4 powers of the offset in a cell, by 3 of that in a piece. It is kept in two halves,
# since the compiler will read across no more than eight numbers at once.
_HALF = np.dtype([("terms", np.float32, 6)])
_BLOCK = 256  # values that are looked up together


class Table(NamedTuple):
    patches: np.ndarray  # by count, cell and piece; then the two halves
    starts: np.ndarray  # the first patch of each count from -1, whose patches are zero


class Desk(NamedTuple):
    """Room to look up several values at once."""

    places: np.ndarray  # of each value's patch, among those of its count
    parts: np.ndarray  # each share's offset in its piece
    halves: np.ndarray  # copies of the patches, side by side
    terms: np.ndarray  # the same memory, as numbers
    found: np.ndarray  # log P(y) - y log δ, and its derivatives in the share and the offset


def tabulate(counts: np.ndarray) -> Table:
    """The table for these counts."""
    seen = np.bincount(counts) > 0
    rows = [np.zeros((CELLS, PIECES, 4, 3)), *map(_coefficients, np.flatnonzero(seen).tolist())]
    patches = np.array(rows, np.float32).reshape(-1, 12).view(_HALF)
    return Table(patches, CELLS * PIECES * np.append(0, np.cumsum(seen)))


@cache
def _coefficients(count: int) -> np.ndarray:
    locations, shares = _GRID
    values = log_moment(count, shares, locations) - _log_totals()
    polynomials = np.linalg.solve(np.vander(_SHARES), values.T).T
    knots = np.linspace(0, 1, 3)
    shares = np.add.outer(range(PIECES), knots).ravel() / PIECES
    at_knots = polynomials @ np.vander(shares, POWERS).T
    pieces = at_knots.reshape(-1, PIECES, len(knots)) @ np.linalg.inv(np.vander(knots)).T
    return (
        scipy.interpolate.CubicSpline(np.arange(CELLS + 1), pieces).c.transpose(1, 2, 0, 3).copy()
    )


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
def new_desk(size: int) -> Desk:
    places, halves = np.empty(size, np.int32), np.empty((2, size), _HALF)
    return Desk(places, np.empty(size), halves, halves.view(np.float32), np.empty((3, size)))


@in_place
def look_up(
    table: Table,
    counts: np.ndarray,
    shares: np.ndarray,
    cells: np.ndarray,
    offsets: np.ndarray,
    desk: Desk,
) -> None:
    """Fill in `desk.found`. Only the copying goes one value at a time."""
    places, parts, halves, terms, found = desk
    for i in range(len(counts)):
        piece = np.int32(clip(shares[i] * PIECES, 0.0, PIECES - 0.5))
        places[i], parts[i] = cells[i] * PIECES + piece, shares[i] * PIECES - piece
    for i in range(len(counts)):
        patch = np.uint64(table.starts[np.uint16(counts[i] + 1)] + places[i])
        halves[0, i], halves[1, i] = table.patches[patch, 0], table.patches[patch, 1]
    for i in range(len(counts)):
        value = by_part = by_offset = 0.0
        for power in range(4):
            half, at = power // 2, 6 * i + 3 * (power % 2)
            square = terms[half, at] * parts[i]
            linear = square + terms[half, at + 1]
            by_offset = by_offset * offsets[i] + value
            value = value * offsets[i] + (linear * parts[i] + terms[half, at + 2])
            by_part = by_part * offsets[i] + (linear + square)
        found[0, i], found[1, i], found[2, i] = value, by_part * PIECES, by_offset


def log_probabilities(
    counts: np.ndarray, log_shares: np.ndarray, location: np.ndarray
) -> np.ndarray:
    """log P(y | δ, μ), for flat arrays."""
    return _log_probabilities(tabulate(counts), counts, log_shares, location)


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


@fast_kernel
def _log_probabilities(
    table: Table, counts: np.ndarray, log_shares: np.ndarray, location: np.ndarray
) -> np.ndarray:
    result, desk = np.empty(len(counts)), new_desk(_BLOCK)
    cells, offsets, shares = np.empty(_BLOCK, np.int32), np.empty(_BLOCK), np.empty(_BLOCK)
    for start in range(0, len(counts), _BLOCK):
        block = counts[start : start + _BLOCK]
        for i in range(len(block)):
            cells[i], offsets[i], _ = locate(location[start + i])
            shares[i] = exp(log_shares[start + i])
        look_up(table, block, shares, cells, offsets, desk)
        for i, count in enumerate(block):
            result[start + i] = desk.found[0, i] + (count * log_shares[start + i] if count else 0.0)
    return result
