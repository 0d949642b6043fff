"""The thesis's findings beside ours, and how much they owe to its parameters and fill rule."""

from contextlib import suppress

import numpy as np
import pandas as pd

from stickiness.cache import cached
from stickiness.clusters import stickiness_clusters
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import index_series, key_columns
from stickiness.periods.pipeline import Segmentation, measure, segment, thesis_cuts
from stickiness.periods.result import FIGURES, SCALES, VARIATIONS, Analysis
from stickiness.periods.rules import RULES
from stickiness.periods.statistics import ROUNDING
from stickiness.results import Labels, Result, described
from stickiness.sums.bins import histograms
from stickiness.sums.cells import Cells, row_labels
from stickiness.sums.jackknife import signed, summarise

PASSING = 0.112  # the share of the thesis's own periods that pass its gate
FOR_SHORT_SERIES = [2.0, 4.0]  # further values of γ, since a year holds few periods of 27 weeks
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
    "modes": "Modes, where there are any",
    "labelled": ("Prices at a mode, there", ".1%"),
    "separation": ("Separation", ".2f"),
    "agreement": ("Agreement", ".2f"),
}


def closest(panel: pd.DataFrame, thesis: Analysis) -> Analysis:
    """The thesis's rules on a panel, at the values in `GRID` that best reproduce Hua (2017).

    γ is chosen for its median period, and then the threshold for its share of periods with modes.
    """
    cuts = _cuts(panel, thesis.settings.max_periods, thesis.settings.period_penalty)
    ungated = thesis.settings.model_copy(update={"kl_threshold": np.inf})  # fits no mixture
    periods = {penalty: measure(cut, ungated).periods for penalty, cut in cuts.items()}
    quoted = _quoted_duration(thesis)
    penalty = min(periods, key=lambda x: abs(periods[x]["duration"].median() - quoted))
    divergence = periods[penalty]["kl_divergence"]
    threshold = min(GRID["kl_threshold"][1], key=lambda x: abs((divergence > x).mean() - PASSING))
    chosen = {"period_penalty": penalty, "kl_threshold": threshold}
    return measure(cuts[penalty], thesis.settings.model_copy(update=chosen))


def findings(default: Analysis, thesis: Analysis, closest: Analysis) -> Result:
    """What Hua (2017) reports, beside the same figures under each set of rules."""
    quoted = {
        "duration": f"{_quoted_duration(thesis):.0f}",
        "a_year": "nearly 15%",
        "with_mode": f"{PASSING:.1%}",
        "one_or_two": "most",
        "steadier": "on the whole",
        "above_six": "about half",
    }
    table = pd.DataFrame({"Quoted from the thesis": quoted}).rename_axis("Finding")
    for name, fit in {"default": default, "thesis": thesis, "Closest": closest}.items():
        figures = fit.summary().eval("steadier = steadier / (steadier + unsteadier)")
        table[name] = figures.assign(above_six=(fit.series["entropy_norm"] > 6).mean()).iloc[0]
    chosen = closest.settings
    title = (
        f"The thesis beside this run. Closest is its rules with γ = {chosen.period_penalty:g} and "
        f"a threshold of {chosen.kl_threshold:g}, on {len(closest.series):,} series."
    )
    return described(table, thesis.prices, title, LABELS)


def variations(*fits: Analysis) -> Result:
    """Histograms of how much mean and reference prices vary, under each set of rules."""
    columns = ["mean_variation", "reference_variation"]
    values = {fit.rules: dict(fit.series.query("n_periods > 1")[columns].items()) for fit in fits}
    labels = VARIATIONS | {name: f"{RULES[name]}: variation ({SCALES[name]})" for name in RULES}
    title = "The variation of mean and reference prices, in series with more than one period."
    return histograms(values, fits[0].prices, title, labels, axis="Series")


def sensitivity(panel: pd.DataFrame, thesis: Analysis) -> Result:
    """Results on a panel as γ, the KL threshold, λ and η each move from those of `thesis`."""
    base, rows = thesis.settings, {}
    cuts = _cuts(panel, base.max_periods, base.period_penalty)
    for name, (_, values, _) in GRID.items():
        for value in sorted({*values, getattr(base, name)}):
            settings = base.model_copy(update={name: value})
            fit = measure(cuts[settings.period_penalty], settings)
            modal = fit.periods[fit.periods["n_modes"] > 0]
            at_a_mode = fit.prices["modal_order"].gt(0).sum()
            rows[name, value] = {
                "duration": fit.periods["duration"].median(),
                "with_mode": len(modal) / len(fit.periods),
                "modes": modal["n_modes"].mean(),
                "labelled": at_a_mode / (modal["n_prices"].sum() or np.nan),
            }
    table = pd.DataFrame(rows).T.rename_axis(["Parameter", "Value"])
    title = "Each parameter against the result that it bears on, under the thesis's rules."
    details = {"settings": base, "outcomes": {name: x[-1] for name, x in GRID.items()}}
    result = described(table, panel, f"{title} Rings mark this run.", LABELS, details=details)
    alt = "Four line charts of a result against a parameter."
    return result.but(draw="thesis.sensitivity", alt=alt)


def fill_test(thesis: Analysis, closest: Analysis, placebo: pd.DataFrame) -> Result:
    """The thesis's two clusters, against those that the same periods give under other entropies.

    `separation` is the share of the entropy norm's variance that lies between the clusters.
    `agreement` is the adjusted Rand index with the thesis's clusters: 1 if the same, 0 by chance.
    """
    simulated = measure(segment(index_series(placebo), thesis.settings), thesis.settings)
    fits = {"Our data": thesis, "Our data, closest": closest, "Simulated placebo": simulated}
    tests = {}
    for name, fit in fits.items():
        with suppress(NotEnoughData):
            tests[name] = _other_clusters(fit)
    if not tests:
        raise NotEnoughData("The series form no clusters.")
    table = pd.concat(tests, names=["Series", "Entropy rates"])
    title = "The thesis's clusters, with and without its fill rule."
    return described(table, thesis.prices, title, LABELS)


def made_by_fill(test: Result) -> bool:
    """Whether in both stagings the fill gives distinct clusters, and measurement loses them."""
    ours = test.only("Our data", "Our data, closest")
    distinct = ours.only("As in the thesis")["separation"] > 0.8
    given = ours.only("Filled rates alone")["agreement"] > 0.8
    lost = ours.only("Every rate measured")["agreement"] < 0.2
    return len(distinct) == 2 and all([*distinct, *given, *lost])


def signal(fit: Analysis) -> Result:
    """How often the posted price changes in each cluster, and the gap with its interval."""
    index, cluster = index_series(fit.prices), stickiness_clusters(fit.series)["cluster"]
    moved = np.abs(np.diff(np.log(index.values("price")), prepend=0)) > ROUNDING
    terms: dict[str, np.ndarray] = {}
    for name in "stickier", "looser":
        pairs = index.follows & (cluster == name).to_numpy()[index.series]
        terms |= {f"{name}_pairs": pairs, f"{name}_changes": pairs & moved}

    def frequencies(sums: pd.DataFrame) -> pd.DataFrame:
        rates = {x: sums[f"{x}_changes"] / sums[f"{x}_pairs"] for x in ("stickier", "looser")}
        return pd.DataFrame(rates).eval("gap = looser - stickier")

    table = summarise([Cells(row_labels(index)).tally(terms)], frequencies, {"gap": signed})
    labels = {name: (name.capitalize(), ".1%") for name in ("stickier", "looser", "gap")}
    return described(table, fit.prices, "Changes of the posted price a {unit}, by cluster.", labels)


@cached
def _cuts(panel: pd.DataFrame, max_periods: int, penalty: float) -> dict[float, Segmentation]:
    """The thesis's periods at this γ and at each in `GRID`."""
    penalties = sorted({*GRID["period_penalty"][1], *FOR_SHORT_SERIES, penalty})
    cuts = thesis_cuts(index_series(panel), max_periods, penalties)
    return dict(zip(penalties, cuts, strict=True))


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
