"""The columns that are none of ours: those to keep, and those that might tell series apart."""

import re

import pandas as pd

from stickiness.files.prices.columns.choose import Choice
from stickiness.files.prices.columns.fits import CLOCK, NUMBER, mostly
from stickiness.files.prices.layouts import NUMBERS, SPELLINGS
from stickiness.files.tables.headers import plain, position

# Columns that describe a purchase, and not what was bought from whom. Rows sum over them.
OF_A_PURCHASE = re.compile(
    "receipt|basket|^trip|transaction|txn|invoice|customer|shopper|household|loyal|cashier|payment|"
    "discount|coupon|promo|hour|minute|weekday|dayof|^unnamed|^(hh|hhid|id|index|dow|tax|vat)$"
)
OF_A_TILL = re.compile(  # the same, but only among a till's lines
    "^(order|ticket|line|client|member|card|clerk|operator|register|till|lane|pos|tender|deal)"
    "(id|no|num|number|type)?$|disc$"
)
SIZE = re.compile("size|pack|^units?$|uom|measure|currency")
MANY = 5000  # values in the top rows. A seller, a year or a size has fewer
MANY_AMOUNTS = 10  # a column with more fractions than this measures something


def keep(choice: Choice, top: pd.DataFrame) -> dict[str, str]:
    """Add formulas for the user's further columns, and name them. Lookups may have the rest."""
    settings, kept = choice.settings, {}
    elsewhere = settings.products or settings.stores or "trip" in choice.formulas
    for number, name in enumerate(settings.keep):
        found = position(choice.header, [name])
        if found is None and elsewhere:
            continue
        kept[name], formula = f"kept{number}", choice.field(name, "kept")
        if found is not None and _are_numbers(top[found].dropna()):
            formula = f"{{{found}:number}}"
        choice.formulas[kept[name]] = formula
    return kept


def watch(choice: Choice, top: pd.DataFrame, unused: list[int], till: bool) -> dict[str, str]:
    """Add formulas for the columns that might name a seller, a year or a size, and name them."""
    summed_over, watched = _summed_over(choice), {}
    for i in sorted(unused, key=lambda i: _are_amounts(top[i])):  # the likelier causes first
        name, distinct = plain(choice.header[i]), top[i].nunique()
        if not name or i in summed_over or distinct > MANY or _is_detail(name, top[i], till):
            continue
        if summed_over and distinct > 1 and top.groupby(summed_over)[i].nunique().max() == 1:
            continue  # it only describes what the user sums over
        watched[choice.header[i]] = column = f"watched{name.encode().hex()}"
        choice.formulas[column] = f"hash({{{i}:text}})"
    return watched


def _summed_over(choice: Choice) -> list[int]:
    """The columns that the user has set aside."""
    dropped = [x for x in ("store", "chain") if x in choice.named and x not in choice.formulas]
    sellers = {plain(name) for ours in dropped for name in SPELLINGS[ours].split()}
    return [i for i, x in enumerate(choice.header) if i in choice.unread or plain(x) in sellers]


def _is_detail(name: str, values: pd.Series, till: bool) -> bool:
    if SIZE.search(name):
        return False
    if OF_A_PURCHASE.search(name) or (till and OF_A_TILL.search(name)) or mostly(values, CLOCK):
        return True
    is_measure = any(name in map(plain, SPELLINGS[x].split()) for x in [*NUMBERS, "sale"])
    return is_measure or (_are_amounts(values) and values.nunique() > MANY_AMOUNTS)


def _are_amounts(values: pd.Series) -> bool:
    return mostly(values, NUMBER) and bool(values.str.contains(r"\d[.,]\d*[1-9]").any())


def _are_numbers(values: pd.Series) -> bool:
    """A leading zero makes a code."""
    return not values.empty and bool(values.str.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?").all())
