"""The default periods: take out the sales, then segment what is left exactly."""

import numpy as np

from stickiness.periods.closing import closing
from stickiness.periods.exact import capped_edges, penalised_edges
from stickiness.periods.statistics import jitter, median, ranked, runs, smallest_coin
from stickiness.threads import kernel

SHALLOWEST_SALE = 0.03  # in logs; more where prices are noisy or only a few coins
SALE_STEPS = 8  # a series' sales are learned from dips under this many steps, even in monthly data
LEAST_PENALTY = 1e-6  # so that a clean step of a twentieth of one per cent is still found


@kernel
def exact_periods(
    spans: np.ndarray,
    price: np.ndarray,
    step: np.ndarray,
    visit: np.ndarray,
    shortest: int,
    longest_sale: int,
    break_penalty: float,
    opens: np.ndarray,
    at_cap: np.ndarray,
) -> None:
    """Mark in `opens` each row that begins a period.

    The periods minimise squared error + penalty × periods. A series may have one period, and one
    more for each `shortest` steps of its life; `at_cap` says that it reached that many.
    """
    for series, start, stop in spans:
        life = step[stop - 1] - step[start] + 1
        brief = max(min(shortest, life // 2), 1)  # half of a series is no passing dip
        open_share = (visit[stop - 1] - visit[start] + 1) / life
        reach = round(brief * open_share) // 2
        level, noise = price_level(price[start:stop], step[start:stop], brief, longest_sale, reach)

        # A short series' noise is poorly measured, so it needs more evidence for a break.
        evidence = np.log(stop - start) + 40 / (stop - start)
        penalty = max(break_penalty * noise * evidence, LEAST_PENALTY)
        values, counts = runs(level)
        cap = 1 + life // brief
        edges = penalised_edges(values, counts, penalty)
        at_cap[series] = len(edges) - 1 >= cap
        if len(edges) - 1 > cap:
            edges = capped_edges(values, counts, penalty, cap)
        _mark_periods(level, counts, edges, reach, opens[start:stop])


@kernel
def _mark_periods(
    level: np.ndarray, counts: np.ndarray, edges: np.ndarray, reach: int, opens: np.ndarray
) -> None:
    """Open a period at each edge. One of `reach` rows or fewer joins the nearer of its neighbours.

    It is a step on the way between them, such as the average of a week in which the price changed.
    """
    firsts = np.zeros(len(edges), np.int64)
    for period in range(len(edges) - 1):
        opens[firsts[period]] = True
        firsts[period + 1] = firsts[period] + counts[edges[period] : edges[period + 1]].sum()
    for period in range(1, len(edges) - 2):
        start, stop = firsts[period], firsts[period + 1]
        if stop - start <= reach and opens[start]:
            nearer_last = abs(level[start] - level[start - 1]) < abs(level[stop] - level[stop - 1])
            opens[start if nearer_last else stop] = False


@kernel
def price_level(
    price: np.ndarray, step: np.ndarray, shortest: int, longest_sale: int, reach: int
) -> tuple[np.ndarray, float]:
    """One series' log price without its passing moves, and the variance of the noise around it.

    Lone peaks go first, since a closing would bridge two of them. Then sales are filled, and a
    running median takes out whatever lasts no more than `reach` rows. Clean steps pass through all
    three unchanged.
    """
    logs = np.log(price)
    if shortest == 1:  # nothing passes within a step
        return logs, 0.0
    spread = jitter(logs)
    three_coins = min(3.5 * smallest_coin(price) / median(price), 0.1)
    depth = max(SHALLOWEST_SALE, 4 * spread, three_coins)
    regular = _without_sales(_without_peaks(logs, depth), step, shortest, longest_sale, depth)
    level = _running_median(regular, reach)
    return level, max((np.minimum(np.abs(regular - level), depth) ** 2).mean(), spread**2)


@kernel
def _without_peaks(logs: np.ndarray, depth: float) -> np.ndarray:
    """Lower each price that stands alone, more than `depth` above the prices around it."""
    result, last = logs.copy(), len(logs) - 1
    for t in range(len(logs)):
        beside = max(logs[t - 1] if t > 0 else -np.inf, logs[t + 1] if t < last else -np.inf)
        if logs[t] > beside + depth:
            around = ranked(logs[max(t - 2 * SALE_STEPS, 0) : t + 2 * SALE_STEPS + 1])
            usual = around[len(around) * 3 // 4]  # above the sales, below the peaks
            if logs[t] > usual + depth:
                result[t] = max(usual, beside)
    return result


@kernel
def _without_sales(
    logs: np.ndarray, step: np.ndarray, shortest: int, longest_sale: int, depth: float
) -> np.ndarray:
    """Fill each dip that is deeper than `depth` and shorter than `shortest`.

    Among many sales, one will now and then run longer. So a dip as deep as the series' other sales
    is also filled, up to the length that one sale in 100,000 would reach at their rate of ending,
    and no further than `longest_sale`.
    """
    closed = closing(logs, step, shortest)
    probe = closing(logs, step, SALE_STEPS) if shortest < SALE_STEPS else closed
    on_sale = probe - logs > depth
    starts = on_sale & ~np.append(False, on_sale[:-1])
    filled, steps, sales = closed - logs > depth, on_sale.sum(), starts.sum()
    result = np.where(filled, closed, logs)
    if sales < 2 or not (starts & filled).any():
        return result
    longest = np.log(1e-5) / np.log((steps - sales + 0.5) / (steps + 1))
    widest = closing(logs, step, max(shortest, int(min(longest, longest_sale))))
    usual = median((probe - logs)[on_sale])
    return np.where(widest - closed > max(0.7 * usual, depth), widest, result)


@kernel
def _running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """The median of each value and `reach` on each side. Windows lie inside the series."""
    reach = min(reach, (len(values) - 1) // 2)
    window, result = ranked(values[: 2 * reach + 1]), np.empty(len(values))
    for t in range(len(values)):
        if reach < t < len(values) - reach:
            leaving, coming, place = values[t - reach - 1], values[t + reach], 0
            while window[place] != leaving:
                place += 1
            while place > 0 and window[place - 1] > coming:
                window[place] = window[place - 1]
                place -= 1
            while place < 2 * reach and window[place + 1] < coming:
                window[place] = window[place + 1]
                place += 1
            window[place] = coming
        result[t] = window[reach]
    return result
