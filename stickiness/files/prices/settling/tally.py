"""Count every cell by its series and its fault, for the list of series and for the ledger."""

from collections.abc import Sequence

from stickiness.errors import InputError
from stickiness.files.prices.settling.lookups import UNKNOWN
from stickiness.files.prices.summing.faults import REASONS, STRAY, UNDATED, UNNAMED, VALID
from stickiness.files.prices.times.strays import dropped_strays
from stickiness.files.sql import Database
from stickiness.files.tables.spellings import code, key
from stickiness.panel.accounts import Entry

SERIES_PER_GIGABYTE = 1_000_000


def tally(db: Database, keys: Sequence[str]) -> None:
    """From the view `judged`, make `written` (by keys as they are written) and `tally`."""
    labels = [x for x in ("name", "category", "chain") if x in db.sql("FROM judged").columns]
    # Cleaning text is slow, so it is done once for each way that a series is written.
    clean = [f"{x} AS written_{x}" for x in keys] + [f"{key('product')} AS product"]
    clean += [f"{code(x)} AS {x}" for x in labels]
    if "store" in keys:
        clean.append(f"coalesce({key('store')}, '{UNKNOWN}') AS store")
    db.execute(f"""CREATE OR REPLACE TABLE written AS
        SELECT {", ".join(clean)}, fault, rows, prices, low, high FROM (
            SELECT {", ".join([*keys, *labels])}, if(day IS NULL, {UNDATED}, fault) AS fault,
                sum(rows) AS rows, count(*) AS prices, min(price_min) AS low, max(price_max) AS high
            FROM judged GROUP BY ALL)""")
    db.execute(f"""CREATE OR REPLACE TABLE tally AS SELECT {", ".join(keys)},
        if(product IS NULL, {UNNAMED}, fault) AS fault, sum(rows)::BIGINT AS rows,
        sum(prices)::BIGINT AS prices, min(low) AS low, max(high) AS high,
        {", ".join(f"min({x}) AS {x}" for x in labels)} FROM written GROUP BY ALL""")


def first_entries(db: Database, keys: Sequence[str], label: str, gigabytes: float) -> list[Entry]:
    """The ledger so far, if there are neither too few series nor too many."""
    rows = dict(db.sql("SELECT fault, sum(rows) FROM tally GROUP BY 1 ORDER BY 1").fetchall())
    each = (
        f"SELECT min(fault) AS best FROM tally WHERE product IS NOT NULL GROUP BY {', '.join(keys)}"
    )
    [(read, valid)] = db.sql(f"SELECT count(*), count_if(best = {VALID}) FROM ({each})").fetchall()
    faults = {REASONS[fault]: count for fault, count in rows.items() if fault in REASONS}
    if not rows.get(VALID):
        causes = "; ".join(f"{reason}: {count:,}" for reason, count in faults.items())
        raise InputError(f"{label} has no usable rows ({causes or 'nothing follows the header'}).")
    if valid > SERIES_PER_GIGABYTE * gigabytes:
        raise InputError(
            f"{label} has {valid:,} series, and the limit is {SERIES_PER_GIGABYTE:,} a gigabyte. "
            "Run `stickiness analyze` with more memory, or on fewer files."
        )
    entries: list[Entry] = [["read", "", sum(rows.values()), read]]
    entries += [["dropped", reason, count, 0] for reason, count in faults.items()]
    if STRAY in rows:
        entries += dropped_strays(db)
    if read > valid:
        entries.append(["dropped", "series with no valid row", 0, read - valid])
    return entries
