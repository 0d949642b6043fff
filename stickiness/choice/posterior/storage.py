"""Fits as netCDF files, which ArviZ can open too. Nothing is pickled."""

import json
import os
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.errors import InputError, need_extra
from stickiness.parameters import Parameters

PLAIN, FORMAT = 2, 3  # the last is needed only for a design that is not plain


def write(
    path: str | os.PathLike,
    draws: xr.DataTree,
    trips: pd.DataFrame,
    tastes: str,
    options: Parameters,
    plain: bool,
) -> None:
    """The panel goes in as Parquet, which keeps any column's name and type."""
    need_extra("netcdf", "Saving a fit", "h5netcdf", "h5py")
    tree, target = draws.copy(), Path(path).expanduser()
    panel = np.frombuffer(trips.to_parquet(), np.uint8)
    tree["panel"] = xr.Dataset({"parquet": ("byte", panel)})
    settings = options.model_dump(exclude_unset=True, exclude={"seed"}) | {"tastes": tastes}
    tree.attrs = {"stickiness_format": PLAIN if plain else FORMAT, "options": json.dumps(settings)}
    try:
        with TemporaryDirectory(dir=target.parent) as folder:  # a failure leaves an old file whole
            tree.to_netcdf(Path(folder, "fit.nc"), engine="h5netcdf")
            Path(folder, "fit.nc").replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read(path: str | os.PathLike) -> tuple[xr.DataTree, pd.DataFrame, str, Parameters, bool]:
    """What `write` was given."""
    need_extra("netcdf", "Opening a fit", "h5netcdf", "h5py")
    if not Path(path).expanduser().is_file():
        raise InputError(f"{path}: no such file.")
    try:
        tree = xr.load_datatree(Path(path).expanduser(), engine="h5netcdf")
        version = tree.attrs["stickiness_format"]
    except (OSError, ValueError, KeyError):
        raise InputError(f"{path} is damaged, or was not written by Fit.save.") from None
    if version > FORMAT:
        raise InputError(f"{path} was saved by a later release. Upgrade stickiness to open it.")
    settings = json.loads(tree.attrs["options"])
    tastes, options = settings.pop("tastes", "flexible"), Parameters.parse(settings)
    trips = pd.read_parquet(BytesIO(tree["panel/parquet"].to_numpy().tobytes()))
    if version == 1:
        from stickiness.choice.trips.dating import with_unit

        options, trips = _from_format_1(tree, options, trips), with_unit(trips)
    return tree.drop_nodes("panel"), trips, tastes, options, version <= PLAIN


def _from_format_1(tree: xr.DataTree, options: Parameters, trips: pd.DataFrame) -> Parameters:
    """Format 1 watched fewer variables, and used every further column unless some were named."""
    tree["posterior"].attrs["watched"] = "gamma beta_mean theta_mean"
    named = [*(options.covariates or []), *(options.demographics or [])]
    known = ["household", "time", "store", "trips", "price", "distance", "spending", "calendar"]
    others = [x for x in trips if x not in known + named and trips[x].nunique() > 1]
    fixed = trips.groupby("household")[others].nunique().max() <= 1
    used = {
        "covariates": [name for name in others if not fixed[name]],
        "demographics": [name for name in others if fixed[name]],
    }
    return options.model_copy(update={k: v for k, v in used.items() if getattr(options, k) is None})
