"""The methods that find regular prices: their names, and the parameters that each reads."""

from typing import Any, get_args

from stickiness.parameters import Method, Parameters, within
from stickiness.periods.rules import IGNORED_BY

LABEL_COLUMNS = {"stated": "stated_regular", "flags": "sale"}  # what these two methods read
METHODS: tuple[Method, ...] = tuple(name for name in get_args(Method) if name not in LABEL_COLUMNS)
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


def ignored_by(method: str | None, rules: str) -> set[str]:
    """The parameters of `regular_prices` that a method ignores."""
    names = set(IGNORED_BY[rules] if method == "periods" else ["rules", *within("dividing")])
    if method not in WITH_A_WINDOW:
        names.add("regular_window")
    if method != "stevens":
        names.add("break_level")
    if method is None:
        names.add("sale_threshold")
    return names


def options_for(method: str, **options: Any) -> dict[str, Any]:
    """Those of `options` that `method` reads: for running several methods with one set."""
    settings = Parameters.parse(options | {"regular_method": method})
    unused = ignored_by(method, settings.rules) | {"regular_method"}
    return {name: value for name, value in options.items() if name not in unused}
