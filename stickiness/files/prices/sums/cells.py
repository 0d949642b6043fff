"""The one pass over the input: each table becomes sums by product, store and date, on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.roles.headings import FILE, undated
from stickiness.files.prices.roles.layouts import KEYS, TRIPS, VERSIONS
from stickiness.files.prices.roles.plan import Plan
from stickiness.files.prices.sums import faults
from stickiness.files.prices.sums.gathering import gathering
from stickiness.files.prices.sums.nielsen import Trips, write_versions
from stickiness.files.prices.sums.tables import opening, planned
from stickiness.files.prices.sums.terms import sums
from stickiness.files.sources import Item
from stickiness.files.sql import SAMPLE, Database, fetch, fresh, parquet, progress, quoted
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.headers import FIELD
from stickiness.files.tables.scan import BadValue, refuse_time, scan
from stickiness.panel.columns import DESCRIPTIONS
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
    found, lenient = [], settings.unreadable == "drop"
    with opening(settings, scratch, gigabytes) as opener:
        db, tables = opener.db, partial(planned, opener, inputs, settings)
        trips = Trips(
            db, (each for i in range(len(inputs)) for each in tables(i)), settings.decimal
        )
        for table, plan in tables(number):
            path = fresh(scratch)
            if plan.layout.name == VERSIONS:
                write_versions(db, table, plan, path)
                found.append(Cells(path, number, table.label, plan, {}))
            elif plan.layout.name != TRIPS:
                if "time" not in plan.formulas:
                    plan = trips.date(table, plan)
                write = partial(_write, db, plan, settings, table.label, path)
                try:
                    with progress(db, table.label):
                        weeks = scan(db, table, plan.formulas, settings.decimal, write, lenient)
                except BadValue as fault:
                    remedy = "To leave out and count such rows, set unreadable=drop."
                    raise InputError(f"{fault} {remedy}") from None
                found.append(Cells(path, number, table.label, plan, _stamps(db, path), weeks))
    # Beside tables with dates of their own, one that has a date only in its name is a list.
    return [x for x in found if x.plan.columns.get("time") != [FILE]] or found


def locate(fault: BadTime, cells: Cells, inputs: Sequence[Item], settings: Parameters) -> NoReturn:
    """Go back to the input for the row of a date that cannot be read."""
    with opening(settings, cells.path.parent, 1) as opener:
        for table, _ in planned(opener, inputs, settings, cells.item):
            fields = FIELD.findall(cells.plan.formulas.get("time", ""))
            if table.label == cells.label and fields:
                refuse_time(opener.db, table, int(fields[-1][0]), fault)
    raise InputError(f"{cells.label}: {fault.stamp.rpartition('#')[2]!r} {fault.problem}")


def rows_of(
    products: list[str], parts: Sequence[Cells], inputs: Sequence[Item], settings: Parameters
) -> pd.DataFrame:
    """Go back to the input for some products' rows: keys, `stamp`, `price`, and `spare NAME`s."""
    found, lenient = [], settings.unreadable == "drop"
    wanted = f"fault = {faults.VALID} AND product IN ({', '.join(map(quoted, products))})"
    with opening(settings, parts[0].path.parent, 1) as opener:

        def select(rows: str) -> pd.DataFrame:
            lines = _valued(rows, opener.db.sql(f"FROM {rows}").columns)
            picks = "time::TEXT AS stamp, COLUMNS('^(product|store|price|spare.*)$')"
            return fetch(opener.db, f"SELECT {picks} FROM {lines} WHERE {wanted} LIMIT {SAMPLE}")

        for item in dict.fromkeys(part.item for part in parts):
            for table, plan in planned(opener, inputs, settings, item):
                if any(part.label == table.label for part in parts):
                    spare = {f"spare{i}": f"{{{i}:text}}" for i in plan.spare.values()}
                    rows = scan(
                        opener.db, table, plan.formulas | spare, settings.decimal, select, lenient
                    )
                    rows = rows.rename(
                        columns={f"spare{i}": f"spare {x}" for x, i in plan.spare.items()}
                    )
                    origin = undated(table.label) if isinstance(inputs[item], Path) else str(item)
                    found.append(
                        rows
                        if f"spare {FILE}" in rows
                        else rows.assign(**{f"spare {FILE}": origin})
                    )
    return pd.concat(found, ignore_index=True)


def _write(
    db: Database, plan: Plan, settings: Parameters, label: str, path: Path, rows: str
) -> int | None:
    """Write the sums of `rows`, and say from which day they were gathered into weeks."""
    if "time" not in plan.formulas:
        rows += " LEFT JOIN trips USING (trip)"
    columns = db.sql(f"FROM {rows}").columns
    lines = _valued(rows, columns, plan.has_blanks)
    start = gathering(db, lines, [key for key in KEYS if key in columns], plan.till, settings)
    apart = ", ".join(
        [x for x in columns if x in (*DESCRIPTIONS, "second", "replaced")] + ["fault"]
    )
    period = time = "time"
    if start is not None:  # the origin is whole weeks before 1970, so that division rounds down
        origin = f"(DATE '0001-01-04' + {start})"
        period = f"((time - {origin}) // 7)"
        time = f"{origin} + 7 * {period}::INT"
    db.execute(f"""SET preserve_insertion_order = false;
        COPY (
            SELECT {apart}, ({time})::TEXT AS stamp,
                {quoted(label)} AS file,
                count(*) AS rows, {", ".join(sums(columns, start is not None))}
            FROM {lines} GROUP BY {apart}, {period}
        ) TO {quoted(path)} (FORMAT parquet);
        RESET preserve_insertion_order""")
    return start


def _valued(rows: str, columns: Sequence[str], has_blanks: bool = False) -> str:
    """The rows with a `price`, a `revenue` and a `fault`. In DuckDB, NaN is above every number."""
    quantity = "quantity" if "quantity" in columns else "1"
    if "price" not in columns:
        rows = f"(SELECT *, revenue / quantity AS price FROM {rows})"
    elif "quantity" in columns:  # a price with no quantity is still a price
        rows = f"(SELECT * REPLACE (nullif(quantity, 'nan') AS quantity) FROM {rows})"
    if "revenue" not in columns:
        rows = f"(SELECT *, price * {quantity} AS revenue FROM {rows})"
    # A shelf states a regular price only during a sale. At other times, the price is that price.
    for name, blank in {"cost": "NULL", "stated_regular": "price", "unit_value": "price"}.items():
        if name in columns:
            filled = f"if({name} > 0 AND isfinite({name}), {name}, {blank})"
            rows = f"(SELECT * REPLACE ({filled} AS {name}) FROM {rows})"
    suspect, unreadable = (x if x in columns else "false" for x in ("suspect", "unreadable"))
    # The commonest case comes early, so that most rows meet no other test.
    return f"""(SELECT *, CASE WHEN {suspect} THEN {faults.SUSPECT}::TINYINT
        WHEN {unreadable} THEN {faults.UNREADABLE}::TINYINT
        WHEN price > 0 AND {quantity} >= 0 AND price + {quantity} < {HUGE}
            THEN {faults.VALID}::TINYINT
        WHEN price < 0 OR revenue < 0 OR {quantity} < 0 THEN {faults.RETURNED}::TINYINT
        WHEN price > 0 AND price < {HUGE} AND {quantity} IS NULL THEN {faults.VALID}::TINYINT
        WHEN {has_blanks} OR coalesce({quantity}, 0) = 0 THEN {faults.UNSOLD}::TINYINT
        ELSE {faults.UNPRICED}::TINYINT END AS fault FROM {rows})"""


def _stamps(db: Database, path: Path) -> dict[str, int]:
    # A row with no product, such as a total, may have anything in the place of its date.
    dates = db.sql(f"""SELECT stamp, sum(rows) FROM {parquet([path])}
        WHERE stamp IS NOT NULL AND trim(product, ' ' || chr(31)) != '' GROUP BY 1""")
    return dict(dates.fetchall())
