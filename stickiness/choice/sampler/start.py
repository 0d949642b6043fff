"""Where a chain starts: near each household's own best coefficients, in too many classes."""

import numpy as np

from stickiness.choice.model.design import Design
from stickiness.choice.model.likelihood import Likelihood, Point
from stickiness.choice.model.prior import Base
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.stacks import inverse_root, solve, times
from stickiness.parameters import Parameters

FIRST_CLASSES = 8  # surplus classes empty quickly, but missing ones are slow to appear

Block = tuple[np.ndarray, Mixture]  # some places in w, and their law


def first_point(design: Design, likelihood: Likelihood, rng: np.random.Generator) -> Point:
    """Climb to each household's mode under a loose prior, then scatter round it."""
    rows, centre = design.rows, np.zeros((design.size, len(design.households)))
    if design.counts:
        trips = np.bincount(rows.household, rows.trips) / np.diff(rows.first_month)
        centre[len(design.covariates) :] = trips - np.log(len(design.stores))
    precision = np.diag((2 * design.units) ** -2.0)

    def height(point: Point) -> np.ndarray:
        return point.value - np.diag(precision) @ (point.w - centre) ** 2 / 2

    point = likelihood(centre)
    for _ in range(4):
        root = inverse_root(likelihood.information(point, design.units) + precision[:, :, None])
        start, direction = point.w, solve(root, point.gradient - precision @ (point.w - centre))
        for length in (1, 0.3, 0.1):
            new = likelihood(start + length * direction)
            point = new.where(height(new) > height(point), point)
    return likelihood(point.w + times(root, rng.standard_normal(centre.shape)) / 2)


def first_blocks(
    design: Design, tastes: str, options: Parameters, w: np.ndarray, rng: np.random.Generator
) -> list[Block]:
    """The flexible coefficients' law, then the others' normal law if there are others."""
    is_store = np.arange(design.size) >= len(design.covariates)
    mean_sd = design.units * np.where(is_store, options.prior_sd, options.class_mean_sd)
    blocks: list[Block] = []
    for places in (np.flatnonzero(design.flexible), np.flatnonzero(~design.flexible)):
        mixed = not blocks and tastes == "flexible"
        covariate_sd = options.class_sd if mixed else options.class_mean_sd
        spread = design.units * np.where(is_store, options.store_sd, covariate_sd)
        base = Base(mean_sd[places], spread[places], int(is_store[places].sum()), free=not mixed)
        if mixed:
            labels = scattered_labels(w[:, places[0]], FIRST_CLASSES, rng)  # as a rule, price
            prior = options.alpha_shape, options.alpha_rate
            blocks.append((places, Mixture(base, labels, prior[0] / prior[1], prior)))
        elif len(places):
            blocks.append((places, Mixture(base, np.zeros(len(w)))))
    return blocks


def scattered_labels(values: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each value joins the nearest of some picked at random."""
    return np.abs(values[:, None] - rng.permutation(values)[:classes]).argmin(axis=1)
