"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.prices import checks
from stickiness.files.prices.calendar.dated import Dated, date_cells
from stickiness.files.prices.calendar.schedule import Evidence, Schedule, schedule
from stickiness.files.prices.calendar.strays import drop_extra_days
from stickiness.files.prices.series.combine import Recipe, combine
from stickiness.files.prices.series.lookups import label_series
from stickiness.files.prices.series.tally import by_source, first_entries, tally
from stickiness.files.prices.sums.cells import Cells, rows_of
from stickiness.files.prices.sums.faults import UNSOLD, VALID
from stickiness.files.prices.sums.terms import at_last, those_summed
from stickiness.files.sources import Item
from stickiness.files.sql import SAMPLE, Database, fetch, some_series
from stickiness.files.tables.headers import position
from stickiness.parameters import Parameters

MOST_CELLS = 1_000_000  # in the sample, should one series have very many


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
    noted = tally(db, dated.keys)
    ledger = first_entries(db, dated.keys, dated.label, gigabytes) + noted
    checks.check_losses(by_source(db, dated.keys), dated, settings)
    seen = _sample_days(db, dated.keys)
    if _may_hide_series(dated, settings):
        checks.check_series(seen, dated, partial(_look, dated, inputs, settings))

    is_log = settings.observed == "changes"  # in which a row with no price ends the last one
    counts = f"fault IN ({VALID}, {UNSOLD})" if is_log else f"fault = {VALID}"
    used = fetch(db, f"SELECT DISTINCT stamp FROM dated WHERE {counts} AND day IS NOT NULL")
    found = schedule(dated.days[used["stamp"]], Evidence.of(dated, seen), settings)
    periods = found.times.rename_axis("stamp").reset_index(name="time")
    db.register("periods", periods.assign(is_astray=periods["stamp"].isin(found.astray)))
    if found.astray:
        noted = drop_extra_days(db, dated.keys) + tally(db, dated.keys)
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
        clashes="drop" if dated.parts[0].plan.layout.drops_clashes else settings.clashes,
        carry_over=times if is_log else None,
        kept=dated.kept,
        aliases=_aliases(db, dated.kept, private) if settings.anonymise else {},
    )
    cells = _numbered_cells(db, dated.keys, counts, is_log, found.takes_last)
    sample = _sample_panel(db, cells, series, recipe)
    recipe = replace(recipe, changeovers=checks.check_panel(sample, dated, settings))
    unmeasured = f"(SELECT COLUMNS(lambda name: name != 'measure_max') FROM {cells})"
    return Catalogue(unmeasured, series, recipe)


def _sample_days(db: Database, keys: Sequence[str]) -> pd.DataFrame:
    """Some whole series, day by day: the `low` and the highest `price`, and how many `rows`."""
    series = f"hash({', '.join(f'trim({key})' for key in keys)}) AS series"
    valid = f"fault = {VALID} AND day IS NOT NULL AND product IS NOT NULL"
    sample = some_series(db, f"(SELECT {series}, * FROM dated WHERE {valid})")
    return fetch(
        db,
        f"""SELECT series, day, min(product) AS product, min(price_min) AS low,
        max(price_max) AS price, sum(rows)::BIGINT AS rows
        FROM {sample} GROUP BY ALL ORDER BY ALL LIMIT {MOST_CELLS}""",
    )


def _sample_panel(db: Database, cells: str, series: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """The finished panel of some whole series."""
    bucket = pd.util.hash_array(series.index.to_numpy()) % int(1 + series["prices"].sum() // SAMPLE)
    some = series[bucket == bucket.min()]
    db.register("sampled", some.index.to_frame(name="series"))
    return combine(db, f"(FROM {cells} SEMI JOIN sampled USING (series))", some, recipe)


def _may_hide_series(dated: Dated, settings: Parameters) -> bool:
    """Whether any column or file could part series that the user has not asked to sum."""
    if settings.columns.get("store") == "" or any("trip" in x.plan.formulas for x in dated.parts):
        return False
    return len(dated.parts) > 1 or bool(dated.parts[0].plan.spare.keys() - settings.ignore)


def _look(
    dated: Dated, inputs: Sequence[Item], settings: Parameters, products: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some products' rows in order, as `series`, `day` and `price`; and their spare columns."""
    rows = rows_of(products, dated.parts, inputs, settings)
    others = rows.filter(regex="^spare ").rename(columns=lambda x: x.removeprefix("spare "))
    summed = [name for name in others if position([name], settings.ignore) is not None]
    series = rows.groupby([*dated.keys, *(others[x] for x in summed)], dropna=False).ngroup()
    days = rows["stamp"].map(dated.days)
    if any(part.gathered_from is not None for part in dated.parts):  # their sums have only weeks
        days = days.fillna(pd.to_datetime(rows["stamp"], format="ISO8601", errors="coerce"))
    rows = rows[["price"]].assign(series=series, day=days).dropna()
    rows = rows.sort_values(["series", "day"], kind="stable")
    return rows, others.drop(columns=summed).loc[rows.index]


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


def _numbered_cells(
    db: Database, keys: Sequence[str], counts: str, is_log: bool, takes_last: bool
) -> str:
    on, written = ", ".join(keys), ", ".join(f"written_{key} AS {key}" for key in keys)
    totals = those_summed(db.sql("FROM dated").columns)
    if is_log or takes_last:
        order = "day DESC, second DESC" if is_log else "day DESC"
        rank = f"rank() OVER (PARTITION BY series, time ORDER BY {order})"
        totals = at_last(totals, f"fault = {VALID} AND {rank} = 1")
    return f"""(SELECT series, time, {", ".join(totals)} FROM judged JOIN periods USING (stamp)
        JOIN (SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on})) USING ({on})
        WHERE {counts})"""


def _attrs(dated: Dated, found: Schedule, settings: Parameters) -> dict[str, Any]:
    return {
        "layout": " and ".join(dict.fromkeys(part.plan.layout.name for part in dated.parts)),
        "columns": {ours: ", ".join(names) for ours, names in dated.columns.items() if names},
        "ignored": dated.ignored,
        "suggested": {x: y for part in dated.parts for x, y in part.plan.suggested.items()},
        "kept": list(settings.keep),
        "unit": found.calendar.unit,
        "week_start": found.week_start,
        "source": "your data",
        "anonymised": settings.anonymise,
    }


def _aliases(db: Database, kept: dict[str, str], private: pd.DataFrame) -> dict[str, pd.Series]:
    aliases = {}
    for name, column in kept.items():
        values = fetch(db, f"SELECT DISTINCT {column}_max FROM dated").set_axis([name], axis=1)
        if values[name].dtype.kind != "f":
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
