"""The logit: each store's share δ of a household's month, and the month's location μ."""

import numpy as np

from stickiness.choice.model.arithmetic import fast_kernel, span
from stickiness.choice.model.design import Rows


def utilities(rows: Rows, w: np.ndarray, counts: bool) -> np.ndarray:
    """V for each row, from a row of w for each household. Without `counts` store 0 is the base."""
    effects = np.pad(w[:, rows.x.shape[1] :], [(0, 0), (0 if counts else 1, 0)])
    edges = rows.first_row[rows.first_month]
    return _utilities(np.ascontiguousarray(w), effects, rows.x, rows.store, edges)


def logit(rows: Rows, utility: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """log δ = V - μ for each row, and μ = log Σ exp V for each month. V may be -∞."""
    return _logit(utility, rows.first_row)


def shares(rows: Rows, w: np.ndarray, counts: bool) -> tuple[np.ndarray, np.ndarray]:
    """log δ and μ under these coefficients."""
    return logit(rows, utilities(rows, w, counts))


@fast_kernel
def _utilities(
    w: np.ndarray, effects: np.ndarray, x: np.ndarray, store: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    utility = np.empty(len(x))
    for i in range(len(w)):
        for r in span(edges[i], edges[i + 1]):
            utility[r] = effects[i, store[r]]
        for k in range(x.shape[1]):
            for r in span(edges[i], edges[i + 1]):
                utility[r] += w[i, k] * x[r, k]
    return utility


@fast_kernel
def _logit(utility: np.ndarray, first_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    log_shares, locations = np.full(len(utility), -np.inf), np.empty(len(first_row) - 1)
    for m in range(len(locations)):
        top, total = -np.inf, 0.0
        for r in span(first_row[m], first_row[m + 1]):
            top = max(top, utility[r])
        locations[m] = top
        if top > -np.inf:
            for r in span(first_row[m], first_row[m + 1]):
                total += np.exp(utility[r] - top)
            locations[m] += np.log(total)
            for r in span(first_row[m], first_row[m + 1]):
                log_shares[r] = utility[r] - locations[m]
    return log_shares, locations
