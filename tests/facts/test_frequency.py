import numpy as np
import pandas as pd
import pytest
from scipy.stats import kurtosis

import stickiness as st
from stickiness.facts import money, reference
from stickiness.regular import (
    Economy,
    fact_intervals,
    hazard,
    price_facts,
    simulate_prices,
)


def series(prices, product="a", **columns):
    rows = pd.DataFrame({"product": product, "time": range(len(prices)), "price": prices})
    return st.panel.Calendar.named("week").mark(rows.assign(**columns).dropna(subset="price"))


def test_the_facts_match_a_plain_calculation():
    panel = simulate_prices(products=8, stores=2, gaps=0.2, seed=1)
    later = panel.assign(time=panel["time"] - 1)
    pairs = panel.merge(later, on=["product", "store", "time"])
    pairs["size"] = np.log(pairs["price_y"] / pairs["price_x"])
    size = pairs["size"][pairs["size"].abs() > 1e-6]
    f = len(size) / len(pairs)
    expected = [f, -1 / np.log(1 - f), size.abs().mean(), (size > 0).mean()]
    expected += [(size.abs() < x).mean() for x in (0.01, 0.025, 0.05)]
    expected += [kurtosis(size, fisher=False), kurtosis(size, fisher=False) / f]
    assert price_facts(panel).iloc[0].tolist() == pytest.approx(expected)
    by_series = (pairs["size"].abs() > 1e-6).groupby([pairs["product"], pairs["store"]]).mean()
    assert np.allclose(price_facts(panel, by="series")["frequency"], by_series)


def test_weights_are_revenues():
    panel = pd.concat(
        [series([1.0] * 5, "a", quantity=3), series([1, 2, 1, 2.0], "b", quantity=10)]
    )
    assert price_facts(panel)["frequency"].item() == 3 / 7
    assert price_facts(panel, weight_by_revenue=True)["frequency"].item() == pytest.approx(60 / 75)


def test_kurtosis_is_not_raised_by_mixing_categories():
    small, large = series([1, 1.01] * 20 + [1], "a"), series([1, 2.0] * 20 + [1], "b")
    panel = pd.concat([small.assign(category="x"), large.assign(category="y")])
    assert price_facts(panel)["kurtosis"].item() == pytest.approx(1)
    assert price_facts(panel, by="category")["size"].tolist() == pytest.approx(np.log([1.01, 2]))


def test_seasons():
    time = pd.date_range("2020-01-01", periods=24, freq="MS")
    panel = pd.DataFrame({"product": "a", "time": time, "price": [1.0] * 12 + [2.0] * 12})
    assert price_facts(panel, by="quarter")["frequency"].tolist() == [1 / 5, 0, 0, 0]


def test_the_hazard_drops_spells_under_way_and_censors_the_rest():
    # Spells from a change: 2 lasts two steps, 3 lasts one, 4 meets the gap at 1, 6 the end at 2.
    table = hazard(series([1, 1, 1, 2, 2, 3, 4, 4, np.nan, 5, 5, 6, 6, 6]))
    assert table.to_dict("list") == {"at_risk": [4, 2], "hazard": [1 / 4, 1 / 2]}


def test_intervals_cover_the_truth_though_stores_price_together():
    covered = []
    for seed in range(60):
        design = {"products": 25, "stores": 6, "weeks": 60, "frequency": 0.1, "sales": "none"}
        panel = simulate_prices(**design, seed=seed)
        row = fact_intervals(panel, "true_regular", fact_draws=200).loc["size"]
        covered.append(row["low"] <= 0.081 <= row["high"])  # rounding to cents drops the least
    assert np.mean(covered) >= 0.85


def test_temporary_prices_and_the_two_state_chain():
    found = series([2, 2, 1, 1, 2, 2.0], quantity=[1, 1, 3, 3, 1, 1], regular_price=2.0)
    assert reference.temporary_prices(found).tolist() == [1 / 3, 0.6, 2 / 3, 1 / 2]


def test_reference_prices_against_reference_costs():
    panel = series(np.repeat([2, 2, 3, 4.0], 13), cost=np.repeat([1, 1, 1, 2.0], 13))
    table = reference.moves_with_cost(panel.assign(time=panel["time"] + 1))
    assert table.to_dict("list") == {"quarters": [2, 1], "changed": [0.5, 1]}


def test_the_second_mode_is_the_sale():
    panel = series([2, 2, 2, 1.5] * 20)
    table = reference.sales_by_mode(st.analyze(panel).prices, st.regular_prices(panel))
    assert table["A sale"].to_dict() == {"1": 0, "2": 1}


@pytest.mark.parametrize(("pricing", "theory"), [("calvo", 6), ("taylor", 3), ("menu_cost", 1)])
def test_each_economy_has_its_kurtosis_and_its_effect_of_money(pricing, theory):
    economy = Economy(pricing, frequency=0.04)
    changes = np.diff(economy.log_prices(3000, 300, seed=0))
    sizes = changes[changes != 0]
    assert kurtosis(sizes, fisher=False) == pytest.approx(theory, rel=0.1)
    assert [sizes.size / changes.size, abs(sizes).mean()] == pytest.approx([0.04, 0.08], rel=0.05)
    effect = money.output_response(economy, 0.02, seed=0).sum()
    assert effect == pytest.approx(money.sufficient_statistic(theory, 0.04) - 0.5, rel=0.15)


@pytest.mark.parametrize(("sales", "share"), [("short", 0.15), ("long", 0.25), ("most", 0.55)])
def test_the_simulator_has_the_stated_share_of_sales(sales, share):
    assert simulate_prices(sales=sales)["sale"].mean() == pytest.approx(share, abs=0.015)
