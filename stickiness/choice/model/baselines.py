"""The usual models of counts, fitted by statsmodels, as rivals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

from stickiness.cache import cached
from stickiness.choice.model.design import Design, Rows


@dataclass(frozen=True, repr=False, eq=False)
class Baseline:
    """A count with mean m = exp(x′b) and variance m + dispersion × m²."""

    trips: pd.DataFrame
    design: Design
    coefficients: pd.Series
    dispersion: float
    history: bool
    converged = True

    def log_chances(self, rows: Rows, counts: np.ndarray | int) -> np.ndarray:
        means = np.exp(_regressors(self.design, rows, self.history) @ self.coefficients.to_numpy())
        if not self.dispersion:
            return stats.poisson.logpmf(counts, means)
        return stats.nbinom.logpmf(counts, 1 / self.dispersion, 1 / (1 + self.dispersion * means))

    def __repr__(self) -> str:
        return f"Dispersion {self.dispersion:.3g}\n{self.coefficients.round(3).to_string()}"


@cached
def baselines(trips: pd.DataFrame, design: Design) -> dict[str, Baseline]:
    (poisson, plain), (_, wise) = (_regressions(trips, design, x) for x in (False, True))
    return {"Poisson": poisson, "Negative binomial": plain, "Negative binomial with history": wise}


def _regressions(trips: pd.DataFrame, design: Design, history: bool) -> tuple[Baseline, Baseline]:
    """Poisson; then the dispersion and the coefficients in turn, as they barely interact."""
    from statsmodels.genmod.api import GLM, families  # slow to import

    y, x = design.rows.trips, _regressors(design, design.rows, history)
    names = design.covariates + design.effects + design.terms + (["log history"] if history else [])

    def fitted(dispersion: float, start: np.ndarray) -> Baseline:
        family = families.NegativeBinomial(alpha=dispersion) if dispersion else families.Poisson()
        model = GLM(y, x, family, hasconst=True)  # the stores' indicators add up to a constant
        b = model.fit(start, method="newton", max_start_irls=0, disp=False).params
        return Baseline(trips, design, pd.Series(b, names), dispersion, history)

    def loss(log_dispersion: float, means: np.ndarray) -> float:
        return -families.NegativeBinomial(alpha=np.exp(log_dispersion)).loglike(y, means)

    poisson = latest = fitted(0, np.linalg.solve(x.T @ x, np.log(y + 0.5) @ x))
    for _ in range(2):
        means = np.exp(x @ (b := latest.coefficients.to_numpy()))
        best = optimize.minimize_scalar(loss, bounds=(-12, 5), args=means, options={"xatol": 1e-3})
        latest = fitted(np.exp(best.x), b)
    return poisson, latest


def _regressors(design: Design, rows: Rows, history: bool) -> np.ndarray:
    if not history:
        return design.pooled(rows)
    fitted, size = design.rows, len(design.households) * len(design.stores)
    pairs, past = (r.household * len(design.stores) + r.store for r in (rows, fitted))
    trips, months = (np.bincount(past, each, size)[pairs] for each in (fitted.trips, None))
    if rows is fitted:  # a month must not predict itself
        trips, months = trips - rows.trips, months - 1
    return np.column_stack([design.pooled(rows), np.log((trips + 0.5) / (months + 0.5))])
