"""Read a panel of trips, or build one from purchase lines, with any files that describe them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.files.prices.layouts import SPELLINGS as USUAL
from stickiness.files.sources import Item, Source, items
from stickiness.files.tables.headers import NoHeader
from stickiness.files.tables.named import read_table
from stickiness.files.trips.geography import PLACE, nearest_outlets
from stickiness.files.trips.options import TripOptions
from stickiness.files.trips.purchases import monthly_trips
from stickiness.panel.trips import REQUIRED, check_trips, note, refuse

SPELLINGS = {
    "household": "household household_id household_key household_code household_cd hh_id hhid hh "
    "panelist_id panid customer_id customer shopper_id shopper",
    "time": "time month year_month period date week",
    "year": "year",
    "store": f"{USUAL['store']} {USUAL['chain']}",
    "trips": "trips trip_count n_trips num_trips visits n_visits count",
    "price": f"{USUAL['price']} price_index basket_price",
    "distance": "distance dist distance_km distance_miles",
    "spending": "spending spend spent expenditure",
    "date": "date purchase_date transaction_date transaction_timestamp timestamp datetime day time",
    "chain": f"{USUAL['chain']} {USUAL['store']}",
    "basket": "basket basket_id trip_code_uc trip_id transaction_id receipt_id receipt order_id",
    "product": USUAL["product"],
    "quantity": USUAL["quantity"],
    "amount": f"total_price_paid {USUAL['revenue']} spending",
    "discount": "retail_disc",
    "coupon": "coupon_match_disc",
    "category": USUAL["category"],
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
}
NUMBERS = "year trips price distance spending quantity amount discount coupon latitude longitude"
BOUGHT = "quantity amount price discount coupon category"


class Kind(NamedTuple):
    required: str
    optional: str = ""
    rest: bool = False  # whether its other columns are kept


# A file is of the first kind whose required columns it has.
KINDS = {
    "panel": Kind(" ".join(REQUIRED), "distance spending year", rest=True),
    "lines": Kind("household date chain product", f"basket {BOUGHT}"),
    "baskets": Kind("basket household date chain"),
    "purchases": Kind("basket product amount", BOUGHT),
    "outlets": Kind("chain latitude longitude"),
    "products": Kind("product category"),
    "households": Kind("household", "latitude longitude", rest=True),
}


def read_trips(source: Source, **options: Any) -> pd.DataFrame:
    """A checked panel: one row a household, month and store in its choice set.

    `source` is files or frames: a panel (household, time, store, trips, price, and optionally
    distance, spending and other columns), or purchase lines. Beside them may come tables of
    households' traits and coordinates, outlets' coordinates, and products' categories. `options`
    are those of `TripOptions` and `FileOptions`. `attrs["notes"]` says what was left out.
    """
    if isinstance(source, pd.DataFrame) and set(REQUIRED) <= set(source) and not options:
        return check_trips(source)
    ours = {name: options.pop(name) for name in TripOptions.model_fields if name in options}
    settings = TripOptions.parse(ours)
    tables = _tables(source, _spellings(settings.trip_columns), options)

    distances = None
    homes = tables.get("households", pd.DataFrame({"household": []}))
    refuse(homes["household"].duplicated(), "The table of households repeats one", "Keep one row.")
    if "outlets" in tables:
        if not set(PLACE) <= set(homes):
            raise InputError("Outlets' coordinates need a table of households with theirs.")
        distances = nearest_outlets(homes, tables["outlets"])
    if "panel" in tables:
        trips = _with_years(tables["panel"])
        if distances is not None and "distance" not in trips:
            trips = trips.join(distances, on=["household", "store"])
    else:
        trips = monthly_trips(_lines(tables), distances, settings)
    if "households" in tables:
        trips = _with_traits(trips, homes.drop(columns=PLACE, errors="ignore"))
    return check_trips(trips)


def _spellings(own: Mapping[str, str]) -> dict[str, list[str]]:
    spellings = {name: theirs.split() for name, theirs in SPELLINGS.items()}
    for name, theirs in own.items():
        if name not in spellings:
            raise unknown("column", name, spellings)
        for alike in {"store": ["store", "chain"], "time": ["time", "date"]}.get(name, [name]):
            spellings[alike].insert(0, theirs)
    return spellings


def _tables(
    source: Source, spellings: dict[str, list[str]], options: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    """Every file, joined end to end with the others of its kind."""
    found, faults = defaultdict(list), []

    def read(item: Item) -> None:
        misses = []
        for name, kind in KINDS.items():
            columns = {x: spellings[x] for x in f"{kind.required} {kind.optional}".split()}
            optional = set(columns) - set(kind.required.split())
            try:
                table = read_table(
                    item,
                    columns,
                    numbers=NUMBERS.split(),
                    dates={"time", "date"} & set(columns),
                    optional=optional,
                    rest=kind.rest,
                    **options,
                )
            except NoHeader as miss:
                misses.append(miss)
            else:
                faults.extend(misses[:1])
                pooled = {"chain": "store"} if "chain" in columns else {}
                return found[name].append(table.rename(columns=pooled))
        raise _not_trips(misses[0])

    for item in items(source):
        read(item)
    if not {"panel", "lines", "baskets", "purchases"} & set(found):
        raise _not_trips(faults[0])
    if "panel" in found and {"lines", "baskets", "purchases"} & set(found):
        raise InputError("Give a panel of trips or purchase lines, not both.")
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def _not_trips(miss: NoHeader) -> InputError:
    return InputError(
        f"{miss} A panel needs {', '.join(REQUIRED)}; purchase lines need household, date, store, "
        "product, and amount or price. Give other names in `trip_columns`."
    )


def _with_years(panel: pd.DataFrame) -> pd.DataFrame:
    """Months numbered within a year become 202401 and so on. A saved row index is no covariate."""
    if "year" in panel and pd.api.types.is_numeric_dtype(panel["time"]):
        panel = panel.assign(time=100 * panel["year"] + panel["time"])
    return panel.drop(columns=["year", "index", "Unnamed: 0"], errors="ignore")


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
        lines["category"] = lines["product"].map(categories)
    return lines


def _with_traits(trips: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    known = trips["household"].isin(traits["household"])
    if not known.any():
        raise InputError("The table of households has none of the households that make the trips.")
    new = traits.set_index("household").drop(columns=trips.columns, errors="ignore")
    joined = trips[known].join(new, on="household")
    joined.attrs = trips.attrs
    note(joined, trips.loc[~known, "household"].nunique(), "Households without traits, left out")
    return joined
