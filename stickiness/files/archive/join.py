"""Join the batches' parts of a table into one file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet as pq

from stickiness.files.export import write_csv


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
