"""What a household's traits do to its number of trips."""

import numpy as np
import pandas as pd

from stickiness.choice.posterior.fitted import State
from stickiness.choice.posterior.prediction import Model, over_draws, predict
from stickiness.choice.posterior.summaries import flagged, summarise
from stickiness.errors import NotEnoughData


def marginal_effects(model: Model) -> pd.DataFrame:
    """∂E[λ]/∂z, in trips a period, averaged over households and periods.

    A trait moves the location by γ_z + γ_(price × z) Σ_j δ_j log p_j, and the location moves the
    expected intensity by 1 - exp(-exp μ), the chance that the floor does not bind.
    """
    design, rows = model.design, model.design.rows
    if not design.counts or not design.demographics:
        raise NotEnoughData("Marginal effects need demographics, and a model of trip counts.")
    month = rows.month

    def effects(state: State) -> np.ndarray:
        now = predict(design, state)
        paid = np.bincount(month, np.exp(now.utility.log_shares) * rows.x[:, 0])
        level, by_price = state.gamma.reshape(2, -1)
        return level * now.growth.mean() + by_price * np.mean(now.growth * paid)

    table = summarise(over_draws(model, effects), pd.Index(design.demographics, name="trait"))
    table.columns.name = f"Trips a {design.period}"
    return flagged(table, model.converged)
