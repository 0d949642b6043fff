"""The exhibits on the probability of a count, and on the claw."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from stickiness import choice
from stickiness.choice.model.probability import log_floored
from stickiness.choice.posterior.summaries import peaks
from stickiness.report.prose import count
from stickiness.results import Result, described

SOURCE = "computed from the model"
COUNTS = np.arange(100)

type Case = tuple[float, ...]


def shapes(*cases: Case) -> Result:
    """For each share and location, this model's probabilities and two others of the same mean."""
    tables = {}
    for share, location in cases:
        chances = choice.count_probability(COUNTS, share, location)
        mean = chances @ COUNTS
        columns = {
            "This model": chances,
            "Poisson": stats.poisson.pmf(COUNTS, mean),
            "Negative binomial": stats.nbinom.pmf(COUNTS, 2, 2 / (2 + mean)),
        }
        tables[f"δ = {share}, μ = {location:g}"] = pd.DataFrame(columns).head(15)
    return described(
        pd.concat(tables, names=["Case", "Trips in a month"]),
        SOURCE,
        "Three distributions with one mean. The negative binomial's intensity has shape 2.",
        {},
        draw="choice.curves",
        alt="Panels of count probabilities, in which this model lies close to the Poisson.",
        details={"axis": {"ylabel": "Probability"}},
    )


def dispersion(share: float, location: float) -> float:
    """The variance of the count over its mean."""
    chances = choice.count_probability(COUNTS, share, location)
    mean = chances @ COUNTS
    return float(chances @ (COUNTS - mean) ** 2 / mean)


def series_errors(*cases: Case) -> Result:
    """For each count, share and location, the series' relative error at every fifth term."""
    lengths = pd.Index(range(5, 305, 5), name="Terms of the series")
    counts, shares, locations = np.transpose(cases)
    sums = np.array([choice.moment_series(counts, shares, locations, n) for n in lengths])
    errors = np.abs(sums / choice.finite_form(counts, shares, locations) - 1).clip(1e-16)
    return described(
        pd.DataFrame(errors, lengths, [f"y = {y}, δ = {d}, μ = {mu:g}" for y, d, mu in cases]),
        SOURCE,
        "Relative error of the series in double precision. Above 1 it has no correct digit.",
        {},
        draw="choice.curves",
        alt="The error of the series as terms are added, for each case.",
        details={"axis": {"ylabel": "Relative error", "yscale": "log"}},
    )


def repairs(share: float, locations: Sequence[int]) -> Result:
    """The chance of one trip, from the finite form to a probability."""
    floored = np.exp(log_floored(COUNTS[:, None], np.array(share), np.array(locations, float)))
    stages = {
        "Finite form": choice.finite_form(1, share, locations),
        "With the floor": floored[1],
        "Sum over y": floored.sum(axis=0),
        "Probability": choice.count_probability(1, share, locations),
    }
    title = f"The chance of one trip to a store with a share of {share}, at each stage of repair."
    table = pd.DataFrame(stages, pd.Index(locations, name="Location μ"))
    return described(table, SOURCE, title, {name: (name, ".4f") for name in stages})


def claws(alphas: Sequence[float], size: int, steps: int, seed: int, quick: bool) -> Result:
    """The claw's estimate at each concentration, and a `sentence` on each."""
    steps = min(steps, 1000) if quick else steps
    found = {f"α = {alpha:g}": choice.claw(alpha, size, steps, seed) for alpha in alphas}
    tops = {name: len(peaks(each["estimate"])) for name, each in found.items()}
    words = [
        f"At {name} the estimate has {count(tops[name], 'peak')} and uses "
        f"{each.about.details['classes']:.1f} classes on average, and it misplaces "
        f"{each.about.details['distance']:.0%} of the probability."
        for name, each in found.items()
    ]
    table = Result(pd.concat(found, names=["Case"]))
    table.about = next(iter(found.values())).about
    more = {"sentence": " ".join(words), "peaks": next(iter(tops.values()))}
    return table.but(details={**table.about.details, **more})
