import numpy as np
import pytest

from stickiness import choice
from stickiness.paper import tastes, welfare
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
    assert "and so no shape" in tastes.found(choice.fit(flat, progress=False, **SHORT), {})


def test_omega_follows_the_scale_of_the_counts():
    """Twice the trips leave the shares as they were, and double the intensity."""
    trips = choice.simulate(100, 24, 3, traits=0, multimodal=False).trips
    for factor in 1, 2:
        more = trips.assign(trips=factor * trips["trips"])
        fit = choice.fit(more, likelihood="choice", tastes="normal", progress=False, **SHORT)
        assert tastes.separate(fit).pick("Factor ω").estimate == pytest.approx(factor, rel=0.2)


def test_the_cost_by_hand_solves_its_equation():
    income, shares = welfare.by_hand([0.2, 0, 0]), np.exp([5, 4.5, 4]) / np.exp([5, 4.5, 4]).sum()
    assert shares @ (np.array([1.2, 1, 1]) * 200 / (200 + income)) ** -4 == pytest.approx(1)
