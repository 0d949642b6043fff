"""What the chapters on store choice share: their panel, their fits, and some words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from stickiness.choice.fitting import fit
from stickiness.choice.options import ModelOptions, TripOptions
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import heading
from stickiness.choice.study import Study, prepare
from stickiness.files.options import FileOptions
from stickiness.files.trips.example_trips import complete_journey

if TYPE_CHECKING:
    from stickiness.report.chapter import Chapter

QUICK = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200


def studied(chapter: "Chapter") -> Study:
    """The user's trips, or the simulation."""
    files = chapter.parameter("trips")
    options: dict[str, Any] = {"households": QUICK_HOUSEHOLDS} if chapter.quick else {}
    if files:
        options = chapter.options(TripOptions) | chapter.options(FileOptions)
        options["anonymise"] = chapter.parameter("anonymise")
    return chapter.shared(prepare, files, chapter.parameter("held_out"), chapter.seed, **options)


def journey_trips(chapter: "Chapter") -> pd.DataFrame:
    trips = complete_journey()
    kept = trips["household"].unique()[: QUICK_HOUSEHOLDS if chapter.quick else None]
    return trips[trips["household"].isin(kept)]


def fitted(
    chapter: "Chapter",
    trips: pd.DataFrame,
    kinds: Iterable[str] = ("flexible", "normal"),
    **changes: Any,
) -> dict[str, Fit]:
    """A fit for each kind of tastes, made once a build, with short chains if it is quick."""
    options = chapter.options(ModelOptions) | changes
    if chapter.quick:
        options |= {name: min(options[name], most) for name, most in QUICK.items()}
    return {
        kind.capitalize(): chapter.shared(fit, trips, chapter.seed, False, tastes=kind, **options)
        for kind in kinds
    }


def shortened(chapter: "Chapter") -> str:
    return " The chains were shortened for a quick run." if chapter.quick else ""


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
