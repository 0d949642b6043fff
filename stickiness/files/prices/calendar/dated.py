"""All the files' cells as one view, in which each has its `day`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.roles.choose import key_parts
from stickiness.files.prices.roles.headings import FILE
from stickiness.files.prices.roles.layouts import KEYS, LABELS
from stickiness.files.prices.roles.suggest import command
from stickiness.files.prices.sums import vendors
from stickiness.files.prices.sums.cells import STRAY, UNSOLD, VALID, Cells, locate
from stickiness.files.prices.sums.inputs import Inputs
from stickiness.files.sql import Database, fetch, parquet, some_series
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.files.tables.headers import listing, position
from stickiness.parameters import Parameters

MAX_STAMPS = 100_000  # different spellings of dates
MOST_CELLS = 1_000_000  # in the sample, should one series have very many
RARE = 0.01  # of the rows


class Dated:
    """Defines the view `dated`, and `judged`, in which the calendar may find more strays."""

    def __init__(self, db: Database, summed: Sequence[Cells], inputs: Inputs) -> None:
        self.db, self.inputs, self.settings = db, inputs, inputs.settings
        self.parts = [part for part in summed if not part.plan.layout.serves]
        trips = [part for part in summed if part.plan.layout.serves == "trips"]
        versions = [part for part in summed if part.plan.layout.serves == "versions"]
        _check_alike(self.parts)
        _check_named(self.parts, trips, self.settings)
        first, *others = self.parts
        self.label = f"{first.label} and {len(others)} more" if others else first.label
        self.plan, plans = first.plan, [part.plan for part in self.parts + trips]
        self.columns = {x: names for plan in plans[::-1] for x, names in plan.columns.items()}
        self.keys = [key for key in KEYS if key in self.columns]
        self.kept = {name: column for plan in plans for name, column in plan.kept.items()}
        self.ignored = list(dict.fromkeys(name for plan in plans for name in plan.ignored))
        self.sells = "quantity" in self.columns
        self.is_log = self.settings.observed == "changes"
        # In a log, a row with no price ends the last one.
        self.counts = f"fault IN ({VALID}, {UNSOLD})" if self.is_log else f"fault = {VALID}"

        cells = parquet(part.path for part in self.parts)
        if "time" not in first.plan.formulas:
            cells = vendors.with_trips(cells, trips, self.label)
        # A row with no product, such as a total, may have anything in the place of its date.
        query = f"""SELECT stamp, sum(rows)::BIGINT AS rows, min(file) AS file,
            bool_or({self.counts}) AS is_used FROM {cells}
            WHERE stamp IS NOT NULL AND trim(product, ' ' || chr(31)) != '' GROUP BY 1"""
        self.stamps = fetch(db, query).set_index("stamp")
        self.days = self._days()  # each stamp's date or number
        dates = pd.DataFrame({"day": self.days, "is_far": _far_off(self.days, self.stamps["rows"])})
        db.register("dates", dates.rename_axis("stamp").reset_index())
        self.used = self.days[self.stamps["is_used"] & ~dates["is_far"]]

        changed = f"if(is_far AND fault = {VALID}, {STRAY}, fault) AS fault"
        changed += ", coalesce(store, '') AS store" if "store" in self.keys else ""
        cells = f"(SELECT * REPLACE ({changed}) FROM {cells} LEFT JOIN dates USING (stamp))"
        if versions and len(self.columns["product"]) == 1 and self.days.dtype.kind == "M":
            cells = vendors.with_versions(cells, versions)
            self.columns["product"] = [*self.columns["product"], "upc_ver_uc"]
        if any("replaced" in plan.formulas for plan in plans):
            cells = vendors.with_replacements(cells)
        db.execute(f"CREATE VIEW dated AS FROM {cells}; CREATE VIEW judged AS FROM dated")

    @cached_property
    def seen(self) -> pd.DataFrame:
        """Some whole series, day by day: the `low` and the highest `price`, and how many `rows`."""
        series = f"hash({', '.join(f'trim({key})' for key in self.keys)}) AS series"
        valid = f"fault = {VALID} AND day IS NOT NULL AND product IS NOT NULL"
        sample = some_series(self.db, f"(SELECT {series}, * FROM dated WHERE {valid})")
        query = f"""SELECT series, day, min(product) AS product, min(price_min) AS low,
            max(price_max) AS price, sum(rows)::BIGINT AS rows
            FROM {sample} GROUP BY ALL ORDER BY ALL LIMIT {MOST_CELLS}"""
        return fetch(self.db, query)

    @cached_property
    def till(self) -> bool:
        """Whether the rows are a till's lines, by their columns or by coming several a day."""
        repeats = self.sells and self.seen["rows"].mean() > 1.1
        return bool(repeats) or any(part.plan.till for part in self.parts)

    def _days(self) -> pd.Series:
        """Read the stamps, all together since one can settle another."""
        stamps, plan, frequency = self.stamps.index, self.plan, self.settings.frequency
        if len(stamps) > MAX_STAMPS:
            raise InputError(
                f"{self.label} has over {MAX_STAMPS:,} different values for its dates. "
                "Name the right column with --column date=NAME."
            )
        codes, names = stamps.str.strip(), self.columns["time"]
        are_codes = len(codes) > 1 and codes.str.fullmatch(r"(19|20)\d\d(0\d|1[0-2])").all()
        if are_codes and not plan.clock and names != [FILE] and codes.str[:4].nunique() == 1:
            raise InputError(
                f"{self.label}: {codes.min()} to {codes.max()} could be weeks or months. Say "
                f"which, with {command({'week': names[-1]})} or {command({'month': names[-1]})}."
            )
        # Where a column does not say what it counts within a year, `frequency` may.
        asked = frequency if stamps.str.contains("#").any() and frequency != "auto" else ""
        try:
            return read_times(stamps, plan.clock or plan.unit or asked, self.settings.date_order)
        except BadTime as fault:
            file = self.stamps["file"][fault.stamp]
            locate(fault, next(x for x in self.parts if x.label == file), self.inputs)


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


def _check_alike(parts: Sequence[Cells]) -> None:
    if not parts:
        raise InputError("These files hold no prices. Add the purchases file or movement file.")
    for role in "store", "quantity", "sale", "stated_regular":
        having = {role in part.plan.columns: part for part in parts if not part.plan.is_empty}
        if len(having) > 1:
            has, lacks = having[True], having[False]
            others = [name for name in lacks.plan.ignored if name not in has.plan.header]
            fix = "Add one, or read them apart" if role == "store" else f"Add {command({role: ''})}"
            if len(others) == 1:
                fix = f"If it is {others[0]!r} there, add {command({role: others[0]})}"
            raise InputError(f"{has.label} has a {role} column and {lacks.label} has none. {fix}.")


def _check_named(parts: Sequence[Cells], trips: Sequence[Cells], settings: Parameters) -> None:
    """The user's name must be in some file, and in each one that has its stand-in too."""
    lookups = {"product": settings.products, "store": settings.stores}
    elsewhere = [x for key in KEYS if lookups[key] for x in [key, *LABELS[key]]]
    for role, theirs in settings.columns.items():
        having = [x.plan.header for x in [*parts, *trips] if role in x.plan.as_named]
        for part in (x for x in parts if role not in x.plan.as_named):
            stand_ins = {*part.plan.columns.get("time" if role == "date" else role, [])}
            if any(stand_ins & {*x} for x in having) or not (having or role in elsewhere):
                header = part.plan.header
                names = key_parts(theirs, header if role in KEYS else None)
                absent = next((x for x in names if position(header, [x]) is None), theirs)
                raise InputError(
                    f"{part.label}: there is no column {absent!r} among {listing(header)}."
                )
