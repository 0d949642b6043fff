"""The facts in two sets of rows, and whether they differ."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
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
    sides = {"first": early, "second": late}
    cells = {name: Cells(row_labels(index, chosen=1 * rows)) for name, rows in sides.items()}

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = []
        for found in drawn:
            if not all((found.paired & rows).any() for rows in sides.values()):
                raise NotEnoughData("One of the two sets of rows has no neighbouring prices.")
            both = {name: tally_facts(found, cells[name]).xs(1) for name in sides}
            tallies.append(as_one_group(pd.concat(both, axis=1).fillna(0)))
        return contrast(tallies, facts_of, SCALES).rename_axis("fact")

    labels = {"first": "First", "second": "Second", "difference": "Second less first"}
    return study.result(measure, "Changes in prices in two sets of rows.", {**LABELS, **labels})


def _rows(study: Study, condition: pd.Series, name: str) -> np.ndarray:
    rows = in_order(condition, study.panel, study.index, name).iloc[:, 0]
    if not pd.api.types.is_bool_dtype(rows):
        raise InputError(f'{name} must be a condition, such as panel["store"] == "2".')
    return rows.to_numpy(bool, na_value=False)
