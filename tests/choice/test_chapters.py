import pytest

from stickiness import choice
from stickiness.paper import shoppers
from tests.report.test_kernel import Open, kernel  # noqa: F401

SHORT = {"chains": 2, "warmup": 20, "max_draws": 20}


@pytest.fixture
def chapter(kernel):  # noqa: F811
    chapter = Open(kernel, "welfare")
    chapter.set("trips", "st.choice.simulate(20, 4, 3, traits=1).trips")
    chapter.set("fitting", SHORT)
    return chapter


def test_welfare_takes_a_frame(chapter):
    chapter.set("rise_store", '"Chain 2"')
    assert "a 30% rise at Chain 2 costs" in chapter.run() and not chapter.failed


def test_a_wrong_store_gets_one_line_before_any_fit(chapter):
    chapter.set("rise_store", '"chain 2"')
    assert chapter.run() == "InputError: Unknown rise_store 'chain 2'. Did you mean 'Chain 2'?"
    assert chapter.execute("print('flexible' in dir())") == "False\n"


def test_no_shape_is_claimed_for_trips_that_say_little():
    trips = choice.simulate(60, 6, 3, traits=0).trips
    flat = trips.assign(price=1 + (trips["price"] - 1) / 100)
    assert "and so no shape" in shoppers.shape(choice.fit(flat, progress=False, **SHORT))


def test_omega_follows_the_scale_of_the_counts():
    """Twice the trips leave the shares as they were, and double the intensity."""
    trips = choice.simulate(100, 24, 3, traits=0, multimodal=False).trips
    for factor in 1, 2:
        more = trips.assign(trips=factor * trips["trips"])
        fit = choice.fit(more, likelihood="choice", tastes="normal", progress=False, **SHORT)
        assert shoppers.omega(fit).estimate == pytest.approx(factor, rel=0.2)


def test_the_panels_figures_hold_its_prices_and_counts():
    trips = choice.simulate(20, 4, 3, traits=0).trips
    prices, counts = shoppers.by_store(trips)
    own = trips[trips["store"] == "Chain 2"]
    assert list(prices["Chain 2"]) == pytest.approx(own["price"][:4])
    assert counts.loc[0, "Chain 2"] == pytest.approx(100 * (own["trips"] == 0).mean())
    assert prices.about.single_series  # so an anonymised report withholds it
