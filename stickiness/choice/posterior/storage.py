"""Fits as netCDF files, which ArviZ can open too. Nothing is pickled."""

import json
import os
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.choice.model.options import FitOptions
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.sampler.sampling import designs_for
from stickiness.choice.trips.dating import with_unit
from stickiness.errors import InputError
from stickiness.panel.trips import KNOWN

FORMAT = 2


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """The panel goes in as Parquet, which keeps any column's name and type."""
    tree, target = fit.draws.copy(), Path(path).expanduser()
    panel = np.frombuffer(fit.trips.to_parquet(), np.uint8)
    tree["panel"] = xr.Dataset({"parquet": ("byte", panel)})
    tree.attrs = {
        "stickiness_format": FORMAT,
        "options": fit.options.model_dump_json(exclude_unset=True),
    }
    try:
        with TemporaryDirectory(dir=target.parent) as folder:  # a failure leaves an old file whole
            tree.to_netcdf(Path(folder, "fit.nc"), engine="h5netcdf")
            Path(folder, "fit.nc").replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def load(path: str | os.PathLike[str]) -> Fit:
    """A fit that `Fit.save` wrote, in this release or an earlier one."""
    if not Path(path).expanduser().is_file():
        raise InputError(f"{path}: no such file.")
    try:
        tree = xr.load_datatree(Path(path).expanduser(), engine="h5netcdf")
        version = tree.attrs["stickiness_format"]
    except (OSError, ValueError, KeyError):
        raise InputError(f"{path} is damaged, or was not written by Fit.save.") from None
    if version > FORMAT:
        raise InputError(f"{path} was saved by a later release. Upgrade stickiness to open it.")
    options = FitOptions.parse(json.loads(tree.attrs["options"]))
    trips = pd.read_parquet(BytesIO(tree["panel/parquet"].to_numpy().tobytes()))
    if version == 1:
        options, trips = _from_format_1(tree, options, trips), with_unit(trips)
    return Fit(tree.drop_nodes("panel"), trips, options, designs_for(trips, options))


def _from_format_1(tree: xr.DataTree, options: FitOptions, trips: pd.DataFrame) -> FitOptions:
    """Format 1 watched fewer variables, and used every further column unless some were named."""
    tree["posterior"].attrs["watched"] = "gamma beta_mean theta_mean"
    named = [*(options.covariates or []), *(options.demographics or [])]
    others = [x for x in trips if x not in [*KNOWN, *named] and trips[x].nunique() > 1]
    fixed = trips.groupby("household")[others].nunique().max() <= 1
    used = {
        "covariates": [name for name in others if not fixed[name]],
        "demographics": [name for name in others if fixed[name]],
    }
    return options.model_copy(update={k: v for k, v in used.items() if getattr(options, k) is None})
