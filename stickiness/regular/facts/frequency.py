"""The standard facts about price changes: for any groups and times, with intervals."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.parameters import Parameters
from stickiness.regular.facts.kurtosis import category_scales, kurtosis, size_moments, z_powers
from stickiness.regular.facts.pairs import Changes, along_paths, in_order
from stickiness.sums.cells import By, Cells, as_one_group, row_labels
from stickiness.sums.jackknife import (
    Scale,
    contrast,
    heavy_tailed,
    one_a_row,
    positive,
    share,
    signed,
    summarise,
)

SMALL = {"below_1": 0.01, "below_2_5": 0.025, "below_5": 0.05}
SCALES: dict[str, Scale] = {
    "frequency": share,
    "duration": positive,
    "size": positive,
    **dict.fromkeys(["rises", *SMALL], share),
    **dict.fromkeys(["kurtosis", "kurtosis_over_frequency"], heavy_tailed),
    **dict.fromkeys(["frequency_up", "frequency_down"], share),
    **dict.fromkeys(["size_up", "size_down"], positive),
    "inflation": signed,
}
COUNTS = ["changes", "pairs", "gap_changes"]


@checked
def price_facts(
    panel: pd.DataFrame,
    column: str = "price",
    by: By = None,
    *,
    every: str | None = None,
    intervals: bool = False,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> pd.DataFrame:
    """Facts about the changes in `column`, one row a group.

    `by` names any columns, or "series", or a season: "quarter" or "month". `every` cuts the
    calendar into periods such as "month" or "year", whose starts are the index level `time`. A
    change belongs to the row that has the new price. Rates are for one step of the data.

        frequency   f, the share of `pairs` of neighbouring prices that are `changes`
        duration    −1 / ln(1 − f), times the mean number of steps between neighbours
        size        the mean absolute change, in logs
        rises       the share of changes that are up
        below_1 …   the shares of changes under 1, 2.5 and 5%
        kurtosis    of changes standardised within their category, less mistyped ones
        inflation   frequency_up × size_up − frequency_down × size_down
        gap_changes changes across a series' own gaps, which count only with `across_gaps`

    `intervals` adds 95% intervals, as `frequency_low`, `frequency_high` and so on, to each group
    with five products or more. `paths`, from `draw_paths`, takes the place of `column`: the facts
    are averaged over the paths, and the intervals widen by their disagreement.
    """
    settings = Parameters.among(locals())
    index, drawn = along_paths(panel, column, paths, settings)
    cells = Cells(row_labels(index, by, every))
    return facts_table([tally_facts(found, cells, settings) for found in drawn], intervals)


@checked
def fact_intervals(
    panel: pd.DataFrame,
    column: str = "price",
    *,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> pd.DataFrame:
    """The overall `price_facts`, one a row: its `estimate`, and its interval's `low` and `high`."""
    counting = Parameters.among(locals()).taken_by(fact_intervals)
    return one_a_row(price_facts(panel, column, intervals=True, paths=paths, **counting))


@checked
def compare_facts(
    panel: pd.DataFrame,
    column: str = "price",
    first: pd.Series | None = None,
    second: pd.Series | None = None,
    *,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> pd.DataFrame:
    """Each fact in the `first` rows and in the `second`, and second less first with its interval.

    Give the rows as conditions, such as `panel["time"] < "2022"` or `panel["category"] == "tea"`.
    By default `first` is the first half of the calendar, and `second` is all the other rows. A
    product is left out of both at once, so the interval allows for what the two have in common.
    """
    settings = Parameters.among(locals())
    index, drawn = along_paths(panel, column, paths, settings)

    def chosen(condition: pd.Series | None, name: str, default: np.ndarray) -> np.ndarray:
        if condition is None:
            return default
        rows = in_order(condition, panel, index, name).iloc[:, 0]
        if not pd.api.types.is_bool_dtype(rows):
            raise InputError(f'{name} must be a condition, such as panel["store"] == "2".')
        return rows.to_numpy(bool, na_value=False)

    early = chosen(first, "first", index.step < len(index.times) / 2)
    sides = {"first": early, "second": chosen(second, "second", ~early)}
    cells = {name: Cells(row_labels(index, chosen=1 * rows)) for name, rows in sides.items()}
    tallies = []
    for found in drawn:
        if not all((found.paired & rows).any() for rows in sides.values()):
            raise NotEnoughData("One of the two sets of rows has no pair of neighbouring prices.")
        both = {name: tally_facts(found, cells[name], settings).xs(1) for name in sides}
        tallies.append(as_one_group(pd.concat(both, axis=1).fillna(0)))
    return contrast(tallies, _facts, SCALES)


def tally_facts(
    found: Changes, cells: Cells, settings: Parameters, scales: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The sums from which every fact follows. A part of a panel takes the `scales` of the whole."""
    trim, index, changed = settings.kurtosis_trim, found.index, found.where
    if scales is None:
        scales = category_scales(size_moments(found, trim), trim)
    size, weight = found.size[changed], found.weight[changed]
    terms = {name: np.abs(size) < limit for name, limit in SMALL.items()}
    terms |= z_powers(found, scales, trim)
    steps = found.weight * index.elapsed
    parts = [
        tally_directions(found, cells),
        cells.tally({"changes": None} | {name: weight * x for name, x in terms.items()}, changed),
        cells.tally({"pairs": found.paired, "steps": steps}),
        cells.tally({"gap_changes": None}, found.moved & ~index.follows),
    ]
    return pd.concat(parts, axis=1)


def tally_directions(found: Changes, cells: Cells) -> pd.DataFrame:
    """The weight of all pairs, of those that go up and down, and how far they go in all."""
    changed = found.where
    size, weight = found.size[changed], found.weight[changed]
    up, down = weight * (size > 0), weight * (size < 0)
    terms = {"up": up, "down": down, "risen": up * size, "fallen": -down * size}
    return pd.concat([cells.tally({"weight": found.weight}), cells.tally(terms, changed)], axis=1)


def facts_table(tallies: list[pd.DataFrame], intervals: bool) -> pd.DataFrame:
    """The facts of each group. A time with no pair, such as the very first, is left out."""
    table = summarise(tallies, _facts, SCALES if intervals else None)
    if "time" in table.index.names:
        table = table[table["pairs"] + table["gap_changes"] > 0]
    return table.astype(dict.fromkeys(COUNTS, int)) if len(tallies) == 1 else table


def duration(frequency: pd.Series, steps_apart: pd.Series) -> pd.Series:
    """The mean time between changes that arrive at a constant rate."""
    with np.errstate(divide="ignore"):
        return steps_apart / np.abs(np.log1p(-frequency.clip(upper=1)))


def _facts(sums: pd.DataFrame) -> pd.DataFrame:
    weight, moves = sums["weight"], sums["up"] + sums["down"]
    frequency = (moves / weight).clip(upper=1)
    facts = {
        "frequency": frequency,
        "duration": duration(frequency, sums["steps"] / weight),
        "size": (sums["risen"] + sums["fallen"]) / moves,
        "rises": sums["up"] / moves,
        **{name: sums[name] / moves for name in SMALL},
        "kurtosis": kurtosis(sums),
        "kurtosis_over_frequency": kurtosis(sums) / frequency,
        "frequency_up": sums["up"] / weight,
        "frequency_down": sums["down"] / weight,
        "size_up": sums["risen"] / sums["up"],
        "size_down": sums["fallen"] / sums["down"],
        "inflation": (sums["risen"] - sums["fallen"]) / weight,
    }
    return pd.DataFrame(facts | {name: sums[name] for name in COUNTS})
