"""The few facts on which a paper rests, from one pass over the prices."""

from typing import Literal

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.parameters import Parameters
from stickiness.regular.facts import frequency
from stickiness.regular.facts.changes import Changes, Column, Drawn, Study, guide_prices
from stickiness.regular.facts.hazards import GUIDES
from stickiness.results import Result
from stickiness.sums.cells import Cells, row_labels
from stickiness.sums.jackknife import heavy_tailed, most_influential, overall, positive

# Each of these is the chance of a change in one set of pairs, over that in another.
RATIOS = {
    "trend": ("late", "early"),
    "hazard_slope": ("old", "any_age"),
    "state_dependence": ("wide", "any_gap"),
}
SCALES = {name: frequency.SCALES[name] for name in ("frequency", "duration", "size", "kurtosis")}
SCALES |= {"money": heavy_tailed} | dict.fromkeys(RATIOS, positive)


@checked
def key_facts(
    panel: pd.DataFrame,
    column: Column = "price",
    *,
    against: Literal["rivals", "cost"] | None = None,
    influence: bool = False,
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
    against other stores. A fact that the data cannot give has no row. `influence` adds the product
    and the span of time that move each fact most, as in `st.robustness`.
    """
    study = Study(panel, column, None, Parameters.among(locals()))
    index = study.index
    against = against or ("cost" if "cost" in panel and panel["cost"].notna().any() else "rivals")
    cells, guide = Cells(row_labels(index)), guide_prices(index, against)
    steps = max(1, min(round(index.calendar.per_year), len(index.times) // 2))
    ends = {"early": index.step < steps, "late": index.step >= len(index.times) - steps}

    def tally(found: Changes, cuts: dict[str, float]) -> pd.DataFrame:
        age, gap = found.age, np.abs(found.gap(guide(found)))
        sets = ends | {"any_age": age > 0, "any_gap": np.isfinite(gap)}
        upper_parts = ("old", "any_age", age, 0.5), ("wide", "any_gap", gap, 0.8)
        for name, among, values, level in upper_parts:
            if name not in cuts and sets[among].any():
                cuts[name] = np.quantile(values[sets[among]], level, method="lower")
            sets[name] = values > cuts.get(name, 0)
        ended = {f"{name}_ended": rows[found.changed_rows] for name, rows in sets.items()}
        changes = cells.tally(ended, found.changed_rows, found.weight[found.changed_rows])
        pairs = cells.tally(sets, weight=found.weight)
        return pd.concat([frequency.tally_facts(found, cells), pairs, changes], axis=1)

    def measure(drawn: Drawn) -> pd.DataFrame:
        cuts: dict[str, float] = {}  # every path takes those of the first
        tallies = [tally(found, cuts) for found in drawn]
        table = overall(tallies, _key_facts, SCALES).dropna(subset="estimate").rename_axis("fact")
        return table.join(most_influential(tallies, _key_facts, index)) if influence else table

    end = "year" if steps == round(index.calendar.per_year) else "half"
    widest = f"Hazard at the widest gaps from {GUIDES[against]}, over the mean"
    labels = {
        "money": ("Effect of money ({unit}s)", ".1f"),
        "trend": (f"Frequency in the last {end}, over the first", ".2f"),
        "hazard_slope": ("Hazard of the older half of prices, over the mean", ".2f"),
        "state_dependence": (widest, ".2f"),
    }
    result = study.result(measure, "The key facts.", {**frequency.LABELS, **labels})
    return result.but(details={"steps": steps, "guide": GUIDES[against]})


def _key_facts(sums: pd.DataFrame) -> pd.DataFrame:
    facts = frequency.facts_of(sums)
    steps_apart = sums["steps"] / sums["weight"]  # over 1 if the shop ever closes
    facts["money"] = facts["kurtosis_over_frequency"] * steps_apart / 6
    for name, sets in RATIOS.items():
        part, whole = (sums[f"{each}_ended"] / sums[each] for each in sets)
        facts[name] = part / whole.where(whole > 0)
    return facts[list(SCALES)]
