"""Parameters for the facts about prices and costs."""

from typing import Literal

from pydantic import Field

from stickiness.options import Options


class ComponentOptions(Options):
    variance_share: float = Field(
        0.95, gt=0, le=1, description="Share of variance that the principal components keep."
    )


class LagOptions(Options):
    max_lag: int = Field(6, ge=0, le=52, description="Longest lag between costs and prices.")


class CostOptions(LagOptions):
    train_share: float = Field(
        0.8, ge=0.1, le=0.95, description="Share of the calendar that the ridge regression fits."
    )
    ridge_penalty: float = Field(1.0, ge=1e-6, description="Weight on the squared coefficients.")


class RidgeOptions(ComponentOptions, CostOptions):
    """The parameters of `lagged_ridge`."""


class DrawOptions(Options):
    fact_draws: int = Field(
        500,
        ge=20,
        le=100_000,
        description="Bootstrap draws for the intervals of pass-through and demand.",
    )


class PassThroughOptions(DrawOptions, LagOptions):
    """The parameters of `pass_through`."""


class ChangeOptions(Options):
    weight_by_revenue: bool = Field(
        False, description="Weight each series by its revenue in the facts about price changes."
    )
    weights: str | None = Field(
        None, description="A column that weights each price in the facts. Read it with keep."
    )
    least_change: float = Field(
        0.0, ge=0, le=1, description="The smallest change that the facts count, in logs."
    )
    across_gaps: bool = Field(
        False, description="Compare a price with its series' last one even across a gap."
    )


class FactOptions(ChangeOptions):
    kurtosis_trim: Literal["scaled", "fixed", "none"] = Field(
        "scaled",
        description="What kurtosis leaves out. fixed: changes under 0.1% or beyond a factor of "
        "10/3. scaled: also those over ten times their category's mean size.",
    )


class TimeOptions(Options):
    every: Literal["day", "week", "month", "quarter", "half_year", "year"] | None = Field(
        None, description="The period of the facts over time. Unset: one that suits the span."
    )


class MoneyOptions(Options):
    money_shock: float = Field(
        0.01, ge=0.001, le=0.5, description="The permanent rise in money, in log points."
    )
