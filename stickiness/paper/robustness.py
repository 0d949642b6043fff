"""How much the thesis's results owe to its parameters and to its fill rule."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from stickiness.clusters import stickiness_clusters
from stickiness.panel.series import index_series, key_columns
from stickiness.parameters import Parameters
from stickiness.periods.pipeline import Segmentation, measure, thesis_cuts
from stickiness.periods.result import Analysis

GRID = {
    "period_penalty": ("γ", [0.05, 0.15, 0.5, 1.0]),
    "kl_threshold": ("KL threshold", [0.3, 0.6, 0.9, 1.2, 1.5]),
    "mode_weight": ("λ", [0.02, 0.1, 0.25, 0.5]),
    "mode_radius": ("η", [0.05, 0.2, 0.5, 1.0, 2.0]),
}


def sensitivity(panel: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Results under the thesis's rules as γ, the KL threshold, λ and η move, one at a time."""
    base, index = Parameters.parse(options | {"rules": "thesis"}), index_series(panel)
    penalties, rows = [*GRID["period_penalty"][1], base.period_penalty], []
    cuts = dict(zip(penalties, thesis_cuts(index, base.max_periods, penalties), strict=True))
    for name, (symbol, values) in GRID.items():
        for value in sorted({*values, getattr(base, name)}):
            settings = base.model_copy(update={name: value})
            fit = measure(cuts[settings.period_penalty], settings)
            modal = fit.periods[fit.periods["n_modes"] > 0]
            labelled = (fit.prices["modal_order"] > 0).sum()
            rows.append(
                {
                    "Parameter": symbol,
                    "Value": value,
                    "This run": settings == base,
                    f"Median {fit.calendar.noun}s": fit.periods["duration"].median(),
                    "With modes (%)": 100 * len(modal) / len(fit.periods),
                    "Modes in each": modal["n_modes"].mean(),
                    "Their prices at one (%)": 100 * labelled / (modal["n_prices"].sum() or np.nan),
                    "Median entropy norm": fit.series["entropy_norm"].median(),
                }
            )
    return pd.DataFrame(rows)


def fill_test(thesis: Analysis, **options: Any) -> pd.DataFrame:
    """The thesis's two clusters, against those that the same periods give under other entropies.

    "Separation" is the share of the entropy norm's variance that lies between the clusters.
    "Agreement" is the adjusted Rand index with the thesis's clusters: 1 if the same, 0 by chance.
    """
    periods, index = thesis.periods, index_series(thesis.prices)
    opens = (index.rows["period"].diff() != 0).to_numpy(copy=True)
    opens[index.offsets[:-1]] = True
    cut = Segmentation(index, index.values("price"), opens, np.zeros(len(index), bool))
    measured = measure(cut, Parameters.parse(options | {"rules": "default"}))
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
    return pd.DataFrame(rows, ["Separation", "Agreement"]).T.reindex(list(norms))
