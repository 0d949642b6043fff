"""Count every cell by its series and its fault, for the list of series and for the ledger."""

from itertools import permutations

from stickiness.errors import InputError
from stickiness.files.prices.dated import Dated
from stickiness.files.prices.lookups import UNKNOWN
from stickiness.files.prices.schedule import Schedule
from stickiness.files.prices.sums import REASONS, STRAY, TOTALS, UNDATED, UNNAMED, VALID
from stickiness.files.sql import Database
from stickiness.files.tables.spellings import TOTAL, code, key
from stickiness.panel.accounts import Entry

SERIES_PER_GIGABYTE = 1_000_000
AVERAGES = "average", "national average"
FEWEST = 10  # prices in a group, below which a product may sell half of it by chance
MOST_NAMED = 5  # dates in a line of the ledger


def tally(dated: Dated, found: Schedule) -> list[Entry]:
    """Make `timed` (the cells), `written` (by keys as written) and `tally`, and give the ledger."""
    db, keys, on = dated.db, dated.keys, ", ".join(dated.keys)
    _time_cells(db, found, on)
    labels = [x for x in ("name", "category", "chain") if x in dated.columns]
    # Cleaning text is slow, so it is done once for each way that a series is written.
    clean = [f"{x} AS written_{x}" for x in keys] + [f"{key('product')} AS product"]
    clean += [f"{code(x)} AS {x}" for x in labels]
    clean += [f"coalesce({key('store')}, '{UNKNOWN}') AS store"] if "store" in keys else []
    db.execute(f"""CREATE TABLE written AS
        SELECT {", ".join(clean)}, fault, rows, prices, low, high, units, money FROM (
            SELECT {", ".join([*keys, *labels])}, if(day IS NULL, {UNDATED}, fault) AS fault,
                sum(rows) AS rows, count(*) AS prices, min(price_min) AS low,
                max(price_max) AS high, sum(price_weight) AS units, sum(price_total) AS money
            FROM timed GROUP BY ALL)""")
    noted = [entry for name in keys for entry in _restore_zeros(db, name, keys)]
    groups = [("product", "category")] * ("category" in labels) + list(permutations(keys, 2))
    for name, within in [*groups, *((name, "NULL") for name in keys)]:
        _mark_totals(db, name, within)
    terms = ["sum(rows)::BIGINT AS rows", "sum(prices)::BIGINT AS prices", "max(high) AS high"]
    terms += [f"min({x}) AS {x}" for x in ["low", *labels]]
    db.execute(f"""CREATE TABLE tally AS SELECT {on}, if(product IS NULL, {UNNAMED}, fault) fault,
        {", ".join(terms)} FROM written GROUP BY ALL""")

    rows = dict(db.sql("SELECT fault, sum(rows) FROM tally GROUP BY 1 ORDER BY 1").fetchall())
    each = f"SELECT min(fault) AS best FROM tally WHERE product IS NOT NULL GROUP BY {on}"
    [(read, valid)] = db.sql(f"SELECT count(*), count_if(best = {VALID}) FROM ({each})").fetchall()
    if valid > SERIES_PER_GIGABYTE * dated.inputs.gigabytes:
        raise InputError(
            f"{dated.label} has {valid:,} series, and the limit is {SERIES_PER_GIGABYTE:,} a "
            "gigabyte. Run `stickiness analyze` with more memory, or on fewer files."
        )
    lines: list[Entry] = [["read", "", sum(rows.values()), read]]
    lines += [["dropped", REASONS[x], rows[x], 0] for x in rows if x not in (VALID, STRAY)]
    if STRAY in rows:
        lines += _dates(db, f"timed WHERE fault = {STRAY}", "dropped", REASONS[STRAY])
    if read > valid:
        lines.append(["dropped", "series with no valid row", 0, read - valid])
    off_day = f"odd WHERE is_off_day AND fault = {VALID}"
    return lines + noted + _dates(db, off_day, "noted", "dates off the usual day")


def _time_cells(db: Database, found: Schedule, on: str) -> None:
    """A row off the usual day is a stray if its series has another date in that step.

    Other rows off that day, as after a holiday, stay.
    """
    periods = found.times.rename_axis("stamp").reset_index(name="time")
    periods["is_off_day"] = periods["stamp"].isin(found.astray)
    periods["has_off_day"] = periods["time"].isin(found.times[found.astray])
    db.register("periods", periods)
    is_stray = f"is_off_day AND fault = {VALID} AND min(day) OVER step < max(day) OVER step"
    db.execute(f"""CREATE TABLE odd AS SELECT * REPLACE (if({is_stray}, {STRAY}, fault) AS fault)
        FROM dated JOIN periods USING (stamp) WHERE has_off_day AND {bool(found.astray)}
        WINDOW step AS (PARTITION BY {on}, time, fault)""")
    db.execute("""CREATE VIEW timed AS FROM dated LEFT JOIN periods USING (stamp)
        WHERE has_off_day IS NOT true UNION ALL FROM odd""")


def _dates(db: Database, cells: str, step: str, reason: str) -> list[Entry]:
    """An entry for these cells, if there are any, that names their dates."""
    [(rows, days)] = db.sql(f"SELECT sum(rows), list(DISTINCT day) FROM {cells}").fetchall()
    if not rows:
        return []
    named = ", ".join(f"{day:%Y-%m-%d}" for day in sorted(days)[:MOST_NAMED])
    more = f" and {len(days) - MOST_NAMED:,} more" if len(days) > MOST_NAMED else ""
    return [[step, f"{reason} ({named}{more})", rows, 0]]


def _restore_zeros(db: Database, name: str, keys: list[str]) -> list[Entry]:
    """Codes that differ only in leading zeros are one, unless they are seen side by side."""
    db.execute(f"""CREATE OR REPLACE TABLE twins AS
        SELECT ltrim({name}, '0') AS bare, max_by({name}, len({name})) AS whole FROM written
        WHERE {name} ~ '\\d+' GROUP BY 1 HAVING min({name}) < max({name})""")
    if not db.sql("FROM twins LIMIT 1").fetchall():
        return []
    others = ", ".join(["day", *(x for x in keys if x != name)])
    db.execute(f"""DELETE FROM twins WHERE bare IN (SELECT ltrim(trim({name}), '0') FROM dated
        GROUP BY 1, {others} HAVING count(DISTINCT trim({name})) > 1)""")
    short = f"twins WHERE ltrim({name}, '0') = bare AND {name} != whole"
    [(rows,)] = db.sql(f"SELECT coalesce(sum(rows), 0) FROM written, {short}").fetchall()
    db.execute(f"UPDATE written SET {name} = whole FROM {short}")
    return [["noted", f"{name} codes given back their leading zeros", rows, 0]]


def _mark_totals(db: Database, name: str, within: str) -> None:
    """A total sells as much as all the rest `within` each group, such as a category or a store.

    Or it is a product so called that none outsells, or is called an average. With "NULL" for
    `within`, all rows are one group.
    """
    halves = (f"abs(2 * {x} / sum({x}) OVER peers - 1) < 1e-4" for x in ("units", "money"))
    is_called = f"{name == 'product'} AND regexp_full_match({name}, '{TOTAL}:?')"
    db.execute(f"""UPDATE written SET fault = {TOTALS} WHERE fault = {VALID} AND {name} IN (
        SELECT {name} FROM (
            SELECT {name}, (count(*) OVER peers > 2 AND coalesce({" AND ".join(halves)}
                AND ({within == "NULL"} OR prices >= {FEWEST}), false))
                OR (count(*) OVER () > 2 AND (lower({name}) IN {AVERAGES}
                OR {is_called} AND coalesce(units >= max(units) OVER (), true))) AS is_total
            FROM (SELECT {name}, {within} AS part, sum(units) AS units, sum(money) AS money,
                sum(prices) AS prices FROM written
                WHERE fault = {VALID} AND product IS NOT NULL GROUP BY 1, 2)
            WINDOW peers AS (PARTITION BY part))
        GROUP BY 1 HAVING bool_and(is_total))""")
