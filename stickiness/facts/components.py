"""Series as a standardised matrix, and its principal components."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.panel.sample import fingerprints
from stickiness.panel.series import index_series


@checked
def draw_series(panel: pd.DataFrame, most: PositiveInt = 2000, seed: p.Seed = 0) -> pd.DataFrame:
    """The rows of at most `most` series, drawn at random. Results from a sample say so."""
    index = index_series(panel)
    luck = pd.util.hash_array(fingerprints(index) + np.uint64(seed % 2**64))
    kept = luck.argsort().argsort() < most
    drawn = index.rows[kept[index.series]]
    if not kept.all():
        drawn.attrs["sample"] = f"A seeded sample of {most:,} series."
    return drawn


def z_scores(wide: np.ndarray, train: int | None = None) -> np.ndarray:
    """Each row less its mean, over its standard deviation, both from the first `train` columns.

    A row that does not vary there has no z-scores, and comes back as NaN.
    """
    known = np.ma.masked_invalid(wide[:, :train])
    mean = known.mean(axis=1, keepdims=True).filled(np.nan)
    spread = known.std(axis=1, keepdims=True).filled(np.nan)
    return (wide - mean) / np.where(spread > 1e-9 * np.abs(mean), spread, np.nan)


def fill_gaps(scores: np.ndarray) -> np.ndarray:
    """Carry each row's last value forward. Before its first value it sits at its mean, zero."""
    last = np.maximum.accumulate(np.isfinite(scores) * np.arange(scores.shape[1]), axis=1)
    return np.nan_to_num(np.take_along_axis(scores, last, axis=1))


def principal_components(full: np.ndarray, variance_share: float) -> tuple[np.ndarray, np.ndarray]:
    """The fewest components that hold `variance_share` of a standardised series × time matrix.

    Returns their loadings (series × components, orthonormal) and every component's variance share.
    A component's sign is free, so we choose the one that gives its loadings a positive skew.
    """
    loadings, singular, _ = np.linalg.svd(full, full_matrices=False)
    shares = singular**2 / np.sum(singular**2)
    loadings = loadings[:, : np.searchsorted(shares.cumsum(), variance_share - 1e-12) + 1]
    return loadings * np.where((loadings**3).sum(axis=0) < 0, -1, 1), shares
