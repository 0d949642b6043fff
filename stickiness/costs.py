"""How a change in cost reaches the price, and how all costs and prices predict each other."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.linalg import solve

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.clusters import fill_gaps, principal_components, z_scores
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series, key_columns, require
from stickiness.regular.facts.changes import Changes, logs, numbers, price_note, run_lengths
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
RIDGE_COLUMNS: Labels = {
    "target": "Predicted",
    "basis": "Basis",
    "lags": "Lags ({unit}s)",
    "train": ("Training", ".2f"),
    "test": ("Test", ".2f"),
    "no_change": ("No change (test)", ".2f"),
    "own_lag": ("Own last value, shrunk (test)", ".2f"),
}
DIRECTIONS = {"price": "Prices from costs", "cost": "Costs from prices"}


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
    tally, coefficients = least_squares(
        index, rows, dict(enumerate(x)), {"price": price.size[rows]}
    )

    def effects(sums: pd.DataFrame) -> pd.DataFrame:
        effect = coefficients(sums)["price"][lags]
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
    return table[["estimate", "low", "high"]].but(notes=(note, *table.about.notes), across="part")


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
    tally, coefficients = least_squares(index, earlier[0], x, y)
    # Changes that overlap tie all spans of time together, so the intervals go by product alone.
    table = overall([tally.groupby(["series", PRODUCT]).sum()], coefficients)
    table = table.join(most_influential([tally], coefficients, index)).rename_axis(["part", "cost"])
    title = "Pass-through of a product's own changes in cost, with 95% intervals."
    return described(table, index.rows, title, labels)


def _earlier_rows(index: SeriesIndex) -> dict[int, np.ndarray]:
    """For each age in steps, from 0 to the horizon, the row that was then the series' latest.

    It holds only the rows whose series had a price exactly one horizon before.
    """
    ages = sorted({0, *map(index.calendar.steps, AGES)})
    # Series lie over a horizon apart, so no search crosses from one into another.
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


@checked
def lagged_ridge(
    panel: pd.DataFrame,
    *,
    max_lag: p.MaxLag = 6,
    train_share: p.TrainShare = 0.8,
    ridge_penalty: p.RidgePenalty = 1.0,
    variance_share: p.VarianceShare = 0.95,
) -> Result:
    """Errors from predicting all prices with all costs and their lags, and the reverse.

    W minimises ‖W X − Y‖² + ridge_penalty ‖W‖², where X stacks the predictors at lags 0 to k
    (Hua 2017, §4.5). Z-scores, components and W all come from the training times. The errors are
    mean squares, in z-scores, over the values that were seen. Two rivals use the target's own past
    alone: `no_change` repeats its last value, and `own_lag` shrinks that by one fitted factor.
    """
    index = index_series(panel)
    train = int(train_share * index.open.sum())
    scores = {name: z_scores(index.matrix(name), train) for name in ("price", "cost")}
    usable = np.isfinite(scores["price"]).any(axis=1) & np.isfinite(scores["cost"]).any(axis=1)
    if not all(np.isfinite(z[usable, train:]).any() for z in scores.values()):
        raise NotEnoughData("No series has prices and costs that vary in training and go on after.")
    full = {name: fill_gaps(z[usable]) for name, z in scores.items()}
    reduced = {}
    for name, matrix in full.items():
        loadings = principal_components(matrix[:, :train], variance_share)[0]
        reduced[name] = loadings @ (loadings.T @ matrix)  # the components, in the series' own axes

    rows, lags = [], min(max_lag, train - 1) + 1
    bases = {"principal components": reduced, "all series": full}
    for (target, source), basis in product([("price", "cost"), ("cost", "price")], bases):
        seen = scores[target][usable]
        rivals = _own_past_errors(seen, full[target], train)
        x, y = bases[basis][source], bases[basis][target][:, :train]
        fits = _primal_fits if len(x) * lags < train else _dual_fits
        for lag, fitted in enumerate(fits(x, y, lags, ridge_penalty)):
            squares = (fitted - seen) ** 2
            errors = np.nanmean(squares[:, :train]), np.nanmean(squares[:, train:])
            rows.append((target, basis, lag, *errors, *rivals))
    table = pd.DataFrame(rows, columns=list(RIDGE_COLUMNS))
    title = f"Errors of the ridge regressions of {usable.sum():,} series, by the number of lags."
    note = "In these z-scores, predicting each series' training mean would score 1 in training."
    result = described(table, panel, title, {**RIDGE_COLUMNS, **DIRECTIONS}, notes=(note,))
    panels = {"Mean squared error": ["train", "test", "no_change", "own_lag"]}
    return result.with_curves(panels, "lags", sides=["target", "basis"])


def _primal_fits(x: np.ndarray, y: np.ndarray, lags: int, penalty: float) -> Iterator[np.ndarray]:
    """Fitted values with each number of lags, by solving for W: for few series and many times."""
    stacked = np.vstack([np.pad(x, ((0, 0), (lag, 0)))[:, : x.shape[1]] for lag in range(lags)])
    known = stacked[:, : y.shape[1]]
    system, moments = known @ known.T + penalty * np.eye(len(known)), known @ y.T
    for used in len(x) * np.arange(1, lags + 1):
        yield solve(system[:used, :used], moments[:used], assume_a="sym").T @ stacked[:used]


def _dual_fits(x: np.ndarray, y: np.ndarray, lags: int, penalty: float) -> Iterator[np.ndarray]:
    """The same from XᵀX alone, for many series. One more lag adds a shifted copy of the first."""
    train, gram = y.shape[1], x.T @ x
    kernel = np.zeros_like(gram)
    for lag in range(lags):
        kernel[lag:, lag:] += gram[: len(gram) - lag, : len(gram) - lag]
        system = kernel[:train, :train] + penalty * np.eye(train)
        yield solve(system, y.T, assume_a="sym").T @ kernel[:train]


def _own_past_errors(seen: np.ndarray, filled: np.ndarray, train: int) -> list[float]:
    """Test errors of repeating the last value, and of an AR(1) that all series share."""
    before, after = filled[:, : train - 1], filled[:, 1:train]
    slope = (before * after).sum() / (before**2).sum()
    last = filled[:, train - 1 : -1]
    return [np.nanmean((seen[:, train:] - factor * last) ** 2) for factor in (1, slope)]
