"""What the model expects under any prices. Every counterfactual comes from `predict`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from stickiness.choice.model.design import Design
from stickiness.choice.model.probability import FLOOR_FREE
from stickiness.choice.model.shares import logit, utilities
from stickiness.choice.model.state import Model, State
from stickiness.errors import InputError, unknown
from stickiness.threads import in_chunks

EVERYONE = "Everyone"
DRAWS = 200  # of the posterior, behind each interval


class Logit(NamedTuple):
    log_shares: np.ndarray  # of each row
    locations: np.ndarray  # of each month
    slopes: np.ndarray  # ∂V / ∂ log price, for each row


class Prediction(NamedTuple):
    trips: np.ndarray  # expected in each row
    totals: np.ndarray  # expected in each month
    growth: np.ndarray  # ∂ total / ∂μ
    choice: Logit  # the logit that sets the shares
    utility: Logit  # the one that sets μ, which is the same unless the likelihood is "separate"


def predict(design: Design, state: State, log_rises: np.ndarray | None = None) -> Prediction:
    """Expected trips δ E[λ] if each store's log price rises so. A rise of ∞ closes the store.

    With one Gumbel draw, E[λ] = μ + 0.5772… + E₁(exp μ), whose slope is 1 - exp(-exp μ). A
    choice-only model takes each month's number of trips as given.
    """
    rows = design.rows
    choice = utility = logit_of(design, state.w, design.counts, log_rises)
    if state.share_w is not None:
        choice = logit_of(design, state.share_w, False, log_rises)
    if design.counts:
        totals, growth = _intensity(utility.locations)
    else:
        totals = np.add.reduceat(rows.trips, rows.first_row[:-1]).astype(float)
        growth = np.zeros(len(totals))
    trips = np.exp(choice.log_shares) * totals.repeat(np.diff(rows.first_row))
    return Prediction(trips, totals, growth, choice, utility)


def over_draws(model: Model, compute: Callable[[State], np.ndarray]) -> np.ndarray:
    """`compute` for a sample of posterior draws, as one chain × draw × its shape."""
    states = list(model.states(DRAWS))
    return np.array([in_chunks(lambda start, _: compute(states[start]), len(states), chunk=1)])


def scenario(design: Design, rises: Mapping[str, float]) -> np.ndarray:
    """Each store's rise in log price, which is ∞ if it closes."""
    logs = np.zeros(len(design.stores))
    for name, rise in rises.items():
        if name not in design.stores:
            raise unknown("store", name, design.stores)
        if rise <= -1:
            raise InputError(f"A rise must be above -1, as 0.1 is for 10%; got {rise!r}.")
        logs[design.stores.get_loc(name)] = np.log1p(rise)
    if np.isinf(logs).all():
        raise InputError("Leave at least one store open.")
    return logs


def groups(design: Design, by_group: bool = True) -> pd.DataFrame:
    """Households × groups, one for a member: everyone, and then each side of each trait."""
    members = {EVERYONE: np.ones(len(design.households), bool)}
    for name, values in design.traits.items() if by_group else []:
        sides = ("= 1", "= 0") if values.isin([0, 1]).all() else ("above mean", "below mean")
        members |= {f"{name} {sides[0]}": values > 0, f"{name} {sides[1]}": values <= 0}
    return pd.DataFrame(members, design.traits.index, dtype=float)


def logit_of(
    design: Design, w: np.ndarray, counts: bool, log_rises: np.ndarray | None = None
) -> Logit:
    rows = design.rows
    lengths = np.diff(rows.first_row[rows.first_month])
    slopes = w[:, 0].repeat(lengths)
    if "distance" in design.covariates:
        slopes += w[:, 2].repeat(lengths) * rows.x[:, 1]
    utility = utilities(rows, w, counts)
    if log_rises is not None:
        there = np.flatnonzero((log_rises != 0)[rows.store])
        rises = log_rises[rows.store[there]]
        utility[there] += np.where(np.isinf(rises), -np.inf, slopes[there] * rises)
    return Logit(*logit(rows, utility), slopes)


def _intensity(locations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """E[λ] and its slope. Far below zero the formula cancels, and both are about exp μ."""
    rates = np.exp(np.minimum(locations, FLOOR_FREE))
    means = np.where(locations < -15, rates, locations + np.euler_gamma)
    floored = (locations >= -15) & (locations < FLOOR_FREE)
    means[floored] += special.exp1(rates[floored])
    return means, -np.expm1(-rates)
