"""Compare fits with each other, with the baselines, and with months that none of them saw."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, InstanceOf, PositiveInt
from scipy import linalg, special, stats

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.baselines import Baseline
from stickiness.choice.model.design import Rows
from stickiness.choice.model.lookup import log_probabilities, probabilities
from stickiness.choice.panels import Trips, as_panel
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import flagged
from stickiness.choice.sampler.convergence import diagnose
from stickiness.errors import InputError, NotEnoughData
from stickiness.results import Result

LABELS = {
    "score": ("Score", ".4f"),
    "gap": ("Less the first model's", ".4f"),
    "gap_error": ("Standard error", ".4f"),
    "trips": "Trips to a store in a {unit}",
    "test": "Test",
    "statistic": "χ²",
    "freedom": "Degrees of freedom",
    "p_value": ("p", ".2f"),
}

type Rivals = Annotated[Mapping[str, Fit | InstanceOf[Baseline]], Field(min_length=1)]


@checked
def held_out_scores(models: Rivals, trips: Trips) -> Result:
    """Each model's mean log predictive probability of a household's period in `trips`.

    `gap` is its score less the first model's, with a standard error clustered by household.
    """
    trips = as_panel(trips)
    if len({model.design.counts for model in models.values()}) > 1:
        raise InputError("Choice-only fits take the number of trips as given. Score them apart.")
    months = trips.drop_duplicates(["household", "time"])["household"].to_numpy()
    scores = pd.DataFrame({name: _scores(model, trips) for name, model in models.items()})
    gaps = scores.sub(scores.iloc[:, 0], axis=0)
    error = np.sqrt(((gaps - gaps.mean()).groupby(months).sum() ** 2).sum()) / len(months)
    table = pd.DataFrame({"score": scores.mean(), "gap": gaps.mean(), "gap_error": error})
    title = f"Score per household and {{unit}}, over {trips['time'].nunique()} held-out {{unit}}s."
    notes = ("Higher is better.", "Standard errors are clustered by household.")
    return flagged(table.rename_axis("model"), models, trips, title, LABELS, notes=notes)


@checked
def predictive_check(models: Rivals, trips: Trips, most: PositiveInt = 8) -> Result:
    """The share of rows with each count, seen and predicted. The last row is `most` or more."""
    trips, counts = as_panel(trips), np.arange(most)
    if not all(model.design.counts for model in models.values()):
        raise NotEnoughData("A choice-only fit does not predict the number of trips.")
    table = pd.DataFrame({"Observed": [np.mean(trips["trips"] == y) for y in counts]})
    for name, model in models.items():
        rows = model.design.arrange(trips)
        if isinstance(model, Baseline):
            table[name] = model.distribution(rows).pmf(counts[:, None]).mean(axis=1)
        else:
            draws = [state.choices(rows, counts=True) for state in model.states(20)]
            share = np.exp(np.concatenate([log_shares for log_shares, _ in draws]))
            location = np.concatenate([locations[rows.month] for _, locations in draws])
            table[name] = [probabilities(int(y), share, location).mean() for y in counts]
    table.loc[most] = (1 - table.sum()).clip(lower=0)
    title = "Counts in the held-out {unit}s, seen and predicted."
    return flagged(table.rename_axis("trips"), models, trips, title, LABELS)


@checked
def hausman(flexible: Fit, normal: Fit) -> Result:
    """Hausman's (1978) test that the two fits have the same mean of β: d′V⁻¹d is χ² if they do.

    V is the difference of the posterior covariances. Either fit can be the more precise, so we take
    its eigenvalues' sizes, and add the Monte Carlo variance of d. The conservative row takes V as
    their sum, which is large enough whenever the two estimates are positively correlated.
    """
    if flexible.design.covariates != normal.design.covariates:
        raise InputError("The Hausman test needs two fits with the same covariates.")
    means, covariances, noise = [], [], []
    for fit in (flexible, normal):
        draws = fit.variable("beta_mean").to_numpy()
        flat = draws.reshape(-1, draws.shape[2])
        means.append(flat.mean(axis=0))
        covariances.append(np.atleast_2d(np.cov(flat.T)))
        noise.append(covariances[-1] / diagnose(draws)[1].min())
    gap, total = means[0] - means[1], sum(covariances)
    values, vectors = linalg.eigh(covariances[0] - covariances[1], total)
    difference = (total @ vectors * np.abs(values)) @ (total @ vectors).T
    variances = {"Hausman": difference + sum(noise), "Conservative": total}
    statistic = pd.Series({name: gap @ np.linalg.solve(v, gap) for name, v in variances.items()})
    table = statistic.rename_axis("test").to_frame("statistic").assign(freedom=len(gap))
    table["p_value"] = stats.chi2.sf(statistic, len(gap))
    title = "A test that two fits agree on the means of all the coefficients in β."
    return flagged(table, {"flexible": flexible, "normal": normal}, flexible.trips, title, LABELS)


@cached
def _scores(model: Fit | Baseline, trips: pd.DataFrame) -> np.ndarray:
    """The log predictive probability of each month."""
    rows: Rows = model.design.arrange(trips)
    if isinstance(model, Baseline):
        return np.bincount(rows.month, model.distribution(rows).logpmf(rows.trips))
    draws, month = [], rows.month
    for state in model.states():
        log_shares, locations = state.choices(rows, model.design.counts)
        if model.design.counts:
            logs = log_probabilities(rows.trips, log_shares, locations[month])
        else:
            logs = rows.trips * log_shares
        draws.append(np.bincount(month, logs))
    return special.logsumexp(draws, axis=0) - np.log(len(draws))
