import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.regular import (
    price_endings,
    seasonal_products,
    simulate_prices,
    synchronisation,
    uniform_pricing,
)
from tests.facts.panels import plain_pairs, series


@pytest.mark.parametrize(("together", "index"), [(0, 0), (0.5, (5 * 4 / 90) ** 0.5), (1, 1)])
def test_synchronisation_recovers_the_share_of_stores_that_follow_the_chain(together, index):
    rows = simulate_prices(products=40, stores=10, together=together, frequency=0.1, size=0.3)
    table = synchronisation(rows, "true_regular")["estimate"]
    assert table.tolist() == pytest.approx([index, 0], abs=0.07)


def test_synchronisation_is_fisher_and_koniecznys_less_chance():
    rows = simulate_prices(products=1, stores=8, together=0.5, gaps=0)
    share = plain_pairs(rows).groupby("time")["changed"].mean()
    squared = share.var(ddof=0) / (share.mean() * (1 - share.mean()))
    ours = synchronisation(rows).loc["across_stores", "estimate"]
    assert ours**2 == pytest.approx((8 * squared - 1) / 7)


def test_uniform_pricing_matches_all_pairs_of_stores():
    rows = simulate_prices(products=6, stores=5, weeks=30)
    rows = rows.assign(price=rows["price"].round(), chain=rows["store"] > "2")
    pairs = rows.merge(rows, on=["product", "time"]).query("store_x < store_y")
    same = pairs["price_x"] == pairs["price_y"]
    between, within = same.groupby(pairs["chain_x"] == pairs["chain_y"]).mean()
    expected = {"all": same.mean(), "between_chains": between, "within_chains": within}
    assert uniform_pricing(rows)["same"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("cent", [0.01, 1])
def test_endings_by_hand(cent):
    usual = cent * np.array([199] * 6 + [250] * 4)
    price = cent * np.array([199, 149, 149, 199, 150, 199, 250, 250, 250, 250])
    table = price_endings(series(price, regular_price=usual, on_sale=price < usual))
    assert table["share"].tolist() == pytest.approx([0.6, 0.4, 2 / 3, 1 / 3])
    expected = [-1 / np.log(5 / 6), np.inf, -1 / np.log(1 / 2), 0]
    assert table["duration"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("dated", [True, False])
def test_seasonal_products_are_found_and_few_others(dated):
    rows = simulate_prices(products=60, weeks=208)
    planted = rows["product"].astype(int) <= 10
    rows["price"] *= np.where(planted & (rows["time"] % 52 > 38), 1.8, 1)
    if dated:
        rows["time"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(7 * rows["time"], "D")
    found = seasonal_products(rows).query("seasonal").index.astype(int)
    assert (found <= 10).sum() >= 9 and (found > 10).sum() <= 2
    with pytest.raises(st.NotEnoughData, match="second year"):
        seasonal_products(rows.groupby("product").head(52))
