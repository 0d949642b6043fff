"""Change the whole mixture at once, with the households' classes and coefficients summed out.

One household at a time, a class of n takes about n sweeps to come or go. So give each class a
weight g ~ Gamma(its size). The classes, empty ones included, then have the density

    Π_c (α e^(-g_c) / g_c) G₀(c) × Π_i Σ_c g_c m_ic,

where m is the integral of household i's likelihood over class c. `explore` walks through it, with
one of two cheap stand-ins for m. Both leave the posterior exact. One normal is a mixture of one
class, whose walk changes only its covariance.

- By curves. A household in any class is at its mean there plus its spread there times z, both
  taken from its curve, and z is held still. Then m is the curve's integral times r, the likelihood
  over the curve. The walk leaves r out, and one Metropolis-Hastings test puts it back.
- By lattice, for one coefficient whose likelihood is too skewed for that. A household may move
  among evenly spaced points, one of which is its own, and m is a sum over them.
"""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.likelihood import Point
from stickiness.choice.sampler.explore import SMALL, explore
from stickiness.choice.sampler.margins import Curve, Margin
from stickiness.choice.sampler.masses import Classes, Lattice, log_masses
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.stacks import inverse_root, solve, times

# Steps in a walk, on average. A long one pays only for a mixture of few coefficients.
STEPS, LONG_WALK, LATTICE_STEPS = 200, 1000, 400
FEW_STEPS = 60  # if the warm-up shortens the walk to this, the curves are poor
ACCEPTANCE = 0.5  # below this rate, the warm-up shortens the walk
POINTS, SPACING = 16, 1.6  # of a lattice, whose spacing is in s.d. of a typical class

Outcome = tuple[Classes, np.ndarray, Point]  # the classes, and each household's label and point


class Reshape:
    """The move, for one `law`. The warm-up sets the length of its walk, and picks the stand-in."""

    def __init__(self, law: Mixture) -> None:
        self.law, self.on_lattice, self.steps = law, False, float(STEPS)
        self.longest = LONG_WALK if law.alpha and len(law.base.spread) <= 3 else STEPS

    def is_due(self, rng: np.random.Generator) -> bool:
        """The move is dear on a lattice, or with over three coefficients, so sweeps may skip it.

        One normal does without it if the curves are poor, since `stretch` moves it too.
        """
        if not self.law.alpha and self.steps < FEW_STEPS:
            return False
        return rng.random() < (0.4 if self.on_lattice else (3 / len(self.law.base.spread)) ** 1.5)

    def __call__(self, margin: Margin, rng: np.random.Generator, adapt: bool) -> Point:
        """Update the law, and return the households. Classes of small weight sit this out."""
        law, weights = self.law, rng.gamma(self.law.sizes)
        large = weights > SMALL
        if not large.any():
            return margin.here.point
        free, own = large[law.labels], np.maximum(np.cumsum(large) - 1, 0)[law.labels]
        occupied = weights[large], law.means[large], law.precisions[large]
        classes = Classes(*map(np.concatenate, zip(occupied, _empty(law, rng), strict=True)))
        if self.on_lattice:
            classes, labels, point = self._by_lattice(margin, classes, free, rng)
        else:
            classes, labels, point = self._by_curves(margin, classes, free, own, rng, adapt)

        used = np.bincount(labels[free], minlength=len(classes.weights)) > 0
        small = used.sum() + (np.cumsum(~large) - 1)[law.labels]
        law.labels = np.where(free, (np.cumsum(used) - 1)[labels], small)
        law.means = np.vstack([classes.means[used], law.means[~large]])
        law.roots = np.vstack([np.linalg.cholesky(classes.precisions[used]), law.roots[~large]])
        return point

    def _by_curves(
        self,
        margin: Margin,
        classes: Classes,
        free: np.ndarray,
        own: np.ndarray,
        rng: np.random.Generator,
        adapt: bool,
    ) -> Outcome:
        centre, root, precision = _posterior(margin.curve, classes, own)
        z = times(root, times(precision, margin.u - centre), transpose=True)
        steps = 1 + int(2 * self.steps * rng.random())
        walked = explore(classes, margin.curve, margin, free, self.law, steps, rng)
        old, new = _place(margin, z, free, classes, own), _place(margin, z, free, walked)
        taken = -rng.exponential() < np.sum(new.correction - old.correction, where=free)
        if adapt:
            self.steps = np.clip(self.steps * np.exp(0.3 * (taken - ACCEPTANCE)), 8, self.longest)
            self.on_lattice = len(z) == 1 and self.steps < FEW_STEPS

        kept = new if taken else old
        rounds, point = _draw(kept.odds, rng), kept.points[0]
        for number in range(1, len(kept.points)):
            point = kept.points[number].where(rounds == number, point)
        return kept.classes, kept.labels[rounds, np.arange(len(rounds))], point

    def _by_lattice(
        self, margin: Margin, classes: Classes, free: np.ndarray, rng: np.random.Generator
    ) -> Outcome:
        """The line is cut into windows, one round the anchor, and a household stays in its own."""
        spacing, everyone = SPACING * self.law.base.spread, np.arange(len(free))
        own = np.floor((margin.u - margin.anchor) / spacing + POINTS / 2) % POINTS
        moves = spacing * (np.arange(POINTS)[:, None] - own)
        values = np.array([margin.moved(move[None]).value for move in moves])
        lattice = Lattice(margin.u + moves, values - values.max(axis=0))
        classes = explore(classes, lattice, margin, free, self.law, LATTICE_STEPS, rng)

        labels = _draw(_scaled(log_masses(lattice, classes))[0], rng)
        gaps = lattice.points - classes.means[labels, 0]
        logs = lattice.values - classes.precisions[labels, 0, 0] * gaps**2 / 2
        move = moves[_draw(_scaled(logs)[0], rng), everyone]
        return classes, labels, margin.moved(np.where(free, move, 0)[None]).point


class Placed(NamedTuple):
    """Every household in every class: a row for each round, in which it tries its next class."""

    classes: Classes
    labels: np.ndarray
    points: list[Point]
    odds: np.ndarray  # g m, up to a factor for each household
    correction: np.ndarray  # log Σ g m, less the same without r


def _place(
    margin: Margin, z: np.ndarray, free: np.ndarray, classes: Classes, own: np.ndarray | None = None
) -> Placed:
    """Try the `free` households in every class. Their `own` comes first, and is known already."""
    curve, count = margin.curve, len(classes.weights)
    first = np.zeros(len(free), int) if own is None else own
    labels = (first + np.arange(count)[:, None]) % count
    points, errors = [], []
    for number, tried in enumerate(labels):
        u, survey = margin.u, margin.here
        if number or own is None:
            centre, root, _ = _posterior(curve, classes, tried)
            u = np.where(free, centre + times(root, z), u)
            survey = margin.moved(u - margin.u)
        points.append(survey.point)
        errors.append(survey.value - curve(u))
    rough = np.take_along_axis(log_masses(curve, classes), labels, axis=0)
    odds, total = _scaled(rough + errors)
    return Placed(classes, labels, points, odds, total - _scaled(rough)[1])


def _empty(law: Mixture, rng: np.random.Generator) -> Classes:
    """Classes that nobody has joined: a Poisson process of rate α e^(-g) / g, drawn by thinning."""
    weights = SMALL + rng.exponential(size=rng.poisson(law.alpha * np.exp(-SMALL) / SMALL))
    weights = weights[rng.random(len(weights)) < SMALL / weights]
    means, roots = law.base.draw(len(weights), law.scale, rng)
    return Classes(weights, means, roots @ roots.mT)


def _posterior(curve: Curve, classes: Classes, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each household's mean in its class, the inverse root of its precision, and that precision."""
    precision = curve.information + classes.precisions.T.take(labels, axis=2)
    pull = curve.pull + np.matvec(classes.precisions, classes.means).T.take(labels, axis=1)
    root = inverse_root(precision)
    return solve(root, pull), root, precision


def _scaled(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's terms over its largest, and the log of its sum."""
    top = logs.max(axis=0)
    terms = np.exp(logs - top)
    return terms, top + np.log(terms.sum(axis=0))


def _draw(odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A row for each column, in proportion to its odds."""
    totals = odds.cumsum(axis=0)
    return np.sum(totals[:-1] < totals[-1] * rng.random(odds.shape[1]), axis=0)
