import numpy as np
import pytest
from scipy.stats import kurtosis

import stickiness as st
from stickiness.facts import money, reference
from stickiness.regular import Economy, simulate_prices
from tests.facts.panels import series


def test_reference_prices_against_reference_costs():
    panel = series(np.repeat([2, 2, 3, 4.0], 13), cost=np.repeat([1, 1, 1, 2.0], 13))
    table = reference.moves_with_cost(panel.assign(time=panel["time"] + 1))
    assert table.to_dict("list") == {"quarters": [2, 1], "changed": [0.5, 1]}


def test_the_second_mode_is_the_sale():
    panel = series([2, 2, 2, 1.5] * 20)
    table = reference.sales_by_mode(st.analyze(panel).prices, st.regular_prices(panel, "model"))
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


def test_only_a_menu_cost_cares_how_large_the_money_shock_is():
    small, large = (money.responses(0.1, 0.08, x, effort=0.05).sum() for x in (0.01, 0.2))
    assert large["calvo"] == pytest.approx(small["calvo"])
    assert large["menu_cost"] < 0.1 * small["menu_cost"]
