"""What the default rules must do where the thesis's go wrong."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.paper.recovery import score, stepped_prices


def series(prices, time=None, product="a"):
    time = np.arange(1, len(prices) + 1) if time is None else time
    rows = pd.DataFrame({"product": product, "time": time, "price": prices})
    return st.panel.Calendar.named("week").mark(rows)


def test_a_constant_series_has_one_period_one_mode_and_no_entropy():
    result = st.analyze(series([1.99] * 60))
    period = result.periods.squeeze()
    assert (period.n_modes, period.entropy_rate, period.reference_price) == (1, 0, 1.99)
    assert result.series[["reference_variation", "mean_variation"]].eq(0).all(axis=None)


@pytest.mark.parametrize("pattern", [[1.99, 1.49], [1.99, 1.99, 1.49, 1.49], [1.99] * 4 + [1.49]])
def test_two_recurring_prices_are_two_modes(pattern):
    period = st.analyze(series(pattern * 20)).periods.squeeze()
    assert (period.n_modes, period.reference_price, period.modal_price_2) == (2, 1.99, 1.49)


@pytest.mark.parametrize("noise", [0.02, 0.1])
def test_rigid_series_rank_as_stickier_than_noisy_ones(noise):
    rigid, noisy = (st.analyze(stepped_prices(50, sale_start=0, scatter=x)) for x in (0, noise))
    assert rigid.series["entropy_norm"].max() < noisy.series["entropy_norm"].min()


@pytest.mark.parametrize("length", [30, 180, 1000])
@pytest.mark.parametrize("noise", [0.003, 0.02, 0.15])
def test_noise_is_one_period(noise, length):
    panel = stepped_prices(200, length, periods=1, sale_start=0, scatter=noise, seed=1)
    assert (st.analyze(panel).series["n_periods"] == 1).mean() >= 0.95


def test_a_flat_price_with_sales_is_one_period():
    panel = stepped_prices(500, periods=1, seed=2)
    assert (st.analyze(panel).series["n_periods"] == 1).mean() >= 0.9


@pytest.mark.parametrize(("length", "periods"), [(180, 2), (180, 6), (180, 20), (2000, 100)])
@pytest.mark.parametrize("size", [(0.01, 0.03), (0.01, 0.4)])
def test_clean_steps_are_found_exactly_however_uneven(length, periods, size):
    design = {"periods": periods, "step_size": size, "sale_start": 0, "cents": False}
    panel = stepped_prices(100, length, **design, seed=3)
    opens = panel.groupby("product")["true_regular"].diff() != 0
    assert (st.analyze(panel).prices["period"] == opens.groupby(panel["product"]).cumsum()).all()


@pytest.mark.parametrize("size", [(0.05, 0.05), (0.05, 0.15), (0.05, 0.3)])
def test_steps_are_found_among_sales(size):
    panel = stepped_prices(300, step_size=size, seed=4)
    scores = score(st.analyze(panel), panel)
    assert scores["Steps found"] >= 85 and scores["Breaks false"] <= 15


def test_the_score_counts_misses_and_false_breaks():
    panel = series([2.0] * 20 + [3.0] * 20 + [4.0] * 20)
    fit = st.analyze(panel)
    scores = score(fit, panel.assign(true_regular=[2] * 23 + [3] * 21 + [4] * 16, sale=False))
    assert scores[["Steps found", "Breaks false"]].tolist() == [50, 50]


def test_the_cap_grows_with_the_series_and_is_flagged():
    short, long = (st.analyze(series(np.geomspace(1, 2, n))).series.squeeze() for n in (80, 800))
    assert short.at_cap and short.n_periods == 11 and long.n_periods > 50
    assert not st.analyze(stepped_prices(20)).series["at_cap"].any()


@pytest.mark.parametrize("seed", range(3))
def test_modes_were_charged_and_do_not_depend_on_the_currency(seed):
    panel = stepped_prices(60, scatter=0.003, gaps=0.05, seed=seed)
    dollars, cents = st.analyze(panel), st.analyze(panel.assign(price=100 * panel["price"]))
    assert dollars.prices[["period", "modal_order"]].equals(cents.prices[["period", "modal_order"]])
    assert np.allclose(100 * dollars.periods["reference_price"], cents.periods["reference_price"])
    charged = dollars.prices.query("price == reference_price").groupby(["product", "period"])
    assert charged.ngroups == len(dollars.periods)


@pytest.mark.parametrize("level", [0.79, 2.99, 24.99])
def test_a_cent_of_noise_stays_at_the_mode(level):
    prices = level + np.random.default_rng(0).choice([0, 0, 0, 0.01, -0.01], 80)
    result = st.analyze(series(prices.round(2)))
    assert result.periods["reference_price"].tolist() == [level]
    assert (result.prices["modal_order"] == 1).all()


def test_variation_is_in_log_prices():
    row = st.analyze(series([5.00] * 40 + [5.01] * 40 + [6.00] * 40)).series.squeeze()
    assert row.reference_variation == pytest.approx(np.log(6 / 5), abs=0.003)
    assert st.analyze(series([5.00] * 40 + [5.01] * 40)).series["mean_variation"].item() < 0.003


@pytest.mark.parametrize("rules", ["default", "thesis"])
def test_every_measure_is_finite_on_awkward_series(rules):
    rng = np.random.default_rng(5)
    shapes = [[2] * 30 + [1], [2, 1], [3] * 20 + [2, 1.9, 1.8, 1.7], [1e-4] * 9 + [1e6]]
    shapes += [rng.choice([1, 1, 1, 1, 1, 2, 3, 4.5], rng.integers(2, 40)) for _ in range(200)]
    panel = pd.concat(series(prices, product=str(n)) for n, prices in enumerate(shapes))
    result = st.analyze(panel, rules=rules, **{"kl_threshold": 0.3} if rules == "thesis" else {})
    assert np.isfinite(result.series.select_dtypes("number")).all(axis=None)
    assert np.isfinite(result.periods[["entropy_rate", "reference_price"]]).all(axis=None)


def test_gaps_count_in_durations_and_make_no_prices_or_transitions():
    time = [*range(1, 13), *range(14, 17), *range(18, 31)]
    result = st.analyze(series([2.0] * 12 + [1.5] * 3 + [2.0] * 13, time))
    period = result.periods.squeeze()
    assert (period.duration, period.n_modes, period.entropy_rate) == (30, 2, 0)
    assert result.prices["time"].tolist() == time


def test_stores_stay_apart_unless_pooled():
    panel = pd.concat(series([p] * 20).assign(store=str(p), quantity=p) for p in (1.0, 3.0))
    assert st.analyze(panel).periods["reference_price"].tolist() == [1, 3]
    assert st.analyze(panel, pool_stores=True).periods["reference_price"].tolist() == [2.5]


@pytest.mark.parametrize("rules", ["default", "thesis"])
def test_the_order_of_rows_does_not_matter(rules):
    panel = stepped_prices(12, gaps=0.05)
    shuffled = st.analyze(panel.sample(frac=1, random_state=0), rules=rules).series
    expected = st.analyze(panel, rules=rules).series.sort_values("product", ignore_index=True)
    assert shuffled.sort_values("product", ignore_index=True).equals(expected)


def test_a_short_series_can_have_two_periods():
    result = st.periods.estimate(series([2.0, 2, 2, 3, 3, 3]))
    assert result.periods["reference_price"].tolist() == [2, 3]


@pytest.mark.parametrize("between", [[2.3], [2.8], [2.3, 1.5, 1.5]])
def test_a_mid_week_average_is_no_period(between):
    result = st.analyze(series([2.0] * 20 + between + [3.0] * 20))
    assert result.periods["reference_price"].tolist() == [2, 3]


def test_noise_with_sales_in_most_weeks_leaves_the_reference_at_the_regular_price():
    panel = st.regular.simulate_prices(sales="most", noisy=1, noise=0.02, seed=1)
    off = st.analyze(panel).prices["reference_price"] / panel["true_regular"] - 1
    assert (off.abs() > 0.02).mean() < 0.2


def test_a_monthly_cut_of_half_a_year_is_a_period_even_among_sales():
    price = [5.0, 5, 4] * 4 + [5.0] * 4 + [4.0] * 6 + [5.0] * 6
    time = pd.date_range("2020-01-01", periods=len(price), freq="MS")
    result = st.analyze(pd.DataFrame({"product": "a", "time": time, "price": price}))
    assert result.periods["reference_price"].tolist() == [5, 4, 5]
