"""Draws as tables and densities."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import ndimage, signal

from stickiness.choice.sampler.convergence import diagnose

NOT_CONVERGED = "not converged"


def summarise(draws: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Mean, median, s.d. and the central 90% set, for draws of chain × draw × anything."""
    flat = draws.reshape(draws.shape[0] * draws.shape[1], -1)
    low, median, high = np.quantile(flat, [0.05, 0.5, 0.95], axis=0)
    columns = {"mean": flat.mean(axis=0), "median": median, "sd": flat.std(axis=0)}
    return pd.DataFrame(columns | {"low": low, "high": high}, index)


def ordered_index(levels: Mapping[str, Iterable]) -> pd.MultiIndex:
    """Every combination of the levels' labels, which pandas then takes as sorted in this order."""
    labels = [list(each) for each in levels.values()]
    codes = np.indices([len(each) for each in labels]).reshape(len(labels), -1)
    return pd.MultiIndex(labels, list(codes), names=list(levels))


def diagnosed(draws: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """The same, with R-hat and the effective number of draws."""
    r_hat, size = diagnose(draws)
    return summarise(draws, index).assign(r_hat=r_hat, ess=size)


def flagged(table: pd.DataFrame, converged: bool) -> pd.DataFrame:
    """A result carries its warning in a column, so that no copy of it loses the warning."""
    return table if converged else table.assign(warning=NOT_CONVERGED)


def covers(summary: pd.DataFrame, truth: pd.Series) -> pd.Series:
    """Whether each 90% set holds the true value."""
    return truth.reindex(summary.index).between(summary["low"], summary["high"])


def smooth_density(values: np.ndarray, independent: int, bins: int = 200) -> pd.Series:
    """A binned Gaussian kernel estimate. Its bandwidth, 0.4 s.d. × n^(-1/5), keeps modes apart."""
    low, high = np.quantile(values, [0.001, 0.999]) + np.array([-0.3, 0.3]) * values.std()
    counts, edges = np.histogram(values, bins, (low, high))
    step = edges[1] - edges[0]
    width = 0.4 * values.std() * independent**-0.2 / step
    density = ndimage.gaussian_filter1d(counts / (values.size * step), width, mode="constant")
    return pd.Series(density, edges[:-1] + step / 2)


def peaks(density: pd.Series) -> np.ndarray:
    """Where a density has a peak that stands out by a tenth of its highest point."""
    places = signal.find_peaks(density.to_numpy(), prominence=density.max() / 10)[0]
    return density.index.to_numpy()[places]
