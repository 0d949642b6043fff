"""Changes of regular price that no price shows, added to the drawn paths.

The lattice knows only regular prices that were charged. But a sale hides what the regular price did
meanwhile: at either end of a series it may have changed, and elsewhere it may have changed twice.
To leave those out would understate the frequency of change, and the hazard of a young price.
"""

import numpy as np

from stickiness.regular.joint.table import AGAIN, CENTRES, OUTSIDE, SIZE
from stickiness.threads import kernel

HIDDEN = 0.97  # a price below this share of the regular one is no noisy reading of it


@kernel
def add_unseen_changes(
    spans: np.ndarray,
    price: np.ndarray,
    tables: np.ndarray,
    places: np.ndarray,
    seeds: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Go through each path forwards and backwards."""
    for i, start, stop in spans:
        np.random.seed(seeds[i])
        rows, table = slice(start, stop), tables[places[i]]
        for path in paths:
            for way in (1, -1):
                _split_changes(price[rows][::way], path[rows][::way], table[AGAIN, 1])
            for way in (1, -1):
                _move_on(price[rows][::way], path[rows][::way], table, way)


@kernel
def _split_changes(price: np.ndarray, path: np.ndarray, hazard: float) -> None:
    """Let a change that a sale hides be made in several steps.

    If the price changed in at least one of two steps, it did in both with chance h / (2 − h).
    """
    end = 0
    for t in range(1, len(price)):
        if t > end and path[t] != path[t - 1]:
            end, new = t, path[t]
            while end + 1 < len(price) and price[end] < HIDDEN * new and path[end + 1] == new:
                end += 1
            for again in range(end, t, -1):
                if np.random.random() < hazard / (2 - hazard):
                    path[t:again] = path[t - 1] * (path[t] / path[t - 1]) ** np.random.random()


@kernel
def _move_on(price: np.ndarray, path: np.ndarray, table: np.ndarray, way: int) -> None:
    """Let the path change at the usual rate in a sale that ends the series."""
    first = len(price)
    while first > 1 and price[first - 1] < HIDDEN * path[first - 1]:
        first -= 1
    for t in range(first, len(price)):
        if np.random.random() < table[OUTSIDE, 1]:
            size = CENTRES[np.searchsorted(table[SIZE].cumsum()[:-1], np.random.random())]
            if path[t] * np.exp(way * size) > price[t]:
                path[t:] *= np.exp(way * size)
