"""The panels and fits of the chapters on store choice."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stickiness import choice
from stickiness.cache import cached
from stickiness.choice.model.simulation import Simulation
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.welfare import busiest
from stickiness.errors import unknown
from stickiness.results import Result

MONTHS = 24
QUICK_CHAINS = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200
# For a panel of ours, which has none of the columns that the user may have named.
NO_COLUMNS: dict[str, Any] = {"flexible": [], "covariates": None, "demographics": None}

type Truth = dict[str, Simulation]  # under "Truth"; empty for real trips


def panel(
    trips: Any,
    reading: Mapping[str, Any],
    anonymise: bool,
    held_out: float,
    seed: int,
    quick: bool,
    store: str = "",
) -> tuple[pd.DataFrame, Truth, str]:
    """The trips to fit, their truth, and the report's name for `store` (by default the busiest).

    With no `trips` they are simulated in the authors' shape, with later months to hold out.
    """
    truth = {}
    if trips is None:
        later = max(1, round(MONTHS * held_out / (1 - held_out)))
        households = QUICK_HOUSEHOLDS if quick else 650
        truth["Truth"] = choice.simulate(households, MONTHS, later_months=later, seed=seed)
    rows = truth["Truth"].trips if truth else choice.read_trips(trips, **reading)
    names = {name: name for name in sorted(rows["store"].unique())}
    if store and store not in names:
        raise unknown("rise_store", store, names)
    if anonymise and not truth:
        hidden, names = choice.anonymise_trips(rows)
        rows = choice.read_trips(hidden)
    return rows, truth, names[store] if store else busiest(rows)


def sampling(fitting: Mapping[str, Any], truth: Truth, quick: bool) -> dict[str, Any]:
    """The keywords of `fit`. A simulation has half the chains: its truth shows any astray."""
    short = {name: min(fitting.get(name, most), most) for name, most in QUICK_CHAINS.items()}
    half = {"chains": max(2, fitting.get("chains", 4) // 2)} if truth else {}
    return {**fitting, **half, **(short if quick else {})}


def refit(fit: Fit, trips: pd.DataFrame, **changes: Any) -> Fit:
    """The same model, seed, chains and priors, on other trips."""
    keywords = fit.options.taken_by(choice.fit) | dict(changes, tastes=fit.tastes)
    return choice.fit(trips, fit.options.seed, progress=False, **keywords)


def forecast(fits: Mapping[str, Fit], truth: Truth, held_out: float) -> Result:
    """The scores of the fits and the baselines. A simulation runs on, and needs no refit."""
    first = fits["Flexible"]
    if truth:
        early, late, models = first.trips, truth["Truth"].later, dict(fits)
    else:
        early, late = choice.split_months(first.trips, held_out)
        models = {name: refit(each, early) for name, each in fits.items()}
    columns = first.options.taken_by(choice.fit_baselines)
    rivals = choice.fit_baselines(early, **columns) if first.design.counts else {}
    return choice.held_out_scores({**models, **rivals}, late)


@cached
def journey(held_out: float, quick: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The earlier and the later months of Complete Journey."""
    trips = choice.complete_journey()
    kept = trips["household"].unique()[: QUICK_HOUSEHOLDS if quick else None]
    return choice.split_months(trips[trips["household"].isin(kept)], held_out)
