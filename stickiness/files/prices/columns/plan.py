"""How to read one table: our columns, its time, and what to do with the columns that remain."""

import re
from dataclasses import dataclass

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.options import ReadOptions
from stickiness.files.prices.columns.choose import Choice
from stickiness.files.prices.columns.fits import CLOCK, NUMBER, holds_dates, mostly
from stickiness.files.prices.columns.headings import date_columns, long_header
from stickiness.files.prices.layouts import NUMBERS, SPELLINGS, TIMES
from stickiness.files.tables.headers import FIELD, counted_by, plain, position

# Columns that describe a purchase, and not what was bought from whom. Rows sum over them.
OF_A_PURCHASE = re.compile(
    "receipt|basket|trip|trans|txn|invoice|order|ticket|line|customer|client|shopper|household|"
    "^hh|member|loyal|card|cashier|clerk|operator|regist|^till|^lane|^pos|pay|tender|hour|minute|"
    "weekday|dayof|^dow$|disc|coupon|promo|deal|^tax|^vat|margin|profit|^unnamed|^index$|^id$"
)
SIZE = re.compile("size|pack|^unit$|^units$|uom|measure|currency")
MANY = 5000  # values in the top rows. A seller, a year or a size has fewer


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
    unread: list[str]  # by the user's wish
    till: bool  # whether its rows look like a till's lines
    unit: str | None  # the calendar that it states, if it was once a panel


def is_wide(header: list[str], settings: ReadOptions) -> bool:
    """Whether prices stand in a column for each date."""
    prices = [*SPELLINGS["price"].split(), str(settings.columns.get("price", ""))]
    return bool(date_columns(header)) and position(header, prices) is None


def check_header(header: list[str], label: str, settings: ReadOptions) -> None:
    Choice(long_header(header) if is_wide(header, settings) else header, label, settings)


def plan(header: list[str], label: str, settings: ReadOptions, top: pd.DataFrame) -> Plan:
    try:
        choice = Choice(header, label, settings, top if len(top) else None)
        clock = _join_time(choice, top)
        kept = _keep(choice, top)
    except InputError as fault:
        raise InputError(f"{label}: {fault}") from None
    formulas = choice.formulas
    stamped = _times_of_day(choice, top)
    if settings.observed == "changes":
        formulas["second"] = f"{{{stamped[0]}:clock}}" if stamped else "0"
        if "price" in formulas:  # what sold at a change says nothing of the times after it
            formulas.pop("quantity", None)
            formulas.pop("revenue", None)
    used = {int(i) for formula in formulas.values() for i, _ in FIELD.findall(formula)}
    columns = {x: choice.sources(formula) for x, formula in formulas.items() if x in SPELLINGS}
    watched = _watch(choice, top, used)
    stated = set(top[header.index("calendar")].dropna()) if "calendar" in header else set()
    unit = stated.pop() if len(stated) == 1 and "time" in header else None
    ignored = [
        x for i, x in enumerate(header) if x and i not in used and (x != "calendar" or not unit)
    ]
    till = "quantity" in formulas and ("revenue" in formulas or bool(stamped))
    return Plan(
        choice.layout.name,
        formulas,
        columns,
        clock,
        kept,
        watched,
        ignored,
        settings.ignore,
        till,
        unit,
    )


def _join_time(choice: Choice, top: pd.DataFrame) -> str:
    """Make one formula of the time and its parts, and say what it counts.

    A whole date needs nothing more. A week, month or day needs the coarser columns beside it.
    """
    parts = {x: choice.formulas.pop(x) for x in TIMES if x in choice.formulas}
    if not parts:
        return ""

    def values(part: str) -> pd.Series:
        field = FIELD.fullmatch(parts[part])
        return top[int(field[1])] if field else pd.Series(dtype="str")

    def is_whole(part: str) -> bool:
        return holds_dates(values(part)) or (part == "time" and not len(values(part)))

    named = [x for x in parts if x in choice.named | choice.layout.formulas and x != "year"]
    unsure = "time" in parts and not is_whole("time")  # a count, in a column that says not of what
    main = named[0] if named else next((x for x in parts if x not in ("time", "year")), None)
    if main is None or not (named or unsure):
        main = next(iter(parts))
    clock = counted_by(choice.sources(parts[main])[-1]) if main == "time" else main
    choice.formulas["time"] = parts[main]

    needs = {"day": ["year", "month", "week"], "year": []}.get(clock, ["year"])
    if clock == "day" and "week" in parts and pd.to_numeric(values(main), "coerce").max() > 7:
        needs.remove("week")
    beside = {
        x: parts[x] for x in needs if x in parts and (x in choice.named or not is_whole(main))
    }
    if beside:
        texts = [
            f"{beside[x].replace(':time}', ':text}')}" if x in beside else "''"
            for x in ("year", "month", "week")
        ]
        choice.formulas["time"] = f"concat({", '#', ".join(texts)}, '#') || {parts[main]}"
    return clock


def _keep(choice: Choice, top: pd.DataFrame) -> dict[str, str]:
    """Add formulas for the further columns that this table has. Lookup files may have the rest."""
    settings, kept = choice.settings, {}
    for number, name in enumerate(settings.keep):
        found = position(choice.header, [name])
        if found is None and (settings.products or settings.stores or "trip" in choice.formulas):
            continue
        formula = choice.field(name, "kept")
        if (
            found is not None
            and top[found].dropna().str.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?").all()
        ):
            formula = formula.replace("text", "number") if top[found].notna().any() else formula
        kept[name] = f"kept{number}"
        choice.formulas[kept[name]] = formula
    return kept


def _times_of_day(choice: Choice, top: pd.DataFrame) -> list[int]:
    """The columns, of those that hold the time, whose rows have different times of day."""
    ours = [int(i) for i, _ in FIELD.findall(choice.formulas.get("time", ""))]
    clocks = [
        i for i, x in enumerate(choice.header) if plain(x) == "time" and mostly(top[i], CLOCK)
    ]
    return [i for i in ours + clocks if _clocks(top[i]).nunique() > 1]


def _clocks(stamps: pd.Series) -> pd.Series:
    return stamps[stamps.str.contains(":")].str.replace(r"^.*[ T_,](\d\d?:)", r"\1", regex=True)


def _watch(choice: Choice, top: pd.DataFrame, used: set[int]) -> dict[str, str]:
    """Add formulas for the unused columns that might name a seller, a year or a size."""
    header, watched = choice.header, {}
    merged = [i for i in choice.unread if i is not None]  # the user sums over these
    for key in "store", "chain":
        if key in choice.named and key not in choice.formulas:
            merged += [
                i for i, x in enumerate(header) if plain(x) in map(plain, SPELLINGS[key].split())
            ]
    kept = {position(header, [name]) for name in choice.settings.keep}
    measures = {plain(x) for ours in [*NUMBERS, "sale"] for x in SPELLINGS[ours].split()}
    for i, name in enumerate(header):
        values = top[i].dropna()
        if not plain(name) or i in used - kept or i in merged or values.nunique() > MANY:
            continue
        is_amount = mostly(values, NUMBER) and values.str.contains(r"\d[.,]\d*[1-9]").any()
        is_detail = is_amount or plain(name) in measures or OF_A_PURCHASE.search(plain(name))
        if (is_detail or mostly(values, CLOCK)) and not SIZE.search(plain(name)):
            continue
        if merged and values.nunique() > 1 and top.groupby(merged)[i].nunique().max() == 1:
            continue  # it only describes what the user sums over
        watched[name] = f"watched{plain(name).encode().hex()}"
        choice.formulas[watched[name]] = f"hash({{{i}:text}})"
    return watched
