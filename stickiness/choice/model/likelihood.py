"""The log likelihood of every household's coefficients, from a table of the count probability.

For each count, log P(y) - y log δ is a cubic spline in asinh(μ/2), and in δ a polynomial, which is
kept as quadratic pieces. It is within 0.001 of the exact value, with errors of either sign that
come from the sum over y.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from stickiness.choice.model.arithmetic import clip, exp, fast_kernel, in_place, inlined, log
from stickiness.choice.model.design import Design, Rows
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


class Point(NamedTuple):
    """Coefficients, with the log likelihood and its gradient there; one column a household."""

    w: np.ndarray
    value: np.ndarray
    gradient: np.ndarray

    def where(self, keep: np.ndarray, other: "Point") -> "Point":
        """These columns for the households in `keep`, and `other`'s for the rest."""
        return Point(*(np.where(keep, a, b) for a, b in zip(self, other, strict=True)))


class Likelihood:
    """Π P(y | δ, μ) over rows if the design has `counts`, and otherwise the logit's Π δ^y.

    If each row's δ is `given`, w acts through the location μ alone.
    """

    def __init__(self, design: Design) -> None:
        self.design, self.given, rows = design, np.empty(0), design.rows
        store, trips = rows.store.astype(np.uint16), rows.trips.astype(np.uint16)  # less to read
        self._rows = rows._replace(x=rows.x.astype(np.float32), store=store, trips=trips)
        self._table = tabulate(rows.trips if design.counts else np.empty(0, int))

    def __call__(self, w: np.ndarray) -> Point:
        design = self.design
        value, slope = _evaluate(design.with_base(w.T), self._rows, self._table, self.given)
        slope = slope if design.counts else np.delete(slope, len(design.covariates), axis=0)
        return Point(np.ascontiguousarray(w), value, slope)

    def information(self, point: Point) -> np.ndarray:
        """Each household's observed information, from differences, without its negative part."""
        units = self.design.units
        steps, scale = np.diag(1e-5 * units)[:, :, None], np.outer(units, units)
        slopes = [(point.gradient - self(point.w + step).gradient) / step.sum() for step in steps]
        values, vectors = np.linalg.eigh(np.transpose(slopes) * scale)
        positive = (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT / scale
        return np.ascontiguousarray(positive.T)


@fast_kernel
def _evaluate(w: np.ndarray, rows: Rows, table: Table, given: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each household's value and gradient.

    Each pass is a loop of its own, so that most run on several numbers at once.
    """
    values, gradient, width = np.zeros(len(w)), np.zeros(w.shape), len(rows.x)
    most, free = np.diff(rows.first_row[rows.first_month]).max(), 0.0 if len(given) else 1.0
    utility, odds, pulls = np.empty(most), np.empty(most), np.empty(most)
    totals, scales, mu = np.empty(most), np.empty(most), np.empty(most)
    commons, places, stretches = np.empty(most), np.empty(most), np.empty(most)
    edges = np.empty(most + 1, np.uint64)  # of the household's months, among its rows
    for i in range(len(w)):
        first, months = rows.first_month[i], rows.first_month[i + 1] - rows.first_month[i]
        start, stop = rows.first_row[first], rows.first_row[first + months]
        store, trips, theta = rows.store[start:stop], rows.trips[start:stop], w[i, width:]
        top, value, by_theta = theta.max(), 0.0, gradient[i, width:]
        for m in range(months + 1):
            edges[m] = rows.first_row[first + m] - start
        for r in range(len(store)):
            utility[r] = theta[store[r]]
        for k in range(width):
            x, beta = rows.x[k, start:stop], w[i, k]
            for r in range(len(x)):
                utility[r] += beta * x[r]
        for r in range(len(store)):
            utility[r] = clip(utility[r], top - 500, top + 500)  # so that exp stays in range
            odds[r] = exp(utility[r] - top)
            pulls[r] = free * trips[r]  # ∂/∂ log δ
            value += pulls[r] * utility[r]
        for m in range(months):
            total = common = 0.0
            for r in range(edges[m], edges[m + 1]):
                total, common = total + odds[r], common - pulls[r]
            totals[m], commons[m] = total, common  # the last is ∂/∂μ, with V held still
        for m in range(months):
            mu[m], scales[m] = top + log(totals[m]), 1 / totals[m]
            value += commons[m] * mu[m]

        counted = months if len(table.starts) else 0
        for m in range(counted):
            places[m], stretches[m] = locate(mu[m])
        for m in range(counted):
            common = commons[m]
            for r in range(edges[m], edges[m + 1]):
                share = odds[r] * scales[m] if free else given[start + np.int64(r)]
                found, by_share, by_place = look_up(table, trips[r], share, places[m])
                value, pull = value + found, free * share * by_share
                pulls[r], common = pulls[r] + pull, common + by_place * stretches[m] - pull
            commons[m] = common

        for m in range(months):
            common = commons[m] * scales[m]
            for r in range(edges[m], edges[m + 1]):
                pulls[r] += odds[r] * common  # now ∂/∂V
                by_theta[store[r]] += pulls[r]
        for k in range(width):
            x, total = rows.x[k, start:stop], 0.0
            for r in range(len(x)):
                total += pulls[r] * x[r]
            gradient[i, k] = total
        values[i] = value
    return values, gradient.T.copy()
