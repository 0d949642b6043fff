"""The joint model against simulated truth. The full scoreboard is in benchmarks/regular.py."""

import numba
import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.paper import scoreboard
from stickiness.regular import PARTS, draw_paths, learn_rates, simulate_prices


def wrong(found):
    return ((found["regular_price"] / found["true_regular"] - 1).abs() > 0.02).mean()


def test_it_has_a_third_of_the_wrong_weeks_of_the_best_tuned_filter():
    means = scoreboard.simulated_scores(products=12, stores=1, seed=31).groupby("method").mean()
    assert means.loc["model", "wrong"] <= means["wrong"].drop("model").min() / 3
    assert means.loc["model", "changes"] == pytest.approx(1, abs=0.15)


def test_it_beats_every_filter_and_the_posted_price_in_each_hard_world():
    wrong = scoreboard.world_scores(products=40, seed=32)["wrong"].unstack("method")
    assert (wrong.idxmin(axis=1) == "model").all()


def shelf(price, calendar="week"):
    columns = {"product": "a", "time": range(len(price)), "price": price, "calendar": calendar}
    return pd.DataFrame(columns)


@pytest.mark.parametrize("weeks", [12, 100])
@pytest.mark.parametrize("rate", [1.002, 1.01, 1.05, 0.99])
def test_a_price_that_moves_one_way_every_week_is_regular_and_never_on_sale(rate, weeks):
    found = st.regular_prices(shelf((100 * rate ** np.arange(weeks)).round(2)), "model")
    assert found["regular_price"].equals(found["price"]) and not found["on_sale"].any()


@pytest.mark.parametrize("frequency", [0.3, 0.6, 1])
def test_prices_that_only_rise_keep_their_frequency(frequency):
    design = {"sales": "none", "size": 0.01, "frequency": frequency, **scoreboard.SHELF}
    found = st.regular_prices(simulate_prices(pricing="rising", products=10, **design), "model")
    scores = st.regular.score_prices({"model": found}, "true_regular").loc["model"]
    assert found["on_sale"].mean() < 0.01 and scores["changes"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "regular",
    [
        [5.0] * 30 + [4.0] * 26 + [5.0] * 30,  # half a year is no sale
        [4.0] * 8 + [5.0] * 60,  # a rise is not carried back to the start
        [5.0] * 60 + [4.0] * 6,  # nor is a last cut a sale
    ],
)
def test_a_low_spell_is_regular_where_sales_are_short(regular):
    rates = learn_rates(simulate_prices(seed=6))
    assert st.regular_prices(shelf(regular), rates=rates)["regular_price"].tolist() == regular


def test_a_long_dip_is_far_more_doubtful_at_a_seller_whose_sales_are_short():
    sellers = [
        simulate_prices(sales=x, undone=0.3, seed=7).assign(store=x) for x in ("short", "long")
    ]
    rates = learn_rates(pd.concat(sellers))
    dip = shelf([5.0] * 30 + [4.25] * 8 + [5.0] * 30)
    found = [st.regular_prices(dip.assign(store=x), rates=rates) for x in ("short", "long")]
    short, long = (1 - each["sale_probability"].max() for each in found)
    assert short > 10 * long


def test_noise_is_not_followed_to_its_top():
    found = st.regular_prices(
        simulate_prices(products=15, sales="none", scatter=0.025, seed=8), "model"
    )
    assert abs(np.log(found["regular_price"] / found["true_regular"]).mean()) < 0.005
    assert found["on_sale"].mean() < 0.03


@pytest.fixture(scope="module")
def every_part():
    """Daily prices in two stores, some of them noisy."""
    kinds = [simulate_prices(products=12, stores=2, weeks=60, noisy=x, seed=9) for x in (0.1, 1)]
    panel = pd.concat(
        x.assign(product=x["product"] + name) for x, name in zip(kinds, "ab", strict=True)
    )
    return panel.assign(calendar="day")


@pytest.mark.parametrize("part", PARTS)
def test_each_part_can_be_switched_off(every_part, part):
    whole, less = (
        st.regular_prices(every_part, rates=learn_rates(every_part, off)) for off in ([], [part])
    )
    chances = ["sale_probability", "change_probability"]
    assert less[chances].notna().all(axis=None) and not less[chances].equals(whole[chances])


def test_an_unknown_part_gets_the_nearest():
    with pytest.raises(st.InputError, match="Did you mean 'lengths'"):
        learn_rates(shelf([1.0, 2]), without=["length"])


@pytest.mark.parametrize("calendar", ["day", "week", "fortnight", "month"])
def test_no_series_is_impossible(calendar):
    rng = np.random.default_rng(10)
    shapes = [[1e-4] * 9 + [1e6], [2.0], [2.0] * 3000 + [1.0] * 3000, rng.lognormal(0, 3, 80)]
    shapes += [rng.choice([1, 1, 1.01, 2, 3, 4.5], rng.integers(2, 60)) for _ in range(40)]
    panel = pd.concat(shelf(x, calendar).assign(product=str(n)) for n, x in enumerate(shapes))
    found = st.regular_prices(panel.sample(frac=0.8, random_state=0), "model")
    assert found[["sale_probability", "change_probability"]].stack().between(0, 1).all()
    assert found.groupby("product").apply(lambda x: x.regular_price.isin(x.price).all()).all()


def test_drawn_paths_follow_the_rows_and_the_seed():
    panel = simulate_prices(products=10, seed=11)
    shuffled = panel.sample(frac=1, random_state=0)
    paths = draw_paths(shuffled, draws=3, seed=1)
    assert paths.shape == (len(panel), 3) and paths.index.equals(shuffled.index)
    assert (paths.div(shuffled["true_regular"], axis=0).sub(1).abs() < 0.02).mean(axis=None) > 0.98
    assert paths.equals(draw_paths(shuffled, 3, 1)) and not paths.equals(draw_paths(shuffled, 3, 2))


def test_drawn_paths_have_the_short_spells_and_last_changes_that_the_best_path_hides():
    panel = simulate_prices(products=2000, weeks=60, frequency=0.05, gaps=0, seed=12)
    paths = draw_paths(panel, draws=4)
    true, drawn = (st.regular.hazard(panel, "true_regular", paths=x) for x in (None, paths))
    assert drawn["hazard"][:3].tolist() == pytest.approx(true["hazard"][:3].tolist(), rel=0.2)
    moves = paths.assign(true=panel["true_regular"]).diff().ne(0)[panel["time"] > 52].sum()
    assert moves.drop("true").mean() == pytest.approx(moves["true"], rel=0.2)


def test_changes_that_sales_hide_are_counted_under_inflation():
    found = st.regular_prices(simulate_prices(products=20, **scoreboard.WORLDS["Inflation"]))
    ours, true = (st.regular.price_facts(found, x) for x in ("regular_price", "true_regular"))
    assert ours["frequency"].item() == pytest.approx(true["frequency"].item(), rel=0.03)


def test_its_doubts_are_honest_when_sales_are_barely_deeper_than_noise():
    found = st.regular_prices(simulate_prices(products=40, seed=5, **scoreboard.MURKY), "model")
    doubtful = found[found["sale_probability"].between(0.2, 0.8)]
    assert doubtful["sale_probability"].mean() == pytest.approx(doubtful["sale"].mean(), abs=0.08)


def test_it_learns_the_rates_of_the_simulation():
    rates = learn_rates(simulate_prices(sales="long", products=200, seed=1)).summary()
    truth = [3, 100 / 21, 100 / 7, 1, 90, 25]
    assert rates.tolist() == pytest.approx(truth, rel=0.25)


def test_its_probabilities_add_up_to_what_happened():
    panel = simulate_prices(products=200, gaps=0, seed=2)
    found = st.regular_prices(panel, "model")
    changed = panel.groupby("product")["true_regular"].diff().abs() > 0
    assert found["change_probability"].mean() == pytest.approx(changed.mean(), rel=0.1)
    assert found["sale_probability"].mean() == pytest.approx(panel["sale"].mean(), rel=0.02)


@pytest.mark.parametrize("sales", ["none", "short", "long", "most"])
def test_it_works_on_a_single_series(sales):
    panels = [simulate_prices(products=1, sales=sales, seed=seed) for seed in range(8)]
    closed = [st.regular_prices(panel, "closing") for panel in panels]
    assert wrong(pd.concat(map(st.regular_prices, panels))) < wrong(pd.concat(closed))


def test_it_works_when_no_price_ever_repeats():
    found = st.regular_prices(simulate_prices(products=30, noisy=1, noise=0.015, seed=3), "model")
    assert wrong(found) < 0.03 and (found["on_sale"] == found["sale"]).mean() > 0.98


def test_the_thread_count_does_not_matter():
    panel, most = simulate_prices(products=20, stores=4, seed=5), numba.get_num_threads()
    found = st.regular_prices(panel, "model")
    numba.set_num_threads(1)
    try:
        assert st.regular_prices(panel, "model").equals(found)
    finally:
        numba.set_num_threads(most)
