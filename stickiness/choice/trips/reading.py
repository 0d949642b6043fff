"""Read a panel of trips, or build one from purchase lines, with any files that describe them."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached_with
from stickiness.checks import checked
from stickiness.choice.trips.geography import PLACE, nearest_outlets
from stickiness.choice.trips.households import one_row_each, with_traits
from stickiness.choice.trips.purchases import monthly_trips, valued
from stickiness.errors import InputError, unknown
from stickiness.files.anonymous import Aliases, numbered
from stickiness.files.prices.layouts import SPELLINGS as USUAL
from stickiness.files.prices.layouts import layout_of
from stickiness.files.prices.steps import Dates
from stickiness.files.sources import Source, items
from stickiness.files.tables.dates import BadTime, read_times
from stickiness.files.tables.headers import counted_by, listing, notice_twins, position
from stickiness.files.tables.named import read_tables
from stickiness.files.tables.spellings import TOTAL
from stickiness.panel.calendars import Calendar, stated_unit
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
    "chain": f"{USUAL['chain']} {USUAL['store']}",  # a purchase's store, unless it has a chain
    "basket": "basket basket_id trip_code_uc trip_id transaction_id receipt_id receipt order_id",
    "product": USUAL["product"],
    "quantity": USUAL["quantity"],
    "amount": f"{USUAL['revenue']} spending",
    "discount": "",  # added back for the regular price, if the user names it
    "coupon": "",  # added back for the posted price, likewise
    "category": USUAL["category"],
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
}
TYPES = dict.fromkeys(["household", "store", "chain", "basket", "product", "category"], "text")
TYPES |= dict.fromkeys(["time", "date"], "time")  # the others are numbers
BOUGHT = "quantity amount price regular_price discount coupon category"
MONEY = ["amount", "price", "discount", "coupon"]
# What a vendor's layout has a formula for, and our name for that. Its revenue is at posted prices.
FROM_LAYOUTS = {"product": "product", "revenue": "shelf", "stated_regular": "regular_price"}

# The columns that each kind of table needs, and those that it may have. The first that fits counts.
KINDS = {
    "panel": (" ".join(REQUIRED), "regular_price distance spending year"),
    "lines": ("household date chain product", f"basket {BOUGHT}"),
    "baskets": ("basket household date chain", ""),
    "purchases": ("basket product", BOUGHT),
    "outlets": ("chain latitude longitude", ""),
    "products": ("product category", "date amount"),
    "households": ("household", "latitude longitude year"),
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
    notice_twins(name for names in stores for name in names)

    distances = None
    homes = one_row_each(tables.get("households", pd.DataFrame({"household": []})))
    if "outlets" in tables:
        if not set(PLACE) <= set(homes):
            raise InputError("Outlets' coordinates need a table of households with theirs.")
        distances = nearest_outlets(homes, tables["outlets"])
    if "panel" in tables:
        trips = with_dates(tables["panel"])
        trips = trips.drop(columns=["year", "index", "Unnamed: 0"], errors="ignore")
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
    homes = tables.get("households")
    return lines if homes is None else with_traits(lines, one_row_each(homes))


def _tables(source: Source, settings: Parameters) -> dict[str, pd.DataFrame]:
    """Every table, joined end to end with the others of its kind."""
    spellings = {name: theirs.split() for name, theirs in SPELLINGS.items()}
    for name, theirs in settings.trip_columns.items():
        if name not in spellings:
            raise unknown("column", name, spellings)
        for alike in {"store": ["store", "chain"], "time": ["time", "date"]}.get(name, [name]):
            spellings[alike].insert(0, theirs)
    found, wanted = defaultdict(list), partial(_formulas, spellings, {*settings.trip_columns})
    tables = read_tables(source, wanted, settings)
    for theirs in filter(None, settings.trip_columns.values()):
        if all(position(table.header, [theirs]) is None for table, _ in tables):
            raise unknown("column", theirs, (x for table, _ in tables for x in table.header))
    for table, rows in tables:
        kind = _kind(table.header, spellings)
        is_total = rows.select_dtypes("str").apply(lambda x: x.str.fullmatch(f"{TOTAL}:?"))
        required = KINDS[kind][0].split()
        rows = rows[~(is_total.any(axis=1) & rows[required].isna().any(axis=1))]
        found[kind].append(rows.rename(columns={"chain": "store"} if "chain" in required else {}))
    if not {"panel", "lines", "baskets", "purchases"} & set(found):
        raise InputError(f"{tables[0][0].label}: {_not_trips(tables[0][0].header, spellings)}")
    if any({"date", "amount"} <= set(table) for table in found.get("products", [])):
        raise InputError("Some purchase lines have no household or store. Name it in trip_columns.")
    if "panel" in found and {"lines", "baskets", "purchases"} & set(found):
        raise InputError("Give a panel of trips or purchase lines, not both.")
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def _kind(header: list[str], spellings: dict[str, list[str]]) -> str:
    for kind, (required, _) in KINDS.items():
        if all(position(header, spellings[name]) is not None for name in required.split()):
            return kind
    raise InputError(_not_trips(header, spellings))


def _formulas(
    spellings: dict[str, list[str]], named: set[str], header: list[str]
) -> dict[str, str]:
    """The columns of a table's kind, by name or by its vendor's layout; and any traits."""
    kind = _kind(header, spellings)
    places = {name: position(header, spellings[name]) for name in " ".join(KINDS[kind]).split()}
    found = {name: i for name, i in places.items() if i is not None}
    formulas = {name: f"{{{i}:{TYPES.get(name, 'number')}}}" for name, i in found.items()}
    if kind in ("panel", "households"):
        rest = [i for i, x in enumerate(header) if x and x not in found and i not in found.values()]
        formulas |= {header[i]: f"{{{i}:any}}" for i in rest}
    if kind == "panel" and (unit := counted_by(header[found["time"]])):
        formulas.setdefault("calendar", f"'{unit}'")
    if "basket" in places:
        named = named | {"shelf", "regular_price"} if named & {*MONEY} else named
        given = layout_of(header).located(header)
        formulas |= {y: given[x] for x, y in FROM_LAYOUTS.items() if x in given and y not in named}
    return formulas


def _not_trips(header: list[str], spellings: dict[str, list[str]]) -> str:
    missing = " or ".join(x for x in REQUIRED if position(header, spellings[x]) is None)
    return (
        f"found no column for {missing} among {listing(header)}. Purchase lines need household, "
        "date, store, product, and amount or price. Give other names in `trip_columns`."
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
        listed = pd.Series(bare.map(categories)).reindex(codes).set_axis(lines.index)
        lines["category"] = listed.fillna(lines["category"]) if "category" in lines else listed
    return lines


def with_dates(trips: pd.DataFrame) -> pd.DataFrame:
    """A panel whose times, such as Jan 2004 or month 1 of a `year`, are dates. Labels stay so."""
    time, in_years = trips["time"], "year" in trips
    if trips.columns.has_duplicates or time.dtype.kind in ("M" if in_years else "Miuf"):
        return trips
    stamps, clock = time.astype("str"), ""
    if isinstance(time.dtype, pd.PeriodDtype):
        return trips.assign(time=time.dt.start_time)
    if time.dtype.kind in "iuf":  # if their length is unclear, such periods become 2024001
        years, clock = pd.to_numeric(trips["year"], errors="coerce"), stated_unit(trips) or ""
        stamps, time = years.astype("str") + "###" + stamps, 1000 * years + time
    with suppress(BadTime):
        time = read_times(stamps.dropna().unique(), clock, "auto").reindex(stamps).array
    return trips.assign(time=time)


def with_unit(trips: pd.DataFrame) -> pd.DataFrame:
    """A checked panel with its step in `attrs["unit"]`, if that is known.

    Dates show their own step. Numbers need a column `calendar` to say what they count.
    """
    dated = trips["time"].dtype.kind == "M"
    trips = trips.drop(columns=["calendar"] if dated else [], errors="ignore")
    trips.attrs.pop("unit", None)
    if dated and trips["time"].nunique() > 1:
        months = trips.drop_duplicates(["household", "time"])
        days = months["time"].dt.tz_localize(None).dt.normalize()
        seen = pd.DataFrame({"series": months["household"].factorize()[0], "day": days})
        trips.attrs["unit"] = Dates(seen.drop_duplicates()).own_step().calendar.unit
    elif unit := stated_unit(trips):
        trips.attrs["unit"] = Calendar.named(unit).unit
    return trips


def anonymise_trips(trips: pd.DataFrame) -> tuple[pd.DataFrame, Aliases]:
    """Number the households, the stores and every trait in words. Also give the stores' aliases."""
    described = trips.drop(columns=["time", "calendar"], errors="ignore")
    words = described.select_dtypes(exclude=["number", "bool"])
    prefixes = dict.fromkeys(words, "Group ") | {"household": "Household ", "store": "Store "}
    hidden, aliases = numbered(trips, prefixes, trips[["household", "store", "time", "trips"]])
    hidden.attrs["anonymised"] = True
    return hidden, aliases["store"]
