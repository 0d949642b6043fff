"""Each filter on cases worked by hand, and on properties that every method must have."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import stickiness as st
from stickiness.panel import Calendar
from stickiness.regular import METHODS, simulate_prices
from stickiness.regular.filters import critical_value, likeliest_break

each_method = pytest.mark.parametrize("method", METHODS)


def regular(method, digits, **options):
    """A price is a digit, and a dot is a missing week."""
    rows = [("a", week, float(x)) for week, x in enumerate(digits, 1) if x != "."]
    panel = pd.DataFrame(rows, columns=["product", "time", "price"]).assign(calendar="week")
    panel.attrs = {"unit": "week", "closed": ""}  # a dot is a gap, not a closed week
    found = st.regular_prices(panel, method, **options).set_index("time")["regular_price"]
    return "".join(f"{found[w]:.0f}" if w in found else "." for w in range(1, len(digits) + 1))


WORKED = [
    # Weeks 1 to 13 hold 5 seven times. In weeks 14 to 26, 6 and 4 tie, and the higher wins.
    ("quarterly_mode", None, "55535556666556664446664443", "55555555555556666666666666"),
    # A sale never holds the window. The new price is the mode from its first week.
    ("kehoe_midrigan", None, "55553355555566666636666", "55555555555566666666666"),
    # 6 first wins in week 10 (five to four), and the change is dated back to the start of its run.
    ("kehoe_midrigan", None, "555555556633666666", "555555556666666666"),
    # 2 is the mode in weeks 11 and 16 but holds under a third of the window, so 5 carries on.
    ("kehoe_midrigan", None, "5555551346217842913476", "5555555555555555555555"),
    # Four prices are too few for a mode, so the first carries on.
    ("kehoe_midrigan", None, "5444", "5555"),
    # The running mode turns to 6 in week 9, during the sale; the change waits until 6 is charged.
    ("chahrour", None, "55555533366666666666", "55555555566666666666"),
    # Unlike a V-shaped filter, a mode ignores a spike.
    ("chahrour", None, "5555558555555", "5555555555555"),
    # B: the first dip returns to 5. The second ends at 6, so it is a regular cut.
    ("v_shaped_b", 3, "553355446666", "555555446666"),
    # The price is back only after four weeks. The cut stands, and so does the price after it.
    ("v_shaped_b", 3, "5533335555", "5533335555"),
    # A: 6 recurs, so the second dip is a sale from the new regular price.
    ("v_shaped_a", 3, "553355446666", "555555666666"),
    # A: three prices in quick succession are regular, though the last of them recurs.
    ("v_shaped_a", 3, "55553466666", "55553466666"),
    # A looks only three weeks ahead for a new regular price, whatever its window.
    ("v_shaped_a", None, "5555" + "4" * 8 + "6666", "5555" + "4" * 8 + "6666"),
    # And that price must recur within three more.
    ("v_shaped_a", None, "555544463333366", "555544466666666"),
    # A lasting cut is no sale under either.
    ("v_shaped_a", 3, "55554444444", "55554444444"),
    # Dips under three weeks are filled to their lower side. One of three weeks stays.
    ("closing", 3, "553355466622266", "555555566622266"),
    # Two regimes that share no price; each takes its mode.
    ("stevens", None, "554555455545555" + "887888788878888", "5" * 15 + "8" * 15),
    ("stevens", None, "554555455545555" * 2, "5" * 30),
    ("periods", None, "555535555555" + "777773777777", "5" * 12 + "7" * 12),
    # Windows are calendar time: 5 comes back two prices later, but five weeks later.
    ("v_shaped_b", 3, "553...3555", "553...3555"),
    # Nothing carries over a gap longer than the window.
    ("closing", 3, "555....33....555", "555....33....555"),
]


@pytest.mark.parametrize(("method", "window", "posted", "expected"), WORKED)
def test_worked_cases(method, window, posted, expected):
    assert regular(method, posted, regular_window=window) == expected


def test_quarters_follow_the_calendar():
    time = pd.date_range("2020-02-01", periods=8, freq="MS")
    panel = pd.DataFrame({"product": "a", "time": time, "price": [1.0, 1, 1, 2, 2, 3, 4, 3]})
    found = st.regular_prices(panel, "quarterly_mode")["regular_price"]
    assert found.tolist() == [1, 1, 2, 2, 2, 3, 3, 3]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_stevens_statistic_matches_scipy(seed):
    price = np.random.default_rng(seed).integers(1, 5, 30).astype(float)
    k = np.arange(1, 30)
    distance = np.array([ks_2samp(price[:t], price[t:], method="asymp").statistic for t in k])
    statistic, place = likeliest_break(price)
    assert statistic == pytest.approx(np.sqrt(30) * max(k / 30 * (1 - k / 30) * distance))
    merit = np.sqrt(k * (30 - k)) * distance
    assert merit[place - 1] == pytest.approx(merit.max())


def test_stevens_test_has_about_its_level():
    draws = np.random.default_rng(9).integers(1, 4, (2000, 40)).astype(float)
    rejected = np.mean([likeliest_break(each)[0] > critical_value(0.05) for each in draws])
    assert 0.025 < rejected < 0.075


@each_method
@pytest.mark.parametrize("length", [1, 2, 50])
def test_a_constant_series_is_its_own_regular_price(method, length):
    assert regular(method, "7" * length) == "7" * length


@each_method
@pytest.mark.parametrize("seed", range(2))
def test_units_order_and_flags_do_not_matter(method, seed):
    panel = simulate_prices(products=5, stores=3, sales="long", gaps=0.15, seed=seed)
    found = st.regular_prices(panel, method)
    other = panel.assign(price=100 * panel["price"], sale=~panel["sale"])
    again = st.regular_prices(other.sample(frac=1, random_state=seed), method).sort_index()
    assert np.allclose(again["regular_price"], 100 * found["regular_price"])
    assert again["on_sale"].equals(found["on_sale"])
    assert (found["price"] < found["regular_price"])[found["on_sale"]].all()
    assert found[list(panel)].equals(panel)


@each_method
def test_rounding_error_is_no_change(method):
    price = np.tile([0.3, 0.1 + 0.2], 20)
    panel = pd.DataFrame({"product": "a", "time": range(40), "price": price, "calendar": "week"})
    found = st.regular_prices(panel, method)
    assert found["regular_price"].nunique() == 1 and not found["on_sale"].any()


@each_method
def test_monthly_data_have_monthly_windows(method):
    months = 18 if method in ("model", "stevens", "periods") else 6  # these three have no window
    price = np.array([5.0] * 12 + [4.0] * months + [5.0] * 12)
    price[4] = 3
    time = pd.date_range("2020-01-01", periods=len(price), freq="MS")
    found = st.regular_prices(pd.DataFrame({"product": "a", "time": time, "price": price}), method)
    assert found["on_sale"][4] and not found["on_sale"][12:].any()


def test_an_unknown_method_gets_the_nearest():
    with pytest.raises(st.InputError, match="Did you mean 'chahrour'"):
        regular("chahour", "55")


def test_stevens_finds_the_same_regimes_in_daily_data_as_in_weekly():
    weekly = simulate_prices(products=20, gaps=0, seed=1)
    daily = weekly.loc[weekly.index.repeat(7)].reset_index(drop=True)
    daily = Calendar.named("day").mark(daily.assign(time=7 * daily["time"] + daily.index % 7))
    by_week, by_day = (st.regular_prices(x, "stevens")["regular_price"] for x in (weekly, daily))
    assert by_day.tolist() == by_week.repeat(7).tolist()


def test_stevens_dates_a_break_to_the_day_even_after_years_without_one():
    price = np.repeat([5.0, 6.0], [4003, 3000])
    panel = pd.DataFrame({"product": "a", "time": range(7003), "price": price, "calendar": "day"})
    assert st.regular_prices(panel, "stevens")["regular_price"].tolist() == price.tolist()


@each_method
@pytest.mark.parametrize("days", ["Mon Tue Wed Thu Fri Sat", "Mon Thu"])
def test_closed_days_hide_neither_a_change_nor_a_sale(method, days):
    time = pd.bdate_range("2022-01-01", "2022-12-31", freq="C", weekmask=days)
    truth = np.where(time < "2022-07-01", 5.0, 6.0)
    sale = (time >= "2022-03-07") & (time < "2022-03-14")
    panel = pd.DataFrame({"product": "a", "time": time, "price": truth - sale, "calendar": "day"})
    assert st.regular_prices(panel, method)["regular_price"].tolist() == truth.tolist()


@each_method
@pytest.mark.parametrize("step", ["2MS", "QS", "YS"])
def test_on_a_coarse_calendar_every_change_is_regular_and_a_notice_says_so(method, step):
    price = [5.0, 5, 5, 4, 5, 5, 6, 6, 3, 3, 6, 6]
    time = pd.date_range("2001-01-01", periods=len(price), freq=step)
    with pytest.warns(st.Notice, match="too few to tell a sale"):
        found = st.regular_prices(
            pd.DataFrame({"product": "a", "time": time, "price": price}), method
        )
    assert found["regular_price"].tolist() == price


def test_two_names_for_the_method_must_agree():
    panel = simulate_prices(products=1)
    with pytest.raises(st.InputError, match="Give only one"):
        st.regular_prices(panel, "model", regular_method="closing")
    named = st.regular_prices(panel, regular_method="closing")
    assert named.equals(st.regular_prices(panel, "closing"))


@pytest.mark.parametrize(
    ("call", "options", "ignored"),
    [
        (st.regular_prices, {"method": "stevens", "regular_window": 9}, "regular_window"),
        (st.regular_prices, {"method": "closing", "break_level": 0.2}, "break_level"),
        (st.regular_prices, {"method": "closing", "shortest_period": 4}, "shortest_period"),
        (st.regular_prices, {"method": "periods", "max_periods": 4}, "max_periods"),
        (st.analyze, {"rules": "thesis", "break_penalty": 9, "max_periods": 3}, "break_penalty"),
        (st.analyze, {"sale_threshold": 0.1, "shortest_period": 4}, "sale_threshold"),
        (st.periods.estimate, {"kl_threshold": 1}, "kl_threshold"),
    ],
)
def test_an_option_that_is_ignored_gets_one_notice(call, options, ignored):
    with pytest.warns(st.Notice, match=f"^{ignored} has no effect") as notices:
        call(simulate_prices(products=1), **options)
    assert len(notices) == 1


@each_method
@pytest.mark.filterwarnings("error")
def test_options_that_are_read_or_at_their_defaults_get_none(method):
    options = {"regular_window": 9, "break_level": 0.2, "shortest_period": 4, "max_periods": 3}
    read = st.regular.options_for(method, **options)
    assert len(read) == (method != "model")
    st.analyze(simulate_prices(products=1), regular_method=method, kl_threshold=1.2, **read)


@pytest.mark.parametrize("option", [{"break_level": 0.5}, {"sale_threshold": 0.25}])
def test_the_level_and_the_threshold_change_the_sales(option):
    panel = simulate_prices(products=5)
    usual, other = (st.regular_prices(panel, "stevens", **x)["on_sale"] for x in ({}, option))
    assert not other.equals(usual)
