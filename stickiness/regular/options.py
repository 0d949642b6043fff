"""Parameters for regular prices."""

from typing import Literal, get_args

from pydantic import Field

from stickiness.options import Options
from stickiness.periods.options import PeriodOptions

Method = Literal[
    "model",
    "closing",
    "v_shaped_a",
    "v_shaped_b",
    "kehoe_midrigan",
    "chahrour",
    "quarterly_mode",
    "stevens",
    "periods",
]
METHODS: tuple[str, ...] = get_args(Method)
LABELS = {
    "posted": "Posted prices",
    "model": "Joint model",
    "closing": "Closing",
    "v_shaped_a": "V-shaped A",
    "v_shaped_b": "V-shaped B",
    "kehoe_midrigan": "Kehoe–Midrigan",
    "chahrour": "Chahrour",
    "quarterly_mode": "Quarterly mode",
    "stevens": "Stevens",
    "periods": "Periods",
}


class RegularOptions(Options):
    regular_method: Method | None = Field(
        None, description="How to find regular prices. Unset: none in analyze, model in chapters."
    )
    regular_window: int | None = Field(
        None,
        ge=2,
        le=1000,
        description="A filter's window, in the data's days, weeks or months. Unset: as published.",
    )
    sale_threshold: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="A sale is more than this share off. Unset: 0.02, or the joint model decides.",
    )
    break_level: float = Field(
        0.05, ge=0.001, le=0.9, description="Significance level of Stevens's test for a break."
    )


class MethodOptions(RegularOptions, PeriodOptions):
    """The parameters of `regular_prices`. Only the method "periods" reads those of periods."""
