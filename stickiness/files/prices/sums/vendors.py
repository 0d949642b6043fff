"""What some vendors' rows leave to other rows: a trip's date and store, a version, a new item."""

from collections.abc import Sequence

from stickiness.errors import InputError
from stickiness.files.prices.sums.cells import Cells
from stickiness.files.sql import parquet


def with_trips(cells: str, trips: Sequence[Cells], label: str) -> str:
    """Homescan's purchases, with the date and store of their trip."""
    if not trips:
        raise InputError(f"{label} has no dates. Give Homescan's trips file with it.")
    once = f"""SELECT trip, min(time)::TEXT AS stamp, min(COLUMNS('store|chain'))
        FROM {parquet(part.path for part in trips)} GROUP BY trip"""
    return f"(FROM {cells} LEFT JOIN ({once}) USING (trip))"


def with_versions(cells: str, versions: Sequence[Cells]) -> str:
    """NielsenIQ's product is a UPC and its version in that year."""
    once = f"""SELECT ltrim(product, '0 ') AS upc, time::INT AS year, max(version) AS version
        FROM {parquet(part.path for part in versions)} GROUP BY ALL"""
    return f"""(SELECT cells.* REPLACE (concat(product, chr(31), version) AS product)
        FROM {cells} cells LEFT JOIN ({once}) ON ltrim(product, '0 ') = upc AND year(day) = year)"""


def with_replacements(cells: str) -> str:
    """An item that cannot be compared with the last starts a series: its store gains the month."""
    since = """max(if(replaced, strftime(day, '%Y-%m'), NULL))
        OVER (PARTITION BY trim(product), trim(store) ORDER BY day)"""
    return f"(SELECT * REPLACE (concat_ws(chr(31), store, {since}) AS store) FROM {cells})"
