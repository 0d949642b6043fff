"""The probability of y trips to a store with share δ, for a household at location μ.

The intensity is λ = max(0, μ + ε̄), where ε̄ is the mean of n = max(y, 1) standard Gumbel draws, and
the count is Poisson with mean δλ (Burda, Harding and Hausman 2012). `moment_series` and
`finite_form` leave out the floor and the division: they are for study, not for fitting.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, SkipValidation
from scipy import special

from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.threads import in_threads

FLOOR_FREE = 4.0  # above this location the floor binds with probability under exp(-54)
LARGEST = 1e9  # beyond it, rounding in μ swamps the Gumbel draws
LONGEST = 2000  # terms of the series, whose recursion is quadratic

type Numbers = Annotated[ArrayLike, SkipValidation()]  # `_arrays` checks them


@checked
def count_probability(
    count: Numbers, share: Numbers, location: Numbers, log: bool = False
) -> np.ndarray:
    """P(y) = E[exp(-δλ) (δλ)^y / y!], divided by its sum over y. The arguments broadcast.

    The division is needed because n depends on y. With `log`, the logarithm stays finite where
    the probability underflows.
    """
    y, delta, mu = _arrays(count, share, location)
    pairs, pair = np.unique(mu.ravel() + 1j * delta.ravel(), return_inverse=True)
    cuts = range(256, len(pairs), 256)
    totals = in_threads(lambda x: log_total(x.imag, x.real), np.split(pairs, cuts))
    total = np.concatenate(totals)[pair].reshape(y.shape)
    result = np.minimum(log_floored(y, delta, mu) - total, 0)
    return result if log else np.exp(result)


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
    (y, delta, mu), r = _for_terms(count, share, location), np.arange(terms)
    moments = _scaled_moments(y + r, np.maximum(y, 1), 0, mu)
    return np.sum((-1.0) ** r * special.comb(y + r, r) * delta ** (y + r) * moments, axis=-1)


@checked
def finite_form(count: Numbers, share: Numbers, location: Numbers) -> np.ndarray:
    """The series' exact sum, δ^y exp(-δμ) Γ(1 + δ/n)^n m_y. It can be negative at low μ."""
    y, delta, mu = _for_terms(count, share, location)
    n = np.maximum(y, 1)
    tilt = np.exp(n * special.gammaln(1 + delta / n) - delta * mu)
    return np.sum(delta**y * tilt * _scaled_moments(y, n, delta, mu), axis=-1)


def _arrays(count: ArrayLike, share: ArrayLike, location: ArrayLike) -> tuple[np.ndarray, ...]:
    """The three arguments as float arrays of one shape."""
    try:
        given = (np.asarray(each, float) for each in (count, share, location))
        y, delta, mu = np.broadcast_arrays(*given)
    except (TypeError, ValueError) as error:
        raise InputError(f"Give numbers, or arrays of them with matching shapes: {error}") from None
    if not np.all((y >= 0) & (y <= LARGEST) & (y == np.floor(y))):
        raise InputError(f"count must be a whole number from 0 to {LARGEST:,.0f}.")
    if not np.all((delta >= 0) & (delta <= 1)):
        raise InputError("share must be between 0 and 1.")
    if not np.all(np.abs(mu) <= LARGEST):
        raise InputError(f"location must be a number within ±{LARGEST:,.0f}.")
    return y, delta, mu


def log_floored(count: np.ndarray, share: np.ndarray, location: np.ndarray) -> np.ndarray:
    """log E[exp(-δλ) (δλ)^y / y!], before the division."""
    return special.xlogy(count, share) + log_moment(count, share, location)


def log_total(share: np.ndarray, location: np.ndarray) -> np.ndarray:
    """The log of the floored probabilities' sum over y, for flat arrays."""
    mean = share * (np.maximum(location, 0) + np.euler_gamma)
    mean[vast := mean > 1e5] = 0  # the sum is within (δ / mean)² of one
    reach = 7.5 * np.sqrt(mean)
    first = np.maximum(mean - reach, 0).astype(int)
    terms = (mean + reach).astype(int) + 10 - first
    starts, owner = np.cumsum(terms) - terms, np.repeat(np.arange(len(terms)), terms)
    counts = np.arange(terms.sum()) - starts[owner] + first[owner]
    floored = np.exp(log_floored(counts, share[owner], location[owner]))
    return np.log(np.where(vast, 1, np.add.reduceat(floored, starts)))


def log_moment(count: ArrayLike, share: ArrayLike, location: ArrayLike) -> np.ndarray:
    """log E[exp(-δλ) λ^y / y!], which is smooth in δ even at zero."""
    y, delta, mu = np.broadcast_arrays(count, share, location)
    result, zero = np.empty(y.shape), y == 0
    result[zero] = _log_zero(delta[zero], mu[zero])
    result[~zero] = _log_inversion(y[~zero], delta[~zero], mu[~zero])
    return result


def _log_zero(delta: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """exp(-e^μ) + exp(-δμ) γ(1 + δ, e^μ): the floor's mass, and the rest."""
    rate = np.exp(np.minimum(mu, 50))
    with np.errstate(divide="ignore"):
        rest = np.log(special.gammainc(1 + delta, rate)) + special.gammaln(1 + delta) - delta * mu
    return np.logaddexp(-rate, rest)


def _log_inversion(y: np.ndarray, delta: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """Invert the Laplace transform: (1/2πi) ∫ exp((s-δ)μ) Γ(1 - (s-δ)/y)^y / s^(y+1) ds.

    The path crosses the real axis between the poles at 0 and y + δ. Closing it round 0 would give
    the finite form without the floor. Through the saddle point nothing cancels, and the trapezoid
    rule converges geometrically.
    """
    saddle, gap = _saddle(y, delta, mu)
    second = special.zeta(2, gap / y) / y + (y + 1) / saddle**2
    third = 2 * special.zeta(3, gap / y) / y**2 - 2 * (y + 1) / saddle**3
    # Follow the steepest descent, a parabola, except leftwards where Γ's growth would win.
    bend = np.where((third > 0) | (mu > FLOOR_FREE), third / (6 * second), 0)
    step = np.minimum(0.6 / np.sqrt(second), np.minimum(saddle, gap) / 5)
    log_gamma = special.gammaln(gap / y)

    total, active, node = np.full(len(y), 0.5), np.arange(len(y)), 0
    while len(active):
        node += 1
        t, n, curve = node * step[active], y[active], bend[active]
        move = curve * t**2 + 1j * t
        exponent = (
            move * mu[active]
            + n * (special.loggamma((gap[active] - move) / n) - log_gamma[active])
            - (n + 1) * special.log1p(move / saddle[active])
        )
        total[active] += (np.exp(exponent) * (1 - 2j * curve * t)).real
        active = active[exponent.real > -27]
    peak = (saddle - delta) * mu + y * log_gamma - (y + 1) * np.log(saddle)
    return peak + np.log(total * step / np.pi)


def _saddle(y: np.ndarray, delta: np.ndarray, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The root of μ - ψ(1 - (s-δ)/y) - (y+1)/s, as its distances from the two poles."""
    logit, width = np.zeros(len(y)), 16.0
    for _ in range(24):  # bisection
        saddle, gap = (y + delta) * special.expit(logit), (y + delta) * special.expit(-logit)
        logit -= width * np.sign(mu - special.digamma(gap / y) - (y + 1) / saddle)
        width /= 2
    return saddle, gap


def _for_terms(count: Numbers, share: Numbers, location: Numbers) -> tuple[np.ndarray, ...]:
    """Each with a last axis, for the terms."""
    y, delta, mu = _arrays(count, share, location)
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
