"""How to read one table: our columns, its time, and the columns that remain."""

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.files.prices.roles import suggest
from stickiness.files.prices.roles.choose import Choice, key_parts
from stickiness.files.prices.roles.clock import join_time, times_of_day
from stickiness.files.prices.roles.headings import FILE, across, long_header
from stickiness.files.prices.roles.layouts import KEYS, SIZE, SPELLINGS
from stickiness.files.tables.formats import Table
from stickiness.files.tables.headers import NoHeader, counted_by, listing, plain, position
from stickiness.files.tables.looks import CLOCK, are_numbers, holds_dates, mostly
from stickiness.files.tables.spellings import CURRENCY, NO, YES
from stickiness.panel.columns import PANEL_COLUMNS
from stickiness.parameters import Parameters

AMOUNT = rf"(?-i:\PL*{CURRENCY})?\PL*(?:e\PL+)?"  # with no word but a currency, unlike 500 g


class Plan:
    """SQL formulas for a table with these `top` rows. They name their columns by position."""

    def __init__(self, table: Table, top: pd.DataFrame, settings: Parameters, is_wide: bool):
        header, is_log = table.header, settings.observed == "changes"
        try:
            unfit = _unfit(Choice(header, table.label, settings), top)
            choice = Choice(header, table.label, settings, unfit)
            _require(choice, top, settings)
            self.clock = join_time(choice, top)  # what whole numbers count, if their column says
        except InputError as fault:
            raise type(fault)(f"{table.label}: {fault}") from None
        self.header, self.layout, self.as_named = header, choice.layout, choice.as_named
        self.formulas = formulas = choice.formulas
        stamped = times_of_day(choice, top)
        if is_log:  # rows need their order within the day, and no quantity
            formulas["second"] = f"{{{stamped[0]}:clock}}" if stamped else "TIME '00:00'"
            for name in ["quantity", "revenue"] if "price" in formulas else []:
                formulas.pop(name, None)
        self.columns = {x: choice.sources(y) for x, y in formulas.items() if x in SPELLINGS}
        self.till = "quantity" in formulas and ("revenue" in formulas or bool(stamped))
        self.unit = _stated_unit(header, top)  # its calendar, if it was once a panel
        self.is_empty = top.empty
        # Whether its form gives it a row for a product that is not on sale.
        self.has_blanks = is_wide or is_log or bool(self.layout.signature)

        used = {*choice.positions(), *([header.index("calendar")] if self.unit else [])}
        unused = [i for i, name in enumerate(header) if name and i not in used]
        self.kept = _keep(choice, top, settings)
        ignored = [i for i in unused if i not in choice.positions()]
        self.ignored = [header[i] for i in ignored]
        # A vendor's layout knows all its columns.
        free = [] if self.layout.signature and "store" in formulas else unused
        unread = [i for i in free if i in choice.unread]
        free = [i for i in free if i not in unread and not mostly(top[i], CLOCK)]
        labels = set(choice.positions("chain", "name", "category")) - set(choice.positions(*KEYS))
        spare = [i for i in free + sorted(labels) if suggest.may_name(header[i], top[i])]
        self.spare = {header[i]: i for i in spare + unread}  # could name a seller, year or size
        self.suggested = suggest.other_prices(choice, top, [i for i in free if i in ignored])
        _add_measure(choice, top, [i for i in free if SIZE.search(plain(header[i]))])
        if settings.unreadable == "drop":
            numbers = choice.positions("price", "revenue", "quantity")
            cells = [f"isinf({{{i}:number}})" for i in numbers]
            formulas["unreadable"] = " OR ".join(cells) or "false"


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


def _unfit(choice: Choice, top: pd.DataFrame) -> list[int]:
    """Columns that have a role's name but not its type, as when `units` holds Dollars."""
    types = dict.fromkeys(["quantity", "cost", "stated_regular"], AMOUNT)
    types |= dict.fromkeys(KEYS, ".+")
    types |= {"day": r".*\d.*", "sale": "|".join([r"[\d.,]+|[a-z]", *YES, *NO])}
    found = [i for i in choice.positions("time") if mostly(top[i], CLOCK)]
    for role, pattern in types.items() if len(top) else []:
        may_be_blank = role in ("cost", "stated_regular", "sale")
        columns = [i for i in choice.positions(role) if top[i].count() or not may_be_blank]
        found += [i for i in columns if not mostly(top[i], pattern)]
    return found


def _require(choice: Choice, top: pd.DataFrame, settings: Parameters) -> None:
    """Refuse a table that lacks a role, with the settings that its values suggest."""
    is_by_name = choice.sources(choice.formulas.get("time", "")) == [FILE]
    times = (counted_by(name) or holds_dates(top[i]) for i, name in enumerate(choice.header))
    if is_by_name and "time" not in choice.named and any(times):
        del choice.formulas["time"]  # the date in its name may only be that of the export
    if not (missing := choice.missing()):
        return
    wanted = " or ".join(missing).replace("price", "price (or revenue with quantity)")
    cause = f"found no column for {wanted} among {listing(choice.header)}."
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
