"""What a household's traits do to its number of trips."""

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.state import Model, State
from stickiness.choice.posterior.prediction import over_draws, predict
from stickiness.choice.posterior.summaries import Models, measured, summarise
from stickiness.errors import NotEnoughData
from stickiness.results import Result


@checked
def marginal_effects(model: Models) -> Result:
    """∂E[λ]/∂z, in trips a period, averaged over households and periods.

    A trait moves the location by γ_z + γ_(price × z) Σ_j δ_j log p_j, and the location moves the
    expected intensity by 1 - exp(-exp μ), the chance that the floor does not bind.
    """
    labels = {"trait": "Trait", "mean": ("Trips a {unit}", ".2f")}
    return measured(model, _effects, "Effect of each trait on expected trips a {unit}.", labels)


@cached
def _effects(model: Model) -> pd.DataFrame:
    design, rows = model.design, model.design.rows
    if not design.counts or not design.demographics:
        raise NotEnoughData("Marginal effects need demographics, and a model of trip counts.")
    month = rows.month

    def effects(state: State) -> np.ndarray:
        now = predict(design, state)
        paid = np.bincount(month, np.exp(now.utility.log_shares) * rows.x[:, 0])
        level, by_price = state.gamma.reshape(2, -1)
        return level * now.growth.mean() + by_price * np.mean(now.growth * paid)

    return summarise(over_draws(model, effects), pd.Index(design.demographics, name="trait"))
