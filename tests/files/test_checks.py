"""What comes out is checked, whatever went wrong, and the advice gives the right panel."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness import InputError, Notice, read_prices
from tests.archive.command import analyze_files
from tests.files.shops import advised, entry, frequency, mondays, series, shelf

pytestmark = pytest.mark.filterwarnings("ignore::stickiness.Notice")
WEEKS = mondays(41)


def refused(source, cause, **options):
    """The panel that the advice gives, once the source has been refused for this cause."""
    with pytest.raises(InputError, match=cause):
        read_prices(source, **options)
    return advised(source, **options)


def scaled(factors, products=4):
    table = shelf(WEEKS, products=products)
    return table.assign(price=(table["price"] * np.tile(factors, products)).round(2))


def from_week(start, factor, stop=99):
    return np.where((np.arange(41) >= start) & (np.arange(41) < stop), factor, 1)


@pytest.mark.parametrize(
    "factors",
    [7.5345 / from_week(25, 7.5345), 1.95583 / from_week(25, 1.95583), from_week(25, 100, 29)],
)
def test_a_new_currency_or_unit_is_converted(factors):
    panel = refused(scaled(factors), "all prices are multiplied.*week of 2021-06-28")
    index = st.price_index(panel, "jevons")["index"]
    assert (frequency(panel), index.iloc[-1]) == (0.1, pytest.approx(1.05**4, rel=0.002))
    assert frequency(read_prices(scaled(factors), jumps="keep")) > 0.1


def test_a_new_currency_that_a_column_names_is_converted_too():
    table = scaled(7.5345 / from_week(25, 7.5345))
    table["currency"] = np.where(table["date"] < WEEKS[25], "HRK", "EUR")
    assert frequency(refused(table, "jumps=convert")) == 0.1


def test_dropping_clashes_may_not_lose_much():
    table = pd.concat([shelf(WEEKS), shelf(WEEKS)[:82].assign(price=9.0)])
    assert len(refused(table, "would lose 67%", clashes="drop")) == 41


def test_a_small_jump_with_a_new_currency_sign():
    table = scaled(1.2 / from_week(25, 1.2))
    table["price"] = np.where(table["date"] < WEEKS[25], "$", "£") + table["price"].astype(str)
    assert frequency(refused(table, "week of 2021-06-28")) == 0.1


@pytest.mark.parametrize(
    "factors",
    [
        from_week(25, 1.27),
        from_week(15, 0.5, 23),
        from_week(39, 0.5),
        from_week(0, 0.5, 2),
        1.6 ** np.arange(41).clip(20, 26) / 1.6**20,
    ],
    ids=["vat", "promotion", "closing sale", "opening sale", "inflation"],
)
def test_real_moves_of_all_prices_pass(factors):
    assert read_prices(scaled(factors))["price"].equals(scaled(factors)["price"])


def test_batches_are_checked_and_converted_alike(tmp_path, save, monkeypatch):
    monkeypatch.setattr("stickiness.files.archive.batches.PRICES_PER_GIGABYTE", 10)
    path = save(scaled(7.5345 / from_week(25, 7.5345)).to_csv(index=False), "in/prices.csv")
    with pytest.raises(InputError, match="jumps=convert"):
        analyze_files(path, tmp_path / "out")
    written = analyze_files(path, tmp_path / "out", jumps="convert", format="parquet")
    assert pd.read_parquet(written.files["prices"])["price"].equals(advised(path)["price"])


def test_a_small_loss_is_announced_and_a_large_one_refused():
    table = shelf(WEEKS)
    with pytest.warns(Notice, match=r"Left out 5 of 123 rows \(no date: 5\)"):
        read_prices(table.assign(date=table["date"].mask(table.index < 5)))
    table["date"] = table["date"].mask(table.index < 82)
    assert len(refused(table, "would lose 67% of its prices")) == 41


def test_a_whole_seller_or_file_is_named(save):
    tables = [shelf(WEEKS, store=name) for name in "abcdefgh"]
    tables[2]["price"] = 0
    assert series(refused(pd.concat(tables), "Every row of store 'c'")) == 21
    files = [save(x.drop(columns="store").to_csv(), f"{i}.csv") for i, x in enumerate(tables[1:3])]
    refused(files, "Every row of '1.csv'")


def test_prices_that_are_no_numbers_may_be_dropped_and_counted():
    table = shelf(WEEKS).astype({"price": str})
    table.loc[[3, 50], "price"] = ["84¢", "2 for $5"]
    panel = refused(table, "row 4: '84¢'")
    assert (len(panel), entry(panel, "not a number")["rows"]) == (121, 2)


def with_sales():
    table = shelf(WEEKS).rename(columns={"price": "usual"})
    table["offer"] = (table["usual"] - 0.5).round(2).where(table.index % 41 % 7 == 5)
    return table.assign(price=table["offer"].fillna(table["usual"]))


@pytest.mark.parametrize("usual", ["price", "regular_price"])
def test_a_sale_price_is_the_posted_price(usual):
    table = with_sales()
    panel = read_prices(
        table.drop(columns="price").rename(columns={"usual": usual, "offer": "sale_price"})
    )
    assert panel["price"].equals(table["price"]) and panel["stated_regular"].equals(table["usual"])


@pytest.mark.parametrize(
    ("dropped", "name", "role"),
    [("offer", "usual", "stated_regular"), ("price", "offer", "sale_price")],
)
def test_another_price_is_pointed_out_with_its_setting(dropped, name, role):
    table = with_sales().drop(columns=dropped)
    table = table if "price" in table else table.rename(columns={"usual": "price"})
    with pytest.warns(Notice, match=f"--column {role}={name}"):
        assert f"--column {role}={name}" in st.panel.reading(read_prices(table))
    panel = read_prices(table, columns={role: name})
    assert panel["stated_regular"].equals(with_sales()["usual"])


@pytest.mark.parametrize("kind", ["last week's", "the first"])
def test_a_stated_price_must_behave_like_a_regular_one(kind):
    table = with_sales()[["product", "date", "price"]]
    prices = table.groupby("product")["price"]
    table["old_price"] = prices.shift() if kind == "last week's" else prices.transform("first")
    with pytest.warns(Notice, match="keep=old_price"):
        assert "stated_regular" not in read_prices(table)
    panel = refused(
        table, "'old_price' is no regular price", columns={"stated_regular": "old_price"}
    )
    assert "stated_regular" not in panel


def test_a_flag_must_mark_sales():
    table = with_sales()
    assert "sale" not in refused(table.assign(promo=table["offer"].isna()), "prices rise")


@pytest.mark.parametrize("method", ["closing", "model"])
def test_our_own_estimates_are_not_the_sellers_statement(method, save):
    found = st.regular_prices(read_prices(with_sales()[["product", "date", "price"]]), method)
    for source in found, save(found.to_csv(index=False)):
        assert list(read_prices(source)) == ["product", "time", "price", "calendar"]


def test_a_brand_called_total_stays_and_codes_side_by_side_stay_apart():
    table = shelf(WEEKS, products=4).replace({"p0": "Total", "p1": "07", "p2": "7"})
    assert series(read_prices(table.assign(quantity=3 + table.index // 41 % 3))) == 4


def test_prices_taken_weekly_and_then_monthly():
    dates = mondays(60)[[*range(30), *range(32, 60, 4)]]
    assert refused(shelf(dates), "two calendars").attrs["unit"] == "four_weeks"


def test_codes_that_could_be_weeks_or_months():
    table = shelf(range(202401, 202413)).rename(columns={"date": "period"})
    assert refused(table, "weeks or months").attrs["unit"] == "week"
    assert read_prices(table, columns={"month": "period"}).attrs["unit"] == "month"


@pytest.mark.parametrize("sells", [False, True])
def test_the_first_refusal_gives_the_whole_command(sells):
    one = shelf(WEEKS, quantity=np.arange(123) % 7 + 1)
    table = pd.concat([one.assign(a="Nord"), one.assign(a="Süd", price=one["price"] + 1)])
    table = (
        table.assign(price=table["price"] * table["quantity"])
        if sells
        else table.assign(quantity="500 g")
    )
    names = {"product": "Ware", "date": "Datum", "price": "Betrag", "a": "Filiale"}
    panel = refused(
        table.rename(columns=names | ({"quantity": "Menge"} if sells else {})), "found no column"
    )
    assert (series(panel), frequency(panel)) == (6, 0.1)


def test_a_column_for_each_product():
    wide = shelf(WEEKS).pivot(index="date", columns="product", values="price")
    pd.testing.assert_frame_equal(refused(wide, "product=headings"), read_prices(shelf(WEEKS)))


def test_kept_numbers_are_still_weights_when_anonymised():
    table = shelf(WEEKS, lasts=41).assign(weight=np.repeat([3, 1, 1], 41))
    table.loc[:40, "price"] += np.arange(41) % 2
    panel = read_prices(table, keep="weight", anonymise=True)
    assert st.regular.price_facts(panel, weights="weight")["frequency"].item() == pytest.approx(0.6)
