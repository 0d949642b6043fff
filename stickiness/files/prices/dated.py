"""All the files' cells as one view, in which each has its `day`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.layouts import KEYS, LABELS
from stickiness.files.prices.plan import Plan
from stickiness.files.prices.roles import FILE
from stickiness.files.prices.suggest import command
from stickiness.files.prices.sums import STRAY, UNSOLD, VALID, Cells, Inputs
from stickiness.files.sql import SAMPLE, Database, fetch, parquet
from stickiness.files.tables.dates import BadTime, read_times
from stickiness.files.tables.headers import listing
from stickiness.files.tables.table import Table
from stickiness.parameters import Parameters

MAX_STAMPS = 100_000  # different spellings of dates
MOST_CELLS = 1_000_000  # in the sample, should one series have very many
RARE = 0.01  # of the rows


class Dated:
    """Defines the view `dated`. Some vendors' rows leave a date, store or version to others."""

    def __init__(self, db: Database, summed: Sequence[Cells], inputs: Inputs) -> None:
        self.db, self.inputs, self.settings = db, inputs, inputs.settings
        self.parts, trips, versions = (
            [x for x in summed if x.plan.layout.serves == use] for use in ("", "trips", "versions")
        )
        plans = [part.plan for part in self.parts + trips]
        _check_alike(plans[: len(self.parts)], plans, self.settings)
        self.plan, more = plans[0], len(self.parts) - 1
        self.label = f"{self.plan.label} and {more} more" if more else self.plan.label
        self.columns = {x: names for plan in plans[::-1] for x, names in plan.columns.items()}
        self.keys = [key for key in KEYS if key in self.columns]
        self.kept = {name: column for plan in plans for name, column in plan.kept.items()}
        self.ignored = list(dict.fromkeys(name for plan in plans for name in plan.ignored))
        self.sells, self.is_log = "quantity" in self.columns, self.settings.observed == "changes"
        # In a log, a row with no price ends the last one.
        self.is_used_sql = f"fault IN ({VALID}, {UNSOLD})" if self.is_log else f"fault = {VALID}"

        cells = parquet(part.path for part in self.parts)
        if "time" not in self.plan.formulas:
            if not trips:
                raise InputError(f"{self.label} has no dates. Give Homescan's trips file with it.")
            once = f"""SELECT trip, min(time)::TEXT AS stamp, min(COLUMNS('store|chain'))
                FROM {parquet(part.path for part in trips)} GROUP BY trip"""
            cells = f"(FROM {cells} LEFT JOIN ({once}) USING (trip))"
        # A row with no product, such as a total, may have anything in the place of its date.
        query = f"""SELECT stamp, sum(rows)::BIGINT AS rows, min(file) AS file,
            bool_or({self.is_used_sql}) AS is_used FROM {cells}
            WHERE stamp IS NOT NULL AND trim(product, ' ' || chr(31)) != '' GROUP BY 1"""
        stamps = fetch(db, query).set_index("stamp")
        self.days = self._days(stamps["file"])  # each stamp's date or number
        dates = pd.DataFrame({"day": self.days, "is_far": _far_off(self.days, stamps["rows"])})
        db.register("dates", dates.rename_axis("stamp").reset_index())
        self.used = self.days[stamps["is_used"] & ~dates["is_far"]]

        changed = f"if(is_far AND fault = {VALID}, {STRAY}, fault) AS fault"
        changed += ", coalesce(store, '') AS store" if "store" in self.keys else ""
        cells = f"(SELECT * REPLACE ({changed}) FROM {cells} LEFT JOIN dates USING (stamp))"
        if versions and len(self.columns["product"]) == 1 and self.days.dtype.kind == "M":
            self.columns["product"] = [*self.columns["product"], "upc_ver_uc"]
            once = f"""SELECT ltrim(product, '0 ') upc, time::INT AS year, max(version) AS version
                FROM {parquet(part.path for part in versions)} GROUP BY ALL"""
            matched = f"LEFT JOIN ({once}) ON ltrim(product, '0 ') = upc AND year(day) = year"
            cells = f"""(SELECT cells.* REPLACE (concat(product, chr(31), version) AS product)
                FROM {cells} cells {matched})"""
        if any("replaced" in plan.formulas for plan in plans):
            # An item that cannot be compared with the last starts a series, named by its month.
            since = """max(if(replaced, strftime(day, '%Y-%m'), NULL))
                OVER (PARTITION BY trim(product), trim(store) ORDER BY day)"""
            cells = f"(SELECT * REPLACE (concat_ws(chr(31), store, {since}) AS store) FROM {cells})"
        db.execute(f"CREATE VIEW dated AS FROM {cells}")

    @cached_property
    def seen(self) -> pd.DataFrame:
        """Some whole series, day by day: the `low` and the highest `price`, and how many `rows`."""
        series = f"hash({', '.join(f'trim({key})' for key in self.keys)})"
        cells = f"dated WHERE fault = {VALID} AND day IS NOT NULL AND product IS NOT NULL"
        [(buckets,)] = self.db.sql(f"SELECT 1 + count(*) // {SAMPLE} FROM {cells}").fetchall()
        query = f"""SELECT {series} AS series, day, min(product) AS product, min(price_min) AS low,
            max(price_max) AS price, sum(rows)::BIGINT AS rows FROM {cells}
            AND {series} % {buckets} = (SELECT min({series} % {buckets}) FROM {cells})
            GROUP BY ALL ORDER BY ALL LIMIT {MOST_CELLS}"""
        return fetch(self.db, query)

    @cached_property
    def till(self) -> bool:
        """Whether the rows are a till's lines, by their columns or by coming several a day."""
        repeats = self.sells and self.seen["rows"].mean() > 1.1
        return bool(repeats) or any(part.plan.till for part in self.parts)

    def _days(self, files: pd.Series) -> pd.Series:
        """Read the stamps that index `files`, all together since one can settle another."""
        stamps, plan, frequency = files.index, self.plan, self.settings.frequency
        if len(stamps) > MAX_STAMPS:
            raise InputError(
                f"{self.label} has over {MAX_STAMPS:,} different values for its dates. "
                "Name the right column with --column date=NAME."
            )
        codes, name = stamps.str.strip(), self.columns["time"][-1]
        steps = {step: x.plan.label for x in self.parts if (step := x.plan.step or x.plan.unit)}
        if len(steps) > 1 and codes.str.fullmatch(r"(.*#)?\d{1,6}").any():
            counted = " and ".join(f"{label} counts {step}s" for step, label in steps.items())
            raise InputError(f"{counted}. Give them dates, or read them apart.")
        are_codes = len(codes) > 1 and codes.str.fullmatch(r"(19|20)\d\d(0\d|1[0-2])").all()
        if are_codes and not plan.step and name != FILE and codes.str[:4].nunique() == 1:
            raise InputError(
                f"{self.label}: {codes.min()} to {codes.max()} could be weeks or months. Say "
                f"which, with {command({'week': name})} or {command({'month': name})}."
            )
        # Where a column does not say what it counts within a year, `frequency` may.
        asked = frequency if stamps.str.contains("#").any() and frequency != "auto" else ""
        try:
            return read_times(stamps, plan.step or plan.unit or asked, self.settings.date_order)
        except BadTime as error:
            fault, label = error, files[error.stamp]

        def find_row(table: Table, plan: Plan) -> None:
            for column in plan.positions("time")[-1:] if table.label == label else []:
                table.locate(column, fault)

        self.inputs.each_table(next(x.item for x in self.parts if x.plan.label == label), find_row)
        raise InputError(f"{label}: {fault}")


def _far_off(days: pd.Series, rows: pd.Series) -> pd.Series:
    """Whether each stamp is among a few rows that lie years, and many steps, from the rest."""
    if days.dtype.kind != "M" or days.nunique() < 3:
        return pd.Series(False, days.index)
    counts = rows.groupby(days).sum()
    gaps = counts.index.diff().days[1:]
    is_wide = gaps > max(2 * 366, 10 * np.quantile(gaps, 0.5, method="lower"))
    together = counts.groupby(np.append(0, is_wide.cumsum())).transform("sum")
    is_rare = (together <= max(1, RARE * counts.sum())) & (together < together.max())
    return days.isin(counts.index[is_rare])


def _check_alike(priced: list[Plan], plans: list[Plan], settings: Parameters) -> None:
    """Refuse tables of prices that differ in their roles, or that lack the user's columns."""
    if not priced:
        raise InputError("These files hold no prices. Add the purchases file or movement file.")
    for role in "store", "quantity", "sale", "stated_regular":
        having = {role in plan.columns: plan for plan in priced if not plan.is_empty}
        if len(having) > 1:
            has, lacks = having[True], having[False]
            others = [name for name in lacks.ignored if name not in has.header]
            fix = "Add one, or read them apart" if role == "store" else f"Add {command({role: ''})}"
            if len(others) == 1:
                fix = f"If it is {others[0]!r} there, add {command({role: others[0]})}"
            raise InputError(f"{has.label} has a {role} column and {lacks.label} has none. {fix}.")
    # The user's name must be in some file, and in each one that has its stand-in too.
    lookups = {"product": settings.products, "store": settings.stores}
    elsewhere = [x for key in KEYS if lookups[key] for x in [key, *LABELS[key]]]
    for plan, role, name in ((x, *each) for x in priced for each in x.absent.items()):
        having_it = [{*x.header} for x in plans if role not in x.absent]
        stands_in = any(x & {*plan.columns.get(role, [])} for x in having_it)
        if stands_in or not (having_it or role in elsewhere):
            raise InputError(
                f"{plan.label}: there is no column {name!r} among {listing(plan.header)}."
            )
