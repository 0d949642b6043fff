"""Draws as tables and densities, for one model or for several side by side."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
import scipy
from pydantic import PlainValidator

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.state import Model
from stickiness.choice.sampler.convergence import MEANS, diagnose
from stickiness.errors import unknown
from stickiness.panel.trips import period_of
from stickiness.results import Labels, Result, described

NOT_CONVERGED, WARNING = "not converged", "The chains have not converged."
WITH_SETS = "Intervals are 90% sets."
LABELS: Labels = {
    "model": "Model",
    "mean": "Mean",
    "median": "Median",
    "sd": "S.d.",
    "r_hat": "R-hat",
    "ess": "Effective draws",
    "warning": "Warning",
    "term": "Term",
    "covariate": "Coefficient",
    "group": "Households",
    "store": "Store",
}
TITLES = {
    "gamma": "Effects of traits on utility and on the price coefficient.",
    "beta_mean": "The mean of the households' coefficients.",
    "theta_mean": "The mean of the households' store effects.",
}


def _models(given: Any) -> Any:
    for each in given.values() if isinstance(given, Mapping) and given else [given]:
        if not isinstance(each, Model):
            kind = type(each).__name__
            raise ValueError(f"Give a fit, or a dict of fits; got a {kind}. Call choice.fit first.")
    return given


type Models = Annotated[Model | Mapping[str, Model], PlainValidator(_models)]


def named(models: Models) -> Mapping[str, Model]:
    return models if isinstance(models, Mapping) else {"": models}


def first_of(models: Models) -> Model:
    return next(iter(named(models).values()))


def measured(
    models: Models,
    measure: Callable[[Model], pd.DataFrame],
    title: str,
    labels: Labels,
    **about: Any,
) -> Result:
    """A model's table as a result. Those of a dict of models get a first level, `model`."""
    if isinstance(models, Mapping):
        table = pd.concat({name: measure(each) for name, each in models.items()}, names=["model"])
    else:
        table = measure(models)
    about = {"notes": (WITH_SETS,), "across": "model"} | about
    return flagged(table, named(models), first_of(models).trips, title, labels, **about)


def flagged(
    table: pd.DataFrame,
    models: Mapping[str, Any],
    trips: pd.DataFrame,
    title: str,
    labels: Labels,
    **about: Any,
) -> Result:
    """A result that rests on these `models`. Any warning is in its caption, labels and rows."""
    unsure = {x: f"{x} ({NOT_CONVERGED})" for x, each in models.items() if not each.converged}
    if unsure:
        table = table.assign(warning=NOT_CONVERGED)
        about["notes"] = (*about.get("notes", ()), WARNING)
    labels = {**LABELS, **labels, **unsure}
    return described(table, trips, title, labels, unit=period_of(trips), **about)


@checked
@cached
def summary(model: Models, name: str | None = None) -> Result:
    """Mean, median, s.d. and 90% set of one variable, or of γ and the means of β and θ.

    Those of the population, unlike the households' own, also get R-hat and the effective draws.
    """

    def one(each: Model, name: str) -> pd.DataFrame:
        draws, index = each.labelled_draws(name)
        if draws.shape[1] == 1 or "household" in index.names:
            return summarise(draws, index)
        r_hat, size = diagnose(draws)
        return summarise(draws, index).assign(r_hat=r_hat, ess=size)

    def main(each: Model) -> pd.DataFrame:
        names = sorted(x for x in each.variables if x.endswith(MEANS))
        return pd.concat({x: one(each, x) for x in names}, names=["variable", "term"])

    title = TITLES.get(name or "", f"The posterior of {name or 'the main coefficients'}.")
    about = {"draw": "choice.intervals", "alt": "The mean and interval of each coefficient."}
    measure = (lambda each: one(each, name)) if name else main
    return measured(model, measure, title, {"mean": "Coefficient"}, **about)


@checked
def densities(model: Models) -> Result:
    """The density of each coefficient in β, from the draws of all households together."""

    def measure(each: Model) -> pd.DataFrame:
        curves = {name: density(each, name) for name in each.design.covariates}
        return pd.concat(curves, names=["covariate", "value"]).to_frame("density")

    title, labels = "Densities of the households' coefficients.", {"density": "Density"}
    about = {"draw": "choice.tastes", "alt": "A density for each coefficient and model."}
    return measured(model, measure, title, labels, notes=(), across=None, **about)


@checked
def density(model: Model, covariate: str = "price") -> pd.Series:
    """A binned Gaussian kernel estimate of one coefficient's density over the households.

    Its bandwidth, 0.4 s.d. × households^(-1/5), keeps modes apart.
    """
    if covariate not in model.design.covariates:
        raise unknown("covariate", covariate, model.design.covariates)
    draws, index = model.labelled_draws("beta")
    values = draws[:, :, index.get_level_values("covariate") == covariate].ravel()
    low, high = np.quantile(values, [0.001, 0.999]) + np.array([-0.3, 0.3]) * values.std()
    counts, edges = np.histogram(values, 200, (low, high))
    step = edges[1] - edges[0]
    width = 0.4 * values.std() * len(model.design.households) ** -0.2 / step
    smooth = scipy.ndimage.gaussian_filter1d(counts / (values.size * step), width, mode="constant")
    return pd.Series(smooth, edges[:-1] + step / 2)


def peaks(density: pd.Series) -> np.ndarray:
    """Where a density has a peak that stands out by a tenth of its highest point."""
    places = scipy.signal.find_peaks(density.to_numpy(), prominence=density.max() / 10)[0]
    return density.index.to_numpy()[places]


def summarise(draws: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Mean, median, s.d. and the central 90% set, for draws of chain × draw × anything."""
    flat = draws.reshape(draws.shape[0] * draws.shape[1], -1)
    low, median, high = np.quantile(flat, [0.05, 0.5, 0.95], axis=0)
    if len(flat) == 1:  # the truth has no set
        low = high = np.nan
    columns = {"mean": flat.mean(axis=0), "median": median, "sd": flat.std(axis=0)}
    return pd.DataFrame(columns | {"low": low, "high": high}, index)


def ordered_index(levels: Mapping[str, Iterable]) -> pd.MultiIndex:
    """Every combination of the levels' labels, which pandas then takes as sorted in this order."""
    labels = [list(each) for each in levels.values()]
    codes = np.indices([len(each) for each in labels]).reshape(len(labels), -1)
    return pd.MultiIndex(labels, list(codes), names=list(levels))


def covers(summary: pd.DataFrame, truth: pd.Series) -> pd.Series:
    """Whether each 90% set holds the true value."""
    return truth.reindex(summary.index).between(summary["low"], summary["high"])
