"""Count every cell by its series and its fault, for the list of series and for the ledger."""

from collections.abc import Sequence

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.dated import Dated
from stickiness.files.prices.series.lookups import UNKNOWN
from stickiness.files.prices.sums import cells
from stickiness.files.prices.sums.cells import REASONS, STRAY, UNDATED, UNNAMED, UNSOLD, VALID
from stickiness.files.sql import Database, fetch
from stickiness.files.tables.spellings import BETWEEN, TOTAL, code, key
from stickiness.panel.accounts import Entry

SERIES_PER_GIGABYTE = 1_000_000
MOST_NAMED = 5  # dates in a line of the ledger


def tally(dated: Dated) -> list[Entry]:
    """From the view `judged`, make `written` (by keys as written), `tally` and the ledger."""
    db, keys = dated.db, dated.keys
    columns = db.sql("FROM judged").columns
    labels = [x for x in ("name", "category", "chain") if x in columns]
    # Cleaning text is slow, so it is done once for each way that a series is written.
    clean = [f"{x} AS written_{x}" for x in keys] + [f"{key('product')} AS product"]
    clean += [f"{code(x)} AS {x}" for x in labels]
    if "store" in keys:
        clean.append(f"coalesce({key('store')}, '{UNKNOWN}') AS store")
    units, money = ("price_weight", "price_total") if "price_weight" in columns else ("NULL",) * 2
    db.execute(f"""CREATE OR REPLACE TABLE written AS
        SELECT {", ".join(clean)}, fault, rows, prices, low, high, units, money FROM (
            SELECT {", ".join([*keys, *labels])}, if(day IS NULL, {UNDATED}, fault) AS fault,
                sum(rows) AS rows, count(*) AS prices, min(price_min) AS low,
                max(price_max) AS high, sum({units}) AS units, sum({money}) AS money
            FROM judged GROUP BY ALL)""")
    noted = [entry for name in keys for entry in _restore_zeros(db, name, keys)]
    for name in keys:
        _mark_totals(db, name)
    db.execute(f"""CREATE OR REPLACE TABLE tally AS SELECT {", ".join(keys)},
        if(product IS NULL, {UNNAMED}, fault) AS fault, sum(rows)::BIGINT AS rows,
        sum(prices)::BIGINT AS prices, min(low) AS low, max(high) AS high,
        {", ".join(f"min({x}) AS {x}" for x in labels)} FROM written GROUP BY ALL""")
    return _first_entries(dated) + noted


def drop_extra_days(dated: Dated) -> list[Entry]:
    """`tally`, once a row off the usual day is a stray if its series has another date in that step.

    Other rows off that day, as after a holiday, stay.
    """
    db, on = dated.db, ", ".join(dated.keys)
    db.execute(f"""CREATE TABLE astray AS SELECT {on}, stamp, day, rows,
            min(day) OVER step < max(day) OVER step AS crowded
        FROM dated JOIN periods USING (stamp)
        WHERE fault = {VALID} AND time IN (SELECT time FROM periods WHERE is_astray)
        WINDOW step AS (PARTITION BY {on}, time) QUALIFY is_astray""")
    db.execute(f"""CREATE OR REPLACE VIEW judged AS
        SELECT dated.* REPLACE (if(crowded AND fault = {VALID}, {STRAY}, fault) AS fault) FROM dated
        LEFT JOIN (SELECT DISTINCT {on}, stamp, crowded FROM astray) USING ({on}, stamp)""")
    return tally(dated) + _dates(db, "astray WHERE NOT crowded", "noted", "dates off the usual day")


def _dates(db: Database, cells: str, step: str, reason: str) -> list[Entry]:
    """An entry for these cells, if there are any, that names their dates."""
    [(rows, days)] = db.sql(f"SELECT sum(rows), list(DISTINCT day) FROM {cells}").fetchall()
    if not rows:
        return []
    named = ", ".join(f"{day:%Y-%m-%d}" for day in sorted(days)[:MOST_NAMED])
    more = f" and {len(days) - MOST_NAMED:,} more" if len(days) > MOST_NAMED else ""
    return [[step, f"{reason} ({named}{more})", rows, 0]]


def by_source(dated: Dated) -> pd.DataFrame:
    """The `rows` with each `fault`, by `file` and then by `store`. Expected losses are left out."""
    store = "store" if "store" in dated.keys else "NULL::TEXT"
    query = f"""SELECT file, store, fault, sum(rows)::BIGINT AS rows FROM (
            SELECT file, {store} AS store, rows, CASE
                WHEN day IS NOT NULL AND product != '' THEN fault
                WHEN fault != {VALID} THEN {UNSOLD}
                WHEN product != '' THEN {UNDATED} ELSE {UNNAMED} END AS fault FROM dated)
        WHERE fault NOT IN ({cells.SUSPECT}, {UNSOLD})
        GROUP BY GROUPING SETS ((file, fault), (store, fault))"""
    counts = fetch(dated.db, query)
    stores = counts["store"].astype("str").str.strip().str.replace(chr(31), BETWEEN)
    return counts.assign(store=stores.mask(stores.str.fullmatch(f"{TOTAL}:?|")))


def _restore_zeros(db: Database, name: str, keys: Sequence[str]) -> list[Entry]:
    """Codes that differ only in leading zeros are one, unless they are seen side by side."""
    db.execute(f"""CREATE OR REPLACE TABLE twins AS
        SELECT ltrim({name}, '0') AS bare, max_by({name}, len({name})) AS whole FROM written
        WHERE regexp_full_match({name}, '\\d+') GROUP BY 1 HAVING count(DISTINCT {name}) > 1""")
    if not db.sql("FROM twins LIMIT 1").fetchall():
        return []
    others = ", ".join(["day", *(x for x in keys if x != name)])
    db.execute(f"""DELETE FROM twins WHERE bare IN (SELECT ltrim(trim({name}), '0') FROM judged
        GROUP BY 1, {others} HAVING count(DISTINCT trim({name})) > 1)""")
    short = f"twins WHERE ltrim({name}, '0') = bare AND {name} != whole"
    [(rows,)] = db.sql(f"SELECT coalesce(sum(rows), 0) FROM written, {short}").fetchall()
    db.execute(f"UPDATE written SET {name} = whole FROM {short}")
    return [["noted", f"{name} codes given back their leading zeros", rows, 0]]


def _mark_totals(db: Database, name: str) -> None:
    """A total sells as much as all the rest, or is a product so called that none outsells."""
    is_sum = " AND ".join(f"abs(2 * {x} / sum({x}) OVER () - 1) < 1e-4" for x in ("units", "money"))
    is_called = f"{name == 'product'} AND regexp_full_match({name}, '{TOTAL}:?')"
    db.execute(f"""UPDATE written SET fault = {cells.TOTALS} WHERE fault = {VALID} AND {name} IN (
        SELECT {name} FROM (SELECT {name}, sum(units) AS units, sum(money) AS money FROM written
            WHERE fault = {VALID} AND product IS NOT NULL GROUP BY 1)
        QUALIFY count(*) OVER () > 2 AND (({is_sum})
            OR ({is_called} AND coalesce(units >= max(units) OVER (), true))))""")


def _first_entries(dated: Dated) -> list[Entry]:
    """The ledger so far, if there are neither too few series nor too many."""
    db, label, on = dated.db, dated.label, ", ".join(dated.keys)
    rows = dict(db.sql("SELECT fault, sum(rows) FROM tally GROUP BY 1 ORDER BY 1").fetchall())
    each = f"SELECT min(fault) AS best FROM tally WHERE product IS NOT NULL GROUP BY {on}"
    [(read, valid)] = db.sql(f"SELECT count(*), count_if(best = {VALID}) FROM ({each})").fetchall()
    faults = [(REASONS[fault], count) for fault, count in rows.items() if fault in REASONS]
    if not rows.get(VALID):
        causes = "; ".join(f"{reason}: {count:,}" for reason, count in faults)
        raise InputError(f"{label} has no usable rows ({causes or 'nothing follows the header'}).")
    if valid > SERIES_PER_GIGABYTE * dated.inputs.gigabytes:
        raise InputError(
            f"{label} has {valid:,} series, and the limit is {SERIES_PER_GIGABYTE:,} a gigabyte. "
            "Run `stickiness analyze` with more memory, or on fewer files."
        )
    entries: list[Entry] = [["read", "", sum(rows.values()), read]]
    entries += [["dropped", reason, count, 0] for reason, count in faults]
    if STRAY in rows:
        entries += _dates(db, f"judged WHERE fault = {STRAY}", "dropped", "stray dates")
    if read > valid:
        entries.append(["dropped", "series with no valid row", 0, read - valid])
    return entries
