"""Delimited text. DuckDB reads a regular file where it lies; any other is first copied clean."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from stickiness.errors import InputError
from stickiness.files.sql import Database, fresh, paths, quoted
from stickiness.files.tables.headers import TITLE_ROWS, Lacks, NoHeader, find_header, is_subheading
from stickiness.files.tables.spellings import TOTAL
from stickiness.files.tables.table import Table

DELIMITERS = ",;\t| "
BLOCK = 1 << 20  # bytes decoded at a time
LONGEST_HEADER = 1 << 16
ALIGNED_ROWS = 10_000  # that show where fixed-width columns lie
ENCODINGS = ["utf_8", "cp1252"]
UTF_16 = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class TextTable(Table):
    def __init__(
        self, db: Database, label: str, path: Path, lacks: Lacks, encoding: str, room: Path
    ):
        self.db, self.label, self.path, self.encoding, self.room = db, label, path, encoding, room
        lines = [line[:LONGEST_HEADER] for line in islice(self.lines(), TITLE_ROWS)]
        if lines and "\0" in lines[0]:
            raise NoHeader(f"{label} is not a table in a format that can be read.")
        candidates = [
            [] if mark == " " and re.search("[,;\t|]", line) else next(_split([line], mark), [])
            for line in lines
            for mark in DELIMITERS
        ]
        found = find_header(label, candidates, lacks)
        self.titles, which = divmod(found, len(DELIMITERS))
        self.delimiter = DELIMITERS[which]
        self.header = [cell.strip() for cell in candidates[found]]
        self.quoting = not (self.delimiter == "\t" and "upc_descr" in self.header)  # 12" PIZZA
        with path.open("rb") as file:
            head = file.read(8 * BLOCK)
        # DuckDB reads UTF-8 alone, keeps the quotes of `a, "b"`, and counts titles differently.
        self.regular = (
            encoding in ("auto", "utf-8")
            and self.delimiter != " "
            and not self.titles
            and not re.search(rb' "|\0|\n#', head)
        )

    def lines(self) -> Iterator[str]:
        """The file's text. Each block decodes itself, so no part speaks for another."""
        with self.path.open("rb") as file:
            encoding = "utf-16" if file.peek(2).startswith(UTF_16) else self.encoding
            if encoding != "auto":
                try:
                    yield from (x.lstrip("\ufeff") for x in io.TextIOWrapper(file, encoding))
                except UnicodeError:
                    raise InputError(
                        f"{self.label} is cut short, or is not in {encoding}. Name its encoding."
                    ) from None
                return
            while block := file.read(BLOCK) + file.readline():
                text = from_bytes(block, cp_isolation=ENCODINGS, threshold=1, language_threshold=2)
                if not text:
                    raise NoHeader(
                        f"{self.label} is not a table in Unicode or Windows-1252 text. "
                        "If it is text, name its encoding, as in encoding=cp1250."
                    )
                yield from (x.lstrip("\ufeff") for x in io.StringIO(str(text.best()), None))

    def aligned(self) -> pd.DataFrame | None:
        """The table, if spaces pad its columns to fixed widths and also stand within values."""
        top = islice(self.lines(), self.titles, ALIGNED_ROWS)
        if self.delimiter != " " or len({len(row) for row in _split(top, " ") if row}) == 1:
            return None
        text = io.StringIO("".join(islice(self.lines(), self.titles, None)))
        frame = pd.read_fwf(text, infer_nrows=ALIGNED_ROWS, dtype="str", na_filter=False)
        return frame[self.header] if set(self.header) <= set(frame) else None

    def direct(self, types: Mapping[int, str]) -> str:
        if not self.regular:
            return self.numbered
        names = {f"c{i}": types.get(i, "VARCHAR") for i in range(len(self.header))}
        return _read_csv(self.path, names, self.delimiter, '"' * self.quoting, header=True)

    @cached_property
    def numbered(self) -> str:  # type: ignore[override]
        """A clean copy, all text, with each row's `line` in the original."""
        copy = fresh(self.room, ".csv")
        with copy.open("w", encoding="utf-8", newline="") as target:
            csv.writer(target, lineterminator="\n").writerows(self._rows())
        names = {f"c{i}": "VARCHAR" for i in range(len(self.header))} | {"line": "BIGINT"}
        return _read_csv(copy, names, ",", '"', header=False)

    def _rows(self) -> Iterator[list]:
        line, ended, width = 0, True, len(self.header)

        def lines() -> Iterator[str]:
            nonlocal line, ended
            for line, text in enumerate(self.lines(), 1):
                ended = text.endswith("\n")
                if line > self.titles + 1:
                    yield text.rstrip("\x1a")

        named = max(i for i, name in enumerate(self.header) if name) + 1
        last = self.titles + 1  # the last line that was not blank
        try:
            for row in _split(lines(), self.delimiter, self.quoting, strict=True):
                if not "".join(row).strip() or (line == self.titles + 2 and is_subheading(row)):
                    continue
                if len(row) < named and (ended or line > last + 1) and _is_note(row):
                    row = [""] * width  # the ledger counts it as a row with no product
                if len(row) < named or "".join(row[width:]).strip():
                    cause = "Is a separator missing, or unquoted within a value?"
                    raise InputError(
                        f"{self.label}, row {line}: {len(row)} values under {width} columns. "
                        + (cause if ended else "The file seems to be cut short.")
                    )
                last, row = line, (row + [""] * width)[:width]
                if row[0].strip() != self.header[0] or [*map(str.strip, row)] != self.header:
                    yield [*row, line]  # not the header again, as in files joined end to end
        except csv.Error:
            raise InputError(
                f"{self.label}, row {line}: a quote is unmatched, or the file is cut short."
            ) from None


def _read_csv(path: Path, columns: dict[str, str], delimiter: str, quote: str, header: bool) -> str:
    return f"""read_csv({paths([path])}, auto_detect = false, header = {header},
        columns = {columns}, delim = {quoted(delimiter)}, quote = '{quote}', escape = '{quote}',
        compression = 'none', hive_partitioning = false)"""


def _is_note(row: list[str]) -> bool:
    """Whether a short row is a comment, a total or a remark, and not a row that lost its values."""
    remark = len(row) == 1 and re.fullmatch(r"[^;\t|]*[^\W\d]{2}:? [^;\t|]*", row[0])
    return bool(remark or row[0].startswith(("#", "```")) or re.match(TOTAL, row[0]))


def _split(
    lines: Iterable[str], delimiter: str, quoting: bool = True, strict: bool = False
) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = map(str.strip, lines)
    elif strict:  # strictness should catch an open quote, not a space after a closed one
        lines = (re.sub(f'" +(?=[{delimiter}\n])', '"', x) if '" ' in x else x for x in lines)
    quote = '"' if quoting else None
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict
    )
