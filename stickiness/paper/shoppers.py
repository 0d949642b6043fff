"""The panels, fits and exhibits of the chapters on store choice."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from stickiness import choice
from stickiness.cache import cached
from stickiness.choice.model.prediction import logit
from stickiness.choice.model.simulation import Simulation
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import WARNING, summarise
from stickiness.choice.posterior.welfare import busiest
from stickiness.errors import unknown
from stickiness.panel.trips import period_of
from stickiness.report.prose import count, listing, number, so_many, verdict
from stickiness.results import Estimate, Result, described

MONTHS = 24
QUICK_CHAINS = {"chains": 2, "warmup": 60, "draws": 60, "max_draws": 60}
QUICK_HOUSEHOLDS = 200
# For a panel of ours, which has none of the columns that the user may have named.
NO_COLUMNS: dict[str, Any] = {"flexible": [], "covariates": None, "demographics": None}

type Truth = dict[str, Simulation]  # under "Truth"; empty for real trips


def panel(
    trips: Any,
    reading: Mapping[str, Any],
    anonymise: bool,
    held_out: float,
    seed: int,
    quick: bool,
    store: str = "",
) -> tuple[pd.DataFrame, Truth, str]:
    """The trips to fit, their truth, and the report's name for `store` (by default the busiest).

    With no `trips` they are simulated in the authors' shape, with later months to hold out.
    """
    truth = {}
    if trips is None:
        later = max(1, round(MONTHS * held_out / (1 - held_out)))
        households = QUICK_HOUSEHOLDS if quick else 650
        truth["Truth"] = choice.simulate(households, MONTHS, later_months=later, seed=seed)
    rows = truth["Truth"].trips if truth else choice.read_trips(trips, **reading)
    names = {name: name for name in sorted(rows["store"].unique())}
    if store and store not in names:
        raise unknown("rise_store", store, names)
    if anonymise and not truth:
        hidden, names = choice.anonymise_trips(rows)
        rows = choice.read_trips(hidden)
    return rows, truth, names[store] if store else busiest(rows)


def sampling(fitting: Mapping[str, Any], truth: Truth, quick: bool) -> dict[str, Any]:
    """The keywords of `fit`. A simulation has half the chains: its truth shows any astray."""
    short = {name: min(fitting.get(name, most), most) for name, most in QUICK_CHAINS.items()}
    half = {"chains": max(2, fitting.get("chains", 4) // 2)} if truth else {}
    return {**fitting, **half, **(short if quick else {})}


def refit(fit: Fit, trips: pd.DataFrame, **changes: Any) -> Fit:
    """The same model, seed, chains and priors, on other trips."""
    keywords = fit.options.taken_by(choice.fit) | dict(changes, tastes=fit.tastes)
    return choice.fit(trips, fit.options.seed, progress=False, **keywords)


def forecast(fits: Mapping[str, Fit], truth: Truth, held_out: float) -> Result:
    """The scores of the fits and the baselines. A simulation runs on, and needs no refit."""
    first = fits["Flexible"]
    if truth:
        early, late, models = first.trips, truth["Truth"].later, dict(fits)
    else:
        early, late = choice.split_months(first.trips, held_out)
        models = {name: refit(each, early) for name, each in fits.items()}
    columns = first.options.taken_by(choice.fit_baselines)
    rivals = choice.fit_baselines(early, **columns) if first.design.counts else {}
    return choice.held_out_scores({**models, **rivals}, late)


@cached
def journey(held_out: float, quick: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The earlier and the later months of Complete Journey."""
    trips = choice.complete_journey()
    kept = trips["household"].unique()[: QUICK_HOUSEHOLDS if quick else None]
    return choice.split_months(trips[trips["household"].isin(kept)], held_out)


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
