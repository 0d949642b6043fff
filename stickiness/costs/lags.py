"""Pass-through of any change in cost, lag by lag."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.series import index_series, require
from stickiness.regular.facts.pairs import Changes, logs, numbers, run_lengths
from stickiness.regular.facts.study import price_note
from stickiness.results import Labels, Result, described
from stickiness.sums.jackknife import overall
from stickiness.sums.regression import least_squares

PARTS = {"posted": "price", "regular": "regular_price", "sales": "ratio"}
LABELS: Labels = {
    "part": "Price",
    "posted": "Posted price",
    "regular": "Regular price",
    "sales": "Sales",
    "lag": "{Unit}s since the change in cost",
    "effect": ("Pass-through at this lag", ".2f"),
    "total": ("Total pass-through", ".2f"),
    "estimate": ("Pass-through", ".2f"),
    "changes": "Pairs of prices",
    "products": "Products",
}


@checked
def pass_through(
    panel: pd.DataFrame,
    column: str = "price",
    *,
    seed: p.Seed = 0,
    level: Annotated[float, Field(gt=0, lt=1)] = 0.95,
    max_lag: p.MaxLag = 6,
    fact_draws: p.FactDraws = 500,
) -> Result:
    """The elasticity of the price in `column` to cost: its `effect` at each lag, and the `total`.

        Δ log pₜ = a + Σₖ βₖ Δ log cₜ₋ₖ + eₜ,   k = 0 … max_lag

    It is fitted by least squares on times whose lags were all seen. A supplier's discount and the
    shop's sale are often agreed together, and count here: `lasting_pass_through` tells them from
    lasting changes. `seed` has no effect.
    """
    index, lags = index_series(panel), np.arange(max_lag + 1)
    cost, price = (Changes(index, logs(numbers(index, name))) for name in ("cost", column))
    rows = np.flatnonzero(price.paired & (run_lengths(cost.paired) >= len(lags)))
    x = np.array([*(cost.size[rows - lag] for lag in lags), np.ones(len(rows))])
    if len(rows) <= len(x) or np.linalg.matrix_rank(x @ x.T) < len(x):
        raise NotEnoughData(f"Costs change too seldom to estimate {max_lag} lags. Lower max_lag.")
    tally, solve = least_squares(index, rows, dict(enumerate(x)), {"price": price.size[rows]})
    effect = overall([tally], lambda sums: solve(sums)["price"][lags], level=level)
    total = overall([tally], lambda sums: solve(sums)["price"][lags].cumsum(axis=1), level=level)
    table = pd.DataFrame({"lag": lags})
    table[["effect", "effect_low", "effect_high"]] = effect
    table[["total", "total_low", "total_high"]] = total
    table["changes"] = len(rows)
    table["products"] = len(pd.unique(index.product[index.series[rows]]))
    title = f"Pass-through, with its {level:.0%} interval, from {len(rows):,} pairs of prices."
    result = described(table, panel, title, LABELS, notes=(price_note(panel, column),))
    return result.with_curves({"total": ["total"]}, "lag")


@checked
def split_pass_through(
    regular: pd.DataFrame, *, seed: p.Seed = 0, max_lag: p.MaxLag = 6, fact_draws: p.FactDraws = 500
) -> Result:
    """`pass_through` to the `posted` price, and its two parts: `regular` prices and `sales`.

    `regular` comes from `regular_prices`. The log posted price is the log regular price plus the
    log of their ratio, so the parts add up exactly.
    """
    rows = with_ratio(regular)
    fits = {part: pass_through(rows, name, max_lag=max_lag) for part, name in PARTS.items()}
    table = pd.concat({part: fit.set_index("lag") for part, fit in fits.items()}, names=["part"])
    title = "Pass-through to the posted price and its parts, with 95% intervals."
    return described(table, fits["regular"], title, LABELS).with_curves({"total": ["total"]})


def with_ratio(regular: pd.DataFrame) -> pd.DataFrame:
    require(regular, "price", "regular_price")
    return regular.assign(ratio=regular["price"] / regular["regular_price"])
