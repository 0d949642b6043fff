"""The hazard, or chance that a price changes: by its age, and by how far out of line it is."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, PositiveInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import (
    Changes,
    Column,
    Drawn,
    Study,
    guide_prices,
    mean_so_far,
)
from stickiness.results import Labels, Result
from stickiness.sums.cells import By, Cells, row_labels
from stickiness.sums.jackknife import share, signed, summarise

# So many bins with equally many prices, or their cuts.
Bins = Annotated[PositiveInt | Sequence[float], BeforeValidator(lambda x: np.asarray(x).tolist())]
Cuts = dict[str, np.ndarray]  # those of the first path, which every other path takes
SCALES = {"hazard": share, "hazard_up": share, "hazard_down": share, "change": signed}
LABELS: Labels = {
    "age": "Age of the price ({unit}s)",
    "mean_age": ("Mean age of the price ({unit}s)", ".1f"),
    "at_risk": ("Prices at risk", ",.0f"),
    "hazard": ("Hazard, a {unit}", ".1%"),
    "hazard_up": ("Rises, a {unit}", ".1%"),
    "hazard_down": ("Cuts, a {unit}", ".1%"),
    "change": ("Mean change", ".1%"),
}
GUIDES = {"rivals": "other stores", "cost": "cost"}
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

    def measure(drawn: Drawn) -> pd.DataFrame:
        cuts: Cuts = {}
        tallies = [_by_age(found, by, bins, frequency_groups, cuts) for found in drawn]
        table = _rates(tallies, intervals, "No price is followed from the change that set it.")
        return table.drop(columns="mean_age") if bins is None else table

    title = "The hazard of a change in a price, by its age." + POOLED * isinstance(bins, int)
    result = study.result(measure, title, LABELS)
    return result.with_curves({"hazard": ["hazard"]}, "age" if bins is None else "mean_age")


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
    lack = 'No product has two sellers at one time. Try against="cost".'
    if against == "cost":
        lack = "No price with a cost is followed by another."

    def measure(drawn: Drawn) -> pd.DataFrame:
        cuts: Cuts = {}
        return _rates([_by_gap(x, by, bins, guide(x), cuts) for x in drawn], intervals, lack)

    words = f"from {GUIDES[against]}"
    title = f"The hazard of a change in a price, by its gap {words} one {{unit}} before."
    labels = {**LABELS, "gap": (f"Gap {words}", ".1%")}
    curves = {"hazard": ["hazard"], "Rises and cuts apart": ["hazard_up", "hazard_down"]}
    result = study.result(measure, title + POOLED * isinstance(bins, int), labels)
    return result.with_curves(curves, "gap")


def risk_terms(found: Changes, rows: np.ndarray) -> dict[str, Any]:
    weight = found.weight[rows]
    return {"at_risk": None, "weight": weight, "ended": weight * found.changed[rows]}


def _by_age(found: Changes, by: By, bins: Bins | None, groups: int, cuts: Cuts) -> pd.DataFrame:
    rows, labels = np.flatnonzero(found.age), {}
    if groups != 1:
        began = found.changed_rows[np.searchsorted(found.changed_rows, rows) - 1]
        changed = np.where(found.paired, found.changed, np.nan)
        past = mean_so_far(found.index.offsets, changed)[began]
        labels["frequency_group"] = 1 + np.searchsorted(_cuts(past, groups, cuts, "past"), past)
    labels["age"] = age = found.age[rows]
    if bins is not None:
        edges = _cuts(age, bins, cuts, "age")
        labels["age"] = np.append(1, np.ceil(edges)).astype(int)[np.digitize(age, edges)]
    cells = Cells(row_labels(found.index, by, rows=rows, **labels))
    return cells.tally(risk_terms(found, rows) | {"age": age})


def _by_gap(found: Changes, by: By, bins: Bins, guide: np.ndarray, cuts: Cuts) -> pd.DataFrame:
    gap = found.gap(guide)
    rows = np.flatnonzero(np.isfinite(gap))
    gap, size, terms = gap[rows], found.size[rows], risk_terms(found, rows)
    number = 1 + np.digitize(gap, _cuts(gap, bins, cuts, "gap"))
    terms |= {"gap": gap, "up": terms["ended"] * (size > 0), "change": terms["ended"] * size}
    return Cells(row_labels(found.index, by, rows=rows, bin=number)).tally(terms)


def _cuts(values: np.ndarray, bins: Bins, known: Cuts, name: str) -> np.ndarray:
    if not isinstance(bins, int):
        return np.unique(np.asarray(bins, float))
    if name not in known and len(values):
        quantiles = np.quantile(values, np.arange(1, bins) / bins, method="higher")
        cuts, repeats = np.unique(quantiles.astype(float), return_counts=True)
        # A value that fills a bin by itself, as a gap of zero does in a chain, is given one.
        known[name] = np.union1d(cuts, np.nextafter(cuts[repeats > 1], np.inf))
    return known.get(name, np.empty(0))


def _rates(tallies: list[pd.DataFrame], intervals: bool, lack: str) -> pd.DataFrame:
    """The table of either hazard, from the tallies of `_by_age` or `_by_gap`."""
    if all(tally.empty for tally in tallies):
        raise NotEnoughData(lack)

    def rates(sums: pd.DataFrame) -> pd.DataFrame:
        table = sums[["at_risk"]].assign(hazard=sums["ended"] / sums["weight"])
        if "age" in sums:
            return table.assign(mean_age=sums["age"] / sums["at_risk"])
        table.insert(0, "gap", sums["gap"] / sums["at_risk"])
        table["hazard_up"] = sums["up"] / sums["weight"]
        table["hazard_down"] = (sums["ended"] - sums["up"]) / sums["weight"]
        return table.assign(change=sums["change"] / sums["ended"])

    table = summarise(tallies, rates, SCALES if intervals else None)
    return table.astype({"at_risk": int}) if len(tallies) == 1 else table  # else a mean over paths
