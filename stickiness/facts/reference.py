"""How modal prices and costs stand to the regular price."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.series import key_columns, require
from stickiness.regular.facts.changes import find_changes
from stickiness.regular.methods import regular_prices
from stickiness.regular.names import method_note
from stickiness.regular.prices import quarters
from stickiness.results import Labels, Result, described


@checked
def sales_by_mode(prices: pd.DataFrame, regular: pd.DataFrame, orders: PositiveInt = 3) -> Result:
    """For each modal order in `Analysis.prices`: its share of prices, and what kind they are."""
    require(prices, "modal_order")
    require(regular, "regular_price", "on_sale")
    keys = [*key_columns(regular), "time"]
    rows = regular.merge(prices[[*keys, "modal_order"]], on=keys)
    above = rows["price"] > 1.02 * rows["regular_price"]
    kind = np.select([rows["on_sale"], above], ["A sale", "Above regular"], "Regular")
    table = pd.crosstab(rows["modal_order"].clip(upper=orders), kind, normalize="index")
    table = table.reindex(columns=["Regular", "A sale", "Above regular"], fill_value=0)
    share = rows["modal_order"].clip(upper=orders).value_counts(normalize=True)
    table.insert(0, "Share of prices", share)
    table = table.rename({0: "Not modal", orders: f"{orders} or later"}).rename(str)
    labels: Labels = {"modal_order": "Mode", **{name: (name, ".0%") for name in table}}
    title = "What the prices at each mode are. Above regular means by over 2%."
    return described(table, regular, title, labels, notes=(method_note(regular, averaged=False),))


@checked
def moves_with_cost(panel: pd.DataFrame) -> Result:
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
    table = pd.Series(prices.changed[turns]).groupby(move).agg(quarters="size", changed="mean")
    labels: Labels = {"quarters": "Quarters", "changed": ("With a new modal price", ".0%")}
    title = "How often a quarter's modal price changes, by the change in its modal cost."
    return described(table.rename_axis("Change in cost"), panel, title, labels)
