"""The usual models of counts, fitted by statsmodels, as rivals."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.design import Design, Rows
from stickiness.choice.panels import Trips, as_panel
from stickiness.errors import notice
from stickiness.panel.trips import check_estimable
from stickiness.parameters import Parameters


@dataclass(frozen=True, repr=False, eq=False)
class Baseline:
    """A count with mean m = exp(x′b) and variance m + dispersion × m²."""

    design: Design
    coefficients: pd.Series
    dispersion: float
    history: bool
    converged = True

    def distribution(self, rows: Rows) -> Any:
        """SciPy's distribution of the count in each row."""
        x = _regressors(self.design, rows, self.history)
        return _distribution(np.exp(x @ self.coefficients.to_numpy()), self.dispersion)

    def __repr__(self) -> str:
        return f"Dispersion {self.dispersion:.3g}\n{self.coefficients.round(3).to_string()}"


@checked
def fit_baselines(
    trips: Trips, *, covariates: p.Covariates = None, demographics: p.Demographics = None
) -> dict[str, Baseline]:
    """Poisson and negative binomial regressions on the model's terms, by maximum likelihood.

    Neither tells one household from another with the same traits. So a third adds the log of the
    household's mean trips to that store in its other months.
    """
    options = Parameters.among(locals())
    return _baselines(as_panel(trips), options)


@cached
def _baselines(trips: pd.DataFrame, options: Parameters) -> dict[str, Baseline]:
    check_estimable(trips)
    design = Design(trips, options, counts=True)
    if design.left_out:
        notice(design.left_out)
    poisson = _poisson(design, history=False)
    return {
        "Poisson": poisson,
        "Negative binomial": _with_dispersion(poisson),
        "Negative binomial with history": _with_dispersion(_poisson(design, history=True)),
    }


def _poisson(design: Design, history: bool) -> Baseline:
    y, x = design.rows.trips, _regressors(design, design.rows, history)
    b = _maximise(y, x, families.Poisson(), np.linalg.solve(x.T @ x, np.log(y + 0.5) @ x))
    names = design.covariates + design.effects + design.terms + (["log history"] if history else [])
    return Baseline(design, pd.Series(b, names), 0.0, history)


def _with_dispersion(poisson: Baseline) -> Baseline:
    """Alternate between the coefficients and the dispersion, whose estimates barely interact."""
    design, b = poisson.design, poisson.coefficients.to_numpy()
    y, x = design.rows.trips, _regressors(design, design.rows, poisson.history)
    for _ in range(2):
        dispersion = _best_dispersion(y, np.exp(x @ b))
        b = _maximise(y, x, families.NegativeBinomial(alpha=dispersion), b)
    coefficients = pd.Series(b, poisson.coefficients.index)
    return replace(poisson, coefficients=coefficients, dispersion=dispersion)


def _maximise(y: np.ndarray, x: np.ndarray, family: Any, start: np.ndarray) -> np.ndarray:
    model = GLM(y, x, family, hasconst=True)  # the stores' indicators add up to a constant
    return model.fit(start, method="newton", max_start_irls=0, disp=False).params


def _best_dispersion(counts: np.ndarray, means: np.ndarray) -> float:
    def loss(log_dispersion: float) -> float:
        return -families.NegativeBinomial(alpha=np.exp(log_dispersion)).loglike(counts, means)

    best = optimize.minimize_scalar(loss, bounds=(-12, 5), options={"xatol": 1e-3})
    return float(np.exp(best.x))


def _distribution(means: np.ndarray, dispersion: float) -> Any:
    if not dispersion:
        return stats.poisson(means)
    return stats.nbinom(1 / dispersion, 1 / (1 + dispersion * means))


def _regressors(design: Design, rows: Rows, history: bool) -> np.ndarray:
    if not history:
        return design.pooled(rows)
    fitted, size = design.rows, len(design.households) * len(design.stores)
    pairs, past = (r.owner[r.month] * len(design.stores) + r.store for r in (rows, fitted))
    trips, months = (np.bincount(past, each, size)[pairs] for each in (fitted.trips, None))
    if rows is fitted:  # a month must not predict itself
        trips, months = trips - rows.trips, months - 1
    return np.column_stack([design.pooled(rows), np.log((trips + 0.5) / (months + 0.5))])
