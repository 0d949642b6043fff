"""The Complete Journey households (84.51°) as a panel of trips."""

import pandas as pd

from stickiness.files.sources import input_files
from stickiness.files.trips.reading import read_trips


def complete_journey() -> pd.DataFrame:
    """The households with demographics, and their own stores, from April to December 2017."""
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
    return read_trips([transactions, products, households], choice_sets="own")
