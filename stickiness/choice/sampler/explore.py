"""Cheap steps on the classes, with a stand-in for each household's likelihood.

The target is the density in `reshape`. Each step is of a kind picked at random, so that the whole
walk is reversible.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from stickiness.choice.model.arithmetic import exp, fast_kernel, inlined, log
from stickiness.choice.sampler.margins import Margin
from stickiness.choice.sampler.masses import Classes, Curve, Lattice, both, log_mass, log_masses
from stickiness.choice.sampler.mixture import Mixture

SMALL = 0.5  # a class of less weight is left to Neal's algorithm
ODDS = 7.0  # a new class's share of the weight has log odds uniform within ± this
WIDENINGS = np.array([1.0, 1.0, 16.0, 256.0])  # of a new class's covariance, against G₀'s
BIRTH, DEATH, TRADE, SHIFT, SKEW = range(5)
KINDS = np.repeat([BIRTH, DEATH, TRADE, SHIFT, SKEW], [2, 2, 2, 2, 4])


class Setting(NamedTuple):
    """The prior, and where the households are."""

    alpha: float
    scale: np.ndarray  # Ψ, where it is given
    learnt: tuple[np.ndarray, ...]  # where it is integrated out, its projections, shapes and rates
    freedom: int
    mean_sd: np.ndarray
    spread: np.ndarray
    centre: np.ndarray  # half of all new classes have their mean near here,
    scatter: np.ndarray  # with this s.d.
    error: np.ndarray  # about how far a household's own estimate is from its class's mean
    likelihood: tuple[Curve, Lattice]
    offsets: np.ndarray  # which keep each household's masses in range
    free: np.ndarray


def explore(
    classes: Classes,
    likelihood: Curve | Lattice,
    margin: Margin,
    free: np.ndarray,
    law: Mixture,
    steps: int,
    rng: Generator,
) -> Classes:
    """Where a walk from `classes` ends, given the `free` households and the `law`'s prior.

    They keep their places, with no weight if they have died. Those that were born follow.
    """
    base, curve = law.base, margin.curve
    centre, scatter = margin.anchor.mean(axis=1), np.hypot(margin.anchor.std(axis=1), base.spread)
    information = np.diagonal(curve.information).mean(axis=0) + (10 * base.mean_sd) ** -2.0
    # Given Ψ, one normal could not stray far from where it is. So its Ψ is integrated out.
    scale, axes = (law.scale, 0) if law.alpha else (0 * law.scale, len(base.rates))
    learnt = tuple(part[:axes] for part in (base.projections, *base.posterior(0 * scale)))
    prior = law.alpha, scale, learnt, base.freedom, base.mean_sd, base.spread
    error, offsets = np.sqrt(base.spread**2 + 1 / information), log_masses(likelihood, classes)
    setting = Setting(*prior, centre, scatter, error, both(likelihood), offsets.max(axis=0), free)

    kinds = rng.choice(KINDS if law.alpha else [SKEW], steps)
    means, roots = base.draw(births := np.sum(kinds == BIRTH), law.scale, rng)
    near = rng.random((births, 1)) < 0.5
    means = np.where(near, centre + scatter * means / base.mean_sd, means)
    offers = np.zeros(births), means, roots @ roots.mT / rng.choice(WIDENINGS, (births, 1, 1))
    pool = Classes(*map(np.concatenate, zip(classes, offers, strict=True)))
    _walk(pool, pool.heights, setting, kinds, rng)
    kept = (pool.weights > 0) | (np.arange(len(pool.weights)) < len(classes.weights))
    return Classes(*(part[kept] for part in pool))


@fast_kernel
def _walk(
    pool: Classes, heights: np.ndarray, setting: Setting, kinds: np.ndarray, rng: Generator
) -> None:
    """Change the classes in place. Those with no weight yet are on offer to be born."""
    (weights, means, precisions), free = pool, setting.free
    size, masses = means.shape[1], np.empty((len(weights), len(free)))
    offer = int(np.count_nonzero(weights))
    for c in range(offer):
        _copy(_mass(setting, means[c], precisions[c], heights[c]), masses[c])
    value = _log_likelihood(weights, masses, 0, masses[0], free)
    for kind in kinds:
        alive, tried = np.nonzero(weights)[0], weights.copy()
        c = offer if kind == BIRTH else alive[int(rng.random() * len(alive))]
        mean, precision, height = means[c].copy(), precisions[c].copy(), heights[c]
        k, other = int(rng.random() * size), rng.random()
        change = exp(1.5 * rng.random()) * rng.standard_normal()
        if kind == BIRTH:
            offer += 1
            share = 1 / (1 + exp(ODDS * (1 - 2 * other)))  # of every other class's weight
            tried *= 1 - share
            tried[c] = share * weights.sum()
            gain = _birth_odds(setting, mean, precision, len(alive) + 1)
        elif kind == DEATH:
            share = weights[c] / weights.sum()
            if not abs(np.log(share / (1 - share))) < ODDS:  # no birth could undo this
                continue
            tried /= 1 - share
            tried[c] = 0
            gain = -_birth_odds(setting, mean, precision, len(alive))
        elif kind == TRADE:
            pair = alive[int(other * len(alive))]
            if pair == c:
                continue
            total, ratio = weights[c] + weights[pair], weights[c] / weights[pair]
            # The prior is flat in the log ratio. Trips that need a lattice say little of it.
            ratio *= np.exp(change * (0.3 if len(setting.likelihood[1].points) else 3 / total**0.5))
            tried[c], tried[pair], gain = total * ratio / (1 + ratio), total / (1 + ratio), 0.0
        elif kind == SHIFT:
            widest = setting.mean_sd[k]
            mean[k] += min(widest / 2, 1.5 * setting.error[k] / np.sqrt(weights[c])) * change
            gain = (means[c, k] ** 2 - mean[k] ** 2) / (2 * widest**2)
        else:
            row = int(2 * other * size) if other < 0.5 else k  # variances matter most
            growth = _skew(precision, k, row, 0.15 * change, setting.spread)
            height += growth
            gain = _penalty(setting, precisions[c]) - _penalty(setting, precision)
            gain += setting.freedom * growth
        if np.any((tried > 0) & (tried <= SMALL)):
            continue

        mass = masses[c] if kind in (DEATH, TRADE) else _mass(setting, mean, precision, height)
        new_value = _log_likelihood(tried, masses, c, mass, free)
        if np.log(rng.random()) < gain + new_value - value:
            value, heights[c] = new_value, height
            _copy(tried, weights)
            _copy(mean, means[c])
            _copy(precision.ravel(), precisions[c].ravel())
            _copy(mass, masses[c])


@inlined
def _birth_odds(setting: Setting, mean: np.ndarray, precision: np.ndarray, count: int) -> float:
    """The log of prior over proposal for this class's birth, as one of `count` that might die."""
    near, wide, trace = 0.0, 0.0, np.sum(setting.scale * precision)
    for k in range(len(mean)):
        near += (mean[k] / setting.mean_sd[k]) ** 2 / 2
        near -= ((mean[k] - setting.centre[k]) / setting.scatter[k]) ** 2 / 2
        near += np.log(setting.mean_sd[k] / setting.scatter[k])
    for factor in WIDENINGS:
        wide += exp((setting.freedom * len(mean) * np.log(factor) - (factor - 1) * trace) / 2)
    proposal = np.log((1 + exp(near)) / 2) + np.log(wide / len(WIDENINGS))
    return np.log(2 * ODDS * setting.alpha / count) - proposal


@inlined
def _skew(precision: np.ndarray, k: int, other: int, change: float, spread: np.ndarray) -> float:
    """S becomes E S E′, where E scales row k or adds some of another to it. Returns log |E|."""
    part = np.expm1(change) if k == other else change * spread[other] / spread[k]
    for column in range(len(precision)):
        precision[k, column] += part * precision[other, column]
    for row in range(len(precision)):
        precision[row, k] += part * precision[row, other]
    return change if k == other else 0.0


@inlined
def _penalty(setting: Setting, precision: np.ndarray) -> float:
    """Minus the log prior of a precision, but for the term in its determinant."""
    total = np.sum(setting.scale * precision) / 2
    projections, shapes, rates = setting.learnt
    for a in range(len(shapes)):
        total += shapes[a] * log(rates[a] + np.sum(projections[a] * precision.ravel()) / 2)
    return total


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Quicker than assigning to a slice, both to compile and to run."""
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def _mass(setting: Setting, mean: np.ndarray, precision: np.ndarray, height: float) -> np.ndarray:
    logs, offsets = log_mass(setting.likelihood, mean, precision, height), setting.offsets
    for i in range(len(logs)):
        logs[i] = exp(logs[i] - offsets[i])
    return logs


@inlined
def _log_likelihood(
    weights: np.ndarray, masses: np.ndarray, changed: int, mass: np.ndarray, free: np.ndarray
) -> float:
    """Σ_i log Σ_c g_c m_ic, with a new `mass` for the class that has `changed`."""
    totals, value = np.zeros(len(free)), 0.0
    for c in np.nonzero(weights)[0]:
        weight, own = weights[c], mass if c == changed else masses[c]
        for i in range(len(totals)):
            totals[i] += weight * own[i]
    for i in range(len(totals)):
        value += free[i] * log(totals[i])
    return value
