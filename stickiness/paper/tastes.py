"""The exhibits and sentences on who shops where."""

import numpy as np
import pandas as pd

from stickiness import choice
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import Models, first_of, peaks, summarise
from stickiness.errors import NotEnoughData
from stickiness.panel.trips import period_of
from stickiness.paper.shoppers import Truth, caveat, setting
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


def learnt(fit: Fit) -> float:
    """The share of the variance in price coefficients that households' own trips reveal."""
    draws = fit.variable("beta").sel(covariate="price")
    return float(draws.mean(["chain", "draw"]).var() / draws.var("household").mean())


def found(fit: Fit, truth: Truth) -> str:
    """The chapter's answer on the shape of tastes. It names no peaks that the prior could make."""
    means, places = fit.summary("beta_mean"), peaks(fit.density())
    words = f"the response to price has {count(len(places), 'peak')}, at "
    words += listing(number(x, ".1f") for x in places)
    if truth:
        words += f", where we planted {listing(number(x, '.1f') for x in truth['Truth'].modes)}"
    if learnt(fit) < 0.5:
        words = f"trips reveal only {learnt(fit):.0%} of the variance of tastes, and so no shape"
    return f"In {setting(means)}, {words}.{caveat(means)}"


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
    return described(table, fit.summary("beta_mean"), title, labels).only("mean")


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
    means = fit.summary("beta_mean")
    found = {
        "Mean price coefficient in the shares": means.pick("price")[:3],
        "Factor ω": (slope, slope - reach, slope + reach),
    }
    table = pd.DataFrame(found, ["mean", "low", "high"]).T.rename_axis("Estimate of")
    return described(table, means, "Shares from a logit of their own.", {"mean": ("Mean", ".2f")})


def gain(scores: Result, rival: str) -> Estimate:
    """The first model's gain in score over a rival, give or take two standard errors."""
    gap, error = (scores.pick(rival, name).estimate for name in ("gap", "gap_error"))
    return Estimate(-gap, -gap - 2 * error, -gap + 2 * error, ".4f")


def predicts(scores: Result, rival: str) -> str:
    unclear = "neither clearly better nor worse than"
    return verdict(gain(scores, rival), "better than", "worse than", unclear)
