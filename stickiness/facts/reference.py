"""How modal prices and costs stand to the regular price."""

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.panel.series import key_columns, require
from stickiness.regular.facts.pairs import find_changes
from stickiness.regular.methods import regular_prices
from stickiness.regular.prices import quarters


def sales_by_mode(prices: pd.DataFrame, regular: pd.DataFrame, orders: int = 3) -> pd.DataFrame:
    """For each modal order in `Analysis.prices`: its share of prices, and what kind they are."""
    keys = [*key_columns(regular), "time"]
    rows = regular.merge(prices[[*keys, "modal_order"]], on=keys)
    above = rows["price"] > 1.02 * rows["regular_price"]
    kind = np.select([rows["on_sale"], above], ["A sale", "Above regular"], "Regular")
    table = pd.crosstab(rows["modal_order"].clip(upper=orders), kind, normalize="index")
    table = table.reindex(columns=["Regular", "A sale", "Above regular"], fill_value=0)
    share = rows["modal_order"].clip(upper=orders).value_counts(normalize=True)
    table.insert(0, "Share of prices", share)
    return table.rename({0: "Not modal", orders: f"{orders} or later"}).rename(str)


def moves_with_cost(panel: pd.DataFrame) -> pd.DataFrame:
    """How often the quarterly mode of price changes, by the change in the quarterly mode of cost.

    Costs seldom repeat exactly, so their mode is taken over bands 1% wide.
    """
    require(panel, "cost")
    rows = panel[panel["cost"] > 0]
    banded = rows.assign(price=np.exp(np.log(rows["cost"]).round(2)))
    cost = regular_prices(banded, "quarterly_mode")["regular_price"].to_numpy()
    both = regular_prices(rows, "quarterly_mode").assign(reference_cost=cost)
    prices, costs = (find_changes(both, name) for name in ("regular_price", "reference_cost"))
    block = quarters(prices.index, None)
    turns = prices.paired & (np.diff(block, prepend=0) != 0)
    if not turns.any():
        raise NotEnoughData("No series with a cost runs from one quarter into the next.")
    names = ["None", "1 to 5%", "Over 5%"]
    move = pd.cut(np.abs(costs.size[turns]), [-1, 0.005, 0.055, np.inf], labels=names)
    return pd.Series(prices.changed[turns]).groupby(move).agg(quarters="size", changed="mean")
