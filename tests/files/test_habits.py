"""The habits of people who keep prices in spreadsheets give the true panel, or a refusal."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from stickiness import InputError, Notice, read_prices
from tests.files.shops import advised, frequency, mondays, series, shelf

pytestmark = pytest.mark.filterwarnings("ignore::stickiness.Notice")
WEEKS = mondays(41)
SHELF = shelf(WEEKS)
STORES = pd.concat([shelf(WEEKS, store=name) for name in "ABC"], ignore_index=True)
ON_SALE = SHELF["date"].isin(WEEKS[[3, 14, 25, 36]])  # eight more changes in 40


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return path


def test_a_long_sheet_with_other_names_is_not_passed_over(tmp_path):
    late = SHELF["date"] > WEEKS[20]
    renamed = SHELF[late].rename(columns={"price": "Shelf"}).assign(Buy=1.25)
    path = workbook(tmp_path / "year.xlsx", first=SHELF[~late], second=renamed)
    with pytest.raises(InputError, match="sheet 'second'.*no column for price"):
        read_prices(path)
    assert frequency(read_prices(path, columns={"price": "Shelf"})) == 0.1


def test_a_short_summary_is_left_out_and_announced(tmp_path):
    summary = (
        SHELF.groupby("product").last().reset_index().set_axis(["A", "B", "Preis_neu"], axis=1)
    )
    with pytest.warns(Notice, match="sheet 'summary' is left out"):
        panel = read_prices(workbook(tmp_path / "year.xlsx", prices=SHELF, summary=summary))
    assert len(panel) == len(SHELF)


@pytest.mark.parametrize("label", ["{} Total", "Zwischensumme {}", "Subtotal"])
def test_subtotals_are_not_products(label):
    table = shelf(WEEKS, products=6, units=np.arange(246) % 7 + 1)
    table["category"] = np.where(table["product"] < "p3", "Dairy", "Bakery")
    table["revenue"] = table["units"] * table.pop("price")
    sums = table.groupby(["category", "date"], as_index=False)[["units", "revenue"]].sum()
    panel = advised(pd.concat([table, sums.assign(product=sums["category"].map(label.format))]))
    assert (series(panel), frequency(panel)) == (6, 0.1)


def test_an_average_is_not_a_store():
    assert series(read_prices(pd.concat([STORES, SHELF.assign(store="Average")]))) == 9


def test_a_store_named_only_where_it_changes_is_refused():
    with pytest.raises(InputError, match="names the store in only 3 of its 369 rows"):
        read_prices(
            STORES.assign(store=STORES["store"].mask(STORES["store"].duplicated()), units=1)
        )


def test_a_column_called_promo_that_holds_prices_is_no_flag():
    table = SHELF.assign(promo=(0.8 * SHELF["price"]).round(2).where(ON_SALE))
    with pytest.warns(Notice, match="sale_price=promo"):
        assert "sale" not in read_prices(table)
    assert frequency(read_prices(table, columns={"sale_price": "promo"})) == 0.3


def test_the_suggested_command_keeps_the_sales():
    table = SHELF.rename(columns={"price": "precio_normal"})
    table["precio_oferta"] = (0.8 * SHELF["price"]).round(2).where(ON_SALE)
    assert frequency(advised(table)) == 0.3


@pytest.mark.parametrize(("parts", "width"), [(4, 10), (4, 100), (13, 100)])
def test_codes_of_quarters_and_of_four_weeks_keep_their_order(parts, width):
    steps = np.arange(41)
    panel = read_prices(shelf(width * (2010 + steps // parts) + steps % parts + 1))
    assert (panel["time"].nunique(), frequency(panel)) == (41, 0.1)


def test_days_that_a_parser_swapped_with_months_are_swapped_back():
    days = pd.date_range("2023-01-01", periods=91)
    written = [day.strftime("%Y-%d-%m" if day.day <= 12 else "%Y-%m-%d") for day in days]
    assert read_prices(shelf(written)).equals(read_prices(shelf(days)))


def test_a_calendar_year_beside_an_iso_week_is_refused():
    table = shelf(pd.date_range("2024-01-01", periods=110, freq="7D"), units=1)
    dates = table.pop("date").dt
    with pytest.raises(InputError, match="calendar year is beside an ISO week"):
        read_prices(table.assign(year=dates.year, week=dates.isocalendar()["week"]))
    assert read_prices(table.join(dates.isocalendar()[["year", "week"]]))["time"].nunique() == 110


def test_two_currencies_at_one_time_are_not_averaged():
    signed = [SHELF.assign(price=sign + SHELF["price"].astype(str), units=1) for sign in "$£"]
    with pytest.raises(InputError, match="two currencies"):
        read_prices(pd.concat(signed))


@pytest.mark.parametrize("form", ["Rp{:.3f}", "{:.3f} FCFA", "Tk {:.3f}/-"])
def test_round_thousands_are_not_taken_for_decimals(form, tmp_path):
    path = tmp_path / "prices.csv"
    SHELF.assign(price=SHELF["price"].map(form.format)).to_csv(path, index=False)
    with pytest.raises(InputError, match="thousands or a fraction"):
        read_prices(path)
    assert read_prices(path, decimal="comma")["price"].min() == 2000


def test_the_size_of_a_pack_does_not_make_a_scrape_a_till():
    scrape = shelf(pd.date_range("2023-01-01 05:12", periods=41), quantity=500)
    panel = read_prices(scrape)
    assert (panel.attrs["unit"], frequency(panel)) == ("day", 0.1)


def test_a_count_of_packs_is_not_their_size():
    assert frequency(read_prices(SHELF.assign(packs_sold=SHELF.index // 2))) == 0.1


def test_three_quarters_off_everything_is_a_promotion():
    table = STORES.assign(price=STORES["price"].mask(STORES["date"] == WEEKS[4], lambda x: x / 4))
    assert frequency(read_prices(table)) == 0.15


def test_products_as_headings_leave_out_row_numbers_and_words():
    wide = STORES.pivot(index=["date", "store"], columns="product", values="price").reset_index()
    panel = advised(wide.assign(No=wide.index + 1, source="survey"))
    assert (series(panel), frequency(panel)) == (9, 0.1)


def test_names_that_products_share_are_not_offered_as_their_keys():
    table = STORES.assign(name="Milk", product=STORES["product"].mask(STORES["store"] == "C"))
    with pytest.raises(InputError, match="Fill them in") as refusal:
        read_prices(table)
    assert "by name" not in str(refusal.value)


@pytest.mark.parametrize(
    "names",
    [
        ("Co Market 10", "Co Market 11"),
        ("Tesco, Leeds", "Asda, Leeds"),
        ("St.Louis", "St.Paul"),
    ],
)
def test_each_file_names_its_own_store(names, save):
    files = [save(SHELF.to_csv(index=False), f"{name}.csv") for name in names]
    assert set(read_prices(files, columns={"store": "file"})["store"]) == set(names)


def test_numbered_weeks_and_months_are_not_pooled():
    weekly = pd.DataFrame({"product": "a", "week": range(1, 31), "price": 2.0})
    monthly = pd.DataFrame({"product": "b", "month": range(1, 13), "price": 3.0})
    with pytest.raises(InputError, match="counts weeks and .* counts months"):
        read_prices([weekly, monthly])


@pytest.mark.parametrize("start", ["2020-01-06", "2024-01-01"])
@pytest.mark.parametrize(("order", "form"), [("ymd", "%y%m%d"), ("dmy", "%d%m%y")])
def test_dates_of_six_digits_need_their_order(start, order, form):
    dates = pd.date_range(start, periods=40, freq="7D")
    table = pd.DataFrame({"product": "a", "date": dates.strftime(form).astype(int), "price": 2.0})
    with pytest.raises(InputError, match="short year. Set date_order"):
        read_prices(table)
    assert list(read_prices(table, date_order=order)["time"]) == list(dates)


def test_a_sheet_that_is_dated_only_by_its_name_is_not_dropped_in_silence(tmp_path):
    latest = SHELF[SHELF["date"] == WEEKS[0]].drop(columns="date")
    path = workbook(tmp_path / "year.xlsx", prices=SHELF, **{"2025-07": latest})
    with pytest.warns(Notice, match="'2025-07' is left out"):
        read_prices(path)


def test_a_compressed_stata_file_in_an_archive(tmp_path):
    SHELF.to_stata(tmp_path / "prices.dta.gz", write_index=False)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / "prices.dta.gz", "prices.dta.gz")
    assert frequency(read_prices(tmp_path / "all.zip")) == 0.1
