"""How to read one table: our columns, its time, and the columns that remain."""

from dataclasses import dataclass

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.files.prices.roles import suggest
from stickiness.files.prices.roles.choose import Choice, key_parts
from stickiness.files.prices.roles.clock import join_time, times_of_day
from stickiness.files.prices.roles.headings import FILE, across, long_header
from stickiness.files.prices.roles.layouts import KEYS, SIZE, SPELLINGS, Layout
from stickiness.files.tables.headers import NoHeader, counted_by, listing, plain, position
from stickiness.files.tables.looks import CLOCK, are_numbers, holds_dates, mostly
from stickiness.files.tables.spellings import NO, YES
from stickiness.panel.columns import PANEL_COLUMNS
from stickiness.parameters import Parameters


@dataclass(frozen=True)
class Plan:
    """SQL formulas for one table, which name their columns by position."""

    header: list[str]
    layout: Layout
    formulas: dict[str, str]
    columns: dict[str, list[str]]  # ours → theirs
    clock: str  # the unit that whole numbers count in the time column, if its name says
    kept: dict[str, str]  # the user's further columns, and their names among the formulas
    ignored: list[str]
    spare: dict[str, int]  # the columns that could still name a seller, a year or a size
    suggested: dict[str, str]  # those that look like another price, and the setting for each
    till: bool  # whether its rows look like a till's lines
    unit: str | None  # the calendar that it states, if it was once a panel
    has_blanks: bool  # whether its form gives it a row for a product that is not on sale


class UnnamedPrices(NoHeader):
    """A table's values show products, dates and prices, but its header does not name them all."""


def check_names(settings: Parameters) -> None:
    """Refuse `columns` or `keep` that no table could satisfy."""
    for ours, theirs in settings.columns.items():
        if ours not in (known := [*SPELLINGS, "date"]):
            raise unknown("column", ours, known)
        if len(key_parts(theirs)) > 1 and ours not in KEYS:
            raise InputError(f"Only product and store may have several columns, not {ours}.")
    if taken := [name for name in settings.keep if name in PANEL_COLUMNS]:
        raise InputError(f"keep cannot take {taken[0]!r}, which is a column of ours. Rename it.")


def check_header(header: list[str], label: str, settings: Parameters) -> None:
    """Raise an error unless the names alone make this the header of a table of prices."""
    wide = across(header, settings)
    if Choice(long_header(header, *wide) if wide else header, label, settings).missing():
        raise NoHeader(label)


def plan(
    header: list[str], label: str, settings: Parameters, top: pd.DataFrame, is_wide: bool
) -> Plan:
    """The plan for a table with this header and these `top` rows."""
    try:
        choice = Choice(header, label, settings)
        choice = Choice(header, label, settings, _unfit(choice, top))
        _require(choice, top, settings)
        clock = join_time(choice, top)
    except InputError as fault:
        raise type(fault)(f"{label}: {fault}") from None
    formulas, stamped = choice.formulas, times_of_day(choice, top)
    if settings.observed == "changes":  # rows need their order within the day, and no quantity
        formulas["second"] = f"{{{stamped[0]}:clock}}" if stamped else "0"
        for name in ["quantity", "revenue"] if "price" in formulas else []:
            formulas.pop(name, None)
    columns = {x: choice.sources(formula) for x, formula in formulas.items() if x in SPELLINGS}
    unit = _stated_unit(header, top)
    used = {*choice.positions(), *([header.index("calendar")] if unit else [])}
    unused = [i for i, name in enumerate(header) if name and i not in used]
    kept = _keep(choice, top, settings)
    ignored = [i for i in unused if i not in choice.positions()]

    # A vendor's layout knows all its columns.
    free = [] if choice.layout.signature and "store" in formulas else unused
    free = [i for i in free if not mostly(top[i], CLOCK)]
    unread = [i for i in free if i in choice.unread]
    free = [i for i in free if i not in unread]
    spare = free + [i for x in ("chain", "name", "category") for i in choice.positions(x)]
    spare = [
        i for i in spare if i not in choice.positions(*KEYS) and suggest.may_name(header[i], top[i])
    ]
    _add_measure(choice, top, [i for i in free if SIZE.search(plain(header[i]))])
    if settings.unreadable == "drop":
        cells = [f"isinf({{{i}:number}})" for i in choice.positions("price", "revenue", "quantity")]
        formulas["unreadable"] = " OR ".join(cells) or "false"
    return Plan(
        header=header,
        layout=choice.layout,
        formulas=formulas,
        columns=columns,
        clock=clock,
        kept=kept,
        ignored=[header[i] for i in ignored],
        spare={header[i]: i for i in spare + unread},
        suggested=suggest.other_prices(choice, top, [i for i in free if i in ignored]),
        till="quantity" in formulas and ("revenue" in formulas or bool(stamped)),
        unit=unit,
        has_blanks=is_wide or bool(choice.layout.signature) or settings.observed == "changes",
    )


def _unfit(choice: Choice, top: pd.DataFrame) -> list[int]:
    """Columns that have a role's name but not its type, as when `units` holds Dollars."""
    types = dict.fromkeys(["quantity", "cost", "stated_regular", "day"], r".*\d.*")
    types |= dict.fromkeys(KEYS, ".+") | {"sale": "|".join([r"[\d.,]+|[a-z]", *YES, *NO])}
    found = [i for i in choice.positions("time") if mostly(top[i], CLOCK)]
    for role, pattern in types.items() if len(top) else []:
        may_be_blank = role in ("cost", "stated_regular", "sale")
        columns = [i for i in choice.positions(role) if top[i].count() or not may_be_blank]
        found += [i for i in columns if not mostly(top[i], pattern)]
    return found


def _require(choice: Choice, top: pd.DataFrame, settings: Parameters) -> None:
    """Refuse a table that lacks a role, with the settings that its values suggest."""
    by_name = "time" not in choice.named and choice.sources(choice.formulas.get("time", "")) == [
        FILE
    ]
    if by_name and (any(map(counted_by, choice.header)) or any(holds_dates(top[i]) for i in top)):
        del choice.formulas["time"]  # the date in its name may only be that of the export
    missing, unsuited = choice.missing(), suggest.unsuited(choice, top)
    if not missing and not unsuited:
        return
    if missing:
        wanted = " or ".join(missing).replace("price", "price (or revenue with quantity)")
        cause = f"found no column for {wanted} among {listing(choice.header)}."
    else:
        [i] = choice.positions(unsuited[0])
        cause = f"{choice.header[i]!r} holds no numbers, but {top[i].dropna().iloc[0]!r}."
    found = suggest.completion(choice, top) if len(top) else None
    if found is None:
        flags = " ".join(f"--column {name}=NAME" for name in missing)
        raise NoHeader(f"{cause} Add {flags} (in Python, columns=).")
    remedy = suggest.command({**settings.columns, **found})
    raise UnnamedPrices(f"{cause} Its values suggest {remedy}.")


def _keep(choice: Choice, top: pd.DataFrame, settings: Parameters) -> dict[str, str]:
    """Add formulas for the user's further columns, and name them. Lookups may have the rest."""
    kept = {}
    for number, name in enumerate(settings.keep):
        if formula := choice.field(name, "kept"):
            found = position(choice.header, [name])
            if found is not None and are_numbers(top[found]):
                formula = f"{{{found}:number}}"
            kept[name] = f"kept{number}"
            choice.formulas[kept[name]] = formula
    return kept


def _add_measure(choice: Choice, top: pd.DataFrame, sizes: list[int]) -> None:
    """Carry along what a price is measured in, so that a change of it can be checked."""
    prices = choice.positions("price", "revenue")[-1:]
    parts = [f"{{{i}:currency}}" for i in prices if top[i].str.contains(r"[^\d.,e+-]").any()]
    if parts := parts + [f"{{{i}:text}}" for i in sizes]:
        choice.formulas["measure"] = f"nullif(concat_ws(' ', {', '.join(parts)}), '')"


def _stated_unit(header: list[str], top: pd.DataFrame) -> str | None:
    if not {"time", "calendar"} <= set(header):
        return None
    units = top[header.index("calendar")].dropna().unique()
    return units[0] if len(units) == 1 else None
