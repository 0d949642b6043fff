"""Several data sets on one calendar."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.files import read_prices
from stickiness.panel.calendars import Calendar, calendar_of
from stickiness.parameters import Parameters
from stickiness.regular.facts.frequency import fact_intervals
from stickiness.regular.methods import regular_prices
from stickiness.regular.names import LABELS
from stickiness.results import Result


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
