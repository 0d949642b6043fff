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
        scale, total = np.diag(2 * self.spread**2 * fixed), precisions.sum(axis=0)
        for projection, width in self._learnt:
            shape = (1 + len(precisions) * self.freedom * np.trace(projection)) / 2
            rate = 1 / (8 * width**2) + np.sum(projection * total) / 2
            scale += rng.gamma(shape, 1 / rate) * projection
        return scale

    def draw(
        self, count: int, scale: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Means, and the lower Cholesky factors of precisions, given Ψ."""
        roots = precision_roots(np.full(count, self.freedom), scale, rng)
        return self.mean_sd * rng.standard_normal((count, len(scale))), roots

    def spread_prior(self, spreads: np.ndarray) -> tuple[float, np.ndarray]:
        """The log density and slope of free covariates' σ = 1 / √precision, without Ψ.

        With the covariance's shape held still, it is ∝ (4 A² + σ²)^(-(freedom + 1) / 2).
        """
        power, squares = self.freedom + 1, 4 * self.spread[: self.covariates] ** 2 + spreads**2
        return -power / 2 * np.log(squares).sum(), -power * spreads / squares

    @cached_property
    def _is_store(self) -> np.ndarray:
        return np.arange(len(self.spread)) >= self.covariates

    @cached_property
    def _learnt(self) -> list[tuple[np.ndarray, float]]:
        """Projections on the axes that learn their Ψ, each with its A."""
        axes = np.eye(len(self.spread))[: self.covariates * self.free]
        learnt = [(np.diag(axis), axis @ self.spread) for axis in axes]
        if self.stores:
            level, width = np.outer(self._is_store, self._is_store) / self.stores, self.spread[-1]
            learnt += [(level, width * self.stores**0.5), (np.diag(self._is_store) - level, width)]
        return learnt


def precision_roots(freedom: np.ndarray, scale: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lower Cholesky factors of Wishart(freedom, scale⁻¹) draws, by Bartlett's decomposition."""
    size = scale.shape[-1]
    roots, diagonal = np.zeros((len(freedom), size, size)), np.arange(size)
    below = diagonal[:, None] > diagonal
    roots[:, below] = rng.standard_normal((len(freedom), size * (size - 1) // 2))
    roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom[:, None] - diagonal))
    return np.linalg.cholesky(np.linalg.inv(scale)) @ roots
