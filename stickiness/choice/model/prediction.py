"""What the model expects under any prices. Every counterfactual comes from `predict`."""

from typing import NamedTuple

import numpy as np
from scipy import special

from stickiness.choice.model.arithmetic import exp, fast_kernel, log, span
from stickiness.choice.model.design import Design, Rows
from stickiness.choice.model.draws import State
from stickiness.choice.model.probability import FLOOR_FREE


class Logit(NamedTuple):
    log_shares: np.ndarray  # log δ = V - μ, for each row
    locations: np.ndarray  # μ = log Σ exp V, for each month
    slopes: np.ndarray  # ∂V / ∂ log price, for each row


class Prediction(NamedTuple):
    trips: np.ndarray  # expected in each row
    growth: np.ndarray  # ∂ E[λ] / ∂μ, in each month
    choice: Logit  # the logit that sets the shares
    utility: Logit  # the one that sets μ, which is the same unless the likelihood is "separate"


def predict(
    design: Design, rows: Rows, state: State, log_rises: np.ndarray | None = None
) -> Prediction:
    """Expected trips δ E[λ] if each store's log price rises so. A rise of ∞ closes the store.

    With one Gumbel draw, E[λ] = μ + 0.5772… + E₁(exp μ), whose slope is 1 - exp(-exp μ). A
    choice-only model takes each month's number of trips as given.
    """
    utility = logit(design, rows, state.w, log_rises)
    choice = utility if state.share_w is None else logit(design, rows, state.share_w, log_rises)
    mu = utility.locations
    rates = np.exp(np.minimum(mu, FLOOR_FREE))
    totals = np.where(mu < -15, rates, mu + np.euler_gamma)  # far below zero, the formula cancels
    floored = (mu >= -15) & (mu < FLOOR_FREE)
    totals[floored] += special.exp1(rates[floored])
    if not design.counts:
        totals = np.add.reduceat(rows.trips, rows.first_row[:-1])
    trips = np.exp(choice.log_shares) * totals.repeat(np.diff(rows.first_row))
    return Prediction(trips, -np.expm1(-rates) * design.counts, choice, utility)


def logit(design: Design, rows: Rows, w: np.ndarray, log_rises: np.ndarray | None = None) -> Logit:
    """From a row of w for each household."""
    rises = np.zeros(len(design.stores)) if log_rises is None else log_rises
    return _logit(rows, design.with_base(w), rises, "distance" in design.covariates)


@fast_kernel
def _logit(rows: Rows, w: np.ndarray, rises: np.ndarray, has_distance: bool) -> Logit:
    x, store, _, first_row, first_month = rows
    logs, slopes, mu = np.empty(len(store)), np.empty(len(store)), np.empty(len(first_row) - 1)
    for i in range(len(w)):
        for m in span(first_month[i], first_month[i + 1]):
            top, total, month = -1e300, 0.0, span(first_row[m], first_row[m + 1])
            for r in month:
                slope, rise = w[i, 0] + (w[i, 2] * x[1, r] if has_distance else 0), rises[store[r]]
                utility = w[i, len(x) + store[r]] + (slope * rise if rise < np.inf else -np.inf)
                for k in range(len(x)):
                    utility += w[i, k] * x[k, r]
                logs[r], slopes[r], top = utility, slope, max(top, utility)
            for r in month:
                total += exp(logs[r] - top)
            mu[m] = top + log(total)
            for r in month:
                logs[r] -= mu[m]
    return Logit(logs, mu, slopes)
