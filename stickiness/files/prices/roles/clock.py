"""One formula for a row's time, from the columns that hold its parts."""

import re

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.roles.choose import Choice
from stickiness.files.prices.roles.layouts import TIMES
from stickiness.files.tables.headers import FIELD, counted_by, plain
from stickiness.files.tables.looks import CLOCK, MONTH, holds_dates, mostly

COARSER = ["year", "month", "week"]  # in the order in which a stamp holds them


def join_time(choice: Choice, top: pd.DataFrame) -> str:
    """Leave one formula, `time`, in the place of its parts, and say what its numbers count.

    A whole date needs nothing more. A week, month or day needs the coarser columns beside it.
    """
    parts = {x: choice.formulas.pop(x) for x in TIMES if x in choice.formulas}
    if not parts:
        return ""
    values = {x: _values(formula, top) for x, formula in parts.items()}
    whole = {x for x in parts if holds_dates(values[x]) or (x == "time" and values[x].empty)}
    main = _main(choice, list(parts), "time" in whole)
    clock = counted_by(choice.sources(parts[main])[-1]) if main == "time" else main

    needs = {"day": COARSER, "year": []}.get(clock, ["year"])
    beside = {x: parts[x] for x in needs if x in parts and (x in choice.named or main not in whole)}
    if pd.to_numeric(values[main], "coerce").max() > 7:
        beside.pop("week", None)  # these are not days of the week
    if "year" in beside and mostly(values[main], MONTH):
        _refuse_fiscal(choice.sources(parts["year"])[0], values["year"])
    choice.formulas["time"] = parts[main]
    if beside:
        texts = [beside.get(x, "''").replace(":time}", ":text}") + ", '#'" for x in COARSER]
        choice.formulas["time"] = f"concat({', '.join(texts)}) || {parts[main]}"
    return clock


def times_of_day(choice: Choice, top: pd.DataFrame) -> list[int]:
    """The columns, of those that hold the time, whose rows have different times of day."""
    columns = choice.positions("time")
    names = map(plain, choice.header)
    columns += [i for i, name in enumerate(names) if name == "time" and mostly(top[i], CLOCK)]
    return [i for i in columns if _clocks(top[i]).nunique() > 1]


def _main(choice: Choice, parts: list[str], is_dated: bool) -> str:
    """The part that the user or the layout names, else a whole date, else the finest."""
    named = [x for x in parts if x in choice.named | choice.layout.formulas and x != "year"]
    units = [] if is_dated else [x for x in parts if x not in ("time", "year")]
    return (named or units or parts)[0]


def _refuse_fiscal(name: str, years: pd.Series) -> None:
    if re.search("^f[iy]", plain(name)) or mostly(years, r".*\d\d[-/]\d\d.*"):
        raise InputError(
            f"{name!r} holds fiscal years, so the order of their months is in doubt. "
            "Add a column of dates, or number the months from the start of the fiscal year."
        )


def _values(formula: str, top: pd.DataFrame) -> pd.Series:
    field = FIELD.fullmatch(formula)
    return top[int(field[1])] if field else pd.Series(dtype="str")


def _clocks(stamps: pd.Series) -> pd.Series:
    return stamps[stamps.str.contains(":")].str.replace(r"^.*[ T_,](\d\d?:)", r"\1", regex=True)
