"""All the files' cells as one view, in which each has its `day`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.strays import far_off
from stickiness.files.prices.roles.choose import key_parts
from stickiness.files.prices.roles.headings import FILE
from stickiness.files.prices.roles.layouts import KEYS, LABELS, VERSIONS
from stickiness.files.prices.roles.suggest import command
from stickiness.files.prices.sums.cells import Cells, locate
from stickiness.files.prices.sums.faults import STRAY, VALID
from stickiness.files.prices.sums.nielsen import with_versions
from stickiness.files.sources import Item
from stickiness.files.sql import Database, parquet
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.files.tables.headers import listing, position
from stickiness.parameters import Parameters

MAX_STAMPS = 100_000  # different spellings of dates


@dataclass(frozen=True)
class Dated:
    """What stands behind the view `dated`, and behind `judged`, which may find more strays."""

    parts: list[Cells]
    columns: dict[str, list[str]]  # ours → theirs
    days: pd.Series  # each stamp's date or number

    @property
    def keys(self) -> list[str]:
        return [key for key in KEYS if key in self.columns]

    @property
    def label(self) -> str:
        """The input, as messages call it."""
        first, *others = self.parts
        return f"{first.label} and {len(others)} more" if others else first.label

    @property
    def kept(self) -> dict[str, str]:
        return {name: column for part in self.parts for name, column in part.plan.kept.items()}

    @property
    def ignored(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.plan.ignored))


def date_cells(
    db: Database, summed: Sequence[Cells], inputs: Sequence[Item], settings: Parameters
) -> Dated:
    """Read the stamps, all together since one can settle another, and define the views."""
    parts = [part for part in summed if part.plan.layout.name != VERSIONS]
    _check_alike(parts)
    _check_named(parts, settings)
    columns = {ours: names for part in parts[::-1] for ours, names in part.plan.columns.items()}
    rows = pd.concat(pd.Series(part.stamps, dtype=int) for part in parts).groupby(level=0).sum()
    days = _days(list(rows.index), parts, inputs, settings)
    dates = pd.DataFrame({"day": days, "is_far": far_off(days, rows)})
    db.register("dates", dates.rename_axis("stamp").reset_index())

    changed = [f"if(is_far AND fault = {VALID}, {STRAY}, fault) AS fault"]
    if "store" in columns:
        changed.append("coalesce(store, '') AS store")
    cells = parquet(part.path for part in parts)
    dated = f"(SELECT * REPLACE ({', '.join(changed)}) FROM {cells} LEFT JOIN dates USING (stamp))"
    versions = [part.path for part in summed if part.plan.layout.name == VERSIONS]
    if versions and len(columns["product"]) == 1 and days.dtype.kind == "M":
        dated = with_versions(dated, versions)
        columns["product"] = [*columns["product"], "upc_ver_uc"]
    if any("replaced" in part.plan.formulas for part in parts):
        dated = _with_replacements(dated)
    db.execute(f"CREATE VIEW dated AS FROM {dated}; CREATE VIEW judged AS FROM dated")
    return Dated(parts, columns, days)


def _with_replacements(dated: str) -> str:
    """An item that cannot be compared with the last starts a series: its store gains the month."""
    since = """max(if(replaced, strftime(day, '%Y-%m'), NULL))
        OVER (PARTITION BY trim(product), trim(store) ORDER BY day)"""
    return f"(SELECT * REPLACE (concat_ws(chr(31), store, {since}) AS store) FROM {dated})"


def _days(
    stamps: list[str], parts: Sequence[Cells], inputs: Sequence[Item], settings: Parameters
) -> pd.Series:
    if len(stamps) > MAX_STAMPS:
        raise InputError(
            f"{parts[0].label} has over {MAX_STAMPS:,} different values for its dates. "
            "Name the right column with --column date=NAME."
        )
    plan = parts[0].plan
    codes = pd.Series(stamps, dtype="str").str.strip()
    are_codes = len(codes) > 1 and codes.str.fullmatch(r"(19|20)\d\d(0\d|1[0-2])").all()
    is_unclear = not plan.clock and plan.columns["time"] != [FILE]
    if are_codes and is_unclear and codes.str[:4].nunique() == 1:
        name = plan.columns["time"][-1]
        raise InputError(
            f"{parts[0].label}: {min(stamps)} to {max(stamps)} could be weeks or months. Say "
            f"which, with {command({'week': name})} or {command({'month': name})}."
        )
    # Where a column does not say what it counts within a year, `frequency` may.
    has_year = any("#" in stamp for stamp in stamps)
    asked = settings.frequency if has_year and settings.frequency != "auto" else ""
    try:
        return read_times(stamps, plan.clock or plan.unit or asked, settings.date_order)
    except BadTime as fault:
        part = next(part for part in parts if fault.stamp in part.stamps)
        locate(fault, part, inputs, settings)


def _check_alike(parts: Sequence[Cells]) -> None:
    if not parts:
        raise InputError("These files hold no prices. Add the purchases file or movement file.")
    for role in "store", "quantity", "sale", "stated_regular":
        having = {role in part.plan.columns: part for part in parts if part.stamps}
        if len(having) > 1:
            has, lacks = having[True], having[False]
            others = [name for name in lacks.plan.ignored if name not in has.plan.header]
            remedy = (
                "Add one, or read them apart" if role == "store" else f"Add {command({role: ''})}"
            )
            if len(others) == 1:
                remedy = f"If it is {others[0]!r} there, add {command({role: others[0]})}"
            raise InputError(
                f"{has.label} has a {role} column and {lacks.label} has none. {remedy}."
            )


def _check_named(parts: Sequence[Cells], settings: Parameters) -> None:
    """The user's name must be in some file, and in each one that has its stand-in too."""
    lookups = {"product": settings.products, "store": settings.stores}
    elsewhere = [x for key in KEYS if lookups[key] for x in [key, *LABELS[key]]]
    for role, theirs in settings.columns.items():
        having, lacking = [], []
        for part in parts:
            # Homescan's purchases take some columns from its trips.
            known = {*part.plan.header, *part.plan.ignored}.union(*part.plan.columns.values())
            names = key_parts(theirs, part.plan.header if role in KEYS else None)
            if absent := [x for x in names if position(list(known), [x]) is None]:
                lacking.append((part, absent))
            else:
                having.append(part)
        for part, absent in lacking:
            stand_ins = {*part.plan.columns.get("time" if role == "date" else role, [])}
            is_other = any(stand_ins & {*each.plan.header} for each in having)
            if is_other or not (having or role in elsewhere):
                raise InputError(
                    f"{part.label}: there is no column {absent[0]!r}. "
                    f"The columns are {listing(part.plan.header)}."
                )
