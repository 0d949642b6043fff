"""Change the whole mixture at once, with the households' classes and coefficients summed out.

One household at a time, a class of n takes about n sweeps to come or go. So give each class a
weight g ~ Gamma(its size). The classes, empty ones included, then have the density

    Π_c (α e^(-g_c) / g_c) G₀(c) × Π_i Σ_c g_c m_ic,

where m is the integral of household i's likelihood over class c. `explore` walks through it, with
one of two cheap stand-ins for m. Both leave the posterior exact. One normal is a mixture of one
class, whose walk changes only its covariance.

- By curves. A household is at its mean in its class plus its spread there times z, both taken from
  its curve. Its class is the winner of a race, in which each takes an exponential time E over g m.
  z and E are held still, so few households change class. The walk leaves out r, the likelihood over
  the curve, and one Metropolis-Hastings test puts it back. Then each household tries another
  class: with its odds laid along a line, the mirror image of its place there.
- By lattice, for one coefficient whose likelihood is too skewed for that. A household may move
  among evenly spaced points, one of which is its own, and m is a sum over them.
"""

import numpy as np
from scipy.special import softmax

from stickiness.choice.model.likelihood import Point
from stickiness.choice.sampler.explore import SMALL, explore
from stickiness.choice.sampler.margins import Margin
from stickiness.choice.sampler.masses import Classes, Curve, Lattice, log_masses
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.stacks import inverse_root, solve, times

# Steps in a walk, on average. A long one pays only for a mixture of few coefficients.
STEPS, LONG_WALK, LATTICE_STEPS = 150, 500, 600
FEW_STEPS = 60  # if the warm-up shortens one normal's walk to this, the curves are poor
ACCEPTANCE = 0.4  # below this rate, the warm-up shortens the walk
POINTS, SPACING = 16, 1.6  # of a lattice, whose spacing is in s.d. of a typical class

Outcome = tuple[Classes, np.ndarray, Point]  # the classes, and each household's label and point


class Reshape:
    """The move, for one `law`. The warm-up sets the length of its walk, and picks the stand-in."""

    def __init__(self, law: Mixture, rng: np.random.Generator) -> None:
        self.law, self.rng, self.on_lattice = law, rng, False
        self.steps = self.longest = LONG_WALK if law.alpha and len(law.base.spread) <= 3 else STEPS

    def is_due(self) -> bool:
        """The move is dear on a lattice, or with over five coefficients, so sweeps may skip it.

        One normal does without it if the curves are poor, since `stretch` moves it too.
        """
        chance = 0.4 if self.on_lattice else (5 / len(self.law.base.spread)) ** 2
        return (self.law.alpha > 0 or self.steps >= FEW_STEPS) and self.rng.random() < chance

    def __call__(self, margin: Margin, adapt: bool) -> Point:
        """Update the law, and return the households. Classes of small weight sit this out."""
        law, weights = self.law, self.rng.gamma(self.law.sizes)
        large = weights > SMALL
        if not large.any():
            return margin.here.point
        free, own = large[law.labels], np.maximum(np.cumsum(large) - 1, 0)[law.labels]
        occupied = weights[large], law.means[large], law.precisions[large]
        classes = Classes(*map(np.concatenate, zip(occupied, _empty(law, self.rng), strict=True)))
        if self.on_lattice:
            classes, labels, point = self._by_lattice(margin, classes, free)
        else:
            classes, labels, point = self._by_curves(margin, classes, free, own, adapt)

        used = np.bincount(labels[free], minlength=len(classes.weights)) > 0
        small = used.sum() + (np.cumsum(~large) - 1)[law.labels]
        law.labels = np.where(free, (np.cumsum(used) - 1)[labels], small)
        law.means = np.vstack([classes.means[used], law.means[~large]])
        law.roots = np.vstack([np.linalg.cholesky(classes.precisions[used]), law.roots[~large]])
        return point

    def _by_curves(
        self, margin: Margin, classes: Classes, free: np.ndarray, own: np.ndarray, adapt: bool
    ) -> Outcome:
        curve, rng = margin.curve, self.rng
        centre, root, precision = _posterior(curve, classes, own)
        z = times(root, times(precision, margin.u - centre), transpose=True)

        def place(classes: Classes, labels: np.ndarray) -> tuple[Point, np.ndarray]:
            """The households in these classes, and their log r."""
            centre, root, _ = _posterior(curve, classes, labels)
            u = np.where(free, centre + times(root, z), margin.u)
            survey = margin.moved(u - margin.u)
            return survey.point, survey.value - curve(u)

        steps = 1 + int(2 * self.steps * rng.random())
        walked = explore(classes, curve, margin, free, self.law, steps, rng)
        before, after = log_masses(curve, classes), log_masses(curve, walked)
        race = rng.exponential(size=after.shape)  # E, given that each household's own class won
        race[own, np.arange(len(own))] = 0
        race[: len(before)] += softmax(before, axis=0) * rng.exponential(size=len(own))
        labels = np.argmax(after - np.log(race), axis=0)
        point, fit = place(walked, labels)
        old_fit = margin.here.value - curve(margin.u)
        taken = -rng.exponential() < np.sum(fit - old_fit, where=free)
        if adapt:
            self.steps = np.clip(self.steps * np.exp(0.3 * (taken - ACCEPTANCE)), 8, self.longest)
            self.on_lattice = len(z) == 1 and self.law.alpha > 0 and self.steps < STEPS
        if not taken:
            walked, after, labels, point, fit = classes, before, own, margin.here.point, old_fit
        if not self.law.alpha:
            return walked, labels, point

        order = np.argsort(walked.means[:, 0])  # an order that the labels set would bias them
        odds = softmax(after[order], axis=0)
        edges, mine = odds.cumsum(axis=0), (np.argsort(order)[labels], np.arange(len(own)))
        mirrored = 1 - edges[mine] + odds[mine] * rng.random(len(own))
        tried = order[np.sum(edges[:-1] < mirrored, axis=0)]
        new, new_fit = place(walked, tried)
        moves = -rng.exponential(size=len(own)) < new_fit - fit
        return walked, np.where(moves, tried, labels), new.where(moves, point)

    def _by_lattice(self, margin: Margin, classes: Classes, free: np.ndarray) -> Outcome:
        """The line is cut into windows, one round the anchor, and a household stays in its own."""
        spacing, everyone, rng = SPACING * self.law.base.spread, np.arange(len(free)), self.rng
        own = np.floor((margin.u - margin.anchor) / spacing + POINTS / 2) % POINTS
        moves = spacing * (np.arange(POINTS)[:, None] - own)
        values = np.array([margin.moved(move[None]).value for move in moves])
        lattice = Lattice(margin.u + moves, values - values.max(axis=0))
        classes = explore(classes, lattice, margin, free, self.law, LATTICE_STEPS, rng)

        labels = _draw(log_masses(lattice, classes), rng)
        gaps = lattice.points - classes.means[labels, 0]
        logs = lattice.values - classes.precisions[labels, 0, 0] * gaps**2 / 2
        move = moves[_draw(logs, rng), everyone]
        return classes, labels, margin.moved(np.where(free, move, 0)[None]).point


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


def _draw(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A row for each column, in proportion to exp(logs)."""
    return np.argmax(logs - np.log(rng.exponential(size=logs.shape)), axis=0)
