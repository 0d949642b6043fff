"""How to read one table: our columns, its time, and what to do with the columns that remain."""

from dataclasses import dataclass

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.columns.choose import Choice
from stickiness.files.prices.columns.clock import join_time, times_of_day
from stickiness.files.prices.columns.further import keep, watch
from stickiness.files.prices.columns.headings import date_columns, long_header
from stickiness.files.prices.layouts import SPELLINGS
from stickiness.files.tables.headers import FIELD, plain, position
from stickiness.parameters import Parameters


@dataclass(frozen=True)
class Plan:
    """SQL formulas for one table, which name their columns by position."""

    layout: str
    formulas: dict[str, str]
    columns: dict[str, list[str]]  # ours → theirs
    clock: str  # the unit that whole numbers count in the time column, if its name says
    kept: dict[str, str]  # the user's further columns, and their names among the formulas
    watched: dict[str, str]  # likewise, those that might tell series apart
    ignored: list[str]
    till: bool  # whether its rows look like a till's lines
    unit: str | None  # the calendar that it states, if it was once a panel


def is_wide(header: list[str], settings: Parameters) -> bool:
    """Whether prices stand in a column for each date."""
    prices = [*SPELLINGS["price"].split(), str(settings.columns.get("price", ""))]
    return bool(date_columns(header)) and position(header, prices) is None


def check_header(header: list[str], label: str, settings: Parameters) -> None:
    Choice(long_header(header) if is_wide(header, settings) else header, label, settings)


def plan(header: list[str], label: str, settings: Parameters, top: pd.DataFrame) -> Plan:
    """The plan for a table with this header and these `top` rows."""
    try:
        choice = Choice(header, label, settings, top if len(top) else None)
        clock = join_time(choice, top)
        kept = keep(choice, top)
    except InputError as fault:
        raise InputError(f"{label}: {fault}") from None
    formulas, stamped = choice.formulas, times_of_day(choice, top)
    if settings.observed == "changes":
        _as_log(choice, stamped)
    till = "quantity" in formulas and ("revenue" in formulas or bool(stamped))
    unit = _stated_unit(header, top)

    ours = {x: formula for x, formula in formulas.items() if x not in kept.values()}
    used = {int(i) for formula in ours.values() for i, _ in FIELD.findall(formula)}
    unused = [i for i, x in enumerate(header) if i not in used and not (unit and x == "calendar")]
    taken = {position(header, [name]) for name in kept}
    return Plan(
        layout=choice.layout.name,
        formulas=formulas,
        columns={x: choice.sources(formula) for x, formula in ours.items() if x in SPELLINGS},
        clock=clock,
        kept=kept,
        watched=watch(choice, top, unused, till),
        ignored=[header[i] for i in unused if header[i] and i not in taken],
        till=till,
        unit=unit,
    )


def _as_log(choice: Choice, stamped: list[int]) -> None:
    """A log's rows need their order within the day. Only what lasts between them is of use."""
    formulas = choice.formulas
    formulas["second"] = f"{{{stamped[0]}:clock}}" if stamped else "0"
    if "price" in formulas:
        formulas.pop("quantity", None)
        formulas.pop("revenue", None)
    stated = choice.sources(formulas.get("stated_regular", ""))
    if "stated_regular" not in choice.named and list(map(plain, stated)) == ["oldprice"]:
        del formulas["stated_regular"]  # it is the price before the change


def _stated_unit(header: list[str], top: pd.DataFrame) -> str | None:
    if not {"time", "calendar"} <= set(header):
        return None
    units = top[header.index("calendar")].dropna().unique()
    return units[0] if len(units) == 1 else None
