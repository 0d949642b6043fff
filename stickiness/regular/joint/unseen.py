"""Changes of regular price that no price shows.

A sale at either end of a series hides what the regular price did meanwhile. To hold it still there
would understate the frequency of change, and by much in a short panel.
"""

import numpy as np

from stickiness.regular.joint.table import CENTRES, OUTSIDE, SIZE
from stickiness.threads import kernel

HIDDEN = 0.97  # a price below this share of the regular one is no noisy reading of it


@kernel
def add_unseen_changes(
    start: int,
    stop: int,
    offsets: np.ndarray,
    price: np.ndarray,
    tables: np.ndarray,
    places: np.ndarray,
    seeds: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Let `paths` change at the usual rate in a series' last sale, and backwards in its first."""
    for i in range(start, stop):
        np.random.seed(seeds[i])
        rows, table = slice(offsets[i], offsets[i + 1]), tables[places[i]]
        for path in paths:
            for way in (1, -1):
                _move_on(price[rows][::way], path[rows][::way], table, way)


@kernel
def _move_on(price: np.ndarray, path: np.ndarray, table: np.ndarray, way: int) -> None:
    first = len(price)
    while first > 1 and price[first - 1] < HIDDEN * path[first - 1]:
        first -= 1
    for t in range(first, len(price)):
        if np.random.random() < table[OUTSIDE, 1]:
            size = CENTRES[np.searchsorted(table[SIZE].cumsum()[:-1], np.random.random())]
            if path[t] * np.exp(way * size) > price[t]:
                path[t:] *= np.exp(way * size)
