"""The logit: each store's share δ of a household's month, and the month's location μ."""

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, log, span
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
    """Each pass is a loop of its own, so that exp and log run on several numbers at once."""
    months = len(first_row) - 1
    log_shares, terms = np.empty(len(utility)), np.empty(len(utility))
    locations, totals = np.empty(months), np.empty(months)
    for m in range(months):
        top = -np.inf
        for r in span(first_row[m], first_row[m + 1]):
            top = max(top, utility[r])
        locations[m] = top
        for r in span(first_row[m], first_row[m + 1]):
            log_shares[r] = utility[r] - max(top, -1e300)
    for r in range(len(terms)):
        terms[r] = exp(log_shares[r])
    for m in range(months):
        total = 0.0
        for r in span(first_row[m], first_row[m + 1]):
            total += terms[r]
        totals[m] = total
    for m in range(months):
        totals[m] = log(totals[m])
        locations[m] += totals[m]
    for m in range(months):
        for r in span(first_row[m], first_row[m + 1]):
            log_shares[r] -= totals[m]
    return log_shares, locations
