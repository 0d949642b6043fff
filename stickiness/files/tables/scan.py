"""Run a query on a table's typed values: at full speed, and with care only if that fails.

The quick tries trust what the top rows show, and any value that contradicts them stops them. The
last looks at every row, and either reads them all or names the first that it cannot.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NoReturn

import duckdb
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.sql import Database, fetch, quoted
from stickiness.files.tables import spellings
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.formats import Table
from stickiness.files.tables.headers import FIELD

TOP = 10_000  # rows
TIME_OF_DAY = r"[ T_,]+\d{1,2}:\d\d.*$"
CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))?[\d.]* ?(?:([AaPp])\.?[Mm])?"
UNREADABLE = duckdb.InvalidInputException, duckdb.ConversionException
STORED_AS_NUMBER = re.compile("INT(?!ERVAL)|FLOAT|DOUBLE|DECIMAL|BOOL")
Field = tuple[int, str]  # a column's position, and its kind: such as text, number, flag or time


def scan[Result](
    db: Database,
    table: Table,
    formulas: Mapping[str, str],
    decimal: str,
    query: Callable[[str], Result],
    unreadable: str | None = None,
) -> Result:
    """Call `query` with a relation that has one column for each of `formulas`.

    With `unreadable="drop"`, a number that cannot be read is infinite, and no error.
    """
    lenient = unreadable == "drop"
    fields = sorted({(int(i), k) for text in formulas.values() for i, k in FIELD.findall(text)})

    def typed(relation: str, mark: str | None) -> str:
        types = _types(db, relation)
        labelled = db.sql(f"FROM {relation}").columns
        read = {(i, k): _value(i, k, types[i], mark, lenient) for i, k in fields}
        read |= {(i, k): f"t{i}::TEXT" for i, k in fields if k == "text" and f"t{i}" in labelled}
        reading = ", ".join(f"{sql} {k}{i}" for (i, k), sql in read.items())
        named = ", ".join(FIELD.sub(r"\2\1", f'{sql} AS "{x}"') for x, sql in formulas.items())
        return f"(SELECT {named} FROM (SELECT {reading} FROM {relation}))"

    for parsed_by_duckdb in [] if lenient else [True, False]:
        with suppress(*UNREADABLE):
            db.execute(f"CREATE OR REPLACE TEMP TABLE top AS FROM {table.direct({})} LIMIT {TOP}")
            mark = _decimal_mark(db, "top", fields)[0] if decimal == "auto" else decimal
            types = _plain_columns(db, fields, mark) if parsed_by_duckdb else {}
            return query(typed(table.direct(types), mark))
    with _named(table):
        mark = _settle_mark(db, table, fields) if decimal == "auto" else decimal
        _check_values(db, table, fields, mark, unreadable)
        return query(typed(table.numbered, mark))


def refuse(db: Database, table: Table, column: int, condition: str, problem: str) -> None:
    """Raise an error that names the first row where `condition` holds, if there is one."""
    first = f"SELECT line, c{column} FROM {table.numbered} WHERE {condition} ORDER BY line LIMIT 1"
    if row := db.execute(first).fetchone():
        value = f"{str(row[1])[:40]!r} in column {table.header[column]!r}"
        raise InputError(f"{table.label}, row {row[0]}: {value} {problem}")


def refuse_time(db: Database, table: Table, column: int, fault: BadTime) -> NoReturn:
    """Raise `fault` again, with its file and row."""
    written = fault.stamp.rpartition("#")[2]
    refuse(db, table, column, f"{_stamp(column)} = {quoted(written)}", fault.problem)
    raise InputError(f"{table.label}: {written!r} {fault.problem}")


def top_rows(db: Database, table: Table) -> pd.DataFrame:
    """The first rows as text, with columns numbered from 0, and blanks as missing values."""

    def top(relation: str) -> pd.DataFrame:
        types = _types(db, relation)
        texts = ", ".join(spellings.as_text(f"c{i}", types[i]) for i in range(len(table.header)))
        rows = fetch(db, f"SELECT {texts} FROM {relation} LIMIT {TOP}").astype("str")
        rows = rows.set_axis(range(rows.shape[1]), axis=1).apply(lambda x: x.str.strip())
        return rows.mask(rows.apply(lambda x: x.str.lower().isin(spellings.MISSING)))

    with suppress(*UNREADABLE):
        return top(table.direct({}))
    # A text with no header of ours may have no rows either.
    with suppress(*[] if getattr(table, "fits", True) else [InputError]), _named(table):
        return top(table.numbered)
    return pd.DataFrame(columns=range(len(table.header)), dtype="str")


@contextmanager
def _named(table: Table) -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, duckdb.IOException) as error:
        raise InputError(f"{table.label} cannot be read: {str(error).splitlines()[0]}") from None


def _stamp(column: int) -> str:
    """A date as it is written, without the time of day."""
    text = f"c{column}::VARCHAR"
    return f"if(contains({text}, ':'), regexp_replace({text}, '{TIME_OF_DAY}', ''), {text})"


def _time_of_day(text: str) -> str:
    """The time of day in a text. None is midnight."""
    clock = f"regexp_replace(upper(regexp_extract({text}, '{CLOCK}')), '[ .]\\d*', '', 'g')"
    forms = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p"]
    return f"coalesce(try_strptime({clock}, {forms})::TIME, TIME '00:00')"


def _types(db: Database, relation: str) -> list[str]:
    return [str(kind) for kind in db.sql(f"FROM {relation}").types]


def _value(i: int, kind: str, stored: str, mark: str | None, lenient: bool) -> str:
    column = f"c{i}"
    if kind == "currency":
        return spellings.currency(f"{column}::VARCHAR")
    if kind == "clock":
        return _time_of_day(f"{column}::VARCHAR")
    if kind == "time" and stored.startswith(("DATE", "TIMESTAMP")):
        return f"{column}::DATE"
    if kind == "time" and stored == "VARCHAR":
        return _stamp(i)
    if kind in ("text", "time"):
        return spellings.as_text(column, stored)
    if STORED_AS_NUMBER.search(stored):
        number = spellings.as_number(column, stored)
        return number if kind == "number" else f"coalesce(nullif({number}, 'nan') > 0, false)"
    text = f"{column}::VARCHAR"
    read = spellings.number(text, mark) if kind == "number" else spellings.flag(text)
    otherwise = "'inf'::DOUBLE" if lenient and kind == "number" else "error('unreadable')"
    return f"coalesce({read}, if({spellings.is_missing(text)}, NULL, {otherwise}))"


def _written(db: Database, relation: str, fields: list[Field], kind: str) -> list[int]:
    """The columns of one kind that are held as text."""
    types = _types(db, relation)
    return [i for i, wanted in fields if wanted == kind and types[i] == "VARCHAR"]


def _plain_columns(db: Database, fields: list[Field], mark: str | None) -> dict[int, str]:
    """The columns whose top rows DuckDB's own fast parsers read rightly."""
    forms = {
        "number": ("DOUBLE", r"-?[\d.]*"),
        "flag": ("DOUBLE", "[01]?"),
        "time": ("DATE", r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d.*)?|"),
    }
    once = [(i, kind) for i, kind in fields if [j for j, _ in fields].count(i) == 1]
    tried = [(i, k) for i, k in once if k in forms and (k != "number" or mark == "point")]
    tests = [f"bool_and(regexp_full_match(c{i}::VARCHAR, '{forms[k][1]}'))" for i, k in tried]
    passed = db.sql(f"SELECT {', '.join([*tests, '1'])} FROM top").fetchall()[0]
    return {i: forms[kind][0] for (i, kind), ok in zip(tried, passed, strict=False) if ok}


def _decimal_mark(db: Database, relation: str, fields: list[Field]) -> tuple[str | None, bool]:
    """The mark that more values demand, if any does; and whether any value is like 1.234."""
    columns = ", ".join(f"c{i}" for i in _written(db, relation, fields, "number"))
    point, comma = (f"regexp_full_match(b, {spellings.pattern(x)})" for x in ("point", "comma"))
    points, commas, doubtful = db.sql(f"""
        SELECT count_if(point AND NOT comma), count_if(comma AND NOT point),
            count_if(point AND comma AND regexp_full_match(b, '[^eE]*[.,][^eE]*'))
        FROM (SELECT b, {point} AS point, {comma} AS comma FROM (SELECT {spellings.bare("v")} b FROM
            (SELECT DISTINCT unnest([{columns}]::VARCHAR[]) v FROM {relation})))
    """).fetchall()[0]
    return ("point" if points >= commas else "comma") if points or commas else None, bool(doubtful)


def _settle_mark(db: Database, table: Table, fields: list[Field]) -> str | None:
    mark, doubtful = _decimal_mark(db, table.numbered, fields)
    if mark or not doubtful:
        return mark
    for i in _written(db, table.numbered, fields, "number"):
        # Between commas 1.234 is a decimal, unless it stands beside the likes of 990.
        hundreds = (
            f"FROM {table.numbered} WHERE regexp_full_match({spellings.bare(f'c{i}')}, '\\d{{3}}')"
        )
        safe = table.delimiter == "," and not db.sql(f"{hundreds} LIMIT 1").fetchall()
        marked = quoted(rf"\d{',' if safe else '[.,]'}\d{{3}}(\D|$)")
        problem = "could hold thousands or a fraction. Set decimal=point or decimal=comma."
        refuse(db, table, i, f"regexp_matches(c{i}, {marked})", problem)
    return "point"


def _check_values(
    db: Database, table: Table, fields: list[Field], mark: str | None, unreadable: str | None
) -> None:
    for i in _written(db, table.numbered, fields, "number") if unreadable != "drop" else []:
        spelling = f" with a decimal {mark}" if mark else ""
        remedy = " To leave out and count such rows, set unreadable=drop." if unreadable else ""
        problem = f"is not a number{spelling}. Correct it or leave it blank.{remedy}"
        refuse(db, table, i, f"isinf({_value(i, 'number', 'VARCHAR', mark, True)})", problem)
    for i in _written(db, table.numbered, fields, "flag"):
        problem = "is neither yes nor no. To ignore the column, add --column sale= (empty)."
        refuse(db, table, i, f"c{i} IS NOT NULL AND {spellings.flag(f'c{i}')} IS NULL", problem)
