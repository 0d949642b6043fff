"""All the files' cells as one view, in which each has its `day`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.layouts import KEYS, VERSIONS
from stickiness.files.prices.summing.cells import Cells, locate
from stickiness.files.prices.summing.faults import STRAY, VALID
from stickiness.files.prices.summing.nielsen import with_versions
from stickiness.files.prices.times.strays import far_off
from stickiness.files.sources import Item
from stickiness.files.sql import Database, parquet
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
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
    parts = [part for part in summed if part.plan.layout != VERSIONS]
    _check_alike(parts)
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
    versions = [part.path for part in summed if part.plan.layout == VERSIONS]
    if versions and len(columns["product"]) == 1 and days.dtype.kind == "M":
        dated = with_versions(dated, versions)
        columns["product"] = [*columns["product"], "upc_ver_uc"]
    db.execute(f"CREATE VIEW dated AS FROM {dated}; CREATE VIEW judged AS FROM dated")
    return Dated(parts, columns, days)


def _days(
    stamps: list[str], parts: Sequence[Cells], inputs: Sequence[Item], settings: Parameters
) -> pd.Series:
    if len(stamps) > MAX_STAMPS:
        raise InputError(
            f"{parts[0].label} has over {MAX_STAMPS:,} different values for its dates. "
            "Name the right column with --column date=NAME."
        )
    plan = parts[0].plan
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
    for column in "store", "quantity":
        having = {column in part.plan.columns: part.label for part in parts if part.stamps}
        if len(having) > 1:
            raise InputError(
                f"{having[True]} has a {column} column and {having[False]} has none. "
                f"Give it one name in all files, or ignore it with --column {column}=."
            )
