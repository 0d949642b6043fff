"""Tables of households: their traits, and their distances from the stores."""

import numpy as np
import pandas as pd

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
PLACE = ["latitude", "longitude"]
EARTH = 6371.0088  # mean radius, km
NEAREST = 0.1  # km: a home and a store given one centroid are not at no distance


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


def arc_distance(homes: np.ndarray, outlets: np.ndarray) -> np.ndarray:
    """Great-circle km from each home to each outlet, by the haversine formula.

    Both have a row a place: latitude and longitude, in degrees.
    """
    for places in (homes, outlets):
        if not np.all(np.abs(places) <= [90, 180]):
            raise InputError("Every place needs a latitude within ±90 and a longitude within ±180.")
    start, end = np.radians(homes)[:, None], np.radians(outlets)
    halves = np.sin((end - start) / 2) ** 2
    chord = halves[..., 0] + np.cos(start[..., 0]) * np.cos(end[:, 0]) * halves[..., 1]
    return 2 * EARTH * np.arcsin(np.sqrt(np.minimum(chord, 1)))


def nearest_outlets(homes: pd.DataFrame, outlets: pd.DataFrame) -> pd.Series:
    """Km from each `household` to the nearest outlet of each `store`."""
    distances = {
        store: arc_distance(homes[PLACE].to_numpy(float), own[PLACE].to_numpy(float)).min(axis=1)
        for store, own in outlets.groupby("store")
    }
    table = pd.DataFrame(distances, index=pd.Index(homes["household"], name="household"))
    return table.rename_axis(columns="store").stack().clip(lower=NEAREST).rename("distance")
