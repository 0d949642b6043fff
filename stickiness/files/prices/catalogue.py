"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.options import ReadOptions
from stickiness.files.prices.cells import Cells, locate
from stickiness.files.prices.columns.choose import FILE
from stickiness.files.prices.combine import Recipe
from stickiness.files.prices.faults import STRAY, UNPRICED, VALID
from stickiness.files.prices.layouts import KEYS, VERSIONS
from stickiness.files.prices.lookups import label_series
from stickiness.files.prices.mixtures import refuse_mixtures
from stickiness.files.prices.nielsen import with_versions
from stickiness.files.prices.sums import those_summed
from stickiness.files.prices.tally import first_entries, tally
from stickiness.files.prices.times.schedule import Evidence, Schedule, schedule
from stickiness.files.prices.times.strays import drop_extra_days, far_off
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fetch, parquet, some_series
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times

MAX_STAMPS = 100_000  # different spellings of dates
MOST_EVIDENCE = 1_000_000  # cells, should one series have very many
REPEATS = 1.1  # rows a series and day, above which they are a till's lines


@dataclass(frozen=True)
class Catalogue:
    cells: str  # SQL for the valid sums, each with its series' number and its time
    series: pd.DataFrame  # in order: keys, labels, input `rows`, and at most how many `prices`
    recipe: Recipe


def catalogue(
    db: Database,
    summed: Sequence[Cells],
    inputs: Sequence[Item],
    settings: ReadOptions,
    gigabytes: float,
) -> Catalogue:
    """Settle what needs all the files: the dates, the calendar, the series and their order."""
    parts = [part for part in summed if part.plan.layout != VERSIONS]
    if not parts:
        raise InputError(
            "These files hold no prices. Give the purchases file or movement file too."
        )
    label = parts[0].label if len(parts) == 1 else f"{parts[0].label} and {len(parts) - 1} more"
    _check_alike(parts)
    days = _days(parts, inputs, settings)
    columns = _date_cells(db, parts, summed, days)
    keys = [key for key in KEYS if key in columns]
    tally(db, keys)
    ledger = first_entries(db, keys, label, gigabytes)

    is_log = settings.observed == "changes"
    counts = f"fault IN ({VALID}, {UNPRICED if is_log else VALID})"  # in a log, no price is news
    used = fetch(db, f"SELECT DISTINCT stamp FROM dated WHERE {counts} AND day IS NOT NULL")
    found = schedule(
        days[used["stamp"]], _evidence(db, parts, keys, columns, settings, label), settings
    )
    periods = found.times.rename_axis("stamp").reset_index(name="time")
    db.register("periods", periods.assign(is_astray=periods["stamp"].isin(found.astray)))
    if found.astray:
        noted = drop_extra_days(db, keys)
        tally(db, keys)
        ledger = first_entries(db, keys, label, gigabytes) + noted

    series, evidence = _series(db, keys, columns, parts, settings, label)
    times = pd.Index(found.times.unique()).sort_values()
    if is_log:
        times = found.calendar.span(times)
    series["prices"] = len(times) if is_log else series["prices"].clip(upper=len(times))
    kept = {name: column for part in parts for name, column in part.plan.kept.items()}
    recipe = Recipe(
        _attrs(parts, columns, found, settings) | {"ledger": ledger},
        label,
        found.calendar.closed_outside(times),
        settings.clashes,
        times if is_log else None,
        kept,
        _aliases(db, kept, evidence) if settings.anonymise else {},
    )
    return Catalogue(_numbered_cells(db, keys, counts, is_log), series, recipe)


def _days(parts: Sequence[Cells], inputs: Sequence[Item], settings: ReadOptions) -> pd.Series:
    """Each stamp's date or number."""
    stamps = {stamp for part in parts for stamp in part.stamps}
    if len(stamps) > MAX_STAMPS:
        raise InputError(
            f"{parts[0].label} has over {MAX_STAMPS:,} different values for its dates. "
            "Name the right column with --column date=NAME."
        )
    plan = parts[0].plan
    # Where a column does not say what it counts within a year, `frequency` may.
    has_year = any("#" in stamp for stamp in stamps)
    asked = settings.frequency if has_year and settings.frequency != "auto" else ""
    try:
        return read_times(stamps, plan.clock or plan.unit or asked, settings.date_order)
    except BadTime as fault:
        part = next(part for part in parts if fault.stamp in part.stamps)
        locate(fault, part, inputs, settings)


def _date_cells(
    db: Database, parts: Sequence[Cells], summed: Sequence[Cells], days: pd.Series
) -> dict[str, list[str]]:
    """Define `dated` and `judged`, every cell with its `day`. Return the columns used."""
    columns = {ours: names for part in parts[::-1] for ours, names in part.plan.columns.items()}
    rows = pd.concat(pd.Series(part.stamps, dtype=int) for part in parts).groupby(level=0).sum()
    dates = pd.DataFrame({"day": days, "is_far": far_off(days, rows)})
    db.register("dates", dates.rename_axis("stamp").reset_index())
    changed = [f"if(is_far AND fault = {VALID}, {STRAY}, fault) AS fault"]
    if "store" in columns:
        changed.append("coalesce(store, '') AS store")
    cells = parquet(part.path for part in parts)
    dated = f"(SELECT * REPLACE ({', '.join(changed)}) FROM {cells} LEFT JOIN dates USING (stamp))"
    versions = [part.path for part in summed if part.plan.layout == VERSIONS]
    if versions and len(columns["product"]) == 1 and days.dtype.kind == "M":
        dated = with_versions(dated, versions)
        columns["product"] = [*columns["product"], "upc_ver_uc"]
    db.execute(f"CREATE VIEW dated AS FROM {dated}; CREATE VIEW judged AS FROM dated")
    return columns


def _evidence(
    db: Database,
    parts: Sequence[Cells],
    keys: Sequence[str],
    columns: dict[str, list[str]],
    settings: ReadOptions,
    label: str,
) -> Evidence:
    """Look closely at a sample of series, and refuse them if each is really several."""
    watched = {name: column for part in parts for name, column in part.plan.watched.items()}
    watched |= {columns[x][0]: x for x in ("chain", "name", "category") if columns.get(x)} | {
        FILE: FILE
    }
    watched = {name: x for name, x in watched.items() if name not in settings.ignore}
    series = f"hash({', '.join(f'trim({key})' for key in keys)}) AS series"
    valid = f"fault = {VALID} AND day IS NOT NULL AND product IS NOT NULL"
    sample = some_series(db, f"(SELECT {series}, * FROM dated WHERE {valid})")
    apart = ", ".join(["series", "day", *(f"hash({x}) AS {x}" for x in watched.values())])
    cells = fetch(
        db,
        f"""SELECT {apart}, min(price_min) AS low, max(price_max) AS high, sum(rows)::BIGINT AS rows
        FROM {sample} GROUP BY ALL ORDER BY ALL LIMIT {MOST_EVIDENCE}""",
    )
    refuse_mixtures(cells, watched, columns, label)
    seen = cells.groupby(["series", "day"], as_index=False).agg(
        price=("high", "max"), rows=("rows", "sum")
    )
    sells = "quantity" in columns
    till = any(x.plan.till for x in parts) or (sells and cells["rows"].sum() > REPEATS * len(seen))
    starts = {x.gathered_from: x.label for x in parts if x.gathered_from is not None}
    if len(starts) > 1:
        files = " and ".join(list(starts.values())[:2])
        raise InputError(f"{files} change their prices on different weekdays. Set week_start.")
    plan, explained = parts[0].plan, any(x.plan.ignored for x in parts)
    return Evidence(
        seen, label, plan.clock, plan.unit, till, explained, sells, next(iter(starts), None)
    )


def _series(
    db: Database,
    keys: list[str],
    columns: dict[str, list[str]],
    parts: Sequence[Cells],
    settings: ReadOptions,
    label: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The series in order, whose `numbers` become a table; and facts that only their owner has."""
    found = fetch(db, f"SELECT * EXCLUDE (fault) FROM tally WHERE fault = {VALID}")
    _check_codes(found[keys], label)
    missing = [x for x in settings.keep if not any(x in part.plan.kept for part in parts)]
    series = label_series(found.drop(columns=["low", "high"]), columns, missing, settings)
    evidence = found[[*keys, "rows", "low", "high"]]
    if settings.anonymise:
        series = anonymise_prices(series, evidence, missing)
    order = _natural_order(series[keys])
    db.register("numbers", found.loc[order, keys].assign(series=range(len(order))))
    return series.loc[order].reset_index(drop=True), evidence


def _numbered_cells(db: Database, keys: Sequence[str], counts: str, is_log: bool) -> str:
    on, written = ", ".join(keys), ", ".join(f"written_{key} AS {key}" for key in keys)
    totals, last = those_summed(db.sql("FROM dated").columns), ""
    if is_log:
        totals = [f"if(fault = {VALID}, {x}, NULL) AS {x}" for x in totals]
        last = "QUALIFY rank() OVER (PARTITION BY series, time ORDER BY day DESC, second DESC) = 1"
    return f"""(SELECT series, time, {", ".join(totals)} FROM judged JOIN periods USING (stamp)
        JOIN (SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on})) USING ({on})
        WHERE {counts} {last})"""


def _attrs(
    parts: Sequence[Cells], columns: dict[str, list[str]], found: Schedule, settings: ReadOptions
) -> dict[str, Any]:
    return {
        "layout": " and ".join(dict.fromkeys(part.plan.layout for part in parts)),
        "columns": {ours: ", ".join(names) for ours, names in columns.items() if names},
        "ignored": list(dict.fromkeys(name for part in parts for name in part.plan.ignored)),
        "kept": settings.keep,
        "unit": found.calendar.unit,
        "week_start": found.week_start,
        "source": "your data",
        "anonymised": settings.anonymise,
    }


def _aliases(db: Database, kept: dict[str, str], evidence: pd.DataFrame) -> dict[str, pd.Series]:
    aliases = {}
    for name, column in kept.items():
        values = fetch(db, f"SELECT DISTINCT {column}_max FROM dated").set_axis([name], axis=1)
        aliases[name] = anonymise_prices(values, evidence, [name])[name].set_axis(values[name])
    return aliases


def _check_alike(parts: Sequence[Cells]) -> None:
    for column in "store", "quantity":
        having = {column in part.plan.columns: part.label for part in parts if part.stamps}
        if len(having) > 1:
            raise InputError(
                f"{having[True]} has a {column} column and {having[False]} has none. "
                f"Give it one name in all files, or ignore it with --column {column}=."
            )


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
