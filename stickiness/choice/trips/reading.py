"""Read a panel of trips, or build one from purchase lines, with any files that describe them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached_with
from stickiness.checks import checked
from stickiness.choice.trips.dating import counted_unit, with_dates, with_unit
from stickiness.choice.trips.geography import PLACE, nearest_outlets
from stickiness.choice.trips.households import one_row_each, with_traits
from stickiness.choice.trips.purchases import monthly_trips, valued
from stickiness.errors import InputError, notice, unknown
from stickiness.files.prices.roles.layouts import SPELLINGS as USUAL
from stickiness.files.prices.roles.layouts import layout_of
from stickiness.files.sources import Item, Source, items
from stickiness.files.tables.headers import NoHeader, plain
from stickiness.files.tables.named import read_table
from stickiness.panel.trips import REQUIRED, check_trips, refuse
from stickiness.parameters import Parameters

SPELLINGS = {
    "household": "household household_id household_key household_code household_cd hh_id hhid hh "
    "panelist_id panid customer_id customer shopper_id shopper",
    "time": f"time month year_month period date week {USUAL['time']} {USUAL['month']} "
    f"{USUAL['week']} {USUAL['quarter']}",
    "year": f"{USUAL['year']} panel_year",
    "store": f"{USUAL['store']} {USUAL['chain']}",
    "trips": "trips trip_count n_trips num_trips visits n_visits count",
    "price": f"{USUAL['price']} price_index basket_price",
    "regular_price": "regular_price",
    "distance": "distance dist distance_km distance_miles",
    "spending": "spending spend spent expenditure amount total_spent",
    "date": "date purchase_date transaction_date transaction_timestamp timestamp datetime day time",
    "chain": f"{USUAL['chain']} {USUAL['store']}",
    "basket": "basket basket_id trip_id transaction_id receipt_id receipt order_id",
    "product": USUAL["product"],
    "quantity": USUAL["quantity"],
    "amount": f"{USUAL['revenue']} spending",
    "discount": "",  # added back for the regular price, if the user names it
    "coupon": "",  # added back for the posted price, likewise
    "category": USUAL["category"],
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
}
NUMBERS = "year trips price regular_price distance spending quantity amount discount coupon"
BOUGHT = "quantity amount price regular_price discount coupon category"
MONEY = ["amount", "price", "discount", "coupon"]
# What a vendor's layout has a formula for, and our name for that. Its revenue is at posted prices.
FROM_LAYOUTS = {
    "trip": "basket",
    "product": "product",
    "revenue": "shelf",
    "stated_regular": "regular_price",
}


class Kind(NamedTuple):
    required: str
    optional: str = ""
    rest: bool = False  # whether its other columns are kept


# A file is of the first kind whose required columns it has.
KINDS = {
    "panel": Kind(" ".join(REQUIRED), "regular_price distance spending year", rest=True),
    "lines": Kind("household date chain product", f"basket {BOUGHT}"),
    "baskets": Kind("basket household date chain"),
    "purchases": Kind("basket product", BOUGHT),
    "outlets": Kind("chain latitude longitude"),
    "products": Kind("product category", "date amount"),
    "households": Kind("household", "latitude longitude year", rest=True),
}


@checked
@cached_with(source=items)
def read_trips(
    source: Source,
    *,
    date_order: p.DateOrder = "auto",
    decimal: p.Decimal = "auto",
    encoding: p.Encoding = "auto",
    trip_columns: p.TripColumns = {},  # noqa: B006
    choice_sets: p.ChoiceSets = "auto",
    most_stores: p.MostStores = 6,
) -> pd.DataFrame:
    """A checked panel: one row a household, period and store in its choice set.

    `source` is files or frames: a panel (household, time, store, trips, price, and optionally
    distance, spending and other columns), or purchase lines. Beside them may come tables of
    households' traits and coordinates, outlets' coordinates, and products' categories.
    `attrs["notes"]` says what was left out, and `attrs["unit"]` is the step, if that is known.
    """
    settings = Parameters.among(locals())
    is_plain = not settings.model_dump(exclude_defaults=True)
    if isinstance(source, pd.DataFrame) and set(REQUIRED) <= set(source) and is_plain:
        return with_unit(check_trips(with_dates(source)))
    tables = _tables(source, settings)
    stores = [table["store"].dropna().unique() for table in tables.values() if "store" in table]
    _notice_twins(name for names in stores for name in names)

    distances = None
    homes = one_row_each(tables.get("households", pd.DataFrame({"household": []})))
    if "outlets" in tables:
        if not set(PLACE) <= set(homes):
            raise InputError("Outlets' coordinates need a table of households with theirs.")
        distances = nearest_outlets(homes, tables["outlets"])
    if "panel" in tables:
        trips = with_dates(tables["panel"]).drop(
            columns=["year", "index", "Unnamed: 0"], errors="ignore"
        )
        if distances is not None and "distance" not in trips:
            trips = trips.join(distances, on=["household", "store"])
    else:
        trips = monthly_trips(_lines(tables), distances, settings)
    if "households" in tables:
        trips = with_traits(trips, homes)
    return with_unit(check_trips(trips))


@checked
def read_purchases(
    source: Source,
    *,
    date_order: p.DateOrder = "auto",
    decimal: p.Decimal = "auto",
    encoding: p.Encoding = "auto",
    trip_columns: p.TripColumns = {},  # noqa: B006
) -> pd.DataFrame:
    """The lines from which `read_trips` counts trips, with the traits of any table of households.

    `amount` is what was paid, `shelf` its posted value and `regular` that without discounts.
    """
    tables = _tables(source, Parameters.among(locals()))
    if "panel" in tables:
        raise InputError("These files hold a panel of trips, and no purchase lines.")
    lines = valued(_lines(tables))
    return (
        with_traits(lines, one_row_each(tables["households"])) if "households" in tables else lines
    )


def _spellings(own: Mapping[str, str]) -> dict[str, list[str]]:
    spellings = {name: theirs.split() for name, theirs in SPELLINGS.items()}
    for name, theirs in own.items():
        if name not in spellings:
            raise unknown("column", name, spellings)
        for alike in {"store": ["store", "chain"], "time": ["time", "date"]}.get(name, [name]):
            spellings[alike].insert(0, theirs)
    return spellings


def _tables(source: Source, settings: Parameters) -> dict[str, pd.DataFrame]:
    """Every file, joined end to end with the others of its kind."""
    found, faults = defaultdict(list), []
    for item in items(source):
        misses = []
        for name, kind in KINDS.items():
            try:
                table = _read(item, kind, settings)
            except NoHeader as miss:
                misses.append(miss)
            else:
                found[name].append(table)
                break
        else:
            raise _not_trips(misses[0])
        faults += misses[:1]
    if not {"panel", "lines", "baskets", "purchases"} & set(found):
        raise _not_trips(faults[0])
    if any({"date", "amount"} <= set(table) for table in found.get("products", [])):
        raise InputError("Some purchase lines have no household or store. Name it in trip_columns.")
    if "panel" in found and {"lines", "baskets", "purchases"} & set(found):
        raise InputError("Give a panel of trips or purchase lines, not both.")
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def _read(item: Item, kind: Kind, settings: Parameters) -> pd.DataFrame:
    spellings = _spellings(settings.trip_columns)
    names = f"{kind.required} {kind.optional}".split()
    columns = {name: spellings[name] for name in names if spellings[name]}

    def derived(header: list[str]) -> dict[str, str]:
        if "time" in columns:
            unit = counted_unit(header, columns["time"])
            return {"calendar": f"'{unit}'"} if unit else {}
        formulas = layout_of(header).located(header) if "basket" in columns else {}
        named = {*settings.trip_columns}
        named |= {"shelf", "regular_price"} if named & {*MONEY} else set()
        ours = {FROM_LAYOUTS[x]: formulas[x] for x in FROM_LAYOUTS if x in formulas}
        return {name: formula for name, formula in ours.items() if name not in named}

    table = read_table(
        item,
        columns,
        numbers=[*NUMBERS.split(), *PLACE],
        dates={"time", "date"} & set(columns),
        optional=set(columns) - set(kind.required.split()),
        rest=kind.rest,
        derived=derived,
        **settings.taken_by(read_table),
    )
    return table.rename(columns={"chain": "store"} if "chain" in columns else {})


def _notice_twins(stores: Iterable[str]) -> None:
    """Say if two stores' names differ only in case, punctuation or the encoding of a letter."""
    spellings: dict[str, str] = {}
    for name in stores:
        first = spellings.setdefault(plain(unicodedata.normalize("NFKC", name)), name)
        if first != name and not first[:1].isdigit():
            notice(
                f"{first!r} and {name!r} count as two stores. If they are one, spell it one way."
            )
            break


def _not_trips(miss: NoHeader) -> InputError:
    return InputError(
        f"{miss} A panel needs {', '.join(REQUIRED)}; purchase lines need household, date, store, "
        "product, and amount or price. Give other names in `trip_columns`."
    )


def _lines(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """All purchase lines, with their categories. Homescan keeps baskets and contents apart."""
    parts = [tables["lines"]] if "lines" in tables else []
    if ("baskets" in tables) != ("purchases" in tables):
        raise InputError(
            "Give the file of trips (basket, household, date, store) together with the file of "
            "their purchases (basket, product, quantity, amount)."
        )
    if "baskets" in tables:
        baskets = tables["baskets"].drop_duplicates("basket")
        known = tables["purchases"]["basket"].isin(baskets["basket"])
        refuse(~known, "A purchase's trip is in no file of trips", "Give that file too.")
        parts.append(baskets.merge(tables["purchases"], how="left", on="basket"))
    lines = pd.concat(parts, ignore_index=True)
    if "products" in tables:
        categories = tables["products"].drop_duplicates("product").set_index("product")["category"]
        codes, products = lines["product"].factorize()
        bare = products.str.replace(f"{chr(31)}.*", "", regex=True)  # without the version
        lines["category"] = pd.Series(bare.map(categories)).reindex(codes).array
    return lines
