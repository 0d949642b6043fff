"""Tables that fit in memory, read by the names of their columns with the same care as prices."""

from collections.abc import Callable, Iterator

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.sources import Source, items
from stickiness.files.sql import fetch, workspace
from stickiness.files.tables.dates import BadTime, read_times
from stickiness.files.tables.formats import Opener, those_that_open
from stickiness.files.tables.headers import FIELD, NoHeader, counted_by
from stickiness.files.tables.spellings import code, kind_of
from stickiness.files.tables.table import Table
from stickiness.parameters import Parameters

Wanted = Callable[[list[str]], dict[str, str]]
Read = tuple[Table, pd.DataFrame]


def read_tables(source: Source, wanted: Wanted, settings: Parameters) -> list[Read]:
    """Each table in `source`, with the columns that `wanted` gives for its header.

    Those are formulas such as {0:text}, {1:number}, {2:time}, or {3:any} for numbers or else text.
    A sheet or member for which `wanted` raises an error is passed over, unless all in its file are.
    """

    def lacks(header: list[str]) -> bool:  # one word of a title may be the name of a column
        return sum(":any" not in formula for formula in wanted(header).values()) < 2

    def read(table: Table) -> Iterator[Read]:
        try:
            formulas = wanted(table.header)
        except InputError as fault:
            raise NoHeader(f"{table.label}: {fault}") from None
        yield table, _frame(table, formulas, settings)

    with workspace() as (db, folder):
        files = map(Opener(db, folder, lacks, settings.encoding).tables, items(source))
        return [each for tables in files for each in those_that_open(map(read, tables))]


def _frame(table: Table, wanted: dict[str, str], settings: Parameters) -> pd.DataFrame:
    formulas, picks, times = {}, [], {}
    for number, (name, formula) in enumerate(wanted.items()):
        if (field := FIELD.fullmatch(formula)) and field[2] == "any":
            formula = formula.replace("any", kind_of(table.top[int(field[1])]))
        elif field and field[2] == "time":
            formula, times[name] = f"{formula}::TEXT", int(field[1])
        formulas[alias := f"v{number}"] = formula
        picks.append(code(alias) if ":text" in formula else alias)
    query = f"SELECT {', '.join(picks)} FROM "
    frame = table.scan(formulas, lambda rows: fetch(table.db, query + rows), settings.decimal, "")
    frame.columns = pd.Index(wanted)
    for name, column in times.items():
        stamps, step = frame[name].dropna().unique(), counted_by(table.header[column])
        try:
            frame[name] = read_times(stamps, step, settings.date_order).reindex(frame[name]).array
        except BadTime as fault:
            table.locate(column, fault)
            raise
    return frame.dropna(how="all")
