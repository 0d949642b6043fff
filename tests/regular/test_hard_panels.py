"""Panels that could mislead the joint model: renamed, short, wandering or long on promotion."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.regular import learn_rates, price_facts, simulate_prices
from stickiness.regular.joint import learning

RESULTS = "regular_price|probability|path_"


def renamed(panel, seed):
    """With other names for products and stores, and its rows shuffled."""
    rng, panel = np.random.default_rng(seed), panel.copy()
    for column in "product", "store":
        codes, names = pd.factorize(panel[column])
        panel[column] = rng.permutation(len(names)).astype(str)[codes]
    return panel.sample(frac=1, random_state=seed)


@pytest.mark.parametrize("method", ["model", "labelled"])
def test_no_result_moves_with_names_or_order(method, monkeypatch):
    monkeypatch.setattr(learning, "TRAINING_ROWS", 6000)
    monkeypatch.setattr(learning, "LEARNING_RUNS", 900)
    panel = simulate_prices(products=60, stores=2, weeks=60, sales="long", seed=1)
    twin = panel[panel["store"] == "1"].assign(store="twin")  # no price tells the two apart
    panel = pd.concat([panel, twin], ignore_index=True)
    rates, found = learn_rates(panel, method=method), st.regular_prices(panel, method)
    assert rates.sellers and rates.series < 100
    for seed in 0, 1:
        other = renamed(panel, seed)
        assert np.array_equal(learn_rates(other, method=method).tables, rates.tables)
        again = st.regular_prices(other, method).sort_index()
        assert again.filter(regex=RESULTS).equals(found.filter(regex=RESULTS))


def test_a_series_has_the_same_draws_alone_as_among_others():
    panel = simulate_prices(products=10, sales="long", seed=2)
    rates, one = learn_rates(panel), panel["product"] == "7"
    whole, alone = (st.regular_prices(x, rates=rates) for x in (panel, panel[one]))
    assert alone.equals(whole[one]) and alone.filter(like="path_").nunique(axis=1).max() > 1


@pytest.mark.parametrize("decimals", [2, 3])
@pytest.mark.parametrize("fixed_steps", [False, True])
def test_fuel_that_walks_at_random_has_no_sales(fixed_steps, decimals):
    rng = np.random.default_rng(3)
    steps = rng.normal(size=(10, 365)) * (rng.random((10, 365)) < 0.4)
    logs = 0.01 * (np.sign(steps) if fixed_steps else steps).cumsum(axis=1)
    product, day = np.indices(logs.shape).reshape(2, -1)
    price = (1.7 * np.exp(logs)).round(decimals).ravel()
    panel = pd.DataFrame({"product": product, "time": day, "price": price, "calendar": "day"})
    found = st.regular_prices(panel)
    regular, posted = (
        price_facts(found, x)["frequency"].item() for x in ("regular_price", "price")
    )
    assert found["on_sale"].mean() < 0.005 and regular == pytest.approx(posted, rel=0.05)


def test_a_walk_that_moves_at_every_step_is_not_taken_for_noise():
    logs = np.random.default_rng(3).normal(0, 0.01, (20, 150)).cumsum(axis=1)
    product, week = np.indices(logs.shape).reshape(2, -1)
    columns = {"product": product, "time": week, "price": np.exp(logs).ravel(), "calendar": "week"}
    found = st.regular_prices(pd.DataFrame(columns))
    assert not found["on_sale"].any() and found["change_probability"].mean() > 0.9


@pytest.mark.parametrize("method", ["model", "labelled"])
@pytest.mark.parametrize("weeks", [4, 8])
def test_a_few_weeks_of_many_products_give_the_frequency(weeks, method):
    ratios, covered = [], 0
    for seed in range(20, 25):
        panel = simulate_prices(products=1000, weeks=weeks, seed=seed)
        true = price_facts(panel, "true_regular")["frequency"].item()
        found = st.regular_prices(panel, method)
        ours = price_facts(found, "regular_price", intervals=True).iloc[0]
        ratios.append(ours["frequency"] / true)
        covered += ours["frequency_low"] <= true <= ours["frequency_high"]
    assert np.mean(ratios) == pytest.approx(1, abs=0.15) and covered >= 4


@pytest.mark.parametrize(("weeks", "sales"), [(2, "short"), (4, "most"), (8, "long")])
def test_a_span_in_which_sales_seldom_end_is_refused(weeks, sales):
    with pytest.raises(st.NotEnoughData, match="too little time"):
        st.regular_prices(simulate_prices(products=500, weeks=weeks, sales=sales), "model")


@pytest.mark.parametrize("sales", ["none", "short"])
def test_a_long_promotion_at_several_prices_is_no_cut_and_reversal(sales):
    panel = simulate_prices(products=20, stores=4, weeks=100, sales=sales, seed=4)
    share = panel["time"].map(dict(enumerate([0.46, 0.6, 0.6, 0.48, 0.37, 0.6], 50)))
    promoted = share.notna() & panel["product"].isin(["1", "2", "3"])
    panel.loc[promoted, "price"] = (share * panel["true_regular"]).round(2)
    found = st.regular_prices(panel, "model")[promoted]
    paths = found.filter(like="path_").div(found["true_regular"], axis=0)
    assert found["on_sale"].all() and (paths > 0.7).all(axis=None)


def test_no_one_juice_moves_kurtosis_over_frequency_by_a_quarter():
    found = st.regular_prices(st.read_prices("orange-juice"))
    october = found["time"].between("1990-10-18", "1990-11-22") & (found["product"] == "10")
    assert found["on_sale"][october].mean() > 0.95

    def money(rows):
        facts = price_facts(rows, "regular_price").iloc[0]
        return facts["kurtosis"] / facts["frequency"]

    without = [money(found[found["product"] != x]) for x in found["product"].unique()]
    assert without == pytest.approx([money(found)] * 11, rel=0.25)
