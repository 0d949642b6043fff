"""Geweke's (2004) test: alternate a sweep with new data, and the draws must follow the prior."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from stickiness import choice
from stickiness.choice.model.design import Design
from stickiness.choice.model.likelihood import Likelihood, shares
from stickiness.choice.model.lookup import draw_counts
from stickiness.choice.model.prior import Base
from stickiness.choice.options import FitOptions
from stickiness.choice.sampler import mixture
from stickiness.choice.sampler.chain import Chain
from stickiness.choice.sampler.convergence import diagnose

HOUSEHOLDS = 8
PRIORS = FitOptions(prior_sd=0.7, class_mean_sd=0.6, class_sd=0.5, store_sd=0.6)


def features(alpha, labels, gamma, class_mean, class_variance, store_mean, store_variance, w):
    sizes = np.bincount(labels)
    return {
        "alpha": alpha,
        "classes": len(sizes),
        "singletons": np.sum(sizes == 1),
        "pairs": np.sum(sizes**2),
        "gamma": gamma[0],
        "gamma squared": gamma @ gamma,
        "class mean": class_mean[0],
        "class mean squared": class_mean @ class_mean,
        "class variance": np.log(class_variance[0, 0]),
        "class covariance": np.arcsinh(class_variance[0, 1] * 10) ** 2,
        "store mean squared": store_mean @ store_mean,
        "store variance": np.log(store_variance[0, 0]),
        "store level": np.log(store_variance.sum()),
        "store difference": np.log([1, -1] @ store_variance @ [1, -1]),
        "w": w.mean(),
        "w spread": np.log(w.var(axis=0)).mean(),
    }


@pytest.fixture(scope="module")
def design():
    rng = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([list("abcdefgh"), [1, 2], ["x", "y"]])
    trips = keys.to_frame(index=False, name=["household", "time", "store"])
    trips["trips"], trips["old"] = 1, 1 * (trips["household"] > "d")
    trips["price"], trips["distance"] = rng.lognormal(0, 0.8, (2, len(trips)))
    return Design(trips, PRIORS, counts=True)


@cache
def prior(tastes):
    """Independent draws, by the Chinese restaurant process and SciPy's inverse Wishart."""
    rng, draws, count = np.random.default_rng(1), [], 4000

    def with_random_scale(axes, widths):
        """Huang and Wand's covariances, whose scale has one random size along each axis."""
        size = len(axes)
        roots = axes * 2 * widths * np.sqrt(rng.chisquare(1, (count, 1, size)))
        return roots @ stats.invwishart(size + 3, np.eye(size)).rvs(count, rng) @ roots.mT

    if tastes == "flexible":
        within = stats.invwishart(6, 2 * 0.5**2 * np.eye(3)).rvs((count, HOUSEHOLDS), rng)
    else:
        within = with_random_scale(np.eye(3), 0.6)[:, None]
    stores = with_random_scale(np.array([[1, 1], [1, -1]]) / np.sqrt(2), 0.6 * np.sqrt([2, 1]))
    for covariances, store_covariance in zip(within, stores, strict=True):
        alpha, labels = rng.gamma(2, 1 / 2) * (tastes == "flexible"), [0]
        for seated in range(1, HOUSEHOLDS):
            alone = rng.random() < alpha / (alpha + seated)
            labels.append(max(labels) + 1 if alone else labels[rng.integers(seated)])
        means, (gamma, store_mean) = rng.normal(0, 0.6, (8, 3)), rng.normal(0, 0.7, (2, 2))
        noise = np.matvec(np.linalg.cholesky(covariances[labels]), rng.normal(size=(8, 3)))
        theta = store_mean + np.matvec(
            np.linalg.cholesky(store_covariance), rng.normal(size=(8, 2))
        )
        w = np.hstack([means[labels] + noise, theta])
        w[4:] += [gamma[1], 0, 0, gamma[0], gamma[0]]
        state = means[0], covariances[0], store_mean, store_covariance, w
        draws.append(features(alpha, labels, gamma, *state))
    return pd.DataFrame(draws)


def z_scores(design, tastes, sweeps, seed=2):
    rng, draws = np.random.default_rng(seed), []
    chain = Chain(design, PRIORS.model_copy(update={"tastes": tastes}), rng)
    chain.own_step.reach[:] = chain.joint_step.reach[:] = 0.8
    (_, classes), (_, stores) = chain.blocks
    for _ in range(sweeps):
        log_shares, locations = shares(design.rows, chain.point.w, counts=True)
        counts = draw_counts(np.exp(log_shares), locations[design.rows.month], rng)
        chain.likelihood = Likelihood(design.rows._replace(trips=counts), counts=True)
        chain.point = chain.likelihood(chain.point.w)
        chain.sweep()
        own = classes.labels[0]
        state = classes.means[own], np.linalg.inv(classes.precisions[own])
        state += stores.means[0], stores.covariance, chain.point.w
        draws.append(features(classes.alpha, classes.labels, chain.gamma, *state))
    draws, wanted = pd.DataFrame(draws[100:]), prior(tastes)
    error = np.sqrt(draws.var() / diagnose(draws.to_numpy()[None])[1] + wanted.var() / len(wanted))
    return (draws.mean() - wanted.mean()) / error


@pytest.mark.parametrize("tastes", ["flexible", "normal"])
def test_the_sampler_keeps_the_joint_distribution(design, tastes):
    assert z_scores(design, tastes, 4000).abs().max() < 3.5


def test_a_bug_in_the_stretch_is_caught(design, monkeypatch):
    monkeypatch.setattr(Base, "spread_prior", lambda base, spreads: (0.0, 0 * spreads))
    assert z_scores(design, "normal", 1500).abs().max() > 5


def test_a_bug_in_the_class_update_is_caught(design, monkeypatch):
    right = mixture.open_and_close

    def doubled_alpha(*arguments):
        right(*arguments[:6], 2 * arguments[6], *arguments[7:])

    monkeypatch.setattr(mixture, "open_and_close", doubled_alpha)
    assert z_scores(design, "flexible", 1500)["classes"] > 5


def test_moves_between_classes_keep_the_prior_on_partitions():
    """With no data, two classes of 7 points have sizes k and 7 - k with chance ∝ 1 / (k(7 - k))."""
    rng, sizes = np.random.default_rng(3), []
    classes = mixture.Mixture(Base(np.ones(1), np.ones(1)), np.arange(7) % 2)
    for _ in range(6000):
        classes.labels = (classes.log_weights(rng) + rng.gumbel(size=(7, 2))).argmax(axis=1)
        sizes.append(classes.sizes.min())
    chances = 1 / np.array([1 * 6, 2 * 5, 3 * 4])
    assert np.bincount(sizes)[1:] / len(sizes) == pytest.approx(chances / chances.sum(), abs=0.03)


@pytest.mark.parametrize("kind", ["joint", "choice", "separate"])
def test_the_likelihood_and_its_gradient(kind):
    rng, truth = np.random.default_rng(4), choice.simulate(12, 3, 3, traits=0)
    trips = truth.trips.drop([1, 9, 10, 11, 20])  # a store is missing, and a whole month
    counts = kind != "choice"
    design = Design(trips, FitOptions(), counts)
    likelihood, w = Likelihood(design.rows, counts), rng.normal(1, 1, (12, design.size))

    effects = np.hstack([np.zeros((12, 3 - len(design.effects))), w[:, 3:]])
    who, where = trips["household"].astype(int) - 1, trips["store"].str[-1].astype(int) - 1
    price, distance = (np.log(trips[x]) - np.log(trips[x]).mean() for x in ("price", "distance"))
    utility = w[who, 0] * price + w[who, 1] * distance + w[who, 2] * price * distance
    weight = np.exp(utility + effects[who, where])
    total = weight.groupby([who, trips["time"]]).transform("sum")
    share = weight / total
    if kind == "separate":
        share = rng.random(len(trips))
        likelihood.log_shares = np.log(share)
    logs = choice.count_probability(trips["trips"], share, np.log(total), log=True)
    expected = np.bincount(who, logs if counts else trips["trips"] * np.log(share))

    point, step = likelihood(w), 1e-6 * rng.normal(size=w.shape)
    np.testing.assert_allclose(point.value, expected, atol=4e-3)
    change = (likelihood(w + step).value - likelihood(w - step).value) / 2
    np.testing.assert_allclose(np.vecdot(point.gradient, step), change, rtol=1e-5)


def test_the_claw_has_five_peaks():
    assert choice.claw(steps=1000).peaks == pytest.approx([-1, -0.5, 0, 0.5, 1], abs=0.1)


def test_the_store_effects_level_is_not_shrunk_to_their_differences():
    """In small samples a fixed scale would leave the level's variance too low, and raise theirs."""
    rng, ratios, truth = np.random.default_rng(5), [], 0.05 * np.eye(4) + 9
    for _ in range(20):
        points = rng.multivariate_normal(np.zeros(4), truth, 30)
        law, draws = mixture.Mixture(Base(np.full(4, 10.0), np.ones(4), stores=4), np.zeros(30)), []
        for _ in range(120):
            law.update(points, rng)
            draws.append(law.covariance)
        axes = np.array([[1, 1, 1, 1], [1, -1, 0, 0]])
        found, seen = np.mean(draws[20:], axis=0), np.cov(points.T)
        ratios.append(np.diag(axes @ found @ axes.T) / np.diag(axes @ seen @ axes.T))
    assert np.mean(ratios, axis=0) == pytest.approx([1, 1], abs=0.25)


def test_chains_agree_on_the_spread_of_tastes_when_each_household_says_little():
    rng = np.random.default_rng(6)
    keys = pd.MultiIndex.from_product([range(1500), range(2), ["x", "y"]])
    trips = keys.to_frame(index=False, name=["household", "time", "store"])
    log_prices = rng.normal(0, 0.04, (1500, 2, 2))
    odds = rng.normal(-2, 8, (1500, 1)) * (log_prices[..., 0] - log_prices[..., 1])
    first = rng.binomial(10, special.expit(odds))
    trips["trips"] = np.dstack([first, 10 - first]).ravel()
    trips["price"] = np.exp(log_prices.ravel())
    lengths = {"chains": 3, "warmup": 30, "max_draws": 40, "progress": False}
    fit = choice.fit(trips, likelihood="choice", tastes="normal", **lengths)
    spreads = fit.variable("beta").std("household").mean("draw")
    assert spreads.to_numpy().ravel() == pytest.approx([8] * 3, abs=1.5)
