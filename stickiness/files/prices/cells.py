"""The one pass over the input: each file becomes sums by product, store and date, on disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from stickiness.errors import InputError
from stickiness.files.options import ReadOptions
from stickiness.files.prices.layouts import FIELD, TRIPS, Plan, recognise
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fresh, parquet, quoted, workspace
from stickiness.files.tables.dates import BadTime
from stickiness.files.tables.formats import Opener, Table
from stickiness.files.tables.scan import has_times_of_day, refuse_time, scan

LABELS = ("name", "category", "chain")
PERIODS = {"week": "(time - DATE '0001-01-01') // 7", "month": "last_day(time)"}
FAULTS = {1: "marked as suspect", 2: "returns (negative)", 3: "zero or missing price"}


@dataclass(frozen=True)
class Cells:
    """The sums of one table."""

    path: Path
    item: int  # which input they came from
    label: str
    plan: Plan
    stamps: list[str]  # the distinct dates, as written
    till: bool  # whether its rows are a till's lines
    gathered: bool  # whether some days are already summed into their week or month


def exact_sum(term: str) -> str:
    """A sum in whole numbers of 1e-8, which is the same in any order."""
    return f"sum(floor({term} * 1e8 + 5e-1))"


def sums(columns: Sequence[str]) -> list[str]:
    """SQL for what a group of rows needs to give its unit value, and to merge with other groups."""
    terms = ["min(price) AS price_min", "max(price) AS price_max"]
    if "quantity" in columns:
        terms += [f"{exact_sum('quantity')} AS units", f"{exact_sum('revenue')} AS takings"]
    if "cost" in columns:
        weight = "quantity" if "quantity" in columns else "1"
        terms += [
            "min(cost) AS cost_min",
            "max(cost) AS cost_max",
            exact_sum(f"cost * {weight}") + " AS outlay",
            exact_sum(f"if(cost IS NULL, NULL, {weight})") + " AS costed",
        ]
    return terms + ["max(sale) AS sale"] * ("sale" in columns)


def summarise(
    number: int, inputs: Sequence[Item], settings: ReadOptions, scratch: Path, gigabytes: float
) -> list[Cells]:
    """Sum the tables in `inputs[number]`. Homescan purchases find their trips among the others."""
    found = []
    with _opener(settings, scratch, gigabytes) as opener:
        db = opener.db
        db.execute("SET preserve_insertion_order = false")
        for table in opener.tables(inputs[number]):
            plan, trips = recognise(table.header, settings.columns), None
            if plan.layout == TRIPS:
                continue
            if "time" not in plan.formulas:
                trips, plan = _trips(opener, inputs, settings, table, plan)
            write = partial(_write, db, plan, trips, settings.frequency, path := fresh(scratch))
            till = scan(db, table, plan.formulas, settings.decimal, write)
            # A row with no product, such as a total, may have anything in the place of its date.
            dates = db.sql(f"""SELECT stamp, bool_or(gathered) FROM {parquet([path])}
                WHERE stamp IS NOT NULL AND trim(product) != '' GROUP BY 1""")
            seen = dict(dates.fetchall())
            found.append(Cells(path, number, table.label, plan, [*seen], till, any(seen.values())))
    return found


def locate(fault: BadTime, cells: Cells, item: Item, settings: ReadOptions) -> NoReturn:
    """Go back to the input for the row of a date that cannot be read."""
    with _opener(settings, cells.path.parent, 1) as opener:
        for table in opener.tables(item):
            if table.label == cells.label and "time" in cells.plan.formulas:
                refuse_time(opener.db, table, _time_column(cells.plan), fault)
    raise InputError(f"{cells.label}: {fault.stamp!r} {fault.problem}")


@contextmanager
def _opener(settings: ReadOptions, scratch: Path, gigabytes: float) -> Iterator[Opener]:
    with workspace(scratch, gigabytes) as (db, folder):
        yield Opener(db, folder, partial(recognise, chosen=settings.columns), settings.encoding)


def _time_column(plan: Plan) -> int:
    return int(FIELD.findall(plan.formulas["time"])[-1][0])


def _write(db: Database, plan: Plan, trips: str | None, unit: str, path: Path, rows: str) -> bool:
    """Write the sums of `rows`, and say whether they are a till's lines."""
    relation = db.sql(f"FROM {rows}" + f" LEFT JOIN {trips} USING (trip)" * bool(trips))
    types = dict(zip(relation.columns, map(str, relation.types), strict=True))
    till = "quantity" in types and ("revenue" in types or has_times_of_day(db, _time_column(plan)))
    unit = "week" if unit == "auto" and till else unit
    # Summing days early makes fewer cells. A cell keeps its first day, so weekly data lose nothing.
    if types["time"] == "DATE" and unit in PERIODS:
        stamp, period, gathered = "min(time)::TEXT", PERIODS[unit], "min(time) < max(time)"
    else:
        stamp, period, gathered = "time::TEXT", "time", "false"
    quantity = "quantity" if "quantity" in types else "1"
    if "price" in types:
        derived, negative = f"price * {quantity} AS revenue", "price < 0"
    else:
        derived, negative = "revenue / quantity AS price", "revenue < 0"
    cost = "REPLACE (if(cost > 0 AND isfinite(cost), cost, NULL) AS cost)" * ("cost" in types)
    texts = ", ".join(x for x in ("product", "store", *LABELS) if x in types)
    db.execute(f"""COPY (
        SELECT {texts}, CASE {"WHEN suspect THEN 1" * ("suspect" in types)}
            WHEN {negative} OR {quantity} < 0 THEN 2
            WHEN price > 0 AND isfinite(price * coalesce({quantity}, 1)) THEN 0
            ELSE 3 END::TINYINT AS fault,
            {stamp} AS stamp, {gathered} AS gathered, count(*) AS rows, {", ".join(sums([*types]))}
        FROM (SELECT * {cost}, {derived} FROM ({relation.sql_query()}))
        GROUP BY {texts}, fault, {period}
    ) TO {quoted(path)} (FORMAT parquet)""")
    return till


def _trips(
    opener: Opener, inputs: Sequence[Item], settings: ReadOptions, purchases: Table, plan: Plan
) -> tuple[str, Plan]:
    """Load Homescan's trips, which hold the date and store of each purchase."""
    db, columns = opener.db, {}
    db.execute("CREATE OR REPLACE TABLE trips (trip TEXT, time TEXT, store TEXT, chain TEXT)")

    def insert(rows: str) -> None:
        db.execute(f"INSERT INTO trips BY NAME FROM {rows}")

    for table in (table for item in inputs for table in opener.tables(item)):
        other = recognise(table.header, settings.columns)
        if other.layout == TRIPS:
            columns = other.columns
            wanted = {x: other.formulas.get(x, "NULL") for x in ("trip", "time", "store", "chain")}
            scan(db, table, wanted, settings.decimal, insert)
    if not columns:
        raise InputError(f"{purchases.label} has no dates. Give Homescan's trips file with it.")
    kept = ", ".join(f"min({x}) AS {x}" for x in ("time", "store", "chain") if x in columns)
    joined = Plan(plan.layout, plan.formulas, plan.columns | columns, "date")
    return f"(SELECT trip, {kept} FROM trips GROUP BY trip)", joined
