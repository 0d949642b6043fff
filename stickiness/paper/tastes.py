"""The exhibits and sentences on who shops where."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stickiness import choice
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import (
    WITH_SETS,
    Models,
    first_of,
    flagged,
    peaks,
    summarise,
)
from stickiness.errors import NotEnoughData
from stickiness.panel.trips import period_of
from stickiness.paper.shoppers import Fits, Truth, caveat, setting
from stickiness.report.prose import count, listing, number, verdict
from stickiness.results import Estimate, Result, described


def stores(trips: pd.DataFrame) -> Result:
    """Each store's means, over the households and periods that could choose it."""
    rows = trips.filter(["trips", "price", "distance", "spending"]).rename(columns=str.capitalize)
    rows.insert(1, "No trip", rows["Trips"] == 0)
    title = (
        f"Means by store, for {count(trips['household'].nunique(), 'household')} over "
        f"{count(trips['time'].nunique(), '{unit}')}. "
        "Trips and spending are per household and {unit}."
    )
    table, notes = rows.groupby(trips["store"].rename("Store")).mean(), trips.attrs.get("notes", [])
    labels = {"No trip": ("No trip", ".0%")}
    return described(table, trips, title, labels, notes=tuple(notes), unit=period_of(trips))


def planted(truth: Truth) -> str:
    if not truth:
        return ""
    return (
        "The authors' Houston panel is proprietary, so we first simulate one of its shape and see "
        "what the model recovers. We plant kinds of shopper with price coefficients near "
        f"{listing(map(number, truth['Truth'].modes))}. Prices vary more than real baskets do, so "
        "that two years can tell the kinds apart."
    )


def store_effects(models: Models) -> Result:
    """The mean and the variance of each store's effect, under a dict of models."""
    means, covariance = (choice.summary(models, x) for x in ("theta_mean", "theta_covariance"))
    variances = covariance.query("store == other_store").droplevel("other_store")
    table = pd.concat({"Mean effect": means, "Variance": variances}, names=["Of store effects"])
    labels = {**means.about.labels, "mean": ("Mean", ".2f")}
    return described(table, means, "Store effects.", labels, across="model").only("mean")


def traits(models: Models) -> Result:
    if not first_of(models).design.terms:
        raise NotEnoughData("The households have no traits.")
    return choice.summary(models, "gamma").only("mean")


def narrowing(gamma: Result) -> float:
    """The median ratio of the flexible model's sets to the normal's, for effects on price."""
    widths = gamma["high"] - gamma["low"]
    return (widths["Flexible"] / widths["Normal"]).filter(like="price × ").median()


def headlines(fit: Fit) -> dict[str, Estimate]:
    return {
        "Mean price coefficient": fit.summary("beta_mean").pick("price"),
        "Peaks in the price coefficient": Estimate(len(peaks(fit.density()))),
    }


def found(fit: Fit, truth: Truth) -> str:
    """The chapter's answer on the shape of tastes."""
    means, places = fit.summary("beta_mean"), peaks(fit.density())
    words = f"In {setting(means)}, the response to price has {count(len(places), 'peak')}, at "
    words += listing(number(x, ".1f") for x in places)
    if truth:
        words += f", where we planted {listing(number(x, '.1f') for x in truth['Truth'].modes)}"
    return f"{words}.{caveat(means)}"


def evidence(normals: Fits) -> Result:
    """How much a household's own trips say about its price coefficient, under normal tastes.

    If tastes have variance τ² and its own estimate has error σ², then its posterior mean varies
    across households by the share τ² / (τ² + σ²) of τ².
    """
    rows = {}
    for name, fit in normals.items():
        logs = pd.Series(fit.design.rows.x[:, 0])
        within = logs - logs.groupby([fit.trips["household"], fit.trips["store"]]).transform("mean")
        draws = fit.variable("beta").sel(covariate="price")
        total = float(draws.var("household").mean())
        learnt = float(draws.mean(["chain", "draw"]).var()) / total
        rows[name] = within.std(), total**0.5, (total * (1 - learnt) / learnt) ** 0.5, learnt
    labels: Mapping[str, tuple[str, str]] = {
        "prices": ("S.d. of log price", ".2f"),
        "tastes": ("S.d. of tastes", ".2f"),
        "error": ("Error for one household", ".2f"),
        "learnt": ("Share learnt", ".0%"),
    }
    table = pd.DataFrame(rows, list(labels)).T.rename_axis("Panel")
    title = "What one household's trips say about its price coefficient, under normal tastes."
    notes = (
        "Log prices are measured within a household and store.",
        "The last column is the share of the variance of tastes that the trips reveal.",
    )
    result = flagged(table, normals, fit.trips, title, labels, notes=notes).only(*labels)
    sources = [each.trips.attrs.get("source", "your data") for each in normals.values()]
    return result.but(source="; ".join(sources))


def discounts(fit: Fit) -> Result:
    """The mean household's coefficients on a cut in the regular price, and on a discount."""
    place = fit.design.covariates.index("discount")
    means = np.array([state.w.mean(axis=0) for state in fit.states()])
    cut, discount = -means[:, 0], means[:, place]
    draws = np.column_stack([cut, discount, discount - cut])
    table = summarise(draws[None], pd.Index(["cut", "discount", "gap"], name="Lower by"))
    labels = {
        "mean": ("Utility, for each unit of log price", ".1f"),
        "cut": "A cut in the regular price",
        "discount": "A discount",
        "gap": "The discount less the cut",
    }
    title = "The mean household's response to the two ways of lowering a price."
    return flagged(table, {"Normal": fit}, fit.trips, title, labels, notes=(WITH_SETS,)).only(
        "mean"
    )


def separate(fit: Fit) -> Result:
    """The mean price coefficient of a logit for shares alone, and the factor ω that it implies.

    ω is the slope of a period's trips on the logit's location μ, within households. Its interval
    takes μ at its posterior mean, with errors clustered by household.
    """
    rows = fit.design.rows
    locations = np.mean([state.choices(rows, counts=False)[1] for state in fit.states()], axis=0)
    months = pd.DataFrame({"x": locations, "y": np.bincount(rows.month, rows.trips)})
    x, y = (months - months.groupby(rows.owner).transform("mean")).to_numpy().T
    slope = x @ y / (x @ x)
    reach = 1.645 * np.linalg.norm(np.bincount(rows.owner, x * (y - slope * x))) / (x @ x)
    found = {
        "Mean price coefficient in the shares": fit.summary("beta_mean").pick("price")[:3],
        "Factor ω": (slope, slope - reach, slope + reach),
    }
    table = pd.DataFrame(found, ["mean", "low", "high"]).T.rename_axis("Estimate of")
    title, labels = "Shares from a logit of their own.", {"mean": ("Estimate", ".2f")}
    result = flagged(table, {"Shares": fit}, fit.trips, title, labels, notes=(WITH_SETS,))
    return result.only("mean")


def gain(scores: Result, rival: str) -> Estimate:
    """The first model's gain in score over a rival, give or take two standard errors."""
    gap, error = (scores.pick(rival, name).estimate for name in ("gap", "gap_error"))
    return Estimate(-gap, -gap - 2 * error, -gap + 2 * error, ".4f")


def predicts(scores: Result, rival: str) -> str:
    unclear = "neither clearly better nor worse than"
    return verdict(gain(scores, rival), "better than", "worse than", unclear)
