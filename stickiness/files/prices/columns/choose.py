"""Choose our columns: the user's, else the layout's, else those with a usual name that fit it."""

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.files.prices.columns.fits import fits, holds_dates
from stickiness.files.prices.columns.headings import date_in_name, undated
from stickiness.files.prices.layouts import (
    KEYS,
    KINDS,
    LABELS,
    PANEL_COLUMNS,
    SPELLINGS,
    TIMES,
    layout_of,
)
from stickiness.files.tables.headers import FIELD, counted_by, joined, listing, own_name, position
from stickiness.parameters import Parameters

FILE = "file"  # stands for the name of the file or sheet, unless a column has that name


class Choice:
    """Our `formulas` for one header, which name their columns by position.

    Without the `top` rows, names alone decide: that is enough to tell a header from a title.
    """

    def __init__(
        self, header: list[str], label: str, settings: Parameters, top: pd.DataFrame | None = None
    ) -> None:
        _check_names(settings)
        self.header, self.label, self.settings, self.top = header, label, settings, top
        self.layout = layout_of(header)
        self.named = {"time" if x == "date" else x: y for x, y in settings.columns.items()}
        self.unread = {position(header, [name]) for name in settings.ignore}
        self.formulas = self.layout.located(header, self.unread)
        self._add_named()
        self._add_guesses()
        self.formulas = {ours: formula for ours, formula in self.formulas.items() if formula}
        self._settle()
        self._require()

    def sources(self, formula: str) -> list[str]:
        """The names of the columns in a formula."""
        found = [self.header[int(i)] for i, _ in FIELD.findall(formula)]
        return list(dict.fromkeys([FILE] * ("from_hex" in formula) + found))

    def field(self, name: str, ours: str) -> str:
        """The formula for the column that the user calls `name`."""
        if (found := position(self.header, [name])) is not None:
            return f"{{{found}:{KINDS.get(ours, 'text')}}}"
        if name == FILE and ours not in ("sale", "price", "revenue", "quantity", "cost"):
            dated = ours in TIMES and date_in_name(self.label, or_year=True)
            return constant(dated or undated(own_name(self.label)))
        raise InputError(f"there is no column {name!r}. The columns are {listing(self.header)}.")

    def _add_named(self) -> None:
        if self.named.keys() & set(TIMES[1:-1]):  # the user's week or month is the time
            self.formulas.pop("time", None)
        for ours, theirs in self.named.items():
            names = key_parts(theirs, self.header) if ours in KEYS else key_parts(theirs)
            try:
                formula = joined([self.field(name, ours) for name in names]) if names else ""
            except InputError:
                if self._may_be_in_lookup(ours):
                    continue
                raise
            # A layout knows the codes in its own sale column.
            if not (ours == "sale" and formula and formula in self.formulas.get(ours, "")):
                self.formulas[ours] = formula
        if self.named.get("revenue") and "price" not in self.named:
            self.formulas["price"] = ""
        if self.formulas.get("product") == "":
            self.formulas["product"] = "'all'"

    def _may_be_in_lookup(self, ours: str) -> bool:
        files = {"product": self.settings.products, "store": self.settings.stores}
        return any(files[key] and ours in [key, *LABELS[key]] for key in KEYS)

    def _add_guesses(self) -> None:
        used = {int(i) for x in self.formulas.values() for i, _ in FIELD.findall(x)} | self.unread
        free = ["" if i in used else name for i, name in enumerate(self.header)]
        given = [TIMES.index(x) for x in TIMES[:-1] if self.formulas.get(x)]
        finer = TIMES[: min(given, default=0)]  # than a time that is already settled
        for ours in SPELLINGS:
            if ours not in self.formulas and ours not in finer:
                found = self._guess(ours, free)
                if found is not None:
                    self.formulas[ours], free[found] = f"{{{found}:{KINDS.get(ours, 'text')}}}", ""
        # A column that we cannot do without is read even so, and its first bad value is named.
        for ours, lacking in ("price", not self._priced()), ("time", not self._dated()):
            found = position(free, SPELLINGS[ours].split()) if lacking else None
            if found is not None and self.formulas.get(ours) != "":
                self.formulas[ours] = f"{{{found}:{KINDS[ours]}}}"

    def _guess(self, ours: str, free: list[str]) -> int | None:
        for spelling in SPELLINGS[ours].split():
            found = position(free, [spelling])
            if found is not None and (self.top is None or fits(ours, free[found], self.top[found])):
                return found
        return None

    def _settle(self) -> None:
        formulas = self.formulas
        if "price" in formulas and not self.named.get("revenue"):
            formulas.pop("revenue", None)
        if {"price", "revenue"} <= formulas.keys() and "quantity" not in formulas:
            formulas["quantity"] = f"{formulas['revenue']} / ({formulas['price']})"
        if "chain" in formulas and "store" not in formulas:
            formulas["store"] = formulas["chain"]
        if not self._dated() and not self._has_other_dates() and (day := date_in_name(self.label)):
            formulas["time"] = constant(day)

    def _has_other_dates(self) -> bool:
        """Whether a column that we do not know seems to hold the time."""
        if self.top is None:
            return False
        texts = [x for _, x in self.top.items() if not x.str.fullmatch(r"[\d.,]+").any()]
        return any(map(counted_by, self.header)) or any(map(holds_dates, texts))

    def _priced(self) -> bool:
        return bool(self.formulas.get("price")) or all(
            map(self.formulas.get, ["revenue", "quantity"])
        )

    def _dated(self) -> bool:
        return any(map(self.formulas.get, TIMES))

    def _require(self) -> None:
        if self.formulas.keys() & {"trip", "version"}:  # it serves another table
            return
        present = {"product": "product" in self.formulas, "date": self._dated()}
        if missing := [name for name, x in (present | {"price": self._priced()}).items() if not x]:
            wanted = " or ".join(missing).replace("price", "price (or revenue with quantity)")
            alone = " If there is one product, leave NAME empty." if missing == ["product"] else ""
            raise InputError(
                f"found no column for {wanted} among {listing(self.header)}. "
                f"Name it with --column {missing[0]}=NAME (in Python, columns=).{alone}"
            )


def _check_names(settings: Parameters) -> None:
    for ours, theirs in settings.columns.items():
        if ours not in (known := [*SPELLINGS, "date"]):
            raise unknown("column", ours, known)
        if not isinstance(theirs, str) and len(theirs) > 1 and ours not in KEYS:
            raise InputError(f"Only product and store may have several columns, not {ours}.")
    if taken := [name for name in settings.keep if name in PANEL_COLUMNS]:
        raise InputError(f"keep cannot take {taken[0]!r}, which is a column of ours. Rename it.")


def key_parts(theirs: str | list[str], header: list[str] | None = None) -> list[str]:
    """The columns that the user names. Given the `header`, commas may part several."""
    if isinstance(theirs, str):
        whole = header is None or theirs in header
        theirs = [theirs] if whole else theirs.split(",")
    return [name.strip() for name in theirs if name.strip()]


def constant(text: str) -> str:
    """A formula for any text, in which nothing can be taken for a field."""
    return f"decode(from_hex('{text.encode(errors='replace').hex()}'))"
