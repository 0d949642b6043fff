"""A table that DuckDB can query: at full speed, and with care only if that fails.

The quick tries trust what the top rows show, and any value that contradicts them stops them. The
last looks at every row, and either reads them all or names the first that it cannot.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property

import duckdb
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.sql import Database, fetch, quoted
from stickiness.files.tables import spellings
from stickiness.files.tables.dates import BadTime
from stickiness.files.tables.headers import FIELD

TOP = 10_000  # rows
UNREADABLE = duckdb.InvalidInputException, duckdb.ConversionException
# For each kind of value, the type and the forms that DuckDB's own fast parsers read rightly.
PLAIN = {
    "number": ("DOUBLE", r"-?[\d.]*"),
    "flag": ("DOUBLE", "[01]"),
    "time": ("DATE", r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d.*)?"),
}


class Table:
    """The SQL `numbered` has columns c0, c1, … and `line`. Labels of the codes in c0 are in t0."""

    def __init__(
        self, db: Database, label: str, header: list[str], numbered: str, delimiter: str = ""
    ) -> None:
        self.db, self.label, self.header, self.numbered = db, label, header, numbered
        self.delimiter = delimiter  # of the text that it was made from

    def direct(self, types: Mapping[int, str]) -> str:
        """The rows by the quickest way, in which text may be parsed as these `types`."""
        return self.numbered

    @cached_property
    def top(self) -> pd.DataFrame:
        """The first rows as text, with columns numbered from 0, and blanks as missing values."""

        def read(rows: str) -> pd.DataFrame:
            types = self.types(rows)
            texts = (spellings.as_text(f"c{i}", types[f"c{i}"]) for i in range(len(self.header)))
            top = fetch(self.db, f"SELECT {', '.join(texts)} FROM {rows} LIMIT {TOP}").astype("str")
            top = top.set_axis(range(top.shape[1]), axis=1).apply(lambda x: x.str.strip())
            return top.mask(top.apply(lambda x: x.str.lower().isin(spellings.MISSING)))

        with suppress(*UNREADABLE):
            return read(self.direct({}))
        return self._carefully(read)

    def types(self, rows: str) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self.db.sql(f"DESCRIBE FROM {rows}").fetchall()}

    def scan[T](
        self, formulas: Mapping[str, str], query: Callable[[str], T], decimal: str, unreadable: str
    ) -> T:
        """Call `query` with a relation that has one column for each of `formulas`.

        With `unreadable="drop"`, a number that cannot be read is infinite, and no error. With "",
        the error does not offer that setting.
        """
        fields = sorted({(int(i), kind) for i, kind in FIELD.findall(" ".join(formulas.values()))})
        stored, lenient = self.types(self.direct({})), unreadable == "drop"
        written = [(i, kind) for i, kind in fields if stored[f"c{i}"] == "VARCHAR"]
        numbers = [i for i, kind in written if kind == "number"]

        def run(rows: str, mark: str | None) -> T:
            types = self.types(rows)
            values = (f"{spellings.value(i, x, types, mark, lenient)} {x}{i}" for i, x in fields)
            named = (FIELD.sub(r"\2\1", f'{sql} AS "{x}"') for x, sql in formulas.items())
            read = f"(SELECT {', '.join(values)} FROM {rows})"
            return query(f"(SELECT {', '.join(named)} FROM {read})")

        def check_and_run(rows: str) -> T:
            mark = self._settled_mark(numbers) if decimal == "auto" else decimal
            remedy = " To leave out and count such rows, set unreadable=drop." * bool(unreadable)
            problem = f"is not a number{f' with a decimal {mark}' if mark else ''}. "
            problem += f"Correct it or leave it blank.{remedy}"
            for i in [] if lenient else numbers:
                number = spellings.value(i, "number", stored, mark, lenient=True)
                self.refuse(i, f"isinf({number})", problem)
            problem = "is neither yes nor no. To ignore the column, add --column sale= (empty)."
            for i in (i for i, kind in written if kind == "flag"):
                self.refuse(i, f"{spellings.flag(f'c{i}')} IS NULL", problem)
            return run(rows, mark)

        for is_parsed in [] if lenient else [True, False]:
            with suppress(*UNREADABLE):
                top = f"(FROM {self.direct({})} LIMIT {TOP})"
                mark = self._mark(top, numbers) if decimal == "auto" else decimal
                return run(self.direct(self._plain(written, mark) if is_parsed else {}), mark)
        return self._carefully(check_and_run)

    def refuse(self, column: int, condition: str, problem: str) -> None:
        """Raise an error that names the first row where `condition` holds, if there is one."""
        first = f"SELECT line, c{column} FROM {self.numbered} WHERE {condition} ORDER BY 1 LIMIT 1"
        if row := self.db.execute(first).fetchone():
            value = f"{str(row[1])[:40]!r} in column {self.header[column]!r}"
            raise InputError(f"{self.label}, row {row[0]}: {value} {problem}")

    def locate(self, column: int, fault: BadTime) -> None:
        """Raise `fault` again with its row, if it is in this column."""
        stamp = spellings.stamp(f"c{column}::VARCHAR")
        self.refuse(column, f"{stamp} = {quoted(fault.written)}", fault.problem)

    def _carefully[T](self, query: Callable[[str], T]) -> T:
        try:
            return query(self.numbered)
        except (*UNREADABLE, duckdb.IOException) as error:
            raise InputError(f"{self.label} cannot be read: {str(error).splitlines()[0]}") from None

    def _plain(self, fields: list[tuple[int, str]], mark: str | None) -> dict[int, str]:
        """The types of the columns that have one use, and whose top rows are `PLAIN`."""
        columns = [i for i, _ in fields]
        kinds = PLAIN.keys() - ([] if mark == "point" else ["number"])
        tried = {i: PLAIN[kind] for i, kind in fields if kind in kinds and columns.count(i) == 1}
        top = {i: self.top[i].dropna() for i in tried}
        return {i: x for i, (x, form) in tried.items() if top[i].str.match(f"^{form}$").all()}

    def _mark(self, rows: str, columns: list[int]) -> str | None:
        """The decimal mark that more values demand, if any does."""
        point, comma = (f"regexp_full_match(b, {spellings.pattern(x)})" for x in ("point", "comma"))
        texts = f"SELECT DISTINCT unnest([{', '.join(f'c{i}' for i in columns)}]::TEXT[]) AS text"
        votes = f"""SELECT if({point}, 'point', 'comma') AS mark
            FROM (SELECT {spellings.bare("text")} AS b FROM ({texts} FROM {rows}))
            WHERE {point} != {comma} GROUP BY 1 ORDER BY count(*) DESC, mark DESC"""
        return (self.db.execute(votes).fetchone() or [None])[0]

    def _settled_mark(self, columns: list[int]) -> str:
        """The mark of all the rows. If none demands one, the likes of 1.234 are refused."""
        if mark := self._mark(self.numbered, columns):
            return mark
        for i in columns:
            # Between commas 1.234 is a decimal, unless it stands beside the likes of 990, or
            # all are like $1.230.
            hundreds = f"FROM {self.numbered} WHERE {spellings.bare(f'c{i}')} ~ '\\d{{3}}' LIMIT 1"
            is_round = spellings.mostly(self.top[i], r"\D+[\d.]+0\D*|[\d.]+0\D+")
            is_safe = self.delimiter == "," and not (is_round or self.db.sql(hundreds).fetchall())
            doubtful = quoted(rf"[^eE]*\d{',' if is_safe else '[.,]'}\d{{3}}")
            problem = "could hold thousands or a fraction. Set decimal=point or decimal=comma."
            self.refuse(i, f"{spellings.bare(f'c{i}')} ~ {doubtful}", problem)
        return "point"
