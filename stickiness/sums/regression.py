"""Regressions. Least squares is a function of sums, XᵀX and Xᵀy, so the jackknife serves it too."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import aslinearoperator, cg

from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex
from stickiness.sums.cells import Cells, row_labels
from stickiness.sums.jackknife import Statistic

MOST_STEPS = 50  # of Newton's method


def least_squares(
    index: SeriesIndex, rows: np.ndarray, x: Mapping[Any, np.ndarray], y: Mapping[Any, np.ndarray]
) -> tuple[pd.DataFrame, Statistic]:
    """The tally of regressing each `y` on all the `x`, which hold these `rows` of the index.

    The statistic that comes with it gives the coefficients, in columns named (y, x).
    """
    cells, width = Cells(row_labels(index, rows=rows)), len(x)
    products = (a * b for a in [*x.values(), *y.values()] for b in x.values())
    tally = pd.DataFrame(np.array([np.bincount(cells.of_row, ab) for ab in products]).T, cells.keys)
    # Leaving a part out may leave a regressor with no variation. This keeps that solvable.
    least = 1e-12 * np.diag([term @ term for term in x.values()])

    def coefficients(sums: pd.DataFrame) -> pd.DataFrame:
        moments = sums.to_numpy().reshape(len(sums), -1, width)
        solved = np.linalg.solve(moments[:, :width] + least, moments[:, width:].mT).mT
        names = pd.MultiIndex.from_product([list(y), list(x)])
        return pd.DataFrame(solved.reshape(len(sums), -1), sums.index, names)

    return tally, coefficients


def poisson(
    series: np.ndarray, time: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit E y = exp(aᵢ + bₜ + xβ) by Poisson pseudo-likelihood, which needs only that mean.

    `x` has a row for each term. Each step of Newton's method is a weighted regression. This gives
    the x and y of the last, less their effects and weighted, so that least squares on them gives β.
    Every series and time must have some y above zero.
    """
    mean = (y + (np.bincount(series, y) / np.bincount(series))[series]) / 2
    for _ in range(MOST_STEPS):
        working = np.log(mean) + y / mean - 1
        within = less_effects([*x, working], series, time, mean)
        x, gram = within[:-1], (within * mean) @ within.T
        residual = within[-1] - np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1])[0] @ x
        last, mean = mean, np.exp(working - residual)
        if np.abs(np.log(mean / last)).max() < 1e-4:  # the step's own error is about its square
            return x * np.sqrt(last), within[-1] * np.sqrt(last)
    raise NotEnoughData("Too few units are sold for the regression to settle.")


def less_effects(terms: Any, series: np.ndarray, time: np.ndarray, weight: np.ndarray) -> Any:
    """Each term less its weighted fit by an effect for each series and one for each time.

    The series' effects are means, given the times'. Those are found by conjugate gradients.
    """
    cross = csr_array((weight, (series, time)))
    of_series, of_time = cross.sum(axis=1), cross.sum(axis=0)
    means = diags_array(1 / of_series) @ cross
    through_series = aslinearoperator(cross.T) @ aslinearoperator(means)
    system = aslinearoperator(diags_array(of_time)) - through_series
    found = np.array(terms, float)
    for term in found:
        small = 1e-10 * np.linalg.norm(np.bincount(time, weight * np.abs(term)))
        term -= (np.bincount(series, weight * term) / of_series)[series]
        totals = np.bincount(time, weight * term)
        effect, _ = cg(system, totals, rtol=0, atol=small, M=diags_array(1 / of_time))
        term -= effect[time] - (means @ effect)[series]
    return found
