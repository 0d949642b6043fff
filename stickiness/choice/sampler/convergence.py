"""When chains have converged: the rule of Vehtari and others (2021)."""

import numpy as np
import xarray as xr

MOST_R_HAT = 1.01
MEANS = ("gamma", "beta_mean", "theta_mean")
FEWEST_FOR_MEANS, FEWEST_DRAWS = 400, 200  # effective draws
MOST_STORES = 10  # with more, only the variances in Σ_θ are watched


def diagnose(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk effective size, for draws of chain × draw × anything."""
    from arviz_stats.base import array_stats  # slow to import, and a kept fit can do without

    flat = draws.reshape(*draws.shape[:2], -1).transpose(2, 0, 1).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant has no R-hat
        return array_stats.rhat(flat), array_stats.ess(flat, method="bulk")


def worst(posterior: xr.Dataset) -> tuple[float, float]:
    """The largest R-hat and the smallest effective size among all that is watched."""
    r_hat, size = diagnose(np.moveaxis(_watched(posterior), 0, 2))
    return float(np.nanmax(r_hat)), float(np.nanmin(size))


@np.errstate(invalid="ignore", divide="ignore")
def has_converged(posterior: xr.Dataset) -> bool:
    """It stops at the first quantity that has not."""
    from arviz_stats.base import array_stats

    means = posterior[[name for name in posterior if str(name).endswith(MEANS)]]
    every = _watched(posterior)
    if any(array_stats.rhat(draws) > MOST_R_HAT for draws in every):
        return False
    wanted = (every, FEWEST_DRAWS), (_watched(means), FEWEST_FOR_MEANS)
    return not any(
        array_stats.ess(draws, method="bulk") < fewest for some, fewest in wanted for draws in some
    )


def _watched(posterior: xr.Dataset) -> np.ndarray:
    """Quantity × chain × draw: every variable, unless the attribute `watched` names only some."""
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
    return np.moveaxis(draws[:, :, np.ptp(draws, axis=(0, 1)) > 0], 2, 0).astype(float)
