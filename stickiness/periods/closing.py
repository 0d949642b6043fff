"""Fill a series' short dips: a rolling maximum, then a rolling minimum."""

import numpy as np

from stickiness.threads import finite_kernel


@finite_kernel
def closing(values: np.ndarray, step: np.ndarray, window: int) -> np.ndarray:
    """One series, with each dip shorter than `window` raised to the lower of its two sides.

    closed[t] = min over the windows that hold t of the highest value seen in the window.

    `step` is each value's place in the calendar. Windows lie inside the series, so a short dip at
    either end is filled too. A gap counts for at most a quarter of a window, so a sale beside a
    long gap is still a sale. Every result is one of `values`.
    """
    place = np.zeros(len(values), np.int64)
    for t in range(1, len(values)):
        place[t] = place[t - 1] + min(step[t] - step[t - 1], 1 + window // 4)
    span = place[-1] + 1
    window = min(window, span)
    spread = np.full(span, -np.inf)
    for t in range(len(values)):
        spread[place[t]] = values[t]

    highest = np.full(span - window + 1, -np.inf)  # of the window that starts here
    for shift in range(window):
        shifted = spread[shift:]
        for start in range(len(highest)):
            highest[start] = max(highest[start], shifted[start])
    lowest = np.full(span, np.inf)
    for shift in range(window):
        shifted = lowest[shift:]
        for start in range(len(highest)):
            shifted[start] = min(shifted[start], highest[start])
    return lowest[place]
