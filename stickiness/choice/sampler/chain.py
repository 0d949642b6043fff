"""One Markov chain for w_i ~ N(its class's mean + its traits' shift, its class's S⁻¹).

A sweep has five steps:

1. Classes, means, covariances and α are drawn given the households (`mixture`).
2. The law of tastes changes shape, and the households change class (`reshape`).
3. Each household draws w by a Newton step with noise, scaled by P = H + S. H is its information,
   learnt in the warm-up.
4. γ and all the means move at once, and carry each w with them by P⁻¹S: as far as it would move
   if its likelihood were normal.
5. Each normal law moves, and stretches the households with it (`stretch`).

Step 1 mixes well if each household says much, and steps 2, 4 and 5 if it says little. Steps 2 to 5
are corrected by Metropolis-Hastings, so a poor H costs speed but not accuracy.
"""

import numpy as np

from stickiness.choice.model.design import Design
from stickiness.choice.model.likelihood import Likelihood, Point
from stickiness.choice.sampler.margins import Curve, Margin
from stickiness.choice.sampler.newton import NewtonStep, Survey
from stickiness.choice.sampler.reshape import Reshape
from stickiness.choice.sampler.stacks import inverse_root, joint_root, solve, times, with_normal
from stickiness.choice.sampler.start import first_blocks, first_point
from stickiness.choice.sampler.stretch import stretch
from stickiness.parameters import Parameters


class Chain:
    """Arrays here have a column for each household."""

    def __init__(
        self,
        design: Design,
        likelihood: Likelihood,
        tastes: str,
        options: Parameters,
        rng: np.random.Generator,
    ) -> None:
        self.design, self.likelihood, self.rng = design, likelihood, rng
        self.point = self._typical = first_point(design, likelihood, rng)
        self.curve = self._curve(likelihood.information(self.point, design.units))
        self.blocks = first_blocks(design, tastes, options, self.point.w.T, rng)
        self.classes = self.blocks[0][1]
        self.gamma = np.zeros(len(design.terms))
        self.gamma_sd = options.prior_sd * design.term_units
        # Choices alone give a likelihood that is further from normal, where a second leap pays.
        self.own_step = NewtonStep(len(design.households), fewest_leaps=1 if design.counts else 2)
        self.joint_step = NewtonStep()
        self.reshape, self.reshaping = Reshape(self.classes), True
        self.stretch_steps = [NewtonStep() for _ in self.blocks]

    def sweep(self, adapt: bool = False) -> None:
        own = self.own
        for places, law in self.blocks:
            law.update(own[places].T, self.rng)
        if self.reshaping and self.reshape.is_due(self.rng):
            self.point = self.reshape(self._margin(self.blocks[0][0]), self.rng, adapt)
        means, precisions = self._prior()
        root = inverse_root(self.curve.information + precisions)
        self._move_each(means, precisions, root, adapt)
        self._move_all(means, precisions, root, adapt)
        for (places, law), step in zip(self.blocks, self.stretch_steps, strict=True):
            if not law.alpha:
                self.point = stretch(law, self._margin(places), step, self.rng, adapt)
        if adapt:
            pairs = zip(self._typical, self.point, strict=True)
            self._typical = Point(*(old + (new - old) / 20 for old, new in pairs))
            self.curve = self._curve(self.curve.information)

    def learn_information(self, weight: float) -> None:
        """Move H by `weight` towards the observed information here."""
        old, new = (
            self.curve.information,
            self.likelihood.information(self.point, self.design.units),
        )
        self.curve = self._curve(old + weight * (new - old))

    @property
    def own(self) -> np.ndarray:
        """w without the shift that the household's traits give it."""
        return self.point.w - self.design.shift(self.gamma).T

    def _curve(self, information: np.ndarray) -> Curve:
        """The curve with the likelihood's mean slope, of late, at the household's mean w."""
        return Curve(information, self._typical.gradient + times(information, self._typical.w))

    def _prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and precision of each household's w."""
        size, count, labels = self.design.size, len(self.classes.means), self.classes.labels
        means, precisions = np.empty((size, count)), np.zeros((size, size, count))
        for places, law in self.blocks:
            means[places], precisions[places[:, None], places] = law.means.T, law.precisions.T
        shift = self.design.shift(self.gamma).T
        return means.take(labels, axis=1) + shift, precisions.take(labels, axis=2)

    def _margin(self, places: np.ndarray) -> Margin:
        shift = self.design.shift(self.gamma).T
        return Margin(
            places, self.likelihood, self.point, self.curve, self._typical.w, shift, *self._prior()
        )

    def _move_each(
        self, means: np.ndarray, precisions: np.ndarray, root: np.ndarray, adapt: bool
    ) -> None:
        """Step 3."""

        def at(point: Point) -> Survey:
            value, slope = with_normal(*point, means, precisions)
            return Survey(value, slope, point)

        def survey(move: np.ndarray) -> Survey:
            return at(self.likelihood(self.point.w + move))

        taken, _, point = self.own_step(survey, at(self.point), root, self.rng, adapt)
        self.point = point.where(taken, self.point)

    def _move_all(
        self, means: np.ndarray, precisions: np.ndarray, root: np.ndarray, adapt: bool
    ) -> None:
        """Step 4."""
        here, prior, axes, features = self._locations()
        directions = np.vstack([np.eye(self.design.size), self.design.directions])
        loadings = directions[axes].T
        carry = solve(root, precisions)
        marginal = times(self.curve.information, carry)  # the precision with w integrated out
        along = directions @ np.tensordot(directions, marginal, 1)

        def at(point: Point, move: np.ndarray, shift: np.ndarray | float) -> Survey:
            value, own = with_normal(*point, means + shift, precisions)
            there = here + move
            each = point.gradient - own + times(carry, own, transpose=True)
            slope = np.sum(each @ features.T * loadings, axis=0) - prior * there
            return Survey(np.array([value.sum() - prior @ there**2 / 2]), slope[:, None], point)

        def survey(move: np.ndarray) -> Survey:
            shift = (loadings * move.T) @ features
            return at(self.likelihood(self.point.w + times(carry, shift)), move[:, 0], shift)

        start, root = (
            at(self.point, np.zeros(len(here)), 0),
            joint_root(features, axes, along, prior),
        )
        taken, move, point = self.joint_step(survey, start, root, self.rng, adapt)
        if taken[0]:
            self.point, there = point, here + move[:, 0]
            for _, law in self.blocks:
                new, there = np.split(there, [law.means.size])
                law.means = new.reshape(law.means.shape)
            self.gamma = there

    def _locations(self) -> tuple[np.ndarray, ...]:
        """The blocks' means and then γ: their values, prior precisions, axes and features.

        Each moves the mean of a household's w along its axis, by its feature for that household.
        The axes are those of w, and then the design's directions.
        """
        parts = []
        for places, law in self.blocks:
            count = len(law.means)
            spreads, axes = np.tile(law.base.mean_sd, count), np.tile(places, count)
            parts.append(
                (law.means.ravel(), spreads, axes, law.members.repeat(len(places), axis=0))
            )
        z, count = self.design.z, len(self.design.directions)
        axes = self.design.size + np.arange(count).repeat(len(z))
        parts.append((self.gamma, self.gamma_sd, axes, np.tile(z, (count, 1))))
        values, spreads, axes, features = map(np.concatenate, zip(*parts, strict=True))
        return values, spreads**-2.0, axes, features
