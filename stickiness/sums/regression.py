"""Regressions. Least squares is a function of sums, XᵀX and Xᵀy, so the jackknife serves it too."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import aslinearoperator, cg

from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex
from stickiness.sums.cells import PRODUCT, Cells, row_labels
from stickiness.sums.jackknife import Jackknife, overall
from stickiness.sums.scales import signed

MOST_STEPS = 50  # of Newton's method


class LeastSquares:
    """Regressions on `x`, which holds these `rows` of the index."""

    def __init__(self, index: SeriesIndex, rows: np.ndarray, x: np.ndarray) -> None:
        self.columns = np.ascontiguousarray(x.T)
        self.cells = Cells(row_labels(index, rows=rows))
        self.gram = np.hstack([self._moments(column) for column in self.columns])

    def fit(
        self, y: np.ndarray, sums: pd.DataFrame, level: float = 0.95, overlapping: bool = False
    ) -> pd.DataFrame:
        """Sums of the coefficients with their intervals and influence, as `overall` gives them.

        `sums` has a row of weights for each. Changes that are `overlapping` tie all spans of time
        together, so their intervals go by product alone.
        """
        width = len(self.columns)
        tally = pd.DataFrame(np.hstack([self.gram, self._moments(y)]), self.cells.keys)
        # Leaving a part out may leave a regressor with no variation. This keeps that solvable.
        least = 1e-12 * np.diag(self.gram.sum(axis=0)[:: width + 1])

        def solved(tallies: pd.DataFrame) -> pd.DataFrame:
            both = tallies.to_numpy().reshape(-1, width + 1, width)
            coefficients = np.linalg.solve(both[:, :-1] + least, both[:, -1, :, None])[..., 0]
            return pd.DataFrame(coefficients @ sums.to_numpy().T, tallies.index, sums.index)

        names = list(sums.index)
        if not overlapping:
            return overall([tally], solved, dict.fromkeys(names, signed), level)
        by_product = Jackknife([tally.groupby(level=["series", PRODUCT]).sum()], solved)
        estimate, reach = by_product.table.iloc[0], by_product.reach(names, level).iloc[0]
        table = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach}
        return pd.DataFrame(table).join(Jackknife([tally], solved).influence(names))

    def _moments(self, y: np.ndarray) -> np.ndarray:
        """Xᵀy in each cell."""
        return np.column_stack([np.bincount(self.cells.of_row, x * y) for x in self.columns])


def poisson(
    series: np.ndarray, time: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit E y = exp(aᵢ + bₜ + xβ) by Poisson pseudo-likelihood, which needs only that mean.

    Each step of Newton's method is a weighted regression. This gives the x and y of the last, less
    their effects and weighted, so that least squares on them gives β. Every series and time must
    have some y above zero.
    """
    mean = (y + (np.bincount(series, y) / np.bincount(series))[series]) / 2
    for _ in range(MOST_STEPS):
        working = np.log(mean) + y / mean - 1
        within = less_effects(np.column_stack([x, working]), series, time, mean)
        x, gram = within[:, :-1], (within.T * mean) @ within
        residual = within[:, -1] - x @ np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1])[0]
        last, mean = mean, np.exp(working - residual)
        if np.abs(np.log(mean / last)).max() < 1e-4:  # the step's own error is about its square
            weighted = within * np.sqrt(last)[:, None]
            return weighted[:, :-1], weighted[:, -1]
    raise NotEnoughData("Too few units are sold for the regression to settle.")


def less_effects(
    values: np.ndarray, series: np.ndarray, time: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Each column less its weighted fit by an effect for each series and one for each time.

    The series' effects are means, given the times'. Those are found by conjugate gradients.
    """
    cross = csr_array((weight, (series, time)))
    of_series, of_time = cross.sum(axis=1), cross.sum(axis=0)
    means = diags_array(1 / of_series) @ cross
    system = aslinearoperator(diags_array(of_time)) - aslinearoperator(cross.T) @ aslinearoperator(
        means
    )
    columns = []
    for column in values.T:
        within = column - (np.bincount(series, weight * column) / of_series)[series]
        small = 1e-10 * np.linalg.norm(np.bincount(time, weight * np.abs(column)))
        totals = np.bincount(time, weight * within)
        effect, _ = cg(system, totals, rtol=0, atol=small, M=diags_array(1 / of_time))
        columns.append(within - effect[time] + (means @ effect)[series])
    return np.column_stack(columns)
