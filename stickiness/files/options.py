"""Parameters for reading files."""

import codecs
import os
from typing import Literal

from pydantic import Field, field_validator

from stickiness.errors import unknown
from stickiness.files.prices.layouts import SPELLINGS
from stickiness.options import Options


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
    columns: dict[str, str] = Field(
        {}, description="Your names for our columns. An empty name ignores that column."
    )
    products: str | None = Field(None, description="A file of products' names and categories.")
    stores: str | None = Field(None, description="A file of stores' chains.")
    frequency: Literal["auto", "day", "week", "month"] = Field(
        "auto", description="The unit of time: by default the data's own, or weeks for till lines."
    )
    anonymise: bool = Field(False, description="Replace identifiers; show no single series.")

    @field_validator("products", "stores", mode="before")
    @classmethod
    def _path_as_text(cls, path: object) -> object:
        return os.fspath(path) if isinstance(path, os.PathLike) else path

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        for ours in columns:
            if ours not in (known := [*SPELLINGS, "date", "week", "month"]):
                raise unknown("column", ours, known)
        return columns
