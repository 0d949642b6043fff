"""Each period's modal prices, and the order of the mode that each price belongs to.

Both rules fill `modes[period]` with the modal prices, most frequent first, and `order` with each
row's label, which stays 0 if its price is not modal.
"""

import numpy as np

from stickiness.periods import statistics
from stickiness.periods.statistics import ROUNDING, entropy, median, ranked, runs
from stickiness.periods.thesis.gaussians import first_guess, fit_mixture
from stickiness.threads import kernel

WIDEST_NOISE = 0.03  # prices further apart than this never differ by "a cent or so"


@kernel
def divergences(spans: np.ndarray, price: np.ndarray, coin: np.ndarray, kl: np.ndarray) -> None:
    """Equation 4.3, in bits: KL(P ‖ uniform) = log₂(distinct prices) − H(P), in whole coins."""
    for period, start, stop in spans:
        coins = np.floor(price[start:stop] / coin[period] + 0.5 + 1e-6)
        counts = runs(ranked(coins))[1]
        divergence = np.log2(len(counts)) - entropy(counts)
        kl[period] = divergence if divergence > ROUNDING else 0.0


@kernel
def mixture_modes(
    spans: np.ndarray,
    scores: np.ndarray,
    passed: np.ndarray,
    mode_weight: float,
    mode_radius: float,
    modes: np.ndarray,
    order: np.ndarray,
) -> None:
    """The thesis's modes (§4.3.4), on z-scores, for the periods that `passed` the KL gate.

    A mode is the mean μ of a component with at least λ times the largest weight. A price p takes
    the label of the heaviest mode with (p − μ)² ≤ η σ.
    """
    for period, start, stop in spans:
        if not passed[period]:
            continue
        values, counts = runs(ranked(scores[start:stop]))
        guess = first_guess(values, counts, modes.shape[1])
        weight, mean, variance = fit_mixture(values, counts, guess)
        least = mode_weight * weight[np.argmax(weight)]
        for rank in range(len(weight)):
            k = np.argmax(weight)
            if weight[k] < least:
                break
            modes[period, rank], weight[k] = mean[k], -1
            for t in range(start, stop):
                if order[t] == 0 and (scores[t] - mean[k]) ** 2 <= mode_radius * variance[k] ** 0.5:
                    order[t] = rank + 1


@kernel
def grain(spans: np.ndarray, price: np.ndarray, out: np.ndarray) -> None:
    """Fill each series' column of `out` with its smallest coin, its median price and its noise."""
    for series, start, stop in spans:
        own = price[start:stop]
        out[0, series], out[1, series] = statistics.smallest_coin(own), median(own)
        out[2, series] = statistics.jitter(np.log(own))


def tolerances(price_tolerance: float, coin_share: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The share within which each series' prices count as one.

    That is `price_tolerance`, or more to cover two coins, one coin or the series' own noise, where
    these are small enough to be the noise of unit values. A tolerance of zero stays zero.
    """
    allowances = np.array([1.2 * coin_share, 2.2 * coin_share, 2.5 * noise])
    allowed = (allowances <= WIDEST_NOISE) & (price_tolerance > 0)
    return allowances.max(axis=0, initial=price_tolerance, where=allowed)


@kernel
def charged_modes(
    spans: np.ndarray,
    price: np.ndarray,
    noise: np.ndarray,
    tolerance: np.ndarray,
    mode_weight: float,
    modes: np.ndarray,
    order: np.ndarray,
    middle: np.ndarray,
    scatter: np.ndarray,
) -> None:
    """The default modes: the prices charged most often, give or take the tolerance.

    A mode must recur, hold λ times the count of the first, and not be a mere slice of noise. Also
    fills each period's `middle`, the median of its prices outside sales, and `scatter`, the entropy
    of the prices at no mode.
    """
    for period, start, stop in spans:
        ordered = ranked(price[start:stop])
        deepest_noise = ordered[(stop - start) * 3 // 4] * np.exp(-max(4 * noise[period], 0.1))
        middle[period] = ordered[(np.searchsorted(ordered, deepest_noise) + stop - start - 1) // 2]
        values, counts = runs(ordered)
        ratio, least = 1 + tolerance[period] + 3 * ROUNDING, min(2.0, stop - start)
        for rank in range(modes.shape[1]):
            centre, size = _densest(values, counts, ratio)
            low, high = centre / ratio, centre * ratio
            band = _between(values, low, high)
            mode = band.start + _most_charged(counts[band], size)
            beside = counts[_between(values, low / ratio**2, high * ratio**2)].sum() - size
            one_price = 2 * counts[mode] > size and counts[mode] >= min(beside, 5)
            if size < least or not (one_price or size >= 2 * beside + 3):
                break
            modes[period, rank], least = values[mode], max(least, mode_weight * size - ROUNDING)
            for t in range(start, stop):
                if order[t] == 0 and low <= price[t] <= high:
                    order[t] = rank + 1
            counts[band] = 0
        scatter[period] = _band_entropy(values, counts, ratio**2)


@kernel
def _densest(values: np.ndarray, counts: np.ndarray, ratio: float) -> tuple[float, float]:
    """The price with the most others within `ratio`, and how many.

    A tie goes to the price that is itself charged more often, and then to the higher.
    """
    best, most, near, low, high = 0, 0.0, 0.0, 0, 0
    for i in range(len(values)):
        while high < len(values) and values[high] <= values[i] * ratio:
            near += counts[high]
            high += 1
        while values[low] < values[i] / ratio:
            near -= counts[low]
            low += 1
        if counts[i] > 0 and (near > most or (near == most and counts[i] >= counts[best])):
            best, most = i, near
    return values[best], most


@kernel
def _most_charged(counts: np.ndarray, size: float) -> int:
    """The place of the commonest of `size` sorted prices. Of equals, the most central."""
    merit = counts * size - np.abs(counts.cumsum() - (counts + size) / 2)
    return len(counts) - 1 - int(np.argmax(merit[::-1]))


@kernel
def _between(values: np.ndarray, low: float, high: float) -> slice:
    return slice(np.searchsorted(values, low), np.searchsorted(values, high, "right"))


@kernel
def _band_entropy(values: np.ndarray, counts: np.ndarray, ratio: float) -> float:
    """The entropy of sorted prices, gathered from the lowest into bands `ratio` wide."""
    bands, band, ceiling = np.zeros(len(values)), -1, 0.0
    for i in range(len(values)):
        if counts[i] > 0:
            if values[i] > ceiling:
                band, ceiling = band + 1, values[i] * ratio
            bands[band] += counts[i]
    return entropy(bands)
