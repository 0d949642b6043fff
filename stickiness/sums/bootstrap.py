"""Least squares with intervals that hold up when there are few clusters."""

import numpy as np
from scipy.optimize import brentq

from stickiness.sums.jackknife import FEWEST_CLUSTERS

WEBB_WEIGHTS = np.outer([-1, 1], np.sqrt([0.5, 1, 1.5])).ravel()


class WildBootstrap:
    """The restricted wild cluster bootstrap-t (Cameron, Gelbach and Miller 2008).

    Weights take Webb's six values, since signs alone give few distinct samples of few clusters.
    Everything is computed from each cluster's XᵀX and Xᵀe, so a draw costs nothing per row.
    """

    def __init__(
        self, x: np.ndarray, y: np.ndarray, cluster: np.ndarray, seed: int, draws: int
    ) -> None:
        order = np.argsort(cluster, kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(cluster[order])) + 1)
        self.n_clusters = len(members)
        self.grams = np.array([x[rows].T @ x[rows] for rows in members])
        self.bread = np.linalg.inv(self.grams.sum(axis=0))
        moments = np.array([y[rows] @ x[rows] for rows in members])
        self.coefficients = self.bread @ moments.sum(axis=0)
        self.scores = moments - self.grams @ self.coefficients
        self.weights = np.random.default_rng(seed).choice(WEBB_WEIGHTS, (draws, self.n_clusters))

    def interval(self, a: np.ndarray, level: float) -> tuple[float, float]:
        """The values r for which the test of aᵀβ = r does not reject."""
        estimate, direction = a @ self.coefficients, self.bread @ a
        error = np.linalg.norm(self.scores @ direction)
        if self.n_clusters < FEWEST_CLUSTERS:
            return np.nan, np.nan
        if error < 1e-12:
            return estimate, estimate
        # Imposing the null adds (estimate − r) × shift to the scores. A draw's estimate and its
        # clusters' scores are then linear in that gap too, so we bootstrap the two parts once.
        leverage = self.grams @ direction
        parts = [self.scores, leverage / (a @ direction)]
        tops = np.array([self.weights @ (part @ direction) for part in parts])
        spreads = [
            self.weights * (part @ direction) - self.weights @ part @ self.bread @ leverage.T
            for part in parts
        ]
        squares = np.einsum("ibg,jbg->ijb", spreads, spreads)

        def p_value_less_size(t: float) -> float:
            mix = np.array([1, t * error])
            as_large = (mix @ tops) ** 2 >= t**2 * np.einsum("i,ijb,j->b", mix, squares, mix)
            return as_large.mean() - (1 - level)

        def reach(far: float) -> float:
            unbounded = p_value_less_size(far) > 0
            return far * np.inf if unbounded else brentq(p_value_less_size, 0, far, xtol=1e-6)

        return estimate - error * reach(1e3), estimate - error * reach(-1e3)
