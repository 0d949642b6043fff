"""The tables of prices within the inputs, each with its plan."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from stickiness.files.prices.roles.headings import across, lengthened
from stickiness.files.prices.roles.plan import Plan, UnnamedPrices, check_header, check_names
from stickiness.files.sources import Item
from stickiness.files.sql import GIGABYTES, Database, workspace
from stickiness.files.tables.formats import Opener, Table
from stickiness.files.tables.headers import NoHeader
from stickiness.files.tables.scan import top_rows
from stickiness.parameters import Parameters


@dataclass(frozen=True)
class Inputs:
    """The files and frames to be read, how, and with what room on disk and in memory."""

    items: Sequence[Item]
    settings: Parameters
    scratch: Path
    gigabytes: float = GIGABYTES

    def each_table[T](self, number: int, task: Callable[[Database, Table, Plan], T]) -> list[T]:
        """Do a task on each table of prices in one item. Other sheets and members are notes.

        One that is shaped like a table of prices, and has their values too, is refused.
        """
        check_names(settings := self.settings)
        results, headers, misfits = [], [], []
        with workspace(self.scratch, self.gigabytes) as (db, folder):
            opener = Opener(db, folder, partial(check_header, settings=settings), settings.encoding)
            for table in opener.tables(self.items[number], self._label(number)):
                if wide := across(table.header, settings):
                    table = lengthened(db, table, *wide)
                try:
                    plan = Plan(table, top_rows(db, table), settings, bool(wide))
                except NoHeader as fault:
                    misfits.append((table.header, fault))
                    continue
                headers += [] if plan.layout.serves else [table.header]
                results.append(task(db, table, plan))
        for header, misfit in misfits:
            alike = (len(x) == len(header) or len({*x} & {*header}) > len(x) / 2 for x in headers)
            if isinstance(misfit, UnnamedPrices) and (any(alike) or not results):
                raise misfit
        if misfits and not results:
            raise max(misfits, key=lambda misfit: len(misfit[0]))[1]
        return results

    def _label(self, number: int) -> str:
        """A file's name, with its folders if another file has that name too."""
        item = self.items[number]
        if not isinstance(item, Path):
            return ""
        namesakes = [x.parent for x in self.items if isinstance(x, Path) and x.name == item.name]
        return item.relative_to(os.path.commonpath(namesakes)).as_posix()
