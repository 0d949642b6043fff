"""Compare fits with each other, with the baselines, and with months that none of them saw."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, InstanceOf, PositiveInt
from scipy import linalg, special, stats

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.fitting import Trips, as_panel
from stickiness.choice.model.baselines import Baseline
from stickiness.choice.model.design import Rows
from stickiness.choice.model.draws import diagnose
from stickiness.choice.model.likelihood import log_probabilities
from stickiness.choice.model.prediction import logit
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import flagged
from stickiness.errors import InputError, NotEnoughData
from stickiness.results import Result

LABELS = {
    "score": ("Score", ".4f"),
    "gap": ("Less the first model's", ".4f"),
    "gap_error": ("Standard error", ".4f"),
    "trips": "Trips to a store in a {unit}",
    "statistic": "χ²",
    "freedom": "Degrees of freedom",
    "p_value": ("p", ".2f"),
}

type Rivals = Annotated[Mapping[str, Fit | InstanceOf[Baseline]], Field(min_length=1)]


@checked
def split_months(
    trips: Trips, held_out: Annotated[float, Field(gt=0, lt=1)] = 0.25, by_household: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The earlier periods, and the last `held_out` of them for the households and stores seen.

    With `by_household` they are the last of each household's own, as suits numbered purchases.
    """
    trips = as_panel(trips)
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
    return flagged(table.rename_axis("model"), models, title, LABELS, notes=notes)


@checked
def predictive_check(models: Rivals, trips: Trips, most: PositiveInt = 8) -> Result:
    """The share of rows with each count, seen and predicted. The last row is `most` or more."""
    trips = as_panel(trips)
    if not all(model.design.counts for model in models.values()):
        raise NotEnoughData("A choice-only fit does not predict the number of trips.")
    table = pd.DataFrame({"Observed": [np.mean(trips["trips"] == y) for y in range(most)]})
    for name, model in models.items():
        rows = model.design.arrange(trips)
        table[name] = [np.exp([*_log_chances(model, rows, y, 20)]).mean() for y in range(most)]
    table.loc[most] = (1 - table.sum()).clip(lower=0)
    title = "Counts in the held-out {unit}s, seen and predicted."
    return flagged(table.rename_axis("trips"), models, title, LABELS)


@checked
def hausman(flexible: Fit, normal: Fit) -> Result:
    """Hausman's (1978) test that the two fits have the same mean of β: d′V⁻¹d is χ² if they do.

    V is the difference of the posterior covariances. Either fit can be the more precise, so we take
    its eigenvalues' sizes, and add the Monte Carlo variance of d. The conservative row takes V as
    their sum, which is large enough whenever the two estimates are positively correlated.
    """
    if flexible.design.covariates != normal.design.covariates:
        raise InputError("The Hausman test needs two fits with the same covariates.")
    draws = [fit.variable("beta_mean").to_numpy() for fit in (flexible, normal)]
    covariances = [np.atleast_2d(np.cov(np.concatenate(each).T)) for each in draws]
    noise = [v / diagnose(each)[1].min() for v, each in zip(covariances, draws, strict=True)]
    gap, total = draws[0].mean(axis=(0, 1)) - draws[1].mean(axis=(0, 1)), sum(covariances)
    values, vectors = linalg.eigh(covariances[0] - covariances[1], total)
    difference = (total @ vectors * np.abs(values)) @ (total @ vectors).T
    variances = {"Hausman": difference + sum(noise), "Conservative": total}
    statistic = pd.Series({name: gap @ np.linalg.solve(v, gap) for name, v in variances.items()})
    table = statistic.rename_axis("test").to_frame("statistic").assign(freedom=len(gap))
    table["p_value"] = stats.chi2.sf(statistic, len(gap))
    title = "A test that two fits agree on the means of all the coefficients in β."
    return flagged(table, {"flexible": flexible, "normal": normal}, title, LABELS)


@cached
def _scores(model: Fit | Baseline, trips: pd.DataFrame) -> np.ndarray:
    """The log predictive probability of each month."""
    rows = model.design.arrange(trips)
    months = [np.bincount(rows.month, logs) for logs in _log_chances(model, rows, rows.trips, 400)]
    return special.logsumexp(months, axis=0) - np.log(len(months))


def _log_chances(model: Fit | Baseline, rows: Rows, y: Any, draws: int) -> Iterator[np.ndarray]:
    """The log probability of the count y in each row, for each of so many draws."""
    if isinstance(model, Baseline):
        yield model.log_chances(rows, y)
        return
    design, month = model.design, rows.month
    for state in model.states(draws):
        logs, mu, _ = logit(design, rows, state.w)
        logs = logs if state.share_w is None else logit(design, rows, state.share_w).log_shares
        yield log_probabilities(y, np.exp(logs), mu[month]) if design.counts else y * logs
