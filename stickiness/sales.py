"""What sales do: to the prices that shoppers pay, and to the quantities that they buy."""

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt
from scipy.sparse import csr_array

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import SeriesIndex, index_series, require
from stickiness.regular.facts.changes import find_changes, logs, run_lengths
from stickiness.regular.names import method_note
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import (
    MOST_CLUSTERS,
    PRODUCT,
    SPAN,
    By,
    Cells,
    period_starts,
    row_labels,
    usual_period,
)
from stickiness.sums.jackknife import overall, share, signed, summarise
from stickiness.sums.regression import least_squares, less_effects, poisson

ON_SALE: Labels = {
    "all": "All series",
    "times_on_sale": ("Prices on sale", ".0%"),
    "depth": ("Mean depth of a sale", ".0%"),
    "posted_discount": ("Posted discount", ".1%"),
    "units_on_sale": ("Units sold on sale", ".0%"),
    "revenue_on_sale": ("Revenue from sales", ".0%"),
    "paid_discount": ("Paid discount", ".1%"),
}
CURVES = {
    "Share on sale": ["times_on_sale", "revenue_on_sale"],
    "Mean discount": ["posted_discount", "paid_discount"],
}
LINE_COLUMNS = ["household", "date", "store", "product", "quantity", "amount"]
PARTS = ["gap", "timing", "brands", "stores"]
DAILY = Calendar.named("day")
SAVINGS: Labels = {
    "series": "Households",
    "all": "All",
    "gap": ("Paid less posted", ".1%"),
    "timing": ("Timing", ".1%"),
    "brands": ("Brands", ".1%"),
    "stores": ("Stores", ".1%"),
}
SLOW = 0.05  # the share of its times at which a slow seller sells a single unit
TERMS: Labels = {
    "estimate": ("Coefficient", ".2f"),
    "change": ("Change in units", "+.0%"),
    "regular_price": "Regular price 10% lower, β",
    "discount": "On sale at 10% off, γ",
}
STEP = "A 10% cut multiplies units by 0.9 to the power of β or γ, and a past sale by exp(δ)."


@checked
def sale_facts(
    regular: pd.DataFrame, by: By = None, *, every: str | None = None, intervals: bool = False
) -> Result:
    """How much is sold on sale, and what shoppers paid beside what was posted.

        times_on_sale     the share of prices that are sales
        depth             their mean discount, 1 − p / r, for posted p and regular r
        posted_discount   the mean of 1 − p / r over all prices
        units_on_sale     the share of quantity q sold on sale
        revenue_on_sale   the share of p q
        paid_discount     1 − Σ p q / Σ r q: what shoppers saved on what they bought

    The last three need quantities. A calendar coarser than the data's own hides which units sold on
    sale, so it gives only the last. `regular` comes from `regular_prices`, and the other arguments
    are as in `price_facts`.
    """
    require(regular, "regular_price", "on_sale")
    index = index_series(regular)
    price, usual, sale = (index.values(name) for name in ("price", "regular_price", "on_sale"))
    discount = 1 - price / usual
    # Each fact is one sum over another.
    ratios = {
        "times_on_sale": (sale, None),
        "depth": (sale * discount, sale),
        "posted_discount": (discount, None),
    }
    if "quantity" in regular and regular["quantity"].notna().any():
        units = np.nan_to_num(index.values("quantity"))
        if "unit_value" not in regular:
            ratios["units_on_sale"] = sale * units, units
            ratios["revenue_on_sale"] = sale * price * units, price * units
        ratios["paid_discount"] = np.nan_to_num(usual - index.paid()) * units, usual * units
    if every == "auto":
        every = usual_period(index.calendar, len(index.times))
    cells = Cells(row_labels(index, by, every))
    sides = [cells.tally({name: pair[side] for name, pair in ratios.items()}) for side in (0, 1)]
    tally = pd.concat(sides, axis=1, keys=["above", "below"])
    scales = {name: signed if name.endswith("discount") else share for name in ratios}
    table = summarise([tally], lambda x: x["above"] / x["below"], scales if intervals else None)
    when = f" in each {Calendar.named(every).noun}" if every else ""
    title = f"Sales{when}{', with 95% intervals' if intervals else ''}."
    result = described(
        table, regular, title, ON_SALE, notes=(method_note(regular, averaged=False),)
    )
    return result.with_curves(CURVES) if every else result.but(across=None if by else "series")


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
    require(lines, *LINE_COLUMNS, *names)
    if lines["date"].dtype.kind not in "iuM":
        raise InputError("date must hold dates or day numbers. Use st.choice.read_purchases.")
    rows = _split_lines(
        lines.filter([*LINE_COLUMNS, "category"]).reset_index(drop=True), min_coverage
    )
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
    result = described(table, lines, title, SAVINGS, notes=(note,))
    return result.with_curves({name: [name] for name in parts}) if every else result


@cached
def _split_lines(lines: pd.DataFrame, min_coverage: float) -> pd.DataFrame:
    """Each counted line's parts, its `value` at posted prices and its `share` of all spending."""
    bought = lines.dropna(subset=LINE_COLUMNS).query("quantity > 0 and amount > 0")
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


@checked
def demand(
    regular: pd.DataFrame,
    *,
    after: NonNegativeInt = 2,
    seed: p.Seed = 0,
    fact_draws: p.FactDraws = 500,
) -> Result:
    """How quantity goes with the regular price, with a discount, and with a sale just past.

        log E qᵢₜ = aᵢ + bₜ + β log rᵢₜ + γ log(pᵢₜ / rᵢₜ) + Σₖ δₖ (a sale ended k steps ago)

    for posted p, regular r, series i and k = 1 … `after`. Poisson pseudo-likelihood fits it, so a
    time with no units counts. The rows `regular_price` (β) and `discount` (γ) are elasticities.
    `after_1` and so on (δ) are negative if there is a dip. `change` is what each means for units.
    A term that does not vary has no row.

    These are associations, not demand curves. Sales come with displays and advertising, and prices
    are set with an eye on demand. `regular` comes from `regular_prices`. `seed` has no effect.
    """
    require(regular, "regular_price", "on_sale", "quantity")
    found = find_changes(regular)
    index, units = found.index, found.index.values("quantity")
    usual = logs(index.values("regular_price"))
    since_sale = run_lengths(index.values("on_sale") == 0)
    terms = {"regular_price": usual, "discount": logs(index.paid()) - usual}
    terms |= {f"after_{k}": since_sale == k for k in range(1, after + 1)}

    hidden = _lack_zero_rows(index, units)
    usable = (run_lengths(found.paired) >= after) & np.isfinite(usual) & (units >= 0) & ~hidden
    for group in index.series, index.step:  # an effect alone explains a group that sells nothing
        usable &= np.bincount(group, usable & (units > 0))[group] > 0
    rows = np.flatnonzero(usable)
    (series, sellers), (time, times) = (pd.factorize(x[rows]) for x in (index.series, index.step))
    if len(rows) <= len(sellers) + len(times) + len(terms):
        raise NotEnoughData("Too few series are sold at the same times to estimate demand.")

    x = less_effects([term[rows] for term in terms.values()], series, time, np.ones(len(rows)))
    varies = x.std(axis=1) > 1e-6
    x, names = x[varies], pd.Index(terms)[varies]
    if not varies.any() or np.linalg.matrix_rank(x @ x.T) < len(names):
        raise NotEnoughData("Prices vary too little, within series and times, to estimate demand.")
    x, y = poisson(series, time, x, units[rows])
    tally, solve = least_squares(index, rows, dict(zip(names, x, strict=True)), {"units": y})
    table = overall([tally], solve).loc["units"].rename_axis("term")
    change = np.expm1(table.mul(np.where(names.str.startswith("after"), 1, np.log(0.9)), axis=0))
    table["change"] = change["estimate"]
    table[["change_low", "change_high"]] = np.sort(change[["low", "high"]])

    notes = [STEP, method_note(regular, averaged=False)]
    if left_out := hidden[index.offsets[:-1]].sum():
        notes.append(f"Left out: {left_out:,} slow series with no row when nothing sold.")
    labels = {f"after_{k}": f"{{Unit}} {k} after a sale, δ" for k in range(1, after + 1)}
    title = "How quantities go with prices, with 95% intervals."
    return described(table, regular, title, {**TERMS, **labels}, notes=tuple(notes))


def _lack_zero_rows(index: SeriesIndex, units: np.ndarray) -> np.ndarray:
    """The rows of slow sellers, if the data lack the times at which those sold nothing.

    Till data do, and the price at such a time is lost too. For Poisson counts, however mixed, an
    elasticity then shrinks by the share of the remaining times that have a single unit.
    """
    series, sold = index.series, pd.Series(units).where(units > 0)
    in_smallest = sold / sold.groupby(series).transform("min")  # a unit may be 64 ounces
    is_count = ~((in_smallest - in_smallest.round()).abs() > 1e-6).groupby(series).transform("any")
    slow = (is_count & ((in_smallest == 1).groupby(series).transform("mean") > SLOW)).to_numpy()
    gaps = (~index.follows & (np.diff(series, prepend=-1) == 0)) | np.isnan(units)
    hidden = slow & (gaps[slow].sum() > 10 * (units[slow] == 0).sum())  # far more gaps than zeros
    if sold[hidden].sum() > sold.sum() / 2:
        raise NotEnoughData(
            "Most series sell so few units that a missing row may be a time with none, which would "
            "bias an elasticity. Add those rows, with the shelf price and a quantity of 0, or set "
            "pool_stores=true."
        )
    return hidden
