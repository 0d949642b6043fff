"""How trips respond to a small change in a price, or in a household's traits."""

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.draws import Model, State
from stickiness.choice.model.prediction import predict
from stickiness.choice.posterior.summaries import Models, measured, over_draws
from stickiness.errors import NotEnoughData
from stickiness.results import Result

NOT_SHOPPING = "Not shopping"
LABELS = {"store": "Trips to", "price_of": "Price of", "mean": ("Mean", ".3f")}


@checked
def elasticities(model: Models, by_group: bool = False) -> Result:
    """The % change in all trips to each `store` when the `price_of` a store rises by 1%.

    Other prices stay as they are. `by_group` adds each side of each trait.
    """
    title = "The % change in trips to a store when one price rises by 1%."
    return measured(model, lambda each: _ratios(each, by_group).loc["elasticity"], title, LABELS)


@checked
def diversion(model: Models, by_group: bool = False) -> Result:
    """Of the trips lost as the `price_of` a store rises, the share that goes to each other `store`.

    The rest are not made at all, and go to "Not shopping". A choice-only model has no such row.
    """
    title = "Where the trips go that a store loses when its price rises, as shares."
    return measured(model, lambda each: _ratios(each, by_group).loc["diversion"], title, LABELS)


@checked
def marginal_effects(model: Models) -> Result:
    """∂E[λ]/∂z, in trips a period, averaged over households and periods.

    A trait moves the location by γ_z + γ_(price × z) Σ_j δ_j log p_j, and the location moves the
    expected intensity by 1 - exp(-exp μ), the chance that the floor does not bind.
    """
    labels = {"mean": ("Trips a {unit}", ".2f")}
    return measured(model, _effects, "Effect of each trait on expected trips a {unit}.", labels)


@cached
def _ratios(model: Model, by_group: bool) -> pd.DataFrame:
    """Both measures, from each group's trips T_j to each store and ∂T_j / ∂ log p_k.

    In one month T_j = δ_j Λ(μ). With b_k the slope of V_k in log price, the derivative is
    T_j b_k (1[j = k] - δ_k) as shares move, plus δ_j Λ′ δ_k b_k as the total does.
    """
    design, rows, members = model.design, model.design.rows, model.design.groups(by_group)
    stores, months = len(design.stores), members.to_numpy()[rows.owner].T
    cells = rows.month * stores + rows.store

    def by_store(values: np.ndarray) -> np.ndarray:
        return np.bincount(cells, values, months.shape[1] * stores).reshape(-1, stores)

    def ratios(state: State) -> np.ndarray:
        trips, growth, choice, utility = predict(design, rows, state)
        shares, own = by_store(np.exp(choice.log_shares)), by_store(trips * choice.slopes)
        drift = growth[:, None] * by_store(np.exp(utility.log_shares) * utility.slopes) - own
        slopes = np.array([(each * shares.T) @ drift + np.diag(each @ own) for each in months])
        gains = np.hstack([slopes, -slopes.sum(axis=1, keepdims=True)])
        totals = np.pad(months @ by_store(trips), [(0, 0), (0, 1)], constant_values=1)
        return np.array([gains / totals[:, :, None], -gains / gains.diagonal(0, 1, 2)[:, None]])

    levels = {"measure": ["elasticity", "diversion"], "group": members.columns}
    levels |= {"store": [*design.stores, NOT_SHOPPING], "price_of": design.stores}
    table = over_draws(model, ratios, levels)
    measure, _, store, price_of = map(table.index.get_level_values, levels)
    diverted = (store != price_of) & (design.counts | (store != NOT_SHOPPING))
    table = table[np.where(measure == "diversion", diverted, store != NOT_SHOPPING)]
    return table if by_group else table.droplevel("group")


@cached
def _effects(model: Model) -> pd.DataFrame:
    design, rows = model.design, model.design.rows
    if not design.counts or not design.demographics:
        raise NotEnoughData("Marginal effects need demographics, and a model of trip counts.")

    def effects(state: State) -> np.ndarray:
        now = predict(design, rows, state)
        paid = np.add.reduceat(np.exp(now.utility.log_shares) * rows.x[0], rows.first_row[:-1])
        level, by_price = state.gamma.reshape(2, -1)
        return level * now.growth.mean() + by_price * np.mean(now.growth * paid)

    return over_draws(model, effects, {"trait": design.demographics})
