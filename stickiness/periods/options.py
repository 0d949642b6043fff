"""Parameters for price-setting periods and modal prices."""

from typing import Literal

from pydantic import Field

from stickiness.options import Options

RULES = {"default": "Default rules", "thesis": "Thesis's rules"}
READ_ONLY_BY = {
    "default": {"shortest_period", "break_penalty", "price_tolerance"},
    "thesis": {"max_periods", "period_penalty", "kl_threshold", "mode_radius"},
}


class PeriodOptions(Options):
    rules: Literal["default", "thesis"] = Field(
        "default", description="Our rules, or those of Hua (2017) as written."
    )
    shortest_period: int = Field(
        8,
        ge=2,
        le=104,
        description="Default rules: a dip of fewer weeks than this is a sale. Weeks in any data.",
    )
    break_penalty: float = Field(
        4.0,
        ge=0.01,
        le=1000,
        description="Default rules: the cost of a period, in noise variances times log length.",
    )
    price_tolerance: float = Field(
        0.01, ge=0, le=0.2, description="Default rules: prices within this share count as one."
    )
    max_periods: int = Field(
        10, ge=1, le=60, description="Thesis's rules: most periods in a series (J_max)."
    )
    period_penalty: float = Field(
        0.15, ge=0, le=100, description="Thesis's rules: weight on the number of periods (γ)."
    )
    kl_threshold: float = Field(
        1.2, ge=0, le=20, description="Thesis's rules: a period has modes above this many bits."
    )
    mode_radius: float = Field(
        0.5, gt=0, le=100, description="Thesis's rules: how near its mode a price must be (η)."
    )
    mode_weight: float = Field(
        0.1, gt=0, le=1, description="Least weight of a mode, as a share of the largest (λ)."
    )
    max_modes: int = Field(6, ge=1, le=20, description="Most modal prices in a period.")

    def unused(self) -> set[str]:
        """The options that these rules ignore."""
        return READ_ONLY_BY["default" if self.rules == "thesis" else "thesis"]
