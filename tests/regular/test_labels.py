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
        (panel.assign(stated_regular=panel["true_regular"]), "labelled"),
        (panel.assign(stated_regular=panel["price"]), "labelled"),
        (panel.assign(sale=panel["sale"] | (luck < 0.2)), "model"),
        (panel.assign(sale=panel["sale"] & (luck < 0.2)), "model"),
        (panel.drop(columns="sale"), "model"),
    ]
    assert [lead_method(data).method for data, _ in cases] == [method for _, method in cases]


def wobbling(panel, share):
    """With a stated price that is a few cents off in a share of weeks."""
    rng = np.random.default_rng(0)
    cents = rng.choice([-3, -2, -1, 1, 2, 3], len(panel)) * (rng.random(len(panel)) < share)
    return panel.assign(stated_regular=(panel["true_regular"] + cents / 100).round(2))


def life_over_truth(found):
    ours, true = (st.regular.price_facts(found, x) for x in ("regular_price", "true_regular"))
    return true["frequency"].item() / ours["frequency"].item()


NOISY_LABELS = {
    "flags": lambda x: x,
    "missed flags": lambda x: x.assign(sale=x["sale"] & (x["time"] // 9 % 4 > 0)),
    "stated in sales": lambda x: x.assign(stated_regular=x["true_regular"].where(x["sale"])),
    "wobbles": lambda x: wobbling(x, 0.15),
    "many wobbles": lambda x: wobbling(x, 0.5),
    "monthly": lambda x: x.assign(calendar="month"),
}


@pytest.mark.parametrize("labels", NOISY_LABELS)
@pytest.mark.parametrize("design", [{}, {"sales": "long", "pricing": "taylor"}], ids=str)
def test_whatever_leads_finds_the_life_of_a_price_through_noise(labels, design):
    found = st.regular_prices(NOISY_LABELS[labels](simulate_prices(products=40, **design)))
    assert found.attrs["regular_method"] == "labelled" or labels == "missed flags"
    assert life_over_truth(found) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("states", [False, True])
@pytest.mark.parametrize("design", [{}, {"sales": "few", "undone": 0.35}], ids=str)
def test_clean_labels_are_kept(design, states):
    panel = simulate_prices(products=60, spikes=0, noisy=0, seed=2, **design)
    found = st.regular_prices(wobbling(panel, 0) if states else panel)
    assert st.regular.score_prices({"lead": found}, "true_regular")["wrong"].item() <= 0.01
    assert (found["on_sale"] == found["sale"]).mean() > 0.995


@pytest.mark.parametrize(
    ("price", "flags", "regular"),
    [
        ([5.0] * 9 + [4] * 30 + [5] * 9, [0] * 9 + [1] * 30 + [0] * 9, [5] * 48),  # however long
        ([4.0, 5, 5, 5, 3], [1, 0, 0, 0, 1], [5] * 5),
        ([5.0, 5, 4, 4, 6, 6, 6], [0, 0, 1, 1, 0, 0, 0], [5, 5, 5, 5, 6, 6, 6]),
        ([4.0] * 30 + [5] * 9, [1] * 30 + [0] * 9, [5] * 39),
        ([4.0, 4], [1, 1], [4, 4]),
    ],
)
@pytest.mark.parametrize("calendar", ["week", "quarter"])
@pytest.mark.filterwarnings("ignore::stickiness.Notice")
def test_a_flagged_sale_takes_the_regular_price_beside_it(price, flags, regular, calendar):
    one = shelf(price, sale=np.array(flags, bool), calendar=calendar)
    found = st.regular_prices(pd.concat([one, one.assign(product="b")]), "labelled")
    assert found["regular_price"].tolist() == 2 * regular
    assert found["on_sale"].equals(found["price"] < found["regular_price"])


def test_a_flagged_price_that_keeps_its_discount_dates_the_change():
    one = shelf([5.0, 5, 4, 4.8, 6, 6, 6], sale=np.array([0, 0, 1, 1, 0, 0, 0], bool))
    assert st.regular_prices(one, "labelled")["regular_price"].tolist() == [5, 5, 5, 6, 6, 6, 6]


def test_true_flags_make_the_model_no_worse():
    panel = simulate_prices(products=60, sales="long", seed=3)
    found = {method: st.regular_prices(panel, method) for method in ("labelled", "model")}
    assert st.regular.score_prices(found, "true_regular").loc["model", "gap"] >= 0


@pytest.mark.parametrize("size", [0.04, 0.08])
def test_monthly_changes_are_counted_through_noise_in_every_week(size):
    panel = simulate_prices(products=20, weeks=80, frequency=0.25, size=size, noisy=1, seed=4)
    assert life_over_truth(st.regular_prices(panel)) == pytest.approx(1, abs=0.15)


def test_rates_serve_the_method_that_they_were_learned_for():
    panel = simulate_prices(products=5)
    rates = st.regular.learn_rates(panel, method="labelled")
    assert st.regular_prices(panel, rates=rates).equals(st.regular_prices(panel))
    with pytest.raises(st.InputError, match="method='model'"):
        st.regular_prices(panel, "model", rates=rates)
