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
from stickiness.choice.sampler.margins import Margin, stretch
from stickiness.choice.sampler.masses import Curve
from stickiness.choice.sampler.mixture import Base, Mixture, scattered_labels
from stickiness.choice.sampler.newton import NewtonStep, Survey
from stickiness.choice.sampler.reshape import Reshape
from stickiness.choice.sampler.stacks import inverse_root, joint_root, solve, times, with_normal
from stickiness.parameters import Parameters

FIRST_CLASSES = 8  # surplus classes empty quickly, but missing ones are slow to appear
SETTLED = 4  # lessons of the warm-up, before which no class is merged away


class Chain:
    """Arrays here have a column for each household."""

    def __init__(
        self, design: Design, tastes: str, options: Parameters, rng: np.random.Generator
    ) -> None:
        self.design, self.likelihood, self.rng = design, Likelihood(design), rng
        self.point = self.typical = self._first_point()
        self.curve = self._curve(self.likelihood.information(self.point))
        self.blocks = self._first_blocks(tastes, options)
        self.classes = self.blocks[0][1]
        self.gamma = np.zeros(len(design.terms))
        self.gamma_sd = options.prior_sd * design.term_units
        # Choices alone give a likelihood that is further from normal, where a second leap pays.
        self.own_step = NewtonStep(len(design.households), fewest_leaps=1 if design.counts else 2)
        self.joint_step = NewtonStep(turn=2.15 if self.classes.alpha else 1.6)  # classes slow γ
        self.reshape, self.reshaping = Reshape(self.classes, rng), True
        self.stretch_steps = [NewtonStep() for _ in self.blocks]

    def sweep(self, adapt: bool = False) -> None:
        own = self.own
        for places, law in self.blocks:
            law.update(own[places].T, self.rng)
        if self.reshaping and self.reshape.is_due():
            self.point = self.reshape(Margin(self, self.blocks[0][0]), adapt)
        means, precisions = self.prior()
        root = inverse_root(self.curve.information + precisions)
        self._move_each(means, precisions, root, adapt)
        self._move_all(means, precisions, root, adapt)
        for (places, law), step in zip(self.blocks, self.stretch_steps, strict=True):
            if not law.alpha:
                self.point = stretch(law, Margin(self, places), step, self.rng, adapt)
        if adapt:
            pairs = zip(self.typical, self.point, strict=True)
            self.typical = Point(*(old + (new - old) / 20 for old, new in pairs))
            self.curve = self._curve(self.curve.information)

    def learn(self, lesson: int, since: int) -> None:
        """At each lesson of the warm-up, H becomes the mean of the information observed so far."""
        if not since:
            old, new = self.curve.information, self.likelihood.information(self.point)
            self.curve = self._curve(old + (new - old) / lesson)
        # Until γ has settled, it blurs the modes. Classes lost then would be slow to come back.
        self.reshaping = lesson >= SETTLED or len(self.classes.base.spread) == 1

    @property
    def own(self) -> np.ndarray:
        """w without the shift that the household's traits give it."""
        return self.point.w - self.design.shift(self.gamma).T

    def _curve(self, information: np.ndarray) -> Curve:
        """The curve with the likelihood's mean slope, of late, at the household's mean w."""
        return Curve(information, self.typical.gradient + times(information, self.typical.w))

    def prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and precision of each household's w."""
        size, count, labels = self.design.size, len(self.classes.means), self.classes.labels
        means, precisions = np.empty((size, count)), np.zeros((size, size, count))
        for places, law in self.blocks:
            means[places], precisions[places[:, None], places] = law.means.T, law.precisions.T
        shift = self.design.shift(self.gamma).T
        return means.take(labels, axis=1) + shift, precisions.take(labels, axis=2)

    def _move_each(
        self, means: np.ndarray, precisions: np.ndarray, root: np.ndarray, adapt: bool
    ) -> None:
        """Step 3."""

        def at(point: Point) -> Survey:
            return Survey(*with_normal(*point, means, precisions), point)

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

        start = at(self.point, np.zeros(len(here)), 0)
        root = joint_root(features, axes, along, prior)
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
            parts.append((law.means.ravel(), spreads, axes, law.members.repeat(len(places), 0)))
        z, count = self.design.z, len(self.design.directions)
        axes = self.design.size + np.arange(count).repeat(len(z))
        parts.append((self.gamma, self.gamma_sd, axes, np.tile(z, (count, 1))))
        values, spreads, axes, features = map(np.concatenate, zip(*parts, strict=True))
        return values, spreads**-2.0, axes, features

    def _first_point(self) -> Point:
        """Climb to each household's mode under a loose prior, then scatter round it."""
        design, likelihood = self.design, self.likelihood
        rows, centre = design.rows, np.zeros((design.size, len(design.households)))
        if design.counts:
            trips = np.bincount(rows.household, rows.trips) / np.diff(rows.first_month)
            centre[len(design.covariates) :] = trips - np.log(len(design.stores))
        precision = np.diag((2 * design.units) ** -2.0)

        def height(point: Point) -> np.ndarray:
            return point.value - np.diag(precision) @ (point.w - centre) ** 2 / 2

        point = likelihood(centre)
        for _ in range(4):
            root = inverse_root(likelihood.information(point) + precision[:, :, None])
            start, direction = point.w, solve(root, point.gradient - precision @ (point.w - centre))
            for length in (1, 0.3, 0.1):
                new = likelihood(start + length * direction)
                point = new.where(height(new) > height(point), point)
        return likelihood(point.w + times(root, self.rng.standard_normal(centre.shape)) / 2)

    def _first_blocks(self, tastes: str, options: Parameters) -> list[tuple[np.ndarray, Mixture]]:
        """The flexible coefficients' places in w and their law; then the same for any others."""
        design, w = self.design, self.point.w
        blocks: list[tuple[np.ndarray, Mixture]] = []
        is_store = np.arange(design.size) >= len(design.covariates)
        mean_sd = design.units * np.where(is_store, options.prior_sd, options.class_mean_sd)
        for places in (np.flatnonzero(design.flexible), np.flatnonzero(~design.flexible)):
            mixed = not blocks and tastes == "flexible"
            covariate_sd = options.class_sd if mixed else options.class_mean_sd
            spread = design.units * np.where(is_store, options.store_sd, covariate_sd)
            stores = int(is_store[places].sum())
            base = Base(mean_sd[places], spread[places], stores, free=not mixed)
            if mixed:
                labels = scattered_labels(w[places[0]], FIRST_CLASSES, self.rng)  # as a rule, price
                prior = options.alpha_shape, options.alpha_rate
                blocks.append((places, Mixture(base, labels, prior[0] / prior[1], prior)))
            elif len(places):
                blocks.append((places, Mixture(base, np.zeros(w.shape[1]))))
        return blocks
