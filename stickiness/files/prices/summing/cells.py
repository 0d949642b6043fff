"""The one pass over the input: each table becomes sums by product, store and date, on disk."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from stickiness.errors import InputError
from stickiness.files.prices.columns.choose import FILE
from stickiness.files.prices.columns.headings import lengthened, undated
from stickiness.files.prices.columns.plan import Plan, check_header, is_wide, plan
from stickiness.files.prices.layouts import DESCRIPTIONS, KEYS, TRIPS, VERSIONS
from stickiness.files.prices.summing.faults import RETURNED, SUSPECT, UNPRICED, VALID
from stickiness.files.prices.summing.gathering import Gathering, gathering
from stickiness.files.prices.summing.nielsen import Trips, write_versions
from stickiness.files.prices.summing.sums import sums
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fresh, parquet, progress, quoted, workspace
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.formats import Opener, Table
from stickiness.files.tables.headers import FIELD
from stickiness.files.tables.scan import refuse_time, scan, top_rows
from stickiness.parameters import Parameters

HUGE = "1e100"


@dataclass(frozen=True)
class Cells:
    """The sums of one table."""

    path: Path
    item: int  # which input they came from
    label: str
    plan: Plan
    stamps: dict[str, int]  # each date as it is written, and its rows
    gathered_from: int | None = None  # the weekday on which days are already summed into weeks


def summarise(
    number: int, inputs: Sequence[Item], settings: Parameters, scratch: Path, gigabytes: float
) -> list[Cells]:
    """Sum the tables in `inputs[number]`. Homescan purchases find their trips among the others."""
    found = []
    with _opener(settings, scratch, gigabytes) as opener:
        db, planned = opener.db, partial(_planned, opener, settings)
        trips = Trips(db, (each for item in inputs for each in planned(item)), settings.decimal)
        for table, its_plan in planned(inputs[number], _label(number, inputs)):
            path = fresh(scratch)
            if its_plan.layout == VERSIONS:
                write_versions(db, table, its_plan, path)
                found.append(Cells(path, number, table.label, its_plan, {}))
            elif its_plan.layout != TRIPS:
                if "time" not in its_plan.formulas:
                    its_plan = trips.date(table, its_plan)
                origin = undated(table.label) if isinstance(inputs[number], Path) else str(number)
                write = partial(_write, db, its_plan, settings, origin, path)
                with progress(db, table.label):
                    gathered = scan(db, table, its_plan.formulas, settings.decimal, write)
                found.append(
                    Cells(path, number, table.label, its_plan, *_stamps(db, path, gathered))
                )
    # Beside tables with dates of their own, one that has a date only in its name is a list.
    return [x for x in found if x.plan.columns.get("time") != [FILE]] or found


def locate(fault: BadTime, cells: Cells, inputs: Sequence[Item], settings: Parameters) -> NoReturn:
    """Go back to the input for the row of a date that cannot be read."""
    with _opener(settings, cells.path.parent, 1) as opener:
        for table, _ in _planned(opener, settings, inputs[cells.item], _label(cells.item, inputs)):
            fields = FIELD.findall(cells.plan.formulas.get("time", ""))
            if table.label == cells.label and fields:
                refuse_time(opener.db, table, int(fields[-1][0]), fault)
    raise InputError(f"{cells.label}: {fault.stamp.rpartition('#')[2]!r} {fault.problem}")


@contextmanager
def _opener(settings: Parameters, scratch: Path, gigabytes: float) -> Iterator[Opener]:
    with workspace(scratch, gigabytes) as (db, folder):
        yield Opener(db, folder, partial(check_header, settings=settings), settings.encoding)


def _label(number: int, inputs: Sequence[Item]) -> str:
    """A file's name, with its folders if another file has that name too."""
    item = inputs[number]
    if not isinstance(item, Path):
        return ""
    namesakes = [x.parent for x in inputs if isinstance(x, Path) and x.name == item.name]
    return item.relative_to(os.path.commonpath(namesakes)).as_posix()


def _planned(
    opener: Opener, settings: Parameters, item: Item, label: str = ""
) -> Iterator[tuple[Table, Plan]]:
    for table in opener.tables(item, label):
        if is_wide(table.header, settings):
            table = lengthened(opener.db, table)
        yield table, plan(table.header, table.label, settings, top_rows(opener.db, table))


def _write(
    db: Database, plan: Plan, settings: Parameters, origin: str, path: Path, rows: str
) -> Gathering:
    """Write the sums of `rows`, and say how their days were gathered."""
    if "time" not in plan.formulas:
        rows += " LEFT JOIN trips USING (trip)"
    columns = db.sql(f"FROM {rows}").columns
    lines = _valued(rows, columns)
    gathered = gathering(db, lines, [key for key in KEYS if key in columns], plan.till, settings)
    apart = [x for x in columns if x in (*DESCRIPTIONS, "second", *plan.watched.values())]
    with_fault = ", ".join([*apart, "fault"])
    db.execute(f"""SET preserve_insertion_order = false;
        COPY (
            SELECT {with_fault}, min(time)::TEXT AS stamp, {gathered.test} AS gathered,
                hash({quoted(origin)}) AS {FILE}, count(*) AS rows, {", ".join(sums(columns))}
            FROM {lines} GROUP BY {with_fault}, {gathered.period}
        ) TO {quoted(path)} (FORMAT parquet);
        RESET preserve_insertion_order""")
    return gathered


def _valued(rows: str, columns: Sequence[str]) -> str:
    """The rows with a `price`, a `revenue` and a `fault`. In DuckDB, NaN is above every number."""
    quantity = "quantity" if "quantity" in columns else "1"
    if "price" not in columns:
        rows = f"(SELECT *, revenue / quantity AS price FROM {rows})"
    elif "quantity" in columns:  # a price with no quantity is still a price
        rows = f"(SELECT * REPLACE (nullif(quantity, 'nan') AS quantity) FROM {rows})"
    if "revenue" not in columns:
        rows = f"(SELECT *, price * {quantity} AS revenue FROM {rows})"
    # A shelf states a regular price only during a sale. At other times, the price is that price.
    for name, blank in {"cost": "NULL", "stated_regular": "price"}.items():
        if name in columns:
            filled = f"if({name} > 0 AND isfinite({name}), {name}, {blank})"
            rows = f"(SELECT * REPLACE ({filled} AS {name}) FROM {rows})"
    suspect = "suspect" if "suspect" in columns else "false"
    priced = f"price > 0 AND price < {HUGE}"
    # The commonest case comes early, so that most rows meet no other test.
    return f"""(SELECT *, CASE WHEN {suspect} THEN {SUSPECT}::TINYINT
        WHEN {priced} AND {quantity} BETWEEN 0 AND {HUGE} THEN {VALID}::TINYINT
        WHEN price < 0 OR revenue < 0 OR {quantity} < 0 THEN {RETURNED}::TINYINT
        WHEN {priced} AND {quantity} IS NULL THEN {VALID}::TINYINT
        ELSE {UNPRICED}::TINYINT END AS fault FROM {rows})"""


def _stamps(db: Database, path: Path, gathered: Gathering) -> tuple[dict[str, int], int | None]:
    # A row with no product, such as a total, may have anything in the place of its date.
    dates = db.sql(f"""SELECT stamp, sum(rows), bool_or(gathered) FROM {parquet([path])}
        WHERE stamp IS NOT NULL AND trim(product, ' ' || chr(31)) != '' GROUP BY 1""").fetchall()
    any_gathered = any(is_gathered for _, _, is_gathered in dates)
    return {stamp: rows for stamp, rows, _ in dates}, gathered.week_start if any_gathered else None
