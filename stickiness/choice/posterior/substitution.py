"""Where trips go when a price rises a little: elasticities and diversion ratios."""

import numpy as np
import pandas as pd

from stickiness.choice.model.design import Design
from stickiness.choice.posterior.fitted import State
from stickiness.choice.posterior.prediction import EVERYONE, Model, groups, over_draws, predict
from stickiness.choice.posterior.summaries import flagged, ordered_index, summarise

NOT_SHOPPING = "Not shopping"


def elasticities(model: Model, by_group: bool = False) -> pd.DataFrame:
    """The % change in all trips to each `store` when the `price_of` a store rises by 1%.

    Other prices stay as they are. `by_group` adds each side of each trait.
    """
    members = groups(model.design, by_group)

    def ratios(state: State) -> np.ndarray:
        trips, slopes = _responses(model.design, state, members)
        with np.errstate(invalid="ignore"):  # a group may never have the store to choose
            return slopes / trips[:, :, None]

    table = _table(model, over_draws(model, ratios), members, list(model.design.stores))
    table.columns.name = "Elasticity of trips"
    return table if by_group else table.loc[EVERYONE]


def diversion(model: Model, by_group: bool = False) -> pd.DataFrame:
    """Of the trips lost as the `price_of` a store rises, the share that goes to each other `store`.

    The rest are not made at all, and go to "Not shopping". A choice-only model has no such row.
    """
    design, members = model.design, groups(model.design, by_group)

    def ratios(state: State) -> np.ndarray:
        slopes = _responses(design, state, members)[1]
        gains = np.concatenate([slopes, -slopes.sum(axis=1, keepdims=True)], axis=1)
        with np.errstate(invalid="ignore"):
            return gains / -np.diagonal(slopes, axis1=1, axis2=2)[:, None]

    table = _table(model, over_draws(model, ratios), members, [*design.stores, NOT_SHOPPING])
    store, price_of = map(table.index.get_level_values, ["store", "price_of"])
    table = table[(store != price_of) & (design.counts | (store != NOT_SHOPPING))]
    table.columns.name = "Share of lost trips"
    return table if by_group else table.loc[EVERYONE]


def _responses(
    design: Design, state: State, members: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's trips T_j to each store, and ∂T_j / ∂ log p_k.

    In one month T_j = δ_j Λ(μ). With b_k the slope of V_k in log price, the derivative is
    T_j b_k (1[j = k] - δ_k) as shares move, plus δ_j Λ′ δ_k b_k as the total does.
    """
    rows, now = design.rows, predict(design, state)
    cells = rows.month * len(design.stores) + rows.store

    def spread(values: np.ndarray) -> np.ndarray:
        """Months × stores."""
        size = len(now.totals) * len(design.stores)
        return np.bincount(cells, values, size).reshape(len(now.totals), -1)

    shares, own = spread(np.exp(now.choice.log_shares)), spread(now.trips * now.choice.slopes)
    drift = now.growth[:, None] * spread(np.exp(now.utility.log_shares) * now.utility.slopes) - own
    months = members.to_numpy()[rows.owner].T
    slopes = [(weights * shares.T) @ drift + np.diag(weights @ own) for weights in months]
    return months @ spread(now.trips), np.array(slopes)


def _table(model: Model, draws: np.ndarray, members: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    levels = {"group": members.columns, "store": rows, "price_of": model.design.stores}
    return flagged(summarise(draws, ordered_index(levels)), model.converged)
