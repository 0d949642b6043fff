"""A fitted model, and its netCDF file, which ArviZ can open too. Nothing is pickled."""

import json
import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.checks import checked
from stickiness.choice.model.design import designs_for
from stickiness.choice.model.draws import Model, diagnose, has_converged, watched
from stickiness.choice.posterior import responses, summaries, welfare
from stickiness.errors import InputError, need_extra
from stickiness.parameters import Parameters

PLAIN, FORMAT = 2, 3  # the last is needed only for a design that is not plain


@dataclass(repr=False, eq=False)
class Fit(Model):
    """Posterior `draws` in ArviZ's format, with the `trips`, `tastes` and `options` behind them."""

    tastes: str
    options: Parameters

    def __post_init__(self) -> None:
        self.converged = has_converged(self.draws["posterior"].to_dataset())

    # What follows from a fit. As functions of `choice`, they also take a dict of fits.
    summary = summaries.summary
    density = summaries.density
    marginal_effects = responses.marginal_effects
    elasticities = responses.elasticities
    diversion = responses.diversion
    counterfactual = welfare.counterfactual
    compensating_variation = welfare.compensating_variation

    @property
    def status(self) -> str:
        """How long the chains ran, and whether they converged."""
        draws = watched(self.draws["posterior"].to_dataset())
        (r_hat, size), verdict = diagnose(draws), "Converged" if self.converged else "NOT CONVERGED"
        return (
            f"{verdict} after {len(draws)} chains of {draws.shape[1]:,} draws: R-hat is at most "
            f"{np.nanmax(r_hat):.3f}, with at least {np.nanmin(size):,.0f} effective draws."
        )

    @checked
    def save(self: Any, path: str | os.PathLike) -> None:
        """Write the draws, the options and the panel itself to a netCDF file, for `load`."""
        need_extra("netcdf", "Saving a fit", "h5netcdf", "h5py")
        tree, target = self.draws.copy(), Path(path).expanduser()
        panel = np.frombuffer(self.trips.to_parquet(), np.uint8)  # which keeps any name and type
        tree["panel"] = xr.Dataset({"parquet": ("byte", panel)})
        settings = self.options.model_dump(exclude_unset=True, exclude={"seed"})
        tree.attrs["stickiness_format"] = PLAIN if self.design.plain else FORMAT
        tree.attrs["options"] = json.dumps(settings | {"tastes": self.tastes})
        try:
            with TemporaryDirectory(dir=target.parent) as folder:  # so an old file stays whole
                tree.to_netcdf(Path(folder, "fit.nc"), engine="h5netcdf")
                Path(folder, "fit.nc").replace(target)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None

    def plot(self) -> Any:
        """A matplotlib figure of the densities of β."""
        return summaries.densities(self).figure()

    def __repr__(self) -> str:
        lines = [
            f"Store choice: {self.tastes} tastes, {self.options.likelihood} likelihood, "
            f"{len(self.design.households):,} households, {len(self.design.stores)} stores",
            *self.trips.attrs.get("notes", []),
            self.design.left_out,
            self.status + ("" if self.converged else " Raise max_draws."),
            self.summary().round(3).to_string(),
        ]
        return "\n".join(filter(None, lines))


@checked
def load(path: str | os.PathLike) -> Fit:
    """A fit that `Fit.save` wrote, in this release or an earlier one."""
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
    tastes = settings.pop("tastes", "flexible")
    trips = pd.read_parquet(BytesIO(tree["panel/parquet"].to_numpy().tobytes()))
    if version == 1:
        from stickiness.choice.trips.reading import with_unit

        tree["posterior"].attrs["watched"] = "gamma beta_mean theta_mean"
        settings, trips = settings | _columns_of_format_1(settings, trips), with_unit(trips)
    options = Parameters.parse(settings)
    designs = designs_for(trips, options, plain=version <= PLAIN)
    return Fit(tree.drop_nodes("panel"), trips, designs, tastes, options)


def _columns_of_format_1(settings: dict[str, Any], trips: pd.DataFrame) -> dict[str, list[str]]:
    """It used every further column, unless some were named."""
    named = [*(settings.get("covariates") or []), *(settings.get("demographics") or [])]
    known = ["household", "time", "store", "trips", "price", "distance", "spending", "calendar"]
    others = [x for x in trips if x not in known + named and trips[x].nunique() > 1]
    fixed = trips.groupby("household")[others].nunique().max() <= 1
    used = {"covariates": list(fixed.index[~fixed]), "demographics": list(fixed.index[fixed])}
    return {kind: names for kind, names in used.items() if settings.get(kind) is None}
