"""Pool a product's stores into one series (Hua 2017, equation 3.3)."""

import pandas as pd

from stickiness.files.prices.combine import BY_KEY, beside
from stickiness.files.prices.layouts import DESCRIPTIONS, PANEL_COLUMNS
from stickiness.files.prices.summing.sums import SCALE, exact_sum, sums, tidy, unit_values
from stickiness.files.sql import fetch, workspace
from stickiness.panel.accounts import shrunk
from stickiness.panel.series import index_series


def pool(panel: pd.DataFrame) -> pd.DataFrame:
    """One series a product: its stores' unit value, or their mean price if none has a quantity."""
    if "store" not in panel:
        return panel
    index = index_series(panel)
    kept = panel.filter(panel.attrs.get("kept", []))
    shared = [name for name in kept if kept[name].groupby(panel["product"]).nunique().max() == 1]
    firsts = index.rows.filter(["product", "name", "category", *shared]).take(index.offsets[:-1])
    products = firsts.drop_duplicates("product", ignore_index=True)
    numbers = pd.Index(products["product"]).get_indexer(index.keys["product"])[index.series]
    values = index.rows.filter([x for x in PANEL_COLUMNS if x not in DESCRIPTIONS])
    values["series"] = numbers
    if "quantity" in values:
        values["revenue"] = values["price"] * values["quantity"]
    terms = [*sums(list(values)), f"{exact_sum('price')} / count(*) / {SCALE:e} AS mean"]
    with workspace() as (db, _):
        db.register("panel", values)
        totals = fetch(db, f"SELECT series, time, {', '.join(terms)} FROM panel {BY_KEY}")
    pooled = beside(products, unit_values(totals))
    pooled["price"] = pooled["price"].fillna(tidy(totals["mean"]))
    return index.calendar.mark(shrunk(panel, pooled, "combined", "stores pooled"))
