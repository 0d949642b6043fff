"""Fit the model to a panel of trips."""

from typing import Unpack

from stickiness import keywords
from stickiness.choice.options import FitOptions
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.sampler.sampling import designs_for, sample
from stickiness.errors import InputError, notice
from stickiness.files.sources import Source
from stickiness.files.trips.reading import read_trips
from stickiness.options import takes
from stickiness.panel.trips import check_estimable


@takes(FitOptions)
def fit(
    trips: Source, seed: int = 0, progress: bool = True, **options: Unpack[keywords.FitOptions]
) -> Fit:
    """Draw from the posterior until the chains converge, or reach `max_draws` each.

    `trips` is a frame or files, as for `read_trips`, and `options` are those of `FitOptions`.
    Household i's utility of store j in month t is V = γ′Z + β_i′X + θ_ij. Its trips there follow
    `count_probability`, with the logit share of V and the location log Σ_j exp V. β follows a
    Dirichlet-process mixture of normals, and θ one normal.
    """
    settings = FitOptions.parse(options)
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be a whole number, at least 0; got {seed!r}.")
    panel = read_trips(trips)
    check_estimable(panel)
    designs = designs_for(panel, settings)
    if left_out := designs[""].left_out:
        notice(left_out)
    return Fit(sample(designs, settings, seed, progress), panel, settings, designs)
