"""From sums to a panel: one unit value for each series and time."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.cells import exact_sum, sums
from stickiness.files.sql import Database, fetch, workspace
from stickiness.panel.accounts import shrunk
from stickiness.panel.series import index_series

TEXTS = ["product", "name", "category", "store", "chain"]
VALUES = ["time", "price", "quantity", "cost", "sale"]
MERGE = {"min": "min", "max": "max", "sale": "max"}  # by the end of a name; others are summed
BY_KEY = "GROUP BY series, time ORDER BY series, time"


def combine(
    db: Database, cells: str, series: pd.DataFrame, attrs: dict[str, Any], label: str
) -> pd.DataFrame:
    """The panel of `cells`, whose `series` column refers to the index of `series`."""
    merged = ", ".join(
        f"{MERGE.get(x.split('_')[-1], 'sum')}({x}) AS {x}"
        for x in db.sql(f"FROM {cells}").columns
        if x not in ("series", "time", "rows")
    )
    totals = fetch(db, f"SELECT series, time, {merged} FROM {cells} {BY_KEY}")
    panel = _unit_values(totals, series)
    if (clashes := panel["price"].isna()).any():
        keys = "; ".join(
            ", ".join(f"{x} {row[x]!r}" for x in ("product", "store", "time") if x in row)
            + f" ({totals['price_min'][i]:g} and {totals['price_max'][i]:g})"
            for i, row in panel[clashes].head(3).astype({"time": "str"}).iterrows()
        )
        raise InputError(
            f"{label} has different prices for one key, and no quantity to combine them by "
            f"({clashes.sum():,} in all): {keys}. Name a quantity or store column with --column, "
            "choose a shorter frequency, or remove the repeats."
        )
    repeats = int(series["rows"].sum()) - len(panel)
    line = ["combined", f"same series and {attrs['unit']}", repeats, 0]
    panel.attrs = attrs | {"ledger": [*attrs["ledger"], line]}
    return panel


def pool(panel: pd.DataFrame) -> pd.DataFrame:
    """One series a product: its stores' unit value, or their mean price if none has a quantity."""
    if "store" not in panel:
        return panel
    index = index_series(panel)
    firsts = index.rows.filter(["product", "name", "category"]).take(index.offsets[:-1])
    products = firsts.drop_duplicates("product", ignore_index=True)
    numbers = pd.Index(products["product"]).get_indexer(index.keys["product"])[index.series]
    values = index.rows.filter(VALUES).assign(series=numbers)
    if "quantity" in values:
        values["revenue"] = values["price"] * values["quantity"]
    terms = [*sums(list(values)), f"{exact_sum('price')} / count(*) / 1e8 AS mean"]
    with workspace() as (db, _):
        db.register("panel", values)
        totals = fetch(db, f"SELECT series, time, {', '.join(terms)} FROM panel {BY_KEY}")
    pooled = _unit_values(totals, products)
    pooled["price"] = pooled["price"].fillna(_tidy(totals["mean"]))
    return shrunk(panel, pooled, "combined", "stores pooled")


def _unit_values(totals: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """Σ price × quantity / Σ quantity, or the one price if all are alike; likewise for cost."""
    panel = series.filter(TEXTS).loc[totals["series"]].reset_index(drop=True)
    panel["time"] = totals["time"]
    for column, total, weight in ("price", "takings", "units"), ("cost", "outlay", "costed"):
        if f"{column}_min" in totals:
            low, high = totals[f"{column}_min"], totals[f"{column}_max"]
            value = _tidy(low)
            if len(mixed := totals[low < high]):
                mean = mixed[total] / mixed[weight] if weight in mixed else mixed["series"] * np.nan
                alike = value[mixed.index] == _tidy(high[mixed.index])
                value[mixed.index] = value[mixed.index].where(alike, _tidy(mean))
            panel[column] = value
    if "units" in totals:
        panel["quantity"] = totals["units"] / 1e8
    if "sale" in totals:
        panel["sale"] = totals["sale"].fillna(False).astype(bool)
    return panel.filter(TEXTS + VALUES)


def _tidy(values: pd.Series) -> pd.Series:
    """Twelve significant digits, so that 5.97 / 3 is the same price as 1.99."""
    scale = 10.0 ** (11 - np.floor(np.log10(values.where(values > 0)))).clip(0, 22)
    return (values * scale).round() / scale
