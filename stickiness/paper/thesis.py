"""The thesis's findings beside ours, and how much they owe to its parameters and fill rule."""

from contextlib import suppress

import numpy as np
import pandas as pd

from stickiness.clusters import stickiness_clusters
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import index_series, key_columns
from stickiness.periods.pipeline import Segmentation, measure, segment, thesis_cuts
from stickiness.periods.result import FIGURES, SCALES, VARIATIONS, Analysis
from stickiness.periods.rules import RULES
from stickiness.results import Labels, Result, described
from stickiness.sums.bins import histograms

# Each parameter's symbol, the values to try, and the outcome that it bears on most.
GRID = {
    "period_penalty": ("γ", [0.05, 0.15, 0.5, 1.0], "duration"),
    "kl_threshold": ("KL threshold", [0.3, 0.6, 0.9, 1.2, 1.5], "with_mode"),
    "mode_weight": ("λ", [0.02, 0.1, 0.25, 0.5], "modes"),
    "mode_radius": ("η", [0.05, 0.2, 0.5, 1.0, 2.0], "labelled"),
}
LABELS: Labels = {
    **FIGURES,
    **{name: symbol for name, (symbol, _, _) in GRID.items()},
    "a_year": ("Periods of a year or more", ".1%"),
    "steadier": ("Reference price varies less than the mean, where they differ", ".1%"),
    "above_six": ("Series with an entropy norm above 6", ".1%"),
    "modes": "Modes in each",
    "labelled": ("Their prices at one", ".1%"),
    "separation": ("Separation", ".2f"),
    "agreement": ("Agreement", ".2f"),
}


def findings(default: Analysis, thesis: Analysis) -> Result:
    """What Hua (2017) reports, beside the same figures under each set of rules."""
    quoted = {
        "duration": f"{_quoted_duration(thesis):.0f}",
        "a_year": "nearly 15%",
        "with_mode": "11.2%",
        "one_or_two": "most",
        "steadier": "on the whole",
        "above_six": "about half",
    }
    table = pd.DataFrame({"Quoted from the thesis": quoted}).rename_axis("Finding")
    for name, fit in {"default": default, "thesis": thesis}.items():
        figures = fit.summary().eval("steadier = steadier / (steadier + unsteadier)")
        table[name] = figures.assign(above_six=(fit.series["entropy_norm"] > 6).mean()).iloc[0]
    return described(table, thesis.prices, "The thesis beside this run.", LABELS)


def variations(*fits: Analysis) -> Result:
    """Histograms of how much mean and reference prices vary, under each set of rules."""
    columns = ["mean_variation", "reference_variation"]
    values = {fit.rules: dict(fit.series.query("n_periods > 1")[columns].items()) for fit in fits}
    labels = VARIATIONS | {name: f"{RULES[name]}: variation ({SCALES[name]})" for name in RULES}
    title = "The variation of mean and reference prices, in series with more than one period."
    return histograms(values, fits[0].prices, title, labels, axis="Series")


def sensitivity(panel: pd.DataFrame, thesis: Analysis) -> Result:
    """Results on a panel as γ, the KL threshold, λ and η each move from those of `thesis`."""
    base, index = thesis.settings, index_series(panel)
    penalties, rows = [*GRID["period_penalty"][1], base.period_penalty], {}
    cuts = dict(zip(penalties, thesis_cuts(index, base.max_periods, penalties), strict=True))
    for name, (_, values, _) in GRID.items():
        for value in sorted({*values, getattr(base, name)}):
            settings = base.model_copy(update={name: value})
            fit = measure(cuts[settings.period_penalty], settings)
            modal = fit.periods[fit.periods["n_modes"] > 0]
            rows[name, value] = {
                "duration": fit.periods["duration"].median(),
                "with_mode": len(modal) / len(fit.periods),
                "modes": modal["n_modes"].mean(),
                "labelled": fit.prices["modal_order"].gt(0).sum()
                / (modal["n_prices"].sum() or np.nan),
            }
    return described(
        pd.DataFrame(rows).T.rename_axis(["Parameter", "Value"]),
        panel,
        "Each parameter against the result that it bears on, under the thesis's rules. Rings mark "
        "this run.",
        LABELS,
        draw="periods.sensitivity",
        alt="Four line charts of a result against a parameter.",
        details={"settings": base, "outcomes": {name: x[-1] for name, x in GRID.items()}},
    )


def fill_test(thesis: Analysis, placebo: pd.DataFrame) -> Result:
    """The thesis's two clusters, against those that the same periods give under other entropies.

    `separation` is the share of the entropy norm's variance that lies between the clusters.
    `agreement` is the adjusted Rand index with the thesis's clusters: 1 if the same, 0 by chance.
    """
    simulated = measure(segment(index_series(placebo), thesis.settings), thesis.settings)
    tests = {}
    for name, fit in {"Our data": thesis, "Simulated placebo": simulated}.items():
        with suppress(NotEnoughData):
            tests[name] = _other_clusters(fit)
    if not tests:
        raise NotEnoughData("The series form no clusters.")
    table = pd.concat(tests, names=["Series", "Entropy rates"])
    title = "The thesis's clusters, with and without its fill rule."
    return described(table, thesis.prices, title, LABELS)


def made_by_fill(test: Result) -> bool:
    """Whether `fill_test` finds two distinct clusters that the fill gives and measurement loses."""
    ours = test.loc["Our data"]
    _, fill, measured = ours["agreement"]
    return bool(ours["separation"].iloc[0] > 0.8 and fill > 0.8 and measured < 0.2)


def _quoted_duration(fit: Analysis) -> float:
    """The thesis's median period of 27 weeks, in the steps of our data."""
    return 27 * fit.calendar.per_year / Calendar.named("week").per_year


def _other_clusters(thesis: Analysis) -> pd.DataFrame:
    from sklearn.metrics import adjusted_rand_score  # slow to load

    periods, index = thesis.periods, index_series(thesis.prices)
    opens = (index.rows["period"].diff() != 0).to_numpy(copy=True)
    opens[index.offsets[:-1]] = True
    cut = Segmentation(index, index.values("price"), opens, np.zeros(len(index), bool))
    measured = measure(cut, thesis.settings.model_copy(update={"rules": "default"}))
    filled = periods["entropy_rate"].where(periods["n_modes"] == 0, 0) ** 2
    by_series = filled.groupby([periods[name] for name in key_columns(periods)], sort=False)
    norms = {
        "As in the thesis": thesis.series["entropy_norm"].to_numpy(),
        "Filled rates alone": np.sqrt(by_series.sum().to_numpy()),
        "Every rate measured": measured.series["entropy_norm"].to_numpy(),
    }
    theirs = stickiness_clusters(thesis.series)["cluster"]
    rows = {}
    for name, norm in norms.items():
        if np.ptp(norm) > 1e-9:
            cluster = stickiness_clusters(pd.DataFrame({"entropy_norm": norm}))["cluster"]
            between = pd.Series(norm).groupby(cluster).transform("mean").var(ddof=0)
            rows[name] = between / norm.var(), adjusted_rand_score(theirs, cluster)
    return pd.DataFrame(rows, ["separation", "agreement"]).T.reindex(list(norms))
