"""The exhibits and sentences of the chapters on store choice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from stickiness import choice
from stickiness.choice.model.prediction import logit
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import WARNING, summarise
from stickiness.panel.trips import period_of
from stickiness.report.prose import count, listing, number, so_many, verdict
from stickiness.results import Estimate, Result, described


def series_digits(*cases: tuple[float, ...]) -> Result:
    """For each count, share and location, the series' correct digits at every fifth term."""
    lengths, points = pd.Index(range(5, 305, 5), name="Terms of the series"), np.transpose(cases)
    sums = np.array([choice.moment_series(points[0], points[1], points[2], n) for n in lengths])
    errors = np.abs(sums / choice.finite_form(*points) - 1).clip(1e-16, 1)
    names = [f"y = {y}, δ = {share}, μ = {location:g}" for y, share, location in cases]
    title = "Correct digits of the authors' series, in double precision."
    table = pd.DataFrame(np.log10(1 / errors), lengths, names)
    return _lines(table, "computed from the model", title, "Correct digits")


def claws(alphas: Sequence[float], size: int, steps: int, seed: int) -> tuple[Result, str]:
    """The claw's estimate at each concentration, and a sentence on each."""
    table, words = choice.claw(alphas[0], size, steps, seed).only("truth"), []
    for alpha in alphas:
        claw = choice.claw(alpha, size, steps, seed)
        table[f"α = {alpha:g}"] = claw["estimate"]
        found, tops = claw.about.details, count(len(peaks(claw["estimate"])), "peak")
        words.append(
            f"At α = {alpha:g} the estimate has {tops} and uses {found['classes']:.1f} classes on "
            f"average, and it misplaces {found['distance']:.0%} of the probability."
        )
    return table, " ".join(words)


def by_store(trips: pd.DataFrame) -> tuple[Result, Result]:
    """The six busiest stores' prices over time, and how often each gets each number of trips."""
    stores = trips.groupby("store")["trips"].sum().nlargest(6).index.sort_values()
    prices = trips.pivot_table("price", "time", "store")[stores]
    counts = pd.crosstab(trips["trips"].rename("Trips"), trips["store"], normalize="columns")
    households = count(trips["household"].nunique(), "household")
    title = f"Trips to a store in a {period_of(trips)}, by {households}."
    prices = _lines(prices, trips, "The price of the basket at each store.", "Price index")
    counts = _lines(100 * counts.loc[:12, stores], trips, title, "% of households and periods")
    return prices.but(single_series=True), counts.but(notes=tuple(trips.attrs.get("notes", [])))


def peaks(density: pd.Series) -> np.ndarray:
    """Where a density has a peak that stands out by a tenth of its highest point."""
    places = scipy.signal.find_peaks(density.to_numpy(), prominence=density.max() / 10)[0]
    return density.index.to_numpy()[places]


def learnt(fit: Fit) -> float:
    """The share of the variance in price coefficients that households' own trips reveal."""
    draws = fit.variable("beta").sel(covariate="price")
    return float(draws.mean(["chain", "draw"]).var() / draws.var("household").mean())


def shape(fit: Fit) -> str:
    """What the fit says of the shape of tastes. It names no peaks that the prior could make."""
    if learnt(fit) < 0.5:
        return f"trips reveal only {learnt(fit):.0%} of the variance of tastes, and so no shape"
    places = [number(x, ".1f") for x in peaks(fit.density())]
    return f"the response to price has {count(len(places), 'peak')}, at {listing(places)}"


def discounts(fit: Fit) -> Result:
    """The mean household's coefficients on a cut in the regular price, and on a discount."""
    means = np.array([state.w.mean(axis=0) for state in fit.states()])
    cut, discount = -means[:, 0], means[:, fit.design.covariates.index("discount")]
    rows = pd.Index(["Regular price", "Discount", "Difference"], name="A lower price by")
    table = summarise(np.column_stack([cut, discount, discount - cut]), rows)
    title = "The mean household's response to the two ways of lowering a price."
    labels = {"mean": ("Utility, for each unit of log price", ".1f")}
    return described(table, fit.summary("beta_mean"), title, labels).only("mean")


def omega(fit: Fit) -> Estimate:
    """The slope of a period's trips on a logit's location μ, within households.

    Its 90% interval takes μ at its posterior mean, with errors clustered by household.
    """
    rows = fit.design.rows
    locations = np.mean([logit(fit.design, rows, x.w).locations for x in fit.states()], axis=0)
    months = pd.DataFrame({"x": locations, "y": np.bincount(rows.month, rows.trips)})
    x, y = (months - months.groupby(rows.owner).transform("mean")).to_numpy().T
    slope = x @ y / (x @ x)
    reach = 1.645 * np.linalg.norm(np.bincount(rows.owner, x * (y - slope * x))) / (x @ x)
    return Estimate(slope, slope - reach, slope + reach, ".2f")


def gain(scores: Result, rival: str) -> tuple[Estimate, str]:
    """The first model's gain in score over a rival, within two standard errors; and in words."""
    gap, error = (scores.pick(rival, name).estimate for name in ("gap", "gap_error"))
    found = Estimate(-gap, -gap - 2 * error, -gap + 2 * error, ".4f")
    return found, verdict(found, "better", "worse", "neither clearly better nor worse")


def rejections(costs: Result) -> str:
    """Hausman's test for each group and rise, in the conservative form of `choice.hausman`."""
    one, other = (costs.xs(name, level="model") for name in ("Flexible", "Normal"))
    scores = (one["mean"] - other["mean"]).abs() / np.hypot(one["sd"], other["sd"])
    return so_many((scores > 1.96).sum(), scores.count(), "case")


def caveat(result: Result) -> str:
    """For the end of an answer."""
    return f" **{WARNING}**" if WARNING in result.about.notes else ""


def _lines(table: pd.DataFrame, source: pd.DataFrame | str, title: str, axis: str) -> Result:
    about = {"draw": "basic.lines", "alt": f"{axis}: a line for each.", "details": {"axis": axis}}
    return described(table, source, title, {name: name for name in table}, **about)
