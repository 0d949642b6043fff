"""Fit the model to a panel of trips."""

from stickiness import parameters as p
from stickiness.cache import cached_with
from stickiness.checks import checked
from stickiness.choice.model.options import FitOptions, Tastes
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.sampler.sampling import designs_for, sample
from stickiness.choice.trips.reading import read_trips
from stickiness.errors import notice
from stickiness.files.sources import Source, items
from stickiness.panel.trips import check_estimable


@checked
@cached_with(trips=items)
def fit(
    trips: Source,
    seed: p.Seed = 0,
    progress: bool = True,
    *,
    tastes: Tastes = "flexible",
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
    Dirichlet-process mixture of normals, and θ one normal.
    """
    settings = FitOptions.among(locals())
    panel = read_trips(trips)
    check_estimable(panel)
    designs = designs_for(panel, settings)
    if left_out := designs[""].left_out:
        notice(left_out)
    return Fit(sample(designs, settings, seed, progress), panel, settings, designs)
