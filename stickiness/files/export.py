"""Write tables that a spreadsheet opens safely."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+\-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+\-]?\d+)?%?|-"


def write_csv(frame: pd.DataFrame, to: str | os.PathLike | BinaryIO, header: bool = True) -> None:
    """Write a frame, without its index, as UTF-8.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, as OWASP advises.
    Numbers, negative or not, and codes such as 00123 are written as they are.
    """
    names = _inert(frame.columns.map(str)).tolist()
    table = pa.table([_cells(column) for _, column in frame.items()], names)
    csv.write_csv(table, to, csv.WriteOptions(include_header=header))


def csv_text(frame: pd.DataFrame) -> str:
    """What `write_csv` writes."""
    write_csv(frame, file := io.BytesIO())
    return file.getvalue().decode()


def join(parts: Sequence[Path], table: Path) -> None:
    """Write Parquet parts, one at a time, into one CSV or Parquet file, and delete them."""
    if table.suffix == ".csv":
        with table.open("wb") as file:
            for part in parts:
                write_csv(pq.read_table(part).to_pandas(), file, header=part == parts[0])
                part.unlink()
        return
    with pq.ParquetWriter(table, pq.read_schema(parts[0]).remove_metadata()) as writer:
        for part in parts:
            writer.write_table(pq.read_table(part))
            part.unlink()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "biuf":
        return pa.array(column, from_pandas=True)
    codes, distinct = pd.factorize(column)  # codes and dates repeat: spell each once
    return pa.array(_inert(distinct.astype("str"))).take(pa.array(codes, mask=codes < 0))


def _inert(texts: pd.Index) -> pd.Index:
    texts = texts.astype("str")
    return texts.where(~texts.str.match(_FORMULA) | texts.str.fullmatch(_NUMBER), "'" + texts)
