import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness import InputError
from stickiness.clusters import comovement, correlations, stickiness_clusters
from stickiness.facts.describe import draw_series, series_summary
from stickiness.panel import Calendar


def as_panel(wide):
    keys = pd.MultiIndex.from_product([[f"p{i}" for i in range(len(wide))], range(wide.shape[1])])
    return keys.to_frame(index=False, name=["product", "time"]).assign(price=wide.ravel())


@pytest.mark.parametrize("seed", range(3))
def test_correlations_match_pandas_across_gaps(seed, monkeypatch):
    monkeypatch.setattr("stickiness.clusters.BLOCK", 4)
    rng = np.random.default_rng(seed)
    wide = np.where(rng.random((9, 14)) < 0.4, np.nan, rng.lognormal(size=(9, 14)))
    expected = pd.DataFrame(wide.T).corr(min_periods=4)
    np.testing.assert_allclose(correlations(wide), expected, atol=1e-9)


def test_components_find_planted_groups():
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [20, 10, 5])
    wide = 10 + rng.normal(size=(3, 200))[group] + rng.normal(0, 0.3, (35, 200))
    result = comovement(as_panel(wide), "price", 0.9)
    assert result.groups["component"].tolist() == (group + 1).tolist()
    assert result.cohesion.loc["component", "within_later"] > 0.85


def test_groups_found_in_noise_do_not_last():
    wide = 10 + np.random.default_rng(1).normal(size=(200, 40))
    cohesion = comovement(as_panel(wide), "price", 0.9).cohesion.loc["component"]
    assert cohesion["within"] > 0.05 > 0.02 > abs(cohesion["within_later"])


@pytest.mark.parametrize("wide", [np.ones((3, 9)), np.arange(1.0, 10)[None]])
def test_constant_or_lone_series_have_no_correlations(wide):
    with pytest.raises(st.NotEnoughData):
        comovement(as_panel(wide), "price", 0.9)


@pytest.mark.parametrize("seed", range(5))
def test_the_split_leaves_the_least_variance_of_any_threshold(seed):
    norms = pd.Series(np.random.default_rng(seed).gamma(2, size=30).round(1))

    def spread(groups):
        return ((norms - norms.groupby(groups).transform("mean")) ** 2).sum()

    ours = stickiness_clusters(norms.to_frame("entropy_norm"))["cluster"]
    assert spread(ours) == pytest.approx(min(spread(norms > cut) for cut in norms))


def test_a_draw_keeps_whole_series_and_follows_the_seed():
    panel = as_panel(np.random.default_rng(0).uniform(1, 2, (30, 4)))
    drawn = draw_series(panel, 7, seed=1)
    assert drawn.groupby("product").size().tolist() == [4] * 7
    assert drawn.equals(draw_series(panel, 7, seed=1))
    assert not drawn.equals(draw_series(panel, 7, seed=2))


def test_the_summary_of_one_series_by_hand():
    panel = pd.DataFrame({"product": "a", "time": [1, 2, 5], "price": [2.0, 2.001, 1.0]})
    panel = Calendar.named("week").mark(panel)
    row = series_summary(panel.assign(quantity=[1, 0, 3], cost=[1, 1, np.nan])).iloc[0]
    assert row[["observed", "life", "volume"]].tolist() == [3, 5, 4]
    assert row[["mean_price", "mode_share", "markup"]].tolist() == pytest.approx([1.25, 2 / 3, 1])


def test_too_many_pairs_are_refused():
    panel = pd.DataFrame({"product": range(10_001), "time": 1, "price": 2.0, "calendar": "week"})
    with pytest.raises(InputError, match="draw_series"):
        comovement(panel)


def test_a_categorical_column_may_have_blanks():
    shop = st.regular.simulate_prices(products=6, weeks=40)
    category = shop["product"].map({"1": "a", "2": "a", "3": "b", "4": "b"}).astype("category")
    groups = st.clusters.comovement(shop.assign(category=category)).groups
    assert list(groups["category"]) == ["a", "a", "b", "b", "unknown", "unknown"]
