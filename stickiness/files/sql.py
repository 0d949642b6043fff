"""DuckDB, set up once: in memory, offline, and spilling to a scratch folder."""

import glob
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.output.scratch import scratch_folder

Database = duckdb.DuckDBPyConnection
GIGABYTES = 4.0  # for reading a panel that is then held in memory
SAMPLE = 200_000  # rows


@contextmanager
def workspace(
    within: Path | None = None, gigabytes: float = GIGABYTES
) -> Iterator[tuple[Database, Path]]:
    """A private database that takes half of `gigabytes`, and a folder that goes with it."""
    with scratch_folder(within) as folder:
        settings: dict = {
            "memory_limit": f"{gigabytes * 500:.0f}MB",
            "threads": max(1, min(os.cpu_count() or 1, int(2 * gigabytes))),  # each needs memory
            "temp_directory": str(fresh(folder)),
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as db:
            with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar
                db.execute(f"SET enable_progress_bar = {sys.stdout.isatty()}")
            try:
                yield db, folder
            except duckdb.OutOfMemoryException:
                raise InputError(
                    f"{gigabytes:g} GB of memory, or the free disk, is too little for these data. "
                    "Run `stickiness analyze` with -p memory=GB."
                ) from None
            except duckdb.IOException as error:  # such as a full disk
                raise OSError(str(error).splitlines()[0]) from None
            except RuntimeError as error:  # how DuckDB reports Ctrl-C
                raise error.__cause__ or error from None


def fetch(db: Database, query: str) -> pd.DataFrame:
    return db.sql(query).to_arrow_table().to_pandas()


def fresh(scratch: Path, suffix: str = "") -> Path:
    """A path that no other task, nor another try at this one, will use."""
    return scratch / f"{uuid.uuid4().hex}{suffix}"


def quoted(text: object) -> str:
    """Any text as an SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def paths(files: Iterable[Path]) -> str:
    """Files as an SQL list, which DuckDB will not take for patterns."""
    return "[" + ", ".join(quoted(glob.escape(str(file))) for file in files) + "]"


def parquet(files: Iterable[Path]) -> str:
    """Our own Parquet files, as one relation."""
    return f"read_parquet({paths(files)}, union_by_name = true, hive_partitioning = false)"
