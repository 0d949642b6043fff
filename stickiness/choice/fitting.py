"""Fit the model to a panel of trips."""

from typing import Literal

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.state import designs_for
from stickiness.choice.panels import Trips, as_panel
from stickiness.choice.posterior.fitted import Fit
from stickiness.errors import notice
from stickiness.panel.trips import check_estimable
from stickiness.parameters import Parameters


@checked
def fit(
    trips: Trips,
    seed: p.Seed = 0,
    progress: bool = True,
    *,
    tastes: Literal["flexible", "normal"] = "flexible",
    likelihood: p.Likelihood = "joint",
    flexible: p.Flexible = (),
    covariates: p.Covariates = None,
    demographics: p.Demographics = None,
    chains: p.Chains = 4,
    warmup: p.Warmup = 120,
    draws: p.Draws = 300,
    max_draws: p.MaxDraws = 5000,
    household_draws: p.HouseholdDraws = 100,
    prior_sd: p.PriorSd = 10,
    class_mean_sd: p.ClassMeanSd = 3,
    class_sd: p.ClassSd = 0.5,
    store_sd: p.StoreSd = 1,
    alpha_shape: p.AlphaShape = 2,
    alpha_rate: p.AlphaRate = 2,
) -> Fit:
    """Draw from the posterior until the chains converge, or reach `max_draws` each.

    `trips` is a frame or files, as for `read_trips`.
    Household i's utility of store j in month t is V = γ′Z + β_i′X + θ_ij. Its trips there follow
    `count_probability`, with the logit share of V and the location log Σ_j exp V. β follows a
    Dirichlet-process mixture of normals, or one normal if `tastes` is "normal". θ is normal.
    """
    options = Parameters.among(locals())
    return _fit(as_panel(trips), tastes, options, progress)


@cached
def _fit(trips: pd.DataFrame, tastes: str, options: Parameters, progress: bool) -> Fit:
    from stickiness.choice.sampler.sampling import sample  # which a kept fit can do without

    check_estimable(trips)
    designs = designs_for(trips, options)
    if left_out := designs[""].left_out:
        notice(left_out)
    return Fit(sample(designs, tastes, options, progress), trips, tastes, options)
