"""Dates that stand outside the rows: in the name of a file or sheet, or at the head of columns."""

import re

from stickiness.files.prices.columns.fits import MONTH
from stickiness.files.sql import Database, quoted
from stickiness.files.tables.formats import Table, TypedTable
from stickiness.files.tables.headers import own_name

_YEAR = r"(?:19|20)\d\d"
_FORMS = [
    rf"{_YEAR}[-_./ ]\d\d?[-_./ ]\d\d?",
    r"\d\d?[-_./]\d\d?[-_./](?:\d\d){1,2}",
    rf"{_YEAR}[01]\d[0-3]\d",
    rf"{_YEAR}[-_ ]?[wqm]\d\d?|q\d[-_ ]{_YEAR}",
    rf"(?:\d\d?[-_ ]?)?(?<![a-z]){MONTH}[-_ ]*(?:\d\d?[-_, ]+)?(?:\d\d){{1,2}}",
    rf"{_YEAR}[-_ ]?(?:[01]\d|{MONTH})",
    r"(?<![a-z])w(?:eek|k)?[-_ ]?\d+",
]
DATE = rf"(?i)(?<!\d)(?:{'|'.join(_FORMS)})(?=(?:\d{{4}}|\d{{6}})?(?!\d))"  # a time may follow


def date_in_name(label: str, or_year: bool = False) -> str | None:
    """The last date in the name of a table's file or sheet."""
    name = own_name(label)
    found = re.findall(DATE, name) or re.findall(rf"(?<!\d){_YEAR}(?!\d)", name if or_year else "")
    return found[-1] if found else None


def undated(name: str) -> str:
    """What one seller's files have in common."""
    return re.sub(DATE + r"\d*", "", name).strip("-_ /") or name


def date_columns(header: list[str]) -> list[int]:
    """The columns that are headed by a date, if there are several."""
    found = [i for i, x in enumerate(header) if re.fullmatch(f"{DATE}(?: 00:00:00)?|{_YEAR}", x)]
    return found if len(found) > 1 else []


def long_header(header: list[str]) -> list[str]:
    """The header that `lengthened` gives."""
    dated = date_columns(header)
    return [name for i, name in enumerate(header) if i not in dated] + ["date", "price"]


def lengthened(db: Database, table: Table) -> Table:
    """A table with a column for each date, as one with a row for each date."""
    dated, types = date_columns(table.header), db.sql(f"FROM {table.numbered}").types
    prices = [f"c{i}" for i in dated]
    if any(types[i] == "VARCHAR" for i in dated):  # an exponent settles a true number's mark
        prices = [
            f"c{i}" if types[i] == "VARCHAR" else f"printf('%.16e', c{i}::DOUBLE)" for i in dated
        ]
    dates = [quoted(table.header[i]) for i in dated]
    columns = [f"c{i}" for i in range(len(table.header)) if i not in dated]
    columns += [f"unnest([{', '.join(each)}])" for each in (dates, prices)]
    renamed = ", ".join(f"{column} AS c{i}" for i, column in enumerate(columns))
    rows = f"(SELECT {renamed}, line FROM {table.numbered})"
    return TypedTable(table.label, long_header(table.header), rows, table.delimiter)
