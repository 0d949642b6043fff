"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.prices.combine import Recipe
from stickiness.files.prices.settling.dated import Dated, date_cells
from stickiness.files.prices.settling.evidence import examine
from stickiness.files.prices.settling.lookups import label_series
from stickiness.files.prices.settling.tally import first_entries, tally
from stickiness.files.prices.summing.cells import Cells
from stickiness.files.prices.summing.faults import UNPRICED, VALID
from stickiness.files.prices.summing.sums import those_summed
from stickiness.files.prices.times.schedule import Schedule, schedule
from stickiness.files.prices.times.strays import drop_extra_days
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fetch
from stickiness.parameters import Parameters


@dataclass(frozen=True)
class Catalogue:
    cells: str  # SQL for the valid sums, each with its series' number and its time
    series: pd.DataFrame  # in order: keys, labels, input `rows`, and at most how many `prices`
    recipe: Recipe


def catalogue(
    db: Database,
    summed: Sequence[Cells],
    inputs: Sequence[Item],
    settings: Parameters,
    gigabytes: float,
) -> Catalogue:
    """Settle what needs all the files: the dates, the calendar, the series and their order."""
    dated = date_cells(db, summed, inputs, settings)
    tally(db, dated.keys)
    ledger = first_entries(db, dated.keys, dated.label, gigabytes)

    is_log = settings.observed == "changes"  # in which a row with no price ends the last one
    counts = f"fault IN ({VALID}, {UNPRICED})" if is_log else f"fault = {VALID}"
    used = fetch(db, f"SELECT DISTINCT stamp FROM dated WHERE {counts} AND day IS NOT NULL")
    found = schedule(dated.days[used["stamp"]], examine(db, dated, settings.ignore), settings)
    periods = found.times.rename_axis("stamp").reset_index(name="time")
    db.register("periods", periods.assign(is_astray=periods["stamp"].isin(found.astray)))
    if found.astray:
        noted = drop_extra_days(db, dated.keys)
        tally(db, dated.keys)
        ledger = first_entries(db, dated.keys, dated.label, gigabytes) + noted

    series, private = _series(db, dated, settings)
    times = pd.Index(found.times.unique()).sort_values()
    if is_log:
        times = found.calendar.span(times)
    series["prices"] = len(times) if is_log else series["prices"].clip(upper=len(times))
    recipe = Recipe(
        attrs=_attrs(dated, found, settings) | {"ledger": ledger},
        label=dated.label,
        calendar=found.calendar.closed_outside(times),
        clashes=settings.clashes,
        carry_over=times if is_log else None,
        kept=dated.kept,
        aliases=_aliases(db, dated.kept, private) if settings.anonymise else {},
    )
    return Catalogue(_numbered_cells(db, dated.keys, counts, is_log), series, recipe)


def _series(db: Database, dated: Dated, settings: Parameters) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The series in order, whose `numbers` become a table; and facts that only their owner has."""
    keys, found = dated.keys, fetch(db, f"SELECT * EXCLUDE fault FROM tally WHERE fault = {VALID}")
    _check_codes(found[keys], dated.label)
    looked_up = [name for name in settings.keep if name not in dated.kept]
    series = label_series(found.drop(columns=["low", "high"]), dated.columns, looked_up, settings)
    private = found[[*keys, "rows", "low", "high"]]
    if settings.anonymise:
        series = anonymise_prices(series, private, looked_up)
    order = _natural_order(series[keys])
    db.register("numbers", found.loc[order, keys].assign(series=range(len(order))))
    return series.loc[order].reset_index(drop=True), private


def _numbered_cells(db: Database, keys: Sequence[str], counts: str, is_log: bool) -> str:
    on, written = ", ".join(keys), ", ".join(f"written_{key} AS {key}" for key in keys)
    totals, last = those_summed(db.sql("FROM dated").columns), ""
    if is_log:
        totals = [f"if(fault = {VALID}, {x}, NULL) AS {x}" for x in totals]
        last = "QUALIFY rank() OVER (PARTITION BY series, time ORDER BY day DESC, second DESC) = 1"
    return f"""(SELECT series, time, {", ".join(totals)} FROM judged JOIN periods USING (stamp)
        JOIN (SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on})) USING ({on})
        WHERE {counts} {last})"""


def _attrs(dated: Dated, found: Schedule, settings: Parameters) -> dict[str, Any]:
    return {
        "layout": " and ".join(dict.fromkeys(part.plan.layout for part in dated.parts)),
        "columns": {ours: ", ".join(names) for ours, names in dated.columns.items() if names},
        "ignored": dated.ignored,
        "kept": settings.keep,
        "unit": found.calendar.unit,
        "week_start": found.week_start,
        "source": "your data",
        "anonymised": settings.anonymise,
    }


def _aliases(db: Database, kept: dict[str, str], private: pd.DataFrame) -> dict[str, pd.Series]:
    aliases = {}
    for name, column in kept.items():
        values = fetch(db, f"SELECT DISTINCT {column}_max FROM dated").set_axis([name], axis=1)
        aliases[name] = anonymise_prices(values, private, [name])[name].set_axis(values[name])
    return aliases


def _check_codes(keys: pd.DataFrame, label: str) -> None:
    for key, codes in keys.items():
        if not (rounded := codes[codes.str.fullmatch(r"\d[.,]\d+E\+\d+")]).empty:
            raise InputError(
                f"{label}: a spreadsheet has rounded the {key} code {rounded.min()!r}, so {key}s "
                "may have merged. Export the column again as text."
            )


def _natural_order(keys: pd.DataFrame) -> pd.Index:
    """Codes that are numbers in the order of numbers, then the others as text."""
    lengths = keys.apply(lambda x: x.str.len().where(x.str.fullmatch(r"\d+")))
    both = pd.concat([part[key] for key in keys for part in (lengths, keys)], axis=1)
    return both.set_axis(range(both.shape[1]), axis=1).sort_values([*range(both.shape[1])]).index
