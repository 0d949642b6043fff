"""Compare fits with each other, with the baselines, and with months that none of them saw."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from stickiness.choice.model.baselines import Baseline
from stickiness.choice.model.design import Rows
from stickiness.choice.model.lookup import log_probabilities, probabilities
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import flagged
from stickiness.choice.sampler.convergence import diagnose
from stickiness.choice.trips.reading import read_trips
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.trips import period_of

Models = Mapping[str, Fit | Baseline]


def split_months(
    trips: pd.DataFrame, held_out: float = 0.25, by_household: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The earlier periods, and the last `held_out` of them for the households and stores seen.

    With `by_household` they are the last of each household's own, as suits numbered purchases.
    """
    trips = read_trips(trips)
    if not 0 < held_out < 1:
        raise InputError(f"held_out must be between 0 and 1; got {held_out!r}.")
    if trips["time"].dtype.kind not in "iufM":
        raise NotEnoughData("The times are labels with no order. Write them like 2024-01-31.")
    times = trips.groupby(trips["household"] if by_household else np.zeros(len(trips)))["time"]
    scored = np.maximum(1, np.round(held_out * times.transform("nunique")))
    late = times.rank(method="dense", ascending=False) <= scored
    if by_household:
        late &= times.transform("nunique") > scored
    early = trips[~late]
    visited = early.loc[early["trips"] > 0, "store"]
    late &= trips["household"].isin(early["household"])
    early, last = (part[part["store"].isin(visited)] for part in (early, trips[late]))
    if last.empty:
        raise NotEnoughData("Scoring predictions needs households with early and late periods.")
    return early.reset_index(drop=True), last.reset_index(drop=True)


def held_out_scores(models: Models, trips: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean log predictive probability of a household's period in `trips`.

    `gap` is its score less the first model's, with a standard error clustered by household.
    """
    trips = read_trips(trips)
    if len({model.design.counts for model in models.values()}) > 1:
        raise InputError("Choice-only fits take the number of trips as given. Score them apart.")
    months = trips.drop_duplicates(["household", "time"])["household"].to_numpy()
    scores = pd.DataFrame({name: _scores(model, trips) for name, model in models.items()})
    gaps = scores.sub(scores.iloc[:, 0], axis=0)
    error = np.sqrt(((gaps - gaps.mean()).groupby(months).sum() ** 2).sum()) / len(months)
    table = pd.DataFrame({"score": scores.mean(), "gap": gaps.mean(), "gap_error": error})
    table.columns.name = f"Log probability a {period_of(trips)}"
    return flagged(table.rename_axis("model"), _converged(models))


def predictive_check(models: Models, trips: pd.DataFrame, most: int = 8) -> pd.DataFrame:
    """The share of rows with each count, seen and predicted. The last row is `most` or more."""
    trips, counts = read_trips(trips), np.arange(most)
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
    return flagged(table.rename_axis("trips"), _converged(models))


def hausman(flexible: Fit, normal: Fit) -> pd.DataFrame:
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
    return flagged(table, flexible.converged and normal.converged)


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


def _converged(models: Models) -> bool:
    return all(model.converged for model in models.values() if isinstance(model, Fit))
