"""NielsenIQ keeps two things apart from its prices: Homescan's trips, and products' versions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from stickiness.errors import InputError
from stickiness.files.prices.roles.layouts import TRIPS
from stickiness.files.prices.roles.plan import Plan
from stickiness.files.sql import Database, parquet, quoted
from stickiness.files.tables.formats import Table
from stickiness.files.tables.scan import scan

OF_A_TRIP = ["time", "store", "chain"]


class Trips:
    """Homescan's trips, which hold the date and store of each purchase."""

    def __init__(self, db: Database, tables: Iterable[tuple[Table, Plan]], decimal: str) -> None:
        self.db, self.tables, self.decimal = db, tables, decimal

    def date(self, purchases: Table, plan: Plan) -> Plan:
        """The purchases' plan, once they can be joined to the table `trips`."""
        if self._plan is None:
            raise InputError(f"{purchases.label} has no dates. Give Homescan's trips file with it.")
        added = {x: self._plan.columns[x] for x in OF_A_TRIP if x in self._plan.columns}
        return replace(
            plan, columns=plan.columns | added, ignored=plan.ignored + self._plan.ignored
        )

    @cached_property
    def _plan(self) -> Plan | None:
        db, last = self.db, None
        db.execute("CREATE TABLE listed (trip TEXT, time TEXT, store TEXT, chain TEXT)")

        def insert(rows: str) -> None:
            db.execute(f"INSERT INTO listed BY NAME FROM {rows}")

        for table, plan in self.tables:
            if plan.layout.name == TRIPS:
                last = plan
                wanted = {x: plan.formulas.get(x, "NULL") for x in ["trip", *OF_A_TRIP]}
                scan(db, table, wanted, self.decimal, insert)
        if last:
            kept = ", ".join(f"min({x}) AS {x}" for x in OF_A_TRIP if x in last.columns)
            db.execute(f"CREATE TABLE trips AS SELECT trip, {kept} FROM listed GROUP BY trip")
        return last


def write_versions(db: Database, table: Table, plan: Plan, path: Path) -> None:
    """Write the version that each UPC had in each year."""

    def write(rows: str) -> None:
        columns = "ltrim(product, '0 ') AS upc, time::INT AS year, version"
        db.execute(f"COPY (SELECT {columns} FROM {rows}) TO {quoted(path)} (FORMAT parquet)")

    scan(db, table, {x: plan.formulas[x] for x in ("product", "time", "version")}, "auto", write)


def with_versions(dated: str, paths: Iterable[Path]) -> str:
    """Dated cells whose product is a UPC and its version in that year."""
    versions = f"SELECT upc, year, max(version) AS version FROM {parquet(paths)} GROUP BY ALL"
    return f"""(SELECT cells.* REPLACE (concat(product, chr(31), version) AS product)
        FROM {dated} cells LEFT JOIN ({versions})
        ON ltrim(product, '0 ') = upc AND year(day) = year)"""
