import numpy as np
import pytest
from scipy import optimize, special

from stickiness import InputError, choice
from stickiness.choice.posterior.welfare import monthly_spending
from tests.choice.intensity import expected_intensity
from tests.choice.truth import coefficients, with_coefficients


@pytest.fixture(scope="module")
def truth():
    truth = choice.simulate(20, 3, 3, traits=1)
    w = coefficients(truth)
    w[:, 2] /= 4  # so that every price coefficient is negative at every distance
    return with_coefficients(truth, w)


def everyone(model, *arguments):
    return choice.compensating_variation(model, *arguments).xs("Everyone", level="group")


def test_no_rise_costs_nothing(truth):
    assert everyone(truth, "Chain 1", 0)["mean"].item() == 0


def test_a_rise_everywhere_costs_that_share_of_spending(truth):
    costs = everyone(truth, list(truth.design.stores), [0.1, 0.3, 5])
    np.testing.assert_allclose(costs["mean"], costs.index * monthly_spending(truth).mean())
    np.testing.assert_allclose(costs["percent"], 100 * costs.index)


def test_larger_rises_cost_more_but_less_than_in_proportion(truth):
    costs = everyone(truth, "Chain 2", [0.1, 0.2, 0.3, 10])["mean"]
    assert costs.is_monotonic_increasing and (costs / costs.index).is_monotonic_decreasing


def test_the_income_restores_the_expected_intensity(truth):
    trips, incomes = truth.trips, []
    centres = np.log(trips[["price", "distance"]]).mean()
    for (household, _), month in trips.groupby(["household", "time"]):
        w, spent = coefficients(truth)[int(household) - 1], month["spending"].sum()

        def intensity(rise, income, month=month, w=w, spent=spent):
            prices = month["price"] * [1 + rise, 1, 1] * spent / (spent + income)
            p, d = (
                np.log(prices) - centres["price"],
                np.log(month["distance"]) - centres["distance"],
            )
            utility = (w[0] * p + w[1] * d + w[2] * p * d + w[3:]).to_numpy()
            return np.sum(special.softmax(utility) * expected_intensity(special.logsumexp(utility)))

        def loss(income, intensity=intensity):
            return intensity(0.2, income) - intensity(0, 0)

        incomes.append(optimize.brentq(loss, 0, spent) if spent else 0)
    assert everyone(truth, "Chain 1", 0.2)["mean"].item() == pytest.approx(np.mean(incomes))


def test_households_who_like_high_prices_are_counted(truth):
    w = coefficients(truth)
    w[:5, 0] = 1
    costs = everyone(with_coefficients(truth, w), "Chain 1", [0, 0.1])
    assert list(costs["unsolved"]) == [0, 0.25] and np.isfinite(costs["mean"]).all()


def test_groups_average_to_everyone(truth):
    costs = choice.compensating_variation(truth, rises=0.1).loc[0.1, "mean"]
    single = truth.trips["single"].mean()
    pooled = single * costs["single = 1"] + (1 - single) * costs["single = 0"]
    assert pooled == pytest.approx(costs["Everyone"])


def test_bad_requests(truth):
    with pytest.raises(InputError, match="Unknown store"):
        choice.compensating_variation(truth, "Walmart")
    with pytest.raises(InputError, match="rises must be"):
        choice.compensating_variation(truth, rises=[-0.1])
