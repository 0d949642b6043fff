"""G₀, the prior of a class's mean and covariance."""

import numpy as np


class Base:
    """The mean is N(0, mean_sd²) and, apart from it, the covariance is inverse Wishart.

    That has three more degrees of freedom than dimensions, and a scale Ψ that all classes share.
    Along some axes Ψ is learnt: it is Gamma(1/2, rate 1 / (8 A²)), so the s.d. there is half-t with
    4 degrees of freedom and scale A (Huang and Wand, 2013).

    - The last `stores` entries are store effects, which learn one Ψ for their common level and one
      for their differences. The level counts trips and the differences are log odds, so a single
      scale would shrink one to the other.
    - The rest are covariates. If `free`, each learns its own Ψ, with A = spread. Otherwise Ψ is
      2 spread², so that the mean variance is spread².
    """

    def __init__(
        self, mean_sd: np.ndarray, spread: np.ndarray, stores: int = 0, free: bool = False
    ) -> None:
        size = len(spread)
        self.mean_sd, self.spread, self.freedom = mean_sd, spread, size + 3
        is_store = np.arange(size) >= size - stores
        self.fixed = np.diag(2 * spread**2 * (~is_store & (not free)))
        # Each axis that learns its Ψ has a projection, and its A.
        axes = [(np.diag(axis), axis @ spread) for axis in np.eye(size)[~is_store & free]]
        if stores:
            level = np.outer(is_store, is_store) / stores
            axes += [(level, spread[-1] * stores**0.5), (np.diag(is_store) - level, spread[-1])]
        self.projections = np.reshape([projection for projection, _ in axes], (len(axes), size**2))
        self.ranks = self.projections @ np.eye(size).ravel()
        self.rates = np.array([1 / (8 * width**2) for _, width in axes])

    def posterior(self, precision: np.ndarray, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The shape and rate of each learnt Ψ, given the total `precision` of `count` classes."""
        rates = self.rates + self.projections @ precision.ravel() / 2
        return 0.5 + count * self.freedom / 2 * self.ranks, rates

    def draw_scale(self, precisions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Ψ, given each class's precision."""
        shapes, rates = self.posterior(precisions.sum(axis=0), len(precisions))
        learnt = rng.standard_gamma(shapes) / rates @ self.projections
        return self.fixed + learnt.reshape(self.fixed.shape)

    def draw(
        self, count: int, scale: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Means, and the lower Cholesky factors of precisions, given Ψ."""
        roots = precision_roots(np.full(count, self.freedom), scale, rng)
        return self.mean_sd * rng.standard_normal((count, len(scale))), roots

    def log_prior(self, mean: np.ndarray, factor: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density of a free law's mean and A, with covariance A A′; and its slope in both.

        With Ψ integrated out it is |A|^-(freedom + size), times each learnt axis's rate to the
        power of minus its shape.
        """
        power, (_, volume) = self.freedom + len(mean), np.linalg.slogdet(factor)
        if not np.isfinite(volume):
            return -np.inf, np.zeros((len(mean), 1 + len(mean)))
        inverse = np.linalg.inv(factor)
        precision = inverse.T @ inverse
        shapes, rates = self.posterior(precision)
        value = -power * volume - shapes @ np.log(rates)
        scale = (shapes / rates @ self.projections).reshape(factor.shape)
        slope = precision @ scale @ inverse.T - power * inverse.T
        pull = mean / self.mean_sd**2
        return value - pull @ mean / 2, np.column_stack([-pull, slope])


def precision_roots(freedom: np.ndarray, scale: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lower Cholesky factors of Wishart(freedom, scale⁻¹) draws, by Bartlett's decomposition."""
    size = scale.shape[-1]
    roots, diagonal = np.zeros((len(freedom), size, size)), np.arange(size)
    below = diagonal[:, None] > diagonal
    roots[:, below] = rng.standard_normal((len(freedom), size * (size - 1) // 2))
    roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom[:, None] - diagonal))
    return np.linalg.cholesky(np.linalg.inv(scale)) @ roots
