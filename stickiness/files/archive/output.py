"""The output folder. Tables appear only when whole, and replace only tables that we wrote."""

import json
from collections.abc import Iterable, Sequence
from hashlib import file_digest
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from stickiness.errors import InputError
from stickiness.files.export import write_csv

RECORD = ".stickiness-tables.json"  # the SHA-256 of each table that was written here


def check_folder(out: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    """Refuse if writing these files would destroy an input, or anything else of the user's."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder as --out.")
    for path in (out / name for name in names):
        if not path.exists():
            continue
        if any(path.samefile(file) for file in inputs):
            raise InputError(f"{path} is an input, and a result would replace it. Change --out.")
        if not path.is_file() or _digest(path) not in _written(out).get(path.name, []):
            raise InputError(
                f"{path} is not a result of `stickiness analyze`, or has been edited. "
                "Move it, or change --out."
            )


def join(parts: Sequence[Path], table: Path) -> None:
    """Write Parquet parts, one at a time, into one CSV or Parquet file, and delete them."""
    if table.suffix == ".csv":
        with table.open("wb") as file:
            for part in parts:
                write_csv(pd.read_parquet(part), file, header=part == parts[0])
                part.unlink()
        return
    with pq.ParquetWriter(table, pq.read_schema(parts[0]).remove_metadata()) as writer:
        for part in parts:
            writer.write_table(pq.read_table(part))
            part.unlink()


def publish(tables: Sequence[Path], out: Path) -> None:
    """Move finished tables into `out`. The record comes first, and vouches for old and new."""
    record = _written(out)
    for table in tables:
        record[table.name] = [_digest(table), *record.get(table.name, [])[:3]]
    (note := tables[0].with_name(RECORD)).write_text(json.dumps(record))
    for path in note, *tables:
        path.replace(out / path.name)


def _written(out: Path) -> dict[str, list[str]]:
    try:
        return json.loads((out / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
