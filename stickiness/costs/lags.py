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
from stickiness.regular.names import method_note
from stickiness.results import Labels, Result, described, ends
from stickiness.sums.regression import LeastSquares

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
    x = np.column_stack([*(cost.size[rows - lag] for lag in lags), np.ones(len(rows))])
    if len(rows) <= x.shape[1] or np.linalg.matrix_rank(x.T @ x) < x.shape[1]:
        raise NotEnoughData(f"Costs change too seldom to estimate {lags[-1]} lags. Lower max_lag.")
    at_lag, up_to_lag = np.eye(len(lags), x.shape[1]), np.tri(len(lags), x.shape[1])
    sums = pd.DataFrame(np.vstack([at_lag, up_to_lag])).rename(str)
    fit = LeastSquares(index, rows, x).fit(price.size[rows], sums, level)
    found = fit[["estimate", "low", "high"]].to_numpy()
    table = pd.DataFrame({"lag": lags})
    table[["effect", *ends("effect")]] = found[: len(lags)]
    table[["total", *ends("total")]] = found[len(lags) :]
    products = index.keys["product"].take(pd.unique(index.series[rows])).nunique()
    return described(
        table.assign(changes=len(rows), products=products),
        panel,
        f"Pass-through, with its {level:.0%} interval, from {len(rows):,} pairs of prices.",
        LABELS,
        notes=(price_note(panel, column),),
        draw="facts.curves",
        alt="Total pass-through against the lag, with its interval.",
        details={"against": "lag", "curves": {"total": ["total"]}},
    )


@checked
def split_pass_through(
    regular: pd.DataFrame,
    *,
    seed: p.Seed = 0,
    max_lag: p.MaxLag = 6,
    fact_draws: p.FactDraws = 500,
) -> Result:
    """`pass_through` to the `posted` price, and its two parts: `regular` prices and `sales`.

    `regular` comes from `regular_prices`. The log posted price is the log regular price plus the
    log of their ratio, so the parts add up exactly.
    """
    rows = with_ratio(regular)
    fits = {part: pass_through(rows, name, max_lag=max_lag) for part, name in PARTS.items()}
    table = pd.concat({part: fit.set_index("lag") for part, fit in fits.items()}, names=["part"])
    table.about = fits["regular"].about
    return table.but(title="Pass-through to the posted price and its parts, with 95% intervals.")


def with_ratio(regular: pd.DataFrame) -> pd.DataFrame:
    require(regular, "price", "regular_price")
    return regular.assign(ratio=regular["price"] / regular["regular_price"])


def price_note(panel: pd.DataFrame, column: str) -> str:
    """A caption's sentence on which price was measured."""
    if column == "regular_price":
        return method_note(panel, averaged=False)
    return "Posted prices." if column == "price" else f"Prices: the column {column}."
