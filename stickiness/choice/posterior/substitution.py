"""Where trips go when a price rises a little: elasticities and diversion ratios."""

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.design import Design
from stickiness.choice.model.state import Model, State
from stickiness.choice.posterior.prediction import EVERYONE, groups, over_draws, predict
from stickiness.choice.posterior.summaries import Models, measured, ordered_index, summarise
from stickiness.results import Result

NOT_SHOPPING = "Not shopping"
LABELS = {"store": "Trips to", "price_of": "Price of", "mean": ("Mean", ".3f")}


@checked
def elasticities(model: Models, by_group: bool = False) -> Result:
    """The % change in all trips to each `store` when the `price_of` a store rises by 1%.

    Other prices stay as they are. `by_group` adds each side of each trait.
    """
    title = "The % change in trips to a store when one price rises by 1%."
    return measured(model, lambda each: _ratios(each, by_group)[0], title, LABELS)


@checked
def diversion(model: Models, by_group: bool = False) -> Result:
    """Of the trips lost as the `price_of` a store rises, the share that goes to each other `store`.

    The rest are not made at all, and go to "Not shopping". A choice-only model has no such row.
    """
    title = "Where the trips go that a store loses when its price rises, as shares."
    return measured(model, lambda each: _ratios(each, by_group)[1], title, LABELS)


@cached
def _ratios(model: Model, by_group: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The elasticities, and the diversion ratios."""
    design, members = model.design, groups(model.design, by_group)

    @np.errstate(invalid="ignore")  # a group may never have the store to choose
    def ratios(state: State) -> np.ndarray:
        trips, slopes = _responses(design, state, members)
        gains = np.concatenate([slopes, -slopes.sum(axis=1, keepdims=True)], axis=1)
        losses = -np.diagonal(slopes, axis1=1, axis2=2)[:, None]
        return np.concatenate([slopes / trips[:, :, None], gains / losses], axis=1)

    def table(draws: np.ndarray, stores: list[str]) -> pd.DataFrame:
        levels = {"group": members.columns, "store": stores, "price_of": design.stores}
        every = summarise(draws, ordered_index(levels))
        return every if by_group else every.loc[EVERYONE]

    responses, shares = np.split(over_draws(model, ratios), [len(design.stores)], axis=3)
    diverted = table(shares, [*design.stores, NOT_SHOPPING])
    store, price_of = map(diverted.index.get_level_values, ["store", "price_of"])
    elsewhere = (store != price_of) & (design.counts | (store != NOT_SHOPPING))
    return table(responses, list(design.stores)), diverted[elsewhere]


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
