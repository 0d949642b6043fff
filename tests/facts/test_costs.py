import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

import stickiness as st
from stickiness.costs import lagged_ridge, lasting_pass_through, pass_through

RIDGE = {"max_lag": 2, "train_share": 0.8, "ridge_penalty": 3.0, "variance_share": 0.9}


def simulate(seed, products=8, weeks=50, noise=0.01):
    """Prices take 0.6 of a cost change at once and 0.3 a week later."""
    rng = np.random.default_rng(seed)
    cost = rng.normal(0, 0.05, (products, weeks + 1)).cumsum(axis=1)
    price = 0.6 * cost[:, 1:] + 0.3 * cost[:, :-1] + rng.normal(0, noise, (products, weeks))
    keys = pd.MultiIndex.from_product([[f"p{i}" for i in range(products)], range(weeks)])
    panel = keys.to_frame(index=False, name=["product", "time"])
    panel = panel.assign(calendar="week")
    return panel.assign(price=np.exp(price).ravel(), cost=np.exp(cost[:, 1:]).ravel())


@pytest.mark.parametrize("products", [8, 20], ids=["primal", "dual"])
@pytest.mark.parametrize("basis", ["all series", "principal components"])
def test_the_ridge_matches_scikit_learn(basis, products):
    panel = simulate(0, products)
    wide = [panel[name].to_numpy().reshape(products, 50).T for name in ("cost", "price")]
    x, y = [(each - each[:40].mean(axis=0)) / each[:40].std(axis=0) for each in wide]
    target, back = y, np.asarray
    if basis == "principal components":
        components = PCA(0.9).fit(y[:40])
        x, target = PCA(0.9).fit(x[:40]).transform(x), components.transform(y)
        back = components.inverse_transform
    stacked = np.hstack([np.pad(x, ((lag, 0), (0, 0)))[:50] for lag in range(3)])
    fit = Ridge(3.0, fit_intercept=False).fit(stacked[:40], target[:40])
    squares = (back(fit.predict(stacked)) - y) ** 2
    ours = lagged_ridge(panel, **RIDGE).query("target == 'price' and basis == @basis and lags == 2")
    expected = squares[:40].mean(), squares[40:].mean(), (np.diff(y, axis=0)[39:] ** 2).mean()
    assert ours[["train", "test", "no_change"]].iloc[0].tolist() == pytest.approx(expected)
    slope = np.linalg.lstsq(y[:39].reshape(-1, 1), y[1:40].ravel())[0]
    assert ours["own_lag"].item() == pytest.approx(((y[40:] - slope * y[39:-1]) ** 2).mean())


def test_the_test_weeks_do_not_leak_into_training():
    panel = simulate(1).sample(frac=0.9, random_state=0)
    moved = panel.copy()
    moved.loc[moved.time >= 40, ["price", "cost"]] *= 5
    before, after = lagged_ridge(panel, **RIDGE), lagged_ridge(moved, **RIDGE)
    assert after["train"].tolist() == pytest.approx(before["train"].tolist())
    assert (after["test"] > before["test"]).all()


def test_pass_through_recovers_the_planted_lags_across_gaps():
    panel = simulate(2, noise=0).sample(frac=0.9, random_state=0)
    assert pass_through(panel, max_lag=2)["total"].tolist() == pytest.approx([0.6, 0.9, 0.9])


def market(seed, shared=None, products=40, weeks=104, promoted=0.0, delay=1):
    """Regular prices take 0.6 of a lasting change in cost at once, and 0.3 after a `delay`.

    Costs and prices each have a weekly shock that all products share, with the autocorrelation
    `shared`. A promotion cuts cost by 15% for two weeks, and the posted price by 1.5 times that.
    """
    rng, shape = np.random.default_rng(seed), (products, weeks + delay)

    def walk(steps):
        if shared is not None:
            steps = steps + lfilter([1], [1, -shared], rng.normal(0, 0.006, shape[1]))
        return steps.cumsum(axis=1)

    lasting = walk(rng.normal(0, 0.05, shape) * (rng.random(shape) < 0.1))
    starts = rng.random(shape) < promoted
    dip = -0.15 * (starts | np.roll(starts, 1, axis=1))
    usual = 0.6 * lasting + 0.3 * np.roll(lasting, delay, axis=1) + walk(rng.normal(0, 0.01, shape))
    logs = {"cost": lasting + dip, "regular_price": usual, "price": usual + 1.5 * dip}
    panel = pd.DataFrame({name: np.exp(x[:, delay:]).ravel() for name, x in logs.items()})
    product, time = np.divmod(panel.index, weeks)
    return panel.assign(product=product, time=time, calendar="week")


def holds(found, truth):
    return found.low < truth < found.high


@pytest.mark.parametrize("shared", [0, 0.6])
def test_intervals_cover_the_truth_when_products_share_shocks(shared):
    """benchmarks/costs.py has more samples, and the limit on covering too often."""
    fits = [pass_through(market(seed, shared), max_lag=1) for seed in range(40)]
    assert np.mean([holds(fit.pick("total", 1), 0.9) for fit in fits]) >= 0.9


def test_lasting_and_promotional_changes_are_told_apart_beyond_six_weeks():
    panel = market(0, 0.6, products=400, promoted=0.08, delay=13).sample(frac=0.9, random_state=0)
    assert pass_through(panel).pick("total", 6).low > 0.8  # a mixture: the lasting part is 0.6
    table = lasting_pass_through(panel)["estimate"].unstack("part")
    assert table["regular"].to_dict() == pytest.approx(
        {"within_4": 0.6, "within_13": 0.6, "within_26": 0.9, "long_run": 0.9, "temporary": 0},
        abs=0.12,
    )
    assert table.loc["long_run"].tolist() == pytest.approx([0.9, 0.9, 0], abs=0.05)
    assert table.loc["temporary", "posted"] == pytest.approx(1.5, abs=0.1)
    np.testing.assert_allclose(table["regular"] + table["sales"], table["posted"])


def test_the_headline_knows_the_product_that_moves_it_most():
    panel = market(1)
    panel.loc[panel["product"] == 7, "price"] **= 6
    found = st.robustness(st.regular_prices(panel, "closing")).loc[("pass_through", "closing")]
    whole, without = (
        lasting_pass_through(st.regular_prices(rows, "closing")).pick("regular", "long_run")
        for rows in (panel, panel[panel["product"] != 7])
    )
    assert found[["estimate", "low", "high"]].tolist() == pytest.approx(whole[:3])
    assert found["product"] == "Product 7"
    assert found["without_product"] == pytest.approx(without.estimate, abs=0.01)


def test_a_short_panel_gets_a_shorter_horizon():
    assert "13 to 26 weeks" in lasting_pass_through(market(2, weeks=40)).about.label("long_run")
    with pytest.raises(st.NotEnoughData, match="last a month"):
        lasting_pass_through(market(2, weeks=4))


@pytest.mark.parametrize("change", [{"cost": np.nan}, {"cost": 1.0}])
def test_missing_or_constant_costs_are_explained(change):
    panel = simulate(0).assign(**change)
    with pytest.raises(st.NotEnoughData):
        lagged_ridge(panel, **RIDGE)
    with pytest.raises(st.NotEnoughData):
        pass_through(panel, max_lag=2)
    with pytest.raises(st.NotEnoughData):
        lasting_pass_through(panel.assign(regular_price=panel["price"]))


def test_the_total_is_the_last_row_and_the_ridge_has_a_figure():
    passed = pass_through(simulate(0), max_lag=2, fact_draws=500, seed=0).iloc[-1]
    assert round(passed["total"], 1) == 0.9 and passed["products"] == 8
    assert len(lagged_ridge(simulate(0), **RIDGE).figure().axes) == 4
