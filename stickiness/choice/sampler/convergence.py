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


def has_converged(posterior: xr.Dataset) -> bool:
    """It stops at the first quantity that has not."""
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
