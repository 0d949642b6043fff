"""Parameters for regular prices."""

from typing import Any, Literal, Unpack, get_args

from pydantic import Field

from stickiness import keywords
from stickiness.options import Options, takes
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
    "flags",
    "stated",
]
LABEL_COLUMNS = {"stated": "stated_regular", "flags": "sale"}  # what these two methods read
METHODS: tuple[str, ...] = tuple(name for name in get_args(Method) if name not in LABEL_COLUMNS)
WITH_A_WINDOW = set(METHODS) - {"model", "stevens", "periods"}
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
    "flags": "Sale flags",
    "stated": "Stated prices",
}


class RegularOptions(Options):
    regular_method: Method | None = Field(
        None, description="How to find regular prices. Unset: none in analyze; chapters choose."
    )
    regular_window: int | None = Field(
        None,
        ge=2,
        le=1000,
        description="A filter's window, in the data's steps. Unset: 13 weeks (Kehoe–Midrigan: 11).",
    )
    sale_threshold: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="A sale is more than this share off. Unset: 0.02 for a filter, else 0.",
    )
    break_level: float = Field(
        0.05, ge=0.001, le=0.9, description="Significance level of Stevens's test for a break."
    )


class MethodOptions(RegularOptions, PeriodOptions):
    """The parameters of `regular_prices`. Only the method "periods" reads those of periods."""

    def unused(self) -> set[str]:
        """The options that `regular_method` ignores."""
        method = self.regular_method
        names = set(super().unused() if method == "periods" else PeriodOptions.model_fields)
        if method not in WITH_A_WINDOW:
            names.add("regular_window")
        if method != "stevens":
            names.add("break_level")
        if method is None:
            names.add("sale_threshold")
        return names


@takes(MethodOptions)
def options_for(method: str, **options: Unpack[keywords.MethodOptions]) -> dict[str, Any]:
    """Those of `options` that `method` reads: for running several methods with one set."""
    unused = MethodOptions.parse(options | {"regular_method": method}).unused() | {"regular_method"}
    return {name: value for name, value in options.items() if name not in unused}
