"""The margins of inflation: do more prices change, or do they change by more?"""

from typing import Any

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import SeriesIndex
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import Column, Drawn, Study
from stickiness.regular.facts.frequency import tally_directions
from stickiness.results import Labels, Result
from stickiness.sums import cells
from stickiness.sums.jackknife import overall, signed, summarise

MARGINS = ["frequency", "direction", "size", "rises", "cuts"]
FEWEST_PERIODS, MOST_PERIODS = 4, 60
LABELS: Labels = {
    "frequency": "How many prices change",
    "direction": "How many of those rise",
    "size": "The size of rises and of cuts",
    "rises": "Or, split another way: rises",
    "cuts": "And cuts",
}


@checked
def inflation_margins(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    every: str | None = None,
    intervals: bool = False,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> Result:
    """Each period's `inflation`, in logs a step, split exactly in two ways.

        π = f⁺s⁺ − f⁻s⁻ = rises + cuts = frequency + direction + size

    for frequencies f and sizes s of rises and cuts. With bars for means over the whole span,
    `frequency` is (f⁺ + f⁻) times the mean signed change: the extensive margin of Klenow and
    Kryvtsov (2008). `direction` brings that to f⁺s̄⁺ − f⁻s̄⁻, by letting rises and cuts vary in
    number apart, and `size` is the rest. Those two make up their intensive margin.

    `every` is the period, by default one that suits the span. See `price_facts` for the rest.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    period = _period(study.index, every)
    by_period = cells.Cells(cells.row_labels(study.index, every=period.unit))

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = [tally_directions(found, by_period).query("weight > 0") for found in drawn]
        totals, scales = cells.add(tallies).sum(), signed if intervals else None
        return summarise(tallies, lambda sums: pd.DataFrame(_parts(sums, totals)), scales)

    title = f"Inflation in each {period.noun} and its margins, in logs a {{unit}}."
    curves = {"inflation": ["inflation", "frequency", "direction", "size"]}
    return study.result(measure, title, LABELS).with_curves(curves)


@checked
def margin_shares(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    every: str | None = None,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> Result:
    """Each of the `inflation_margins`' share in the variance of inflation, with its interval.

    A share is cov(margin, π) / var(π) over the periods, so those of either split add up to 1.
    Periods are weighted by their pairs of prices, or a thin one's noise would decide the result.
    Each product's own changes add to the variance, so the shares, and their intervals, are for a
    basket as large as the panel's. With few, they say little about a whole economy.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    index, period = study.index, _period(study.index, every)
    number, starts = pd.factorize(cells.period_starts(index.times, index.calendar, period.unit))
    span = cells.spans(len(starts), period)[number]  # each holds whole periods
    by_period = cells.Cells(cells.row_labels(index, span=span, period=number[index.step]))

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = (tally_directions(found, by_period).query("weight > 0") for found in drawn)
        wide = [cells.side_by_side(tally, "period") for tally in tallies]
        if wide[0]["weight"].shape[1] < FEWEST_PERIODS:
            raise NotEnoughData(f"The variance of inflation needs {FEWEST_PERIODS} periods.")
        return overall(wide, _shares).rename_axis("margin")

    products = index.keys["product"].nunique()
    basket = f"a basket of {products:,} products" if products > 1 else "one product"
    title = f"Shares of the variance of inflation from one {period.noun} to another, for {basket}."
    return study.result(measure, title, {**LABELS, "estimate": ("Share", ".0%")})


def _period(index: SeriesIndex, every: str | None) -> Calendar:
    usual = cells.usual_period(index.calendar, len(index.times), MOST_PERIODS)
    return Calendar.named(every if every and every != "auto" else usual)


def _shares(sums: pd.DataFrame) -> pd.DataFrame:
    """Each margin's share, from sums that have a column for each period."""
    names = sums.columns.unique(0)
    parts = _parts(sums, {name: sums[name].sum(axis=1).to_numpy()[:, None] for name in names})
    weight, inflation = sums["weight"], parts["inflation"]
    mean = (weight * inflation).sum(axis=1) / weight.sum(axis=1)
    centred = weight * inflation.sub(mean, axis=0)
    variance = (inflation * centred).sum(axis=1)
    covariances = pd.DataFrame({name: (parts[name] * centred).sum(axis=1) for name in MARGINS})
    return covariances.div(variance.where(variance > 1e-16 * weight.sum(axis=1)), axis=0)


def _parts(sums: pd.DataFrame, totals: Any) -> dict[str, Any]:
    """The margins, from the sums of each period and the `totals` over all of them."""
    up, down, risen, fallen = (sums[x] / sums["weight"] for x in ("up", "down", "risen", "fallen"))
    mean_rise = np.nan_to_num(totals["risen"] / totals["up"])
    mean_cut = np.nan_to_num(totals["fallen"] / totals["down"])
    mean_change = (totals["risen"] - totals["fallen"]) / (totals["up"] + totals["down"])
    frequency = (up + down) * np.nan_to_num(mean_change)
    at_mean_sizes = up * mean_rise - down * mean_cut
    return {
        "inflation": risen - fallen,
        "frequency": frequency,
        "direction": at_mean_sizes - frequency,
        "size": risen - fallen - at_mean_sizes,
        "rises": risen,
        "cuts": -fallen,
    }
