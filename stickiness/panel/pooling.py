"""Pool a product's stores into one series (Hua 2017, equation 3.3)."""

import numpy as np
import pandas as pd

from stickiness.panel.accounts import shrunk
from stickiness.panel.columns import MONEY, PANEL_COLUMNS
from stickiness.panel.series import index_series


def pool(panel: pd.DataFrame) -> pd.DataFrame:
    """One series a product: its stores' unit value, or their mean price if none has a quantity."""
    if "store" not in panel:
        return panel
    index = index_series(panel)
    rows, kept = index.rows, panel.filter(panel.attrs.get("kept", []))
    shared = [name for name in kept if kept[name].groupby(panel["product"]).nunique().max() == 1]
    _, first, cell = np.unique(index.market, return_index=True, return_inverse=True)
    pooled = rows.filter(["product", "name", "category", "time", *shared]).take(first)
    weight = np.nan_to_num(index.rows["quantity"].to_numpy(float)) if "quantity" in rows else 1.0
    for name in rows.columns.intersection(MONEY):
        values = rows[name].to_numpy(float)
        weighted = _mean(values, weight, cell)
        pooled[name] = tidy(np.where(np.isnan(weighted), _mean(values, 1.0, cell), weighted))
    if "quantity" in rows:
        pooled["quantity"] = rows["quantity"].groupby(cell).sum(min_count=1).to_numpy(float)
    if "sale" in rows:
        pooled["sale"] = np.bincount(cell, rows["sale"].to_numpy(bool, na_value=False)) > 0
    pooled = pooled.filter([*PANEL_COLUMNS, *shared]).reset_index(drop=True)
    return index.calendar.mark(shrunk(panel, pooled, "combined", "stores pooled"))


def tidy(values: np.ndarray) -> np.ndarray:
    """Twelve significant digits, so that 5.97 / 3 is the same price as 1.99."""
    scale = 10.0 ** (11 - np.floor(np.log10(np.where(values > 0, values, np.nan)))).clip(0, 22)
    return (values * scale).round() / scale


@np.errstate(invalid="ignore")
def _mean(values: np.ndarray, weight: np.ndarray | float, cell: np.ndarray) -> np.ndarray:
    """Each cell's weighted mean, over the rows that have a value."""
    weights = np.where(np.isnan(values), 0, weight)
    return np.bincount(cell, np.nan_to_num(values) * weights) / np.bincount(cell, weights)
