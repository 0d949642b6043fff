"""Small summaries of one series, for use inside kernels."""

import numpy as np

from stickiness.threads import kernel

ROUNDING = 1e-6  # prices that differ by a smaller share differ only in arithmetic


@kernel
def entropy(counts: np.ndarray) -> float:
    """−Σ p log₂ p, with p in proportion to `counts`. Zero if all are zero."""
    total, bits = counts.sum(), 0.0
    for count in counts:
        if count > 0:
            bits += count / total * np.log2(total / count)
    return bits


@kernel
def ranked(values: np.ndarray) -> np.ndarray:
    """A sorted copy. This Shell sort compiles in a tenth of the time of numba's own sort."""
    result, gap = values.copy(), len(values)
    while gap > 1:
        gap = gap // 4 | 1
        for t in range(gap, len(values)):
            value, place = result[t], t
            while place >= gap and result[place - gap] > value:
                result[place] = result[place - gap]
                place -= gap
            result[place] = value
    return result


@kernel
def median(values: np.ndarray) -> float:
    """The middle value, or the lower of the middle two; zero if there are none."""
    return ranked(values)[(len(values) - 1) // 2] if len(values) else 0.0


@kernel
def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value and length of each run. Of sorted values: the distinct ones and their counts."""
    levels, counts, found = np.empty(len(values)), np.zeros(len(values)), 0
    for value in values:
        if found == 0 or abs(value - levels[found - 1]) > ROUNDING * abs(value):
            levels[found] = value
            found += 1
        counts[found - 1] += 1
    return levels[:found], counts[:found]


@kernel
def jitter(logs: np.ndarray) -> float:
    """The standard deviation of noise in log prices, robust to steps, sales and alternation.

    It is the median distance to the nearer of the last two prices, which is 0.56 σ in normal noise.
    Distances over ten times the lower quartile are left out: among many sales they are no noise.
    """
    nearest = ranked(np.minimum(np.abs(logs[2:] - logs[1:-1]), np.abs(logs[2:] - logs[:-2])))
    if len(nearest) and nearest[len(nearest) // 4] > 0:
        nearest = nearest[: np.searchsorted(nearest, 10 * nearest[len(nearest) // 4])]
    return nearest[(len(nearest) - 1) // 2] / 0.56 if len(nearest) else 0.0


@kernel
def smallest_coin(prices: np.ndarray) -> float:
    """A series' "cent", in whatever unit it is quoted.

    It is the largest power of ten that divides every price. Unit values have none within five
    digits, and take the third digit of the median price.
    """
    leading = np.floor(np.log10(median(prices)) + ROUNDING)
    for digit in range(5):
        coin = 10.0 ** (leading - digit)
        if (np.abs(prices - coin * np.rint(prices / coin)) <= 1e-7 * prices).all():
            return coin
    return 10.0 ** (leading - 2)
