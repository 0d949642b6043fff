"""The layouts of well-known data sets, and the usual names of columns, as data."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from stickiness.files.tables.headers import FIELD, plain, position

# Our roles, and the names that can mean nothing else, in order of preference. Add none: a name that
# is missing costs one suggested setting, and one that misleads costs a wrong result.
SPELLINGS = {
    "product": "product product_id product_code prod_id upc gtin ean barcode sku sku_id item_id "
    "item_code item_number item_no item_nbr stock_code article_id plu item article product_name "
    "item_name commodity",
    "store": "store store_id store_code store_number store_num store_no store_nbr store_code_uc "
    "outlet outlet_id shop shop_id shop_code branch ret_id store_name seller market "
    "site site_id station station_id",
    "time": "date transaction_date purchase_date sale_date sales_date invoice_date order_date "
    "timestamp datetime transaction_timestamp scraped_at week_end week_ending week_end_date "
    "week_start week_starting time period",
    "day": "day day_no day_number day_of_month day_of_week",
    "week": "week week_no week_number week_num week_id year_week fiscal_week wk kw",
    "month": "month month_no month_number year_month fiscal_month",
    "quarter": "quarter qtr year_quarter",
    "year": "year yr calendar_year fiscal_year financial_year fy jahr",
    "price": "price unit_price prices sell_price selling_price shelf_price retail_price new_price",
    "sale_price": "sale_price",
    "revenue": "revenue amount sales_value sales_amount dollars spend turnover line_total "
    "sale_dollars sales_dollars",
    "quantity": "quantity quantities move qty units units_sold unit_sales quantity_sold",
    "stated_regular": "stated_regular regular_price was_price",
    "cost": "cost unit_cost wholesale_price cost_price",
    "sale": "sale on_sale deal promo promotion on_promotion",
    "name": "name product_name item_name description descrip upc_descr product_type",
    "category": "category product_category category_name product_module_descr commodity_desc "
    "com_code product_group department",
    "chain": "chain chain_id retailer retailer_id retailer_code parent_code banner",
}
KEYS = ["product", "store"]
LABELS = {"product": ["name", "category"], "store": ["chain"]}  # what describes each key
TIMES = ["time", "day", "week", "month", "quarter", "year"]  # a whole date, then its parts
NUMBERS = ["price", "sale_price", "revenue", "quantity", "cost", "stated_regular"]
KINDS = dict.fromkeys(NUMBERS, "number") | dict.fromkeys(TIMES, "time") | {"sale": "flag"}
SIZE = re.compile("size|pack|^units?$|uom|measure|currency")  # what a price may be measured in


class Layout(NamedTuple):
    """`formulas` are SQL in which {x} is the number in column x, and {x:text} is its text."""

    name: str
    signature: str  # the columns that give it away. Here and in formulas, " | " parts alternatives
    formulas: dict[str, str]
    barred: str = "weekend"  # names that are not what they seem
    drops_clashes: bool = False  # whether its own key is known to repeat now and then
    serves: str = ""  # what it gives to other tables, if it holds no prices

    def located(self, header: list[str], unread: Collection[int | None] = ()) -> dict[str, str]:
        """The formulas that `header` can supply, naming its columns by position."""

        def field(name: str, kind: str | None) -> str:
            found = position(header, [name])
            if found is None or found in unread:
                raise KeyError(name)
            return f"{{{found}:{kind or 'number'}}}"

        formulas = {}
        for ours, choices in self.formulas.items():
            for formula in choices.split(" | "):
                with suppress(KeyError):
                    formulas[ours] = FIELD.sub(lambda match: field(match[1], match[2]), formula)
                    break
        return formulas


_VERSIONED = "concat({upc:text}, chr(31), {upc_ver_uc:text}) | {upc:text}"
LAYOUTS = [
    Layout(
        "Dominick's movement",
        "upc week move qty price",
        {
            "time": "DATE '1989-09-14' + 7 * ({week}::INT - 1)",
            "price": "{price} / {qty}",
            "quantity": "{move}",
            "cost": "{price} / {qty} * (1 - {profit} / 100)",
            "suspect": "{ok} = 0",
            "sale": "{sale:flag} OR upper(trim({sale:text})) IN ('B', 'C', 'G', 'L')",
        },
    ),
    Layout(
        "NielsenIQ RMS",
        "upc week_end prmult price",
        {"price": "{price} / {prmult}", "product": _VERSIONED},
    ),
    Layout(
        "NielsenIQ Homescan",
        "trip_code_uc upc quantity total_price_paid",
        {"revenue": "{total_price_paid}", "trip": "{trip_code_uc:text}", "product": _VERSIONED},
    ),
    Layout(
        "NielsenIQ product versions",
        "upc upc_ver_uc panel_year",
        {"version": "{upc_ver_uc:text}", "time": "{panel_year:time}"},
        serves="versions",
    ),
    Layout(
        "NielsenIQ Homescan trips",
        "trip_code_uc purchase_date retailer_code store_code_uc",
        {
            "trip": "{trip_code_uc:text}",
            "chain": "{retailer_code:text}",
            # Store 0 stands for every store that NielsenIQ does not track.
            "store": "if(trim({store_code_uc:text}) = '0', 'retailer ' || {retailer_code:text}, "
            "{store_code_uc:text})",
        },
        serves="trips",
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
        {
            "sale": "{tpr_only:flag} OR {feature:flag} OR {display:flag}",
            "stated_regular": "{base_price}",
        },
    ),
    Layout(
        "dunnhumby transactions",
        "product_id quantity sales_value retail_disc",
        {
            # The card's discount is the sale. Releases differ in the sign of discounts.
            "revenue": "{sales_value} + abs({coupon_match_disc}) | {sales_value}",
            "stated_regular": "({sales_value} + abs({coupon_match_disc}) + abs({retail_disc})) / "
            "{quantity} | ({sales_value} + abs({retail_disc})) / {quantity}",
            "quantity": "{quantity}",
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
    Layout(
        "UK CPI price quotes",
        "quote_date item_id shop_code region price | quote_date cs_id shop_code region price",
        {
            "month": "{quote_date:time}",
            "product": "{item_id:text} | {cs_id:text}",
            "store": "concat({shop_code:text}, chr(31), {region:text}) | {shop_code:text}",
            "name": "{item_desc:text} | {cs_desc:text}",
            # N and Z replace an item by one that cannot be compared, and W changes its size.
            "replaced": "upper(trim({indicator_box:text})) IN ('N', 'Z', 'W')",
            # X and Z are replacements on sale. Validity is 3 or 4, or in later files true.
            "sale": "upper(trim({indicator_box:text})) IN ('S', 'X', 'Z')",
            "suspect": "lower(trim({validity:text})) IN ('0', '1', '2', 'false')",
        },
        drops_clashes=True,
    ),
    Layout(
        "WFP food prices",
        "date admin2 market commodity unit priceflag pricetype currency price",
        {
            "product": "concat_ws(chr(31), {commodity:text}, {unit:text}, {pricetype:text}, "
            "{currency:text})",
            "store": "concat_ws(chr(31), {market:text}, nullif({admin2:text}, {market:text}))",
            "suspect": "{priceflag:text} = 'forecast'",
        },
    ),
    Layout(
        "Open Prices",
        "product_code price price_is_discounted price_without_discount location_id proof_id",
        {
            "product": "{product_code:text}",
            "store": "{location_id:text}",
            "sale": "{price_is_discounted:flag}",
            "stated_regular": "{price_without_discount}",
            "suspect": "{product_code:text} IS NULL",  # loose goods, known only by their kind
        },
        drops_clashes=True,
    ),
    Layout(
        "our regular prices",
        "time calendar regular_price on_sale | time regular_price sale_probability | "
        "product time modal_order",
        {"unit_value": "{unit_value}"},
        barred="regular_price on_sale",  # our estimates are not the seller's labels
    ),
    Layout("our panel", "product time price unit_value calendar", {"unit_value": "{unit_value}"}),
    Layout("tidy", "", {}),
]


def layout_of(header: list[str]) -> Layout:
    names = set(map(plain, header))
    signatures = ((layout, x.split()) for layout in LAYOUTS for x in layout.signature.split(" | "))
    return next(layout for layout, needed in signatures if set(map(plain, needed)) <= names)
