"""Greedy merges and splits of classes, for the warm-up only, since they are no valid moves.

A chain can keep twins from its start, or one wide class over two modes, for hundreds of sweeps. A
class is kept if it gains more log likelihood, by the curves, than half its number of parameters.
"""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from stickiness.choice.sampler.margins import Curve
from stickiness.choice.sampler.masses import Classes, log_masses
from stickiness.choice.sampler.mixture import Mixture, moments

SHARES = 0.3, 0.5, 0.7  # of a class's weight, that its lower half might take
APART = 0.5, 0.7, 0.85  # of its variance along one axis, that might lie between the halves
FEW = 3  # coefficients, with which `reshape` soon removes twins, and spares real modes better

Change = tuple[list[int], Classes]  # some classes, and what would take their place


def regroup(law: Mixture, curve: Curve, own: np.ndarray) -> None:
    """Merge while that pays, and then split. Households, with a row of `own` each, then move."""
    size, classes = own.shape[1], Classes(law.sizes.astype(float), law.means, law.precisions)
    price, start = size * (size + 3) / 4, classes
    merging = [(_merges, -price)] if size > FEW else []
    for changes, least in [*merging, (_splits, price)]:
        while better := _best(classes, list(changes(classes)), curve, least):
            classes = better
    if classes is start:
        return
    gaps = own - classes.means[:, None]
    fits = (np.log(classes.weights) + classes.heights)[:, None]
    fits = fits - np.sum(gaps @ classes.precisions * gaps, axis=2) / 2
    used, law.labels = np.unique(fits.argmax(axis=0), return_inverse=True)
    law.means, law.roots = classes.means[used], np.linalg.cholesky(classes.precisions[used])


def _best(classes: Classes, changes: list[Change], curve: Curve, least: float) -> Classes | None:
    """The classes after the change that gains most, if that is over `least`."""
    logs = log_masses(curve, classes)
    total = np.logaddexp.reduce(logs)
    shares, best = np.exp(logs - total), None
    for old, new in changes:
        others = np.log(np.delete(shares, old, axis=0).sum(axis=0) + 1e-300)
        gain = np.logaddexp.reduce([others, *log_masses(curve, new) - total]).sum()
        if gain > least:
            kept = (np.delete(part, old, axis=0) for part in classes)
            least, best = gain, Classes(*map(np.concatenate, zip(kept, new, strict=True)))
    return best


def _merges(classes: Classes) -> Iterator[Change]:
    """Each pair as one class, with the same weight, mean and covariance."""
    for pair in map(list, combinations(range(len(classes.weights)), 2)):
        weights, means, precisions = (part[pair] for part in classes)
        mean, covariance = moments(weights, means, precisions)
        yield pair, Classes(weights.sum(keepdims=True), mean[None], np.linalg.inv(covariance)[None])


def _splits(classes: Classes) -> Iterator[Change]:
    """Each class as two along each axis, again with the same weight, mean and covariance."""
    for c, (weight, mean, precision) in enumerate(zip(*classes, strict=True)):
        covariance = np.linalg.inv(precision)
        for k, share, apart in product(range(len(mean)), SHARES, APART):
            gap = covariance[k] * np.sqrt(apart / covariance[k, k])
            shares = np.array([share, 1 - share])
            means = mean + np.outer([-1, 1] * np.sqrt(shares[::-1] / shares), gap)
            within = np.linalg.inv(covariance - np.outer(gap, gap))
            yield [c], Classes(weight * shares, means, np.array([within, within]))
