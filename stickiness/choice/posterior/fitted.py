"""A fitted model."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.choice.model.design import Design, Rows
from stickiness.choice.model.options import FitOptions
from stickiness.choice.model.shares import shares
from stickiness.choice.posterior.summaries import diagnosed, flagged, smooth_density, summarise
from stickiness.choice.sampler.convergence import has_converged, worst
from stickiness.choice.sampler.sampling import SHARE_BLOCK
from stickiness.errors import unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class State(NamedTuple):
    """One value of the parameters: γ, each household's w, and its w for shares if drawn apart."""

    gamma: np.ndarray
    w: np.ndarray
    share_w: np.ndarray | None = None

    def choices(self, rows: Rows, counts: bool) -> tuple[np.ndarray, np.ndarray]:
        """log δ for each row, and μ for each month."""
        log_shares, locations = shares(rows, self.w, counts)
        if self.share_w is not None:
            log_shares = shares(rows, self.share_w, counts=False)[0]
        return log_shares, locations


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Posterior `draws` in ArviZ's format, with the `trips` and `options` that gave them.

    `draws.posterior` describes the population, and `draws.households` has each one's β and θ.
    """

    draws: xr.DataTree
    trips: pd.DataFrame
    options: FitOptions
    designs: dict[str, Design]

    @property
    def design(self) -> Design:
        return self.designs[""]

    @cached_property
    def converged(self) -> bool:
        """Every R-hat is at most 1.01, with 400 effective draws of means and 200 of the rest."""
        return has_converged(self.draws["posterior"].to_dataset())

    @cached_property
    def status(self) -> str:
        """How long the chains ran, and whether they converged."""
        posterior = self.draws["posterior"].to_dataset()
        r_hat, size = worst(posterior)
        verdict = "Converged" if self.converged else "NOT CONVERGED"
        return (
            f"{verdict} after {posterior.sizes['chain']} chains of {posterior.sizes['draw']:,} "
            f"draws: R-hat is at most {r_hat:.3f}, with at least {size:,.0f} effective draws."
        )

    def variable(self, name: str) -> xr.DataArray:
        """The draws of gamma, beta_mean, theta_mean, theta_covariance, alpha, beta and so on."""
        found = {str(key): values for group in self.draws.leaves for key, values in group.items()}
        if name not in found:
            raise unknown("variable", name, found)
        return xr.DataArray(found[name])

    def summary(self, name: str | None = None) -> pd.DataFrame:
        """Mean, median, s.d. and 90% set of one variable, or of γ and the means of β and θ."""
        if name is None:
            kinds = ("beta_mean", "gamma", "theta_mean")
            names = sorted(str(key) for key in self.draws["posterior"] if str(key).endswith(kinds))
            return pd.concat({key: self.summary(key) for key in names}, names=["variable", "term"])
        values = self.variable(name)
        index = pd.Index([name]) if values.ndim == 2 else values[0, 0].to_series().index
        describe = diagnosed if name in self.draws["posterior"] else summarise
        return flagged(describe(values.to_numpy(), index), self.converged)

    def density(self, covariate: str = "price") -> pd.Series:
        """The density of the households' draws of one coefficient in β."""
        if covariate not in self.design.covariates:
            raise unknown("covariate", covariate, self.design.covariates)
        values = self.variable("beta").sel(covariate=covariate).to_numpy()
        return smooth_density(values.ravel(), len(self.design.households))

    def states(self, most: int = 400) -> Iterator[State]:
        """At most `most` of the kept draws, evenly spread over the chains."""
        own = self.draws["households"]
        total = own.sizes["chain"] * own.sizes["draw"]
        picks = np.linspace(0, total - 1, min(most, total), dtype=int)
        chain, place = np.divmod(picks, own.sizes["draw"])

        def draws(block: str) -> tuple[np.ndarray, np.ndarray]:
            """γ and w."""
            design, gamma = self.designs[block], np.empty((len(picks), 0))
            if design.terms:
                sweeps = own["draw"].to_numpy()[place]
                gamma = self.variable(block + "gamma").to_numpy()[chain, sweeps]
            beta, theta = (own[block + name].to_numpy()[chain, place] for name in ("beta", "theta"))
            return gamma, np.dstack([beta, theta]) + [design.shift(each) for each in gamma]

        apart = [draws(SHARE_BLOCK)[1]] if SHARE_BLOCK in self.designs else []
        return (State(*values) for values in zip(*draws(""), *apart, strict=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the draws, the options and the panel itself to a netCDF file, for `load`."""
        from stickiness.choice.posterior.storage import save

        save(self, path)

    def plot(self) -> "Figure":
        """The densities of β."""
        from stickiness.plots.choice import tastes

        return tastes({self.options.tastes.capitalize(): self})

    def __repr__(self) -> str:
        design = self.design
        advice = "" if self.converged else " Raise max_draws."
        lines = [*self.trips.attrs.get("notes", []), design.left_out]
        notes = "".join(f"{line}\n" for line in lines if line)
        return (
            f"Store choice: {self.options.tastes} tastes, {self.options.likelihood} likelihood, "
            f"{len(design.households):,} households, {len(design.stores)} stores\n"
            f"{notes}{self.status}{advice}\n{self.summary().round(3).to_string()}"
        )
