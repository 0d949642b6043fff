"""Cheap steps on the classes, with a stand-in for each household's likelihood.

The target is the density in `reshape`. Each step is of a kind picked at random, so that the whole
walk is reversible.
"""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, inlined, log
from stickiness.choice.sampler.margins import Curve, Margin
from stickiness.choice.sampler.masses import Classes, Lattice, both, log_mass, log_masses
from stickiness.choice.sampler.mixture import Mixture

SMALL = 0.5  # a class of less weight is left to Neal's algorithm
ODDS = 7.0  # a new class's share of the weight has log odds uniform within ± this
WIDENINGS = np.array([1.0, 1.0, 16.0, 256.0])  # of a new class's covariance, against G₀'s
BIRTH, DEATH, TRADE, SHIFT, SKEW = range(5)
KINDS = np.array([BIRTH, BIRTH, DEATH, DEATH, TRADE, TRADE, SHIFT, SHIFT, SKEW, SKEW])


class Setting(NamedTuple):
    """The prior, and where the households are."""

    alpha: float
    scale: np.ndarray  # Ψ, where it is given
    learnt: tuple[np.ndarray, ...]  # where it is integrated out, as in `Base.integrated`
    freedom: int
    mean_sd: np.ndarray
    spread: np.ndarray
    centre: np.ndarray  # half of all new classes have their mean near here,
    scatter: np.ndarray  # with this s.d.
    error: np.ndarray  # about how far a household's own estimate is from its class's mean


def explore(
    classes: Classes,
    likelihood: Curve | Lattice,
    margin: Margin,
    free: np.ndarray,
    law: Mixture,
    steps: int,
    rng: np.random.Generator,
) -> Classes:
    """Where a walk from `classes` ends, given the `free` households and the `law`'s prior."""
    base, curve = law.base, margin.curve
    centre, scatter = margin.anchor.mean(axis=1), np.hypot(margin.anchor.std(axis=1), base.spread)
    information = np.diagonal(curve.information).mean(axis=0) + (10 * base.mean_sd) ** -2.0
    # Given Ψ, one normal could not stray far from where it is. So its Ψ is integrated out.
    scale, learnt = np.zeros_like(law.scale), base.integrated
    if law.alpha:
        scale, learnt = law.scale, tuple(part[:0] for part in learnt)
    prior = law.alpha, scale, learnt, base.freedom, base.mean_sd, base.spread
    setting = Setting(*prior, centre, scatter, np.sqrt(base.spread**2 + 1 / information))

    kinds = rng.choice(KINDS if law.alpha else [SKEW], steps)
    means, roots = base.draw(births := np.sum(kinds == BIRTH), law.scale, rng)
    near = rng.random((births, 1)) < 0.5
    means = np.where(near, centre + scatter * means / base.mean_sd, means)
    offers = np.zeros(births), means, roots @ roots.mT / rng.choice(WIDENINGS, (births, 1, 1))
    pool = Classes(*map(np.concatenate, zip(classes, offers, strict=True)))
    offsets = log_masses(likelihood, classes).max(axis=0)
    luck = rng.random((len(kinds), 5)), rng.standard_normal(len(kinds))
    _walk(pool, pool.heights, setting, *both(likelihood), offsets, free, kinds, *luck)
    return Classes(*(part[pool.weights > 0] for part in pool))


@fast_kernel
def _walk(
    pool: Classes,
    heights: np.ndarray,
    setting: Setting,
    curve: Curve,
    lattice: Lattice,
    offsets: np.ndarray,
    free: np.ndarray,
    kinds: np.ndarray,
    luck: np.ndarray,
    noise: np.ndarray,
) -> None:
    """Change the classes in place. Those with no weight yet are on offer to be born.

    `offsets` keep the masses in range.
    """
    weights, means, precisions = pool
    size, masses = means.shape[1], np.empty((len(weights), len(offsets)))
    offer = len(_alive(weights))
    for c in range(offer):
        _copy(
            _mass(log_mass(curve, lattice, means[c], precisions[c], heights[c]), offsets), masses[c]
        )
    value = _log_likelihood(weights, masses, 0, masses[0], free)
    for step in range(len(kinds)):
        kind, alive, tried = kinds[step], _alive(weights), weights.copy()
        c = offer if kind == BIRTH else alive[int(luck[step, 0] * len(alive))]
        mean, precision, height = means[c].copy(), precisions[c].copy(), heights[c]
        k, other = int(luck[step, 1] * size), luck[step, 2]
        change = exp(1.5 * luck[step, 3]) * noise[step]
        if kind == BIRTH:
            offer += 1
            gain = _open(tried, c, other) + _birth_odds(setting, mean, precision, len(alive) + 1)
        elif kind == DEATH:
            gain = _close(tried, c) - _birth_odds(setting, mean, precision, len(alive))
        elif kind == TRADE:
            gain = _trade(tried, c, alive[int(other * len(alive))], 0.3 * change)
        elif kind == SHIFT:
            widest = setting.mean_sd[k]
            mean[k] += min(widest / 2, 1.5 * setting.error[k] / np.sqrt(weights[c])) * change
            gain = (means[c, k] ** 2 - mean[k] ** 2) / (2 * widest**2)
        else:
            growth = _skew(precision, k, int(other * size), 0.15 * change, setting.spread)
            height += growth
            gain = _penalty(setting, precisions[c]) - _penalty(setting, precision)
            gain += setting.freedom * growth
        for weight in tried:
            if 0 < weight <= SMALL:
                gain = -np.inf
        if gain == -np.inf:
            continue

        mass = masses[c]
        if kind != DEATH and kind != TRADE:
            mass = _mass(log_mass(curve, lattice, mean, precision, height), offsets)
        new_value = _log_likelihood(tried, masses, c, mass, free)
        if np.log(luck[step, 4]) < gain + new_value - value:
            value, heights[c] = new_value, height
            _copy(tried, weights)
            _copy(mean, means[c])
            _copy(precision.ravel(), precisions[c].ravel())
            _copy(mass, masses[c])


@inlined
def _birth_odds(setting: Setting, mean: np.ndarray, precision: np.ndarray, count: int) -> float:
    """The log of prior over proposal for this class's birth, as one of `count` that might die."""
    near, wide, trace = 0.0, 0.0, _trace(setting.scale, precision)
    for k in range(len(mean)):
        near += (mean[k] / setting.mean_sd[k]) ** 2 / 2
        near -= ((mean[k] - setting.centre[k]) / setting.scatter[k]) ** 2 / 2
        near += np.log(setting.mean_sd[k] / setting.scatter[k])
    for factor in WIDENINGS:
        wide += exp((setting.freedom * len(mean) * np.log(factor) - (factor - 1) * trace) / 2)
    proposal = np.log((1 + exp(near)) / 2) + np.log(wide / len(WIDENINGS))
    return np.log(2 * ODDS * setting.alpha / count) - proposal


@inlined
def _open(weights: np.ndarray, c: int, luck: float) -> float:
    """Give class c a share of every other's weight."""
    share, total = 1 / (1 + exp(ODDS * (1 - 2 * luck))), weights.sum()
    for a in range(len(weights)):
        weights[a] = share * total if a == c else weights[a] * (1 - share)
    return 0.0


@inlined
def _close(weights: np.ndarray, c: int) -> float:
    """The reverse of `_open`, or -∞ if there is none."""
    share = weights[c] / weights.sum()
    if not abs(np.log(share / (1 - share))) < ODDS:
        return -np.inf
    for a in range(len(weights)):
        weights[a] = 0 if a == c else weights[a] / (1 - share)
    return 0.0


@inlined
def _trade(weights: np.ndarray, c: int, other: int, change: float) -> float:
    """Change the log ratio of two weights, in which the prior is flat, and keep their sum."""
    if c == other:
        return -np.inf
    total, ratio = weights[c] + weights[other], weights[c] / weights[other] * np.exp(change)
    weights[c], weights[other] = total * ratio / (1 + ratio), total / (1 + ratio)
    return 0.0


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
    total = _trace(setting.scale, precision) / 2
    projections, shapes, rates = setting.learnt
    for a in range(len(shapes)):
        along = _trace(precision, projections[a].reshape(precision.shape))
        total += shapes[a] * log(rates[a] + along / 2)
    return total


@inlined
def _trace(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for r in range(len(a)):
        for c in range(len(a)):
            total += a[r, c] * b[c, r]
    return total


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Quicker than assigning to a slice, both to compile and to run."""
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def _alive(weights: np.ndarray) -> np.ndarray:
    return np.nonzero(weights)[0]


@inlined
def _mass(logs: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    for i in range(len(logs)):
        logs[i] = exp(logs[i] - offsets[i])
    return logs


@inlined
def _log_likelihood(
    weights: np.ndarray, masses: np.ndarray, changed: int, mass: np.ndarray, free: np.ndarray
) -> float:
    """Σ_i log Σ_c g_c m_ic, with a new `mass` for the class that has `changed`."""
    totals, value = np.zeros(len(free)), 0.0
    for c in _alive(weights):
        weight, own = weights[c], mass if c == changed else masses[c]
        for i in range(len(totals)):
            totals[i] += weight * own[i]
    for i in range(len(totals)):
        value += free[i] * log(totals[i])
    return value
