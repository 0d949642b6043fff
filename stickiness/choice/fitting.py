"""Fit the model, or its usual rivals, to a panel of trips."""

from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import SkipValidation

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.baselines import Baseline, baselines
from stickiness.choice.model.design import Design, designs_for
from stickiness.choice.posterior.fitted import Fit
from stickiness.errors import notice
from stickiness.panel.calendars import Calendar, stated_unit
from stickiness.panel.trips import REQUIRED, check_estimable, check_trips
from stickiness.parameters import Parameters

type Trips = Annotated[Any, SkipValidation()]  # a panel, or whatever `read_trips` takes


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
    warmup: p.Warmup = 70,
    draws: p.Draws = 200,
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


@checked
def fit_baselines(
    trips: Trips, *, covariates: p.Covariates = None, demographics: p.Demographics = None
) -> dict[str, Baseline]:
    """Poisson and negative binomial regressions on the model's terms, by maximum likelihood.

    Neither tells one household from another with the same traits. So a third adds the log of the
    household's mean trips to that store in its other months.
    """
    options, panel = Parameters.among(locals()), as_panel(trips)
    return baselines(panel, _designs(panel, options)[""])


def as_panel(trips: Trips) -> pd.DataFrame:
    """The checked panel. The readers of files and dates are loaded only if they are needed."""
    if isinstance(trips, pd.DataFrame) and set(REQUIRED) <= set(trips) and _knows_step(trips):
        return check_trips(trips)
    from stickiness.choice.trips.reading import read_trips

    return read_trips(trips)


def _knows_step(trips: pd.DataFrame) -> bool:
    """Whether the times are as `read_trips` leaves them, and still go by the step that it found."""
    unit = trips.attrs.get("unit")
    if trips.columns.has_duplicates or stated_unit(trips) != unit:
        return False
    times = pd.Index(trips["time"].unique())
    if isinstance(times, pd.DatetimeIndex) and unit and len(times):
        return Calendar.named(unit).span(times).equals(times.sort_values())
    return times.dtype.kind in "iu" and "year" not in trips and (not unit or "calendar" in trips)


@cached
def _fit(trips: pd.DataFrame, tastes: str, options: Parameters, progress: bool) -> Fit:
    from stickiness.choice.sampler.sampling import sample  # which a kept fit can do without

    designs = _designs(trips, options)
    return Fit(sample(designs, tastes, options, progress), trips, designs, tastes, options)


def _designs(trips: pd.DataFrame, options: Parameters) -> dict[str, Design]:
    check_estimable(trips)
    designs = designs_for(trips, options)
    if left_out := designs[""].left_out:
        notice(left_out)
    return designs
