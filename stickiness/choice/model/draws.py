"""Draws of the parameters, and whether they have converged. A simulation's truth is one draw."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from stickiness.choice.model.design import SHARE_BLOCK, Design
from stickiness.errors import unknown

QUANTILES = np.arange(5, 100, 10) / 100  # of β over households, which trace its density
RANKS = 20  # the largest classes, whose sizes are kept
MOST_R_HAT = 1.01
MEANS = ("gamma", "beta_mean", "theta_mean")
FEWEST_FOR_MEANS, FEWEST_DRAWS = 400, 200  # effective draws
MOST_STORES = 10  # with more, only the variances in Σ_θ are watched
DIMENSIONS = {
    "gamma": ["term"],
    "beta_mean": ["covariate"],
    "beta_quantiles": ["covariate", "quantile"],
    "theta_mean": ["store"],
    "theta_covariance": ["store", "other_store"],
    "class_sizes": ["rank"],
    "beta": ["household", "covariate"],
    "theta": ["household", "store"],
}

type Draws = dict[int, dict[str, np.ndarray]]  # a chain's variables, by the number of the draw


class State(NamedTuple):
    """One value of the parameters: γ, each household's w, and its w for shares if drawn apart."""

    gamma: np.ndarray
    w: np.ndarray
    share_w: np.ndarray | None = None


@dataclass(repr=False, eq=False)
class Model:
    """`draws.posterior` describes the population, and `draws.households` has each one's β and θ."""

    draws: xr.DataTree
    trips: pd.DataFrame
    designs: dict[str, Design]
    converged = True

    @property
    def design(self) -> Design:
        return self.designs[""]

    def variable(self, name: str) -> xr.DataArray:
        """The draws of gamma, beta_mean, theta_mean, theta_covariance, alpha, beta and so on."""
        variables = {str(key): x for group in self.draws.leaves for key, x in group.items()}
        if name not in variables:
            raise unknown("variable", name, variables)
        return xr.DataArray(variables[name])

    def states(self, most: int = 400) -> list[State]:
        """At most `most` of the kept draws, evenly spread over the chains."""
        own = self.draws["households"]
        total = own.sizes["chain"] * own.sizes["draw"]
        picks = np.linspace(0, total - 1, min(most, total), dtype=int)
        chain, place = np.divmod(picks, own.sizes["draw"])

        def gamma_and_w(block: str) -> tuple[np.ndarray, np.ndarray]:
            design, gamma = self.designs[block], np.empty((len(picks), 0))
            if design.terms:
                sweeps = own["draw"].to_numpy()[place]
                gamma = self.variable(block + "gamma").to_numpy()[chain, sweeps]
            beta, theta = (own[block + name].to_numpy()[chain, place] for name in ("beta", "theta"))
            return gamma, np.dstack([beta, theta]) + [design.shift(each) for each in gamma]

        apart = [gamma_and_w(SHARE_BLOCK)[1]] if SHARE_BLOCK in self.designs else []
        return list(map(State, *gamma_and_w(""), *apart))


def dataset(chains: list[Draws], designs: dict[str, Design]) -> xr.Dataset:
    """The draws as ArviZ lays them out: chain, draw, and then each variable's own dimensions."""
    variables, coords = {}, {"chain": np.arange(len(chains)), "draw": np.array(list(chains[0]))}
    for name in chains[0][0]:
        block = SHARE_BLOCK if name.startswith(SHARE_BLOCK) else ""
        design, own = designs[block], DIMENSIONS.get(name.removeprefix(block), [])
        labels: dict[str, Any] = {
            "term": design.terms,
            "covariate": design.covariates,
            "store": design.effects,
            "other_store": design.effects,
            "household": design.households,
            "quantile": QUANTILES,
            "rank": range(1, RANKS + 1),
        }
        values = np.array([[draw[name] for draw in chain.values()] for chain in chains])
        if values.size:
            variables[name] = ["chain", "draw", *(block + dim for dim in own)], values
            coords |= {block + dim: np.array(list(labels[dim])) for dim in own}
    return xr.Dataset(variables, coords)


def diagnose(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk effective size, for draws of chain × draw × anything."""
    from arviz_stats.base import array_stats  # slow to import, and a kept fit can do without

    flat = draws.reshape(*draws.shape[:2], -1).transpose(2, 0, 1).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant has no R-hat
        return array_stats.rhat(flat), array_stats.ess(flat, method="bulk")


def has_converged(posterior: xr.Dataset) -> bool:
    """By the rule of Vehtari and others (2021). It stops at the first quantity that has not."""
    means = posterior[[name for name in posterior if str(name).endswith(MEANS)]]
    for some, fewest in (posterior, FEWEST_DRAWS), (means, FEWEST_FOR_MEANS):
        for r_hat, size in map(diagnose, np.moveaxis(watched(some), 2, 0)):
            if r_hat > MOST_R_HAT or size < fewest:
                return False
    return True


def watched(posterior: xr.Dataset) -> np.ndarray:
    """Chain × draw × quantity: every variable, unless the attribute `watched` names only some."""
    endings, parts = tuple(posterior.attrs.get("watched", "").split()), []
    for name, variable in posterior.items():
        draws = variable.to_numpy()
        if str(name).endswith("theta_covariance"):
            stores = draws.shape[2]
            pairs = np.diag_indices(stores) if stores > MOST_STORES else np.triu_indices(stores)
            draws = draws[:, :, *pairs]
        if not endings or str(name).endswith(endings):
            parts.append(draws.reshape(*draws.shape[:2], -1))
    draws = np.concatenate(parts[::-1], axis=2)  # the slowest to mix first
    return draws[:, :, np.ptp(draws, axis=(0, 1)) > 0]
