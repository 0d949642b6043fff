"""The kernels against brainiak, ruptures, scikit-learn and plain loops."""

import itertools

import numpy as np
import pandas as pd
import pytest
import ruptures
from scipy.stats import entropy, zscore

import stickiness as st
from stickiness.periods import exact
from stickiness.periods.closing import closing
from stickiness.periods.statistics import runs
from stickiness.periods.thesis import annealing, gaussians
from tests.periods.peers import brainiak_labels, brainiak_periods, sklearn_mixture


@pytest.fixture(scope="module")
def juice():
    panel = st.read_prices("orange-juice")
    return [rows for _, rows in panel.groupby(["product", "store"])]


def test_periods_agree_with_brainiak_on_real_series(juice):
    same = [
        st.analyze(rows, rules="thesis").prices["period"].to_numpy() - 1
        == brainiak_periods(rows["price"].to_numpy())
        for rows in juice[40::230]
    ]
    assert np.concatenate(same).mean() >= 0.99


@pytest.mark.parametrize("kind", ["long", "outlier", "clean"])
def test_annealing_does_not_underflow(kind):
    rng = np.random.default_rng(0)
    price = np.repeat([2.0, 3.0, 2.5], [700, 100, 400] if kind == "long" else [50, 20, 60])
    price += rng.normal(0, 0.05, len(price)) * (kind != "clean")
    price[30] *= 100 if kind == "outlier" else 1
    ours = annealing.event_labels(zscore(price, ddof=1), 3)[2]
    assert (ours == brainiak_labels(price, 3)).mean() >= 0.99


def squared_error(values, edges):
    return sum(len(part) * part.var() for part in np.split(values, edges[1:-1]))


def test_exact_segmentation_matches_the_cost_of_ruptures(juice):
    for rows in juice[::45]:
        price = rows["price"].to_numpy()
        peer = ruptures.KernelCPD("linear", min_size=1).fit(price)
        theirs = [squared_error(price, [0, *peer.predict(breaks)]) for breaks in range(1, 10)]
        assert exact.least_errors(*runs(price), 10)[1:, -1] == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_both_programs_match_brute_force(seed):
    values = np.random.default_rng(seed).normal(size=9)
    splits = [[0, *c, 9] for k in range(9) for c in itertools.combinations(range(1, 9), k)]
    best = min(splits, key=lambda edges: squared_error(values, edges) + 0.5 * len(edges))
    assert exact.penalised_edges(values, np.ones(9), 0.5).tolist() == best
    errors = exact.least_errors(values, np.ones(9), 9)
    assert exact.best_edges(values, np.ones(9), errors, len(best) - 1).tolist() == best


@pytest.mark.parametrize("seed", range(5))
def test_pruning_and_the_cap_lose_nothing(seed):
    rng = np.random.default_rng(seed)
    values, counts = rng.normal(size=300) + rng.normal(size=300).cumsum() / 4, np.ones(300)
    least = exact.least_errors(values, counts, 300)[:, -1]
    for penalty in (0.1, 3, 100):
        edges = exact.penalised_edges(values, counts, penalty)
        loss = squared_error(values, edges) + penalty * (len(edges) - 2)
        assert loss == pytest.approx(min(least + penalty * np.arange(300)))
    edges = exact.capped_edges(values, counts, 0.1, 40)
    assert 30 < len(edges) - 1 <= 40
    assert squared_error(values, edges) == pytest.approx(least[len(edges) - 2])


def test_the_mixture_agrees_with_scikit_learn_from_the_same_start(juice):
    for rows in juice[::45]:
        scores = np.sort(zscore(rows["price"].to_numpy(), ddof=1)[:40])
        values, counts = runs(scores)
        start = gaussians.first_guess(values, counts, 6)
        peer = sklearn_mixture(scores, start.repeat(counts.astype(int), axis=0))
        theirs = peer.weights_, peer.means_.ravel(), peer.covariances_.ravel()
        np.testing.assert_allclose(gaussians.fit_mixture(values, counts, start), theirs, atol=1e-6)


@pytest.mark.parametrize("window", [2, 5, 13])
def test_closing_is_the_lowest_of_the_highest(window):
    values = np.random.default_rng(window).integers(1, 6, 50).astype(float)
    starts = range(51 - window)
    expected = [
        min(values[s : s + window].max() for s in starts if s <= t < s + window) for t in range(50)
    ]
    assert closing(values, np.arange(50), window).tolist() == expected


def test_the_thesis_measures_follow_their_formulas(juice):
    fit = st.analyze(pd.concat(juice[::20]), rules="thesis", kl_threshold=0.6)
    assert 20 < (fit.periods["n_modes"] > 0).sum() < len(fit.periods)
    for _, own in fit.periods.groupby(["product", "store"]):
        rows = [fit.rows_of(period) for _, period in own.iterrows()]
        states = [r["modal_order"].nunique() for r in rows if r["modal_order"].any()]
        for period, prices in zip(own.itertuples(), rows, strict=True):
            counts = np.floor(100 * prices["price"] + 0.5 + 1e-6).value_counts()
            assert period.kl_divergence == pytest.approx(entropy(counts, [1] * len(counts), 2))
            assert (period.n_modes > 0) == (period.kl_divergence > 0.6)
            if not period.n_modes:
                assert period.entropy_rate == np.log2(max(states, default=len(prices)))
                continue
            labels = prices["modal_order"].to_numpy()
            adjacent = prices["time"].diff().dt.days.to_numpy()[1:] == 7
            chain = pd.crosstab(labels[:-1][adjacent], labels[1:][adjacent], normalize="index")
            if len(chain) == chain.shape[1] == len(set(labels)) and (chain > 0).all(axis=None):
                law = np.linalg.matrix_power(chain, 1000)[0]
                assert period.entropy_rate == pytest.approx(law @ entropy(chain, base=2, axis=1))


def test_the_pooled_transitions_stop_at_gaps_and_periods(juice):
    fit = st.analyze(pd.concat(juice[::100]))
    rows = fit.prices.assign(label=fit.prices["modal_order"].clip(upper=3))
    later = rows.assign(time=rows["time"] - pd.Timedelta(weeks=1))
    pairs = rows.merge(later, on=["product", "store", "period", "time"])
    expected = pd.crosstab(pairs["label_x"], pairs["label_y"], normalize="index")
    np.testing.assert_allclose(fit.transitions(), expected)
