"""From purchase lines to trips by household, month and store, with each store's basket price."""

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.calendars import Calendar
from stickiness.panel.trips import KEYS, note, refuse
from stickiness.parameters import Parameters

OTHER = "Other stores"
OWN = ["1st store", "2nd store", "3rd store"]
FIRST_MONTHS = 3  # name a household's own stores, and are then set aside
WHOLE = 0.8  # the share of its days that the data must span for a month to count


def monthly_trips(
    lines: pd.DataFrame, distances: pd.Series | None, options: Parameters
) -> pd.DataFrame:
    """A household is in the panel from its first purchase to its last, and so is a store.

    A trip is a basket, or a day at a store if there are no baskets. The choice set is the busiest
    stores or, where those have under half of all trips, each household's own.
    """
    for key in ("household", "date", "store"):
        refuse(lines[key].isna(), f"{key} is missing", "Fill it in or drop those lines.")
    lines = valued(lines.assign(time=_months(lines["date"])))
    returns, cut = (lines["amount"] < 0) | (lines["quantity"] < 0), lines["time"].isna()
    lines = lines[~returns & ~cut]
    if lines["time"].nunique() < 2:
        raise InputError("Purchase lines must span two whole months, by date or by day number.")
    occasion = "basket" if "basket" in lines and lines["basket"].notna().all() else "date"
    visits = lines.groupby(KEYS).agg(trips=(occasion, "nunique"), spending=("amount", "sum"))
    visits = visits.reset_index().rename(columns={"store": "outlet"})

    ranking = visits.groupby("outlet")["trips"].sum().sort_values(ascending=False, kind="stable")
    busiest = ranking if len(ranking) <= options.most_stores else ranking[: options.most_stores - 1]
    scattered = options.choice_sets == "auto" and busiest.sum() < ranking.sum() / 2
    months = _months_active(visits, "household")
    relatives = price_relatives(lines)
    if scattered or options.choice_sets == "own":
        early = months.groupby("household").cumcount() < FIRST_MONTHS
        if early.all():
            raise InputError(f"Households' own stores need over {FIRST_MONTHS} months of data.")
        named, months, others = _own_stores(visits.merge(months[early])), months[~early], relatives
    else:
        stores = pd.DataFrame({"outlet": busiest.index, "store": busiest.index})
        named = months[["household"]].drop_duplicates().merge(stores, how="cross")
        others = relatives[~relatives["outlet"].isin(busiest.index)]
    rest = named[["household"]].drop_duplicates().assign(outlet=OTHER, store=OTHER)
    choice_sets = pd.concat([named, rest]).drop_duplicates(["household", "store"])
    if distances is not None:
        choice_sets["distance"] = _distances(choice_sets, distances)

    priced = [relatives[relatives["outlet"].isin(named["outlet"])], others.assign(outlet=OTHER)]
    visits = visits.merge(named, how="left").fillna({"store": OTHER})
    prices = basket_prices(pd.concat(priced))
    if relatives["discount"].any():
        undiscounted = pd.concat(priced).eval("relative = relative + discount")
        prices["regular_price"] = basket_prices(undiscounted)["price"]
    trips = months.merge(choice_sets).merge(prices, on=["outlet", "time"])
    totals = visits.groupby(KEYS)[["trips", "spending"]].sum()
    trips = trips.join(totals, on=KEYS).fillna({"trips": 0, "spending": 0})

    note(trips, lines["amount"].isna().sum(), "Lines with no amount, counted as trips only")
    note(trips, returns.sum(), "Lines of returns, left out")
    note(trips, (cut & ~returns).sum(), "Lines in an incomplete first or last month, left out")
    note(trips, trips.pop("guessed").sum(), "Rows priced at the store's usual level, with no sale")
    lost = len(visits.merge(months)) - len(visits.merge(trips[KEYS]))
    note(trips, lost, "Households' months at a store that had no prices yet, or any more, left out")
    if trips["time"].dtype.kind != "M":
        trips["calendar"] = Calendar(days=30).unit
    return trips.drop(columns="outlet")


def price_relatives(lines: pd.DataFrame) -> pd.DataFrame:
    """Each line's log price less its product's mean, its discount, and its category's spending."""
    sold = lines[(lines["shelf"] > 0) & (lines["quantity"] > 0) & lines["product"].notna()]
    if sold.empty:
        raise InputError("No purchase line has a product, and a price above zero.")
    product = sold["product"].factorize()[0]
    category = sold["category"].factorize()[0] if "category" in sold else product
    logs = np.log(sold["shelf"] / sold["quantity"])
    cells = pd.DataFrame({"outlet": sold["store"], "time": sold["time"], "category": category})
    return cells.assign(
        relative=logs - logs.groupby(product).transform("mean"),
        discount=np.log(sold["regular"] / sold["shelf"]).clip(lower=0).round(9),
        weight=sold["shelf"].groupby(category).transform("sum"),
    )


def basket_prices(relatives: pd.DataFrame) -> pd.DataFrame:
    """exp(Σ_k w_k r_k / Σ_k w_k) over the categories k that an outlet sold in a month.

    r is the mean log relative, and w the category's spending in all the data. A month with no sale
    takes the month's mean log index plus the outlet's usual gap from it.
    """
    cells = relatives.groupby(["outlet", "time", "category"])[["relative", "weight"]].mean()
    sums = cells.assign(relative=cells.prod(axis=1)).groupby(["outlet", "time"]).sum()
    seen = (sums["relative"] / sums["weight"]).rename("log").reset_index()
    prices = _months_active(seen, "outlet").merge(seen, how="left")
    level = prices.groupby("time")["log"].transform("mean").fillna(0)
    usual = level + (prices["log"] - level).groupby(prices["outlet"]).transform("mean")
    logs = prices.pop("log")
    return prices.assign(price=np.exp(logs.fillna(usual)), guessed=logs.isna())


def _months(dates: pd.Series) -> pd.Series:
    """Calendar months, or blocks of 30 numbered days. A month cut short by the data is missing."""
    if pd.api.types.is_numeric_dtype(dates):
        months = (dates - dates.min()) // 30 + 1
        return months.mask((months == months.max()) & ((np.ptp(dates) % 30) + 1 < WHOLE * 30))
    if not pd.api.types.is_datetime64_any_dtype(dates):
        raise InputError("Some purchases have dates and others day numbers. Use one kind.")
    months = dates.dt.to_period("M").dt.start_time
    first, last = dates.min(), dates.max()
    late = (months == months.min()) & (first.day - 1 > (1 - WHOLE) * first.days_in_month)
    early = (months == months.max()) & (last.day < WHOLE * last.days_in_month)
    return months.mask(late | early)


def valued(lines: pd.DataFrame) -> pd.DataFrame:
    """Add what was paid, and its value at the `shelf` and at the `regular` price."""
    quantity = lines.get("quantity", 1.0)
    if "amount" in lines:
        amount = lines["amount"]
    elif "shelf" in lines:
        amount = lines["shelf"]
    elif "price" in lines:
        amount = lines["price"] * quantity
    else:
        raise InputError("Purchase lines need a column of the amount paid, or of the unit price.")
    coupon, discount = (
        lines.filter([x]).abs().sum(axis=1).astype(float) for x in ("coupon", "discount")
    )
    shelf = lines["shelf"].fillna(amount) if "shelf" in lines else amount + coupon
    regular = shelf + discount
    if "regular_price" in lines:
        regular = (lines["regular_price"] * quantity).fillna(regular)
    return lines.assign(quantity=quantity, amount=amount, shelf=shelf, regular=regular)


def _months_active(rows: pd.DataFrame, key: str) -> pd.DataFrame:
    """Each month from the first to the last in which each `key` has a row."""
    spans = rows.groupby(key, as_index=False)["time"].agg(["min", "max"])
    grid = spans.merge(rows[["time"]].drop_duplicates().sort_values("time"), how="cross")
    return grid.loc[grid["time"].between(grid["min"], grid["max"]), [key, "time"]]


def _own_stores(visits: pd.DataFrame) -> pd.DataFrame:
    totals = visits.groupby(["household", "outlet"], as_index=False)[["trips", "spending"]].sum()
    totals = totals.sort_values(["trips", "spending"], ascending=False, kind="stable")
    totals["store"] = totals.groupby("household").cumcount().map(dict(enumerate(OWN)))
    return totals.dropna()[["household", "outlet", "store"]]


def _distances(choice_sets: pd.DataFrame, distances: pd.Series) -> np.ndarray:
    """To each named store, and to the nearest of the others."""
    pairs = pd.MultiIndex.from_frame(choice_sets[["household", "outlet"]])
    nearest_other = distances[~distances.index.isin(pairs)].groupby("household").min()
    elsewhere = choice_sets["household"].map(nearest_other)
    return np.where(choice_sets["outlet"] == OTHER, elsewhere, distances.reindex(pairs))
