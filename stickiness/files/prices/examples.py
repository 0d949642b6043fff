"""Complete Journey's purchase lines as two example panels. data/README.md has their terms."""

import pandas as pd

from stickiness.files.prices.lookups import UNKNOWN
from stickiness.files.sources import input_files
from stickiness.panel.accounts import shrunk
from stickiness.panel.calendars import Calendar
from stickiness.panel.columns import PANEL_COLUMNS

CELL = ["product", "store", "time"]
NOT_GOODS = ["FUEL", "COUPON", "COUPON/MISC ITEMS"]  # departments and categories


def always_sold(panel: pd.DataFrame) -> pd.DataFrame:
    """The products that have a price in every whole week."""
    weeks = _in_whole_weeks(panel)
    is_whole = weeks.groupby("product")["time"].transform("size") == weeks["time"].nunique()
    whole = weeks[is_whole].reset_index(drop=True)
    return shrunk(weeks, whole, "dropped", "not sold in every week")


def store_prices() -> pd.DataFrame:
    """The commonest price of each product, store and week, with its stated regular price.

    A line's "price" for a good sold by weight is that of the piece. Its last digit is then random,
    so we leave out the products in which no last digit has half of the lines.
    """
    lines, products = map(pd.read_parquet, input_files("complete-journey"))
    paid = lines["sales_value"] + lines["coupon_match_disc"]
    read = lines[["product_id", "store_id", "week"]].set_axis(CELL, axis=1)
    read["price"], read["quantity"] = (paid / lines["quantity"]).round(2), lines["quantity"] * 1.0
    read["stated_regular"] = ((paid + lines["retail_disc"]) / lines["quantity"]).round(2)
    is_priced = (read["price"] > 0) & (read["quantity"] > 0)
    priced = shrunk(read, read[is_priced], "dropped", "zero or missing price")
    about = products.set_index("product_id")
    others = about.index[about[["department", "product_category"]].isin(NOT_GOODS).any(axis=1)]
    goods = shrunk(priced, priced[~priced["product"].isin(others)], "dropped", "fuel and coupons")

    digit = (100 * goods["stated_regular"]).round() % 10
    shares = digit.groupby(goods["product"]).value_counts(normalize=True)
    is_packed = goods["product"].map(shares.groupby("product").max()) >= 0.5
    packed = shrunk(goods, goods[is_packed], "dropped", "sold by weight")

    votes = packed.groupby([*CELL, "price", "stated_regular"])["price"].transform("size")
    ranked = packed.assign(votes=votes, quantity=packed.groupby(CELL)["quantity"].transform("sum"))
    ranked = ranked.sort_values([*CELL, "votes", "price", "stated_regular"])
    cells = ranked.drop_duplicates(CELL, keep="last")
    panel = _in_whole_weeks(shrunk(packed, cells, "combined", "same series and week"))
    about = about.filter(["product_type", "product_category"]).replace(r"\s+", " ", regex=True)
    about = about.reindex(panel["product"]).set_axis(panel.index)
    for key in "product", "store":  # Arrow spells numbers far faster than numpy
        panel[key] = panel[key].astype("int64[pyarrow]").astype("str")
    panel["name"] = about["product_type"].fillna(panel["product"])
    panel["category"] = about["product_category"].fillna(UNKNOWN)
    return panel.filter([*PANEL_COLUMNS, "calendar"])


def _in_whole_weeks(panel: pd.DataFrame) -> pd.DataFrame:
    """The panel without its first and last weeks, which are cut short, and with dates."""
    weeks = shrunk(panel, panel[panel["time"].between(2, 52)], "dropped", "first and last weeks")
    mondays = pd.Timestamp("2017-01-02") + pd.to_timedelta(7 * (weeks["time"] - 2), "D")
    return Calendar.named("week").mark(weeks.assign(time=mondays).reset_index(drop=True))
