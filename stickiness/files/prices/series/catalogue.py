"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.prices import checks
from stickiness.files.prices.calendar.dated import Dated
from stickiness.files.prices.calendar.schedule import Schedule, schedule
from stickiness.files.prices.series.combine import Recipe, combine
from stickiness.files.prices.series.lookups import label_series
from stickiness.files.prices.series.tally import by_source, drop_extra_days, tally
from stickiness.files.prices.sums.cells import VALID, Cells
from stickiness.files.prices.sums.inputs import Inputs
from stickiness.files.prices.sums.terms import at_last, those_summed
from stickiness.files.sql import SAMPLE, Database, fetch
from stickiness.files.tables.looks import notice_twins


@dataclass(frozen=True)
class Catalogue:
    cells: str  # SQL for the valid sums, each with its series' number and its time
    series: pd.DataFrame  # in order: keys, labels, input `rows`, and at most how many `prices`
    recipe: Recipe


def catalogue(db: Database, summed: Sequence[Cells], inputs: Inputs) -> Catalogue:
    """Settle what needs all the files: the dates, the calendar, the series and their order."""
    dated, settings = Dated(db, summed, inputs), inputs.settings
    ledger = tally(dated)
    checks.check_losses(by_source(dated), dated)
    checks.check_series(dated)

    found = schedule(dated)
    periods = found.times.rename_axis("stamp").reset_index(name="time")
    db.register("periods", periods.assign(is_astray=periods["stamp"].isin(found.astray)))
    if found.astray:
        ledger = drop_extra_days(dated)

    series, aliases = _series(dated)
    times = pd.Index(found.times.unique()).sort_values()
    if dated.is_log:
        times = found.calendar.span(times)
    series["prices"] = len(times) if dated.is_log else series["prices"].clip(upper=len(times))
    recipe = Recipe(
        attrs=_attrs(dated, found) | {"ledger": ledger},
        label=dated.label,
        calendar=found.calendar.closed_outside(times),
        clashes="drop" if dated.plan.layout.drops_clashes else settings.clashes,
        carry_over=times if dated.is_log else None,
        kept=dated.kept,
        aliases=aliases,
    )
    cells = _numbered_cells(dated, found.takes_last)
    sample = _sample_panel(db, cells, series, recipe)
    recipe = replace(recipe, changeovers=checks.check_panel(sample, dated))
    unmeasured = f"(SELECT COLUMNS(lambda name: name != 'measure_max') FROM {cells})"
    return Catalogue(unmeasured, series, recipe)


def _sample_panel(db: Database, cells: str, series: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """The finished panel of some whole series."""
    bucket = pd.util.hash_array(series.index.to_numpy()) % int(1 + series["prices"].sum() // SAMPLE)
    some = series[bucket == bucket.min()]
    db.register("sampled", some.index.to_frame(name="series"))
    return combine(db, f"(FROM {cells} SEMI JOIN sampled USING (series))", some, recipe)


def _series(dated: Dated) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The series in order, whose `numbers` become a table; and any aliases for kept text."""
    db, keys, settings, aliases = dated.db, dated.keys, dated.settings, {}
    found = fetch(db, f"SELECT * EXCLUDE fault FROM tally WHERE fault = {VALID}")
    _check_codes(found[keys], dated.label)
    looked_up = [name for name in settings.keep if name not in dated.kept]
    series = label_series(found.drop(columns=["low", "high"]), dated.columns, looked_up, settings)
    if settings.anonymise:
        private = found[[*keys, "rows", "low", "high"]]  # facts that only the data's owner has
        series = anonymise_prices(series, private, looked_up)
        for name, column in dated.kept.items():
            values = fetch(db, f"SELECT DISTINCT {column}_max FROM dated").set_axis([name], axis=1)
            aliases[name] = anonymise_prices(values, private, [name])[name].set_axis(values[name])
    order = _natural_order(series[keys])
    db.register("numbers", found.loc[order, keys].assign(series=range(len(order))))
    notice_twins(series["store"].sort_values().unique() if "store" in keys else [])
    return series.loc[order].reset_index(drop=True), aliases


def _numbered_cells(dated: Dated, takes_last: bool) -> str:
    on, written = ", ".join(dated.keys), ", ".join(f"written_{x} AS {x}" for x in dated.keys)
    totals = those_summed(dated.db.sql("FROM dated").columns)
    if dated.is_log or takes_last:
        order = "day DESC, second DESC" if dated.is_log else "day DESC"
        rank = f"rank() OVER (PARTITION BY series, time ORDER BY {order})"
        totals = at_last(totals, f"fault = {VALID} AND {rank} = 1")
    return f"""(SELECT series, time, {", ".join(totals)} FROM judged JOIN periods USING (stamp)
        JOIN (SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on})) USING ({on})
        WHERE {dated.counts})"""


def _attrs(dated: Dated, found: Schedule) -> dict[str, Any]:
    return {
        "layout": " and ".join(dict.fromkeys(part.plan.layout.name for part in dated.parts)),
        "columns": {ours: ", ".join(names) for ours, names in dated.columns.items() if names},
        "ignored": dated.ignored,
        "suggested": {x: y for part in dated.parts for x, y in part.plan.suggested.items()},
        "kept": list(dated.settings.keep),
        "unit": found.calendar.unit,
        "week_start": found.week_start,
        "source": "your data",
        "anonymised": dated.settings.anonymise,
    }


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
