"""Stevens (2020): pricing regimes, found as breaks in the distribution of prices."""

from functools import cache

import numpy as np

from stickiness.periods.statistics import ranked, runs
from stickiness.threads import kernel

LONGEST_TEST = 260  # prices in one test, whose time grows as the square of their number


@kernel
def likeliest_break(price: np.ndarray) -> tuple[float, int]:
    """The test statistic, and how many prices come before the break.

    With D(k) the Kolmogorov-Smirnov distance between the first k of n prices and the rest, the
    statistic is √n max (k/n)(1 − k/n) D(k). The break is at the largest √(k(n − k)) D(k).
    """
    n = len(price)
    distance = np.zeros(n, np.int64)  # k (n − k) D(k)
    for j in range(n):
        seen = j - 1
        while seen >= 0 and price[seen] != price[j]:
            seen -= 1
        if seen < 0:
            total = below = 0
            for t in range(n):
                total += price[t] <= price[j]
            for k in range(1, n):
                below += price[k - 1] <= price[j]
                distance[k] = max(distance[k], abs(n * below - k * total))
    largest, best, place = 0, 0.0, 0
    for k in range(1, n):
        largest = max(largest, distance[k])
        if distance[k] ** 2 / (k * (n - k)) > best:
            best, place = distance[k] ** 2 / (k * (n - k)), k
    return largest / n**1.5, place


@cache
def critical_value(level: float) -> float:
    """The statistic that a share `level` of simulated regimes exceed, though they have no break.

    Each has 10 to 60 independent draws from 2 to 5 prices. The usual tables are for continuous
    data, and would seldom find a break among so few prices.
    """
    rng = np.random.default_rng(0)
    shapes = zip(rng.integers(2, 6, 4000), rng.integers(10, 61, 4000), strict=True)
    statistics = [likeliest_break(np.floor(menu * rng.random(n)))[0] for menu, n in shapes]
    return float(np.quantile(statistics, 1 - level))


@kernel
def regime_modes(
    spans: np.ndarray, price: np.ndarray, step: np.ndarray, week: int, critical: float
) -> None:
    """Split each series into regimes, and replace each price by the mode of its regime.

    The test takes prices to be independent draws, which those of one `week` are not. So it sees the
    first of each week, and a break is then dated back to the day on which that price was set.
    """
    for _, start, stop in spans:
        p, weeks = price[start:stop], (step[start:stop] - step[start]) // week
        tested = np.searchsorted(weeks, runs(weeks + 1.0)[0] - 1)
        breaks, low = _breaks(p[tested], critical), 0
        for k in range(1, len(tested) + 1):
            if k < len(tested) and not breaks[k]:
                continue
            high = tested[k] if k < len(tested) else len(p)
            while k < len(tested) and high - 1 > tested[k - 1] and p[high - 1] == p[high]:
                high -= 1
            values, counts = runs(ranked(p[low:high]))
            p[low:high] = values[::-1][np.argmax(counts[::-1])]
            low = high


@kernel
def _breaks(price: np.ndarray, critical: float) -> np.ndarray:
    """Whether each price opens a regime: split until no part has a break."""
    opens = np.zeros(len(price), np.bool_)
    low, ends = 0, [len(price)]  # a stack of parts still to test
    while ends:
        high = min(ends[-1], low + LONGEST_TEST)
        statistic, place = likeliest_break(price[low:high])
        if statistic > critical:
            ends.append(low + place)
            opens[low + place] = True
        else:
            low = low + LONGEST_TEST // 2 if high < ends[-1] else ends.pop()
    return opens
