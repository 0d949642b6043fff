"""Tables of households: one row each, with traits that can be used as they stand."""

import pandas as pd

from stickiness.choice.trips.geography import PLACE
from stickiness.errors import InputError
from stickiness.files.tables.headers import plain, position
from stickiness.panel.trips import note, refuse

HOMESCAN = "projection_factor"  # the survey weight, which gives NielsenIQ's panelists away
# Traits of Burda, Harding and Hausman (2012): the column that each comes from, and its codes there.
HOMESCAN_TRAITS = {
    "single": ("household_size", [1]),
    "children": ("age_and_presence_of_children", range(1, 9)),
    "non_white": ("race", [2, 3, 4]),
    "hispanic": ("hispanic_origin", [1]),
    "middle_income": ("household_income", range(14, 20)),  # $25,000 to $49,999
    "high_income": ("household_income", range(20, 31)),
}


def one_row_each(homes: pd.DataFrame) -> pd.DataFrame:
    """Traits are fixed in the model, so a household with a row a year keeps its first."""
    keys = ["household", "year"] if "year" in homes else ["household"]
    refuse(homes.duplicated(keys), "The table of households repeats one", "Keep one row.")
    if position(list(homes), [HOMESCAN]) is not None:
        homes = _decoded(homes)
    first = homes.sort_values(keys).drop_duplicates("household")
    note(first, len(homes) - len(first), "Later years of households' traits, left out")
    return first.drop(columns=keys[1:])


def with_traits(trips: pd.DataFrame, homes: pd.DataFrame) -> pd.DataFrame:
    known = trips["household"].isin(homes["household"])
    if not known.any():
        raise InputError("The table of households has none of the households that make the trips.")
    new = homes.set_index("household").drop(columns=[*trips, *PLACE], errors="ignore")
    joined = trips[known].join(new, on="household")
    joined.attrs = {"notes": [*trips.attrs.get("notes", []), *homes.attrs.get("notes", [])]}
    note(joined, trips.loc[~known, "household"].nunique(), "Households without traits, left out")
    return joined


def _decoded(homes: pd.DataFrame) -> pd.DataFrame:
    """Indicators in place of Homescan's codes. Its names of places are no traits, and go."""
    names = {plain(name): name for name in homes}
    found = {
        trait: (names[plain(column)], codes)
        for trait, (column, codes) in HOMESCAN_TRAITS.items()
        if plain(column) in names
    }
    traits = {trait: homes[name].isin(codes).astype(int) for trait, (name, codes) in found.items()}
    coded = [name for name, _ in found.values()]
    numbers = homes.drop(columns=coded).select_dtypes("number")
    return pd.concat([homes["household"], pd.DataFrame(traits), numbers], axis=1)
