"""Draws as tables and densities, for one model or for several side by side."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
import scipy
from pydantic import PlainValidator

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.draws import MEANS, Model, State, diagnose
from stickiness.errors import unknown
from stickiness.panel.trips import period_of
from stickiness.results import Labels, Result, described
from stickiness.threads import in_threads

DRAWS = 200  # of the posterior, behind each interval
NOT_CONVERGED, WARNING = "not converged", "The chains have not converged."
WITH_SETS = "Intervals are 90% sets."
LABELS: Labels = {
    "sd": "S.d.",
    "r_hat": "R-hat",
    "ess": "Effective draws",
    "covariate": "Coefficient",
    "group": "Households",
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


def first_of(models: Models) -> Model:
    return next(iter(models.values())) if isinstance(models, Mapping) else models


def measured(models: Models, measure: Callable, title: str, labels: Labels, **about: Any) -> Result:
    """A model's table as a result. Those of a dict of models get a first level, `model`."""
    about = {"notes": (WITH_SETS,), "across": "model"} | about
    if not isinstance(models, Mapping):
        return flagged(measure(models), {"": models}, title, labels, **about)
    table = pd.concat({name: measure(each) for name, each in models.items()}, names=["model"])
    return flagged(table, models, title, labels, **about)


def flagged(
    table: pd.DataFrame, models: Mapping[str, Any], title: str, labels: Labels, **about: Any
) -> Result:
    """A result that rests on these `models`. Any warning is in its caption, labels and rows."""
    unsure = {x: f"{x} ({NOT_CONVERGED})" for x, each in models.items() if not each.converged}
    if unsure:
        table = table.assign(warning=NOT_CONVERGED)
        about |= {"notes": (*about.get("notes", ()), WARNING), "details": {"warning": WARNING}}
    labels, trips = {**LABELS, **labels, **unsure}, first_of(models).trips
    return described(table, trips, title, labels, unit=period_of(trips), **about)


@checked
@cached
def summary(model: Models, name: str | None = None) -> Result:
    """Mean, median, s.d. and 90% set of one variable, or of γ and the means of β and θ.

    Those of the population, unlike the households' own, also get R-hat and the effective draws.
    """

    def one(each: Model, name: str) -> pd.DataFrame:
        values = each.variable(name)
        index = pd.Index([name]) if values.ndim == 2 else values[0, 0].to_series().index
        table = summarise(values.to_numpy().reshape(-1, len(index)), index)
        if values.sizes["draw"] > 1 and name in each.draws["posterior"]:
            table["r_hat"], table["ess"] = diagnose(values.to_numpy())
        return table

    def main(each: Model) -> pd.DataFrame:
        names = sorted(x for x in each.draws["posterior"] if x.endswith(MEANS))
        return pd.concat({x: one(each, x) for x in names}, names=["variable", "term"])

    title = TITLES.get(name or "", f"The posterior of {name or 'the main coefficients'}.")
    about = {"draw": "estimates.intervals", "alt": "The mean and interval of each coefficient."}
    measure = (lambda each: one(each, name)) if name else main
    return measured(model, measure, title, {"mean": "Coefficient"}, **about)


@checked
def densities(model: Models) -> Result:
    """The density of each coefficient in β, from the draws of all households together."""

    def measure(each: Model) -> pd.DataFrame:
        curves = {name: density(each, name) for name in each.design.covariates}
        return pd.concat(curves, names=["covariate", "value"]).to_frame("density")

    title = "Densities of the households' coefficients."
    about = {"draw": "estimates.tastes", "alt": "A density for each coefficient and model."}
    return measured(model, measure, title, {}, notes=(), across=None, **about)


@checked
def density(model: Model, covariate: str = "price") -> pd.Series:
    """A binned Gaussian kernel estimate of one coefficient's density over the households.

    Its bandwidth, 0.4 s.d. × households^(-1/5), keeps modes apart.
    """
    if covariate not in model.design.covariates:
        raise unknown("covariate", covariate, model.design.covariates)
    values = model.variable("beta").sel(covariate=covariate).to_numpy().ravel()
    low, high = np.quantile(values, [0.001, 0.999]) + np.array([-0.3, 0.3]) * values.std()
    counts, edges = np.histogram(values, 200, (low, high))
    step = edges[1] - edges[0]
    width = 0.4 * values.std() * len(model.design.households) ** -0.2 / step
    smooth = scipy.ndimage.gaussian_filter1d(counts / (values.size * step), width, mode="constant")
    return pd.Series(smooth, edges[:-1] + step / 2)


def over_draws(
    model: Model, compute: Callable[[State], np.ndarray], levels: Mapping[str, Iterable]
) -> pd.DataFrame:
    """A summary of `compute` over a sample of the posterior. Its axes have these `levels`."""
    states, labels = model.states(DRAWS), [list(each) for each in levels.values()]
    # From codes, so that pandas takes the labels as sorted in this order.
    codes = np.indices([len(each) for each in labels]).reshape(len(labels), -1)
    index = pd.MultiIndex(labels, list(codes), names=list(levels))
    compute = np.errstate(invalid="ignore")(compute)  # a group may have no trips, or no solution
    draws = in_threads(lambda state: compute(state).ravel(), states)
    return summarise(np.array(draws), index if len(levels) > 1 else index.get_level_values(0))


@np.errstate(invalid="ignore")
def summarise(draws: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Mean, median, s.d. and the central 90% set of each column."""
    low, median, high = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
    if len(draws) == 1:  # the truth has no set
        low = high = np.nan
    columns = {"mean": draws.mean(axis=0), "median": median, "sd": draws.std(axis=0)}
    return pd.DataFrame(columns | {"low": low, "high": high}, index)
