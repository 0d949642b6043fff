"""A Dirichlet-process mixture of normals and its prior, sampled by Algorithm 7 of Neal (2000)."""

from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.arithmetic import exp, fast_kernel, in_place
from stickiness.results import Result, described

# The claw of Marron and Wand (1992), ½ N(0, 1) + Σ_l 0.1 N(l/2 - 1, 0.1²): weights, means and s.d.
CLAW = np.array([(0.5, 0, 1), *((0.1, k / 2 - 1, 0.1) for k in range(5))]).T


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


class Mixture:
    """Classes of points. With α = 0 and one class it is a single normal.

    α is drawn under a gamma `prior` (shape, rate) if there is one, and is fixed otherwise.
    """

    def __init__(self, base: Base, labels: np.ndarray, alpha: float = 0, prior: tuple = ()) -> None:
        self.base, self.alpha, self.alpha_prior = base, float(alpha), prior
        self.labels = np.unique(labels, return_inverse=True)[1]
        self.means = np.zeros((self.labels.max() + 1, len(base.spread)))
        self.roots = np.tile(np.diag(1 / base.spread), (len(self.means), 1, 1))
        self.scale = np.diag(base.spread**2)  # G₀'s Ψ

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)

    @property
    def members(self) -> np.ndarray:
        """Classes × points, one where the point belongs."""
        return (self.labels == np.arange(len(self.means))[:, None]).astype(float)

    @property
    def precisions(self) -> np.ndarray:
        return self.roots @ self.roots.mT

    @property
    def covariance(self) -> np.ndarray:
        """The covariance of the classes together, weighted by their sizes."""
        shares = self.sizes / len(self.labels)
        gaps = self.means - shares @ self.means
        within = np.einsum("c,cjk->jk", shares, np.linalg.inv(self.precisions))
        return within + (shares * gaps.T) @ gaps

    def update(self, points: np.ndarray, rng: np.random.Generator) -> None:
        """One sweep given the points: G₀'s scale, each class's parameters, the classes, and α."""
        self.scale = self.base.draw_scale(self.precisions, rng)
        self._draw_parameters(points, rng)
        if self.alpha:
            self._draw_classes(points, rng)
        if self.alpha_prior:
            self._draw_alpha(rng)

    def population_mean(self, rng: np.random.Generator) -> np.ndarray:
        """A draw of the whole law's mean, with the classes that no point has yet joined.

        Given the classes, their weights and the remainder's are Dirichlet(sizes, α). The remainder
        is a fresh process, broken off stick by stick until less than about exp(-20) is left.
        """
        if not self.alpha:
            return self.means[0]
        weights = rng.dirichlet(np.append(self.sizes, self.alpha))
        left = np.exp(-np.cumsum(rng.exponential(1 / self.alpha, int(20 * self.alpha) + 5)))
        sticks = -np.diff(left, prepend=1)
        fresh = np.linalg.norm(sticks) * rng.normal(0, self.base.mean_sd)
        return weights @ np.vstack([self.means, fresh])

    def _draw_parameters(self, points: np.ndarray, rng: np.random.Generator) -> None:
        sizes, members, precisions, base = self.sizes, self.members, self.precisions, self.base
        of_means = sizes[:, None, None] * precisions + np.diag(base.mean_sd**-2.0)
        root = np.linalg.cholesky(np.linalg.inv(of_means))
        pull = np.matvec(root.mT, np.matvec(precisions, members @ points))
        self.means = np.matvec(root, pull + rng.standard_normal(pull.shape))

        gaps = points - self.means[self.labels]
        scatter = (members[:, None, :] * gaps.T) @ gaps
        self.roots = precision_roots(base.freedom + sizes, self.scale + scatter, rng)

    def _draw_classes(self, points: np.ndarray, rng: np.random.Generator) -> None:
        means, roots = self.base.draw(len(points), self.scale, rng)  # a new class for each point
        means, roots = np.vstack([self.means, means]), np.vstack([self.roots, roots])
        heights = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        cloud = Cloud(np.ascontiguousarray(points), means, roots, heights)
        labels, luck = self.labels.copy(), rng.random((3, len(points)))
        open_and_close(labels, cloud, self.alpha, luck[0], luck[1])
        alive = np.flatnonzero(np.bincount(labels))
        self.labels = np.searchsorted(alive, labels)
        self.means, self.roots = means[alive], roots[alive]
        reassign(self.labels, Cloud(cloud.points, self.means, self.roots, heights[alive]), luck[2])

    def _draw_alpha(self, rng: np.random.Generator) -> None:
        """Escobar and West (1995), section 6: a mixture of two gammas, given a beta variable."""
        count, shape = len(self.labels), self.alpha_prior[0] + len(self.means)
        rate = self.alpha_prior[1] - np.log(rng.beta(self.alpha + 1, count))
        odds = (shape - 1) / (count * rate)
        self.alpha = rng.gamma(shape - (rng.random() > odds / (1 + odds)), 1 / rate)


def scattered_labels(values: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each value joins the nearest of some picked at random."""
    return np.abs(values[:, None] - rng.permutation(values)[:classes]).argmin(axis=1)


@checked
@cached
def claw(
    alpha: Annotated[float, Field(ge=0.01, le=100)] = 1.0,
    size: p.ClawSize = 1000,
    steps: p.ClawSteps = 2500,
    seed: p.Seed = 0,
) -> Result:
    """Try the mixture on a sample of the claw, with α fixed. A fifth of the steps warm up.

    The details give the mean number of `classes`, and the `distance` in total variation.
    """
    rng, grid = np.random.default_rng(seed), np.linspace(-3, 3, 301)
    points = rng.normal(*CLAW[1:, rng.choice(CLAW.shape[1], size, p=CLAW[0])])[:, None]
    base = Base(np.ones(1), np.full(1, 0.2))
    mixture = Mixture(base, scattered_labels(points[:, 0], 30, rng), alpha)
    classes, densities = [], []
    for step in range(steps):
        mixture.update(points, rng)
        if step >= steps // 5 and step % 10 == 0:
            parts = scipy.stats.norm.pdf(grid, mixture.means, 1 / mixture.roots[:, 0])
            densities.append(mixture.sizes / size @ parts)
            classes.append(len(mixture.means))
    estimate = np.mean(densities, axis=0)
    truth = CLAW[0] @ scipy.stats.norm.pdf(grid, *CLAW[1:, :, None])
    distance = np.trapezoid(np.abs(estimate - truth), grid) / 2
    table = pd.DataFrame({"estimate": estimate, "truth": truth}, pd.Index(grid, name="Value"))
    title = f"The claw, and its estimate from {size:,} draws and {steps:,} steps."
    details = {"classes": np.mean(classes), "distance": distance, "axis": "Density"}
    result = described(table, "simulated data", title, {}, draw="basic.lines", details=details)
    return result.but(alt="The true density, with five spikes, and its estimate.")


class Cloud(NamedTuple):
    """Points, and the classes that they might belong to."""

    points: np.ndarray
    means: np.ndarray
    roots: np.ndarray  # of the precisions
    heights: np.ndarray  # the roots' log determinants


@in_place
def _log_density(cloud: Cloud, i: int, c: int) -> float:
    points, means, roots, heights = cloud
    total = heights[c]
    for column in range(points.shape[1]):
        score = 0.0
        for row in range(column, points.shape[1]):
            score += roots[c, row, column] * (points[i, row] - means[c, row])
        total -= score * score / 2
    return total


@fast_kernel
def open_and_close(
    labels: np.ndarray, cloud: Cloud, alpha: float, picks: np.ndarray, luck: np.ndarray
) -> None:
    """Step 1: a point with company may open a class, and one alone may join another point's."""
    count, sizes = len(labels), np.bincount(labels, minlength=len(cloud.means))
    log_odds = np.log(alpha / (count - 1))
    for i, old in enumerate(labels):
        if sizes[old] > 1:
            new, ratio = len(sizes) - count + i, log_odds
        else:
            new, ratio = labels[(i + 1 + int(picks[i] * (count - 1))) % count], -log_odds
        if np.log(luck[i]) < ratio + _log_density(cloud, i, new) - _log_density(cloud, i, old):
            sizes[old] -= 1
            sizes[new] += 1
            labels[i] = new


@fast_kernel
def reassign(labels: np.ndarray, cloud: Cloud, luck: np.ndarray) -> None:
    """Step 2: a point with company picks a class, in proportion to its size times its density."""
    sizes, totals = np.bincount(labels), np.empty(len(cloud.means))
    for i, old in enumerate(labels):
        if sizes[old] > 1:
            sizes[old] -= 1
            total, own = 0.0, _log_density(cloud, i, old)
            for c in range(len(sizes)):
                total += sizes[c] * exp(_log_density(cloud, i, c) - own)
                totals[c] = total
            labels[i] = np.searchsorted(totals, luck[i] * total)
            sizes[labels[i]] += 1
