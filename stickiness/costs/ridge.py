"""Predict every price from every cost, and the reverse."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import solve

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.facts.components import fill_gaps, principal_components, z_scores
from stickiness.panel.series import index_series
from stickiness.results import Labels, Result, described

COLUMNS: Labels = {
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
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    title = f"Errors of the ridge regressions of {usable.sum():,} series, by the number of lags."
    note = "In these z-scores, predicting each series' training mean would score 1 in training."
    result = described(table, panel, title, {**COLUMNS, **DIRECTIONS}, notes=(note,))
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
