"""When chains have converged: the rule of Vehtari and others (2021)."""

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

MOST_R_HAT, FEWEST_DRAWS = 1.01, 400
WATCHED = ("gamma", "beta_mean", "theta_mean")


def diagnose(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk effective size, for draws of chain × draw × anything."""
    flat = draws.reshape(*draws.shape[:2], -1).transpose(2, 0, 1).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant has no R-hat
        return array_stats.rhat(flat), array_stats.ess(flat, method="bulk")


def worst(posterior: xr.Dataset) -> tuple[float, float]:
    """The largest R-hat and the smallest effective size among γ, b_θ and the mean of β."""
    watched = [
        values.to_numpy() for name, values in posterior.items() if str(name).endswith(WATCHED)
    ]
    r_hat, size = diagnose(np.concatenate(watched, axis=2))
    return float(r_hat.max()), float(size.min())


def has_converged(posterior: xr.Dataset) -> bool:
    r_hat, size = worst(posterior)
    return r_hat <= MOST_R_HAT and size >= FEWEST_DRAWS
