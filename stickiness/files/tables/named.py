"""Tables that fit in memory, read by the names of their columns with the same care as prices."""

from collections.abc import Callable, Iterator

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.sources import Item
from stickiness.files.sql import Database, fetch, workspace
from stickiness.files.tables.cycles import BadTime
from stickiness.files.tables.dates import read_times
from stickiness.files.tables.formats import Opener, Table, those_that_open
from stickiness.files.tables.headers import FIELD, NoHeader, counted_by
from stickiness.files.tables.looks import are_numbers
from stickiness.files.tables.scan import refuse_time, scan, top_rows
from stickiness.files.tables.spellings import code
from stickiness.parameters import Parameters

Wanted = Callable[[list[str]], dict[str, str]]


def read_tables(
    item: Item, wanted: Wanted, settings: Parameters
) -> list[tuple[Table, pd.DataFrame]]:
    """Each table in a file or frame, with the columns that `wanted` gives for its header.

    Those are formulas such as {0:text}, {1:number}, {2:time}, or {3:any} for numbers or else text.
    A sheet or member for which `wanted` raises an error is passed over, unless all are.
    """

    def check(header: list[str], label: str) -> None:
        if sum(":any" not in formula for formula in wanted(header).values()) < 2:
            raise NoHeader(label)  # one word of a title may be the name of a column

    def read(table: Table) -> Iterator[tuple[Table, pd.DataFrame]]:
        try:
            formulas = wanted(table.header)
        except InputError as fault:
            raise NoHeader(f"{table.label}: {fault}") from None
        yield table, _frame(db, table, formulas, settings)

    with workspace() as (db, folder):
        tables = Opener(db, folder, check, settings.encoding).tables(item)
        return list(those_that_open(map(read, tables)))


def _frame(
    db: Database, table: Table, wanted: dict[str, str], settings: Parameters
) -> pd.DataFrame:
    top, formulas = top_rows(db, table), {}
    for number, formula in enumerate(wanted.values()):
        if (field := FIELD.fullmatch(formula)) and field[2] == "any":
            kind = "number" if are_numbers(top[int(field[1])]) else "text"
            formula = formula.replace("any", kind)
        formulas[f"v{number}"] = formula
    picks = ", ".join(
        code(x) if ":text" in formula else f"{x}::VARCHAR" if ":time" in formula else x
        for x, formula in formulas.items()
    )
    frame = scan(
        db, table, formulas, settings.decimal, lambda x: fetch(db, f"SELECT {picks} FROM {x}")
    )
    frame.columns = pd.Index(wanted)
    for name, formula in wanted.items():
        if (field := FIELD.fullmatch(formula)) and field[2] == "time":
            clock = counted_by(table.header[int(field[1])])
            try:
                times = read_times(frame[name].dropna().unique(), clock, settings.date_order)
            except BadTime as fault:
                refuse_time(db, table, int(field[1]), fault)
            frame[name] = times.reindex(frame[name]).to_numpy()
    return frame.dropna(how="all")
