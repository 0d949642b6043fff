"""The margins of inflation: do more prices change, or do they change by more?"""

from typing import Any

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import tally_directions
from stickiness.regular.facts.pairs import along_paths
from stickiness.sums.cells import Cells, add, as_one_group, row_labels, usual_period
from stickiness.sums.jackknife import one_a_row, signed, summarise

MARGINS = ["frequency", "direction", "size", "rises", "cuts"]
FEWEST_PERIODS, MOST_PERIODS = 4, 60


@checked
def inflation_margins(
    panel: pd.DataFrame,
    column: str = "price",
    *,
    every: str | None = None,
    intervals: bool = False,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> pd.DataFrame:
    """Each period's `inflation`, in logs a step, split exactly in two ways.

        π = f⁺s⁺ − f⁻s⁻ = rises + cuts = frequency + direction + size

    for frequencies f and sizes s of rises and cuts. With bars for means over the whole span,
    `frequency` is (f⁺ + f⁻) times the mean signed change: the extensive margin of Klenow and
    Kryvtsov (2008). `direction` brings that to f⁺s̄⁺ − f⁻s̄⁻, by letting rises and cuts vary in
    number apart, and `size` is the rest. Those two make up their intensive margin.

    `every` is the period, by default one that suits the span. See `price_facts` for the rest.
    """
    tallies = _tallies(panel, column, every, paths, Parameters.among(locals()))
    totals = add(tallies).sum()

    def margins(sums: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(_parts(sums, totals))

    scales = dict.fromkeys(["inflation", *MARGINS], signed)
    return summarise(tallies, margins, scales if intervals else None)


@checked
def margin_shares(
    panel: pd.DataFrame,
    column: str = "price",
    *,
    every: str | None = None,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> pd.DataFrame:
    """Each of the `inflation_margins`' share in the variance of inflation, with its interval.

    A share is cov(margin, π) / var(π) over the periods, so those of either split add up to 1.
    Periods are weighted by their pairs of prices, or a thin one's noise would decide the result.
    Each product's own changes add to the variance, so the shares, and their intervals, are for a
    basket of this many products. With few, they say little about a whole economy.
    """
    tallies = _tallies(panel, column, every, paths, Parameters.among(locals()))
    wide = [as_one_group(tally.unstack("time", fill_value=0)) for tally in tallies]
    if wide[0]["weight"].shape[1] < FEWEST_PERIODS:
        raise NotEnoughData(f"The variance of inflation needs {FEWEST_PERIODS} periods or more.")

    def shares(sums: pd.DataFrame) -> pd.DataFrame:
        totals = {name: sums[name].sum(axis=1).to_numpy()[:, None] for name in tallies[0]}
        parts = _parts(sums, totals)
        weight, inflation = sums["weight"], parts["inflation"]
        mean = (weight * inflation).sum(axis=1) / weight.sum(axis=1)
        centred = weight * inflation.sub(mean, axis=0)
        variance = (inflation * centred).sum(axis=1)
        covariances = pd.DataFrame({name: (parts[name] * centred).sum(axis=1) for name in MARGINS})
        return covariances.div(variance.where(variance > 1e-16 * weight.sum(axis=1)), axis=0)

    return one_a_row(summarise(wide, shares, dict.fromkeys(MARGINS, signed))).rename_axis("margin")


def _tallies(
    panel: pd.DataFrame,
    column: str,
    every: str | None,
    paths: pd.DataFrame | None,
    settings: Parameters,
) -> list[pd.DataFrame]:
    index, drawn = along_paths(panel, column, paths, settings)
    every = every or usual_period(index.calendar, len(index.times), MOST_PERIODS)
    cells = Cells(row_labels(index, every=every))
    tallies = [tally_directions(found, cells) for found in drawn]
    if not tallies[0]["weight"].any():
        raise NotEnoughData("No series has prices at two neighbouring times.")
    return [tally[tally["weight"] > 0] for tally in tallies]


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
