"""What a panel of trips must satisfy: one row a household, period and store in its choice set."""

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.calendars import Calendar

MOST_TRIPS = 1000  # a household's, in a period
KEYS = ["household", "time", "store"]
REQUIRED = [*KEYS, "trips", "price"]
MEASURES = ["trips", "price", "regular_price", "distance", "spending"]
KNOWN = [*KEYS, *MEASURES, "calendar"]


def check_trips(trips: pd.DataFrame) -> pd.DataFrame:
    """The panel in order, with text identifiers and numeric values, or an error with the remedy."""
    if not isinstance(trips, pd.DataFrame):
        raise InputError("Give the trips as a DataFrame. choice.read_trips reads one from files.")
    if missing := [name for name in REQUIRED if name not in trips]:
        raise InputError(
            f"The trips have no column {', '.join(missing)}. They need {', '.join(REQUIRED)}; "
            "choice.read_trips accepts other names, and purchase lines."
        )
    if trips.columns.has_duplicates:
        raise InputError("Two columns of the trips have one name. Rename or drop one.")
    if trips.empty:
        raise InputError("The trips have no rows.")
    for key in KEYS:
        refuse(trips[key].isna(), f"{key} is missing", "Fill it in or drop those rows.")
    trips = trips.astype({"household": str, "store": str})
    trips = trips.assign(**{name: numbers(trips, name) for name in MEASURES if name in trips})

    count = trips["trips"]
    refuse(count.isna(), "trips is missing", "Write 0 for a store that was not visited.")
    refuse(count < 0, "trips is negative", "Count visits, and leave returns out.")
    refuse(count % 1 != 0, "trips is not a whole number", "Give counts, not shares or averages.")
    for name in trips.columns.intersection(["price", "regular_price", "distance"]):
        remedy = f"Every store in a choice set needs a {name}, visited or not: fill it in."
        refuse(trips[name].isna(), f"{name} is missing", remedy)
        refuse(trips[name] <= 0, f"{name} is not above zero", "Give its level, not its logarithm.")
    if "spending" in trips:
        trips["spending"] = trips["spending"].mask(trips["spending"].isna() & (count == 0), 0)
        refuse(~(trips["spending"] >= 0), "spending is missing or negative", "Mend or drop it.")
    refuse(trips.duplicated(KEYS), "A household, time and store repeat", "Add their trips up.")
    too_many = trips.groupby(KEYS[:2])["trips"].transform("sum") > MOST_TRIPS
    fault = f"A household makes over {MOST_TRIPS:,} trips in one period"
    refuse(too_many, fault, "Use shorter periods, or drop that household.")
    return trips.astype({"trips": int}).sort_values(KEYS, ignore_index=True)


def check_estimable(trips: pd.DataFrame) -> None:
    """Refuse a valid panel that cannot support the model."""
    for key in ("household", "store"):
        if trips[key].nunique() < 2:
            raise InputError(f"The model needs at least two {key}s; the trips have one.")
    visits = trips.groupby("store")["trips"].sum()
    if len(idle := visits.index[visits == 0]):
        raise InputError(
            f"Nobody visits store {', '.join(map(repr, idle[:5]))}, so its effect cannot be "
            "estimated. Drop its rows, or merge it with another store."
        )
    if _lacks_zeros(trips):
        raise InputError(
            "The trips list visited stores only, or nearly, which would bias every estimate. Add a "
            "row with 0 trips, and its price, for each store that a household passed over."
        )


def _lacks_zeros(trips: pd.DataFrame) -> bool:
    """Whether rows are missing, and there are too few zeros for them to be stores out of reach.

    A gap is a store that others could choose in that period. Either zeros are rare beside the gaps
    at households' own stores, or they are well short of f₁² / 2f₂. With f_y the number of rows with
    y trips, that is the least that any mixture of Poisson counts expects.
    """
    household, time, store = (trips[key].factorize()[0] for key in KEYS)
    months = np.unique(household.astype(np.int64) * (time.max() + 1) + time)
    who, when = np.divmod(months, time.max() + 1)
    trading = np.zeros((time.max() + 1, store.max() + 1), bool)
    own = np.zeros((household.max() + 1, store.max() + 1), bool)
    trading[time, store] = own[household, store] = True
    gaps = trading[when].sum() - len(trips)
    own_gaps = np.sum(trading[when] & own[who]) - len(trips)
    zeros, ones, twos = np.bincount(trips["trips"], minlength=3)[:3]
    least = min(gaps, ones, ones**2 / (2 * twos + 2))
    return zeros < own_gaps / 20 or zeros < least / 2 - np.sqrt(least)


def period_of(trips: pd.DataFrame) -> str:
    """The panel's step in prose, such as "week"; or "period" if that is unknown."""
    return Calendar.named(trips.attrs["unit"]).noun if "unit" in trips.attrs else "period"


def numbers(trips: pd.DataFrame, name: str) -> pd.Series:
    """A column as floats, with gaps left as they are."""
    values = pd.to_numeric(trips[name], errors="coerce").astype(float)
    refuse(trips[name].notna() & ~np.isfinite(values), f"{name} is not a number", "Mend it.")
    return values


def refuse(wrong: pd.Series, fault: str, remedy: str) -> None:
    if wrong.any():
        count, first = int(wrong.sum()), int(wrong.argmax()) + 1
        where = f"row {first:,}" if count == 1 else f"{count:,} rows, the first being row {first:,}"
        raise InputError(f"{fault} in {where} of the data. {remedy}")


def note(trips: pd.DataFrame, count: int, what: str) -> None:
    """Record on the panel how many of something its making left out or filled in."""
    if count:
        trips.attrs["notes"] = [*trips.attrs.get("notes", []), f"{what}: {count:,}."]
