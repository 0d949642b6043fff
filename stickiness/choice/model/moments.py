"""The two expressions that leave out the floor and the division: for study, not for fitting."""

from typing import Annotated, Any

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
    (y, delta, mu), r = _arrays(count, share, location), np.arange(terms)
    moments = _scaled_moments(y + r, np.maximum(y, 1), 0, mu)
    return np.sum((-1.0) ** r * special.comb(y + r, r) * delta ** (y + r) * moments, axis=-1)


@checked
def finite_form(count: Numbers, share: Numbers, location: Numbers) -> np.ndarray:
    """The series' exact sum, δ^y exp(-δμ) Γ(1 + δ/n)^n m_y. It can be negative at low μ."""
    y, delta, mu = _arrays(count, share, location)
    n = np.maximum(y, 1)
    tilt = np.exp(n * special.gammaln(1 + delta / n) - delta * mu)
    return np.sum(delta**y * tilt * _scaled_moments(y, n, delta, mu), axis=-1)


def _arrays(count: Numbers, share: Numbers, location: Numbers) -> tuple[np.ndarray, ...]:
    """Each with a last axis, for the terms."""
    y, delta, mu = as_arrays(count, share, location)
    if np.any(y > LONGEST):
        raise InputError(f"count must be at most {LONGEST} here. Use count_probability.")
    return y.astype(int)[..., None], delta[..., None], mu[..., None]


def _scaled_moments(powers: np.ndarray, n: np.ndarray, tilt: Any, mu: np.ndarray) -> np.ndarray:
    """m_p = E[λ^p] / p! when λ's density is tilted by exp(-tilt λ), from its cumulants.

    With a = 1 + tilt/n: c₁ = μ - ψ(a), c_w = ζ(w, a) / n^(w-1), and p m_p = Σ_w c_w m_(p-w).
    """
    a, w = 1 + tilt / n, np.arange(1.0, powers.max(initial=0) + 1)
    cumulants = np.where(w == 1, mu - special.digamma(a), special.zeta(w, a) * n ** (1 - w))
    m = np.ones((*mu.shape[:-1], len(w) + 1))
    for p in range(1, len(w) + 1):
        m[..., p] = np.vecdot(cumulants[..., :p], m[..., p - 1 :: -1]) / p
    return np.take_along_axis(m, powers, axis=-1)
