"""Read price data into a panel: the user's, or an example. data/README.md has their terms."""

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached_with
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.files.prices.catalogue import catalogue
from stickiness.files.prices.checks import announce
from stickiness.files.prices.combine import combine
from stickiness.files.prices.lookups import UNKNOWN
from stickiness.files.prices.sums import Inputs
from stickiness.files.sources import EXAMPLES, Item, Source, example_name, input_files, items, stem
from stickiness.files.sql import workspace
from stickiness.panel.accounts import entries, shrunk
from stickiness.panel.calendars import Calendar, calendar_of
from stickiness.panel.leaps import without_slips
from stickiness.panel.sample import pool
from stickiness.panel.series import PANEL_COLUMNS
from stickiness.parameters import Parameters

MAX_PRICES = 50_000_000  # in a panel held in memory
PROVENANCE = ["source", "layout", "columns", "ignored", "suggested"]
CELL = ["product", "store", "time"]
NOT_GOODS = ["FUEL", "COUPON", "COUPON/MISC ITEMS"]  # departments and categories


@checked
@cached_with(source=items, products=items, stores=items)
def read_prices(
    source: Source,
    *,
    date_order: p.DateOrder = "auto",
    decimal: p.Decimal = "auto",
    encoding: p.Encoding = "auto",
    columns: p.Columns = {},  # noqa: B006
    keep: p.Keep = (),
    ignore: p.Ignore = (),
    data_name: p.DataName = "",
    products: p.Products = None,
    stores: p.Stores = None,
    frequency: p.Frequency = "auto",
    week_start: p.WeekStart = "auto",
    observed: p.Observed = "auto",
    clashes: p.Clashes = "refuse",
    unreadable: p.Unreadable = "refuse",
    jumps: p.Jumps = "refuse",
    max_loss: p.MaxLoss = 0.25,
    anonymise: p.Anonymise = False,
    pool_stores: p.PoolStores = False,
) -> pd.DataFrame:
    """A panel with one row for each series and time, from paths, a glob or a DataFrame.

    "orange-juice", "complete-journey" and "complete-journey-stores" name the examples.
    `ledger(panel)` accounts for every row, and `reading(panel)` says how the files were read.
    """
    settings = Parameters.among(locals())
    example = example_name(source)
    is_panel = isinstance(source, pd.DataFrame) and "ledger" in source.attrs and "time" in source
    if example in ("complete-journey", "complete-journey-stores"):
        panel = _complete_journey(example, settings)
    elif is_panel:
        panel = _read_again(source, settings)
    else:
        panel = _read(items(source), settings)
    panel = without_slips(panel)
    panel.attrs["source"] = EXAMPLES[example] if example else _credit(source, panel, data_name)
    if not example and not is_panel:
        announce(panel.attrs)
    return pool(panel) if settings.pool_stores else panel


def _credit(source: Source, panel: pd.DataFrame, data_name: str) -> str:
    """What a caption's source calls the data. An anonymised panel has none of the user's words."""
    if panel.attrs["source"] in (*EXAMPLES.values(), "simulated data"):
        return panel.attrs["source"]
    if panel.attrs["anonymised"]:
        return "your data"
    files = [stem(x.name) for x in input_files(source)]
    return data_name or (files[0] if files else panel.attrs["source"])


def _read(sources: list[Item], settings: Parameters) -> pd.DataFrame:
    with workspace() as (db, scratch):
        inputs = Inputs(sources, settings, scratch)
        summed = [cells for i in range(len(sources)) for cells in inputs.summarise(i)]
        found = catalogue(db, summed, inputs)
        if (count := found.series["prices"].sum()) > MAX_PRICES:
            raise InputError(
                f"{found.recipe.label} holds about {count:,} prices, and a panel at most "
                f"{MAX_PRICES:,}. Use `stickiness analyze`, which works in batches, or fewer files."
            )
        return combine(db, *found)


def _read_again(panel: pd.DataFrame, settings: Parameters) -> pd.DataFrame:
    """A panel that we returned keeps its calendar, further columns, credit and ledger."""
    calendar = calendar_of(panel) if settings.frequency == "auto" else None
    kept = [name for name in panel.attrs.get("kept", []) if name in panel]
    keep = list(dict.fromkeys(kept + settings.keep))
    jumps = "convert" if settings.jumps == "convert" else "keep"  # any that it has were let pass
    wanted = settings.model_copy(update={"keep": keep, "jumps": jumps})
    again = _read([calendar.mark(panel) if calendar else panel], wanted)
    new = again.attrs
    again.attrs = new | {x: panel.attrs[x] for x in PROVENANCE if x in panel.attrs}
    again.attrs["ledger"] = entries(panel) + new["ledger"][1:]
    again.attrs["anonymised"] = new["anonymised"] or panel.attrs.get("anonymised", False)
    return calendar.mark(again) if calendar and calendar.unit == new["unit"] else again


def _complete_journey(example: str, settings: Parameters) -> pd.DataFrame:
    """By store; or else pooled over stores, for the products that sell in every week."""
    transactions, products = input_files(example)
    own = Parameters(columns={"store": ""}, products=str(products), keep=settings.keep)
    is_pooled = example == "complete-journey"
    panel = always_sold(_read([transactions], own)) if is_pooled else store_prices()
    panel.attrs = {"layout": "dunnhumby transactions", "anonymised": False} | panel.attrs
    is_plain = not settings.model_dump(exclude_defaults=True, exclude={"pool_stores"})
    return panel if is_plain else _read_again(panel, settings)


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
