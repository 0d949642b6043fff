"""The joint model against simulated truth. The full scoreboard is in benchmarks/regular.py."""

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, matthews_corrcoef

import stickiness as st
from stickiness.paper import scoreboard
from stickiness.regular import learn_rates, simulate_prices
from stickiness.regular.joint.clues import odds_from_clues
from stickiness.regular.prices import index_prices


def wrong(found):
    return ((found["regular_price"] / found["true_regular"] - 1).abs() > 0.02).mean()


def test_it_halves_the_wrong_weeks_of_the_best_tuned_filter():
    scores, calibration = scoreboard.simulated_scores(products=12, stores=1, seed=31)
    means = scores.groupby("method").mean()
    assert means.loc["model", "wrong"] <= means["wrong"].drop("model").min() / 2
    assert means.loc["model", "frequency"] == pytest.approx(1, abs=0.15)
    gaps = (calibration["stated"] - calibration["actual"]).abs()
    assert gaps.iloc[[0, -1]].max() < 0.02


def test_it_learns_the_rates_of_the_simulation():
    rates = learn_rates(simulate_prices(sales="long", products=200, seed=1)).summary()
    truth = [3, 100 / 21, 100 / 7, 1, 90, 25]
    assert rates.tolist() == pytest.approx(truth, rel=0.25)


def test_its_probabilities_add_up_to_what_happened():
    panel = simulate_prices(products=200, gaps=0, seed=2)
    found = st.regular_prices(panel)
    changed = panel.groupby("product")["true_regular"].diff().abs() > 0
    assert found["change_probability"].mean() == pytest.approx(changed.mean(), rel=0.1)
    assert found["sale_probability"].mean() == pytest.approx(panel["sale"].mean(), rel=0.02)


@pytest.mark.parametrize("sales", ["none", "short", "long", "most"])
def test_it_works_on_a_single_series(sales):
    panels = [simulate_prices(products=1, sales=sales, seed=seed) for seed in range(8)]
    closed = [st.regular_prices(panel, "closing") for panel in panels]
    assert wrong(pd.concat(map(st.regular_prices, panels))) < wrong(pd.concat(closed))


def test_it_works_when_no_price_ever_repeats():
    found = st.regular_prices(simulate_prices(products=30, noisy=1, noise=0.015, seed=3))
    assert wrong(found) < 0.03 and (found["on_sale"] == found["sale"]).mean() > 0.98


@pytest.mark.parametrize("clue", ["stores", "quantity", "cost"])
def test_a_clue_points_the_right_way(clue):
    panel = simulate_prices(products=3, stores=5 if clue == "stores" else 1, gaps=0, seed=4)
    changed = panel["true_regular"].diff().abs().gt(0) & (panel["time"] > 1)
    extra = {"quantity": 10 + 40 * panel["sale"], "cost": 0.7 * panel["true_regular"]}
    index, price = index_prices(panel.assign(**{k: v for k, v in extra.items() if k == clue}))
    sale, change = odds_from_clues(index, price, 1.0 * panel["sale"].values, 1.0 * changed.values).T
    odds, event = (change, changed) if clue == "cost" else (sale, panel["sale"])
    assert odds[event].mean() > 1.5 > 1 > odds[~event].mean()


def test_the_thread_count_does_not_matter():
    panel, most = simulate_prices(products=20, stores=4, seed=5), numba.get_num_threads()
    found = st.regular_prices(panel)
    numba.set_num_threads(1)
    try:
        assert st.regular_prices(panel).equals(found)
    finally:
        numba.set_num_threads(most)


def test_the_flag_scores_are_scikit_learns():
    juice = st.read_prices("orange-juice")
    found = st.regular_prices(juice[juice["product"].isin(["1", "3"])], "closing")
    flags = found["sale"].astype(bool), found["on_sale"]
    scores = scoreboard.flag_scores(found)[["f1", "matthews"]].tolist()
    assert np.allclose(scores, [f1_score(*flags), matthews_corrcoef(*flags)])
