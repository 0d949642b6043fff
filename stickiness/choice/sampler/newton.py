"""A Metropolis-Hastings step that is an exact, independent draw when the target is normal."""

from typing import Any

import numpy as np

from stickiness.choice.model.lookup import fast_kernel, inlined

ACCEPTANCE = 0.6  # the rate that the warm-up aims at
OVERSHOOT = 1.3  # the largest ε


class NewtonStep:
    """Proposals x + ε P⁻¹∇ + √(ε(2 - ε)) P^(-1/2) noise, for many targets at once.

    If a target is normal with precision P, every ε in (0, 2) is accepted. At 1 the draw is
    independent, and above 1 it overshoots, which cancels some of the chain's inertia. Each target
    learns its own typical ε, and ε varies from sweep to sweep, so a chain can leave a steep place.
    """

    def __init__(self, count: int) -> None:
        self.reach = np.ones(count)

    def propose(
        self, direction: np.ndarray, roots: np.ndarray, rng: np.random.Generator, same: Any = True
    ) -> np.ndarray:
        """The moves, given the Newton direction P⁻¹∇ and P⁻¹ = roots′ roots.

        A move to a target that is not the `same` must go all the way, so its ε is 1.
        """
        size = np.minimum(OVERSHOOT, 2 * self.reach * (1 - rng.random(len(direction))))
        size = np.where(same, size, 1)[:, None]
        noise, spread = rng.standard_normal(direction.shape), np.sqrt(size * (2 - size))
        move = size * direction + spread * np.vecmat(noise, roots)
        self._pending = size, spread, move, np.vecdot(noise, noise), same
        return move

    def accept(
        self,
        gain: np.ndarray,
        direction: np.ndarray,
        precision: np.ndarray,
        rng: np.random.Generator,
        adapt: bool,
    ) -> np.ndarray:
        """Which moves stand, given the gain in log density and the way back's direction and P."""
        size, spread, move, forwards, same = self._pending
        back = (move + size * direction) / spread
        backwards = np.vecdot(back, np.matvec(precision, back))
        taken = -rng.exponential(size=len(gain)) < gain + (forwards - backwards) / 2
        if adapt:
            self.reach = np.minimum(10, self.reach * np.exp(0.2 * same * (taken - ACCEPTANCE)))
        return taken


def solve(roots: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """P⁻¹∇, where P⁻¹ = roots′ roots."""
    return np.vecmat(np.matvec(roots, gradient), roots)


@inlined
def _cholesky(information: np.ndarray, precision: np.ndarray, lower: np.ndarray) -> None:
    """L, where L L′ = information + precision, with the reciprocals of its diagonal."""
    for r in range(len(lower)):
        for c in range(r + 1):
            rest = information[r, c] + precision[r, c]
            for k in range(c):
                rest -= lower[r, k] * lower[c, k]
            lower[r, c] = rest * lower[c, c] if c < r else 1 / np.sqrt(rest)


@fast_kernel
def inverse_roots(
    information: np.ndarray, precisions: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """L⁻¹ for each household, where L L′ is its information plus its class's precision."""
    size = information.shape[1]
    roots, lower = np.zeros(information.shape), np.empty((size, size))
    for i in range(len(labels)):
        _cholesky(information[i], precisions[labels[i]], lower)
        for r in range(size):
            roots[i, r, r] = lower[r, r]
            for k in range(r):
                factor = lower[r, k] * lower[r, r]
                for c in range(k + 1):
                    roots[i, r, c] -= factor * roots[i, k, c]
    return roots


@fast_kernel
def laplace(
    w: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
    means: np.ndarray,
    precisions: np.ndarray,
    heights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each household and class: the log prior at w, the posterior's slope, and its log mass.

    The mass is Laplace's, value + ∇′P⁻¹∇ / 2 - log |P| / 2, less the log likelihood at w.
    """
    size = w.shape[1]
    values, masses, slopes = heights.copy(), heights.copy(), np.zeros((len(w), len(means), size))
    lower, scores = np.empty((size, size)), np.empty(size)
    for i in range(len(w)):
        for j in range(len(means)):
            _cholesky(information[i], precisions[j], lower)
            squares, rise, volume = 0.0, 0.0, 1.0
            for r in range(size):
                pull = 0.0
                for c in range(size):
                    pull += precisions[j, r, c] * (w[i, c] - means[j, c])
                squares += pull * (w[i, r] - means[j, r])
                slopes[i, j, r] = rest = gradient[i, r] - pull
                for c in range(r):
                    rest -= lower[r, c] * scores[c]
                scores[r] = rest * lower[r, r]
                rise += scores[r] ** 2
                volume *= lower[r, r]
            values[i, j] -= squares / 2
            masses[i, j] += (rise - squares) / 2 + np.log(max(volume, 1e-300))
    return values, slopes, masses
