"""Parameters of the store-choice model, its welfare experiment and its density check."""

from typing import Annotated, Literal

from pydantic import Field

from stickiness.files.trips.options import TripOptions
from stickiness.options import Options


class ModelOptions(Options):
    """What every fit in a report shares."""

    likelihood: Literal["joint", "separate", "choice"] = Field(
        "joint",
        description="One set of coefficients for shares and trips, a set for each, or shares only.",
    )
    flexible: list[str] = Field(
        [], description="Flexible coefficients: covariates, 'stores' or 'all'. None: covariates."
    )
    covariates: list[str] | None = Field(
        None, description="Further columns that describe a store and period. Unset: none."
    )
    demographics: list[str] | None = Field(
        None, description="Household traits. Unset: indicators and words fixed within a household."
    )
    chains: int = Field(4, ge=2, le=64, description="Markov chains.")
    warmup: int = Field(120, ge=20, le=100_000, description="Sweeps that a chain discards.")
    draws: int = Field(300, ge=20, le=100_000, description="Draws a chain before the first check.")
    max_draws: int = Field(
        5000, ge=20, le=100_000, description="Draws a chain at which a fit stops, converged or not."
    )
    household_draws: int = Field(
        100, ge=10, le=100_000, description="Most draws of each household that a chain keeps."
    )
    prior_sd: float = Field(
        10, ge=0.01, le=100, description="Prior s.d. of demographic effects and mean store effects."
    )
    class_mean_sd: float = Field(
        3,
        ge=0.01,
        le=100,
        description="Prior s.d. of a class's mean, and rough s.d. of normal tastes.",
    )
    class_sd: float = Field(
        0.5, ge=0.01, le=100, description="Prior guess at the s.d. of coefficients within a class."
    )
    store_sd: float = Field(
        1,
        ge=0.01,
        le=100,
        description="Rough s.d. of households' store effects, which is then learnt.",
    )
    alpha_shape: float = Field(2, ge=0.1, le=100, description="Shape of the gamma prior on α.")
    alpha_rate: float = Field(2, ge=0.1, le=100, description="Rate of the gamma prior on α.")


class FitOptions(ModelOptions):
    tastes: Literal["flexible", "normal"] = Field(
        "flexible", description="Law of β: a Dirichlet-process mixture, or one normal."
    )


class ChoiceOptions(ModelOptions, TripOptions):
    trips: list[str] = Field(
        [], description="Files of trips or purchase lines. None: a simulated panel."
    )
    held_out: float = Field(
        0.25, gt=0, le=0.5, description="Share of the periods, the last, kept to score predictions."
    )


class WelfareOptions(Options):
    rise_store: str = Field("", description="The store that raises prices. Empty: the busiest.")
    rises: list[Annotated[float, Field(ge=0, le=10)]] = Field(
        [0.1, 0.2, 0.3], min_length=1, max_length=10, description="Price rises; 0.1 is 10%."
    )


class ClawOptions(Options):
    claw_size: int = Field(1000, ge=20, le=100_000, description="Draws from the claw density.")
    claw_steps: int = Field(10_000, ge=100, le=1_000_000, description="Sweeps of its sampler.")
    claw_alphas: list[Annotated[float, Field(ge=0.01, le=100)]] = Field(
        [1, 10], min_length=1, max_length=4, description="Concentrations α to try on the claw."
    )
