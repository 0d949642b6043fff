import numpy as np
import pytest
from scipy import integrate, special, stats

from stickiness import InputError, choice
from stickiness.choice.model.likelihood import draw_counts, log_probabilities
from stickiness.choice.model.probability import log_floored
from tests.choice.intensity import expected_intensity


def integrated(count, share, location):
    """Convolve the Gumbel density on a fine grid, and average the Poisson probability over it."""
    n, step = max(count, 1), 0.002
    one = stats.gumbel_r.pdf(np.arange(-4, 45, step)) * step
    size = n * len(one)
    weights = np.fft.irfft(np.fft.rfft(one, size) ** n, size)
    intensity = np.maximum(0, location - 4 + np.arange(size) * step / n)
    return weights @ stats.poisson.pmf(count, share * intensity)


@pytest.mark.parametrize(("share", "location"), [(0.5, -1), (0.9, 0.3), (0.05, 2), (1, 3.5)])
def test_probabilities_match_numerical_integration(share, location):
    counts = np.arange(22)
    floored = np.array([integrated(y, share, location) for y in counts])
    ours = choice.count_probability(counts, share, location)
    np.testing.assert_allclose(ours, floored / floored.sum(), rtol=1e-5, atol=1e-12)


def test_large_counts_match_integration_and_the_finite_form():
    for case in (40, 0.9, 45.0), (120, 0.6, 190.0):
        ours = np.exp(log_floored(*np.array(case)[:, None]))[0]
        assert ours == pytest.approx(integrated(*case), rel=1e-6)
        assert ours == pytest.approx(choice.finite_form(*case), rel=1e-8)


def test_probabilities_sum_to_one():
    rng = np.random.default_rng(0)
    share, location = rng.random((30, 1)), rng.uniform(-10, 90, (30, 1))
    totals = choice.count_probability(np.arange(220), share, location).sum(axis=1)
    np.testing.assert_allclose(totals, 1, atol=1e-9)


def test_logs_are_finite_at_extremes():
    counts = np.array([0, 1, 2, 17, 200])[:, None, None]
    shares = np.array([1e-300, 1e-9, 0.5, 1])[:, None]
    logs = choice.count_probability(counts, shares, [-1e6, -800, -30, 0, 4, 50, 1e4, 1e6], log=True)
    assert np.isfinite(logs).all() and (logs <= 0).all()


def test_no_share_means_no_trips():
    assert choice.count_probability([0, 1], 0, 5) == pytest.approx([1, 0])


def test_shapes_broadcast():
    assert choice.count_probability(1, 0.3, 5).shape == ()
    assert choice.count_probability([[0], [1]], [0.1, 0.2, 0.3], 5).shape == (2, 3)
    assert choice.count_probability([], 0.3, 5).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-1, 0.5, 1), "count"),
        ((1.5, 0.5, 1), "count"),
        ((1, 1.1, 1), "share"),
        ((1, 0.5, np.nan), "location"),
        (([1, 2], [0.1, 0.2, 0.3], 1), "matching shapes"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        choice.count_probability(*arguments)


def test_the_series_works_only_sometimes():
    assert choice.moment_series(2, 0.3, 6) == pytest.approx(integrated(2, 0.3, 6), rel=1e-7)
    assert abs(choice.moment_series(1, 0.9, 8)) > 1000
    assert choice.moment_series(12, 0.9, 20, 200) != pytest.approx(integrated(12, 0.9, 20), 1e-3)
    assert choice.finite_form(1, 0.5, -1) < 0


def test_the_table_matches_the_exact_values():
    rng = np.random.default_rng(1)
    share, location = rng.random(200), rng.uniform(-6, 40, 200)
    for count in 0, 1, 2, 7, 30:
        exact = choice.count_probability(count, share, location)
        found = np.exp(log_probabilities(count, share, location))
        np.testing.assert_allclose(found, exact, rtol=1e-3)


def test_simulated_counts_follow_the_probabilities():
    counts = draw_counts(np.full(40_000, 0.6), np.full(40_000, 2.5), np.random.default_rng(2))
    chances = choice.count_probability(np.arange(7), 0.6, 2.5)
    expected = 40_000 * np.append(chances, 1 - chances.sum())
    assert stats.chisquare(np.bincount(np.minimum(counts, 7)), expected).pvalue > 0.01


@pytest.mark.parametrize("location", [-3, 0, 4])
def test_expected_intensity(location):
    area = integrate.quad(lambda x: -special.expm1(-np.exp(location - x)), 0, np.inf)[0]
    assert expected_intensity(location) == pytest.approx(area)
