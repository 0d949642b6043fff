"""How well each set of rules recovers simulated periods and modes."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.panel.series import index_series
from stickiness.parameters import Parameters
from stickiness.periods.pipeline import measure, segment, thesis_cuts
from stickiness.periods.result import Analysis
from stickiness.regular.simulate import simulate_prices
from stickiness.results import Result, described

REACH = 3  # a step is found if a period starts within this many weeks of it
STEPS: dict[str, Any] = {"pricing": "steps", "sales": "random", "shallowest": 0.2, "deepest": 0.3}
STEPS |= {"spikes": 0, "noisy": 0, "gaps": 0}
NO_SALES = {"sales": "none"}
SCENARIOS: dict[str, dict[str, Any]] = {
    "Noise": {"periods": 1, "scatter": 0.03, **NO_SALES},
    "Sales": {"periods": 1, "one_depth": True},
    "Steps": NO_SALES,
    "Steps, sales": {"one_depth": True},
    "All, with gaps": {"scatter": 0.003, "gaps": 0.05},
    "Mostly on sale": {"sale_start": 0.6, "sale_continue": 0.8, "scatter": 0.02},
}
PENALTIES = [0.05, 0.15, 0.3, 0.5, 1.0]


def stepped_prices(products: int, weeks: int = 180, **design: Any) -> pd.DataFrame:
    """`simulate_prices`, by default with four clean periods and random sales of 20 to 30%."""
    return simulate_prices(products=products, weeks=weeks, **STEPS | design)


@cached
def recovery(n_series: int, seed: int, settings: Parameters) -> Result:
    """`score` for each scenario, under the default rules and the thesis's at its best γ."""
    default, thesis = (settings.model_copy(update={"rules": x}) for x in ("default", "thesis"))
    rows: dict[tuple[str, str | float], pd.Series] = {}
    for name, design in SCENARIOS.items():
        panel = stepped_prices(n_series, seed=seed, **design)
        index = index_series(panel)
        rows[name, "default"] = score(measure(segment(index, default), default), panel)
        cuts = thesis_cuts(index, thesis.max_periods, PENALTIES)
        for penalty, cut in zip(PENALTIES, cuts, strict=True):
            rows[name, penalty] = score(measure(cut, thesis), panel)
    trials = pd.DataFrame(rows).T.rename_axis(["Simulated", "Rules"])
    by_penalty = trials.drop("default", level="Rules")
    best = by_penalty["Right count"].groupby("Rules").mean().idxmax()
    table = trials[trials.index.isin(["default", best], level="Rules")].rename({best: "thesis"})
    title = (
        f"Recovery of known periods and modes, in per cent, from {n_series} series of each kind. "
        f"The thesis's rules have γ = {best:g}."
    )
    labels = {name: (name, ".0f") for name in table}
    details = {"most_steps": by_penalty.loc["Steps, sales", "Steps found"].max()}
    return described(table, panel, title, labels, details=details)


def score(fit: Analysis, truth: pd.DataFrame) -> pd.Series:
    """Percentages that compare a fit with the panel from `stepped_prices` that it was made of."""
    prices, series = fit.prices, pd.factorize(truth["product"])[0]
    place = series * (truth["time"].max() + 2 * REACH) + truth["time"].to_numpy()
    stepped = truth.groupby(series)["true_regular"].diff().abs() > 0
    true, found = place[stepped], place[prices["period"].diff() > 0]
    # The true steps with a break in reach. They are too far apart to share one.
    pairs = np.sum(found.searchsorted(true + REACH, "right") > found.searchsorted(true - REACH))
    count = 1 + np.bincount(series, stepped)
    error = (prices["reference_price"] / truth["true_regular"] - 1).abs()
    sale = truth["sale"]
    shares = {
        "Right count": (fit.series["n_periods"] == count).mean(),
        "Steps found": pairs / len(true) if len(true) else np.nan,
        "Breaks false": 1 - pairs / len(found) if len(true) and len(found) else np.nan,
        "Reference right": (error <= 0.01).mean(),
        "Sales at a later mode": (prices["modal_order"][sale] > 1).mean(),
    }
    return 100 * pd.Series(shares)
