"""One block of w with the other following it, and the move that stretches such a block."""

from typing import TYPE_CHECKING

import numpy as np

from stickiness.choice.model.likelihood import Point
from stickiness.choice.sampler.masses import Curve
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.newton import NewtonStep, Survey
from stickiness.choice.sampler.stacks import inverse_root, joint_root, solve, times, with_normal

if TYPE_CHECKING:
    from stickiness.choice.sampler.chain import Chain

MOST_ENTRIES = 120  # of the mean and A, that `stretch` moves at once


class Margin:
    """The problem in u, the entries of w at `places` less the shift that traits give them.

    As u moves, the rest of w follows by -(H + S)⁻¹H, as its mean would if the likelihood were its
    curve. That is a shear, which keeps volumes. So what matters to u is the likelihood times the
    rest's normal prior, of precision S. The `anchor` is u at the household's typical w.
    """

    def __init__(self, chain: "Chain", places: np.ndarray) -> None:
        point, curve, (means, precisions) = chain.point, chain.curve, chain.prior()
        shift, rest = point.w - chain.own, np.delete(np.arange(len(means)), places)
        self._likelihood, self._start = chain.likelihood, point
        self._prior = means[rest], precisions[rest[:, None], rest]
        whole = curve.information
        across = whole[rest[:, None], places]
        follow = -solve(inverse_root(whole[rest[:, None], rest] + self._prior[1]), across)
        self._places, self._rest, self._follow = places, rest, follow

        information = whole[places[:, None], places] + times(across, follow, transpose=True)
        rest_pull = curve.pull[rest] + times(self._prior[1], self._prior[0])
        pull = curve.pull[places] + times(follow, rest_pull, transpose=True)
        self.curve = Curve(information, pull - times(information, shift[places]))
        self.u, self.anchor = (point.w - shift)[places], (chain.typical.w - shift)[places]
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


def stretch(
    law: Mixture, margin: Margin, step: NewtonStep, rng: np.random.Generator, adapt: bool
) -> Point:
    """Move a normal `law`, and return the households stretched with it (Yu and Meng, 2011).

    Drawn given the households, a covariance takes hundreds of sweeps to mix if each says little. So
    write u = mean + A z, and move the mean and A with every z held still. A is any square root: a
    triangular one could not stretch along a weak direction and leave the strong alone.
    """
    base, factor = law.base, np.linalg.cholesky(np.linalg.inv(law.precisions[0]))
    z = np.linalg.inv(factor) @ (margin.u - law.means.T)
    here, features = np.hstack([law.means.T, factor]), np.vstack([np.ones(z.shape[1]), z])
    moving = rng.permutation(len(here))[: max(1, MOST_ENTRIES // len(features))]
    rows, columns = moving.repeat(len(features)), np.tile(range(len(features)), len(moving))
    prior = np.where(columns == 0, base.mean_sd[rows], base.spread[rows]) ** -2.0
    root = joint_root(features[columns], rows, margin.curve.information, prior)

    def change(move: np.ndarray) -> np.ndarray:
        whole = np.zeros(here.shape)
        whole[rows, columns] = move[:, 0]
        return whole

    def total(households: Survey, there: np.ndarray) -> Survey:
        value, slope = base.log_prior(there[:, 0], there[:, 1:])
        slope += households.slope @ features.T
        value += households.value.sum()
        return Survey(np.array([value]), slope[rows, columns, None], households.point)

    def survey(move: np.ndarray) -> Survey:
        return total(margin.moved(change(move) @ features), here + change(move))

    taken, move, point = step(survey, total(margin.here, here), root, rng, adapt)
    if not taken[0]:
        return margin.here.point
    there = here + change(move)
    inverse = np.linalg.inv(there[:, 1:])
    law.means, law.roots = there[None, :, 0], np.linalg.cholesky(inverse.T @ inverse)[None]
    return point
