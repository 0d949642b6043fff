"""What the chapters on store choice share: their simulated panel, quick runs, and some words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stickiness.choice.model.simulation import Simulation, simulate
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import heading
from stickiness.errors import unknown

MONTHS = 24
QUICK_CHAINS = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200
SHORTENED = " The chains were shortened for a quick run."


def houston(held_out: float, seed: int, quick: bool) -> Simulation:
    """A panel of the shape of the authors', with later months that are `held_out` of all."""
    later = max(1, round(MONTHS * held_out / (1 - held_out)))
    fewer: dict[str, Any] = {"households": QUICK_HOUSEHOLDS} if quick else {}
    return simulate(months=MONTHS, later_months=later, seed=seed, **fewer)


def first_households(trips: pd.DataFrame, quick: bool) -> pd.DataFrame:
    """All the trips, or those of as many households as a quick run fits."""
    kept = trips["household"].unique()[: QUICK_HOUSEHOLDS if quick else None]
    return trips[trips["household"].isin(kept)]


def short_chains(model: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `fit`, with chains no longer than a quick run's."""
    short = {name: min(model.get(name, most), most) for name, most in QUICK_CHAINS.items()}
    return {**model, **short}


def alias(store: str, aliases: Mapping[str, str] | None) -> str:
    """What the report calls the store that the user calls `store`."""
    if not store or aliases is None:
        return store
    if store not in aliases:
        raise unknown("store", store, aliases)
    return aliases[store]


def caveat(*fits: Fit) -> str:
    """A sentence for any caption or answer that rests on these fits."""
    return "" if all(each.converged for each in fits) else " **The chains have not converged.**"


def stores_table(trips: pd.DataFrame) -> pd.DataFrame:
    """Each store's means, over the households and months that could choose it."""
    names = {"trips": "Trips", "price": "Price", "distance": "Distance", "spending": "Spending"}
    rows = trips.filter(list(names)).rename(columns=names)
    rows.insert(1, "No trip", rows["Trips"] == 0)
    return rows.groupby(trips["store"].rename("Store")).mean()


def scores_table(scores: pd.DataFrame) -> pd.DataFrame:
    names = {"score": "Score", "gap": "Less the first model's", "gap_error": "Standard error"}
    return scores[list(names)].rename(columns=names).rename_axis(heading("Model", scores))
