"""Regular prices from the data's own labels, and the choice of a method to lead with."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.regular import lead_method, simulate_prices


def shelf(price, **labels):
    columns = {"product": "a", "time": range(len(price)), "price": price, "calendar": "week"}
    return pd.DataFrame(columns | labels)


def test_flags_carry_the_last_unflagged_price_through_a_sale():
    price = [3.0, 5, 4, 3, 6, 7, 2, 2]
    flags = pd.array([1, 0, 1, 1, 0, 1, 1, None], "boolean")
    found = st.regular_prices(shelf(price, sale=flags), "flags")
    assert found["regular_price"].tolist() == [5, 5, 5, 5, 6, 7, 7, 2]
    assert found["on_sale"].tolist() == [1, 0, 1, 1, 0, 0, 1, 0]


def test_a_blank_stated_price_means_no_offer():
    found = st.regular_prices(shelf([5.0, 4, 6], stated_regular=[5, 5, np.nan]), "stated")
    assert found["regular_price"].tolist() == [5, 5, 6]
    assert found["on_sale"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(("method", "column"), [("flags", "sale"), ("stated", "stated_regular")])
def test_a_missing_label_is_named(method, column):
    with pytest.raises(st.NotEnoughData, match=f"no {column} column"):
        st.regular_prices(shelf([1.0, 2]), method)


def test_a_report_leads_with_the_best_labels_that_can_be_trusted():
    panel = simulate_prices(products=30, seed=1)
    luck = np.random.default_rng(0).random(len(panel))
    cases = [
        (panel.assign(stated_regular=panel["true_regular"]), "stated"),
        (panel.assign(stated_regular=panel["price"]), "flags"),
        (panel.assign(sale=panel["sale"] | (luck < 0.2)), "model"),
        (panel.assign(sale=panel["sale"] & (luck < 0.2)), "model"),
        (panel.drop(columns="sale"), "model"),
    ]
    assert [lead_method(data).method for data, _ in cases] == [method for _, method in cases]
