"""The published filters, which find regular prices by a fixed rule.

Most take one series' prices `p`, and fill its regular prices `r`. Windows are measured on the
calendar (`step`), so a gap shortens a window and never stretches it. Of equally common prices, the
mode is the highest.
"""

from functools import cache

import numpy as np

from stickiness.periods.closing import closing
from stickiness.periods.statistics import ranked, runs
from stickiness.threads import kernel

RESTLESS = 3  # Nakamura and Steinsson's K: this many prices in quick succession are all regular
type Setting = tuple[str, int, int]  # the method, its window, and the horizon of filter A
LONGEST_TEST = 260  # prices in one test, whose time grows as the square of their number


@kernel
def mode(price: np.ndarray, low: int, high: int) -> float:
    """The commonest of `price[low:high]`."""
    best, most = price[low], 0
    for t in range(low, high):
        if t == low or (price[t] != price[t - 1] and price[t] != best):
            count = 0
            for other in price[t:high]:
                count += other == price[t]
            if count > most or (count == most and price[t] > best):
                best, most = price[t], count
    return best


@kernel
def running_mode(price: np.ndarray, step: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The mode of the prices within `reach` steps of each, and (its count, the window's)."""
    n = len(price)
    modal, counts = np.empty(n), np.empty((n, 2), np.int64)
    low = high = count = 0
    best = price[0]
    for t in range(n):
        while high < n and step[high] <= step[t] + reach:
            count += price[high] == best
            high += 1
        while step[low] < step[t] - reach:
            count -= price[low] == best
            low += 1
        if 2 * count <= high - low:  # a majority needs no recount
            best, count = mode(price, low, high), 0
            for other in price[low:high]:
                count += other == best
        modal[t], counts[t, 0], counts[t, 1] = best, count, high - low
    return modal, counts


@kernel
def apply(
    spans: np.ndarray, price: np.ndarray, step: np.ndarray, visit: np.ndarray, setting: Setting
) -> None:
    """Replace each stretch of prices by its regular prices."""
    method, window, horizon = setting
    for _, start, stop in spans:
        p, r, steps = price[start:stop].copy(), price[start:stop], step[start:stop]
        if method == "quarterly_mode":  # Eichenbaum, Jaimovich and Rebelo (2011)
            r[:] = mode(p, 0, len(p))
        elif method == "closing":  # not published: it is our baseline
            r[:] = closing(p, steps, window)
        elif method == "kehoe_midrigan":
            kehoe_midrigan(p, steps, visit[start:stop], window // 2, r)
        elif method == "chahrour":
            chahrour(p, steps, window // 2, r)
        else:
            v_shaped(p, steps, window, horizon, r)


@kernel
def kehoe_midrigan(
    p: np.ndarray, step: np.ndarray, visit: np.ndarray, reach: int, r: np.ndarray
) -> None:
    """Kehoe and Midrigan (2015), with l = `reach`, c = 1/3 and a = 1/2.

    Adopt the mode of t − l … t + l if l prices are seen there, it holds more than a third of them,
    and it is charged at t. Then date each change back, by l prices at most, to the posted one.
    Where the shop is closed on some days, fewer prices need be seen, in proportion.
    """
    modal, counts = running_mode(p, step, reach)
    enough = round(reach * (visit[-1] - visit[0] + 1) / (step[-1] - step[0] + 1))
    r[0] = modal[0] if counts[0, 1] >= enough else p[0]
    _adopt(p, (p == modal) & (enough <= counts[:, 1]) & (counts[:, 1] < 3 * counts[:, 0]), reach, r)


@kernel
def chahrour(p: np.ndarray, step: np.ndarray, reach: int, r: np.ndarray) -> None:
    """Chahrour (2011): the mode of a centred window, with its changes dated by the posted price.

    A running mode can switch early or late, which invents a sale or a spike. So the old price stays
    until the new one is charged, and the new one starts with the run of prices that brings it in.
    """
    modal, _ = running_mode(p, step, reach)
    r[0] = modal[0]
    _adopt(p, p == modal, len(p), r)


@kernel
def _adopt(p: np.ndarray, adopted: np.ndarray, reach: int, r: np.ndarray) -> None:
    """Carry each `adopted` price on, and date it back to when it was set, by `reach` at most."""
    for t in range(1, len(p)):
        r[t], first = p[t] if adopted[t] else r[t - 1], t
        while r[t] != r[first - 1] and first > max(t - reach, 0) and p[first - 1] == p[t]:
            first -= 1
        r[first:t] = p[t]


@kernel
def v_shaped(p: np.ndarray, step: np.ndarray, window: int, horizon: int, r: np.ndarray) -> None:
    """Nakamura and Steinsson (2008): a drop is a sale if the price comes back within `window`.

    Filter B asks for the old regular price, before any higher one. Filter A, which has a `horizon`
    above zero, also accepts a new one: see `_new_regular`.
    """
    old = np.inf  # the first price may be a sale too
    for t in range(len(p)):
        if p[t] >= old:
            old = p[t]
        elif not _returns(p, step, t, old, window):
            old = _new_regular(p, step, t, horizon) if horizon else p[t]
        r[t] = old


@kernel
def _returns(price: np.ndarray, step: np.ndarray, t: int, to: float, window: int) -> bool:
    """Whether the price is `to` within `window` steps after t, before it is ever higher."""
    for ahead in range(t + 1, len(price)):
        if step[ahead] > step[t] + window:
            break
        if price[ahead] >= to:
            return price[ahead] == to
    return False


@kernel
def _new_regular(price: np.ndarray, step: np.ndarray, t: int, horizon: int) -> float:
    """Filter A's last steps, for a drop at t from which the old price does not return.

    If `RESTLESS` distinct prices are charged within `horizon` steps, the posted one is regular. If
    not, the highest of them is regular, provided that it recurs within another `horizon`.
    """
    peak, distinct = t, 1
    for ahead in range(t + 1, len(price)):
        if step[ahead] > step[t] + horizon:
            break
        distinct += price[ahead] not in price[t:ahead]
        if price[ahead] > price[peak]:
            peak = ahead
    last = np.searchsorted(step, step[peak] + horizon, side="right")
    recurs = price[peak] in price[peak + 1 : last]
    return price[peak] if distinct < RESTLESS and recurs else price[t]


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
    """Stevens (2020): split each series into regimes, and replace each price by its regime's mode.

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
