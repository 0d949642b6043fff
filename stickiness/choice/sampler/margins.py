"""Each household's likelihood as a normal curve, and one block of w with the other following it."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.likelihood import Likelihood, Point
from stickiness.choice.sampler.newton import Survey
from stickiness.choice.sampler.stacks import inverse_root, solve, times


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
        rest = np.delete(np.arange(len(shift)), places)
        self._places, self._rest, self._likelihood, self._start = places, rest, likelihood, point
        self._means, self._precisions = means[rest], precisions[rest[:, None], rest]
        whole = curve.information
        across = whole[rest[:, None], places]
        root = inverse_root(whole[rest[:, None], rest] + self._precisions)
        self._follow = -solve(root, across)

        information = whole[places[:, None], places] + times(across, self._follow, transpose=True)
        rest_pull = curve.pull[rest] + times(self._precisions, self._means)
        pull = curve.pull[places] + times(self._follow, rest_pull, transpose=True)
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
        gaps = point.w[self._rest] - self._means
        pull = times(self._precisions, gaps)
        followed = times(self._follow, point.gradient[self._rest] - pull, transpose=True)
        value = point.value - np.sum(pull * gaps, axis=0) / 2
        return Survey(value, point.gradient[self._places] + followed, point)
