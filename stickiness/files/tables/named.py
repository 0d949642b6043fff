"""Any table, read by the names of its columns, with the same care as prices."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.files.sources import Source, items
from stickiness.files.sql import Database, fetch, workspace
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.files.tables.formats import Opener, Table
from stickiness.files.tables.headers import Check, NoHeader, counted_by, listing, position
from stickiness.files.tables.scan import refuse_time, scan
from stickiness.files.tables.spellings import TOTAL, code


@checked
def read_table(
    source: Source,
    columns: Mapping[str, str | Sequence[str]],
    *,
    numbers: Collection[str] = (),
    dates: Collection[str] = (),
    optional: Collection[str] = (),
    one_of: Collection[str] = (),
    rest: bool = False,
    derived: Callable[[list[str]], Mapping[str, str]] = lambda header: {},
    date_order: p.DateOrder = "auto",
    decimal: p.Decimal = "auto",
    encoding: p.Encoding = "auto",
) -> pd.DataFrame:
    """Read files or frames into one frame. `columns` maps our names to the spellings accepted.

    Columns are text unless among `numbers` (floats) or `dates` (dates, or whole numbers if the file
    counts its periods). An `optional` column that is absent is left out, but there must be `one_of`
    some. With `rest`, the other columns follow under their own names: as numbers if they start as
    numbers, or else as text. Blanks are missing values, and blank rows and totals are skipped.
    `derived` gives the formulas that a header's layout has for some columns.
    """

    def find(header: list[str], label: str = "") -> dict[str, int]:
        found, given = {}, derived(header)
        for ours, theirs in columns.items():
            spellings = [theirs] if isinstance(theirs, str) else [*theirs]
            if (where := position(header, spellings or [ours])) is not None:
                found[ours] = where
            elif ours not in optional and ours not in given:
                names = " or ".join(spellings[:4] or [ours])
                raise InputError(f"found no column for {ours} ({names}) among {listing(header)}.")
        if one_of and not found.keys() & set(one_of):
            raise InputError(
                f"found no column for {' or '.join(one_of)} among {listing(header)}. "
                f"Name it with --column {[*one_of][0]}=NAME."
            )
        return found

    def read(table: Table) -> pd.DataFrame:
        found = find(table.header)
        kinds = {x: "number" if x in numbers else "time" if x in dates else "text" for x in found}
        for i, name in enumerate(table.header if rest else []):
            if name and name not in found and i not in found.values():
                found[name], kinds[name] = i, _kind(db, table, i)
        wanted = {ours: f"{{{i}:{kinds[ours]}}}" for ours, i in found.items()}
        wanted |= derived(table.header)
        formulas = {f"v{n}": formula for n, formula in enumerate(wanted.values())}
        picks = ", ".join(
            code(x) if "text" in formula else f"{x}::VARCHAR" if "time" in formula else x
            for x, formula in formulas.items()
        )

        def query(rows: str) -> pd.DataFrame:
            return fetch(db, f"SELECT {picks} FROM {rows}")

        frame = scan(db, table, formulas, decimal, query).set_axis(list(wanted), axis=1)
        for ours in set(dates) & set(found):
            clock = counted_by(table.header[found[ours]])
            try:
                times = read_times(frame[ours].dropna().unique(), clock, date_order)
            except BadTime as fault:
                refuse_time(db, table, found[ours], fault)
            frame[ours] = times.reindex(frame[ours]).to_numpy()
        total = (
            frame.select_dtypes("str").apply(lambda x: x.str.fullmatch(TOTAL + ":?")).any(axis=1)
        )
        incomplete = frame[[x for x in columns if x not in optional]].isna().any(axis=1)
        return frame[~(total & incomplete)].dropna(how="all")

    with workspace() as (db, folder):
        opener = Opener(db, folder, find, encoding)
        frames = [read(x) for item in items(source) for x in _fitting(opener.tables(item), find)]
    return pd.concat(frames, ignore_index=True)


def _fitting(tables: Iterable[Table], check: Check) -> Iterator[Table]:
    """Sheets and members with other columns are notes, unless none fits."""
    faults, fits = [], False
    for table in tables:
        try:
            check(table.header, table.label)
        except InputError as fault:
            faults.append(f"{table.label}: {fault}")
        else:
            fits = True
            yield table
    if faults and not fits:
        raise NoHeader(max(faults, key=len))


def _kind(db: Database, table: Table, column: int) -> str:
    """A column is of numbers if most of its first values are."""
    like_number = rf"regexp_full_match(c{column}::VARCHAR, '[^\pL\d]*\d[\d.,\p{{Z}}]*(e.\d+)?\PL?')"
    top = f"FROM {table.numbered} WHERE trim(c{column}::VARCHAR) NOT IN ('', 'NA') LIMIT 1000"
    [(share,)] = db.sql(f"SELECT avg({like_number}::INT) FROM ({top})").fetchall()
    return "number" if share is None or share > 0.9 else "text"
