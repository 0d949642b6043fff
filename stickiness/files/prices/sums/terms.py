"""Sums of rows that merge in any order, and the unit values that they give."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from stickiness.panel.pooling import tidy

AVERAGED = ["unit_value", "cost", "stated_regular"]  # like the price, over the rows that have one
SCALE = 1e8
ROUNDER = "6755399441055744e0"  # 1.5 × 2⁵². Doubles this large are whole, and adding is quick


def exact_sum(term: str) -> str:
    """A sum in whole numbers of 1 / SCALE, which is the same in any order."""
    return f"sum({term} * {SCALE:e} + {ROUNDER} - {ROUNDER})"


def sums(columns: Collection[str], is_large_till: bool) -> list[str]:
    """SQL for what a group of rows needs to give its unit value, and to merge with other groups."""
    low = "min(price)"
    if is_large_till:  # a minimum is slow, and the mean shows as well whether prices differ
        mean = f"{exact_sum('revenue')} / {exact_sum('quantity')}"
        low = f"if({mean} < max(price) * (1 - 1e-7), {mean}, max(price))"
    terms = [f"{low} AS price_min", "max(price) AS price_max"]
    weight = "quantity" if "quantity" in columns else "1"
    if "quantity" in columns:
        terms += [f"{exact_sum('revenue')} AS price_total", f"{exact_sum(weight)} AS price_weight"]
    for x in columns:
        if x in AVERAGED:
            terms += [f"min({x}) AS {x}_min", f"max({x}) AS {x}_max"]
            terms.append(f"{exact_sum(f'{x} * {weight}')} AS {x}_total")
            terms.append(f"{exact_sum(f'if({x} IS NULL, NULL, {weight})')} AS {x}_weight")
        elif x in ("sale", "measure") or x.startswith("kept"):
            terms.append(f"max({x}) AS {x}_max")
    return terms


def those_summed(columns: Sequence[str]) -> list[str]:
    """Which of these columns `sums` made."""
    return [x for x in columns if x.endswith(("_min", "_max", "_total", "_weight"))]


def at_last(summed: Sequence[str], is_last: str) -> list[str]:
    """SQL for sums in which a time's last cells set its price, and all of them its unit value."""
    whole = [x for x in summed if x.startswith(("unit_value", "kept"))]
    terms = [x if x in whole else f"if({is_last}, {x}, NULL) AS {x}" for x in summed]
    if "price_weight" in summed and "unit_value_weight" not in summed:
        terms += [f"price_{x} AS unit_value_{x}" for x in ("min", "max", "total", "weight")]
    return terms


def merged(columns: Sequence[str]) -> list[str]:
    """SQL that makes one group's `sums` of several."""
    rule = {"min": "min", "max": "max", "total": "sum", "weight": "sum"}
    return [f"{rule[x.rpartition('_')[2]]}({x}) AS {x}" for x in those_summed(columns)]


def unit_values(totals: pd.DataFrame) -> pd.DataFrame:
    """Σ price × quantity / Σ quantity, or the one price if all are alike; likewise for cost.

    Different prices with no quantity give no price.
    """
    values = totals[["series", "time"]].assign(price=_average(totals, "price"))
    if "price_weight" in totals:
        values["quantity"] = totals.get("unit_value_weight", totals["price_weight"]) / SCALE
    for name in AVERAGED:
        if f"{name}_min" in totals and (name != "unit_value" or "quantity" in values):
            values[name] = _average(totals, name)
    if "unit_value" in values:
        values["unit_value"] = values["unit_value"].fillna(values["price"])
    if "sale_max" in totals:
        values["sale"] = totals["sale_max"].fillna(False).astype(bool)
    kept = totals.filter(regex="^kept|^measure")
    return values.join(kept.rename(columns=lambda x: x.removesuffix("_max")))


def _average(totals: pd.DataFrame, column: str) -> np.ndarray:
    low, high = (totals[f"{column}_{end}"].to_numpy(float) for end in ("min", "max"))
    value, [mixed] = tidy(low), np.nonzero(low < high)
    mixed = mixed[tidy(high[mixed]) != value[mixed]]
    sums = totals.iloc[mixed].reindex(columns=[f"{column}_total", f"{column}_weight"])
    value[mixed] = tidy((sums.iloc[:, 0] / sums.iloc[:, 1]).to_numpy(float))
    return value
