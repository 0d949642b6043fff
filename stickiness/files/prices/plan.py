"""How to read one table, given its top rows: our columns, its time, and the columns that remain."""

import re
import shlex

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices import suggest
from stickiness.files.prices.layouts import KEYS, SIZE, SPELLINGS, TIMES
from stickiness.files.prices.roles import ACROSS, DATE_IN_NAME, YEAR, Roles, key_parts
from stickiness.files.sql import quoted
from stickiness.files.tables.dates import CLOCK, DATE, MONTH
from stickiness.files.tables.headers import FIELD, NoHeader, counted_by, listing, plain, position
from stickiness.files.tables.spellings import CURRENCY, NO, YES, kind_of, mostly
from stickiness.files.tables.table import TOP, Table
from stickiness.parameters import Parameters

COARSER = ["year", "month", "week"]  # in the order in which a stamp holds them
AMOUNT = rf"(?-i:\PL*{CURRENCY})?\PL*(?:e\PL+)?"  # with no word but a currency, unlike 500 g
MOST_SIZES = 4  # of one product. A column with more, such as `packs_sold`, is no size
TWO_CURRENCIES = "has a series in two currencies. Convert them to one."
# The values that a column must hold to take a role by its name alone.
FORMS = dict.fromkeys(["quantity", "cost", "stated_regular"], AMOUNT) | dict.fromkeys(KEYS, ".+")
FORMS |= {"day": r".*\d.*", "sale": "|".join([r"\d\d?([.,]0+)?|0?[.,]\d+|[a-z]", *YES, *NO])}


class UnnamedPrices(NoHeader):
    """A table has products and dates, and may have prices, but its header does not say it all."""


class Plan(Roles):
    def __init__(self, table: Table, settings: Parameters, is_wide: bool) -> None:
        top = _top(table, settings)
        try:
            unfit = _unfit(Roles(table.header, table.label, settings), top)
            super().__init__(table.header, table.label, settings, unfit)
            self._require(top, settings, unfit)
            self.step = self._join_time(top)  # what whole numbers count, if their column says
        except InputError as fault:
            raise type(fault)(f"{table.label}: {fault}") from None
        header, formulas, is_log = self.header, self.formulas, settings.observed == "changes"
        timed = [i for i, x in enumerate(header) if plain(x) == "time" and mostly(top[i], CLOCK)]
        timed = [i for i in self.positions("time") + timed if _clocks(top[i]).nunique() > 1]
        if is_log:  # rows need their order within the day, and no quantity
            formulas["second"] = f"{{{timed[0]}:clock}}" if timed else "TIME '00:00'"
            for name in ["quantity", "revenue"] if "price" in formulas else []:
                formulas.pop(name, None)
        self.columns = {role: self.sources(role) for role in formulas if role in SPELLINGS}
        # A quantity that never varies within a product is the size of its pack.
        counts = (top[i] for i in self.positions("quantity") if not mostly(top[i], r"1(\.0+)?"))
        is_till = timed and not any(self._per_product(top, x) == 1 for x in counts)
        self.till = "quantity" in formulas and ("revenue" in formulas or bool(is_till))
        self.unit = _stated_unit(table)  # if it was once a panel
        self.is_empty = top.empty
        # Whether its form gives it a row for a product that is not on sale.
        self.has_blanks = is_wide or is_log or bool(self.layout.signature)
        self._sort_the_rest(top, settings)
        if settings.unreadable == "drop":
            numbers = self.positions("price", "revenue", "quantity")
            formulas["unreadable"] = " OR ".join(f"isinf({{{i}:number}})" for i in numbers) or "0"

    def _require(self, top: pd.DataFrame, settings: Parameters, unfit: list[int]) -> None:
        """Refuse a table that lacks a role, with the settings that its values suggest."""
        # Beside a column of dates, the date in a file's name may only be that of the export.
        times = (counted_by(name) or mostly(top[i], DATE) for i, name in enumerate(self.header))
        if "date" in self.missing() and re.search(DATE_IN_NAME, self.own_name()) and not any(times):
            self.formulas["time"] = self.from_name("time")
        if not (missing := self.missing()):
            return
        wanted = " or ".join(missing).replace("price", "price (or revenue with quantity)")
        cause = f"found no column for {wanted} among {listing(self.header)}."
        if len(top) and (found := suggest.completion(self, top)) is not None:
            mended = settings.model_copy(update={"columns": {**settings.columns, **found}})
            offer = suggest.sale_price(Roles(self.header, self.label, mended, unfit), top)
            remedy = suggest.command(mended.columns | offer)
            raise UnnamedPrices(f"{cause} Its values suggest {remedy}.")
        flags = " ".join(f"--column {name}=NAME" for name in missing)
        raise (UnnamedPrices if missing == ["price"] else NoHeader)(
            f"{cause} Add {flags} (in Python, columns=)."
        )

    def _join_time(self, top: pd.DataFrame) -> str:
        """Leave one formula, `time`, in the place of its parts, and say what its numbers count.

        The main part is the one that the user or the layout names, else a whole date, else the
        finest. Unless it is a whole date, it needs the coarser columns beside it.
        """
        if not (parts := [x for x in TIMES if x in self.formulas]):
            return ""
        names = {x: self.sources(x)[-1] for x in parts}
        values = {x: top[self.positions(x)].stack().astype("str") for x in parts}
        whole = [x for x in parts if mostly(values[x], DATE)]
        if "time" in parts and (values["time"].empty or not FIELD.fullmatch(self.formulas["time"])):
            whole.append("time")  # it comes from a name, or from a layout's formula
        named = [x for x in parts if x in self.named | self.layout.formulas and x != "year"]
        units = [x for x in parts if x not in ("time", "year") and "time" not in whole]
        main = (named or units or parts)[0]
        step = counted_by(names[main]) if main == "time" else main

        needs = {"day": COARSER, "year": []}.get(step, ["year"])
        beside = [x for x in needs if x in parts and (x in self.named or main not in whole)]
        if "week" in beside and pd.to_numeric(values[main], "coerce").max() > 7:
            beside.remove("week")  # these are not days of the week
        if "year" in beside and mostly(values[main], MONTH):
            _refuse_fiscal(names["year"], values["year"])
        formulas = {x: self.formulas.pop(x) for x in parts}
        texts = [formulas[x].replace(":time}", ":text}") if x in beside else "''" for x in COARSER]
        prefix = f"""concat({", '#', ".join(texts)}, '#') || """ if beside else ""
        self.formulas["time"] = prefix + formulas[main]
        return step

    def _sort_the_rest(self, top: pd.DataFrame, settings: Parameters) -> None:
        """Columns with no role are kept if the user asks, or else are ignored but watched."""
        header, used = self.header, self.positions()
        unused = [i for i, x in enumerate(header) if x and i not in used]
        unused = [i for i in unused if not (self.unit and header[i] == "calendar")]
        self.kept = {}  # the user's name, and ours. Lookup files may have the others
        for number, name in enumerate(settings.keep):
            if formula := self.field(name, "kept"):
                if (found := position(header, [name])) is not None:
                    formula = f"{{{found}:{kind_of(top[found])}}}"
                self.kept[name], self.formulas[f"kept{number}"] = f"kept{number}", formula
        self.ignored = [header[i] for i in unused if i not in self.positions()]
        if self.layout.signature and "store" in self.formulas:
            unused = []  # a vendor's layout knows all its columns
        free = [i for i in unused if i not in self.unread and not mostly(top[i], CLOCK)]
        ignored = [i for i in free if header[i] in self.ignored]
        self.suggested = {
            name: f"{'-p' if use == 'keep' else '--column'} {shlex.quote(f'{use}={name}')}"
            for name, use in suggest.other_prices(self, top, ignored).items()
        }
        labels = {*self.positions("chain", "name", "category")} - {*self.positions(*KEYS)}
        spare = [i for i in free + sorted(labels) if suggest.may_name(header[i], top[i])]
        # These could name a seller, a year or a size.
        self.spare = {header[i]: i for i in spare + [i for i in unused if i in self.unread]}
        # What a price is measured in is carried along, so that a change of it can be checked.
        prices = self.positions("price", "revenue")[-1:]
        signed = [i for i in prices if top[i].str.contains(r"[^\d.,e+-]").any()]
        sizes = [i for i in free if SIZE.search(plain(header[i]))]
        sizes = [i for i in sizes if not self._per_product(top, top[i]) > MOST_SIZES]
        if parts := [f"{{{i}:currency}}" for i in signed] + [f"{{{i}:text}}" for i in sizes]:
            self.formulas["measure"] = f"nullif(concat_ws(' ', {', '.join(parts)}), '')"
        cell = [top[i] for i in self.positions(*KEYS, "time") + list(self.spare.values())]
        for signs in (top[i].str.replace(r"\P{Sc}", "", regex=True) for i in signed if cell):
            if signs[signs > ""].groupby(cell).nunique().max() > 1:
                raise InputError(f"{self.label} {TWO_CURRENCIES}")

    def _per_product(self, top: pd.DataFrame, values: pd.Series) -> float:
        """How many different values a product has, on average."""
        products = [top[i] for i in self.positions("product")] or pd.Series(0, top.index)
        return values.groupby(products).nunique().mean()


def lengthened(table: Table, settings: Parameters) -> Table:
    """The table with a row for each price, if each product or each date has a column."""
    header, columns = table.header, settings.columns
    if columns.get("product") == ACROSS and ACROSS not in header:
        named = [name for theirs in columns.values() for name in key_parts(theirs, header)]
        usual = [x for role in [*TIMES, "store", "chain"] for x in SPELLINGS[role].split()]
        others = {"", *map(plain, [*named, *usual, *settings.ignore, *settings.keep])}
        heads, wide = ACROSS, [i for i, name in enumerate(header) if plain(name) not in others]
        wide = [i for i in wide if suggest.could_be_prices(table.top[i])] or wide
    else:
        date = f"{DATE_IN_NAME}(?: 00:00:00)?|{YEAR}"
        heads, wide = "date", [i for i, name in enumerate(header) if re.fullmatch(date, name)]
        prices = [*SPELLINGS["price"].split(), str(columns.get("price", ""))]
        if len(wide) < 2 or position(header, prices) is not None:
            return table
    types, cells = table.types(table.numbered), [f"c{i}" for i in wide]
    if any(types[x] == "VARCHAR" for x in cells):  # an exponent settles a true number's mark
        cells = [x if types[x] == "VARCHAR" else f"printf('%.16e', {x}::DOUBLE)" for x in cells]
    rest = [i for i in range(len(header)) if i not in wide]
    names = [quoted(header[i]) for i in wide]
    picks = [*(f"c{i}" for i in rest), *(f"unnest([{', '.join(x)}])" for x in (names, cells))]
    renamed = ", ".join(f"{pick} AS c{i}" for i, pick in enumerate(picks))
    rows = f"(SELECT {renamed}, line FROM {table.numbered})"
    long_header = [*(header[i] for i in rest), heads, "price"]
    return Table(table.db, table.label, long_header, rows, table.delimiter)


def _stated_unit(table: Table) -> str | None:
    if not {"time", "calendar"} <= set(table.header):
        return None
    column = {"unit": f"{{{table.header.index('calendar')}:text}}"}  # in Stata, a code's label

    def distinct(rows: str) -> list[tuple[str]]:
        return table.db.sql(f"SELECT DISTINCT unit FROM (FROM {rows} LIMIT {TOP})").fetchall()

    units = [unit.strip() for (unit,) in table.scan(column, distinct, "point", "") if unit]
    return units[0] if len(units) == 1 else None


def _top(table: Table, settings: Parameters) -> pd.DataFrame:
    try:
        return table.top
    except InputError:
        if not Roles(table.header, table.label, settings).missing():
            raise
        return pd.DataFrame(columns=range(len(table.header)), dtype="str")  # it is some other text


def _unfit(roles: Roles, top: pd.DataFrame) -> list[int]:
    """Columns that have a role's name but not its type, as when `units` holds Dollars."""
    found = [i for i in roles.positions("time") if mostly(top[i], CLOCK)]
    for role, form in FORMS.items() if len(top) else []:
        may_be_blank = role in ("cost", "stated_regular", "sale")
        columns = [i for i in roles.positions(role) if top[i].count() or not may_be_blank]
        values = {i: top[i].drop_duplicates() if role == "sale" else top[i] for i in columns}
        found += [i for i in columns if not mostly(values[i], form)]
    return found


def _refuse_fiscal(name: str, years: pd.Series) -> None:
    if re.search("^f[iy]", plain(name)) or mostly(years, r".*\d\d[-/]\d\d.*"):
        raise InputError(
            f"{name!r} holds fiscal years, so the order of their months is in doubt. "
            "Add a column of dates, or number the months from the start of the fiscal year."
        )


def _clocks(stamps: pd.Series) -> pd.Series:
    return stamps[stamps.str.contains(":")].str.replace(r"^.*[ T_,](\d\d?:)", r"\1", regex=True)
