"""The standard facts about price changes: for any groups and times, with intervals."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import Changes, Column, Drawn, Study
from stickiness.regular.facts.kurtosis import category_scales, kurtosis, size_moments, z_powers
from stickiness.results import Labels, Result
from stickiness.sums import jackknife
from stickiness.sums.cells import By, Cells, row_labels, usual_period

SMALL = {"below_1": 0.01, "below_2_5": 0.025, "below_5": 0.05}
SCALES = {
    **dict.fromkeys(["frequency", "frequency_up", "frequency_down"], jackknife.share),
    **dict.fromkeys(["rises", *SMALL], jackknife.share),
    **dict.fromkeys(["duration", "size", "size_up", "size_down"], jackknife.positive),
    **dict.fromkeys(["kurtosis", "kurtosis_over_frequency"], jackknife.heavy_tailed),
    "inflation": jackknife.signed,
}
COUNTS = ["changes", "pairs", "gap_changes"]
LABELS: Labels = {
    "frequency": ("Frequency, a {unit}", ".1%"),
    "size": ("Mean size", ".1%"),
    "rises": ("Share of changes that are rises", ".0%"),
    **{name: (f"Share of changes under {100 * x:g}%", ".0%") for name, x in SMALL.items()},
    "kurtosis": ("Kurtosis", ".1f"),
    "kurtosis_over_frequency": ("Kurtosis over frequency ({unit}s)", ".1f"),
    "frequency_up": ("Rises, a {unit}", ".1%"),
    "frequency_down": ("Cuts, a {unit}", ".1%"),
    "size_up": ("Size of rises", ".1%"),
    "size_down": ("Size of cuts", ".1%"),
    "inflation": ("Inflation, a {unit}", ".2%"),
    "changes": ("Changes", ",.0f"),
    "pairs": ("Pairs of prices", ",.0f"),
    "gap_changes": ("Changes across gaps", ",.0f"),
    "difference": "Second less first",
}
OVER_TIME = {
    "frequency": ["frequency"],
    "Rises and cuts apart": ["frequency_up", "frequency_down"],
    "size": ["size_up", "size_down"],
}


@checked
def price_facts(
    panel: pd.DataFrame,
    column: Column = "price",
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
) -> Result:
    """Facts about the changes in `column`, one row a group.

    `column` may be a list, such as ["price", "regular_price"]. `by` names any columns, or "series",
    or a season: "quarter" or "month". `every` cuts the calendar into periods such as "month" or
    "year", or "auto" to suit the span, and their starts are the index level `time`. A change
    belongs to the row that has the new price. Rates are for one step of the data.

        frequency   f, the share of `pairs` of neighbouring prices that are `changes`
        duration    −1 / ln(1 − f), times the mean number of steps between neighbours
        size        the mean absolute change, in logs
        rises       the share of changes that are up
        below_1 …   the shares of changes under 1, 2.5 and 5%
        kurtosis    of changes standardised within their category, less mistyped ones
        inflation   frequency_up × size_up − frequency_down × size_down
        gap_changes changes across a series' own gaps, which count only with `across_gaps`

    `intervals` adds 95% intervals, as `frequency_low`, `frequency_high` and so on, to each group
    with five products or more. Where the joint model's paths stand for `regular_price`, or `paths`
    from `draw_paths` take the place of `column`, the facts are averaged over them, and the
    intervals widen by their disagreement.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    if every == "auto":
        every = usual_period(study.index.calendar, len(study.index.times))
    cells = Cells(row_labels(study.index, by, every, span=None if intervals else 0))

    def measure(drawn: Drawn) -> pd.DataFrame:
        return facts_table([tally_facts(found, cells) for found in drawn], intervals)

    if every:
        title = f"Changes in prices in each {Calendar.named(every).noun}."
        return study.result(measure, title, LABELS).with_curves(OVER_TIME)
    alt = "Estimates and intervals of the frequency of change, one row a group."
    return study.result(measure, "Changes in prices.", LABELS).but(draw="estimates.groups", alt=alt)


@checked
def fact_intervals(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> Result:
    """The overall `price_facts`, one a row: its `estimate`, and its interval's `low` and `high`."""
    study = Study(panel, column, paths, Parameters.among(locals()))
    cells = Cells(row_labels(study.index))

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = [tally_facts(found, cells) for found in drawn]
        return jackknife.overall(tallies, facts_of, SCALES).rename_axis("fact")

    return study.result(measure, "Changes in prices.", LABELS)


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
    rows, sides = study.index.step < len(study.index.times) / 2, {}
    for name, condition in ("first", first), ("second", second):
        if condition is not None:
            if not pd.api.types.is_bool_dtype(condition):
                raise InputError(f'{name} must be a condition, such as panel["store"] == "2".')
            rows = study.in_order(condition, name).to_numpy(bool, na_value=False).ravel()
        sides[name], rows = rows, ~rows  # by default, the second is the rest
    cells = {name: Cells(row_labels(study.index, chosen=1 * rows)) for name, rows in sides.items()}

    def tally(found: Changes) -> pd.DataFrame:
        if not all((found.paired & rows).any() for rows in sides.values()):
            raise NotEnoughData("One of the two sets of rows has no neighbouring prices.")
        both = {name: tally_facts(found, cells[name]).loc[[1]] for name in sides}  # the chosen
        return pd.concat(both, axis=1).fillna(0)

    def measure(drawn: Drawn) -> pd.DataFrame:
        return jackknife.contrast(list(map(tally, drawn)), facts_of, SCALES).rename_axis("fact")

    return study.result(measure, "Changes in prices in two sets of rows.", LABELS)


def tally_facts(found: Changes, cells: Cells, scales: pd.DataFrame | None = None) -> pd.DataFrame:
    """The sums from which every fact follows. A part of a panel takes the `scales` of the whole."""
    trim, index, changed = found.settings.kurtosis_trim, found.index, found.changed_rows
    if scales is None:
        scales = category_scales(size_moments(found, trim), trim)
    size, weight = found.size[changed], found.weight[changed]
    terms = {name: np.abs(size) < limit for name, limit in SMALL.items()}
    terms |= z_powers(found, scales, trim)
    parts = [
        tally_directions(found, cells),
        cells.tally(terms, changed, weight),
        cells.tally({"steps": index.elapsed}, weight=found.weight),
        cells.tally({"changes": None}, changed),
        cells.tally({"pairs": found.paired}),
        cells.tally({"gap_changes": None}, found.moved & ~index.follows),
    ]
    return pd.concat(parts, axis=1)


def tally_directions(found: Changes, cells: Cells) -> pd.DataFrame:
    """The weight of all pairs, of those that go up and down, and how far they go in all."""
    changed = found.changed_rows
    size, weight = found.size[changed], found.weight[changed]
    up, down = weight * (size > 0), weight * (size < 0)
    terms = {"up": up, "down": down, "risen": up * size, "fallen": -down * size}
    return pd.concat([cells.tally({"weight": found.weight}), cells.tally(terms, changed)], axis=1)


def facts_table(tallies: list[pd.DataFrame], intervals: bool) -> pd.DataFrame:
    """The facts of each group. A time with no pair, such as the very first, is left out."""
    table = jackknife.summarise(tallies, facts_of, SCALES if intervals else None)
    if "time" in table.index.names:
        table = table[table["pairs"] + table["gap_changes"] > 0]
    return table.astype(dict.fromkeys(COUNTS, int)) if len(tallies) == 1 else table


def duration(frequency: Any, steps_apart: Any) -> Any:
    """The mean time between changes that arrive at a constant rate."""
    with np.errstate(divide="ignore"):
        return steps_apart / np.abs(np.log1p(-np.minimum(frequency, 1)))


def facts_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The facts that follow from each row of sums."""
    sums = dict(zip(rows.columns, rows.to_numpy().T, strict=True))  # arrays are far quicker
    weight, moves = sums["weight"], sums["up"] + sums["down"]
    frequency = np.minimum(moves / weight, 1)
    tails = kurtosis(sums)
    facts = {
        "frequency": frequency,
        "duration": duration(frequency, sums["steps"] / weight),
        "size": (sums["risen"] + sums["fallen"]) / moves,
        "rises": sums["up"] / moves,
        **{name: sums[name] / moves for name in SMALL},
        "kurtosis": tails,
        "kurtosis_over_frequency": tails / frequency,
        "frequency_up": sums["up"] / weight,
        "frequency_down": sums["down"] / weight,
        "size_up": sums["risen"] / sums["up"],
        "size_down": sums["fallen"] / sums["down"],
        "inflation": (sums["risen"] - sums["fallen"]) / weight,
    }
    return pd.DataFrame(facts | {name: sums[name] for name in COUNTS}, rows.index)
