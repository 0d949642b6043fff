"""How long does a price last? Four answers, which differ when series do."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import Column, Drawn, Study
from stickiness.regular.facts.frequency import duration
from stickiness.regular.facts.hazards import risk_terms
from stickiness.results import Labels, Result
from stickiness.sums.cells import PRODUCT, Cells, clusters, row_labels, side_by_side
from stickiness.sums.jackknife import overall, positive

MOST_CLUSTERS = 100  # for spells, since each cell has a sum for every age
LABELS: Labels = {
    "estimate": ("{Unit}s", ".1f"),
    "mean_frequency": "Implied by the overall frequency",
    "median_series": "Implied, for the median series",
    "all_spells": "Kaplan–Meier mean of spells seen to begin",
    "completed_spells": "Mean of spells seen whole",
}


@checked
def durations(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    paths: pd.DataFrame | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
) -> Result:
    """Four measures of how many steps a price lasts, each an `estimate` from `low` to `high`.

        mean_frequency    −1 / ln(1 − f) at the frequency f of all series together
        median_series     the same for each series, and then the median
        completed_spells  the mean length of the spells whose start and end were both seen
        all_spells        the Kaplan–Meier mean, which also uses spells cut short by a gap or by
                          the end of the data, up to the greatest age seen

    The median's interval is for this span of time, whose shocks it takes as given.
    `column` and `paths` are as in `price_facts`.
    """
    study = Study(panel, column, paths, Parameters.among(locals()))
    index, few = study.index, clusters(study.index, MOST_CLUSTERS)
    whole, series = Cells(row_labels(index)), Cells(row_labels(index, span=0, number=index.series))

    def measure(drawn: Drawn) -> pd.DataFrame:
        pooled, by_series, by_age = [], [], []
        for found in drawn:
            pairs = {"weight": None, "ended": found.changed, "steps": index.elapsed}
            pooled.append(whole.tally(pairs, weight=found.weight))
            by_series.append(series.tally(pairs, weight=found.weight))
            if len(rows := np.flatnonzero(found.age)):
                cells = Cells(row_labels(index, rows=rows, cluster=few, age=found.age[rows]))
                by_age.append(side_by_side(cells.tally(risk_terms(found, rows)), "age"))
        median = _median(by_series, weight_by_revenue or weights is not None)
        spells = overall(by_age, _from_spells, positive) if by_age else None
        table = pd.concat([overall(pooled, _implied, positive), median, spells])
        return table.rename_axis("measure")

    return study.result(measure, "How many {unit}s a price lasts.", LABELS)


def _implied(sums: pd.DataFrame) -> pd.DataFrame:
    implied = duration(sums["ended"] / sums["weight"], sums["steps"] / sums["weight"])
    return implied.to_frame("mean_frequency")


def _median(by_series: list[pd.DataFrame], weighted: bool) -> pd.DataFrame:
    """The median, and the quantiles at the ends of an interval for the share of series under it."""
    series = pd.concat(dict(enumerate(by_series)), names=["path"]).query("weight > 0")
    lasts = _implied(series)["mean_frequency"]
    weight = series["weight"] if weighted else np.sign(series["weight"])

    def quantile(level: float) -> float:
        return np.quantile(lasts, level, weights=weight, method="inverted_cdf")

    # Series at the median count a half, so that ties do not pull the share from a half.
    under = weight * ((lasts < quantile(0.5)).astype(float) + (lasts <= quantile(0.5))) / 2
    sums = pd.DataFrame({"under": under, "weight": weight}).groupby(["path", PRODUCT]).sum()
    tallies = [path.rename(lambda _: "all", level="path") for _, path in sums.groupby("path")]
    share = overall(tallies, lambda x: (x["under"] / x["weight"]).to_frame("median_series"))
    levels = 0.5 + share - share["estimate"].item()  # its interval, centred on a half
    return levels.clip(0, 1).map(quantile, na_action="ignore")


def _from_spells(sums: pd.DataFrame) -> pd.DataFrame:
    ended = sums["ended"].sort_index(axis=1)
    ages = ended.columns.to_numpy()
    surviving = (1 - (ended / sums["weight"]).fillna(0)).cumprod(axis=1)
    reaching = surviving.shift(axis=1, fill_value=1)
    table = pd.DataFrame({"completed_spells": ended @ ages / ended.sum(axis=1)})
    return table.assign(all_spells=reaching @ np.diff(ages, prepend=0))
