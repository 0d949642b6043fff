"""What the chapters on store choice share: their panels, quick runs, tables and some words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stickiness.choice.model.simulation import Simulation, simulate
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import NOT_CONVERGED, flagged
from stickiness.choice.posterior.welfare import ALL_STORES
from stickiness.errors import unknown
from stickiness.report.prose import number

MONTHS = 24
QUICK_CHAINS = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200
SHORTENED = " The chains were shortened for a quick run."
MARGARINE = "margarine purchases from Allenby and Rossi (1991), in the R package bayesm"
BRANDS, FEWEST_PURCHASES = 5, 5  # of margarine
# From benchmarks/choice_coverage.py.
COVERAGE = "Over 60 smaller panels in our benchmark, they held it 90% of the time."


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


def example_model(model: Mapping[str, Any], likelihood: str) -> dict[str, Any]:
    """The run's chains and priors, for an example panel, which has none of the user's columns."""
    traits: list[str] | None = None if likelihood == "joint" else []
    return {
        **model,
        "likelihood": likelihood,
        "flexible": [],
        "covariates": [],
        "demographics": traits,
    }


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
    return (
        scores[list(names)]
        .rename(columns=names)
        .rename_axis(index=heading("Model", scores), columns=None)
    )


def heading(kind: str, *results: pd.DataFrame) -> str:
    """A table's first heading, which carries any warning so that no copy loses it."""
    return f"{kind} ({NOT_CONVERGED})" if any("warning" in each for each in results) else kind


def with_set(row: pd.Series, spec: str = ".2f") -> str:
    """A posterior mean and its 90% set."""
    mean, low, high = (number(row[name], spec) for name in ("mean", "low", "high"))
    return f"{mean} ({low} to {high})"


def side_by_side(
    results: Mapping[str, pd.DataFrame],
    kind: str,
    truth: pd.Series | None = None,
    spec: str = ".2f",
) -> pd.DataFrame:
    """A column of means and sets for each model, and one for the truth."""
    table = pd.DataFrame(
        {name: each.apply(with_set, axis=1, spec=spec) for name, each in results.items()}
    )
    if truth is not None:
        table["Truth"] = truth
    return table.rename_axis([*table.index.names[:-1], heading(kind, *results.values())])


def disagreements(results: Mapping[str, pd.DataFrame]) -> pd.Index:
    """The rows on which two models' 90% sets do not overlap."""
    one, other = results.values()
    return one.index[(one["low"] > other["high"]) | (other["low"] > one["high"])]


def price_evidence(fit: Fit) -> dict[str, float]:
    """How much a household's own trips say about its price coefficient, under normal tastes.

    If tastes have variance τ² and its own estimate has error σ², then its posterior mean varies
    across households by the share τ² / (τ² + σ²) of τ².
    """
    logs = np.log(fit.trips["price"])
    within = logs - logs.groupby([fit.trips["household"], fit.trips["store"]]).transform("mean")
    draws = fit.variable("beta").sel(covariate="price")
    total = float(draws.var("household").mean())
    learnt = float(draws.mean(["chain", "draw"]).var()) / total
    return {
        "S.d. of log price": within.std(),
        "S.d. of tastes": total**0.5,
        "Error for one household": (total * (1 - learnt) / learnt) ** 0.5,
        "Share learnt": learnt,
    }


def lopsidedness(fit: Fit) -> pd.Series:
    """How much farther the price coefficient's 95th percentile is from the middle than its 5th."""
    quantiles = fit.variable("beta_quantiles").sel(covariate="price")
    lowest, below, above, highest = quantiles.sel(quantile=[0.05, 0.45, 0.55, 0.95]).to_numpy().T
    draws = (highest - above) - (below - lowest)
    return pd.Series([draws.mean(), *np.quantile(draws, [0.05, 0.95])], ["mean", "low", "high"])


def verdict(scores: pd.DataFrame, rival: str) -> str:
    """How the first model predicts against a rival, by a margin of two standard errors."""
    gap, error = scores.loc[rival, ["gap", "gap_error"]]
    if abs(gap) <= 2 * error:
        return "neither clearly better nor worse than"
    return "better than" if gap < 0 else "worse than"


def gain(scores: pd.DataFrame, rival: str) -> str:
    gap, error = scores.loc[rival, ["gap", "gap_error"]]
    return f"a gain in log probability of {number(-gap, '.4f')}, with standard error {error:.4f}"


def main_outcomes(outcomes: pd.DataFrame, store: str) -> pd.DataFrame:
    """Four rows for each of several counterfactuals, with shares in percent."""
    wanted = {
        "Its share, %": ("share", store, 100),
        "Change in all trips": ("trips_change", ALL_STORES, 1),
        "Cost": ("cost", ALL_STORES, 1),
        "No solution, %": ("unsolved", ALL_STORES, 100),
    }
    rows = {
        (change, label): outcomes.loc[(change, measure, place), ["mean", "low", "high"]] * factor
        for change in outcomes.index.unique(0)
        for label, (measure, place, factor) in wanted.items()
    }
    table = pd.DataFrame(rows, dtype=float).T.rename_axis([outcomes.index.names[0], "Outcome"])
    return flagged(table, "warning" not in outcomes)
