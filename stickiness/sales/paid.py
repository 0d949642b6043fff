"""Why shoppers pay less than the mean posted price: when, what and where they buy."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import require
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import MOST_CLUSTERS, PRODUCT, SPAN, By, Cells, period_starts
from stickiness.sums.jackknife import signed, summarise

NEEDED = ["household", "date", "store", "product", "quantity", "amount"]
PARTS = ["gap", "timing", "brands", "stores"]
DAILY = Calendar.named("day")
LABELS: Labels = {
    "series": "Households",
    "all": "All",
    "gap": ("Paid less posted", ".1%"),
    "timing": ("Timing", ".1%"),
    "brands": ("Brands", ".1%"),
    "stores": ("Stores", ".1%"),
}


@checked
def paid_and_posted(
    lines: pd.DataFrame, by: By = None, *, every: p.Every = None, min_coverage: p.MinCoverage = 0.8
) -> Result:
    """The `gap` between prices paid and posted, as `timing` + `brands` + `stores`, with intervals.

    A product's price in a week is its mean over stores, and its posted price P is the mean of
    those over the quarter. Write r for the week's price over P. For a line with unit price p,

        timing = R − 1      R is that week's mean r over the household's products in the category,
                            weighted by what it buys of each in all the data
        brands = r − R      it chose the one that was cheap that week
        stores = p / P − r  it paid less than the mean store charged

    and lines are weighted by quantity × P. A product is compared only with itself, so a move to a
    brand that is always cheaper is no saving here. Without a `category` there is no `brands`.

    The parts are accounts, and no proof of switching: `stores` also holds a store that is always
    cheap, coupons and multi-buys, and `brands` some stocking up.

    `lines` has household, date, store, product, quantity and the amount paid. `by` names any other
    columns, such as income. A price is seen only when someone buys, so a product counts only in
    quarters when it was bought in `min_coverage` of the weeks. The intervals leave out households
    and quarters.
    """
    names = [by] if isinstance(by, str) else list(by or [])
    require(lines, *NEEDED, *names)
    if lines["date"].dtype.kind not in "iuM":
        raise InputError("date must hold dates or day numbers. Use st.choice.read_purchases.")
    rows = _split(lines.filter([*NEEDED, "category"]).reset_index(drop=True), min_coverage)
    parts = [name for name in PARTS if name != "brands" or "category" in lines]

    groups = {name: pd.Index(lines[name])[rows.index] for name in names}
    span = rows["quarter"].to_numpy()
    if every:
        groups["time"] = period_starts(pd.Index(lines["date"])[rows.index], DAILY, every)
        span = np.zeros_like(span)  # a fact about one period is about that period
    clusters = {PRODUCT: rows["household"].to_numpy() % MOST_CLUSTERS, SPAN: span}
    cells = Cells((groups or {"series": np.full(len(rows), "all")}) | clusters)
    tally = cells.tally({"value": None, **rows[parts]}, weight=rows["value"].to_numpy())
    table = summarise([tally], lambda sums: sums[parts].div(sums["value"], axis=0), signed)
    title = "Prices paid against the quarter's mean posted price, with 95% intervals."
    note = f"{rows['product'].nunique():,} products, with {rows['share'].sum():.0%} of spending."
    result = described(table, lines, title, LABELS, notes=(note,))
    return result.with_curves({name: [name] for name in parts}) if every else result


@cached
def _split(lines: pd.DataFrame, min_coverage: float) -> pd.DataFrame:
    """Each counted line's parts, its `value` at posted prices and its `share` of all spending."""
    bought = lines.dropna(subset=NEEDED).query("quantity > 0 and amount > 0")
    if bought.empty:
        raise NotEnoughData("No line has a quantity and an amount above zero.")
    rows = bought[["quantity", "amount"]].astype(float).eval("price = amount / quantity")
    rows = rows.assign(**{x: bought[x].factorize()[0] for x in ("household", "store", "product")})
    category = bought["category"].factorize()[0] if "category" in bought else -1
    rows["category"] = np.where(category < 0, -1 - rows["product"], category)  # or one of its own
    rows["week"] = _weeks(rows, DAILY.ordinal(pd.Index(bought["date"])))
    rows = rows.join(_posted_prices(rows, min_coverage), on=["product", "week"], how="inner")
    rows["value"], paid = rows["quantity"] * rows["posted"], rows["price"] / rows["posted"]
    own, relative = _own_basket(rows), rows["relative"]
    rows = rows.assign(gap=paid - 1, timing=own - 1, brands=relative - own, stores=paid - relative)
    rows["share"] = rows["amount"] / bought["amount"].sum()
    return rows[["household", "product", "quarter", "value", "share", *PARTS]]


def _weeks(rows: pd.DataFrame, day: np.ndarray) -> np.ndarray:
    """Weeks from 0, cut on the day when prices change: that whose weekly means explain most."""
    log, product, day = np.log(rows["price"]), rows["product"].to_numpy(), day - day.min()

    def explained(week: np.ndarray) -> float:
        cell = pd.factorize(product * (week.max() + 1) + week)[0]
        return (np.bincount(cell, log) ** 2 / np.bincount(cell)).sum()

    return max(((day + shift) // 7 for shift in range(7)), key=explained)


def _posted_prices(rows: pd.DataFrame, min_coverage: float) -> pd.DataFrame:
    """By product and week, if it is seen often enough: P as `posted`, and r as `relative`."""
    at_store = rows.groupby(["product", "week", "store"], sort=False)["price"].mean()
    weekly = at_store.groupby(["product", "week"]).mean().reset_index()
    week, weeks = weekly["week"], weekly["week"].max() + 1
    weekly["quarter"] = week * max(1, round(weeks / 13)) // weeks
    in_quarter = weekly.groupby(["product", "quarter"])["price"]
    weekly["posted"] = in_quarter.transform("mean")
    weekly["relative"] = weekly.pop("price") / weekly["posted"]
    coverage = in_quarter.transform("size") / week.groupby(weekly["quarter"]).transform("nunique")
    if coverage.max() < min_coverage:
        raise NotEnoughData(f"No product sells in {min_coverage:.0%} of weeks. Lower min_coverage.")
    return weekly[coverage >= min_coverage].set_index(["product", "week"])


def _own_basket(rows: pd.DataFrame) -> np.ndarray:
    """R for each line, over those of the household's products that have a price that week."""
    shopper = rows.groupby(["household", "category"]).ngroup().to_numpy()
    product, week = pd.factorize(rows["product"])[0], rows["week"].to_numpy()
    relative = np.zeros((product.max() + 1, week.max() + 1))
    relative[product, week] = rows["relative"]
    habits = csr_array((rows["value"], (shopper, product)))[shopper].tocoo()  # lines × products
    line, offered = habits.row, relative[habits.col, week[habits.row]]
    return np.bincount(line, habits.data * offered) / np.bincount(line, habits.data * (offered > 0))
