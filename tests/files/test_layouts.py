"""Each well-known layout, from a few invented rows."""

import tarfile

import pandas as pd
import pytest

from stickiness import InputError, Notice, read_prices
from stickiness.files import EXAMPLES
from stickiness.panel import ledger
from tests.files.shops import frequency


def rows(panel, columns):
    dated = panel["time"].dtype.kind == "M"
    return panel.astype({"time": "str"} if dated else {})[columns.split()].to_numpy().tolist()


def tabs(text):
    return text.replace(",", "\t")


def test_dominicks_with_its_lookup_files(save):
    movement = save(
        "STORE,UPC,WEEK,MOVE,QTY,PRICE,SALE,PROFIT,OK\n"
        "2,111,1,10,2,3.00,B,20,1\n2,111,2,4,1,2.00,,25,1\n2,111,3,0,1,0,,0,1\n2,111,4,9,1,7,,1,0\n"
    )
    products = save("COM_CODE,UPC,DESCRIP,SIZE\n311,0111,OAT RINGS,12 OZ\n", "upc.csv")
    stores = save("STORE,CITY,ZONE\n2,OAK PARK,1\n", "stores.csv")
    panel = read_prices(movement, products=products, stores=stores)
    assert panel.attrs["layout"] == "Dominick's movement"
    assert rows(panel, "time price quantity cost sale name category chain") == [
        ["1989-09-14", 1.5, 10, 1.2, True, "OAT RINGS", "311", "1"],
        ["1989-09-21", 2.0, 4, 1.5, False, "OAT RINGS", "311", "1"],
    ]
    assert ledger(panel)["reason"][1:3].tolist() == ["marked as suspect", "zero or missing price"]


def test_nielsen_rms_with_its_lookup_files(save):
    movement = "store_code_uc,upc,week_end,units,prmult,price,feature,display\n"
    movement += "5,001200,20060107,6,3,5.97,,\n5,001200,20060114,1,1,1.99,0,1\n"
    products = "upc,upc_ver_uc,upc_descr,product_module_descr\n"
    products += '001200,2,"BIG 12 PIZZA,FROZEN\n001200,1,OLD,FROZEN\n'
    stores = "store_code_uc,year,parent_code,retailer_code\n5,2006,40,\n"
    panel = read_prices(
        save(tabs(movement), "1.tsv"),
        products=save(tabs(products), "products.tsv"),
        stores=save(tabs(stores), "stores.tsv"),
    )
    assert panel.attrs["layout"] == "NielsenIQ RMS"
    assert rows(panel, "product time price quantity name category chain") == [
        ["001200", "2006-01-07", 1.99, 6, '"BIG 12 PIZZA', "FROZEN", "40"],
        ["001200", "2006-01-14", 1.99, 1, '"BIG 12 PIZZA', "FROZEN", "40"],
    ]


def test_homescan_purchases_find_their_trips(save):
    trips = "trip_code_uc,household_code,purchase_date,retailer_code,store_code_uc,total_spent\n"
    trips += "1,9,2010-03-01,40,5,20\n2,8,2010-03-03,40,5,9\n3,9,2010-03-09,41,0,7\n"
    purchases = "trip_code_uc,upc,upc_ver_uc,quantity,total_price_paid,coupon_value\n"
    purchases += "1,01,1,1,2,0\n2,01,1,3,3,0\n3,01,1,2,5,1\n"
    files = [save(tabs(purchases), "purchases.tsv"), save(tabs(trips), "trips.tsv")]
    assert rows(read_prices(files), "store chain time price") == [
        ["5", "40", "2010-03-01", 1.25],
        ["retailer 41", "41", "2010-03-08", 2.5],
    ]
    for alone, missing in zip(files, ["trips file", "purchases file"], strict=True):
        with pytest.raises(InputError, match=missing):
            read_prices(alone)


def test_iri(save):
    text = "IRI_KEY WEEK SY GE VEND  ITEM  UNITS DOLLARS  F    D PR\n"
    text += " 200039 1114  0  1 18200   53      4    10.00 NONE 0 1\n"
    text += " 200039 1115  0  1 18200   53      2     6.00 A+   2 0\n"
    assert rows(read_prices(save(text, "beer_groc")), "product store time price sale") == [
        ["00-01-18200-00053", "200039", "2001-01-01", 2.5, True],
        ["00-01-18200-00053", "200039", "2001-01-08", 3.0, False],
    ]


def test_dunnhumby_weekly(save):
    text = "WEEK_END_DATE,STORE_NUM,UPC,UNITS,VISITS,HHS,SPEND,PRICE,BASE_PRICE,FEATURE,DISPLAY,"
    text += "TPR_ONLY\n14-Jan-09,3,11,2,2,2,3,1.5,2,0,0,1\n21-Jan-09,3,11,1,1,1,2,2,2,0,0,0\n"
    assert rows(read_prices(save(text)), "store time price stated_regular quantity sale") == [
        ["3", "2009-01-14", 1.5, 2, 2, True],
        ["3", "2009-01-21", 2.0, 2, 1, False],
    ]


@pytest.mark.parametrize("sign", ["-", ""])
def test_dunnhumby_transactions_post_the_discounted_price(sign, save):
    text = "household_key,BASKET_ID,DAY,PRODUCT_ID,QUANTITY,SALES_VALUE,STORE_ID,RETAIL_DISC,"
    text += (
        f"WEEK_NO,COUPON_MATCH_DISC\n1,1,1,7,2,3.0,5,{sign}0.6,1,{sign}0.4\n2,2,3,7,1,2,5,0,1,0\n"
    )
    assert rows(read_prices(save(text)), "time price stated_regular quantity") == [[1, 1.8, 2, 3]]


def test_m5_weeks_run_on_over_the_new_year(save):
    weeks = [11101, 11152, 11201, 11353, 11401, 11621]
    text = "store_id,item_id,wm_yr_wk,sell_price\n" + "".join(f"CA_1,A,{x},2\n" for x in weeks)
    since = read_prices(save(text))["time"] - pd.Timestamp("2011-01-29")
    assert (since.dt.days / 7).tolist() == [0, 51, 52, 156, 157, 281]


def test_price_indices_repeats_are_weighted_by_quantity(save):
    text = "time,prices,quantities,prodID,retID,description\n"
    text += "2019-01-01,2,3,1,9,milk\n2019-01-01,4,1,1,9,milk\n2019-02-01,3,1,1,9,milk\n"
    panel = read_prices(save(text))
    assert panel.attrs["unit"] == "month"
    assert rows(panel, "store category price quantity") == [
        ["9", "milk", 2.5, 4],
        ["9", "milk", 3, 1],
    ]


def test_a_till_export(save):
    text = "Timestamp,Item,Qty,Amount\n2024-01-02 09:15,a,2,4\n2024-01-07 23:59,a,1,5\n"
    text += "2024-01-08 10:00,a,-1,(2.00)\n2024-02-01 08:00,a,1,2\n"
    panel = read_prices(save(text))
    assert panel.attrs["columns"]["revenue"] == "Amount"
    assert rows(panel, "time price") == [["2024-01-01", 3], ["2024-01-29", 2]]
    assert ledger(panel).iloc[1].tolist() == ["dropped", "returns (negative)", 1, 0]


def test_a_scraper_stays_daily(save):
    text = "scraped_at,sku,price\n" + "".join(
        f"2024-01-0{i}T0{i}:00:00Z,a,2\n" for i in range(1, 9)
    )
    assert read_prices(save(text)).attrs["unit"] == "day"


@pytest.mark.parametrize(
    ("name", "read", "series"),
    [("orange-juice", 106_139, 913), ("complete-journey", 1_469_307, 578)],
)
def test_the_examples(name, read, series):
    panel = read_prices(name)
    accounts = ledger(panel)
    assert (accounts["rows"].iloc[0], accounts["series"].iloc[-1]) == (read, series)
    assert (panel.attrs["source"], panel.attrs["unit"]) == (EXAMPLES[name], "week")


def test_complete_journey_by_store_has_sales_and_sticky_regular_prices():
    panel = read_prices("complete-journey-stores")
    assert ledger(panel)["rows"].iloc[[0, -1]].tolist() == [1_469_307, len(panel)]
    assert frequency(panel) == pytest.approx(0.293, abs=0.005)
    assert frequency(panel.assign(price=panel["stated_regular"])) == pytest.approx(0.037, abs=0.005)
    assert "COUPON/MISC ITEMS" not in set(panel["category"])


def test_nielsen_products_are_versions_in_the_archive_that_they_come_in(save, tmp_path):
    movement = "store_code_uc,upc,week_end,units,prmult,price\n5,0012,{},6,1,{}\n"
    members = {
        "2006/Movement_Files/1_2006.tsv": movement.format(20061230, 2),
        "2007/Movement_Files/1_2007.tsv": movement.format(20070106, 3),
        "Annual_Files/rms_versions.tsv": "upc,upc_ver_uc,panel_year\n0012,1,2006\n0012,2,2007\n",
        "Master_Files/products.tsv": "upc,upc_ver_uc,upc_descr\n0012,1,CAFÉ\n0012,2,TEA\n",
    }
    with tarfile.open(path := tmp_path / "extract.tgz", "w:gz") as archive:
        for name, text in members.items():
            archive.add(save(tabs(text), "member", encoding="latin-1"), name)
    panel = read_prices(path, products=path)
    assert rows(panel, "product name price") == [["0012 | 1", "CAFÉ", 2], ["0012 | 2", "TEA", 3]]


def test_iri_with_its_lookup_files(save):
    sales = "IRI_KEY WEEK SY GE VEND ITEM UNITS DOLLARS\n"
    sales += " 200039 1114 0 1 18200 53 4 10\n 200171 1114 0 1 18200 53 4 10\n"
    stores = (
        "IRI_KEY OU EST_ACV  Market_Name              Open Clsd MskdName\n"
        " 200039 GR 9.709999 SALT LAKE CITY            539 1219 Chain87 \n"
        " 200171 GR   27.691 BOSTON                    522 9998 Chain7\n"
    )
    products = "L2,L9,UPC\nALE,PALE ALE 72OZ,00-01-18200-00053\n"
    lookups = {"stores": save(stores, "Delivery_Stores"), "products": save(products, "prod.csv")}
    assert rows(read_prices(save(sales), **lookups), "store chain name") == [
        ["200039", "Chain87", "PALE ALE 72OZ"],
        ["200171", "Chain7", "PALE ALE 72OZ"],
    ]


def test_a_lookup_files_columns_can_be_named_and_kept(save):
    prices, products = (
        save("sku,week,price\n1,1,2\n"),
        save("Nr,Gruppe,Marke\n1,Milch,A\n", "p.csv"),
    )
    with pytest.raises(InputError, match="--column name=NAME"):
        read_prices(prices, products=products, columns={"product": "Nr"})
    columns = {"product": "Nr", "category": "Gruppe"}
    panel = read_prices(prices, products=products, columns=columns, keep=["Marke"])
    assert rows(panel, "category Marke") == [["Milch", "A"]]
    with pytest.raises(InputError, match="Grupe"):
        read_prices(prices, products=products, columns=columns | {"category": "Grupe"})


def test_uk_price_quotes(save):
    text = "QUOTE_DATE,ITEM_ID,VALIDITY,SHOP_CODE,REGION,PRICE,INDICATOR_BOX\n"
    text += "202112,1,3,7,2,1.0,S\n202201,1,4,7,2,1.2,R\n202112,1,3,7,3,2,C\n202201,1,1,7,3,9,\n"
    assert rows(read_prices(save(text)), "store time sale") == [
        ["7 | 2", "2021-12-01", True],
        ["7 | 2", "2022-01-01", False],
        ["7 | 3", "2021-12-01", False],
    ]


@pytest.mark.parametrize("item", ["ITEM_ID,ITEM_DESC", "CS_ID,CS_DESC"])
def test_uk_replacements_start_a_series_and_clashes_are_counted(item, save):
    text = f"QUOTE_DATE,{item},SHOP_CODE,REGION,PRICE,INDICATOR_BOX,BASE_PRICE\n"
    quotes = ["01,1,", "02,1,C", "03,2,N", "04,2,", "05,2,", "05,3,", "06,2,"]
    text += "".join(f"2022{x[:2]},1,TEA,7,2,{x[3:]},1\n" for x in quotes)
    with pytest.warns(Notice, match="two prices at one time: 1"):
        panel = read_prices(save(text))
    assert panel["store"].tolist() == ["7 | 2"] * 2 + ["7 | 2 | 2022-03"] * 3
    assert frequency(panel) == 0 and "stated_regular" not in panel


def test_wfp_keeps_kinds_of_price_apart_and_drops_forecasts(save):
    text = "date,admin2,market,commodity,unit,priceflag,pricetype,currency,price,usdprice\n"
    text += (
        "#date,#adm2+name,#loc+market,#item+name,#item+unit,#item,#item,#currency,#value,#value\n"
    )
    for month, flag in enumerate(["actual"] * 2 + ["forecast"] * 5, 1):
        for unit, kind, price in ("KG", "Retail", 20), ("90 KG", "Wholesale", 1400):
            text += (
                f"2020-0{month}-15,Kitui,Kitui,Maize,{unit},{flag},{kind},KES,{price},0.{month}\n"
            )
    with pytest.warns(Notice, match="marked as suspect: 10"):
        panel = read_prices(save(text))
    expected = [["Maize | 90 KG | Wholesale | KES", 1400], ["Maize | KG | Retail | KES", 20]]
    assert rows(panel[::2], "product price") == expected and set(panel["store"]) == {"Kitui"}


@pytest.mark.filterwarnings("ignore::stickiness.Notice")
def test_open_prices_are_by_location_and_no_log_of_changes(save):
    text = "product_code,product_name,price,price_is_discounted,price_without_discount,"
    text += "location_id,proof_id,date\n,,3,False,,9,0,2024-01-01\n"
    for i, day in enumerate(
        pd.Timestamp("2024-01-01") + pd.to_timedelta([0, 3, 10, 11, 50] * 3, "D")
    ):
        text += f"017,,{2 - i % 2},{bool(i % 2)},{'2' * (i % 2)},{i // 5},{i},{day:%Y-%m-%d}\n"
    panel = read_prices(save(text))
    assert (len(panel), set(panel["store"]), set(panel["stated_regular"])) == (15, {*"012"}, {2})
    assert panel["sale"].equals(panel["price"] == 1)
