"""The example panels of trips. data/README.md has their sources and terms."""

import numpy as np
import pandas as pd

from stickiness.book import BOOK
from stickiness.choice.trips.reading import read_trips
from stickiness.errors import InputError
from stickiness.files.sources import EXAMPLES, input_files


def complete_journey() -> pd.DataFrame:
    """84.51°'s households with demographics, and their own stores, from April to December 2017."""
    transactions, products = input_files("complete-journey")
    people = pd.read_parquet(products.with_name("demographics.parquet"))
    thousands = people["income"].str.extract(r"(\d+)")[0].astype(int)
    traits = {
        "single": people["household_size"] == "1",
        "children": people["kids_count"] != "0",
        "middle_age": people["age"].isin(["45-54", "55-64"]),
        "high_age": people["age"] == "65+",
        "middle_income": thousands.between(25, 49),
        "high_income": thousands >= 50,
    }
    households = pd.DataFrame(traits, dtype=int).assign(household=people["household_id"])
    trips = read_trips([transactions, products, households], choice_sets="own")
    trips.attrs["source"] = EXAMPLES["complete-journey"]
    return trips


def margarine(brands: int = 10, fewest_purchases: int = 1) -> pd.DataFrame:
    """Real purchases of margarine (Allenby and Rossi 1991), for `likelihood="choice"`.

    A store is one of the best-selling `brands`, and a time is one of a household's purchases of
    those. A price is relative to the brand's usual one, its geometric mean. Otherwise loyalty to
    the dearest brand could pass for a love of high prices.
    """
    rows = pd.read_parquet(BOOK / "data" / "margarine.parquet")
    rows["price"] /= np.exp(np.log(rows["price"]).groupby(rows["store"]).transform("mean"))
    best = rows.groupby("store")["trips"].sum().sort_values(ascending=False).index[:brands]
    rows = rows[rows["store"].isin(best)]
    rows = rows[rows.groupby(["household", "time"])["trips"].transform("sum") > 0]
    rows = rows[rows.groupby("household")["trips"].transform("sum") >= fewest_purchases]
    if brands < 2 or rows.empty:
        raise InputError("Ask for at least 2 brands, and no more purchases than households make.")
    trips = read_trips(rows)
    trips.attrs["source"] = "margarine purchases (Allenby and Rossi 1991)"
    return trips
