"""Histograms as results, so that a figure's file holds its counts and no row of the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stickiness.results import Labels, Result, described


def histograms(
    values: Mapping[str, Mapping[str, Any]],
    source: pd.DataFrame,
    title: str,
    labels: Labels,
    log: bool = False,
    **details: Any,
) -> Result:
    """Counts of `values[measure][group]`, with a row a bin and a column a group.

    With `log`, a measure with a wide range gets bins of equal ratio. `details` are for the figure.
    """
    counts = {measure: _counts(groups, log) for measure, groups in values.items()}
    table = pd.concat(counts, names=["measure"])
    result = described(table, source, title, labels, draw="basic.histograms", details=details)
    return result.but(alt=f"Histograms of: {'; '.join(map(result.about.label, values))}.")


def _counts(groups: Mapping[str, Any], log: bool) -> pd.DataFrame:
    """Each group on common bins. Whole numbers get a bin each."""
    arrays = {name: pd.Series(values).dropna().to_numpy(float) for name, values in groups.items()}
    pooled = np.concatenate(list(arrays.values()))
    if log and len(pooled) > 0 and 0 < 20 * pooled.min() < pooled.max():
        edges = np.geomspace(pooled.min(), pooled.max(), 41)
    elif len(pooled) and (pooled == pooled.round()).all():
        width = np.ceil((np.ptp(pooled) + 1) / 60)
        edges = np.arange(pooled.min(), pooled.max() + width + 1, width) - 0.5
    else:
        edges = np.histogram_bin_edges(pooled.round(9), 40)
    counts = {name: np.histogram(x.clip(*edges[[0, -1]]), edges)[0] for name, x in arrays.items()}
    bins = pd.MultiIndex.from_arrays([edges[:-1], edges[1:]], names=["from", "to"])
    return pd.DataFrame(counts, bins)
