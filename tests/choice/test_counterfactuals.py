from copy import copy

import numpy as np
import pandas as pd
import pytest
from scipy import special

from stickiness import InputError, NotEnoughData, choice
from tests.choice.intensity import expected_intensity
from tests.choice.truth import coefficients, with_coefficients

SHORT = {"chains": 2, "warmup": 20, "max_draws": 20, "progress": False}


@pytest.fixture(scope="module")
def truth():
    truth = choice.simulate(20, 3, 3, traits=1)
    w = coefficients(truth)
    w[:, 2] /= 4  # so that every price coefficient is negative at every distance
    w[:8, 3:] -= 6  # and these households are near the floor
    return with_coefficients(truth, w)


@pytest.fixture(scope="module", params=["truth", "joint", "separate", "choice"])
def model(request, truth):
    if request.param == "truth":
        return truth
    ragged = choice.simulate(30, 6, 3, traits=1).trips.sample(frac=0.85, random_state=0)
    return choice.fit(ragged, likelihood=request.param, **SHORT)


def one_draw(model):
    """A model with a single draw, for which a ratio of means is a mean of ratios."""
    single = copy(model)
    single.states = lambda most: model.states(1)
    return single


def trips_after(model, **changes):
    table = choice.counterfactual(model, by_group=True, **changes)
    return table["mean"].xs("trips", level="measure")


def test_elasticities_and_diversion_are_finite_differences(model):
    model, step = one_draw(model), 1e-5
    elasticities, diversion = (
        each(model, by_group=True)["mean"] for each in (choice.elasticities, choice.diversion)
    )
    for raiser in model.design.stores:
        up, down = (trips_after(model, rises={raiser: np.expm1(x)}) for x in (step, -step))
        found = elasticities.xs(raiser, level="price_of")
        np.testing.assert_allclose(found, (np.log(up / down) / (2 * step))[found.index], rtol=1e-5)

        gains = (up - down).unstack()
        gains["Not shopping"] = -gains.pop("All stores")
        found = diversion.xs(raiser, level="price_of")
        wanted = gains.div(-gains[raiser], axis=0).stack()[found.index]
        np.testing.assert_allclose(found, wanted, rtol=1e-4)
        np.testing.assert_allclose(found.groupby("group").sum(), 1)


def test_the_prediction_is_the_formula_at_the_new_prices(truth):
    trips, w = truth.trips, coefficients(truth)[truth.trips["household"].astype(int) - 1]
    logs = np.log(trips[["price", "distance"]])
    price, distance = (logs - logs.mean()).to_numpy().T
    price = price + np.log(trips["store"].map({"Chain 1": 1.3, "Chain 2": 1, "Chain 3": 0.9}))
    utility = w[:, 0] * price + w[:, 1] * distance + w[:, 2] * price * distance
    utility = utility.to_numpy().reshape(-1, 3) + w[::3, 3:]
    totals = expected_intensity(special.logsumexp(utility, axis=1))
    wanted = totals @ special.softmax(utility, axis=1) / len(totals)
    found = choice.counterfactual(truth, {"Chain 1": 0.3, "Chain 3": -0.1})["mean"]
    np.testing.assert_allclose(found["trips"], [*wanted, wanted.sum()])
    np.testing.assert_allclose(found["share"][:3], wanted / wanted.sum())


def test_expected_trips_match_simulated_ones():
    truth = choice.simulate(300, 24, 3)
    expected = choice.counterfactual(truth).loc["trips", "mean"][:3]
    np.testing.assert_allclose(expected, truth.trips.groupby("store")["trips"].mean(), rtol=0.03)


def test_closing_a_store_is_an_infinite_price_there(truth):
    closed = choice.counterfactual(truth, {"Chain 1": 0.1}, closed=["Chain 2"])
    dear = choice.counterfactual(truth, {"Chain 1": 0.1, "Chain 2": 1e30})
    pd.testing.assert_frame_equal(closed, dear, atol=1e-9)
    assert closed.loc[("trips", "Chain 2"), "mean"] == 0


def test_the_cost_of_a_closure_by_hand(truth):
    """With one slope b at every store, m / E is (1 - δ)^(1/b) - 1."""
    w = np.tile([-3.0, 0, 0, 5, 5, 5], (20, 1))
    prices = truth.trips["price"].to_numpy().reshape(-1, 3)
    shares = special.softmax(-3 * np.log(prices), axis=1)[:, 0]
    spending = truth.trips["spending"].to_numpy().reshape(-1, 3).sum(axis=1)
    found = choice.counterfactual(with_coefficients(truth, w), closed="Chain 1")
    costs = spending * ((1 - shares) ** (-1 / 3) - 1)
    wanted = np.median(costs.reshape(20, -1).mean(axis=1))
    assert found.loc["median_cost", "mean"].item() == pytest.approx(wanted)
    assert not {"cost", "percent"} & set(found.index.unique("measure"))


def test_the_cost_of_a_closure_does_not_rest_on_a_few_households(truth):
    def outcomes(slope, households):
        w = np.tile([-3.0, 0, 0, 5, 5, 5], (20, 1))
        w[:households, 0] = slope
        return choice.counterfactual(with_coefficients(truth, w), closed="Chain 1")

    medians = [outcomes(slope, 1).pick("median_cost").estimate for slope in (-0.5, -0.01, 1)]
    assert medians == pytest.approx([medians[0]] * 3)
    with pytest.raises(NotEnoughData):
        outcomes(1, 11).pick("median_cost")


def test_a_cut_everywhere_saves_that_share_and_costs_agree(truth):
    cut = choice.counterfactual(truth, dict.fromkeys(truth.design.stores, -0.2))
    assert cut.loc["percent", "mean"].item() == pytest.approx(-20)
    rise = choice.counterfactual(truth, {"Chain 1": 0.2}, by_group=True)["mean"]
    costs = choice.compensating_variation(truth, "Chain 1", 0.2)["mean"]
    np.testing.assert_allclose(rise.xs("cost", level="measure"), costs)


def test_a_household_with_no_store_left_stays_at_home_and_has_no_solution(truth):
    trips = truth.trips[(truth.trips["household"] != "01") | (truth.trips["store"] == "Chain 1")]
    fit = choice.fit(trips, **SHORT)
    table = choice.counterfactual(fit, closed=["Chain 1"])
    assert np.isfinite(table["mean"]).all() and table.loc["unsolved", "low"].item() >= 1 / 20


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rises": {"Chain 9": 0.1}}, "Unknown store"),
        ({"rises": {"Chain 1": -1}}, "above -1"),
        ({"rises": {"Chain 1": "10%"}}, "rises must be"),
        ({"rises": 0.1}, "name: value pairs"),
        ({"closed": ["Chain 1", "Chain 2", "Chain 3"]}, "one store open"),
    ],
)
def test_bad_requests(truth, changes, message):
    with pytest.raises(InputError, match=message):
        choice.counterfactual(truth, **changes)
