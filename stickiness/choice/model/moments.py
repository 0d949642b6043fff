"""The two expressions that leave out the floor and the division: for study, not for fitting."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import special

from stickiness.checks import checked
from stickiness.choice.model.probability import Numbers, as_arrays
from stickiness.errors import InputError

LONGEST = 2000  # the recursion is quadratic


@checked
def moment_series(
    count: Numbers,
    share: Numbers,
    location: Numbers,
    terms: Annotated[int, Field(ge=1, le=LONGEST)] = 30,
) -> np.ndarray:
    """Burda, Harding and Hausman's series Σ_r (-1)^r δ^(y+r) E[λ^(y+r)] / (y! r!), to `terms`.

    It converges slowly and its terms cancel, so it can be far outside [0, 1].
    """

    def one(y: int, delta: float, mu: float) -> float:
        r = np.arange(terms)
        moments = _scaled_moments(y + terms - 1, max(y, 1), 0, mu)[y:]
        return np.sum((-1.0) ** r * special.comb(y + r, r) * delta ** (y + r) * moments)

    return _each(one, count, share, location)


@checked
def finite_form(count: Numbers, share: Numbers, location: Numbers) -> np.ndarray:
    """The series' exact sum, δ^y exp(-δμ) Γ(1 + δ/n)^n m_y. It can be negative at low μ."""

    def one(y: int, delta: float, mu: float) -> float:
        n = max(y, 1)
        tilt = np.exp(n * special.gammaln(1 + delta / n) - delta * mu)
        return delta**y * tilt * _scaled_moments(y, n, delta, mu)[y]

    return _each(one, count, share, location)


def _each(function: Callable, count: Numbers, share: Numbers, location: Numbers) -> np.ndarray:
    y, delta, mu = as_arrays(count, share, location)
    if np.any(y > LONGEST):
        raise InputError(f"count must be at most {LONGEST} here. Use count_probability.")
    return np.vectorize(function, otypes=[float])(y.astype(int), delta, mu)[()]


def _scaled_moments(highest: int, n: int, tilt: float, mu: float) -> np.ndarray:
    """m_p = E[λ^p] / p! when λ's density is tilted by exp(-tilt λ), from its cumulants.

    With a = 1 + tilt/n: c₁ = μ - ψ(a), c_w = ζ(w, a) / n^(w-1), and p m_p = Σ_w c_w m_(p-w).
    """
    a, w = 1 + tilt / n, np.arange(2.0, highest + 1)
    cumulants = np.append(mu - special.digamma(a), special.zeta(w, a) * n ** (1 - w))
    moments = np.ones(highest + 1)
    for p in range(1, highest + 1):
        moments[p] = cumulants[:p] @ moments[p - 1 :: -1] / p
    return moments
