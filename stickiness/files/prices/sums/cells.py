"""The one pass over the input: each table becomes sums by product, store and date, on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.weeks import gathering
from stickiness.files.prices.roles.headings import FILE, undated
from stickiness.files.prices.roles.layouts import KEYS
from stickiness.files.prices.roles.plan import Plan
from stickiness.files.prices.sums.inputs import Inputs
from stickiness.files.prices.sums.terms import sums
from stickiness.files.sql import SAMPLE, Database, fetch, fresh, quoted
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.formats import Table
from stickiness.files.tables.headers import FIELD
from stickiness.files.tables.scan import refuse_time, scan
from stickiness.panel.columns import DESCRIPTIONS
from stickiness.parameters import Parameters

HUGE = "1e100"
# Why a row is left out. Each cell has one of these as its `fault`.
VALID, SUSPECT, RETURNED, UNPRICED, UNSOLD, UNREADABLE, UNDATED, UNNAMED, TOTALS, STRAY = range(10)
REASONS = {
    SUSPECT: "marked as suspect",
    RETURNED: "returns (negative)",
    UNPRICED: "zero or missing price",
    UNSOLD: "zero or missing price",  # where that is only to be expected
    UNREADABLE: "not a number",
    UNDATED: "no date",
    UNNAMED: "no product",
    TOTALS: "totals of other rows",
}


@dataclass(frozen=True)
class Cells:
    """The sums of one table; or the rows of one that serves others, such as Homescan's trips."""

    path: Path
    item: int  # which input they came from
    label: str
    plan: Plan
    gathered_from: int | None  # the weekday on which days are already summed into weeks


def summarise(inputs: Inputs, number: int) -> list[Cells]:
    """Sum the tables in one of the inputs."""
    settings = inputs.settings

    def sum_table(db: Database, table: Table, plan: Plan) -> Cells:
        def write(rows: str) -> Cells:
            query, start = f"FROM {rows}", None
            if not plan.layout.serves:
                query, start = _sums(db, rows, plan, table.label, settings)
            db.execute(f"""SET preserve_insertion_order = false;
                COPY ({query}) TO {quoted(path)} (FORMAT parquet);
                RESET preserve_insertion_order""")
            return Cells(path, number, table.label, plan, start)

        path = fresh(inputs.scratch)
        return scan(db, table, plan.formulas, settings.decimal, write, settings.unreadable)

    found = inputs.each_table(number, sum_table)
    # Beside tables with dates of their own, one that has a date only in its name is a list.
    return [x for x in found if x.plan.columns.get("time") != [FILE]] or found


def locate(fault: BadTime, cells: Cells, inputs: Inputs) -> NoReturn:
    """Go back to the input for the row of a date that cannot be read."""

    def find(db: Database, table: Table, plan: Plan) -> None:
        if table.label == cells.label and (fields := FIELD.findall(plan.formulas.get("time", ""))):
            refuse_time(db, table, int(fields[-1][0]), fault)

    inputs.each_table(cells.item, find)
    raise InputError(f"{cells.label}: {fault.stamp.rpartition('#')[2]!r} {fault.problem}")


def rows_of(products: list[str], parts: Sequence[Cells], inputs: Inputs) -> pd.DataFrame:
    """Go back to the input for some products' rows: keys, `stamp`, `price`, and `spare NAME`s."""
    settings, labels = inputs.settings, {part.label for part in parts}
    found: list[pd.DataFrame] = []
    wanted = f"fault = {VALID} AND product IN ({', '.join(map(quoted, products))})"
    picks = "time::TEXT AS stamp, COLUMNS('^(product|store|price|spare.*)$')"

    def read(db: Database, table: Table, plan: Plan) -> None:
        def select(rows: str) -> pd.DataFrame:
            lines = _valued(rows, db.sql(f"FROM {rows}").columns)
            return fetch(db, f"SELECT {picks} FROM {lines} WHERE {wanted} LIMIT {SAMPLE}")

        if table.label in labels:
            formulas = plan.formulas | {f"spare{i}": f"{{{i}:text}}" for i in plan.spare.values()}
            rows = scan(db, table, formulas, settings.decimal, select, settings.unreadable)
            rows = rows.rename(columns={f"spare{i}": f"spare {x}" for x, i in plan.spare.items()})
            origin = undated(table.label) if isinstance(inputs.items[item], Path) else str(item)
            rows[f"spare {FILE}"] = rows.get(f"spare {FILE}", origin)
            found.append(rows)

    for item in dict.fromkeys(part.item for part in parts):
        inputs.each_table(item, read)
    return pd.concat(found, ignore_index=True)


def _sums(
    db: Database, rows: str, plan: Plan, label: str, settings: Parameters
) -> tuple[str, int | None]:
    """SQL for the sums of `rows`, and the day from which it gathers them into weeks."""
    columns = db.sql(f"FROM {rows}").columns
    lines, start = _valued(rows, columns, plan.has_blanks), None
    if plan.till and "time" in columns:
        prices = f"""(SELECT hash({", ".join(x for x in KEYS if x in columns)}) AS series,
            time AS day, if(fault = {VALID}, price, NULL) AS price FROM {lines})"""
        start = gathering(db, prices, settings)
    apart = ", ".join(x for x in columns if x in (*DESCRIPTIONS, "second", "replaced"))
    period, stamp = ("time", "time::TEXT AS stamp") if "time" in columns else ("trip", "trip")
    if start is not None:  # the origin is whole weeks before 1970, so that division rounds down
        origin = f"(DATE '0001-01-04' + {start})"
        period = f"((time - {origin}) // 7)"
        stamp = f"({origin} + 7 * {period}::INT)::TEXT AS stamp"
    query = f"""SELECT {apart}, fault, {stamp}, {quoted(label)} AS file, count(*) AS rows,
        {", ".join(sums(columns, start is not None))}
        FROM {lines} GROUP BY {apart}, fault, {period}"""
    return query, start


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
    return f"""(SELECT *, CASE WHEN {suspect} THEN {SUSPECT}::TINYINT
        WHEN {unreadable} THEN {UNREADABLE}::TINYINT
        WHEN price > 0 AND {quantity} >= 0 AND price + {quantity} < {HUGE}
            THEN {VALID}::TINYINT
        WHEN price < 0 OR revenue < 0 OR {quantity} < 0 THEN {RETURNED}::TINYINT
        WHEN price > 0 AND price < {HUGE} AND {quantity} IS NULL THEN {VALID}::TINYINT
        WHEN {has_blanks} OR coalesce({quantity}, 0) = 0 THEN {UNSOLD}::TINYINT
        ELSE {UNPRICED}::TINYINT END AS fault FROM {rows})"""
