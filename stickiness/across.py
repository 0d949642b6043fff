"""The same facts side by side: under every way of removing sales, and across data sets."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.costs import lasting_regressions
from stickiness.errors import InputError, NotEnoughData
from stickiness.files import read_prices
from stickiness.panel.calendars import Calendar, calendar_of
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import fact_intervals
from stickiness.regular.facts.key import key_facts
from stickiness.regular.methods import regular_prices
from stickiness.regular.names import LABEL_COLUMNS, LABELS, METHODS, options_for
from stickiness.results import Result, described
from stickiness.threads import in_threads

SMALL = 0.025
# Each finding, and its value where there is no effect, if it is a claim about a direction.
FINDINGS: dict[str, float | None] = dict.fromkeys(["duration", "kurtosis", "money"])
FINDINGS |= {"trend": 1, "hazard_slope": 1, "state_dependence": 1, "pass_through": 0}
HEADINGS = {
    "given": "As given",
    "pass_through": ("Pass-through of lasting changes in cost", ".2f"),
    "product": "Most influential product",
    "without_product": "Without it",
    "start": "Most influential span, from",
    "end": "To",
    "without_span": "Without that",
}


@checked
@cached
def robustness(
    panel: pd.DataFrame,
    *,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
) -> Result:
    """A row for each `finding` and `method`, with its `estimate`, `low` and `high`.

    The findings are the `key_facts` of regular prices, and the long run of `lasting_pass_through`
    to them. One that the data cannot give has no row. The first method is the lead. The last,
    "least_change", is the lead without its changes under 2.5%, which pass-through has no need
    of. If the panel has a `regular_price`, that is the lead, and the other methods take any options
    that made it. `about.details["posted"]` is the duration with sales left in.

    Each row names the `product` and the span of time, from `start` to `end`, whose removal moves
    it most, and gives the estimate `without_product` and `without_span`.
    """
    counting = Parameters.among(locals()).taken_by(key_facts)
    lead = panel if "regular_price" in panel else regular_prices(panel)
    method = lead.attrs.get("regular_method", "given")  # a merge drops the method's name
    options = lead.attrs.get("regular_options", {})
    uses_labels = method in ("labelled", *LABEL_COLUMNS)  # only then do the data's labels count
    labelled = [x for x in LABEL_COLUMNS if uses_labels and LABEL_COLUMNS[x] in lead]
    found = {method: lead}
    for name in [x for x in [*labelled, *METHODS] if x != method]:
        with suppress(NotEnoughData):  # the joint model refuses a very short span
            found[name] = regular_prices(lead, name, **options_for(name, **options))  # type: ignore[arg-type]
    ways = {name: (regular, counting) for name, regular in found.items()}
    if least_change < SMALL:
        ways["least_change"] = lead, counting | {"least_change": SMALL}

    def measure(way: str) -> Result:
        return key_facts(ways[way][0], "regular_price", influence=True, **ways[way][1])

    facts = dict(zip(ways, in_threads(measure, list(ways)), strict=True))
    table, first = pd.concat(facts).swaplevel(), facts[method]
    notes = first.about.notes[1:]  # the first names the method
    with suppress(NotEnoughData):
        prices = lead.assign(**{f"by {name}": x["regular_price"] for name, x in found.items()})
        passed = lasting_regressions(prices, {name: f"by {name}" for name in found})
        table = pd.concat([table, passed.rename({"long_run": "pass_through"}).swaplevel()])
        if weight_by_revenue or weights or least_change or across_gaps:
            notes += ("Pass-through is unweighted, and counts every change.",)
    wanted = [name for name in FINDINGS if (name, method) in table.index]
    table = table.loc[wanted].rename_axis(["finding", "method"])

    posted = fact_intervals(lead, **counting).pick("duration")
    details = {**first.about.details, "lead": method, "nulls": FINDINGS, "posted": posted}
    labels = {**first.about.labels, **LABELS, **HEADINGS}
    labels["least_change"] = f"Ours, from {100 * SMALL:g}% up"
    title = "Each finding on regular prices, by each way of removing sales. We lead with the first."
    alt = "A panel for each finding, with an estimate and an interval for each method."
    result = described(table, first, title, labels, notes=notes, details=details)
    return result.but(draw="estimates.survival", alt=alt)


@checked
def compare(
    panels: Mapping[str, Any],
    *,
    frequency: p.Frequency = "auto",
    regular_method: p.RegularMethod = None,
    weight_by_revenue: p.WeightByRevenue = False,
    weights: p.Weights = None,
    least_change: p.LeastChange = 0.0,
    across_gaps: p.AcrossGaps = False,
    kurtosis_trim: p.KurtosisTrim = "scaled",
    seed: p.Seed = 0,
) -> Result:
    """A row for each `data`, `price` (posted, regular) and `fact`, with its 95% interval.

    `panels` names each panel, or its files. All are put on the calendar `frequency`, or else on the
    coarsest of theirs, by taking each period's last price. Only then are sales removed, so that a
    method sees as much of one data set as of another.
    """
    counting = Parameters.among(locals()).taken_by(fact_intervals)
    if not panels:
        raise InputError('Name the data to compare, as in {"US": panel, "Canada": other}.')
    read = {
        name: x if isinstance(x, pd.DataFrame) and "calendar" in x else read_prices(x)
        for name, x in panels.items()
    }
    calendars = {name: calendar_of(panel) for name, panel in read.items()}
    coarsest = min(calendars, key=lambda name: calendars[name].per_year)
    common = calendars[coarsest] if frequency == "auto" else Calendar.named(frequency)
    if common.per_year > calendars[coarsest].per_year:
        noun = calendars[coarsest].noun
        raise InputError(f"{coarsest!r} goes by the {noun}, so frequency cannot be {frequency}.")

    facts, methods = {}, []
    for name, panel in read.items():
        try:
            if calendars[name].unit != common.unit:
                panel = read_prices(panel, frequency=common.unit)  # type: ignore[arg-type]
            regular = regular_prices(panel, regular_method, seed=seed)
            facts[name] = fact_intervals(regular, ["price", "regular_price"], **counting)
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
        methods.append(f"{LABELS[regular.attrs['regular_method']]} for {name}")
    about = facts[coarsest].about
    return Result(pd.concat(facts, names=["data"])).but(
        title="Price changes in each data set.",
        notes=(f"Regular prices: {'; '.join(methods)}.", *about.notes[1:]),
        labels={**about.labels, "data": "Data"},
        unit=about.unit,
        source="; ".join(dict.fromkeys(each.about.source for each in facts.values())),
        anonymised=any(each.about.anonymised for each in facts.values()),
        across="data",
    )
