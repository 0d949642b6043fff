"""Give columns their roles: the user's, else the layout's, else by a name with one meaning."""

import re
from collections.abc import Collection, Sequence

from stickiness.files.prices.layouts import KEYS, KINDS, NUMBERS, SPELLINGS, TIMES, layout_of
from stickiness.files.sources import stem
from stickiness.files.tables.headers import FIELD, position
from stickiness.parameters import Parameters

FILE = "file"  # stands for the name of the file or sheet, unless a column has that name
ACROSS = "headings"  # likewise, for the names of columns that each hold a product's prices
YEAR = r"(?<!\d)(?:19|20)\d\d"
# Only a month's own name, so that "Market 10" is none.
_MONTH = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
_MONTH = rf"(?:{_MONTH}|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])"
_FORMS = [
    rf"{YEAR}[-_./ ]\d\d?[-_./ ]\d\d?",
    r"\d\d?[-_./]\d\d?[-_./](?:\d\d){1,2}",
    rf"{YEAR}[01]\d[0-3]\d",
    rf"{YEAR}[-_ ]?[wqm]\d\d?|q\d[-_ ]{YEAR}",
    rf"(?:\d\d?[-_ ]?)?(?<![a-z]){_MONTH}[-_ ]*(?:\d\d?[-_, ]+)?(?:\d\d){{1,2}}",
    rf"{YEAR}[-_ ]?(?:[01]\d|{_MONTH})",
    r"(?<![a-z])w(?:eek|k)?[-_ ]?\d+",
]
# A date within the name of a file, sheet or column. A time may follow it.
DATE_IN_NAME = rf"(?i)(?<!\d)(?:{'|'.join(_FORMS)})(?=(?:\d{{4}}|\d{{6}})?(?!\d))"


class Roles:
    """Our `formulas` for one header, which name their columns by position. No value is looked at.

    The user's name for a role holds in the tables that have such a column.
    """

    def __init__(
        self, header: list[str], label: str, settings: Parameters, unfit: Collection[int] = ()
    ) -> None:
        self.header, self.label, self.layout = header, label, layout_of(header)
        self.named = {"time" if x == "date" else x: y for x, y in settings.columns.items()}
        self.unread = {position(header, [name]) for name in settings.ignore}
        self.formulas = self.layout.located(header, self.unread)
        self.absent: dict[str, str] = {}  # by role, a column that the user names and it lacks
        self._add_named()
        self._add_usual(unfit)
        self.formulas = {ours: formula for ours, formula in self.formulas.items() if formula}
        self._settle_price()
        if "chain" in self.formulas:
            self.formulas.setdefault("store", self.formulas["chain"])

    def missing(self) -> list[str]:
        """Which of product, date and price no column gives."""
        has = self.formulas.keys()
        if has & {"trip", "version"}:  # it serves another table, or another serves it
            return []
        priced = "price" in has or {"revenue", "quantity"} <= has
        present = {"product": "product" in has, "date": has & TIMES, "price": priced}
        return [name for name, found in present.items() if not found]

    def positions(self, *roles: str) -> list[int]:
        """The columns that these roles read, or that any does."""
        formulas = " ".join(self.formulas.get(role, "") for role in roles or self.formulas)
        return list(dict.fromkeys(int(i) for i, _ in FIELD.findall(formulas)))

    def sources(self, role: str) -> list[str]:
        """The names of the columns that a role reads."""
        is_from_name = "from_hex" in self.formulas[role]
        return [FILE] * is_from_name + [self.header[i] for i in self.positions(role)]

    def field(self, name: str, ours: str) -> str:
        """The formula for the column that the user calls `name`, if the table has it."""
        if (found := position(self.header, [name])) is not None:
            return f"{{{found}:{KINDS.get(ours, 'text')}}}"
        return self.from_name(ours) if name == FILE and ours not in ("sale", *NUMBERS) else ""

    def from_name(self, ours: str) -> str:
        """A formula for the date in the table's own name, or else for the rest of that name."""
        own = self.own_name()
        dates = re.findall(DATE_IN_NAME, own) or re.findall(rf"{YEAR}(?!\d)", own)
        text = dates[-1] if dates and ours in TIMES else undated(own)
        # In hex, so that braces in a name are not read as a FIELD.
        return f"decode(from_hex('{text.encode(errors='replace').hex()}'))"

    def own_name(self) -> str:
        """The name of the table's own sheet or file, without its archive and suffixes."""
        sheet = re.search(r", sheet .(.*).$", self.label)
        member = re.sub(r"(?i)^.*\.(zip|tgz|tar(\.\w+)?), ", "", self.label)
        return sheet[1] if sheet else stem(member)

    def _add_named(self) -> None:
        if self.named.keys() & TIMES[1:-1]:  # the user's week or month is the time
            self.formulas.pop("time", None)
            if self.named.get("time") in map(self.named.get, TIMES[1:-1]):
                self.named.pop("time", None)
        for ours, theirs in self.named.items():
            names = key_parts(theirs, self.header if ours in KEYS else None)
            fields = [self.field(name, ours) for name in names]
            formula = f"concat({', chr(31), '.join(fields)})" if fields[1:] else "".join(fields)
            if not all(fields):
                self.absent[ours] = names[fields.index("")]
            # A layout knows the codes in its own sale column.
            elif not (ours == "sale" and formula and formula in self.formulas.get(ours, "")):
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
        for ours in [x for x in SPELLINGS if x not in self.formulas and x not in finer]:
            if (found := position(free, SPELLINGS[ours].split())) is not None:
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
        theirs = [theirs] if header is None or theirs in header else theirs.split(",")
    return [name.strip() for name in theirs if name.strip()]


def undated(name: str) -> str:
    """What the names of one seller's files have in common."""
    return re.sub(DATE_IN_NAME + r"\d*", "", name).strip("-_ /") or name
