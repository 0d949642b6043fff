"""Which series move together, and which are alike in how sticky they are."""

from contextlib import suppress

import pandas as pd

from stickiness.clusters import Comovement, comovement, stickiness_clusters
from stickiness.errors import NotEnoughData
from stickiness.periods import RULES, Analysis
from stickiness.report.prose import number
from stickiness.results import Labels, Result, described
from stickiness.sums.bins import histograms


def correlations(panel: pd.DataFrame, variance_share: float) -> Result:
    """Histograms of all pairs' correlations of price, cost and markup."""
    found = _comovements(panel, ["price", "cost", "markup"], variance_share)
    pairs = {name: {"Pairs": each.pairs} for name, each in found.items()}
    labels = {name: f"Correlation of {name}s" for name in found}
    title = "Correlations between pairs of series."
    return histograms(pairs, panel, title, labels, axis="Pairs of series", comovements=found)


def mean_correlations(result: Result) -> str:
    """What `correlations` finds within the data's own groups."""
    said = []
    for column, found in result.about.details["comovements"].items():
        means = found.cohesion.iloc[0]
        if means.name != "component" and means[["within", "between"]].notna().all():
            said.append(
                f"The mean correlation of {column}s is {number(means['within'], '.2f')} within a "
                f"{means.name}, and {number(means['between'], '.2f')} otherwise."
            )
            if column == "price" and means.name == "product" and means["within"] > 0.5:
                said.append("So a product's stores largely repeat one another.")
        if column == "markup":
            said.append("@hua2017, who pools stores, sees no notable correlation of markups.")
    return " ".join(said)


def groupings(panel: pd.DataFrame, variance_share: float) -> Result:
    """How well each grouping explains the correlations of prices, and of costs."""
    found = _comovements(panel, ["price", "cost"], variance_share)
    tables = {name.capitalize(): each.cohesion for name, each in found.items()}
    table = Result(pd.concat(tables, names=["Of"]))
    table.about = next(iter(tables.values())).about
    alt = "Heat maps of the matrices of correlations, one for each grouping."
    return table.but(draw="thesis.groupings", alt=alt, details={"comovements": found})


def by_stickiness(default: Analysis, thesis: Analysis) -> Result:
    """The share of series in the stickier cluster, and how far the two sets of rules agree."""
    series = {fit.rules: stickiness_clusters(fit.series) for fit in (default, thesis)}
    stickier = pd.DataFrame({name: x["cluster"] == "stickier" for name, x in series.items()})
    shares = stickier.mean().rename_axis("Rules")
    table = shares.to_frame("stickier").assign(
        agree=stickier.eval("default == thesis").mean(), chance=shares.prod() + (1 - shares).prod()
    )
    labels: Labels = {
        **RULES,
        "stickier": ("Stickier", ".0%"),
        "agree": ("In the same cluster under both", ".0%"),
        "chance": ("By chance", ".0%"),
    }
    title = "Series by the variation of their reference price and by their entropy norm."
    alt = "Two scatter plots, one for each set of rules, with a stickier and a looser cluster."
    result = described(table, default.prices, title, labels, details={"series": series})
    return result.but(draw="thesis.stickiness", alt=alt)


def _comovements(panel: pd.DataFrame, columns: list[str], share: float) -> dict[str, Comovement]:
    found = {}
    for column in columns:
        with suppress(NotEnoughData):
            found[column] = comovement(panel, column, share)
    if not found:
        raise NotEnoughData("No two series vary over the same times.")
    return found
