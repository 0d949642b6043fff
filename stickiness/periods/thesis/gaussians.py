"""A Dirichlet-process mixture of normals in one dimension, by variational Bayes.

The model is that of Blei and Jordan (2006), with the priors, updates and stopping rule of
scikit-learn's `BayesianGaussianMixture`, which the thesis used. It is fitted to the distinct
values with their counts, so its cost does not grow with the length of a period.
"""

import numpy as np

from stickiness.periods.exact import best_edges, least_errors
from stickiness.threads import kernel

MOST_STEPS, TOLERANCE, LEAST_VARIANCE = 100, 1e-3, 1e-6


@kernel
def first_guess(values: np.ndarray, counts: np.ndarray, components: int) -> np.ndarray:
    """Responsibilities from exact k-means of sorted values, with the largest cluster first."""
    most = min(components, len(values))
    edges = best_edges(values, counts, least_errors(values, counts, most), most)
    sizes = np.array([counts[edges[k] : edges[k + 1]].sum() for k in range(len(edges) - 1)])
    shares = np.zeros((len(values), components))
    for component in range(len(sizes)):
        largest = np.argmax(sizes)
        shares[edges[largest] : edges[largest + 1], component] = 1
        sizes[largest] = -1
    return shares


@kernel
def fit_mixture(
    values: np.ndarray, counts: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each component's weight, mean and variance, starting from the responsibilities `shares`.

    The prior has the data's mean and variance, each worth one observation, and a concentration of
    one over the number of components. `shares` is overwritten.
    """
    components, size = shares.shape[1], counts.sum()
    centre = (counts * values).sum() / size
    spread = (counts * (values - centre) ** 2).sum() / max(size - 1, 1)

    weight, mean, variance = np.empty(components), np.empty(components), np.empty(components)
    height = np.empty(components)  # the log density at the mean, with the expected log weight
    bound = entropy = -np.inf
    for iteration in range(MOST_STEPS + 1):
        previous, bound = bound, entropy
        later, stick, log_stick = size, 1.0, 0.0
        for k in range(components):
            held, total, squares = 0.0, 0.0, 0.0
            for i in range(len(values)):
                mass, distance = counts[i] * shares[i, k], values[i] - centre
                held += mass
                total += mass * distance
                squares += mass * distance * distance
            later = max(later - held, 0.0)
            a, b = 1 + held, 1 / components + later  # the stick's share is Beta(a, b)
            scatter = spread + squares - total * total / a + held * LEAST_VARIANCE
            scatter = max(scatter, 1e-300)
            mean[k], variance[k], weight[k] = centre + total / a, scatter / a, stick * a / (a + b)
            stick *= b / (a + b)

            gamma_a, psi_a = _gammas(a)
            gamma_b, psi_b = _gammas(b)
            gamma_both, psi_both = _gammas(a + b)
            gamma_half, psi_half = _gammas(a / 2)
            log_scatter = np.log(scatter / 2)
            height[k] = log_stick + psi_a - psi_both + (psi_half - log_scatter - 1 / a) / 2
            log_stick += psi_b - psi_both
            bound += gamma_a + gamma_b - gamma_both + gamma_half - (a * log_scatter + np.log(a)) / 2
        if iteration > 1 and abs(bound - previous) < TOLERANCE:
            break
        entropy = _assign(values, counts, mean, variance, height, shares)
    return weight / (1 - stick), mean, variance


@kernel
def _assign(
    values: np.ndarray,
    counts: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    height: np.ndarray,
    shares: np.ndarray,
) -> float:
    """Update the responsibilities, and return their entropy."""
    entropy = 0.0
    for i in range(len(values)):
        top, total, weighted = -np.inf, 0.0, 0.0
        for k in range(len(mean)):
            shares[i, k] = height[k] - (values[i] - mean[k]) ** 2 / (2 * variance[k])
            top = max(top, shares[i, k])
        for k in range(len(mean)):
            power = shares[i, k] - top
            shares[i, k] = np.exp(power) if power > -36 else 0.0  # else lost in the sum anyway
            total += shares[i, k]
            weighted += shares[i, k] * power
        for k in range(len(mean)):
            shares[i, k] /= total
        entropy += counts[i] * (np.log(total) - weighted / total)
    return entropy


@kernel
def _gammas(x: float) -> tuple[float, float]:
    """log Γ(x) and its derivative ψ(x), by Stirling's series after raising x to at least 6."""
    product, slope = 1.0, 0.0
    while x < 6:
        product, slope = product * x, slope * x + product
        x += 1
    log, inverse = np.log(x), 1 / x
    y = inverse * inverse
    gamma = (x - 0.5) * log - x + 0.9189385332046727
    gamma += inverse * (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y / 1680)))
    psi = log - inverse / 2 - y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y * (1 / 240 - y / 132))))
    return gamma - np.log(product), psi - slope / product
