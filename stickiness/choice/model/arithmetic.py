"""What the inner loops are built from.

numba calls the C library for exp and log, one number at a time. These two are plain arithmetic, so
a loop round them runs on several numbers at once. Both are good to about 1e-13.
"""

import math
from typing import Any

import numba
import numpy as np

from stickiness.threads import UNCOUNTED, compiler

_FAST: Any = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp"}}
fast_kernel = compiler(**_FAST)
inlined = numba.njit(forceinline=True, **_FAST)
in_place = numba.njit(forceinline=True, **UNCOUNTED, **_FAST)  # for steps that make no arrays

_LOG_2 = math.log(2)
_FRACTION_BITS, _BIAS = 52, 1023  # of a double
_ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))
_EXP_TERMS = np.array([1 / math.factorial(power) for power in range(10, -1, -1)])
_LOG_TERMS = 2 / np.arange(15.0, 0, -2)


@inlined
def clip(x: float, low: float, high: float) -> float:
    """The nearest number in the range. NaN gives `low`."""
    x = x if x > low else low
    return x if x < high else high


@inlined
def exp(x: float) -> float:
    """2^k e^r, with |r| ≤ log(2) / 2 and Taylor's series for e^r. It is flat beyond ±600."""
    x = clip(x, -600.0, 600.0)
    k = np.floor(x / _LOG_2 + 0.5)
    r, series = x - k * _LOG_2, 0.0
    for term in range(11):
        series = series * r + _EXP_TERMS[term]
    return series * np.int64((np.int32(k) + _BIAS) << _FRACTION_BITS).view(np.float64)


@inlined
def log(x: float) -> float:
    """k log 2 + 2 artanh((m - 1) / (m + 1)), for a positive x = 2^k m with m from √½ to √2."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF) >> _FRACTION_BITS
    m = np.int64(bits - (k << _FRACTION_BITS)).view(np.float64)
    s, series = (m - 1) / (m + 1), 0.0
    for term in range(8):
        series = series * (s * s) + _LOG_TERMS[term]
    return np.int32(k) * _LOG_2 + s * series


@inlined
def span(start: int, stop: int) -> range:
    """A range of unsigned indices, which spare the check for negative ones."""
    return range(np.uint64(start), np.uint64(stop))
