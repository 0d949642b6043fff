"""How well each set of rules recovers simulated periods and modes."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.panel.simulate import simulate_prices
from stickiness.periods.pipeline import estimate
from stickiness.periods.result import Analysis

REACH = 3  # a step is found if a period starts within this many weeks of it
NO_SALES = {"sale_start": 0.0}
SCENARIOS: dict[str, dict[str, Any]] = {
    "Noise": {"n_periods": 1, "noise": 0.03, **NO_SALES},
    "Sales": {"n_periods": 1, "one_sale_price": True},
    "Steps": NO_SALES,
    "Steps, sales": {"one_sale_price": True},
    "All, with gaps": {"noise": 0.003, "missing": 0.05},
}


def recovery(n_series: int, seed: int, **options: Any) -> pd.DataFrame:
    """`score` for each scenario under each set of rules."""
    rows = {}
    for name, design in SCENARIOS.items():
        panel = simulate_prices(n_series, seed=seed, **design)
        for rules in ("default", "thesis"):
            rows[name, rules] = score(estimate(panel, **options | {"rules": rules}), panel)
    return pd.DataFrame(rows).T.rename_axis(["Simulated", "Rules"])


def score(fit: Analysis, truth: pd.DataFrame) -> pd.Series:
    """Percentages that compare a fit with the panel from `simulate_prices` that it was made of."""
    prices, series = fit.prices, pd.factorize(truth["product"])[0]
    place = series * (truth["time"].max() + 2 * REACH) + truth["time"].to_numpy()
    true, found = (place[p.diff() > 0] for p in (truth["true_period"], prices["period"]))
    pairs = _matches(true, found)
    count = truth.groupby(series)["true_period"].nunique().to_numpy()
    error = (prices["reference_price"] / truth["true_reference"] - 1).abs()
    sale = truth["true_sale"]
    shares = {
        "Right count": (fit.series["n_periods"] == count).mean(),
        "Steps found": pairs / len(true) if len(true) else np.nan,
        "Breaks false": 1 - pairs / len(found) if len(true) and len(found) else np.nan,
        "Reference right": (error <= 0.01).mean(),
        "Sales at a later mode": (prices["modal_order"][sale] > 1).mean(),
    }
    return 100 * pd.Series(shares)


def _matches(true: np.ndarray, found: np.ndarray) -> int:
    """How many true steps have a break within reach. Steps are too far apart to share one."""
    return int(
        (np.searchsorted(found, true + REACH, "right") > np.searchsorted(found, true - REACH)).sum()
    )
