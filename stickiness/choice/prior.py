"""G₀, the prior of a class's mean and covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Base:
    """The mean is N(0, mean_sd²) and, apart from it, the covariance is inverse Wishart.

    That has three more degrees of freedom than dimensions, and a scale Ψ that all classes share.
    For a covariate, Ψ is 2 spread², so the mean variance is spread².

    The last `stores` entries are store effects. Their Ψ is learnt: it is ψ₁ along their common
    level and ψ₂ across their differences, with ψ ~ Gamma(1/2, rate 1 / (8 A²)). The s.d. along each
    axis is then half-t with 4 degrees of freedom and scale A (Huang and Wand, 2013). The level
    counts trips and the differences are log odds, so one fixed scale would shrink one to the other.
    """

    mean_sd: np.ndarray
    spread: np.ndarray
    stores: int = 0

    @property
    def freedom(self) -> int:
        return len(self.spread) + 3

    def draw_scale(self, precisions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Ψ, given each class's precision."""
        scale, total = np.diag(2 * self.spread**2 * ~self._is_store), precisions.sum(axis=0)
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

    @cached_property
    def _is_store(self) -> np.ndarray:
        return np.arange(len(self.spread))[::-1] < self.stores

    @cached_property
    def _learnt(self) -> list[tuple[np.ndarray, float]]:
        """Projections on the level and on the differences, each with its A."""
        if not self.stores:
            return []
        level, width = np.outer(self._is_store, self._is_store) / self.stores, self.spread[-1]
        return [(level, width * np.sqrt(self.stores)), (np.diag(self._is_store) - level, width)]


def precision_roots(freedom: np.ndarray, scale: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Lower Cholesky factors of Wishart(freedom, scale⁻¹) draws, by Bartlett's decomposition."""
    size = scale.shape[-1]
    roots, diagonal = np.zeros((len(freedom), size, size)), np.arange(size)
    below = diagonal[:, None] > diagonal
    roots[:, below] = rng.standard_normal((len(freedom), size * (size - 1) // 2))
    roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom[:, None] - diagonal))
    return np.linalg.cholesky(np.linalg.inv(scale)) @ roots
