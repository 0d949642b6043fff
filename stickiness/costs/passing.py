"""Pass-through: of any change in cost lag by lag, and of lasting ones apart from promotions."""

from itertools import pairwise
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series, key_columns, require
from stickiness.regular.facts.pairs import Changes, logs, numbers, run_lengths
from stickiness.regular.facts.study import price_note
from stickiness.regular.methods import regular_prices
from stickiness.results import Labels, Result, described, ends
from stickiness.sums.cells import PRODUCT
from stickiness.sums.jackknife import most_influential, overall
from stickiness.sums.regression import least_squares

AGES = 4, 13, 26, 52  # weeks: where each group of changes in cost ends
LEAST_SHARE = 0.25  # of the prices must have one to compare with, or the horizon is shortened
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

    def effects(sums: pd.DataFrame) -> pd.DataFrame:
        effect = solve(sums)["price"][lags]
        return pd.concat({"effect": effect, "total": effect.cumsum(axis=1)}, axis=1)

    table, fit = pd.DataFrame({"lag": lags}), overall([tally], effects, level=level)
    for name in "effect", "total":
        table[[name, *ends(name)]] = fit.loc[name]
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
    rows = _with_ratio(regular)
    fits = {part: pass_through(rows, name, max_lag=max_lag) for part, name in PARTS.items()}
    table = pd.concat({part: fit.set_index("lag") for part, fit in fits.items()}, names=["part"])
    title = "Pass-through to the posted price and its parts, with 95% intervals."
    return described(table, fits["regular"], title, LABELS).with_curves({"total": ["total"]})


@checked
def lasting_pass_through(regular: pd.DataFrame) -> Result:
    """Pass-through of lasting and of temporary changes in cost, to the posted price and its parts.

        log pₜ − log pₜ₋ₕ = bₜ + Σₐ θₐ (the change in log l that is now of age a)
                            + τ (the change in log(c / l) since t − h) + eₜ

    The lasting cost l is the cost c with its dips of under 13 weeks filled. θₐ is the total
    pass-through of changes aged up to 4, 13, 26 and 52 weeks, and the last is the row `long_run`.
    τ is the row `temporary`. The horizon h is a year, or the longest of those ages that a quarter
    of the prices reach. The time effects bₜ take out whatever moves all costs or all prices at
    once, since a few years hold too few such moves to learn from.

    The parts `regular` and `sales` add up to `posted`. `regular` comes from `regular_prices`.
    """
    table = lasting_regressions(_with_ratio(regular), PARTS)
    note = price_note(regular, "regular_price")
    return table[["estimate", "low", "high"]].but(notes=(note,), across="part")


def lasting_regressions(panel: pd.DataFrame, parts: dict[str, str]) -> Result:
    """Those rows for each `part`, which names a column of prices, and what moves each most."""
    require(panel, "time", "cost", *parts.values())
    keys = [*key_columns(panel), "time", "calendar"]
    kept = panel.filter(dict.fromkeys([*keys, "name", "price", "cost", *parts.values()]))
    index = index_series(kept[kept["cost"] > 0].dropna(subset=list(parts.values())))
    closed = regular_prices(index.rows.filter(keys).assign(price=index.rows["cost"]), "closing")
    lasting, earlier = np.log(closed["regular_price"].to_numpy()), _earlier_rows(index)
    time, horizon = pd.factorize(index.step[earlier[0]])[0], max(earlier)

    def change(values: np.ndarray, young: int = 0, old: int = horizon) -> np.ndarray:
        """The change between two ages, less its mean at each time."""
        values = values[earlier[young]] - values[earlier[old]]
        return values - (np.bincount(time, values) / np.bincount(time))[time]

    x, labels = {}, {**LABELS, "cost": "Change in cost", "temporary": "Temporary, while it lasts"}
    for young, old in pairwise(earlier):
        name = "long_run" if old == horizon else f"within_{old}"
        x[name] = change(lasting, young, old)
        labels[name] = f"Lasting, after {young} to {old} {{unit}}s"
    if (temporary := change(np.log(index.values("cost")) - lasting)).std() > 1e-6:
        x["temporary"] = temporary
    gram = [[a @ b / len(time) for a in x.values()] for b in x.values()]
    if np.linalg.eigvalsh(gram).min() < 1e-12:
        raise NotEnoughData("Lasting costs change too seldom, or too alike, for pass-through.")

    y = {part: change(logs(numbers(index, column))) for part, column in parts.items()}
    tally, solve = least_squares(index, earlier[0], x, y)
    # Changes that overlap tie all spans of time together, so the intervals go by product alone.
    table = overall([tally.groupby(["series", PRODUCT]).sum()], solve)
    table = table.join(most_influential([tally], solve, index)).rename_axis(["part", "cost"])
    title = "Pass-through of a product's own changes in cost, with 95% intervals."
    return described(table, index.rows, title, labels)


def _earlier_rows(index: SeriesIndex) -> dict[int, np.ndarray]:
    """For each age in steps, from 0 to the horizon, the row that was then the series' latest.

    It holds only the rows whose series had a price exactly one horizon before.
    """
    ages = sorted({0, *map(index.calendar.steps, AGES)})
    place = index.series * (len(index.times) + ages[-1]) + index.step
    while len(ages) > 1:
        start = np.searchsorted(place, place - ages[-1])
        rows = np.flatnonzero(place[start] == place - ages[-1])
        if len(rows) >= LEAST_SHARE * len(place):
            return {age: np.searchsorted(place, place[rows] - age, "right") - 1 for age in ages}
        ages.pop()
    raise NotEnoughData("Too few series last a month, which pass-through needs.")


def _with_ratio(regular: pd.DataFrame) -> pd.DataFrame:
    require(regular, "price", "regular_price")
    return regular.assign(ratio=regular["price"] / regular["regular_price"])
