"""A Dirichlet-process mixture of normals, sampled by Algorithm 7 of Neal (2000)."""

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, in_place, inlined
from stickiness.choice.model.prior import Base, precision_roots


class Mixture:
    """Classes of points. With α = 0 and one class it is a single normal.

    α is drawn under a gamma `alpha_prior` (shape, rate) if there is one, and is fixed otherwise.
    """

    def __init__(
        self,
        base: Base,
        labels: np.ndarray,
        alpha: float = 0.0,
        alpha_prior: tuple[float, float] | None = None,
    ) -> None:
        self.base, self.alpha, self.alpha_prior = base, alpha, alpha_prior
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
        return moments(self.sizes, self.means, self.precisions)[1]

    def largest(self, count: int) -> np.ndarray:
        """The sizes of the `count` largest classes, with zeros if there are fewer."""
        return np.sort(np.bincount(self.labels, minlength=count))[::-1][:count]

    def update(self, points: np.ndarray, rng: np.random.Generator) -> None:
        """One sweep given the points: G₀'s scale, each class's parameters, the classes, and α."""
        self.scale = self.base.draw_scale(self.precisions, rng)
        self._draw_parameters(points, rng)
        if self.alpha:
            self._draw_classes(points, rng)
        if self.alpha_prior:
            self._draw_alpha(*self.alpha_prior, rng)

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
        root = np.linalg.cholesky(
            np.linalg.inv(sizes[:, None, None] * precisions + np.diag(base.mean_sd**-2.0))
        )
        pull = np.matvec(root.mT, np.matvec(precisions, members @ points))
        self.means = np.matvec(root, pull + rng.standard_normal(pull.shape))

        gaps = points - self.means[self.labels]
        scatter = (members[:, None, :] * gaps.T) @ gaps
        self.roots = precision_roots(base.freedom + sizes, self.scale + scatter, rng)

    def _draw_classes(self, points: np.ndarray, rng: np.random.Generator) -> None:
        count, known = len(points), len(self.means)
        means, roots = self.base.draw(count, self.scale, rng)  # a new class on offer to each point
        means, roots = np.vstack([self.means, means]), np.vstack([self.roots, roots])
        heights = log_determinants(roots)
        sizes, labels = np.bincount(self.labels, minlength=known + count), self.labels.copy()
        classes, luck = (
            (np.ascontiguousarray(points), means, roots, heights),
            rng.random((3, count)),
        )
        open_and_close(labels, sizes, *classes, self.alpha, luck[0], luck[1])
        alive = np.flatnonzero(sizes)
        reassign(labels, sizes, *classes, alive, luck[2])
        self.labels = np.searchsorted(alive, labels)
        self.means, self.roots = means[alive], roots[alive]

    def _draw_alpha(self, shape: float, rate: float, rng: np.random.Generator) -> None:
        """Escobar and West (1995), section 6: a mixture of two gammas, given a beta variable."""
        count, shape = len(self.labels), shape + len(self.means)
        rate -= np.log(rng.beta(self.alpha + 1, count))
        odds = (shape - 1) / (count * rate)
        self.alpha = rng.gamma(shape - (rng.random() > odds / (1 + odds)), 1 / rate)


def moments(
    weights: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of a mixture of normals."""
    shares = weights / weights.sum()
    gaps = means - shares @ means
    within = np.einsum("c,cjk->jk", shares, np.linalg.inv(precisions))
    return shares @ means, within + (shares * gaps.T) @ gaps


def log_determinants(triangles: np.ndarray) -> np.ndarray:
    return np.log(np.diagonal(triangles, axis1=-2, axis2=-1)).sum(axis=-1)


@in_place
def _log_density(
    points: np.ndarray, means: np.ndarray, roots: np.ndarray, heights: np.ndarray, i: int, c: int
) -> float:
    total = heights[c]
    for column in range(points.shape[1]):
        score = 0.0
        for row in range(column, points.shape[1]):
            score += roots[c, row, column] * (points[i, row] - means[c, row])
        total -= score * score / 2
    return total


@fast_kernel
def open_and_close(
    labels: np.ndarray,
    sizes: np.ndarray,
    points: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    heights: np.ndarray,
    alpha: float,
    picks: np.ndarray,
    luck: np.ndarray,
) -> None:
    """Step 1: a point with company may open a class, and one alone may join another point's."""
    count = len(labels)
    log_odds = np.log(alpha / (count - 1))
    for i in range(count):
        old = labels[i]
        if sizes[old] > 1:
            new, ratio = len(means) - count + i, log_odds
        else:
            new, ratio = labels[(i + 1 + int(picks[i] * (count - 1))) % count], -log_odds
        ratio += _log_density(points, means, roots, heights, i, new)
        ratio -= _log_density(points, means, roots, heights, i, old)
        if np.log(luck[i]) < ratio:
            sizes[old] -= 1
            sizes[new] += 1
            labels[i] = new


@fast_kernel
def reassign(
    labels: np.ndarray,
    sizes: np.ndarray,
    points: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    heights: np.ndarray,
    alive: np.ndarray,
    luck: np.ndarray,
) -> None:
    """Step 2: a point with company picks a class, in proportion to its size times its density."""
    densities, weights = _densities(points, means, roots, heights, alive), np.empty(len(alive))
    for i in range(len(labels)):
        if sizes[labels[i]] == 1:
            continue
        sizes[labels[i]] -= 1
        total, k = 0.0, 0
        for a in range(len(alive)):
            total += sizes[alive[a]] * densities[a, i]
            weights[a] = total
        for a in range(len(alive)):
            k += weights[a] < luck[i] * total
        labels[i] = alive[k]
        sizes[labels[i]] += 1


@inlined
def _densities(
    points: np.ndarray, means: np.ndarray, roots: np.ndarray, heights: np.ndarray, alive: np.ndarray
) -> np.ndarray:
    """Classes × points: each point's density, over that in its best class."""
    logs, top = np.empty((len(alive), len(points))), np.full(len(points), -np.inf)
    for a, c in enumerate(alive):
        for i in range(len(points)):
            logs[a, i] = _log_density(points, means, roots, heights, i, c)
            top[i] = max(top[i], logs[a, i])
    for a in range(len(alive)):
        for i in range(len(points)):
            logs[a, i] = exp(logs[a, i] - top[i])
    return logs
