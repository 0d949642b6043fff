"""The layouts of well-known data sets, and the usual names of columns, as data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from stickiness.errors import InputError
from stickiness.files.tables.headers import listing, plain, position

# Our columns, and their usual names in order of preference.
SPELLINGS = {
    "product": "product product_id product_code prod_id upc gtin ean barcode sku sku_id item_id "
    "item_code item_number item_no item_nbr stock_code article_id plu item article product_name "
    "item_name",
    "store": "store store_id store_code store_number store_num store_no store_nbr store_code_uc "
    "outlet outlet_id shop shop_id branch ret_id store_name",
    "time": "date transaction_date purchase_date sale_date sales_date invoice_date order_date "
    "timestamp datetime transaction_timestamp scraped_at week_end week_ending week_end_date "
    "week_start week_starting time day week week_no week_number week_id year_week month "
    "year_month period",
    "price": "price unit_price prices sell_price selling_price shelf_price retail_price",
    "revenue": "revenue amount sales_value sales_amount dollars spend turnover line_total total",
    "quantity": "quantity quantities qty units units_sold unit_sales quantity_sold",
    "cost": "cost unit_cost wholesale_price cost_price",
    "sale": "sale on_sale deal promo promotion on_promotion",
    "name": "name product_name item_name description descrip upc_descr product_type",
    "category": "category product_category category_name product_module_descr commodity_desc "
    "com_code product_group department",
    "chain": "chain chain_id retailer retailer_id retailer_code parent_code banner",
    "year": "year",
}
KINDS = dict.fromkeys(["price", "revenue", "quantity", "cost"], "number")
KINDS |= {"time": "time", "sale": "flag"}


class Layout(NamedTuple):
    """`formulas` are SQL in which {x} is the number in column x, and {x:text} is its text."""

    name: str
    signature: str  # the columns that give it away
    formulas: dict[str, str]


TRIPS = "NielsenIQ Homescan trips"
LAYOUTS = [
    Layout(
        "Dominick's movement",
        "store upc week move qty price",
        {
            "time": "DATE '1989-09-14' + 7 * ({week}::INT - 1)",
            "price": "{price} / {qty}",
            "quantity": "{move}",
            "cost": "{price} / {qty} * (1 - {profit} / 100)",
            "suspect": "{ok} = 0",
        },
    ),
    Layout("NielsenIQ RMS", "upc week_end prmult price", {"price": "{price} / {prmult}"}),
    Layout(
        "NielsenIQ Homescan",
        "trip_code_uc upc quantity total_price_paid",
        {"revenue": "{total_price_paid}", "trip": "{trip_code_uc:text}"},
    ),
    Layout(
        TRIPS,
        "trip_code_uc purchase_date retailer_code store_code_uc",
        {
            "trip": "{trip_code_uc:text}",
            # Store 0 stands for every store that NielsenIQ does not track.
            "store": "if(trim({store_code_uc:text}) = '0', 'retailer ' || {retailer_code:text}, "
            "{store_code_uc:text})",
        },
    ),
    Layout(
        "IRI store",
        "iri_key week sy ge vend item units dollars",
        {
            "product": "printf('%02d-%02d-%05d-%05d', "
            "{sy}::INT, {ge}::INT, {vend}::INT, {item}::INT)",
            "store": "{iri_key:text}",
            "time": "DATE '2001-01-01' + 7 * ({week}::INT - 1114)",
            "sale": "{pr:flag}",
        },
    ),
    Layout(
        "dunnhumby weekly",
        "week_end_date store_num upc units price",
        {"sale": "{tpr_only:flag} OR {feature:flag} OR {display:flag}"},
    ),
    Layout(
        "dunnhumby transactions",
        "product_id quantity sales_value retail_disc",
        {
            # The shelf price. Releases differ in the sign of discounts.
            "revenue": "{sales_value} + abs({retail_disc}) + abs({coupon_match_disc}) | "
            "{sales_value} + abs({retail_disc})",
            "time": "{week_no:time} | {week:time}",
        },
    ),
    Layout(
        "M5",
        "item_id wm_yr_wk sell_price",
        # 11101 is week 1 of 2011: the week, from Saturday, that holds 1 February.
        {
            "time": "date_trunc('week', make_date(1900 + {wm_yr_wk}::INT // 100, 2, 3))::DATE"
            " - 2 + 7 * ({wm_yr_wk}::INT % 100 - 1)"
        },
    ),
    Layout("PriceIndices", "time prices prodID", {"category": "{description:text}", "name": ""}),
    Layout("tidy", "", {}),
]
FIELD = re.compile(r"\{(\w+)(?::(\w+))?\}")


@dataclass(frozen=True)
class Plan:
    """How to get our columns from one header. Formulas name their columns by position."""

    layout: str
    formulas: dict[str, str]
    columns: dict[str, str]  # ours → theirs
    clock: str  # the name that tells what a whole number in the time column counts


def recognise(header: list[str], chosen: Mapping[str, str]) -> Plan:
    """Our columns: from the user's `chosen` names, else the layout's, else the usual ones."""
    names = {plain(name) for name in header}
    layout = next(x for x in LAYOUTS if {plain(name) for name in x.signature.split()} <= names)
    formulas: dict[str, str] = {}
    for ours, choices in layout.formulas.items():
        for formula in choices.split(" | "):
            if all(plain(name) in names for name, _ in FIELD.findall(formula)):
                formulas[ours] = FIELD.sub(lambda m: _field(header, m[1], m[2]), formula)
                break
    clock = next((word for word in ("week", "month") if word in chosen), "")
    mapped = {"time" if k in ("date", "week", "month") else k: v for k, v in chosen.items()}
    for ours, theirs in mapped.items():
        formulas[ours] = theirs and _field(header, theirs, KINDS.get(ours, "text"))
    if mapped.get("revenue") and "price" not in mapped:
        formulas["price"] = ""
    taken = {position(header, [theirs]) for theirs in mapped.values()}
    free = ["" if i in taken else name for i, name in enumerate(header)]
    for ours, spellings in SPELLINGS.items():
        if ours not in formulas and (found := position(free, spellings.split())) is not None:
            formulas[ours] = f"{{{found}:{KINDS.get(ours, 'text')}}}"
            free[found] = ""
    formulas = {ours: formula for ours, formula in formulas.items() if formula}
    if "price" in formulas:
        formulas.pop("revenue", None)
    _require(formulas, header)
    clock = clock or plain(_sources(formulas.get("time", ""), header))
    _join_year(formulas, header, clock)
    columns = {ours: _sources(formula, header) for ours, formula in formulas.items()}
    return Plan(layout.name, formulas, columns, clock)


def _field(header: list[str], name: str, kind: str | None) -> str:
    if (found := position(header, [name])) is None:
        raise InputError(f"there is no column {name!r}. The columns are {listing(header)}.")
    return f"{{{found}:{kind or 'number'}}}"


def _sources(formula: str, header: list[str]) -> str:
    return ", ".join(dict.fromkeys(header[int(i)] for i, _ in FIELD.findall(formula)))


def _require(formulas: dict[str, str], header: list[str]) -> None:
    if "trip" in formulas:  # half of a Homescan pair
        return
    priced = "price" in formulas or {"revenue", "quantity"} <= set(formulas)
    present = {"product": "product" in formulas, "date": "time" in formulas, "price": priced}
    if missing := [name for name, found in present.items() if not found]:
        wanted = " or ".join(missing).replace("price", "price (or revenue with quantity)")
        raise InputError(
            f"found no column for {wanted} among {listing(header)}. "
            f"Name it with --column {missing[0]}=NAME (in Python, columns=)."
        )


def _join_year(formulas: dict[str, str], header: list[str], clock: str) -> None:
    """Weeks, months and days that start again each year need the columns beside them."""
    year = formulas.pop("year", None)
    if year and clock.startswith(("week", "month", "day")) and FIELD.fullmatch(formulas["time"]):
        if clock == "day" and position(header, ["month"]) is not None:
            year += " || '-' || " + _field(header, "month", "text")
        formulas["time"] = f"{year} || '#' || {formulas['time']}"
