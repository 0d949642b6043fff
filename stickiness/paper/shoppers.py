"""The panels and fits of the chapters on store choice, and the words that they share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stickiness import choice
from stickiness.cache import cached
from stickiness.choice.model.simulation import Simulation
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import WARNING
from stickiness.choice.posterior.welfare import busiest
from stickiness.errors import unknown
from stickiness.results import Result

MONTHS = 24
QUICK_CHAINS = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200
# For a panel of ours, which has none of the columns that the user may have named.
NO_COLUMNS: dict[str, Any] = {"flexible": [], "covariates": None, "demographics": None}

type Fits = Mapping[str, Fit]
type Truth = dict[str, Simulation]  # under "Truth"; empty for real trips
type Contest = tuple[dict[str, Any], pd.DataFrame]  # models, and trips that they have not seen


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


def shortened(fitting: Mapping[str, Any], quick: bool) -> dict[str, Any]:
    """The keywords of `fit`, with shorter chains if the run is `quick`."""
    short = {name: min(fitting.get(name, most), most) for name, most in QUICK_CHAINS.items()}
    return {**fitting, **short} if quick else dict(fitting)


def refit(fit: Fit, trips: pd.DataFrame, **changes: Any) -> Fit:
    """The same model, seed, chains and priors, on other trips."""
    keywords = fit.options.taken_by(choice.fit) | changes
    keywords["tastes"] = fit.tastes
    return choice.fit(trips, fit.options.seed, progress=False, **keywords)


def forecast(fits: Fits, truth: Truth, held_out: float) -> Contest:
    """The fits and the baselines, with later trips. A simulation runs on, and needs no refit."""
    first = fits["Flexible"]
    if truth:
        early, late, models = first.trips, truth["Truth"].later, dict(fits)
    else:
        early, late = choice.split_months(first.trips, held_out)
        models = {name: refit(each, early) for name, each in fits.items()}
    columns = first.options.taken_by(choice.fit_baselines)
    return models | (choice.fit_baselines(early, **columns) if first.design.counts else {}), late


def journey(normal: Fit, held_out: float, quick: bool) -> Fit:
    """Normal tastes on the earlier months of Complete Journey."""
    return refit(normal, _journey_months(held_out, quick)[0], likelihood="joint", **NO_COLUMNS)


def journey_contest(normal: Fit, held_out: float, quick: bool) -> Contest:
    """That fit and the baselines, with the later months."""
    early, late = _journey_months(held_out, quick)
    return {"Normal": journey(normal, held_out, quick)} | choice.fit_baselines(early), late


@cached
def _journey_months(held_out: float, quick: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    trips = choice.complete_journey()
    kept = trips["household"].unique()[: QUICK_HOUSEHOLDS if quick else None]
    return choice.split_months(trips[trips["household"].isin(kept)], held_out)


def caveat(result: Result) -> str:
    """For the end of an answer."""
    return f" **{WARNING}**" if WARNING in result.about.notes else ""


def setting(result: Result) -> str:
    return "a simulated panel" if result.about.source == "simulated data" else "this panel"
