import numpy as np
import pandas as pd
import pytest

import stickiness as st

PARTS = ["timing", "brands", "stores"]


def purchases(seed=0, households=60, weeks=26):
    """Weekly shoppers of four habits, among two brands and two stores. Weeks start on Thursday.

    The brands take turns to be 20% off at both stores, and one store is always 10% cheaper.
    """
    rng, lines = np.random.default_rng(seed), []
    for household in range(4 * households):
        habit = ["none", *PARTS][household % 4]
        for week in range(weeks):
            brand, store = household // 4 % 2, rng.integers(2)
            if habit == "timing" and week % 2 != brand:
                continue
            brand, store = week % 2 if habit == "brands" else brand, store or habit == "stores"
            price = (2 + brand) * (0.8 if week % 2 == brand else 1) * (0.9 if store else 1)
            date = pd.Timestamp("2020-01-02") + pd.Timedelta(days=7 * week + rng.integers(7))
            lines.append((household, habit, date, int(store), brand, 2, 2 * price, "juice"))
    names = ["household", "habit", "date", "store", "product", "quantity", "amount", "category"]
    return pd.DataFrame(lines, columns=names)


def test_each_habit_shows_in_its_own_part():
    table = st.sales.paid_and_posted(purchases(), "habit")
    truth = pd.DataFrame(0.0, table.index, PARTS)
    truth.loc["timing", "timing"] = truth.loc["brands", "brands"] = 0.8 / 0.9 - 1
    truth.loc["stores", "stores"] = 0.9 / 0.95 - 1
    found = table[PARTS]
    np.testing.assert_allclose(found, truth, atol=0.005)
    np.testing.assert_allclose(found.sum(axis=1), table["gap"], atol=1e-14)
    assert table.loc["brands", "gap_high"] < table.loc["none", "gap_low"]


def test_it_equals_a_few_lines_of_pandas():
    lines = purchases(households=5, weeks=13)
    lines["week"] = (lines["date"] - pd.Timestamp("2020-01-02")).dt.days // 7
    lines["amount"] *= np.random.default_rng(1).uniform(0.99, 1.01, len(lines))
    lines["price"] = lines["amount"] / lines["quantity"]
    by_store = lines.pivot_table("price", ["week", "product"], "store")
    weekly = by_store.mean(axis=1).unstack()
    lines["value"] = lines["quantity"] * lines["product"].map(weekly.mean())
    habits = lines.pivot_table("value", "household", "product", "sum", fill_value=0)
    baskets = (weekly / weekly.mean()) @ (habits.T / habits.sum(axis=1))
    costs = [
        lines["value"].sum(),
        lines["value"] @ baskets.to_numpy()[lines["week"], lines["household"]],
        lines["quantity"] @ weekly.to_numpy()[lines["week"], lines["product"]],
        lines["amount"].sum(),
    ]
    found = st.sales.paid_and_posted(lines)[PARTS].iloc[0]
    np.testing.assert_allclose(found, np.diff(costs) / costs[0], atol=1e-12)


def test_by_period_with_day_numbers_returns_and_no_categories():
    lines = purchases(households=5).drop(columns="category")
    lines["date"] = (lines["date"] - pd.Timestamp("2020-01-01")).dt.days
    returned = lines[:20].assign(quantity=-1, amount=-9)
    table = st.sales.paid_and_posted(pd.concat([lines, returned]), every="quarter")
    assert table.equals(st.sales.paid_and_posted(lines, every="quarter"))
    assert list(table.index) == [1, 92] and "brands" not in table
    np.testing.assert_allclose(table["timing"] + table["stores"], table["gap"])


def test_products_that_are_seldom_bought_have_no_posted_price():
    lines = purchases(households=2)
    with pytest.raises(st.NotEnoughData, match="Lower min_coverage"):
        st.sales.paid_and_posted(lines.assign(product=lines.index))
