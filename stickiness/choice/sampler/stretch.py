"""Move a normal law, and stretch its households with it (Yu and Meng, 2011).

Drawn given the households, a covariance takes hundreds of sweeps to mix if each says little. So
write u = mean + A z, and move the mean and A with every z held still. A is any square root of the
covariance: a triangular one could not stretch along a weak direction and leave the strong alone.
"""

import numpy as np

from stickiness.choice.model.likelihood import Point
from stickiness.choice.sampler.margins import Margin
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.newton import NewtonStep, Survey
from stickiness.choice.sampler.stacks import joint_root

MOST_ENTRIES = 120  # of the mean and A, that move at once


def stretch(
    law: Mixture, margin: Margin, step: NewtonStep, rng: np.random.Generator, adapt: bool
) -> Point:
    """Update a `law` of one class, and return the households."""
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
