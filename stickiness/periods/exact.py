"""Exact least-squares segmentation, by dynamic programming.

Both programs take runs: a value and the number of times that it repeats. The squared error is
concave in the place of a break inside a run, so no break is lost by looking only between runs.
Segments come back as edges: segment i is runs `edges[i]` up to `edges[i + 1]`.
"""

import numba
import numpy as np

from stickiness.threads import finite_kernel, kernel


@finite_kernel
def least_errors(values: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
    """E[k, t], the least squared error of the first t runs in at most k + 1 segments.

    E[k, t] = min over s of E[k − 1, s] + error(s, t) (Bellman 1961), in O(most × runs²).
    """
    size = len(values)
    weight, total, squares = _sums(values, counts)
    best = np.zeros((most, size + 1))
    errors = np.empty(size)
    for stop in range(1, size + 1):
        for start in range(stop):
            errors[start] = _error(weight, total, squares, start, stop)
        best[0, stop] = errors[0]
        for k in range(1, most):
            # Errors are never negative, so their bits sort as they do, and integers vectorise.
            least = np.float64(errors[0]).view(np.int64)
            for start in range(stop):
                least = min(least, np.float64(best[k - 1, start] + errors[start]).view(np.int64))
            best[k, stop] = np.int64(least).view(np.float64)
    return best


@kernel
def best_edges(
    values: np.ndarray, counts: np.ndarray, best: np.ndarray, segments: int
) -> np.ndarray:
    """The edges of the best split into at most `segments`, traced back through `least_errors`."""
    weight, total, squares = _sums(values, counts)
    edges = np.zeros(segments + 1, np.int64)
    edges[segments] = len(values)
    for k in range(segments - 1, 0, -1):
        least = np.inf
        for start in range(edges[k + 1]):
            error = best[k - 1, start] + _error(weight, total, squares, start, edges[k + 1])
            if error < least:
                least, edges[k] = error, start
        if edges[k] == 0:
            return edges[k:]
    return edges


@kernel
def penalised_edges(values: np.ndarray, counts: np.ndarray, penalty: float) -> np.ndarray:
    """The edges that minimise squared error + penalty × segments.

    For each mean that the last segment might have, one start is best. A start that is best for no
    mean can never win, and is dropped (functional pruning). Few are left, so the time is about
    linear, with or without breaks.
    """
    size = len(values)
    weight, total, squares = _sums(values, counts)
    best, previous = np.zeros(size + 1), np.zeros(size + 1, np.int64)
    # Start `owners[i]` is best for means from `bounds[i]` to `bounds[i + 1]`.
    owners, new_owners = np.zeros(2 * size + 3, np.int64), np.zeros(2 * size + 3, np.int64)
    bounds, new_bounds = np.full(2 * size + 4, -np.inf), np.full(2 * size + 4, -np.inf)
    pieces, bounds[1] = 1, np.inf
    for stop in range(1, size + 1):
        least = np.inf
        for start in owners[:pieces]:
            loss = best[start] + _error(weight, total, squares, start, stop)
            if loss < least or (loss == least and start < previous[stop]):
                least, previous[stop] = loss, start
        best[stop] = least + penalty

        # Each start keeps the means at which it beats a fresh segment, which takes the rest.
        kept = 0
        for i in range(pieces):
            start = owners[i]
            length = weight[stop] - weight[start]
            lead = best[stop] - best[start] - _error(weight, total, squares, start, stop)
            mean, radius = (total[stop] - total[start]) / length, np.sqrt(max(lead, 0) / length)
            low = min(max(mean - radius, bounds[i]), bounds[i + 1])
            high = min(max(mean + radius, bounds[i]), bounds[i + 1])
            for owner, bound in ((stop, low), (start, high), (stop, bounds[i + 1])):
                if bound > new_bounds[kept]:
                    if kept == 0 or new_owners[kept - 1] != owner:
                        kept += 1
                    new_owners[kept - 1], new_bounds[kept] = owner, bound
        owners, new_owners, bounds, new_bounds = new_owners, owners, new_bounds, bounds
        pieces = kept

    edges = [size]
    while edges[-1] > 0:
        edges.append(previous[edges[-1]])
    return np.array(edges[::-1])


@kernel
def capped_edges(values: np.ndarray, counts: np.ndarray, penalty: float, most: int) -> np.ndarray:
    """`penalised_edges` at the least penalty, from `penalty` up, that gives `most` or fewer.

    No other split into as many segments has a smaller error.
    """
    edges, too_low = penalised_edges(values, counts, penalty), penalty
    while len(edges) - 1 > most:
        too_low, penalty = penalty, 4 * penalty
        edges = penalised_edges(values, counts, penalty)
    while len(edges) - 1 < most and penalty > 1.01 * too_low:
        middle = np.sqrt(too_low * penalty)
        trial = penalised_edges(values, counts, middle)
        if len(trial) - 1 > most:
            too_low = middle
        else:
            edges, penalty = trial, middle
    return edges


@kernel
def _sums(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Running sums of 1, x and x², with x measured from the first value to keep its digits."""
    size = len(values) + 1
    weight, total, squares = np.zeros(size), np.zeros(size), np.zeros(size)
    for run in range(size - 1):
        value = values[run] - values[0]
        weight[run + 1] = weight[run] + counts[run]
        total[run + 1] = total[run] + counts[run] * value
        squares[run + 1] = squares[run] + counts[run] * value * value
    return weight, total, squares


@numba.njit(inline="always")
def _error(
    weight: np.ndarray, total: np.ndarray, squares: np.ndarray, start: int, stop: int
) -> float:
    change = total[stop] - total[start]
    return abs(squares[stop] - squares[start] - change * change / (weight[stop] - weight[start]))
