"""The methods that find regular prices: their names, their parameters and their drawn paths."""

import re
from typing import Any, Literal, get_args

import pandas as pd

from stickiness.parameters import Method, Parameters, within
from stickiness.periods.rules import IGNORED_BY

LABEL_COLUMNS = {"stated": "stated_regular", "flags": "sale"}  # what these two methods read
Joint = Literal["model", "labelled"]  # these learn rates, give probabilities and draw paths
JOINT: tuple[Joint, ...] = get_args(Joint)
METHODS: tuple[Method, ...] = tuple(  # these need no labels
    name for name in get_args(Method) if name not in ("labelled", *LABEL_COLUMNS)
)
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
    "labelled": "Labels and model",
    "flags": "Sale flags",
    "stated": "Stated prices",
}


def path_columns(panel: pd.DataFrame) -> list[str]:
    """The joint model's draws of the regular price ride in columns, so no merge loses them."""
    return [name for name in panel if re.fullmatch(r"path_\d+", str(name))]


def paths_of(panel: pd.DataFrame, column: str) -> pd.DataFrame | None:
    """The draws that stand for `column`. There are none if it has been changed since."""
    drawn = column == "regular_price" and "best_path" in panel and path_columns(panel)
    return panel[drawn] if drawn and panel["best_path"].equals(panel.get(column)) else None


def method_note(panel: pd.DataFrame, averaged: bool = True) -> str:
    """A caption's sentence on where the panel's `regular_price` came from.

    A result that is not `averaged` over the paths, where there are any, measures the best one.
    """
    method = panel.attrs.get("regular_method")
    paths = paths_of(panel, "regular_price")
    if paths is not None:  # the columns outlive a merge, which drops the method's name
        which = f"{paths.shape[1]} paths drawn from" if averaged else "the best path of"
        labels = ", given the data's labels" if method == "labelled" else ""
        return f"Regular prices: {which} the joint model{labels}."
    if method is None or "best_path" in panel:
        return "Regular prices: the column regular_price, as given."
    return f"Regular prices: {LABELS[method]}."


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
