"""What stands outside the rows: in the name of a file or sheet, or at the head of columns."""

import re

from stickiness.files.prices.roles.layouts import SPELLINGS, TIMES
from stickiness.files.sql import Database, quoted
from stickiness.files.tables.formats import Table, TypedTable
from stickiness.files.tables.headers import own_name, plain, position
from stickiness.files.tables.looks import MONTH
from stickiness.parameters import Parameters

FILE = "file"  # stands for the name of the file or sheet, unless a column has that name
ACROSS = "headings"  # likewise, for the names of columns that each hold a product's prices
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


def across(header: list[str], settings: Parameters) -> tuple[list[int], str] | None:
    """The columns of prices, if each product or date has one, and a name for their heads."""
    named = [
        x for each in settings.columns.values() for x in ([each] if isinstance(each, str) else each)
    ]
    if settings.columns.get("product") == ACROSS and ACROSS not in header:
        usual = [x for role in [*TIMES, "store", "chain"] for x in SPELLINGS[role].split()]
        others = {"", *map(plain, [*named, *usual, *settings.ignore, *settings.keep])}
        return [i for i, name in enumerate(header) if plain(name) not in others], ACROSS
    dated = [i for i, x in enumerate(header) if re.fullmatch(f"{DATE}(?: 00:00:00)?|{_YEAR}", x)]
    prices = [*SPELLINGS["price"].split(), str(settings.columns.get("price", ""))]
    return (dated, "date") if len(dated) > 1 and position(header, prices) is None else None


def long_header(header: list[str], wide: list[int], heads: str) -> list[str]:
    """The header that `lengthened` gives."""
    return [name for i, name in enumerate(header) if i not in wide] + [heads, "price"]


def lengthened(db: Database, table: Table, wide: list[int], heads: str) -> Table:
    """A table with several columns of prices, as one with a row for each price."""
    types = db.sql(f"FROM {table.numbered}").types
    prices = [f"c{i}" for i in wide]
    if any(types[i] == "VARCHAR" for i in wide):  # an exponent settles a true number's mark
        prices = [
            f"c{i}" if types[i] == "VARCHAR" else f"printf('%.16e', c{i}::DOUBLE)" for i in wide
        ]
    names = [quoted(table.header[i]) for i in wide]
    columns = [f"c{i}" for i in range(len(table.header)) if i not in wide]
    columns += [f"unnest([{', '.join(each)}])" for each in (names, prices)]
    renamed = ", ".join(f"{column} AS c{i}" for i, column in enumerate(columns))
    rows = f"(SELECT {renamed}, line FROM {table.numbered})"
    return TypedTable(table.label, long_header(table.header, wide, heads), rows, table.delimiter)
