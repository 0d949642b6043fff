"""The log likelihood of every household's coefficients, and its gradient."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.design import Rows
from stickiness.choice.model.lookup import fast_kernel, inlined, locate, look_up, tabulate

_NONE = np.empty(0)


class Point(NamedTuple):
    """Coefficients, with the log likelihood and its gradient there; one row a household."""

    w: np.ndarray
    value: np.ndarray
    gradient: np.ndarray

    def where(self, keep: np.ndarray, other: "Point") -> "Point":
        """These rows for the households in `keep`, and `other`'s for the rest."""
        return Point(*(np.where(keep, a.T, b.T).T.copy() for a, b in zip(self, other, strict=True)))


class Likelihood:
    """Π P(y | δ, μ) over rows if `counts`, and otherwise the logit's Π δ^y.

    If `log_shares` is set, δ comes from there, and w acts through the location μ alone.
    """

    def __init__(self, rows: Rows, counts: bool) -> None:
        self.rows, self.log_shares = rows, _NONE
        distinct, self._table_row = np.unique(rows.trips, return_inverse=True)
        self._table = tabulate(distinct) if counts else _NONE
        self._base = 0 if counts else 1
        self._owner, self._scratch = rows.owner, np.empty((2, len(rows.x)))

    def __call__(self, w: np.ndarray) -> Point:
        return self.by_month(w)[0]

    def by_month(self, w: np.ndarray) -> tuple[Point, np.ndarray]:
        """The point, and the log likelihood of each month."""
        rows, table = self.rows, (self._table, self._table_row, self.log_shares)
        gaps, weights = self._scratch
        tops = _utilities(w, self._base, *rows, gaps)
        np.exp(gaps, weights)  # numpy's is vectorised, and numba's is not
        months = _by_month(gaps, tops, weights, rows.trips, rows.first_row, *table)
        gradient = _gradient(gaps, w.shape[1], self._base, *rows)
        return Point(w, np.bincount(self._owner, months, len(w)), gradient), months

    def information(self, point: Point, units: np.ndarray) -> np.ndarray:
        """Each household's observed information, from differences, without its negative part."""
        steps = np.diag(1e-5 * units)
        slopes = [(point.gradient - self(point.w + step).gradient) / step.sum() for step in steps]
        scale = np.outer(units, units)
        values, vectors = np.linalg.eigh(np.stack(slopes, axis=1) * scale)
        return (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT / scale


def shares(rows: Rows, w: np.ndarray, counts: bool) -> tuple[np.ndarray, np.ndarray]:
    """log δ for each row, and μ = log Σ exp V for each month."""
    tops = _utilities(w, 0 if counts else 1, *rows, gaps := np.empty(len(rows.x)))
    logs = np.log(np.add.reduceat(np.exp(gaps), rows.first_row[:-1]))
    return gaps - logs[rows.month], tops + logs


@inlined
def _span(edges: np.ndarray, first: int, last: int) -> range:
    """From one edge to another. Unsigned indices spare the check for negative ones."""
    return range(np.uint64(edges[first]), np.uint64(edges[last]))


@fast_kernel
def _utilities(
    w: np.ndarray,
    base: int,
    x: np.ndarray,
    store: np.ndarray,
    trips: np.ndarray,
    first_row: np.ndarray,
    first_month: np.ndarray,
    gaps: np.ndarray,
) -> np.ndarray:
    """Each month's largest V. `gaps` gets each V less that."""
    tops, width = np.empty(len(first_row) - 1), x.shape[1]
    effects = np.zeros(w.shape[1] - width + base)
    for i in range(len(w)):
        for j in range(base, len(effects)):
            effects[j] = w[i, width + j - base]
        for r in _span(first_row, first_month[i], first_month[i + 1]):
            gaps[r] = effects[np.uint64(store[r])]
        for k in range(width):
            for r in _span(first_row, first_month[i], first_month[i + 1]):
                gaps[r] += w[i, k] * x[r, k]
        for m in range(first_month[i], first_month[i + 1]):
            top = -1e300
            for r in _span(first_row, m, m + 1):
                top = max(top, gaps[r])
            for r in _span(first_row, m, m + 1):
                gaps[r] -= top
            tops[m] = top
    return tops


@fast_kernel
def _by_month(
    gaps: np.ndarray,
    tops: np.ndarray,
    weights: np.ndarray,
    trips: np.ndarray,
    first_row: np.ndarray,
    table: np.ndarray,
    table_row: np.ndarray,
    given: np.ndarray,
) -> np.ndarray:
    """Each month's log likelihood. `weights` is exp(`gaps`), and `gaps` becomes ∂/∂V."""
    values = np.empty(len(tops))
    for m in range(len(tops)):
        total = 0.0
        for r in _span(first_row, m, m + 1):
            total += weights[r]
        log_total, scale = np.log(total), 1 / total
        cell, offset, stretch = locate(tops[m] + log_total) if len(table) else (0, 0.0, 0.0)
        # pull is ∂/∂ log δ, and common is ∂/∂μ with V held still.
        value = common = 0.0
        for r in _span(first_row, m, m + 1):
            value += trips[r] * (given[r] if len(given) else gaps[r] - log_total)
            pull = float(trips[r])
            if len(table):
                delta = np.exp(given[r]) if len(given) else weights[r] * scale
                rest, by_share, by_offset = look_up(table, table_row[r], cell, offset, delta)
                value += rest
                common += by_offset * stretch
                pull = 0.0 if len(given) else pull + delta * by_share
            gaps[r] = pull
            common -= pull
        for r in _span(first_row, m, m + 1):
            gaps[r] += weights[r] * scale * common
        values[m] = value
    return values


@fast_kernel
def _gradient(
    slopes: np.ndarray,
    size: int,
    base: int,
    x: np.ndarray,
    store: np.ndarray,
    trips: np.ndarray,
    first_row: np.ndarray,
    first_month: np.ndarray,
) -> np.ndarray:
    """From ∂/∂V to each household's ∂/∂w."""
    gradient, width = np.zeros((len(first_month) - 1, size)), x.shape[1]
    for i in range(len(gradient)):
        for k in range(width):
            total = 0.0
            for r in _span(first_row, first_month[i], first_month[i + 1]):
                total += slopes[r] * x[r, k]
            gradient[i, k] = total
        for r in _span(first_row, first_month[i], first_month[i + 1]):
            if store[r] >= base:
                gradient[i, np.uint64(width + store[r] - base)] += slopes[r]
    return gradient
