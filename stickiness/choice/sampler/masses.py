"""A household's mass in a class: the integral of its likelihood, or a stand-in, over the class."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, inlined, log
from stickiness.choice.sampler.margins import Curve
from stickiness.choice.sampler.stacks import factorise

AT_ONCE = 8  # entries of a diagonal that are multiplied before a log is taken


class Classes(NamedTuple):
    weights: np.ndarray  # g
    means: np.ndarray  # μ
    precisions: np.ndarray  # S

    @property
    def heights(self) -> np.ndarray:
        """log |S| / 2."""
        return np.linalg.slogdet(self.precisions)[1] / 2


class Lattice(NamedTuple):
    """Some values of one coefficient, and the log likelihood there; a column for each household."""

    points: np.ndarray
    values: np.ndarray  # at most zero


def log_masses(likelihood: Curve | Lattice, classes: Classes) -> np.ndarray:
    """log g m, for classes × households."""
    each = zip(classes.means, classes.precisions, classes.heights, strict=True)
    logs = np.array([log_mass(*both(likelihood), *one) for one in each])
    return logs + np.log(classes.weights)[:, None]


def both(likelihood: Curve | Lattice) -> tuple[Curve, Lattice]:
    """This stand-in and an empty one of the other kind, so that one compiled loop serves both."""
    if isinstance(likelihood, Curve):
        return likelihood, Lattice(np.empty((0, 0)), np.empty((0, 0)))
    return Curve(np.empty((0, 0, 0)), np.empty((0, 0))), likelihood


@fast_kernel
def log_mass(
    curve: Curve, lattice: Lattice, mean: np.ndarray, precision: np.ndarray, height: float
) -> np.ndarray:
    """log m for each household in one class."""
    if len(lattice.points):
        return _sum(lattice, mean[0], precision[0, 0], height)
    return _integral(curve, mean, precision, height)


@inlined
def _sum(lattice: Lattice, mean: float, precision: float, height: float) -> np.ndarray:
    points, values = lattice
    logs = np.zeros(points.shape[1])
    for j in range(len(points)):
        for i in range(len(logs)):
            logs[i] += exp(values[j, i] - precision * (points[j, i] - mean) ** 2 / 2)
    for i in range(len(logs)):
        logs[i] = height + log(logs[i])
    return logs


@inlined
def _integral(curve: Curve, mean: np.ndarray, precision: np.ndarray, height: float) -> np.ndarray:
    """2 log m = a′P⁻¹a - μ′Sμ + log |S| - log |P|, where P = H + S and a = b + Sμ."""
    information, pull = curve
    size, count = pull.shape
    work, logs = np.empty((size + 1, size, count)), np.empty(count)  # P, and below it a′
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
    logs[:] = height
    for r in range(size):
        for i in range(count):
            logs[i] += work[size, r, i] ** 2 / 2
        if r % AT_ONCE:
            for i in range(count):
                work[r, r, i] *= work[r - 1, r - 1, i]
        if (r + 1) % AT_ONCE == 0 or r + 1 == size:
            for i in range(count):
                logs[i] += log(work[r, r, i])
    return logs
