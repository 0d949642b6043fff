import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

import stickiness as st
from stickiness.costs import lagged_ridge, pass_through
from stickiness.sums.bootstrap import WildBootstrap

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


def test_the_interval_ends_where_a_refitted_bootstrap_rejects():
    rng = np.random.default_rng(3)
    cluster = np.repeat(np.arange(7), [5, 9, 12, 20, 7, 30, 11])
    x = rng.normal(size=(len(cluster), 2))
    y = x.sum(axis=1) * (1 + rng.normal(size=7)[cluster] / 2) + rng.normal(size=len(cluster))
    fit = WildBootstrap(x, y, cluster, seed=0, draws=999)
    hat = np.linalg.pinv(x)

    def t_value(outcome, null):
        residual = outcome - x @ (hat @ outcome)
        return (hat[0] @ outcome - null) / np.linalg.norm(np.bincount(cluster, hat[0] * residual))

    for null in fit.interval(np.array([1.0, 0]), 0.9):
        rest = y - null * x[:, 0]
        residual = rest - x[:, 1] * (x[:, 1] @ rest) / (x[:, 1] @ x[:, 1])
        draws = [t_value(y + (weights[cluster] - 1) * residual, null) for weights in fit.weights]
        assert np.mean(np.abs(draws) >= abs(t_value(y, null))) == pytest.approx(0.1, abs=0.002)


def test_intervals_cover_the_truth_with_eleven_clusters():
    rng, cluster, covered = np.random.default_rng(4), np.repeat(np.arange(11), 20), []
    for seed in range(300):
        x = rng.normal(size=(220, 1))
        y = x[:, 0] * rng.normal(1, 0.5, 11)[cluster] + rng.normal(size=220)
        low, high = WildBootstrap(x, y, cluster, seed, 500).interval(np.ones(1), 0.9)
        covered.append(low < 1 < high)
    assert 0.85 < np.mean(covered) < 0.95


@pytest.mark.parametrize("change", [{"cost": np.nan}, {"cost": 1.0}])
def test_missing_or_constant_costs_are_explained(change):
    panel = simulate(0).assign(**change)
    with pytest.raises(st.NotEnoughData):
        lagged_ridge(panel, **RIDGE)
    with pytest.raises(st.NotEnoughData):
        pass_through(panel, max_lag=2)
