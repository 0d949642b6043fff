"""The one pass over the input: each table becomes sums by product, store and date, on disk.

The sums merge in any order, so files and batches can be shared among threads and machines.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stickiness.errors import InputError, notice, unknown
from stickiness.files.prices.layouts import KEYS, SPELLINGS
from stickiness.files.prices.plan import Plan, UnnamedPrices, lengthened
from stickiness.files.prices.roles import FILE, Roles, key_parts
from stickiness.files.prices.steps import early_week_start
from stickiness.files.sources import Item
from stickiness.files.sql import GIGABYTES, fresh, quoted, workspace
from stickiness.files.tables.formats import Opener
from stickiness.files.tables.headers import NoHeader
from stickiness.files.tables.table import Table
from stickiness.panel.series import DESCRIPTIONS, MONEY, PANEL_COLUMNS
from stickiness.parameters import Parameters

SUMMARY_RATIO = 4  # a sheet with so many times fewer rows than another may only sum it up
HUGE = "1e100"
SCALE = "1e8"  # sums are in whole numbers of its inverse
ROUNDER = "6755399441055744e0"  # 1.5 × 2⁵². Doubles this large are whole, and adding is quick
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
    STRAY: "stray dates",
}


class Cells(NamedTuple):
    """The sums of one table; or the rows of one that serves others, such as Homescan's trips."""

    path: Path
    item: int  # which input they came from
    plan: Plan
    week_start: int | None  # the weekday on which days are already summed into weeks


@dataclass(frozen=True)
class Inputs:
    """The files and frames to be read, how, and with what room on disk and in memory."""

    items: Sequence[Item]
    settings: Parameters
    scratch: Path
    gigabytes: float = GIGABYTES

    def __post_init__(self) -> None:
        for ours, theirs in self.settings.columns.items():
            if ours not in (known := [*SPELLINGS, "date"]):
                raise unknown("column", ours, known)
            if len(key_parts(theirs)) > 1 and ours not in KEYS:
                raise InputError(f"Only product and store may have several columns, not {ours}.")
        if taken := [name for name in self.settings.keep if name in PANEL_COLUMNS]:
            raise InputError(f"keep cannot take {taken[0]!r}, a column of ours. Rename it.")

    def summarise(self, number: int) -> list[Cells]:
        """Sum the tables in one of the items."""

        def sum_table(table: Table, plan: Plan) -> Cells:
            task = partial(write, table, plan, fresh(self.scratch))
            return table.scan(plan.formulas, task, self.settings.decimal, self.settings.unreadable)

        def write(table: Table, plan: Plan, path: Path, rows: str) -> Cells:
            start = None
            if not plan.layout.serves:
                rows = valued(rows, plan)
                valid = f"(FROM {rows} WHERE fault = {VALID})"
                start = early_week_start(table.db, valid, self.settings) if plan.till else None
                rows = _sums(rows, plan, start)
            table.db.execute(f"""SET preserve_insertion_order = false;
                COPY (FROM {rows}) TO {quoted(path)} (FORMAT parquet);
                RESET preserve_insertion_order""")
            return Cells(path, number, plan, start)

        found = self.each_table(number, sum_table)
        # Beside tables with dates of their own, one that has a date only in its name is a list.
        dated = [x for x in found if x.plan.columns.get("time") != [FILE]] or found
        for label in (x.plan.label for x in found if x not in dated):
            notice(f"{label} is left out: unlike the others, it has no column of dates.")
        return dated

    def each_table[T](self, number: int, task: Callable[[Table, Plan], T]) -> list[T]:
        """Do a task on each table of prices in one item. Other sheets and members are notes.

        One that has the values of prices is refused, unless it is a far shorter summary.
        """
        item, settings, label = self.items[number], self.settings, ""
        if isinstance(item, Path):  # its name, with its folders if another file has that name too
            alike = [x.parent for x in self.items if isinstance(x, Path) and x.name == item.name]
            label = item.relative_to(os.path.commonpath(alike)).as_posix()
        results, misfits = [], []
        shapes = []  # of each table that is read: its names, and how many top rows it has
        with workspace(self.scratch, self.gigabytes) as (db, folder):
            for opened in Opener(db, folder, self._lacks, settings.encoding).tables(item, label):
                table = lengthened(opened, settings)
                try:
                    plan = Plan(table, settings, is_wide=table is not opened)
                except NoHeader as fault:
                    misfits.append((table, fault))
                    continue
                shapes += [] if plan.layout.serves else [(set(table.header), len(table.top))]
                results.append(task(table, plan))
        for table, misfit in (each for each in misfits if isinstance(each[1], UnnamedPrices)):
            is_alike_or_long = (
                len(names & {*table.header}) > len(names) / 2
                or len(table.top) > rows / SUMMARY_RATIO
                for names, rows in shapes
            )
            if any(is_alike_or_long) or not results:
                raise misfit
            notice(f"{table.label} is left out: it is short, and its columns have other names.")
        if misfits and not results:
            raise max(misfits, key=lambda misfit: len(misfit[0].header))[1]
        return results

    def _lacks(self, header: list[str]) -> int:
        return len(Roles(header, "", self.settings).missing())


def valued(rows: str, plan: Plan) -> str:
    """The rows with a `price`, a `revenue` and a `fault`. In DuckDB, NaN is above every number."""
    columns = plan.formulas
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
    # The commonest case comes early, so that most rows meet no other test, and no division.
    usual = "price" if "price" in columns else "revenue"
    return f"""(SELECT *, CASE WHEN {suspect} THEN {SUSPECT}::TINYINT
        WHEN {unreadable} THEN {UNREADABLE}::TINYINT
        WHEN {usual} > 0 AND {quantity} > 0 AND {usual} + {quantity} < {HUGE} THEN {VALID}::TINYINT
        WHEN {usual} < 0 OR revenue < 0 OR {quantity} < 0 THEN {RETURNED}::TINYINT
        WHEN {usual == "price"} AND price > 0 AND price < {HUGE} AND coalesce({quantity}, 0) = 0
            THEN {VALID}::TINYINT
        WHEN {plan.has_blanks} OR coalesce({quantity}, 0) = 0 THEN {UNSOLD}::TINYINT
        ELSE {UNPRICED}::TINYINT END AS fault FROM {rows})"""


def _sums(rows: str, plan: Plan, start: int | None) -> str:
    """Each cell's `_min`, `_max`, `_total` and `_weight` of money; by week, from day `start`."""

    def exact(term: str) -> str:  # in whole numbers, so it is the same in any order
        return f"sum({term} * {SCALE} + {ROUNDER} - {ROUNDER})"

    columns = plan.formulas
    weight, total = (
        exact(x) if "quantity" in columns else "NULL::DOUBLE" for x in ("quantity", "revenue")
    )
    period, stamp = ("time", "time::TEXT AS stamp") if "time" in columns else ("trip", "trip")
    low, high = "min(price)", "max(price)"
    if start is not None:
        origin = f"(DATE '0001-01-04' + {start})"  # whole weeks before 1970, so // rounds down
        period = f"((time - {origin}) // 7)"
        stamp = f"({origin} + 7 * {period}::INT)::TEXT AS stamp"
        # Extremes are slow. The mean shows as well as the least whether prices differ, and even
        # that is not asked of takings that the user sums over sellers.
        mean = f"{total} / nullif({weight}, 0)"
        high = mean if "price" not in columns and plan.named.get("store") == "" else high
        low = f"if({mean} < {high} * (1 - 1e-7), {mean}, {high})"
    terms = [f"{low} price_min, {high} price_max, {total} price_total, {weight} price_weight"]
    weight = "quantity" if "quantity" in columns else "1"
    for x in columns:
        if x in MONEY[1:]:
            terms.append(f"min({x}) {x}_min, max({x}) {x}_max")
            terms.append(f"{exact(f'{x} * {weight}')} {x}_total")
            terms.append(f"{exact(f'if({x} IS NULL, NULL, {weight})')} {x}_weight")
        elif x in ("sale", "measure", *plan.kept.values()):
            terms.append(f"max({x}) {x}")
    apart = ", ".join(x for x in columns if x in (*DESCRIPTIONS, "second", "replaced"))
    return f"""(SELECT {apart}, fault, {stamp}, {quoted(plan.label)} AS file, count(*) AS rows,
        {", ".join(terms)} FROM {rows} GROUP BY {apart}, fault, {period})"""
