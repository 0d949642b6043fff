"""The few facts on which a paper rests, from one pass over the prices."""

from typing import Literal

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.parameters import Parameters
from stickiness.regular.facts import frequency
from stickiness.regular.facts.pairs import Changes, need_pairs
from stickiness.regular.facts.states import GUIDES, ages, gaps, guide_prices
from stickiness.regular.facts.study import Column, Drawn, Study
from stickiness.results import Result
from stickiness.sums.cells import Cells, row_labels
from stickiness.sums.jackknife import overall
from stickiness.sums.scales import heavy_tailed, positive

# Each of these is the chance of a change in one set of pairs, over that in another.
RATIOS = {
    "trend": ("late", "early"),
    "hazard_slope": ("old", "aged"),
    "state_dependence": ("wide", "gapped"),
}
SCALES = {name: frequency.SCALES[name] for name in ("frequency", "duration", "size", "kurtosis")}
SCALES |= {"money": heavy_tailed} | dict.fromkeys(RATIOS, positive)


@checked
def key_facts(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    against: Literal["rivals", "cost"] | None = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> Result:
    """The `frequency`, `duration`, `size` and `kurtosis` of `price_facts`, and four more rows.

        money              the steps for which a shock to money moves output: kurtosis over six
                           times the changes a step (Alvarez, Le Bihan and Lippi 2016)
        trend              the frequency in the last year over that in the first, or by halves
        hazard_slope       the `hazard` of prices above the median age, over that at all ages
        state_dependence   the `gap_hazard` in the widest fifth of gaps, over that at all gaps

    The last three are 1 under Calvo pricing. Gaps are `against` cost if there is any, and otherwise
    against other stores. A fact that the data cannot give has no row. `about.details` holds
    each one's "influence", as in `fact_intervals`.
    """
    study = Study(panel, column, None, Parameters.among(locals()))
    cells = Cells(row_labels(study.index))
    against = against or ("cost" if "cost" in panel and panel["cost"].notna().any() else "rivals")
    guide = guide_prices(study.index, against)
    step, span = study.index.step, len(study.index.times)
    steps = max(1, min(round(study.index.calendar.per_year), span // 2))
    years = {"early": step < steps, "late": step >= span - steps}

    def measure(drawn: Drawn) -> pd.DataFrame:
        tallies = []
        cuts: dict[str, float] = {}  # every path takes those of the first
        for found in drawn:
            sets = years | _by_age_and_gap(found, guide(found), cuts)
            parts = frequency.tally_facts(found, cells), _chances(found, cells, sets)
            tallies.append(pd.concat(parts, axis=1))
        need_pairs(tallies[0])
        table = overall(tallies, _key_facts, SCALES)
        return table.dropna(subset="estimate").rename_axis("fact")

    end = "year" if steps == round(study.index.calendar.per_year) else "half"
    labels = {
        "money": ("Effect of money ({unit}s)", ".1f"),
        "trend": (f"Frequency in the last {end}, over the first", ".2f"),
        "hazard_slope": ("Hazard of the older half of prices, over the mean", ".2f"),
        "state_dependence": (
            f"Hazard at the widest gaps from {GUIDES[against]}, over the mean",
            ".2f",
        ),
    }
    details = {"steps": steps, "guide": GUIDES[against]}
    return study.result(measure, "The key facts.", {**frequency.LABELS, **labels}, details=details)


def _by_age_and_gap(
    found: Changes, guide: np.ndarray, cuts: dict[str, float]
) -> dict[str, np.ndarray]:
    """Whether each row's age is known and is old, and whether its gap is known and is wide."""
    age, gap = ages(found), np.abs(gaps(found, guide))
    aged, gapped = age > 0, np.isfinite(gap)
    for name, values, known, level in ("age", age, aged, 0.5), ("gap", gap, gapped, 0.8):
        if name not in cuts and known.any():
            cuts[name] = np.quantile(values[known], level, method="lower", overwrite_input=True)
    old, wide = age > cuts.get("age", 0), gap > cuts.get("gap", 0)
    return {"aged": aged, "old": old, "gapped": gapped, "wide": wide}


def _chances(found: Changes, cells: Cells, sets: dict[str, np.ndarray]) -> pd.DataFrame:
    """The weight of the pairs in each set, and of those that changed."""
    changed, weight = found.where, found.weight
    ended = {f"{name}_ended": rows[changed] for name, rows in sets.items()}
    return cells.tally(sets, weight=weight).join(cells.tally(ended, changed, weight[changed]))


def _key_facts(sums: pd.DataFrame) -> pd.DataFrame:
    facts = frequency.facts_of(sums)
    steps_apart = sums["steps"] / sums["weight"]  # over 1 if the shop ever closes
    facts["money"] = facts["kurtosis_over_frequency"] * steps_apart / 6
    for name, sets in RATIOS.items():
        part, whole = (sums[f"{each}_ended"] / sums[each] for each in sets)
        facts[name] = part / whole.where(whole > 0)
    return facts
