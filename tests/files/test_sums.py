"""Unit values, the unit of time and the ledger, against pandas."""

import numpy as np
import pandas as pd
import pytest

from stickiness import NotEnoughData, price_index, read_prices
from stickiness.panel import ledger, select_series
from stickiness.panel.sample import draw_products
from stickiness.panel.series import index_series
from tests.files.shops import shelf


def till(seed, size=3000):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "product": rng.choice(list("abcde"), size),
            "store": rng.choice(list("xyz"), size),
            "date": pd.Timestamp("2023-12-20") + pd.to_timedelta(rng.integers(0, 2000, size), "h"),
            "price": rng.choice([0, np.nan, 0.99, 1.49, 2.79, 3.1], size),
            "quantity": rng.choice([-1, 0.25, 1, 1, 2, 3], size),
            "cost": rng.choice([0.5, 0.75], size),
        }
    )


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("unit", ["day", "week", "month"])
def test_unit_values_and_accounts(unit, pooled):
    lines = till(seed=len(unit))
    panel = read_prices(lines, frequency=unit, pool_stores=pooled)
    valid = lines.query("price > 0 and quantity > 0")
    period = valid["date"].dt.to_period(unit[0].upper()).dt.start_time
    keys = [valid["product"], *[valid["store"]] * (not pooled), period]
    units = valid["quantity"].groupby(keys).sum()
    np.testing.assert_array_equal(panel["time"], units.index.get_level_values("date"))
    np.testing.assert_array_equal(panel["quantity"], units)
    for column in "price", "cost":
        paid = (valid[column] * valid["quantity"]).groupby(keys).sum()
        if unit == "month" and column == "cost":  # which is that of the last day
            continue
        held = "unit_value" if unit == "month" else column
        np.testing.assert_allclose(panel[held], paid / units, rtol=1e-10)
    rows = ledger(panel).groupby("step")["rows"].sum()
    assert rows.to_dict() == {
        "read": len(lines),
        "dropped": len(lines) - len(valid),
        "combined": len(valid) - len(units),
        "kept": len(units),
    }


@pytest.mark.parametrize("sells", [False, True])
@pytest.mark.parametrize(("unit", "code"), [("week", "W"), ("month", "M"), ("quarter", "Q")])
def test_a_coarser_calendar_has_each_periods_last_price(unit, code, sells):
    rng = np.random.default_rng(0)
    days = shelf(pd.date_range("2024-01-01", periods=200), lasts=23).sample(
        frac=0.9, random_state=0
    )
    days = days.assign(regular_price=days["price"], cost=days["price"] / 2).sort_index()
    days["sale"], days["quantity"] = rng.random(len(days)) < 0.2, rng.integers(1, 9, len(days))
    days["price"] -= 0.5 * days["sale"]
    options = {"columns": {} if sells else {"quantity": ""}}
    start = {"week_start": "monday"} if unit == "week" else {}
    panel = read_prices(days, frequency=unit, **options, **start)
    periods = days.eval("paid = price * quantity").groupby(
        ["product", days["date"].dt.to_period(code)]
    )
    last = periods.last().rename(columns={"regular_price": "stated_regular"})
    for column in "price", "cost", "sale", "stated_regular":
        np.testing.assert_allclose(panel[column], last[column])
    if sells:
        sums = periods[["paid", "quantity"]].sum()
        np.testing.assert_array_equal(panel["quantity"], sums["quantity"])
        np.testing.assert_allclose(panel["unit_value"], sums["paid"] / sums["quantity"])
        averages = panel.assign(price=panel["unit_value"]).drop(columns="unit_value")
        assert price_index(panel)["index"].equals(price_index(averages)["index"])
    again = read_prices(read_prices(days, **options), frequency=unit, **start)
    pd.testing.assert_frame_equal(again, panel)
    pd.testing.assert_frame_equal(read_prices(panel), panel)


def test_the_order_of_rows_and_the_spelling_of_dates_change_nothing():
    lines = till(seed=1)
    other = lines.sort_values("date").assign(date=lambda x: x["date"].dt.strftime("%d/%m/%Y"))
    panel = read_prices(lines)
    assert panel.attrs["unit"] == "week"
    pd.testing.assert_frame_equal(read_prices(other), panel, check_exact=True)


@pytest.mark.parametrize(
    ("column", "stamps", "unit", "steps"),
    [
        ("date", "2024-01-31 2024-02-29 2024-04-30", "month", [0, 1, 3]),
        ("date", "2023-02-01 2023-03-01", "month", [0, 1]),
        ("month", "2023-12 2024-01 2024-03", "month", [0, 1, 3]),
        ("month", "202312 202401", "month", [0, 1]),
        ("month", "Dec-23 Jan-24", "month", [0, 1]),
        ("month", "2023m12 2024m2", "month", [0, 2]),
        ("month", "1 2 4", "month", [0, 1, 3]),
        ("week", "202052 202053 202101", "week", [0, 1, 2]),
        ("week", "2023-W52 2024-W02", "week", [0, 2]),
        ("week", "40 41 43", "week", [0, 1, 3]),
        ("date", "2024-01-04 2024-01-12 2024-01-18", "week", [0, 1, 2]),
        ("date", "2024-01-05 2024-01-08 2024-01-09", "day", [0, 3, 4]),
    ],
)
def test_the_unit_of_time(column, stamps, unit, steps):
    index = index_series(read_prices(pd.DataFrame({column: stamps.split(), "sku": 1, "price": 2})))
    assert (index.calendar.unit, index.step.tolist()) == (unit, steps)


@pytest.mark.parametrize(("column", "values"), [("week", [52, 1]), ("month", ["December", "Jan"])])
def test_a_year_in_a_column_of_its_own(column, values):
    table = pd.DataFrame({"year": [2023, 2024], column: values, "sku": 1, "price": [2, 3]})
    index = index_series(read_prices(table))
    assert (index.calendar.unit, index.step.tolist(), index.rows["price"][0]) == (column, [0, 1], 2)


def test_coverage_is_over_a_series_own_life():
    weeks = {"whole": range(20), "late": range(15, 20), "sparse": [0, 9, 19], "once": [4]}
    rows = [(name, week, 1.0) for name, own in weeks.items() for week in own]
    panel = read_prices(pd.DataFrame(rows, columns=["product", "week", "price"]))
    sample = select_series(panel)
    assert set(sample["product"]) == {"whole", "late"}
    assert ledger(sample)[["rows", "series"]].to_numpy().tolist() == [
        [29, 4],
        [1, 1],
        [3, 1],
        [25, 2],
    ]
    assert ledger(sample[5:])["reason"].iloc[-2] == "filtered after reading"
    with pytest.raises(NotEnoughData, match="min_coverage"):
        select_series(panel[panel["product"] == "sparse"])


def test_draws_from_batches_merge_into_the_draw_from_the_whole():
    product = np.repeat(np.arange(40), np.arange(40) % 7 + 1)
    panel = pd.DataFrame({"product": product.astype(str), "price": 1 + product / 10})
    panel = panel.assign(time=panel.groupby("product").cumcount(), calendar="week")
    batches = [batch for _, batch in panel.groupby(panel["product"].astype(int) // 9)]
    merged = draw_products(pd.concat(draw_products(batch, 25) for batch in batches), 25)
    pd.testing.assert_frame_equal(merged, draw_products(panel, 25))
    assert 25 <= len(merged) < 32
