"""The thesis's periods: an annealed event HMM (Hua 2017, §4.2; Baldassano et al. 2017).

A chain of K states starts in the first, ends in the last, and stays or steps forward. Every path
makes the same moves in some order, so transition probabilities cancel and are left out.

The chains for all K lie side by side in one row of lanes, which the compiler turns into vector
instructions. Each forward probability is a mantissa with its own binary exponent, so none can
underflow, however small the variance or long the series.
"""

import numpy as np
from numpy import float32, int32

from stickiness.threads import compiler, kernel

FIRST_VARIANCE, COOLING, MOST_STEPS = 4.0, 0.98, 500
LANES = 64
IMPOSSIBLE = float32(-1e30)  # the exponent of a probability of zero

_vector_kernel = compiler(fastmath={"contract", "nnan", "ninf", "nsz"})


@kernel
def annealed_periods(
    spans: np.ndarray,
    scores: np.ndarray,
    max_periods: int,
    penalties: np.ndarray,
    opens: np.ndarray,
    at_cap: np.ndarray,
) -> None:
    """Mark each row that begins a period.

    `opens` and `at_cap` have a row for each penalty γ, which only chooses among the same fits. With
    E_j the squared error of j periods, equation 4.2 minimises (E_j / j) / E_1 + γ j / J_max.
    """
    for series, start, stop in spans:
        labels = event_labels(scores[start:stop], max_periods)
        errors, j = squared_errors(scores[start:stop], labels), np.arange(1, len(labels) + 1)
        for row, penalty in enumerate(penalties):
            chosen = np.argmin(errors / j / max(errors[0], 1e-300) + penalty * j / max_periods)
            for t in range(stop - start):
                opens[row, start + t] = t == 0 or labels[chosen, t] != labels[chosen, t - 1]
            at_cap[row, series] = chosen + 1 == max_periods


@kernel
def squared_errors(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of `labels`, the sum of squares about the mean of each label."""
    errors = np.zeros(len(labels))
    for fit in range(len(labels)):
        total, count = np.zeros(len(labels)), np.zeros(len(labels))
        for t in range(len(values)):
            total[labels[fit, t]] += values[t]
            count[labels[fit, t]] += 1
        for t in range(len(values)):
            errors[fit] += (values[t] - total[labels[fit, t]] / count[labels[fit, t]]) ** 2
    return errors


@kernel
def event_labels(scores: np.ndarray, max_periods: int) -> np.ndarray:
    """Row K − 1 holds each time's most probable state, from 0, in the fit with K states."""
    labels = np.zeros((min(max_periods, len(scores)), len(scores)), np.int64)
    fewest = 2
    while fewest <= len(labels):
        most, lanes = fewest, fewest
        while most < len(labels) and lanes + most + 1 <= LANES:
            most += 1
            lanes += most
        posterior = _anneal(scores, fewest, most)
        head = 0
        for states in range(fewest, most + 1):
            for t in range(len(scores)):
                labels[states - 1, t] = np.argmax(posterior[t, head : head + states])
            head += states
        fewest = most + 1
    return labels


@kernel
def _anneal(scores: np.ndarray, fewest: int, most: int) -> np.ndarray:
    """The posterior, time × lane, of the chains with `fewest` to `most` states.

    The variance is 4 × 0.98^i at step i. When a chain's likelihood falls, it keeps the step before.
    """
    heads = np.zeros(most - fewest + 2, np.int64)
    barrier, final = np.zeros(LANES, float32), np.zeros(LANES, float32)
    for chain in range(len(heads) - 1):
        heads[chain + 1] = heads[chain] + fewest + chain
        barrier[heads[chain]], final[heads[chain + 1] - 1] = IMPOSSIBLE, 1
    mean, sharpness = np.zeros(LANES, float32), np.zeros(LANES, float32)
    kept_mean, kept_sharpness = np.zeros(LANES, float32), np.zeros(LANES, float32)
    best = np.full(len(heads) - 1, -np.inf)
    work = np.empty((len(scores), LANES), float32)

    variance = FIRST_VARIANCE
    for _ in range(MOST_STEPS):
        sharpness[:] = 0.5 / np.log(2.0) / variance
        mantissa, exponent = _forward(scores, mean, sharpness, barrier, work)
        for chain in range(len(best)):
            tail = heads[chain + 1]
            likelihood = np.log(np.float64(mantissa[tail])) + np.log(2.0) * exponent[tail]
            likelihood -= 0.5 * len(scores) * np.log(variance)
            if likelihood >= best[chain]:
                best[chain] = likelihood
                for lane in range(heads[chain], tail):
                    kept_mean[lane], kept_sharpness[lane] = mean[lane], sharpness[lane]
            else:
                best[chain] = np.inf  # it has stopped
        if best.min() == np.inf:
            break
        _backward(scores, final, work, mean)
        variance *= COOLING
    _forward(scores, kept_mean, kept_sharpness, barrier, work)
    _backward(scores, final, work, mean)
    return work


@_vector_kernel
def _forward(
    scores: np.ndarray,
    mean: np.ndarray,
    sharpness: np.ndarray,
    barrier: np.ndarray,
    stepped: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """α[t, k] = (α[t−1, k] + α[t−1, k−1]) 2^(−sharpness (x[t] − mean[k])²).

    Fills `stepped[t, k]`, the chance that state k, if it holds at t, began at t. Returns the last
    α, with lane k at place k + 1.
    """
    mantissa, next_mantissa = np.full(LANES + 1, 1, float32), np.full(LANES + 1, 1, float32)
    exponent = np.full(LANES + 1, IMPOSSIBLE, float32)
    next_exponent = np.full(LANES + 1, IMPOSSIBLE, float32)
    for lane in range(LANES):
        exponent[lane + 1] = IMPOSSIBLE - barrier[lane]  # each chain waits in its first state
    for t in range(len(scores)):
        score, closed = float32(scores[t]), IMPOSSIBLE if t == 0 else float32(0)
        for lane in range(LANES):
            own, behind = exponent[lane + 1], exponent[lane] + barrier[lane] + closed
            common = max(own, behind)
            step = mantissa[lane] * _power_of_two(behind - common)
            either = mantissa[lane + 1] * _power_of_two(own - common) + step
            stepped[t, lane] = step / either

            power = -sharpness[lane] * (score - mean[lane]) * (score - mean[lane])
            whole = np.rint(power)
            bits = float32(either * _fractional_power(power - whole)).view(int32)
            next_mantissa[lane + 1] = int32(bits & 0x7FFFFF | 0x3F800000).view(float32)
            next_exponent[lane + 1] = common + whole + float32(int32((bits >> 23) - 127))
        mantissa, next_mantissa = next_mantissa, mantissa
        exponent, next_exponent = next_exponent, exponent
    return mantissa, exponent


@_vector_kernel
def _backward(scores: np.ndarray, final: np.ndarray, work: np.ndarray, mean: np.ndarray) -> None:
    """Turn the forward pass's `stepped` into the posterior, in place, and update the means."""
    stayed, moved = final.copy(), np.zeros(LANES + 1, float32)
    weight, total = np.zeros(LANES, float32), np.zeros(LANES, float32)
    flat = work.ravel()  # LLVM will not vectorise over rows that step backwards by a variable
    for t in range(len(scores) - 1, -1, -1):
        score, row = float32(scores[t]), flat[t * LANES :]
        for lane in range(LANES):
            here = max(stayed[lane] + moved[lane + 1], float32(1e-15))  # denormals are slow
            moved[lane] = here * row[lane]
            stayed[lane] = here - moved[lane]
            row[lane] = here
            weight[lane] += here
            total[lane] += here * score
    for lane in range(LANES):
        mean[lane] = total[lane] / weight[lane]


@_vector_kernel
def _power_of_two(whole: float32) -> float32:
    """2^n for a whole n ≤ 0, written straight into the exponent's bits. Below 2^−60 it stops."""
    return int32((max(whole, float32(-60)) + float32(127)) * float32(2**23)).view(float32)


@_vector_kernel
def _fractional_power(x: float32) -> float32:
    """2^x for |x| ≤ ½ to single precision, by Taylor's series. Unlike `exp`, it vectorises."""
    y, total = x * float32(0.6931471805599453), float32(1 / 720)
    for term in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        total = total * y + float32(term)
    return total
