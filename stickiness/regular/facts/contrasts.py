"""The facts in two sets of rows, and whether they differ."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import SeriesIndex
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import LABELS, SCALES, facts_of, tally_facts
from stickiness.regular.facts.pairs import in_order
from stickiness.regular.facts.study import Column, Drawn, Study
from stickiness.results import Result
from stickiness.sums.cells import Cells, as_one_group, row_labels
from stickiness.sums.jackknife import contrast


@checked
def compare_facts(
    panel: pd.DataFrame,
    column: Column = "price",
    first: pd.Series | None = None,
    second: pd.Series | None = None,
    *,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> Result:
    """Each fact in the `first` rows and in the `second`, and second less first with its interval.

    Give the rows as conditions, such as `panel["time"] < "2022"` or `panel["category"] == "tea"`.
    By default `first` is the first half of the calendar, and `second` is all the other rows. A
    product is left out of both at once, so the interval allows for what the two have in common.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    index = study.index
    early = index.step < len(index.times) / 2 if first is None else _rows(study, first, "first")
    late = ~early if second is None else _rows(study, second, "second")
    return _compared(study, early, late, "Changes in prices in two sets of rows.")


@checked
def trend(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> Result:
    """`compare_facts` for the first year and the last, or the halves of a span under two years."""
    study = Study(panel, column, None, Parameters.among(locals()))
    steps, early, late = first_and_last(study.index)
    title = f"Changes in prices in the first {steps} {{unit}}s and in the last."
    return _compared(study, early, late, title, details={"steps": steps})


def first_and_last(index: SeriesIndex) -> tuple[int, np.ndarray, np.ndarray]:
    """The steps in a year, or in half the span if that is less, and the rows at each end."""
    steps = max(1, min(round(index.calendar.per_year), len(index.times) // 2))
    return steps, index.step < steps, index.step >= len(index.times) - steps


def _rows(study: Study, condition: pd.Series, name: str) -> np.ndarray:
    rows = in_order(condition, study.panel, study.index, name).iloc[:, 0]
    if not pd.api.types.is_bool_dtype(rows):
        raise InputError(f'{name} must be a condition, such as panel["store"] == "2".')
    return rows.to_numpy(bool, na_value=False)


def _compared(
    study: Study, first: np.ndarray, second: np.ndarray, title: str, **more: Any
) -> Result:
    sides = {"first": first, "second": second}
    cells = {name: Cells(row_labels(study.index, chosen=1 * rows)) for name, rows in sides.items()}

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = []
        for found in drawn:
            if not all((found.paired & rows).any() for rows in sides.values()):
                raise NotEnoughData("One of the two sets of rows has no neighbouring prices.")
            both = {name: tally_facts(found, cells[name]).xs(1) for name in sides}
            tallies.append(as_one_group(pd.concat(both, axis=1).fillna(0)))
        return contrast(tallies, facts_of, SCALES).rename_axis("fact")

    labels = {"first": "First", "second": "Second", "difference": "Second less first"}
    return study.result(measure, title, {**LABELS, **labels}, **more)
