"""The shapes of intervals, which keep each fact within its range."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, logit

type Numbers = Any  # one, or a series of them
# From an estimate and a signed number of its units to one end of an interval, in the fact's range.
Scale = Callable[[Numbers, Numbers], Numbers]


def signed(estimate: Numbers, reach: Numbers) -> Numbers:
    return estimate + reach


def positive(estimate: Numbers, reach: Numbers) -> Numbers:
    """Symmetric in logs."""
    return estimate * np.exp(reach / estimate)


def heavy_tailed(estimate: Numbers, reach: Numbers) -> Numbers:
    """Stretched upwards, for kurtosis: a sample that misses the tail is both low and sure of it.

    The stretch vanishes in large samples. Its form and constants were chosen on simulations.
    """
    ratio = np.abs(reach / estimate)
    up, down = np.minimum(1 + 7 * ratio, 3.5), 1 / (1 + ratio)
    return estimate + reach * np.where(reach > 0, up, down)


def share(estimate: Numbers, reach: Numbers) -> Numbers:
    """Symmetric in log odds."""
    return expit(logit(estimate) + reach / (estimate * (1 - estimate)))


def end_of(scale: Scale, estimate: Numbers, reach: Numbers) -> Numbers:
    return np.where(np.abs(reach) < 1e-12, estimate, scale(estimate, reach))
