"""One Markov chain for the hierarchy w_i ~ N(its class's mean + shifts_i γ, its class's S⁻¹).

A sweep has four steps:

1. Classes, means, covariances and α are drawn given the households.
2. Each household draws w by a Newton step with noise, scaled by P = H + S, and may change class as
   it does so. H is its information, learnt in the warm-up.
3. γ and all the means move at once, and carry each w with them by P⁻¹S: as far as it would move
   if its likelihood were normal.
4. Where covariates' coefficients follow one normal, their spread changes, and stretches the
   households with it. Step 1 alone would take thousands of sweeps if each household says little.

Steps 2 and 3 draw classes and means with the households nearly integrated out, which mixes well
whether their data are weak or strong. Steps 2 to 4 are corrected by Metropolis-Hastings, so a poor
H costs speed but not accuracy.
"""

import numpy as np
from scipy.special import softmax

from stickiness.choice.model.design import Design
from stickiness.choice.model.likelihood import Likelihood, Point
from stickiness.choice.options import FitOptions
from stickiness.choice.sampler.mixture import Mixture, log_determinants
from stickiness.choice.sampler.newton import NewtonStep, inverse_roots, laplace, solve
from stickiness.choice.sampler.start import first_blocks, first_point

RESTLESS = 0.9  # the most that a household's chance of trying another class can be


class Chain:
    def __init__(self, design: Design, options: FitOptions, rng: np.random.Generator) -> None:
        self.design, self.rng = design, rng
        self.likelihood = Likelihood(design.rows, design.counts)
        self.point = first_point(design, self.likelihood, rng)
        self.information = self.likelihood.information(self.point, design.units)
        self.blocks = first_blocks(design, options, self.point.w, rng)
        self.classes = self.blocks[0][1]
        self.gamma = np.zeros(len(design.terms))
        self.gamma_sd = options.prior_sd * design.term_units
        self.own_step, self.joint_step = NewtonStep(len(design.households)), NewtonStep(1)
        self.stretches = [
            (places[: law.base.covariates], law, NewtonStep(1))
            for places, law in self.blocks
            if law.base.free and law.base.covariates
        ]

    def sweep(self, adapt: bool = False) -> None:
        gaps = self.point.w - self.design.shift(self.gamma)
        for places, mixture in self.blocks:
            mixture.update(gaps[:, places], self.rng)
        precisions = np.zeros((len(self.classes.means), self.design.size, self.design.size))
        for places, mixture in self.blocks:
            precisions[:, places[:, None], places] = mixture.precisions
        roots = self._move_each(precisions, adapt)
        self._move_all(precisions[self.classes.labels], roots, adapt)
        for stretch in self.stretches:
            self._stretch(*stretch, adapt)

    def learn_information(self, weight: float) -> None:
        """Move H by `weight` towards the observed information here."""
        observed = self.likelihood.information(self.point, self.design.units)
        self.information += weight * (observed - self.information)

    def _locations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The blocks' means and then γ, as one vector; its prior precisions; and its slots.

        slots[c, k] is where class c's mean of w_k is.
        """
        slots = np.empty((len(self.classes.means), self.design.size), int)
        means, scales = np.empty(0), []
        for places, mixture in self.blocks:
            slots[:, places] = len(means) + np.arange(mixture.means.size).reshape(-1, len(places))
            scales.append(np.tile(mixture.base.mean_sd, len(mixture.means)))
            means = np.append(means, mixture.means)
        return np.append(means, self.gamma), np.concatenate([*scales, self.gamma_sd]) ** -2.0, slots

    def _move_each(self, precisions: np.ndarray, adapt: bool) -> np.ndarray:
        """Step 2. Returns each household's root of P⁻¹."""
        old, own, (locations, _, slots) = self.point, self.classes.labels, self._locations()
        shift, everyone = self.design.shift(self.gamma), np.arange(len(own))
        heights = self.classes.log_weights(self.rng) + log_determinants(self.classes.roots)
        prior = self.information, locations[slots], precisions, heights

        def survey(point: Point, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """Log density in these classes; its slope in each class; the chance of trying each."""
            values, slopes, masses = laplace(point.w - shift, point.gradient, *prior)
            return point.value + values[everyone, labels], slopes, _chances(masses, labels)

        value, slopes, there = survey(old, own)
        tried = np.sum(there.cumsum(axis=1)[:, :-1] < self.rng.random((len(own), 1)), axis=1)
        roots, new_roots = (inverse_roots(self.information, precisions, x) for x in (own, tried))
        direction = solve(new_roots, slopes[everyone, tried])
        move = self.own_step.propose(direction, new_roots, self.rng, same=tried == own)
        new = self.likelihood(old.w + move)
        new_value, slopes, back = survey(new, tried)
        with np.errstate(divide="ignore"):
            gain = new_value - value + np.log(back[everyone, own] / there[everyone, tried])
        gain += log_determinants(new_roots) - log_determinants(roots)
        way_back = solve(roots, slopes[everyone, own])
        curvature = self.information + precisions[own]
        taken = self.own_step.accept(gain, way_back, curvature, self.rng, adapt)
        self.point, self.classes.labels = new.where(taken, old), np.where(taken, tried, own)
        return np.where(taken[:, None, None], new_roots, roots)

    def _move_all(self, precisions: np.ndarray, roots: np.ndarray, adapt: bool) -> None:
        """Step 3, given each household's S and its root of P⁻¹."""
        old, (here, prior, slots), labels = self.point, self._locations(), self.classes.labels
        split, members = len(here) - len(self.gamma), self.classes.members
        select = np.eye(split)[slots.ravel()]
        shifts = self.design.shifts.reshape(old.w.size, -1)

        def by_class(each: np.ndarray) -> np.ndarray:
            return (members @ each.reshape(len(each), -1)).reshape(len(members), *each.shape[1:])

        carry = roots.mT @ (roots @ precisions)  # P⁻¹S
        marginal = self.information @ carry  # S - S P⁻¹ S, the precision with w integrated out
        loaded = marginal @ self.design.shifts
        means = by_class(marginal) @ select.reshape(*slots.shape, split)
        cross = select.T @ by_class(loaded).reshape(slots.size, -1)
        curvature = np.diag(prior) + np.block([
            [select.T @ means.reshape(slots.size, split), cross],
            [cross.T, shifts.T @ loaded.reshape(shifts.shape)],
        ])  # fmt: skip
        root = np.linalg.inv(np.linalg.cholesky(curvature))[None]

        def means_at(locations: np.ndarray) -> np.ndarray:
            return locations[slots][labels] + self.design.shift(locations[split:])

        def survey(point: Point, locations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            gaps = point.w - means_at(locations)
            pull = np.matvec(precisions, gaps)
            value = point.value.sum() - (np.sum(pull * gaps) + prior @ locations**2) / 2
            each = pull + np.vecmat(point.gradient - pull, carry)
            slope = np.append(by_class(each).ravel() @ select, each.ravel() @ shifts)
            return np.array([value]), solve(root, slope - prior * locations)

        value, direction = survey(old, here)
        move = self.joint_step.propose(direction, root, self.rng)[0]
        new = self.likelihood(old.w + np.matvec(carry, means_at(move)))
        new_value, way_back = survey(new, here + move)
        if self.joint_step.accept(new_value - value, way_back, curvature, self.rng, adapt)[0]:
            self.point, self.gamma = new, (here + move)[split:]
            for places, mixture in self.blocks:
                mixture.means = (here + move)[slots[: len(mixture.means), places]]

    def _stretch(self, places: np.ndarray, law: Mixture, step: NewtonStep, adapt: bool) -> None:
        """Step 4: with w = mean + σ z, move σ and hold z still (Yu and Meng, 2011)."""
        old, count = self.point, len(places)
        here = np.diag(law.precisions[0])[:count] ** -0.5
        z = ((old.w - self.design.shift(self.gamma))[:, places] - law.means[0, :count]) / here
        curvature = np.einsum("ij,ijk,ik->jk", z, self.information[:, places[:, None], places], z)
        curvature += np.diag(law.base.spread[:count] ** -2.0)
        root = np.linalg.inv(np.linalg.cholesky(curvature))[None]

        def survey(point: Point, spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            value, slope = law.base.spread_prior(spreads)
            slope += np.sum(point.gradient[:, places] * z, axis=0)
            return np.array([value + point.value.sum()]), solve(root, slope)

        value, direction = survey(old, here)
        there, w = here + step.propose(direction, root, self.rng)[0], old.w.copy()
        w[:, places] += (there - here) * z
        new = self.likelihood(w)
        new_value, way_back = survey(new, there)
        taken = step.accept(new_value - value, way_back, curvature, self.rng, adapt)[0]
        if taken and all(there > 0):
            self.point = new
            law.roots[0, :count] *= (here / there)[:, None]


def _chances(log_masses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From class j, the chance of trying k: p_k / (1 - min(p_j, p_k)), which favours leaving."""
    everyone, p = np.arange(len(labels)), softmax(log_masses, axis=1)
    chances = RESTLESS * p / np.maximum(1 - np.minimum(p, p[everyone, labels, None]), 0.5)
    chances[everyone, labels] = 0
    chances[everyone, labels] = 1 - chances.sum(axis=1)
    return chances
