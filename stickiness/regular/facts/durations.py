"""How long does a price last? Four answers, which differ when series do."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import duration
from stickiness.regular.facts.hazards import risk_terms
from stickiness.regular.facts.pairs import Changes, need_pairs
from stickiness.regular.facts.states import ages
from stickiness.regular.facts.study import Column, Drawn, Study
from stickiness.results import Labels, Result
from stickiness.sums.cells import PRODUCT, Cells, as_one_group, clusters, row_labels
from stickiness.sums.jackknife import overall, summarise
from stickiness.sums.scales import positive, signed

MOST_CLUSTERS = 100  # for spells, since each cell has a sum for every age
LABELS: Labels = {
    "measure": "Measure",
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
    return study.result(lambda x: _durations(study, x), "How many {unit}s a price lasts.", LABELS)


def _durations(study: Study, drawn: Drawn) -> pd.DataFrame:
    index, settings = study.index, study.settings
    whole, series = Cells(row_labels(index)), Cells(row_labels(index, span=0, number=index.series))
    few = clusters(index, MOST_CLUSTERS)
    pooled, by_series, by_age = [], [], []
    for found in drawn:
        pooled.append(_tally_pairs(found, whole))
        by_series.append(_tally_pairs(found, series))
        rows = np.flatnonzero(age := ages(found))
        cells = Cells(row_labels(index, rows=rows, cluster=few, age=age[rows]))
        by_age.append(cells.tally(risk_terms(found, rows)))
    need_pairs(pooled[0])

    table = overall(pooled, _implied, {"mean_frequency": positive})[["estimate", "low", "high"]]
    weighted = settings.weight_by_revenue or settings.weights is not None
    table.loc["median_series"] = _median(by_series, weighted)
    scales = dict.fromkeys(["completed_spells", "all_spells"], positive)
    if wide := [as_one_group(x.unstack("age", fill_value=0)) for x in by_age if len(x)]:
        table = pd.concat([table, overall(wide, _from_spells, scales)], join="inner")
    return table.rename_axis("measure")


def _tally_pairs(found: Changes, cells: Cells) -> pd.DataFrame:
    weight, steps = found.weight, found.index.elapsed
    return cells.tally({"weight": weight, "ended": weight * found.changed, "steps": weight * steps})


def _implied(sums: pd.DataFrame) -> pd.DataFrame:
    implied = duration(sums["ended"] / sums["weight"], sums["steps"] / sums["weight"])
    return implied.to_frame("mean_frequency")


def _median(by_series: list[pd.DataFrame], weighted: bool) -> np.ndarray:
    """The median, and the quantiles at the ends of an interval for the share of series under it."""
    series = pd.concat(dict(enumerate(by_series)), names=["path"]).query("weight > 0")
    lasts = _implied(series)["mean_frequency"]
    weight = series["weight"] if weighted else np.sign(series["weight"])

    def quantile(level: float) -> float:
        return np.quantile(lasts, level, weights=weight, method="inverted_cdf")

    # Series at the median count a half, so that ties do not pull the share from a half.
    under = weight * ((lasts < quantile(0.5)).astype(float) + (lasts <= quantile(0.5))) / 2
    sums = pd.DataFrame({"under": under, "weight": weight})
    sums = sums.groupby(["path", PRODUCT]).sum()
    tallies = [as_one_group(path.droplevel("path")) for _, path in sums.groupby("path")]
    found = summarise(tallies, lambda x: x.eval("half = under / weight"), {"half": signed}).iloc[0]
    levels = 0.5 + found[["half", "half_low", "half_high"]] - found["half"]
    return levels.clip(0, 1).map(quantile, na_action="ignore").to_numpy()


def _from_spells(sums: pd.DataFrame) -> pd.DataFrame:
    ended = sums["ended"].sort_index(axis=1)
    ages = ended.columns.to_numpy()
    surviving = (1 - (ended / sums["weight"]).fillna(0)).cumprod(axis=1)
    reaching = surviving.shift(axis=1, fill_value=1)
    means = {
        "completed_spells": ended @ ages / ended.sum(axis=1),
        "all_spells": reaching @ np.diff(ages, prepend=0),
    }
    return pd.DataFrame(means)
