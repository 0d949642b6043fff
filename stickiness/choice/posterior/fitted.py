"""A fitted model."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.checks import checked
from stickiness.choice.model.state import SHARE_BLOCK, Model, State, designs_for
from stickiness.choice.posterior import effects, storage, substitution, summaries, welfare
from stickiness.choice.sampler.convergence import has_converged, worst
from stickiness.errors import unknown
from stickiness.parameters import Parameters

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(Model):
    """Posterior `draws` in ArviZ's format, with the `trips`, `tastes` and `options` behind them.

    `draws.posterior` describes the population, and `draws.households` has each one's β and θ.
    """

    def __init__(
        self,
        draws: xr.DataTree,
        trips: pd.DataFrame,
        tastes: str,
        options: Parameters,
        plain: bool = False,
    ) -> None:
        self.draws, self.trips, self.tastes, self.options = draws, trips, tastes, options
        self.designs = designs_for(trips, options, plain)
        self.design = self.designs[""]
        self.converged = has_converged(draws["posterior"].to_dataset())

    # What follows from a fit. As functions of `choice`, they also take a dict of fits.
    summary = summaries.summary
    density = summaries.density
    marginal_effects = effects.marginal_effects
    elasticities = substitution.elasticities
    diversion = substitution.diversion
    counterfactual = welfare.counterfactual
    compensating_variation = welfare.compensating_variation

    @property
    def status(self) -> str:
        """How long the chains ran, and whether they converged."""
        posterior = self.draws["posterior"].to_dataset()
        r_hat, size = worst(posterior)
        verdict = "Converged" if self.converged else "NOT CONVERGED"
        return (
            f"{verdict} after {posterior.sizes['chain']} chains of {posterior.sizes['draw']:,} "
            f"draws: R-hat is at most {r_hat:.3f}, with at least {size:,.0f} effective draws."
        )

    @property
    def variables(self) -> dict[str, Any]:
        return {str(key): values for group in self.draws.leaves for key, values in group.items()}

    def variable(self, name: str) -> xr.DataArray:
        """The draws of gamma, beta_mean, theta_mean, theta_covariance, alpha, beta and so on."""
        if name not in self.variables:
            raise unknown("variable", name, self.variables)
        return xr.DataArray(self.variables[name])

    def labelled_draws(self, name: str) -> tuple[np.ndarray, pd.Index]:
        values = self.variable(name)
        index = pd.Index([name]) if values.ndim == 2 else values[0, 0].to_series().index
        return values.to_numpy().reshape(*values.shape[:2], -1), index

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

    @checked
    def save(self: Any, path: str | os.PathLike) -> None:
        """Write the draws, the options and the panel itself to a netCDF file, for `load`."""
        storage.write(path, self.draws, self.trips, self.tastes, self.options, self.design.plain)

    def plot(self) -> "Figure":
        """The densities of β."""
        return summaries.densities(self).figure()

    def __repr__(self) -> str:
        advice = "" if self.converged else " Raise max_draws."
        lines = [
            f"Store choice: {self.tastes} tastes, {self.options.likelihood} likelihood, "
            f"{len(self.design.households):,} households, {len(self.design.stores)} stores",
            *self.trips.attrs.get("notes", []),
            self.design.left_out,
            self.status + advice,
            self.summary().round(3).to_string(),
        ]
        return "\n".join(filter(None, lines))


@checked
def load(path: str | os.PathLike) -> Fit:
    """A fit that `Fit.save` wrote, in this release or an earlier one."""
    return Fit(*storage.read(path))
