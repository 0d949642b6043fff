"""Parameters for the facts about prices and costs."""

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


class FactOptions(Options):
    weight_by_revenue: bool = Field(
        False, description="Weight each series by its revenue in the facts about price changes."
    )
    fact_draws: int = Field(
        500, ge=20, le=100_000, description="Bootstrap draws for the facts about price changes."
    )


class MoneyOptions(Options):
    money_shock: float = Field(
        0.01, ge=0.001, le=0.5, description="The permanent rise in money, in log points."
    )
