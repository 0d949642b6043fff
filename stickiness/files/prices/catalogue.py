"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.options import ReadOptions
from stickiness.files.prices.cells import FAULTS, LABELS, Cells, locate
from stickiness.files.prices.frequency import dated_periods, numbered_periods, own_unit
from stickiness.files.prices.lookups import UNKNOWN, label_series
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fetch, parquet
from stickiness.files.tables.dates import BadTime, read_times
from stickiness.files.tables.spellings import code
from stickiness.panel.accounts import Entry
from stickiness.panel.calendars import Calendar

SERIES_PER_GIGABYTE = 1_000_000
MAX_STAMPS = 100_000  # different spellings of dates
REASONS = FAULTS | {4: "no date", 5: "no product"}


@dataclass(frozen=True)
class Catalogue:
    cells: str  # SQL for the valid sums, each with its series' number and its time
    series: pd.DataFrame  # in order: keys, labels, input `rows`, and at most how many `prices`
    attrs: dict[str, Any]
    label: str  # the input, as messages call it


def catalogue(
    db: Database,
    parts: Sequence[Cells],
    inputs: Sequence[Item],
    settings: ReadOptions,
    gigabytes: float,
) -> Catalogue:
    """Settle what needs all the files: the order of day and month, the unit, the series' order."""
    if not parts:
        raise InputError("Homescan's trips hold no prices. Give the purchases file with them.")
    label = parts[0].label + f" and {len(parts) - 1} more" * (len(parts) > 1)
    _check_alike(parts)
    times = _times(parts, inputs, settings)
    keys, totals = _tally(db, parts, times)
    on = ", ".join(keys)
    ledger = _ledger(db, on, label, gigabytes)

    found = fetch(db, "SELECT * EXCLUDE (fault) FROM tally WHERE fault = 0")
    _check_codes(found[keys], label)
    series = label_series(found.drop(columns=["low", "high"]), settings)
    if settings.anonymise:
        series = anonymise_prices(series, found[[*keys, "rows", "low", "high"]])
    order = _natural_order(series[keys])
    db.register("numbers", found.loc[order, keys].assign(series=range(len(order))))

    repeats = bool(found["rows"].sum() > 1.1 * found["prices"].sum())
    unit, periods = _periods(db, parts, times, on, settings.frequency, repeats)
    db.register("periods", periods.rename_axis("stamp").reset_index(name="time"))
    series["prices"] = series["prices"].clip(upper=periods.nunique())
    written = ", ".join(f"written_{key} AS {key}" for key in keys)
    cells = f"""(SELECT series, time, {", ".join(totals)} FROM dated JOIN periods USING (stamp)
        JOIN (SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on})) USING ({on})
        WHERE fault = 0)"""
    attrs = {
        "unit": unit,
        "closed": Calendar.named(unit).closed_outside(pd.Index(periods.dropna().unique())).closed,
        "layout": " and ".join(dict.fromkeys(part.plan.layout for part in parts)),
        "columns": {ours: name for part in parts[::-1] for ours, name in part.plan.columns.items()},
        "source": "your data",
        "anonymised": settings.anonymise,
        "ledger": ledger,
    }
    return Catalogue(cells, series.loc[order].reset_index(drop=True), attrs, label)


def _tally(db: Database, parts: Sequence[Cells], times: pd.Series) -> tuple[list[str], list[str]]:
    """Define `dated` (every cell) and `tally` (by series and fault). Return keys and sums."""
    files = parquet(part.path for part in parts)
    columns = db.sql(f"FROM {files}").columns
    keys = [key for key in ("product", "store") if key in columns]
    labels = [label for label in LABELS if label in columns]
    db.register("dates", times.rename_axis("stamp").reset_index(name="day"))
    store = "REPLACE (coalesce(store, '') AS store)" * ("store" in keys)
    db.execute(f"CREATE VIEW dated AS SELECT * {store} FROM {files} LEFT JOIN dates USING (stamp)")
    # Cleaning text is slow, so it is done once for each way that a series is written.
    clean = [f"{x} AS written_{x}" for x in keys]
    clean += [f"{code(x)} AS {x}" for x in ("product", *labels)]
    clean += [f"coalesce({code('store')}, '{UNKNOWN}') AS store"] * ("store" in keys)
    db.execute(f"""CREATE TABLE written AS SELECT {", ".join(clean)}, fault, rows, prices, low, high
        FROM (SELECT {", ".join(keys + labels)}, if(day IS NULL, 4, fault) AS fault,
            sum(rows) AS rows, count(*) AS prices, min(price_min) AS low, max(price_max) AS high
            FROM dated GROUP BY ALL)""")
    db.execute(f"""CREATE TABLE tally AS SELECT {", ".join(keys)},
        if(product IS NULL, 5, fault) AS fault, sum(rows)::BIGINT AS rows,
        sum(prices)::BIGINT AS prices, min(low) AS low, max(high) AS high,
        {", ".join(f"min({x}) AS {x}" for x in labels)} FROM written GROUP BY ALL""")
    return keys, [x for x in columns if x not in (*keys, *labels, "stamp", "fault", "gathered")]


def _ledger(db: Database, keys: str, label: str, gigabytes: float) -> list[Entry]:
    rows = dict(db.sql("SELECT fault, sum(rows) FROM tally GROUP BY 1 ORDER BY 1").fetchall())
    each = f"SELECT min(fault) AS best FROM tally WHERE product IS NOT NULL GROUP BY {keys}"
    [(read, valid)] = db.sql(f"SELECT count(*), count_if(best = 0) FROM ({each})").fetchall()
    if not rows.get(0):
        causes = "; ".join(f"{REASONS[fault]}: {count:,}" for fault, count in rows.items())
        raise InputError(f"{label} has no usable rows ({causes or 'nothing follows the header'}).")
    if valid > SERIES_PER_GIGABYTE * gigabytes:
        raise InputError(
            f"{label} has {valid:,} series, and the limit is {SERIES_PER_GIGABYTE:,} a gigabyte. "
            "Run `stickiness analyze` with more memory, or on fewer files."
        )
    dropped = [["dropped", REASONS[fault], count, 0] for fault, count in rows.items() if fault]
    emptied = [["dropped", "series with no valid row", 0, read - valid]] * (read > valid)
    return [["read", "", sum(rows.values()), read], *dropped, *emptied]


def _times(parts: Sequence[Cells], inputs: Sequence[Item], settings: ReadOptions) -> pd.Series:
    stamps = {stamp for part in parts for stamp in part.stamps}
    if len(stamps) > MAX_STAMPS:
        raise InputError(
            f"{parts[0].label} has over {MAX_STAMPS:,} different values for its dates. "
            "Name the right column with --column date=NAME."
        )
    try:
        return read_times(stamps, parts[0].plan.clock, settings.date_order)
    except BadTime as fault:
        part = next(part for part in parts if fault.stamp in part.stamps)
        locate(fault, part, inputs[part.item], settings)


def _periods(
    db: Database, parts: Sequence[Cells], times: pd.Series, keys: str, unit: str, repeats: bool
) -> tuple[str, pd.Series]:
    """The unit of time, and the period that each stamp falls in."""
    if pd.api.types.is_integer_dtype(times):
        return numbered_periods(times, parts[0].plan.clock, unit)

    def twice_in(unit: str) -> bool:
        return bool(
            db.sql(f"""SELECT 1 FROM dated WHERE fault = 0 GROUP BY {keys},
                date_trunc('{unit}', day) HAVING min(day) < max(day) LIMIT 1""").fetchone()
        )

    gathered = any(part.gathered for part in parts)
    till = any(x.till or (repeats and "quantity" in x.plan.columns) for x in parts)
    if unit == "auto":
        unit = "week" if gathered else own_unit(times, till, twice_in)
    return unit, dated_periods(times, unit, gathered)


def _check_alike(parts: Sequence[Cells]) -> None:
    for column in "store", "quantity":
        having = {column in part.plan.columns: part.label for part in parts if part.stamps}
        if len(having) > 1:
            raise InputError(
                f"{having[True]} has a {column} column and {having[False]} has none. "
                f"Add it, or ignore it with --column {column}=."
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
