"""Parameters for reading files."""

import codecs
import os
from typing import Any, Literal

from pydantic import Field, field_validator

from stickiness.errors import InputError, unknown
from stickiness.files.prices.layouts import KEYS, PANEL_COLUMNS, SPELLINGS
from stickiness.options import Options

Frequency = Literal[
    "auto",
    "day",
    "week",
    "fortnight",
    "four_weeks",
    "month",
    "two_months",
    "quarter",
    "half_year",
    "year",
]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class FileOptions(Options):
    """What a file may leave in doubt."""

    date_order: Literal["auto", "dmy", "mdy", "ymd"] = Field(
        "auto", description="The order of day, month and year in dates such as 01/02/24."
    )
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", description="The decimal mark, for numbers such as 1.234 and 1,234."
    )
    encoding: str = Field(
        "auto", description="The encoding of text files other than Unicode and Windows-1252."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return name if name == "auto" else codecs.lookup(name).name
        except LookupError:
            raise unknown("encoding", name, ["utf-8", "cp1250", "cp1252", "gbk"]) from None


class ReadOptions(FileOptions):
    columns: dict[str, str | list[str]] = Field(
        {},
        description="Your names for our columns; a key may have several. Empty: there is none.",
    )
    keep: list[str] = Field([], description="Further columns to carry into the panel.")
    ignore: list[str] = Field(
        [], description="Columns to leave unread. Rows that only they tell apart are combined."
    )
    products: str | None = Field(None, description="A file of products' names and categories.")
    stores: str | None = Field(None, description="A file of stores' chains.")
    frequency: Frequency = Field(
        "auto",
        description="The calendar's step: by default the data's own, or weeks for till lines.",
    )
    week_start: Literal["auto", Weekday] = Field(
        "auto", description="The first day of a week: by default the day on which prices change."
    )
    observed: Literal["auto", "all", "changes"] = Field(
        "auto", description="Whether the rows are all the prices seen, or only their changes."
    )
    clashes: Literal["refuse", "drop"] = Field(
        "refuse", description="What to do with two prices for one series and time, and no quantity."
    )
    anonymise: bool = Field(False, description="Replace identifiers; show no single series.")

    @field_validator("products", "stores", mode="before")
    @classmethod
    def _path_as_text(cls, path: object) -> object:
        return os.fspath(path) if isinstance(path, os.PathLike) else path

    @field_validator("week_start", mode="before")
    @classmethod
    def _any_case(cls, day: object) -> object:
        return day.lower() if isinstance(day, str) else day

    @field_validator("keep", "ignore", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, Any]) -> dict[str, Any]:
        for ours, theirs in columns.items():
            if ours not in (known := [*SPELLINGS, "date"]):
                raise unknown("column", ours, known)
            if isinstance(theirs, list) and len(theirs) > 1 and ours not in KEYS:
                raise InputError(f"Only product and store may have several columns, not {ours}.")
        return columns

    @field_validator("keep")
    @classmethod
    def _new_names(cls, names: list[str]) -> list[str]:
        if taken := [name for name in names if name in PANEL_COLUMNS]:
            raise InputError(
                f"keep cannot take {taken[0]!r}, which is a column of ours. Rename it."
            )
        return names
