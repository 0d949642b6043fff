"""What an analysis says of itself, and what the paper makes of it."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.paper import origins, thesis
from stickiness.paper.recovery import stepped_prices


@pytest.fixture(scope="module")
def panel():
    return stepped_prices(30, 104, scatter=0.004, seed=5)


@pytest.fixture(scope="module")
def fits(panel):
    return st.analyze(panel), st.analyze(panel, rules="thesis", kl_threshold=0.6)


def test_the_tables_of_one_series_by_hand():
    price = [2.0, 2, 2, 1.5] * 5 + [3.0] * 60
    shop = pd.DataFrame({"product": "a", "time": range(80), "price": price, "calendar": "week"})
    fit = st.analyze(shop)
    assert fit.durations().iloc[0].tolist() == [2, 2, 40, 0.5, 0]
    assert fit.modes().pick("at_first").estimate == 75 / 80
    assert fit.modal_fractions()["default"].tolist() == [1, 0.5, 0, 0]
    second = fit.modal_fractions(spread=True).loc["Mode 2", "default"]
    [(low, high)] = second.index[second > 0]
    assert low <= 0.5 <= high
    assert fit.variations().pick("reference_variation").estimate == pytest.approx(np.log(1.5))
    assert "Median weeks: 40\n" in repr(fit)


def test_a_histogram_counts_every_row_and_marks_the_gate_that_was_used(fits):
    default, other = fits
    counts = default.histograms("n_periods", "kl_divergence", beside=other)
    assert counts.loc["n_periods"].sum().tolist() == [30, 30]
    assert counts.loc["kl_divergence"].sum().tolist() == [len(fit.periods) for fit in fits]
    assert [line.get_xdata()[0] for line in counts.figure().axes[1].lines] == [0.6]


def test_slips_get_one_line(fits):
    default, _ = fits
    with pytest.raises(st.InputError, match="other rules"):
        default.durations(beside=default)
    with pytest.raises(st.InputError, match="Did you mean 'duration'"):
        default.histograms("durations")
    with pytest.raises(st.InputError, match="series of an analysis"):
        st.clusters.stickiness_clusters(default.periods)


def test_a_result_from_a_sample_says_so(panel):
    captions = [st.analyze(st.facts.draw_series(panel, n)).modes().about.caption for n in (9, 30)]
    assert captions == ["Modal prices. A seeded sample of 9 series.", "Modal prices."]


def test_no_penalty_or_threshold_on_the_grid_is_closer_to_the_thesis(panel, fits):
    closest = thesis.closest(panel, fits[1])

    def miss(figure, quoted, **moved):
        chosen = closest.settings.taken_by(st.analyze) | moved
        return abs(st.analyze(panel, **chosen).summary().pick(figure).estimate - quoted)

    for name, figure, quoted in [
        ("period_penalty", "duration", 27),
        ("kl_threshold", "with_mode", 0.112),
    ]:
        misses = [miss(figure, quoted, **{name: x}) for x in thesis.GRID[name][1]]
        assert miss(figure, quoted) == min(misses) < max(misses)


def test_the_clusters_frequencies_are_those_of_pandas(fits):
    fit = fits[1]
    rows = fit.prices.merge(st.clusters.stickiness_clusters(fit.series)[["product", "cluster"]])
    changed = rows.groupby("product")["price"].diff().dropna().ne(0)
    expected = changed.groupby(rows["cluster"]).mean()
    assert thesis.signal(fit).iloc[0][expected.index].tolist() == pytest.approx(expected.tolist())


def test_the_drift_leaves_out_a_product_that_arrives_late():
    shop = pd.DataFrame({"product": "a", "time": range(60), "price": [4.0] * 30 + [2.0] * 30})
    shop = pd.concat([shop, shop[40:].assign(product="b", price=90.0)], ignore_index=True)
    drift = origins.drift(shop.assign(calendar="week"))
    assert drift.loc["price"].tolist() == pytest.approx([100 * np.log(0.5), 1, 1])
