"""The tables of prices within the inputs, each with its plan."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.roles.headings import across, lengthened
from stickiness.files.prices.roles.layouts import TRIPS, VERSIONS
from stickiness.files.prices.roles.plan import Plan, UnnamedPrices, check_header, check_names, plan
from stickiness.files.sources import Item
from stickiness.files.sql import workspace
from stickiness.files.tables.formats import Opener, Table
from stickiness.files.tables.headers import NoHeader
from stickiness.files.tables.scan import top_rows
from stickiness.parameters import Parameters


@contextmanager
def opening(settings: Parameters, scratch: Path, gigabytes: float) -> Iterator[Opener]:
    with workspace(scratch, gigabytes) as (db, folder):
        yield Opener(db, folder, partial(check_header, settings=settings), settings.encoding)


def planned(
    opener: Opener, inputs: Sequence[Item], settings: Parameters, number: int
) -> Iterator[tuple[Table, Plan]]:
    """The tables in `inputs[number]`. Other sheets and members are notes or lookups.

    One that is shaped like a table of prices, and has their values too, must not be passed over.
    """
    check_names(settings)
    headers, misfits, is_used = [], [], False
    for table in opener.tables(inputs[number], _label(number, inputs)):
        if wide := across(table.header, settings):
            table = lengthened(opener.db, table, *wide)
        try:
            its_plan = plan(table.header, table.label, settings, _top(opener, table), bool(wide))
        except NoHeader as fault:
            misfits.append((table.header, fault))
            continue
        headers += [] if its_plan.layout.name in (TRIPS, VERSIONS) else [table.header]
        is_used = True
        yield table, its_plan
    for header, misfit in misfits:
        alike = [x for x in headers if len(x) == len(header) or len({*x} & {*header}) > len(x) / 2]
        if isinstance(misfit, UnnamedPrices) and (alike or not is_used):
            raise misfit
    if misfits and not is_used:
        raise max(misfits, key=lambda misfit: len(misfit[0]))[1]


def _top(opener: Opener, table: Table) -> pd.DataFrame:
    """The first rows. A text that has no header of ours may have no rows either."""
    try:
        return top_rows(opener.db, table)
    except InputError:
        if getattr(table, "fits", True):
            raise
        return pd.DataFrame(columns=range(len(table.header)), dtype="str")


def _label(number: int, inputs: Sequence[Item]) -> str:
    """A file's name, with its folders if another file has that name too."""
    item = inputs[number]
    if not isinstance(item, Path):
        return ""
    namesakes = [x.parent for x in inputs if isinstance(x, Path) and x.name == item.name]
    return item.relative_to(os.path.commonpath(namesakes)).as_posix()
