"""Trips with numbers in place of names."""

import pandas as pd

from stickiness.files.anonymous import Aliases, numbered


def anonymise_trips(trips: pd.DataFrame) -> tuple[pd.DataFrame, Aliases]:
    """Number the households, the stores and every trait in words. Also give the stores' aliases."""
    described = trips.drop(columns=["time", "calendar"], errors="ignore")
    words = described.select_dtypes(exclude=["number", "bool"])
    prefixes = dict.fromkeys(words, "Group ") | {"household": "Household ", "store": "Store "}
    hidden, aliases = numbered(trips, prefixes, trips[["household", "store", "time", "trips"]])
    hidden.attrs["anonymised"] = True
    return hidden, aliases["store"]
