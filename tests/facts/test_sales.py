import numpy as np
import pandas as pd
import pytest
from statsmodels.api import families
from statsmodels.formula.api import glm

import stickiness as st
from stickiness.regular import simulate_prices

TRUTH = [-2, -3, -0.2, 0]


def shop(seed=0, **design):
    """Quantities that follow TRUTH. Dear series sell more, and a season lifts every quantity."""
    rows = simulate_prices(
        **{"products": 11, "stores": 2, "weeks": 60} | design, spikes=0, seed=seed
    )
    rows = rows.rename(columns={"true_regular": "regular_price", "sale": "on_sale"})
    series = rows.groupby(["product", "store"])
    was = [series["on_sale"].shift(k, fill_value=False) for k in (1, 2)]
    rows["after_1"] = was[0] & ~rows["on_sale"]
    rows["after_2"] = was[1] & ~was[0] & ~rows["on_sale"]
    rows["usual"] = np.log(rows["regular_price"])
    rows["discount"] = np.log(rows["price"]) - rows["usual"]
    log = rows[["usual", "discount", "after_1", "after_2"]].astype(float) @ TRUTH
    log += 3 * series["usual"].transform("mean") + np.sin(rows["time"] / 8)
    return rows.assign(quantity=np.exp(log + np.random.default_rng(seed).normal(0, 0.1, len(rows))))


def slow_sellers(units=0.62, **design):
    """Counts with an elasticity of −2.5, and by default none in about 45% of weeks."""
    rows = shop(**{"products": 100, "weeks": 80} | design)
    usual = rows.groupby(["product", "store"])["regular_price"].transform("mean")
    mean = 1.2 * units * (rows["price"] / usual) ** -2.5
    return rows.assign(quantity=np.random.default_rng(0).poisson(mean))


def test_demand_matches_a_poisson_regression_with_dummies():
    rows = slow_sellers(products=11, weeks=60)
    rows.loc[rows["product"] == rows["product"].iloc[0], "quantity"] = 0
    seen = rows[rows["time"] - rows.groupby(["product", "store"])["time"].shift(2) == 2]
    terms = (
        "usual + discount + I(1 * after_1) + I(1 * after_2) + C(product + '/' + store) + C(time)"
    )
    expected = glm(f"quantity ~ {terms}", seen, family=families.Poisson()).fit().params[-4:]
    np.testing.assert_allclose(st.sales.demand(rows)["estimate"], expected, atol=1e-6)


def test_weeks_with_no_units_count(tmp_path):
    rows = slow_sellers()
    assert (rows["quantity"] == 0).mean() == pytest.approx(0.45, abs=0.03)
    rows[["product", "store", "time", "price", "quantity"]].to_csv(tmp_path / "a.csv", index=False)
    panel = st.read_prices(tmp_path / "a.csv")
    assert len(panel) == len(rows)
    found = st.sales.demand(st.regular_prices(panel, "closing"))
    estimate, low, high, *_ = found.pick("discount")
    assert -2.8 < low < -2.5 < high < -2.2
    assert found.pick("discount", "change").estimate == pytest.approx(0.9**estimate - 1)


@pytest.mark.parametrize("unit", [1, 64])
def test_till_data_give_no_elasticity_for_slow_sellers(unit):
    slow = slow_sellers().query("quantity > 0").eval(f"quantity = {unit} * quantity")
    with pytest.raises(st.NotEnoughData, match="a quantity of 0"):
        st.sales.demand(slow)
    fast = slow_sellers(20, products=20, seed=1).eval(f"quantity = {unit} * quantity")
    found = st.sales.demand(pd.concat([slow, fast.assign(store="big " + fast["store"])]))
    assert found.pick("discount").estimate == pytest.approx(-2.5, abs=0.1)
    assert "Left out: 200 slow series" in found.about.caption


def test_the_intervals_of_demand_cover_the_truth_with_eleven_products():
    fits = [st.sales.demand(shop(seed)) for seed in range(40)]
    assert 0.9 <= np.mean([(fit["low"] < TRUTH) & (fit["high"] > TRUTH) for fit in fits]) <= 0.98


def test_without_sales_only_the_regular_price_has_an_effect():
    table = st.sales.demand(shop(sales="none", noise=0))
    assert list(table.index) == ["regular_price"]
    with pytest.raises(st.NotEnoughData):
        st.sales.demand(shop().assign(price=1.0, regular_price=1.0, on_sale=False))


def test_what_was_paid_beside_what_was_posted():
    rows = shop().eval("spent = price * quantity").eval("off = 1 - price / regular_price")
    sales = rows[rows["on_sale"]]
    expected = [len(sales) / len(rows), sales["off"].mean(), rows["off"].mean()]
    expected += [sales[name].sum() / rows[name].sum() for name in ("quantity", "spent")]
    expected += [1 - rows["spent"].sum() / (rows["regular_price"] @ rows["quantity"])]
    assert st.sales.sale_facts(rows).iloc[0].tolist() == pytest.approx(expected)


def test_pass_through_splits_exactly_and_finds_the_part_that_moves():
    rows = shop(noise=0)
    ratio = rows["price"] / rows["regular_price"]
    table = st.costs.split_pass_through(rows.assign(cost=ratio**2), max_lag=2)["total"].unstack(0)
    np.testing.assert_allclose(table["regular"] + table["sales"], table["posted"])
    assert table["sales"].tolist() == pytest.approx([0.5] * 3)
    assert table["regular"].abs().max() < 0.03
