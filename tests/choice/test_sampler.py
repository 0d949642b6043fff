"""Geweke's (2004) test: alternate a sweep with new data, and the draws must follow the prior."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from stickiness import choice
from stickiness.choice.model import arithmetic
from stickiness.choice.model.design import Design
from stickiness.choice.model.draws import diagnose
from stickiness.choice.model.likelihood import Likelihood, draw_counts
from stickiness.choice.model.prediction import logit
from stickiness.choice.sampler import explore, mixture
from stickiness.choice.sampler.chain import Chain
from stickiness.choice.sampler.masses import Classes, Curve, Lattice, log_masses
from stickiness.choice.sampler.mixture import Base
from stickiness.choice.sampler.reshape import Reshape
from stickiness.paper.shoppers import peaks
from stickiness.parameters import Parameters

HOUSEHOLDS = 8
PRIORS = Parameters(prior_sd=0.7, class_mean_sd=0.6, class_sd=0.5, store_sd=0.6)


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
        "class covariance": np.arcsinh(class_variance[0, -1] * 10) ** 2,
        "store mean squared": store_mean @ store_mean,
        "store variance": np.log(store_variance[0, 0]),
        "store level": np.log(store_variance.sum()),
        "store difference": np.log([1, -1] @ store_variance @ [1, -1]),
        "w": w.mean(),
        "w spread": np.log(w.var(axis=0)).mean(),
    }


def tiny_design(covariates):
    rng = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([list("abcdefgh"), [1, 2], ["x", "y"]])
    trips = keys.to_frame(index=False, name=["household", "time", "store"])
    trips["trips"], trips["old"] = 1, 1 * (trips["household"] > "d")
    trips["price"], trips["distance"] = rng.lognormal(0, 0.8, (2, len(trips)))
    return Design(trips if covariates == 3 else trips.drop(columns="distance"), PRIORS, counts=True)


@cache
def prior(tastes, size):
    """Independent draws, by the Chinese restaurant process and SciPy's inverse Wishart."""
    rng, draws, count = np.random.default_rng(1), [], 4000

    def with_random_scale(axes, widths):
        """Huang and Wand's covariances, whose scale has one random size along each axis."""
        size = len(axes)
        roots = axes * 2 * widths * np.sqrt(rng.chisquare(1, (count, 1, size)))
        return roots @ stats.invwishart(size + 3, np.eye(size)).rvs(count, rng) @ roots.mT

    if tastes == "flexible":
        within = stats.invwishart(size + 3, 2 * 0.5**2 * np.eye(size)).rvs(count * HOUSEHOLDS, rng)
        within = within.reshape(count, HOUSEHOLDS, size, size)
    else:
        within = with_random_scale(np.eye(3), 0.6)[:, None]
    stores = with_random_scale(np.array([[1, 1], [1, -1]]) / np.sqrt(2), 0.6 * np.sqrt([2, 1]))
    for covariances, store_covariance in zip(within, stores, strict=True):
        alpha, labels = rng.gamma(2, 1 / 2) * (tastes == "flexible"), [0]
        for seated in range(1, HOUSEHOLDS):
            alone = rng.random() < alpha / (alpha + seated)
            labels.append(max(labels) + 1 if alone else labels[rng.integers(seated)])
        means, (gamma, store_mean) = rng.normal(0, 0.6, (8, size)), rng.normal(0, 0.7, (2, 2))
        noise = np.matvec(np.linalg.cholesky(covariances[labels]), rng.normal(size=(8, size)))
        theta = store_mean + np.matvec(
            np.linalg.cholesky(store_covariance), rng.normal(size=(8, 2))
        )
        w = np.hstack([means[labels] + noise, theta])
        w[4:] += [gamma[1], *[0] * (size - 1), gamma[0], gamma[0]]
        state = means[0], covariances[0], store_mean, store_covariance, w
        draws.append(features(alpha, labels, gamma, *state))
    return pd.DataFrame(draws)


def z_scores(tastes, sweeps, covariates=3, seed=2):
    design, rng, draws = tiny_design(covariates), np.random.default_rng(seed), []
    chain = Chain(design, tastes, PRIORS, rng)
    for step in chain.own_step, chain.joint_step, *chain.stretch_steps:
        step.reach[:] = 0.8
    chain.stretch_steps[1].leaps = 2
    chain.reshape.on_lattice = covariates == 1
    (_, classes), (_, stores) = chain.blocks
    for _ in range(sweeps):
        log_shares, locations, _ = logit(design, design.rows, chain.point.w.T)
        counts = draw_counts(np.exp(log_shares), locations[design.rows.month], rng)
        design.rows = design.rows._replace(trips=counts)
        chain.likelihood = Likelihood(design)
        chain.point = chain.likelihood(chain.point.w)
        chain.sweep()
        own = classes.labels[0]
        state = classes.means[own], np.linalg.inv(classes.precisions[own])
        state += stores.means[0], stores.covariance, chain.point.w.T
        draws.append(features(classes.alpha, classes.labels, chain.gamma, *state))
    draws, wanted = pd.DataFrame(draws[100:]), prior(tastes, covariates)
    error = np.sqrt(draws.var() / diagnose(draws.to_numpy()[None])[1] + wanted.var() / len(wanted))
    return (draws.mean() - wanted.mean()) / error


@pytest.fixture
def without_neal(monkeypatch):
    """Only `reshape` changes the classes, so that no other step can hide a fault in it."""
    monkeypatch.setattr(mixture.Mixture, "_draw_classes", lambda *arguments: None)


@pytest.mark.parametrize("tastes", ["flexible", "normal"])
def test_the_sampler_keeps_the_joint_distribution(tastes):
    assert z_scores(tastes, 1500).abs().max() < 3.5


@pytest.mark.parametrize("covariates", [3, 1], ids=["curves", "lattice"])
def test_reshaping_alone_keeps_it(without_neal, covariates):
    assert z_scores("flexible", 1500, covariates).abs().max() < 3.5


@pytest.fixture
def without_reshaping(monkeypatch):
    monkeypatch.setattr(Reshape, "is_due", lambda *arguments: False)


def test_stretching_alone_keeps_it(without_reshaping):
    assert z_scores("normal", 1500).abs().max() < 3.5


def test_a_bug_in_the_stretch_is_caught(without_reshaping, monkeypatch):
    right = Base.log_prior

    def tilted(base, mean, factor):
        value, slope = right(base, mean, factor)
        return value + np.linalg.slogdet(factor)[1], slope

    monkeypatch.setattr(Base, "log_prior", tilted)
    assert z_scores("normal", 600).abs().max() > 5


def test_a_bug_in_the_class_update_is_caught(without_reshaping, monkeypatch):
    right = mixture.open_and_close

    def tripled_alpha(*arguments):
        right(*arguments[:2], 3 * arguments[2], *arguments[3:])

    monkeypatch.setattr(mixture, "open_and_close", tripled_alpha)
    assert z_scores("flexible", 600)["classes"] > 5


def test_with_no_households_the_walk_keeps_the_prior():
    """Classes follow G₀. With total weight G, the odds of two to one are α log(G / SMALL - 1)."""
    rng, law = np.random.default_rng(0), mixture.Mixture(Base(np.ones(2), np.ones(2)), [0], 0.4)
    curve = Curve(np.eye(2)[:, :, None], np.zeros((2, 1)))
    margin = SimpleNamespace(curve=curve, anchor=np.full((2, 1), 1.5))
    walk = [Classes(np.array([20.0]), np.zeros((1, 2)), np.eye(2)[None])]
    for _ in range(4000):
        end = explore.explore(walk[-1], curve, margin, np.zeros(1, bool), law, 100, rng)
        walk.append(Classes(*(part[end.weights > 0] for part in end)))
    counts = np.bincount([len(each.weights) for each in walk])
    assert counts[2] / counts[1] == pytest.approx(0.4 * np.log(20 / explore.SMALL - 1), rel=0.1)
    _, means, precisions = map(np.concatenate, zip(*walk, strict=True))
    assert [means.mean(), means.std()] == pytest.approx([0, 1], abs=0.03)
    np.testing.assert_allclose(precisions.mean(axis=0), 5 * np.eye(2), atol=0.12)
    volume = np.sum(special.digamma([5 / 2, 4 / 2]) + np.log(2))
    assert np.linalg.slogdet(precisions)[1].mean() == pytest.approx(volume, abs=0.04)


def test_with_no_households_one_normals_spread_is_half_t():
    rng, base = np.random.default_rng(0), Base(np.ones(2), np.array([0.5, 3]), free=True)
    law, curve = mixture.Mixture(base, [0]), Curve(np.eye(2)[:, :, None], np.zeros((2, 1)))
    margin = SimpleNamespace(curve=curve, anchor=np.zeros((2, 1)))
    walk = [Classes(np.ones(1), law.means, law.precisions)]
    for _ in range(3000):
        walk.append(explore.explore(walk[-1], curve, margin, np.zeros(1, bool), law, 300, rng))
    variances = np.linalg.inv([each.precisions[0] for each in walk]).diagonal(axis1=1, axis2=2)
    ranks = 2 * stats.t.cdf(np.sqrt(variances) / base.spread, 4) - 1
    assert np.quantile(ranks, [0.25, 0.5, 0.75]) == pytest.approx([0.25, 0.5, 0.75], abs=0.04)


def test_exp_and_log_match_numpy():
    x = np.append(np.random.default_rng(0).uniform(-500, 500, 2000), [0, 1e-9, -0.3466, 0.3466])
    np.testing.assert_allclose([arithmetic.exp(each) for each in x], np.exp(x), rtol=1e-12)
    np.testing.assert_allclose([arithmetic.log(each) for each in np.exp(x)], x, atol=1e-12)


def test_masses_are_integrals():
    """Against a sum over a fine grid, for a curve and for a lattice of its values."""
    curve = Curve(np.array([[[0.5, 3.0]]]), np.array([[1.0, -2.0]]))
    classes = Classes(np.array([2.0, 5.0]), np.array([[1.0], [-1.5]]), np.array([[[4.0]], [[0.3]]]))
    grid = np.arange(-15, 15, 0.1)[:, None]
    values = grid * curve.pull - grid**2 * curve.information[0] / 2
    densities = stats.norm.pdf(grid, [1, -1.5], np.array([4, 0.3]) ** -0.5) * [2, 5]
    wanted = np.log(0.1 * densities.T @ np.exp(values))
    np.testing.assert_allclose(log_masses(curve, classes), wanted)
    sums = log_masses(Lattice(np.tile(grid, 2), values), classes)
    np.testing.assert_allclose(sums + np.log(0.1 / np.sqrt(2 * np.pi)), wanted)


@pytest.mark.parametrize("kind", ["joint", "choice", "separate"])
def test_the_likelihood_and_its_gradient(kind):
    rng, truth = np.random.default_rng(4), choice.simulate(12, 3, 3, traits=0)
    # A store is missing, and a whole month. The first household has more months than the rest.
    trips = truth.trips.drop([1, 9, 10, 11, 20])
    trips = trips[(trips["household"] == "01") | (trips["time"] < "2004-03")]
    counts = kind != "choice"
    design = Design(trips, Parameters(), counts, plain=True)
    likelihood, w = Likelihood(design), rng.normal(1, 1, (12, design.size))

    effects = np.hstack([np.zeros((12, 3 - len(design.effects))), w[:, 3:]])
    who, where = trips["household"].astype(int) - 1, trips["store"].str[-1].astype(int) - 1
    price, distance = (np.log(trips[x]) - np.log(trips[x]).mean() for x in ("price", "distance"))
    utility = w[who, 0] * price + w[who, 1] * distance + w[who, 2] * price * distance
    weight = np.exp(utility + effects[who, where])
    total = weight.groupby([who, trips["time"]]).transform("sum")
    share = weight / total
    if kind == "separate":
        share = rng.random(len(trips))
        likelihood.given = share
    logs = choice.count_probability(trips["trips"], share, np.log(total), log=True)
    expected = np.bincount(who, logs if counts else trips["trips"] * np.log(share))

    if kind == "separate":  # the given shares' own term is a constant, and is left out
        expected -= np.bincount(who, trips["trips"] * np.log(share))

    w, step = w.T, 1e-6 * rng.normal(size=w.T.shape)
    point = likelihood(w)
    np.testing.assert_allclose(point.value, expected, atol=4e-3)
    change = (likelihood(w + step).value - likelihood(w - step).value) / 2
    np.testing.assert_allclose(np.sum(point.gradient * step, axis=0), change, rtol=1e-5)


def test_the_claw_has_five_peaks():
    assert peaks(choice.claw(steps=1000)["estimate"]) == pytest.approx(
        [-1, -0.5, 0, 0.5, 1], abs=0.1
    )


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
