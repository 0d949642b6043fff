"""A household's mass in a class: the integral of its likelihood, or a stand-in, over the class."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, inlined, log
from stickiness.choice.sampler.stacks import factorise, times


class Classes(NamedTuple):
    weights: np.ndarray  # g
    means: np.ndarray  # μ
    precisions: np.ndarray  # S

    @property
    def heights(self) -> np.ndarray:
        """log |S| / 2."""
        return np.linalg.slogdet(self.precisions)[1] / 2


class Curve(NamedTuple):
    """b′w - w′Hw / 2, which stands in for each household's log likelihood in planning moves."""

    information: np.ndarray  # H
    pull: np.ndarray  # b

    def __call__(self, w: np.ndarray) -> np.ndarray:
        return np.sum(w * (self.pull - times(self.information, w) / 2), axis=0)


class Lattice(NamedTuple):
    """Some values of one coefficient, and the log likelihood there; a column for each household."""

    points: np.ndarray
    values: np.ndarray  # at most zero


@np.errstate(divide="ignore")  # a class may have died
def log_masses(likelihood: Curve | Lattice, classes: Classes) -> np.ndarray:
    """log g m, for classes × households."""
    each = zip(classes.means, classes.precisions, classes.heights, strict=True)
    logs = np.array([log_mass(both(likelihood), *one) for one in each])
    return logs + np.log(classes.weights)[:, None]


def both(likelihood: Curve | Lattice) -> tuple[Curve, Lattice]:
    """This stand-in and an empty one of the other kind, so that one compiled loop serves both."""
    if isinstance(likelihood, Curve):
        return likelihood, Lattice(np.empty((0, 0)), np.empty((0, 0)))
    return Curve(np.empty((0, 0, 0)), np.empty((0, 0))), likelihood


@fast_kernel
def log_mass(
    likelihood: tuple[Curve, Lattice], mean: np.ndarray, precision: np.ndarray, height: float
) -> np.ndarray:
    """log m for each household in one class."""
    curve, (points, values) = likelihood
    if not len(points):
        return _integral(curve, mean, precision, height)
    logs, centre, weight = np.zeros(points.shape[1]), mean[0], precision[0, 0]
    for j in range(len(points)):
        for i in range(len(logs)):
            logs[i] += exp(values[j, i] - weight * (points[j, i] - centre) ** 2 / 2)
    for i in range(len(logs)):
        logs[i] = height + log(logs[i])
    return logs


@inlined
def _integral(curve: Curve, mean: np.ndarray, precision: np.ndarray, height: float) -> np.ndarray:
    """2 log m = a′P⁻¹a - μ′Sμ + log |S| - log |P|, where P = H + S and a = b + Sμ."""
    information, pull = curve
    size, count = pull.shape
    work = np.empty((size + 1, size, count))  # P, and below it a′
    for r in range(size):
        prior_pull = 0.0
        for c in range(size):
            prior_pull += precision[r, c] * mean[c]
        height -= prior_pull * mean[r] / 2
        for i in range(count):
            work[size, r, i] = pull[r, i] + prior_pull
        for c in range(r + 1):
            entry = precision[r, c]
            for i in range(count):
                work[r, c, i] = information[r, c, i] + entry
    factorise(work)
    logs, volumes = np.full(count, height), np.ones(count)
    for r in range(size):
        for i in range(count):
            logs[i] += work[size, r, i] ** 2 / 2
            volumes[i] *= work[r, r, i]
    for i in range(count):
        logs[i] += log(volumes[i])
    return logs
