"""Each household's likelihood as a normal curve, and one block of w with the other following it."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.likelihood import Likelihood, Point
from stickiness.choice.sampler.newton import Survey
from stickiness.choice.sampler.stacks import inverse_root, solve, times, with_normal


class Curve(NamedTuple):
    """b′w - w′Hw / 2, which stands in for each household's log likelihood in planning moves."""

    information: np.ndarray  # H
    pull: np.ndarray  # b

    def __call__(self, w: np.ndarray) -> np.ndarray:
        return np.sum(w * (self.pull - times(self.information, w) / 2), axis=0)


class Margin:
    """The problem in u, the entries of w at `places` less their `shift`.

    As u moves, the rest of w follows by -(H + S)⁻¹H, as its mean would if the likelihood were its
    curve. That is a shear, which keeps volumes. So what matters to u is the likelihood times the
    rest's normal prior, whose `means` and `precisions` S are given for all of w. The
    `anchor` is u at the household's `typical` w, which does not change after the warm-up.
    """

    def __init__(
        self,
        places: np.ndarray,
        likelihood: Likelihood,
        point: Point,
        curve: Curve,
        typical: np.ndarray,
        shift: np.ndarray,
        means: np.ndarray,
        precisions: np.ndarray,
    ) -> None:
        rest = np.array([k for k in range(len(shift)) if k not in places.tolist()], int)
        self._likelihood, self._start = likelihood, point
        self._prior = means[rest], precisions[rest[:, None], rest]
        whole = curve.information
        across = whole[rest[:, None], places]
        follow = -solve(inverse_root(whole[rest[:, None], rest] + self._prior[1]), across)
        self._places, self._rest, self._follow = places, rest, follow

        information = whole[places[:, None], places] + times(across, follow, transpose=True)
        rest_pull = curve.pull[rest] + times(self._prior[1], self._prior[0])
        pull = curve.pull[places] + times(follow, rest_pull, transpose=True)
        self.curve = Curve(information, pull - times(information, shift[places]))
        self.u, self.anchor = (point.w - shift)[places], (typical - shift)[places]
        self.here = self._survey(point)

    def moved(self, move: np.ndarray) -> Survey:
        """Each household's log density at u + `move`, without u's own prior."""
        w = self._start.w.copy()
        w[self._places] += move
        w[self._rest] += times(self._follow, move)
        return self._survey(self._likelihood(w))

    def _survey(self, point: Point) -> Survey:
        """The log likelihood plus the rest's log prior, and its slope along the shear."""
        w, value, gradient = point
        value, rest_slope = with_normal(w[self._rest], value, gradient[self._rest], *self._prior)
        slope = gradient[self._places] + times(self._follow, rest_slope, transpose=True)
        return Survey(value, slope, point)
