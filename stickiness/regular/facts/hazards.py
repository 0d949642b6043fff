"""The hazard, or chance that a price changes: by its age, and by how far out of line it is."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.parameters import Parameters
from stickiness.regular.facts.pairs import Changes
from stickiness.regular.facts.states import GUIDES, ages, gaps, guide_prices, mean_so_far
from stickiness.regular.facts.study import Column, Drawn, Study
from stickiness.results import Labels, Result
from stickiness.sums.cells import By, Cells, row_labels
from stickiness.sums.jackknife import Statistic, summarise
from stickiness.sums.scales import Scale, share, signed

Bins = PositiveInt | Sequence[float]  # so many bins with equally many prices, or their cuts
LABELS: Labels = {
    "age": "Age of the price ({unit}s)",
    "mean_age": ("Mean age of the price ({unit}s)", ".1f"),
    "frequency_group": "Frequency group",
    "bin": "Bin",
    "at_risk": ("Prices at risk", ",.0f"),
    "hazard": ("Hazard, a {unit}", ".1%"),
    "hazard_up": ("Rises, a {unit}", ".1%"),
    "hazard_down": ("Cuts, a {unit}", ".1%"),
    "change": ("Mean change", ".1%"),
}
NO_GAPS = {
    "rivals": 'No product has two sellers at one time. Try against="cost".',
    "cost": "No price with a cost is followed by another.",
}
POOLED = " Each point pools about equally many prices, where ties allow."


@checked
def hazard(
    panel: pd.DataFrame,
    column: Column = "price",
    by: By = None,
    *,
    bins: Bins | None = None,
    frequency_groups: PositiveInt = 1,
    intervals: bool = False,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> Result:
    """By a price's `age`: how many were `at_risk` of changing, and the share that did, `hazard`.

    A spell counts from the change that starts it, so one already under way at a series' start or
    after a gap is dropped. One that runs into a gap or the end is censored there.

    `bins` pools ages: into that many bins with equally many prices, or at the ages listed. A bin
    goes by its first age, and has a `mean_age`. Pooling unlike series tilts the hazard down, so
    `frequency_groups` sorts spells into that many groups, from the stickiest, by their series'
    frequency of change before they began. Its later changes would put the answer in the question.

    `column`, `by`, `intervals` and `paths` are as in `price_facts`.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))

    def rates(sums: pd.DataFrame) -> pd.DataFrame:
        table = sums[["at_risk"]].assign(hazard=sums["ended"] / sums["weight"])
        return table if bins is None else table.assign(mean_age=sums["age"] / sums["at_risk"])

    def measure(drawn: Drawn) -> pd.DataFrame:
        cuts: dict[str, np.ndarray] = {}  # every path takes those of the first
        tallies = [_by_age(found, by, bins, frequency_groups, cuts) for found in drawn]
        empty = "No price is followed from the change that set it."
        return _table(tallies, rates, {"hazard": share} if intervals else None, empty)

    return study.result(
        measure,
        "The hazard of a change in a price, by its age." + POOLED * isinstance(bins, int),
        LABELS,
        draw="facts.curves",
        alt="Lines of the hazard against the age of a price.",
        details={"against": "mean_age" if bins else "age", "curves": {"hazard": ["hazard"]}},
    )


@checked
def gap_hazard(
    panel: pd.DataFrame,
    column: Column = "price",
    by: By = None,
    *,
    against: Literal["rivals", "cost"] = "rivals",
    bins: Bins = 9,
    intervals: bool = False,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> Result:
    """The `hazard` of a change, by the price's `gap` one step before: one row a bin, in order.

    The gap is log price less the mean log price of the product's other sellers (Campbell and Eden
    2007), or less log cost, and less the series' usual gap. It is positive where the price is
    high. The hazard is flat under Calvo pricing and a V under menu costs. Give regular prices,
    since a sale makes a wide gap that is sure to close.

    The usual gap is the mean so far. A mean over the whole series would know of later changes,
    and would bend even Calvo's hazard into a V.

    `hazard_up` and `hazard_down` split the hazard, and `change` is the mean signed change of the
    prices that move. `bins` is a number of bins with equally many prices `at_risk`, or the gaps
    between them. The other arguments are as in `hazard`.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    guide = guide_prices(study.index, against)
    scales = {**dict.fromkeys(["hazard", "hazard_up", "hazard_down"], share), "change": signed}

    def measure(drawn: Drawn) -> pd.DataFrame:
        cuts: dict[str, np.ndarray] = {}
        tallies = [_by_gap(found, by, bins, guide(found), cuts) for found in drawn]
        return _table(tallies, _gap_rates, scales if intervals else None, NO_GAPS[against])

    title = f"The hazard of a change in a price, by its gap from {GUIDES[against]} one {{unit}} "
    curves = {"hazard": ["hazard"], "Rises and cuts apart": ["hazard_up", "hazard_down"]}
    return study.result(
        measure,
        title + "before." + POOLED * isinstance(bins, int),
        {**LABELS, "gap": (f"Gap from {GUIDES[against]}", ".1%")},
        draw="facts.curves",
        alt="Lines of the hazard of any change, of a rise and of a cut, against the gap.",
        details={"against": "gap", "curves": curves, "guide": GUIDES[against]},
    )


def risk_terms(found: Changes, rows: np.ndarray) -> dict[str, Any]:
    weight = found.weight[rows]
    return {"at_risk": None, "weight": weight, "ended": weight * found.changed[rows]}


def _by_age(
    found: Changes, by: By, bins: Bins | None, groups: int, cuts: dict[str, np.ndarray]
) -> pd.DataFrame:
    rows = np.flatnonzero(age := ages(found))
    age = age[rows]
    labels: dict[str, Any] = {"age": age}
    if bins is not None:
        starts = np.append(1, np.ceil(cuts.setdefault("age", _cuts(age, bins)))).astype(int)
        labels["age"] = starts[np.digitize(age, cuts["age"])]
    if groups != 1:
        began = found.where[np.searchsorted(found.where, rows) - 1]
        past = mean_so_far(found, np.where(found.paired, found.changed, np.nan))[began]
        edges = cuts.setdefault("past", _cuts(past, groups))
        labels = {"frequency_group": 1 + np.searchsorted(edges, past)} | labels
    cells = Cells(row_labels(found.index, by, rows=rows, **labels))
    return cells.tally(risk_terms(found, rows) | {"age": age})


def _by_gap(
    found: Changes, by: By, bins: Bins, guide: np.ndarray, cuts: dict[str, np.ndarray]
) -> pd.DataFrame:
    gap = gaps(found, guide)
    rows = np.flatnonzero(np.isfinite(gap))
    gap, terms = gap[rows], risk_terms(found, rows)
    number = 1 + np.digitize(gap, cuts.setdefault("gap", _cuts(gap, bins)))
    size, ended = found.size[rows], terms["ended"]
    terms |= {"gap": gap, "up": ended * (size > 0), "change": ended * size}
    return Cells(row_labels(found.index, by, rows=rows, bin=number)).tally(terms)


def _gap_rates(sums: pd.DataFrame) -> pd.DataFrame:
    rates = {
        "gap": sums["gap"] / sums["at_risk"],
        "at_risk": sums["at_risk"],
        "hazard": sums["ended"] / sums["weight"],
        "hazard_up": sums["up"] / sums["weight"],
        "hazard_down": (sums["ended"] - sums["up"]) / sums["weight"],
        "change": sums["change"] / sums["ended"],
    }
    return pd.DataFrame(rates)


def _cuts(values: np.ndarray, bins: Bins) -> np.ndarray:
    if not isinstance(bins, int | np.integer):
        return np.unique(np.asarray(bins, float))
    if len(values) == 0:
        return values
    quantiles = np.quantile(values, np.arange(1, bins) / bins, method="higher")
    cuts, repeats = np.unique(quantiles.astype(float), return_counts=True)
    # A value that fills a bin by itself, as a gap of zero does in a chain, is given one.
    return np.union1d(cuts, np.nextafter(cuts[repeats > 1], np.inf))


def _table(
    tallies: list[pd.DataFrame], rates: Statistic, scales: Mapping[str, Scale] | None, empty: str
) -> pd.DataFrame:
    if all(tally.empty for tally in tallies):
        raise NotEnoughData(empty)
    table = summarise(tallies, rates, scales)
    return table.astype({"at_risk": int}) if len(tallies) == 1 else table  # else a mean over paths
