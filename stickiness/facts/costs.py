"""How costs and prices predict each other, and how fast a cost change reaches the price."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import solve

from stickiness.errors import NotEnoughData
from stickiness.facts.bootstrap import WildBootstrap
from stickiness.facts.components import fill_gaps, principal_components, z_scores
from stickiness.panel.series import index_series


def lagged_ridge(
    panel: pd.DataFrame,
    *,
    max_lag: int,
    train_share: float,
    ridge_penalty: float,
    variance_share: float,
) -> pd.DataFrame:
    """Errors from predicting all prices with all costs and their lags, and the reverse.

    W minimises ‖W X − Y‖² + ridge_penalty ‖W‖², where X stacks the predictors at lags 0 to k
    (Hua 2017, §4.5). Z-scores, components and W all come from the training times. The errors are
    mean squares, in z-scores, over the values that were seen; `no_change` repeats the last.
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

    rows = []
    bases = {"principal components": reduced, "all series": full}
    for (target, source), basis in product([("price", "cost"), ("cost", "price")], bases):
        seen = scores[target][usable]
        no_change = np.nanmean((seen[:, train:] - full[target][:, train - 1 : -1]) ** 2)
        x, y = bases[basis][source], bases[basis][target][:, :train]
        gram = x.T @ x
        kernel = np.zeros_like(gram)
        for lag in range(min(max_lag, train - 1) + 1):
            # The dual form needs only XᵀX, and one more lag adds a shifted copy of the first.
            kernel[lag:, lag:] += gram[: len(gram) - lag, : len(gram) - lag]
            system = kernel[:train, :train] + ridge_penalty * np.eye(train)
            squares = (solve(system, y.T, assume_a="sym").T @ kernel[:train] - seen) ** 2
            errors = np.nanmean(squares[:, :train]), np.nanmean(squares[:, train:]), no_change
            rows.append((target, basis, lag, *errors))
    return pd.DataFrame(rows, columns=["target", "basis", "lags", "train", "test", "no_change"])


def pass_through(
    panel: pd.DataFrame, *, max_lag: int, seed: int = 0, level: float = 0.95
) -> pd.DataFrame:
    """The elasticity of price to cost at each lag, and summed up to that lag.

        Δ log pₜ = a + Σₖ βₖ Δ log cₜ₋ₖ + eₜ,   k = 0 … max_lag

    It is fitted by least squares on times whose lags were all seen. The intervals come from a wild
    cluster bootstrap by product, and are missing with fewer than five products.
    """
    index = index_series(panel)
    cost = index.matrix("cost")
    cost_change = np.diff(np.log(np.where(cost > 0, cost, np.nan)), axis=1)
    price_change = np.diff(np.log(index.matrix("price")), axis=1)[:, max_lag:]
    lags = np.arange(max_lag + 1)
    series, time = np.nonzero(np.isfinite(price_change))
    x = cost_change[series[:, None], time[:, None] + max_lag - lags]
    whole = np.isfinite(x).all(axis=1)
    x, y = np.column_stack([x[whole], np.ones(whole.sum())]), price_change[series, time][whole]
    if len(y) <= x.shape[1] or np.linalg.matrix_rank(x.T @ x) < x.shape[1]:
        raise NotEnoughData(f"Costs change too seldom to estimate {max_lag} lags. Lower max_lag.")
    products = pd.factorize(index.keys["product"])[0][series[whole]]
    fit = WildBootstrap(x, y, products, seed)
    at_lag, up_to_lag = np.eye(len(lags), x.shape[1]), np.tri(len(lags), x.shape[1])
    table = pd.DataFrame({"lag": lags})
    for name, weights in {"effect": at_lag, "total": up_to_lag}.items():
        table[name] = weights @ fit.coefficients
        table[[f"{name}_low", f"{name}_high"]] = [fit.interval(row, level) for row in weights]
    return table.assign(changes=len(y), products=fit.n_clusters)
