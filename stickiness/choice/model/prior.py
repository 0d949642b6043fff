"""G₀, the prior of a class's mean and covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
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

    mean_sd: np.ndarray
    spread: np.ndarray
    stores: int = 0
    free: bool = False

    @property
    def covariates(self) -> int:
        return len(self.spread) - self.stores

    @property
    def freedom(self) -> int:
        return len(self.spread) + 3

    def draw_scale(self, precisions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Ψ, given each class's precision."""
        fixed = ~self._is_store & (not self.free)
        shapes, rates = self._posterior(precisions.sum(axis=0), len(precisions))
        learnt = self._along_axes(rng.standard_gamma(shapes) / rates)
        return np.diag(2 * self.spread**2 * fixed) + learnt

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
        shapes, rates = self._posterior(precision, 1)
        value = -power * volume - shapes @ np.log(rates)
        scale = self._along_axes(shapes / rates)
        slope = precision @ scale @ inverse.T - power * inverse.T
        pull = mean / self.mean_sd**2
        return value - pull @ mean / 2, np.column_stack([-pull, slope])

    @cached_property
    def integrated(self) -> tuple[np.ndarray, ...]:
        """The learnt axes' flat projections, shapes and least rates, for `log_prior`'s product."""
        return self._learnt[0], *self._posterior(np.zeros(len(self.spread) ** 2), 1)

    def _posterior(self, precision: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The shape and rate of each learnt Ψ, given the total `precision` of `count` classes."""
        projections, ranks, rates = self._learnt
        return 0.5 + count * self.freedom / 2 * ranks, rates + projections @ precision.ravel() / 2

    def _along_axes(self, scales: np.ndarray) -> np.ndarray:
        return (scales @ self._learnt[0]).reshape(len(self.spread), -1)

    @cached_property
    def _is_store(self) -> np.ndarray:
        return np.arange(len(self.spread)) >= self.covariates

    @cached_property
    def _learnt(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the axes that learn their Ψ: flat projections, their ranks, and Ψ's prior rates."""
        axes = np.eye(len(self.spread))[: self.covariates * self.free]
        learnt = [(np.diag(axis), axis @ self.spread) for axis in axes]
        if self.stores:
            level, width = np.outer(self._is_store, self._is_store) / self.stores, self.spread[-1]
            learnt += [(level, width * self.stores**0.5), (np.diag(self._is_store) - level, width)]
        size = len(self.spread)
        projections = np.reshape([projection for projection, _ in learnt], (-1, size, size))
        rates = np.array([1 / (8 * width**2) for _, width in learnt])
        return projections.reshape(-1, size**2), np.einsum("ajj->a", projections), rates


def precision_roots(freedom: np.ndarray, scale: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lower Cholesky factors of Wishart(freedom, scale⁻¹) draws, by Bartlett's decomposition."""
    size = scale.shape[-1]
    roots, diagonal = np.zeros((len(freedom), size, size)), np.arange(size)
    below = diagonal[:, None] > diagonal
    roots[:, below] = rng.standard_normal((len(freedom), size * (size - 1) // 2))
    roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom[:, None] - diagonal))
    return np.linalg.cholesky(np.linalg.inv(scale)) @ roots
