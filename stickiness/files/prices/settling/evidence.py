"""Look closely at a sample of series: what calendar they show, and whether each is really one."""

from collections.abc import Collection

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.columns.choose import FILE
from stickiness.files.prices.settling.dated import Dated
from stickiness.files.prices.settling.mixtures import refuse_mixtures
from stickiness.files.prices.summing.faults import VALID
from stickiness.files.prices.times.schedule import Evidence
from stickiness.files.sql import Database, fetch, some_series

MOST_CELLS = 1_000_000  # should one series have very many
REPEATS = 1.1  # rows a series and day, above which they are a till's lines


def examine(db: Database, dated: Dated, ignore: Collection[str]) -> Evidence:
    """The evidence for the calendar, unless a column that we do not `ignore` splits the series."""
    watched = {name: x for part in dated.parts for name, x in part.plan.watched.items()}
    for label in "chain", "name", "category":
        watched |= dict.fromkeys(dated.columns.get(label, []), label)
    watched = {name: x for name, x in (watched | {FILE: FILE}).items() if name not in ignore}
    cells = _sample(db, dated.keys, set(watched.values()))
    refuse_mixtures(cells, watched, dated.columns, dated.label)

    days = cells.groupby(["series", "day"], as_index=False)
    seen = days.agg(price=("high", "max"), rows=("rows", "sum"))
    sells, repeats = "quantity" in dated.columns, seen["rows"].mean() > REPEATS
    return Evidence(
        seen=seen,
        label=dated.label,
        clock=dated.parts[0].plan.clock,
        unit=dated.parts[0].plan.unit,
        till=any(part.plan.till for part in dated.parts) or (sells and repeats),
        explained=bool(dated.ignored),
        sells=sells,
        gathered_from=_gathered_from(dated),
    )


def _sample(db: Database, keys: list[str], watched: Collection[str]) -> pd.DataFrame:
    series = f"hash({', '.join(f'trim({key})' for key in keys)}) AS series"
    valid = f"fault = {VALID} AND day IS NOT NULL AND product IS NOT NULL"
    sample = some_series(db, f"(SELECT {series}, * FROM dated WHERE {valid})")
    apart = ", ".join(["series", "day", *(f"hash({x}) AS {x}" for x in sorted(watched))])
    totals = "min(price_min) AS low, max(price_max) AS high, sum(rows)::BIGINT AS rows"
    query = f"SELECT {apart}, {totals} FROM {sample} GROUP BY ALL ORDER BY ALL LIMIT {MOST_CELLS}"
    return fetch(db, query)


def _gathered_from(dated: Dated) -> int | None:
    starts = {x.gathered_from: x.label for x in dated.parts if x.gathered_from is not None}
    if len(starts) > 1:
        files = " and ".join(list(starts.values())[:2])
        raise InputError(f"{files} change their prices on different weekdays. Set week_start.")
    return next(iter(starts), None)
