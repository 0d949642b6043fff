import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.paper import journey


def weekly(prices, **more):
    rows = pd.DataFrame(prices, pd.date_range("2021-01-04", periods=40, freq="7D", name="time"))
    long = rows.melt(var_name="product", value_name="price", ignore_index=False).reset_index()
    return long.assign(store="s", calendar="week", **more)


def test_products_are_lines_clouds_or_mixed():
    cloud = np.exp(np.random.default_rng(0).normal(0, 0.04, 40))
    step = np.repeat([2.0, 4.0], 20)
    panel = weekly({"line": step, "cloud": step * cloud, "mixed": [*step[:20], *(4 * cloud[20:])]})
    kinds = journey.kinds(st.analyze(panel), line=0.02)
    assert kinds.tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1 / 2])


def test_a_change_that_is_undone_is_not_seen_later():
    panel = weekly({"undone": [1, 2] * 20, "lasting": [1] * 20 + [2] * 20})
    assert journey.changed_after(panel, "price", 2) == pytest.approx(2 / 76)


def test_errors_are_sorted_by_time_on_offer():
    prices = {"seldom": [3] * 36 + [2] * 4, "always": [2] * 40}
    found = weekly(prices, stated_regular=3.0)
    found["regular_price"] = found.groupby("product")["price"].transform("max")
    errors = journey.errors_by_sales(found)
    assert errors.loc[["seldom", "mostly"]].to_numpy().tolist() == [[0.5, 0, 0], [0.5, 1, 1]]


def test_a_panel_of_trips_is_no_purchase_lines():
    with pytest.raises(st.NotEnoughData, match="purchase lines"):
        journey.purchases(st.choice.simulate(20, 3, seed=0).trips, {}, anonymise=False)
