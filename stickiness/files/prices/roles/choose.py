"""Give columns their roles: the user's, else the layout's, else by a name with one meaning."""

from collections.abc import Collection, Sequence

from stickiness.files.prices.roles.headings import FILE, date_in_name, undated
from stickiness.files.prices.roles.layouts import KEYS, KINDS, NUMBERS, SPELLINGS, TIMES, layout_of
from stickiness.files.tables.headers import FIELD, joined, own_name, position
from stickiness.parameters import Parameters


class Choice:
    """Our `formulas` for one header, which name their columns by position. No value is looked at.

    The user's name for a role holds in the tables that have such a column.
    """

    def __init__(
        self, header: list[str], label: str, settings: Parameters, unfit: Collection[int] = ()
    ) -> None:
        self.header, self.label = header, label
        self.layout = layout_of(header)
        self.named = {"time" if x == "date" else x: y for x, y in settings.columns.items()}
        self.unread = {position(header, [name]) for name in settings.ignore}
        self.formulas = self.layout.located(header, self.unread)
        self.as_named: list[str] = []  # the roles for which it has the user's columns
        self._add_named()
        self._add_usual(unfit)
        self.formulas = {ours: formula for ours, formula in self.formulas.items() if formula}
        self._settle_price()
        if "chain" in self.formulas:
            self.formulas.setdefault("store", self.formulas["chain"])
        if not self.formulas.keys() & TIMES and (day := date_in_name(label)):
            self.formulas["time"] = constant(day)

    def missing(self) -> list[str]:
        """Which of product, date and price no column gives."""
        has = self.formulas.keys()
        if has & {"trip", "version"}:  # it serves another table
            return []
        priced = "price" in has or {"revenue", "quantity"} <= has
        present = {"product": "product" in has, "date": has & TIMES, "price": priced}
        return [name for name, found in present.items() if not found]

    def positions(self, *roles: str) -> list[int]:
        """The columns that these roles read, or that any does."""
        formulas = " ".join(self.formulas.get(role, "") for role in roles or self.formulas)
        return list(dict.fromkeys(int(i) for i, _ in FIELD.findall(formulas)))

    def sources(self, formula: str) -> list[str]:
        """The names of the columns in a formula."""
        found = [self.header[int(i)] for i, _ in FIELD.findall(formula)]
        return list(dict.fromkeys([FILE] * ("from_hex" in formula) + found))

    def field(self, name: str, ours: str) -> str:
        """The formula for the column that the user calls `name`, if the table has it."""
        if (found := position(self.header, [name])) is not None:
            return f"{{{found}:{KINDS.get(ours, 'text')}}}"
        if name == FILE and ours not in ("sale", *NUMBERS):
            dated = ours in TIMES and date_in_name(self.label, or_year=True)
            return constant(dated or undated(own_name(self.label)))
        return ""

    def _add_named(self) -> None:
        if self.named.keys() & TIMES[1:-1]:  # the user's week or month is the time
            self.formulas.pop("time", None)
            if self.named.get("time") in map(self.named.get, TIMES[1:-1]):
                self.named.pop("time", None)
                self.as_named += ["time", "date"]
        for ours, theirs in self.named.items():
            names = key_parts(theirs, self.header if ours in KEYS else None)
            if all(fields := [self.field(name, ours) for name in names]):
                self.as_named += [ours, "date"] if ours == "time" else [ours]
                formula = joined(fields) if fields else ""
                # A layout knows the codes in its own sale column.
                if not (ours == "sale" and formula and formula in self.formulas.get(ours, "")):
                    self.formulas[ours] = formula
        if self.named.get("revenue") and "price" not in self.named:
            self.formulas["price"] = ""
        if self.formulas.get("product") == "":
            self.formulas["product"] = "'all'"

    def _add_usual(self, unfit: Collection[int]) -> None:
        used, barred = {*self.positions(), *self.unread, *unfit}, self.layout.barred.split()
        free = ["" if i in used or x.lower() in barred else x for i, x in enumerate(self.header)]
        given = [TIMES.index(x) for x in TIMES[:-1] if self.formulas.get(x)]
        finer = TIMES[: min(given, default=0)]  # than a time that is already settled
        for ours, spellings in SPELLINGS.items():
            if ours not in self.formulas and ours not in finer:
                found = position(free, spellings.split())
                if found is not None:
                    self.formulas[ours], free[found] = f"{{{found}:{KINDS.get(ours, 'text')}}}", ""

    def _settle_price(self) -> None:
        """The posted price is the sale price where there is one, and the other is then regular."""
        formulas = self.formulas
        if sale := formulas.pop("sale_price", None):
            if regular := formulas.get("price") or formulas.get("stated_regular"):
                formulas["price"] = f"if({sale} > 0, {sale}, {regular})"
                if self.named.get("stated_regular") != "":
                    stated = formulas.get("stated_regular", "NULL")
                    formulas["stated_regular"] = f"coalesce({stated}, {regular})"
            elif not {"revenue", "quantity"} <= formulas.keys():
                formulas["price"] = sale
        if "price" in formulas and not self.named.get("revenue"):
            formulas.pop("revenue", None)
        if {"price", "revenue"} <= formulas.keys():
            formulas.setdefault("quantity", f"{formulas['revenue']} / ({formulas['price']})")


def key_parts(theirs: str | Sequence[str], header: list[str] | None = None) -> list[str]:
    """The columns that the user names. Given the `header`, commas may part several."""
    if isinstance(theirs, str):
        whole = header is None or theirs in header
        theirs = [theirs] if whole else theirs.split(",")
    return [name.strip() for name in theirs if name.strip()]


def constant(text: str) -> str:
    """A formula for any text, in which nothing can be taken for a field."""
    return f"decode(from_hex('{text.encode(errors='replace').hex()}'))"
