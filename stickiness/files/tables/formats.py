"""From what the user names to tables that DuckDB can query."""

import bz2
import gzip
import lzma
import shutil
import struct
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.errors import CategoricalConversionWarning
from python_calamine import CalamineError

from stickiness.errors import InputError
from stickiness.files.sources import Item, hidden
from stickiness.files.sql import Database, fresh, paths, quoted
from stickiness.files.tables.delimited import TextTable
from stickiness.files.tables.headers import TITLE_ROWS, Lacks, NoHeader, find_header, is_subheading
from stickiness.files.tables.table import Table

COMPRESSED: dict[bytes, Callable] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
DAMAGE = (EOFError, ValueError, struct.error, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
STATA_ROWS = 1_000_000  # read at a time


@dataclass(frozen=True)
class Opener:
    """Opens files, and the sheets and members within them. `lacks` tells a header from a title."""

    db: Database
    scratch: Path
    lacks: Lacks
    encoding: str

    def tables(self, item: Item, label: str = "") -> Iterator[Table]:
        if isinstance(item, pd.DataFrame):
            named = any(name and name not in item for name in item.index.names)
            yield self._frame(item.reset_index() if named else item, "The DataFrame", 1)
            return
        label = label or item.name
        try:
            yield from self._file(item, label)
        except InputError:
            raise
        except (*DAMAGE, OSError, CalamineError, tarfile.TarError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "it is damaged, locked or cut short"
            raise InputError(f"{label} cannot be read: {cause}.") from error

    def _file(self, path: Path, label: str) -> Iterator[Table]:
        with path.open("rb") as file:
            magic = file.read(4)
        suffix = path.suffix.lower()
        if suffix in (".rda", ".rdata", ".rds"):
            raise NoHeader(f"{label}: R files are not read. Save it from R with write.csv().")
        if suffix == ".tgz" or ".tar" in map(str.lower, path.suffixes):
            with tarfile.open(path) as tar:
                files = {x.name: partial(tar.extractfile, x) for x in tar if x.isfile()}
                yield from self._members(files, label)
        elif unpack := COMPRESSED.get(magic[:2]) or COMPRESSED.get(magic[:3]):
            yield from self._unpacked(partial(unpack, path), path.stem, label)
        elif magic == b"PAR1":
            yield self._parquet(path, label)
        elif suffix == ".dta":
            for codes, labels in stata_chunks(path):
                yield self._frame(codes, label, codes.index[0] + 1, labels)
        elif magic == b"\xd0\xcf\x11\xe0" or (magic[:2] == b"PK" and suffix in WORKBOOKS):
            with pd.ExcelFile(path, engine="calamine") as book:
                yield from those_that_open(self._sheet(book, x, label) for x in book.sheet_names)
        elif magic in (b"PK\3\4", b"PK\5\6"):
            with zipfile.ZipFile(path) as archive:
                names = sorted(x for x in archive.namelist() if not x.endswith("/"))
                yield from self._members({x: partial(archive.open, x) for x in names}, label)
        else:
            text = TextTable(self.db, label, path, self.lacks, self.encoding, self.scratch)
            aligned = text.aligned()
            yield text if aligned is None else self._frame(aligned, label, text.titles + 2)

    def _members(self, members: Mapping[str, Callable], label: str) -> Iterator[Table]:
        names = [name for name in members if not hidden(name)]
        if not names:
            raise NoHeader(f"{label} is empty.")
        return those_that_open(self._unpacked(members[x], x, f"{label}, {x}") for x in names)

    def _unpacked(self, stream: Callable, name: str, label: str) -> Iterator[Table]:
        copy = fresh(self.scratch, "".join(Path(name).suffixes[-2:]))
        with stream() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield from self.tables(copy, label)
        finally:
            copy.unlink(missing_ok=True)

    def _parquet(self, path: Path, label: str) -> Table:
        zones = {field.name: getattr(field.type, "tz", None) for field in pq.read_schema(path)}
        relation = f"read_parquet({paths([path])}, hive_types_autocast = false)"
        header = self.db.sql(f"FROM {relation}").columns
        local = [
            f"timezone({quoted(zones[name])}, #{i})" if zones.get(name) else f"#{i}"
            for i, name in enumerate(header, 1)
        ]
        columns = ", ".join(f"{column} c{i}" for i, column in enumerate(local))
        numbered = f"(SELECT {columns}, file_row_number + 1 AS line FROM {relation})"
        return Table(self.db, label, [name.strip() for name in header], numbered)

    def _sheet(self, book: pd.ExcelFile, name: Any, label: str) -> Iterator[Table]:
        label = f"{label}, sheet {name!r}"
        cells = book.parse(name, header=None, dtype=object, na_filter=False)
        top = [[str(cell) for cell in row] for row in cells.head(TITLE_ROWS).to_numpy()]
        found = find_header(label, top, self.lacks)
        values = cells.to_numpy(copy=True)
        for first, last in book.book.get_sheet_by_name(name).merged_cell_ranges or []:
            if found < first[0] < len(values) and first[1] < len(top[0]):
                values[first[0] : last[0] + 1, first[1]] = values[first]
        body = pd.DataFrame(values[found + 1 :], columns=top[found], dtype=object)
        yield self._frame(body.mask(body == ""), label, found + 2)

    def _frame(
        self, frame: pd.DataFrame, label: str, first_line: int, labels: pd.DataFrame | None = None
    ) -> Table:
        header = [str(name).strip() for name in frame.columns]
        if len(frame) and is_subheading(str(x) for x in frame.iloc[0].astype(object).fillna("")):
            frame, first_line = frame.iloc[1:], first_line + 1
        columns = {f"c{i}": _array(frame.iloc[:, i]) for i in range(len(header))}
        if labels is not None:
            columns |= {f"t{header.index(str(x))}": _array(labels[x]) for x in labels}
        columns["line"] = pa.array(pd.RangeIndex(first_line, first_line + len(frame)).to_numpy())
        self.db.register(name := f"t{fresh(self.scratch).name}", pa.table(columns))
        return Table(self.db, label, header, name)


def those_that_open[T](parts: Iterable[Iterator[T]]) -> Iterator[T]:
    """Empty sheets, pictures and the like are passed over, unless there is nothing else."""
    faults, opened = [], False
    for part in parts:
        try:
            yield from part
            opened = True
        except NoHeader as fault:
            faults.append(fault)
    if faults and not opened:
        raise max(faults, key=lambda fault: len(str(fault)))


def _array(column: pd.Series) -> pa.Array:
    """A column of one type. Among text, a true number gets an exponent, which settles its mark."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if column.dtype == object:
        column = column.map(_cell, na_action="ignore").astype("str")
    return pa.array(column, from_pandas=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.16e}"
    return str(value)


def stata_chunks(path: Path) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Runs of rows: their codes, which serve as numbers and flags, and their labels, as names."""
    with pd.read_stata(path, chunksize=STATA_ROWS, convert_categoricals=False) as chunks:
        labelled = [name for name in chunks.variable_labels() if _names_its_codes(path, name)]
        with pd.read_stata(path, chunksize=STATA_ROWS, columns=labelled) as labels:
            for codes in chunks:
                yield codes, _next_chunk(labels) if labelled else codes[[]]


def _names_its_codes(path: Path, column: str) -> bool:
    """Whether each code has a label of its own. Labels that repeat would merge products."""
    with pd.read_stata(path, chunksize=STATA_ROWS, columns=[column]) as chunks:
        try:
            return _next_chunk(chunks)[column].dtype == "category"
        except (ValueError, StopIteration):
            return False


def _next_chunk(chunks: Iterator[pd.DataFrame]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=CategoricalConversionWarning):
        return next(chunks)
