"""Scores against a seller's own labels."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem, t
from sklearn.metrics import f1_score, matthews_corrcoef

import stickiness as st
from stickiness.regular import METHODS, clue_by_clue, score_flags, score_prices, simulate_prices


def test_a_score_worked_by_hand():
    columns = {"time": [4, 3, 2, 1], "price": [6.0, 5, 4, 5], "stated_regular": [np.nan, 5, 5, 5]}
    panel = pd.DataFrame(columns).assign(product="a", calendar="week")
    found = {
        "flat": panel.assign(regular_price=6.0),
        "posted": panel.assign(regular_price=panel.price),
    }
    scores = score_prices(found)[["wrong", "too_high", "changes", "gap"]]
    assert scores.to_numpy().tolist() == [[0.75, 0.75, 0, 0], [0.25, 0, 3, -0.5]]


def test_a_gap_among_equal_products_has_a_paired_t_interval():
    panel = simulate_prices(products=8, gaps=0, seed=1)
    found = {method: st.regular_prices(panel, method) for method in ("closing", "chahrour")}
    first, second = ((x.regular_price / x.true_regular - 1).abs() > 0.02 for x in found.values())
    gaps = (1.0 * second - first).groupby(panel["product"]).mean()
    ours = score_prices(found, "true_regular").loc["chahrour", ["gap_low", "gap_high"]]
    # Its degrees of freedom are fewer when a few products make up the variance.
    squares = (gaps - gaps.mean()) ** 2
    freedom = min(7, 3 * squares.sum() ** 2 / (squares**2).sum())
    assert ours.tolist() == pytest.approx(t.interval(0.95, freedom, gaps.mean(), sem(gaps)))


def test_the_scoreboard_has_every_method_and_passes_each_its_options():
    panel = simulate_prices(products=6, sales="long", seed=2)
    usual, short = (
        st.regular.scoreboard(panel, "true_regular", regular_window=x) for x in (None, 3)
    )
    assert (
        set(usual.index) == {*METHODS, "flags", "posted"} and usual["wrong"].is_monotonic_increasing
    )
    assert short.loc["closing", "wrong"] > 2 * usual.loc["closing", "wrong"]
    with pytest.raises(st.NotEnoughData, match="stated_regular"):
        st.regular.scoreboard(panel)


def test_the_flag_scores_are_scikit_learns():
    found = st.regular_prices(simulate_prices(products=6, sales="most"), "chahrour")
    flags = found["sale"], found["on_sale"]
    scores = score_flags({"one": found}).loc["one", ["f1", "matthews"]].tolist()
    assert np.allclose(scores, [f1_score(*flags), matthews_corrcoef(*flags)])


def test_clues_are_tried_one_at_a_time_and_together():
    panel = simulate_prices(products=3, stores=2, seed=3)
    found = clue_by_clue(panel)
    assert len(found) == 4 and found["With all of these"].equals(st.regular_prices(panel, "model"))
    no_memory = st.regular_prices(panel, rates=st.regular.learn_rates(panel, "memory"))
    assert found["With last digits"].equals(no_memory)


def test_a_span_too_short_for_the_model_still_scores_the_filters():
    panel = simulate_prices(products=120, weeks=10, sales="long")
    with pytest.warns(st.Notice, match="Joint model” is left out"):
        assert set(st.regular.every_method(panel)) == set(METHODS) - {"model"}


def test_scores_do_not_depend_on_the_order_of_rows():
    found = st.regular_prices(simulate_prices(products=12, seed=1), "closing")
    both = {"sorted": found, "shuffled": found.sample(frac=1, random_state=0)}
    for scores in score_prices(both, "true_regular"), score_flags(both):
        assert np.allclose(scores[["gap", "gap_low", "gap_high"]], 0)
    with pytest.raises(st.InputError, match="different rows"):
        score_prices({"all": found, "some": found[:100]}, "true_regular")
