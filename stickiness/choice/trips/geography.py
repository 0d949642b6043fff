"""Distances from coordinates."""

import numpy as np
import pandas as pd

from stickiness.errors import InputError

PLACE = ["latitude", "longitude"]
EARTH = 6371.0088  # mean radius, km
NEAREST = 0.1  # km: a home and a store given one centroid are not at no distance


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
