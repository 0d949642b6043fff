"""Which rows make one series, and which columns are used."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness import InputError, read_prices
from tests.files.shops import entry, frequency, mondays, series, shelf


def two_sellers(column, **more):
    one = shelf(mondays(21), quantity=np.arange(63) % 5 + 1, **more)
    other = one.assign(price=one["price"] + 1, quantity=4)
    return pd.concat([one.assign(**{column: "north"}), other.assign(**{column: "south"})])


@pytest.mark.parametrize("column", ["retailer", "shop_code", "banner"])
def test_a_chain_with_no_store_is_a_seller(column):
    panel = read_prices(two_sellers(column))
    assert (set(panel["store"]), series(panel), frequency(panel)) == ({"north", "south"}, 6, 0.1)


@pytest.mark.parametrize("quantity", ["quantity", ""])
def test_an_unknown_seller_is_named_and_the_remedy_works(quantity):
    table, columns = two_sellers("Filiale"), {"quantity": quantity}
    with pytest.raises(InputError, match="'Filiale' tells apart.*--column store=Filiale"):
        read_prices(table, columns=columns)
    assert frequency(read_prices(table, columns=columns | {"store": "Filiale"})) == 0.1


def test_a_seller_is_suggested_before_a_code_for_each_series():
    table = two_sellers("geo").assign(vector=lambda x: x["product"] + x["geo"])
    with pytest.raises(InputError, match="--column store=geo "):
        read_prices(table)


def test_the_user_may_sum_over_sellers():
    assert series(read_prices(two_sellers("Filiale"), ignore="Filiale")) == 3
    named = two_sellers("store").assign(town=lambda x: x["store"] + "ville")
    assert series(read_prices(named, columns={"store": ""})) == 3


@pytest.mark.parametrize("column", ["region", "chain"])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_key_of_several_columns(column, as_text):
    table, key = two_sellers(column, shop=7), ["shop", column]
    with pytest.raises(InputError, match=f"--column store=shop,{column}"):
        read_prices(table)
    panel = read_prices(table, columns={"store": ",".join(key) if as_text else key})
    assert (set(panel["store"]), frequency(panel)) == ({"7 | north", "7 | south"}, 0.1)


def test_sellers_that_only_two_columns_tell_apart():
    table = pd.concat([two_sellers("a", b="x"), two_sellers("a", b="y").eval("price = price + 2")])
    with pytest.raises(InputError, match="--column store=b,a"):
        read_prices(table)


@pytest.mark.parametrize("name", ["{s}.csv", "{s}_{date:%Y-%m-%d}.csv", "{s}/prices.csv"])
def test_files_for_each_seller(name, save):
    table = two_sellers("s").query("date < '2021-02-01'")
    names = table.apply(lambda row: name.format(**row), axis=1)
    files = [save(rows.drop(columns="s").to_csv(), x) for x, rows in table.groupby(names.array)]
    with pytest.raises(InputError, match="the file or sheet tells apart.*store=file"):
        read_prices(files)
    panel = read_prices(files, columns={"store": "file"})
    assert (series(panel), frequency(panel)) == (6, 0)


@pytest.mark.parametrize("column", ["dealer", "postcode", "operator", "category", "litres"])
def test_no_name_and_no_decimal_point_hides_a_seller(column):
    table = two_sellers(column).replace({"north": "0.5", "south": "1.5"})
    with pytest.raises(InputError, match=f"'{column}' tells apart"):
        read_prices(table)


@pytest.mark.parametrize("names", [["receipt", "customer"], ["bon", "kunde"]])
def test_receipts_and_customers_still_sum(names):
    rng, lines = np.random.default_rng(0), shelf(pd.date_range("2024-01-01", periods=70), lasts=14)
    lines = lines.loc[lines.index.repeat(4)].assign(quantity=1)
    lines["amount"] = lines.pop("price") - 0.1 * (rng.random(len(lines)) < 0.1)  # coupons
    lines[names[0]], lines[names[1]] = np.arange(len(lines)), rng.integers(0, 300, len(lines))
    lines["kasse"] = rng.integers(0, 4, len(lines))
    panel = read_prices(lines)
    assert (len(panel), set(panel["quantity"])) == (30, {28})
    assert panel.attrs["ignored"] == [*names, "kasse"]


@pytest.mark.parametrize("column", ["unit", "Gebinde"])
def test_a_kilo_that_becomes_a_sack(column):
    table = shelf(mondays(20), products=1, lasts=20)
    table[column] = ["kg"] * 10 + ["50 kg"] * 10
    table.loc[10:, "price"] *= 50
    with pytest.raises(InputError, match=f"'{column}' changes within a series"):
        read_prices(table)
    panel = read_prices(table, columns={"product": ["product", column]})
    assert (series(panel), frequency(panel)) == (2, 0)


def by_year(year, count, per_year):
    steps = np.arange(3 * per_year)
    table = shelf(steps, quantity=5)
    table[year], table[count] = 2021 + table["date"] // per_year, table.pop("date") % per_year + 1
    return table


@pytest.mark.parametrize(
    ("year", "count", "per_year", "unit"),
    [
        ("fiscal_year", "week", 52, "week"),
        ("yr", "month", 12, "month"),
        ("year", "quarter", 4, "quarter"),
        ("year", "period", 13, "four_weeks"),
    ],
)
def test_a_count_that_starts_again_each_year(year, count, per_year, unit):
    panel = read_prices(by_year(year, count, per_year))
    pairs = 3 * per_year - 1
    assert (panel.attrs["unit"], frequency(panel)) == (unit, pairs // 10 / pairs)


def test_a_year_under_an_unknown_name():
    table = by_year("rok", "tydzien", 52)
    with pytest.raises(InputError, match="--column year=rok"):
        read_prices(table, columns={"date": "tydzien"})
    assert frequency(read_prices(table, columns={"date": "tydzien", "year": "rok"})) == 15 / 155


def test_days_numbered_within_weeks():
    table = shelf(np.arange(70), quantity=5)
    table["week"], table["day"] = table["date"] // 7 + 1, table.pop("date") % 7 + 1
    panel = read_prices(table)
    assert (panel.attrs["unit"], frequency(panel)) == ("day", 6 / 69)


@pytest.mark.parametrize("weekend", [[8, 9, 10], [0, 0, 1]])
def test_weekend_is_not_a_date(weekend):
    panel = read_prices(by_year("year", "month", 12).assign(weekend=weekend * 36))
    assert (len(panel), panel.attrs["ignored"]) == (108, ["weekend"])


@pytest.mark.parametrize("takings", [10.0, "$10.00"])
def test_takings_are_not_a_sale_flag(takings):
    panel = read_prices(shelf(mondays(5), **{"Sale (Dollars)": takings}))
    assert "sale" not in panel and "Ignored: Sale (Dollars)" in st.panel.reading(panel)


def test_dominicks_codes_are_sales_only_in_its_layout():
    table = shelf(mondays(4), products=1, box=["", "C", "S", "R"])
    assert read_prices(table, columns={"sale": "box"})["sale"].tolist() == [0, 0, 1, 0]


def test_what_was_not_read_is_not_called_missing():
    assert "quantity" in read_prices(shelf(mondays(5), MOVE=3))
    with pytest.raises(st.NotEnoughData, match="'Absatz'.*--column quantity=NAME"):
        st.price_index(read_prices(shelf(mondays(5), Absatz=3)), "fisher")


def test_a_named_revenue_beside_a_named_price_gives_the_quantity():
    table = shelf(mondays(3), products=1, takings=10)
    assert set(
        read_prices(table, columns={"price": "price", "revenue": "takings"})["quantity"]
    ) == {5}


def test_further_columns_and_a_stated_regular_price():
    table = shelf(mondays(3), products=1, Brand="007", display=[0, 1, 0], was_price=[None, 3, None])
    panel = read_prices(table, keep=["brand", "display"])
    expected = {"stated_regular": [2, 3, 2], "brand": ["007"] * 3, "display": [0, 1, 0]}
    assert panel[list(expected)].to_dict("list") == expected
    pd.testing.assert_frame_equal(read_prices(panel), panel)
    assert "007" not in read_prices(table, keep="brand", anonymise=True).to_csv()


@pytest.mark.parametrize("factor", [10, 100, 0.1])
def test_a_slipped_decimal_point_is_counted_and_left_out(factor):
    table = shelf(mondays(30), quantity=1)
    table.loc[[3, 5], "price"] *= factor
    panel = read_prices(table)
    assert (entry(panel, "jumps tenfold")["rows"], len(panel)) == (2, 88)
    assert st.regular.price_facts(panel)["size"].item() == pytest.approx(np.log(1.05), abs=0.002)
    assert st.price_index(panel, "jevons")["index"][:10].tolist() == pytest.approx([1] * 10)


def test_a_jump_that_lasts_is_a_change():
    table = shelf(mondays(30), products=1, lasts=30)
    table.loc[10:19, "price"] *= 10
    assert frequency(read_prices(table)) == 2 / 29


def test_clashes_may_be_dropped_and_counted():
    table = shelf(mondays(21))
    table = pd.concat([table, table[5:6].assign(price=9.0)])
    with pytest.raises(InputError, match="clashes=drop"):
        read_prices(table)
    panel = read_prices(table, clashes="drop")
    assert (len(panel), entry(panel, "two prices")["rows"]) == (62, 1)


@pytest.mark.parametrize("twin", ["North.", "Ｎｏｒｔｈ", "north"])
def test_a_store_spelt_two_ways_is_pointed_out(twin):
    table = shelf(mondays(6), store=["North"] * 9 + [twin] * 9)
    with pytest.warns(st.Notice, match="count as two stores"):
        read_prices(table)


def test_one_product():
    table = shelf(mondays(21), products=1).drop(columns="product")
    with pytest.raises(InputError, match="--column product= "):
        read_prices(table)
    assert frequency(read_prices(table, columns={"product": ""})) == 0.1


def test_weeks_that_start_again_with_no_year():
    table = by_year("year", "week", 52).drop(columns="year")
    with pytest.raises(InputError, match="each week of the year 3 times"):
        read_prices(table)
    assert set(read_prices(table, frequency="week")["quantity"]) == {15}
