"""What a household's traits do to its number of trips."""

import numpy as np
import pandas as pd

from stickiness.choice.model.shares import shares
from stickiness.choice.model.simulation import Simulation
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import flagged, summarise
from stickiness.errors import NotEnoughData


def marginal_effects(model: Fit | Simulation) -> pd.DataFrame:
    """∂E[λ]/∂z, in trips a month, averaged over households and months.

    A trait moves the location by γ_z + γ_(price × z) Σ_j δ_j log p_j, and the location moves the
    expected intensity by 1 - exp(-exp μ), the chance that the floor does not bind.
    """
    design, rows = model.design, model.design.rows
    if not design.counts or not design.demographics:
        raise NotEnoughData("Marginal effects need demographics, and a model of trip counts.")
    draws, month = [], rows.month
    for state in model.states():
        log_shares, locations = shares(rows, state.w, counts=True)
        slope = -np.expm1(-np.exp(np.minimum(locations, 50)))
        paid = np.bincount(month, np.exp(log_shares) * rows.x[:, 0])
        level, by_price = state.gamma.reshape(2, -1)
        draws.append(level * slope.mean() + by_price * np.mean(slope * paid))
    table = summarise(np.array([draws]), pd.Index(design.demographics, name="trait"))
    return flagged(table, model.converged)
