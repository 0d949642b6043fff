"""Why shoppers pay less than the mean posted price: when, what and where they buy."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import require
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import MOST_CLUSTERS, PRODUCT, SPAN, By, Cells, period_starts
from stickiness.sums.jackknife import signed, summarise

NEEDED = ["household", "date", "store", "product", "quantity", "amount"]
DAILY = Calendar.named("day")
LABELS: Labels = {
    "time": "Time",
    "series": "Households",
    "all": "All",
    "gap": ("Paid less posted", ".1%"),
    "timing": ("Timing", ".1%"),
    "brands": ("Switching brands", ".1%"),
    "stores": ("Switching stores", ".1%"),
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

    `lines` has household, date, store, product, quantity and the amount paid. `by` names any other
    columns, such as income. A price is seen only when someone buys, so a product counts only in
    quarters when it was bought in `min_coverage` of the weeks. The intervals leave out households
    and quarters.
    """
    names = [by] if isinstance(by, str) else list(by or [])
    require(lines, *NEEDED, *names)
    if lines["date"].dtype.kind not in "iuM":
        raise InputError("date must hold dates or day numbers. Use st.choice.read_purchases.")
    bought = lines.dropna(subset=NEEDED).query("quantity > 0 and amount > 0").reset_index(drop=True)
    rows = _with_posted_prices(_coded(bought), min_coverage)
    value, own = rows["quantity"] * rows["posted"], _own_basket(rows)
    parts = {
        "gap": rows["price"] / rows["posted"] - 1,
        "timing": own - 1,
        "brands": rows["relative"] - own,
        "stores": rows["price"] / rows["posted"] - rows["relative"],
    }
    if "category" not in lines:
        del parts["brands"]

    groups = {name: pd.Index(bought[name])[rows.index] for name in names}
    span = rows["quarter"].to_numpy()
    if every:
        groups["time"] = period_starts(pd.Index(bought["date"])[rows.index], DAILY, every)
        span = np.zeros_like(span)  # a fact about one period is about that period
    clusters = {PRODUCT: rows["household"].to_numpy() % MOST_CLUSTERS, SPAN: span}
    cells = Cells((groups or {"series": np.full(len(rows), "all")}) | clusters)
    tally = cells.tally({name: value * part for name, part in parts.items()} | {"value": value})
    table = summarise([tally], lambda sums: sums[list(parts)].div(sums["value"], axis=0), signed)
    share = bought["amount"][rows.index].sum() / bought["amount"].sum()
    title = "Prices paid against the quarter's mean posted price, with 95% intervals."
    note = f"{rows['product'].nunique():,} products, with {share:.0%} of all spending."
    result = described(table, lines, title, LABELS, notes=(note,))
    return result.with_curves({name: [name] for name in parts}) if every else result


def _coded(bought: pd.DataFrame) -> pd.DataFrame:
    """The lines with numbers for names, and their week: cut on the day when prices change."""
    if bought.empty:
        raise NotEnoughData("No line has a quantity and an amount above zero.")
    rows = pd.DataFrame({x: bought[x].factorize()[0] for x in ("household", "store", "product")})
    category = bought["category"].factorize()[0] if "category" in bought else -1
    rows["category"] = np.where(category < 0, -1 - rows["product"], category)  # or one of its own
    rows["quantity"] = bought["quantity"].astype(float)
    rows["price"] = bought["amount"].astype(float) / rows["quantity"]
    day, log = DAILY.ordinal(pd.Index(bought["date"])), np.log(rows["price"])

    def misfit(shift: int) -> float:
        return (log - log.groupby([rows["product"], (day + shift) // 7]).transform("mean")).var()

    return rows.assign(week=(day + min(range(7), key=misfit)) // 7)


def _with_posted_prices(rows: pd.DataFrame, min_coverage: float) -> pd.DataFrame:
    """The lines of products that are seen often enough, with P as `posted`, r as `relative`."""
    at_store = rows.groupby(["product", "week", "store"])["price"].mean()
    weekly = at_store.groupby(["product", "week"]).mean().reset_index()
    since = weekly["week"] - weekly["week"].min()
    quarter = since * max(1, round((since.max() + 1) / 13)) // (since.max() + 1)
    in_quarter = weekly.groupby(["product", quarter])["price"]
    weekly["posted"] = in_quarter.transform("mean")
    weekly["relative"] = weekly.pop("price") / weekly["posted"]
    coverage = in_quarter.transform("size") / since.groupby(quarter).transform("nunique")
    seen = weekly.assign(quarter=quarter)[coverage >= min_coverage].set_index(["product", "week"])
    if seen.empty:
        raise NotEnoughData(f"No product sells in {min_coverage:.0%} of weeks. Lower min_coverage.")
    return rows.join(seen, on=["product", "week"], how="inner")


def _own_basket(rows: pd.DataFrame) -> pd.Series:
    """R for each line, over those of the household's products that have a price that week."""
    shopper, occasion = ["household", "category"], ["household", "category", "week"]
    valued = rows.assign(weight=rows["quantity"] * rows["posted"])
    habits = valued.groupby([*shopper, "product"], as_index=False)["weight"].sum()
    prices = rows[["product", "week", "relative"]].drop_duplicates(["product", "week"])
    offers = rows[occasion].drop_duplicates().merge(habits).merge(prices)
    offers["weighted"] = offers["weight"] * offers["relative"]
    sums = offers.groupby(occasion)[["weighted", "weight"]].sum()
    return rows.join((sums["weighted"] / sums["weight"]).rename("own"), on=occasion)["own"]
