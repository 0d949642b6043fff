import subprocess
import sys
from pathlib import Path

import arviz as az
import numba
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from stickiness import InputError, NotEnoughData, Notice, choice
from stickiness.choice.model.prediction import logit
from stickiness.panel.trips import check_estimable
from stickiness.paper.shoppers import peaks
from stickiness.report.tables import labelled
from tests.choice.intensity import expected_intensity
from tests.choice.truth import true

SHORT = {"chains": 2, "warmup": 20, "max_draws": 20, "progress": False}


@pytest.fixture(scope="module")
def truth():
    return choice.simulate(200, 48, 3, traits=2, later_months=24, seed=1)


@pytest.fixture(scope="module")
def fits(truth):
    settings = SHORT | {"warmup": 80, "max_draws": 100}
    return {
        kind: choice.fit(truth.trips, tastes=kind, **settings) for kind in ("flexible", "normal")
    }


@pytest.fixture(scope="module")
def small():
    return choice.simulate(30, 6, 3, traits=2, later_months=2)


@pytest.fixture(scope="module")
def short_fit(small):
    return choice.fit(small.trips, **SHORT)


def test_the_planted_modes_are_found(truth, fits):
    assert peaks(fits["flexible"].density("price")) == pytest.approx(truth.modes, abs=0.5)


def test_the_truth_is_recovered(truth, fits):
    fit = fits["flexible"]
    own = fit.summary("beta")
    assert 0.85 < true(truth, "beta").between(own["low"], own["high"]).mean() < 0.95
    for name in "gamma", "beta_mean", "theta_mean", "theta_covariance":
        summary = fit.summary(name)
        assert ((summary["mean"] - true(truth, name)).abs() < 4 * summary["sd"]).all(), name


def test_held_out_months_rank_the_models(truth, fits):
    models = fits | choice.fit_baselines(truth.trips)
    score = choice.held_out_scores(models, truth.later)["score"]
    assert score["flexible"] > score["normal"] > score["Negative binomial with history"]
    assert score["Negative binomial with history"] > score["Negative binomial"] > score["Poisson"]
    check = choice.predictive_check(models, truth.later)
    np.testing.assert_allclose(check["flexible"], check["Observed"], atol=0.01)


def test_the_baseline_matches_joint_maximum_likelihood(small):
    from statsmodels.discrete.discrete_model import NegativeBinomial

    ours = choice.fit_baselines(small.trips)["Negative binomial"]
    x = ours.design.pooled(ours.design.rows)
    peer = NegativeBinomial(small.trips["trips"].to_numpy(), x).fit(maxiter=500, disp=False).params
    np.testing.assert_allclose([*ours.coefficients, ours.dispersion], peer, atol=2e-3)


def test_the_hausman_test_sees_a_shift_in_the_mean(truth, fits):
    assert (choice.hausman(*fits.values())["p_value"] > 0.05).all()
    dearer = truth.trips.assign(price=truth.trips["price"] ** 2)  # halves the price coefficient
    other = choice.fit(dearer, tastes="normal", **SHORT)
    assert (choice.hausman(fits["flexible"], other)["p_value"] < 0.001).all()


def test_marginal_effects_are_derivatives(small):
    design, state = small.design, small.states()[0]
    level, by_price = state.gamma[[0, 2]]
    step = 1e-6 * np.array([by_price, 0, 0, level, level, level])
    locations = [logit(design, design.rows, w).locations for w in (state.w + step, state.w)]
    slope = np.mean(expected_intensity(locations[0]) - expected_intensity(locations[1])) / 1e-6
    assert choice.marginal_effects(small)["mean"].iloc[0] == pytest.approx(slope, rel=1e-5)


def test_a_fit_runs_until_every_variable_has_converged():
    trips = choice.simulate(60, 12, 2, traits=0).trips.drop(columns="distance")
    fit = choice.fit(trips, chains=2, warmup=50, draws=50, progress=False)
    names = ["beta_mean", "beta_quantiles", "theta_mean", "theta_covariance", "alpha", "classes"]
    summary = az.summary(fit.draws, names, round_to="none")
    assert fit.converged and 50 < fit.draws["posterior"].sizes["draw"] < 5000
    assert summary["r_hat"].max() <= 1.01 and summary["ess_bulk"].min() >= 200
    assert summary["ess_bulk"].filter(like="_mean").min() >= 400
    assert 50 <= fit.draws["households"].sizes["draw"] <= 100
    assert "warning" not in fit.summary()


def test_a_fit_that_has_not_converged_says_so_everywhere(small):
    fit = choice.fit(small.trips, **SHORT)
    results = [
        fit.summary(),
        fit.summary("beta"),
        choice.marginal_effects(fit),
        choice.hausman(fit, fit),
        choice.compensating_variation(fit),
        choice.elasticities(fit),
        choice.diversion(fit),
        choice.counterfactual(fit),
        choice.held_out_scores({"fit": fit}, small.later),
        choice.predictive_check({"fit": fit}, small.later),
    ]
    assert all((result["warning"] == "not converged").all() for result in results)
    assert "NOT CONVERGED" in repr(fit)
    assert "not converged" in fit.plot().get_supxlabel()
    assert all("have not converged" in result.about.caption for result in results)
    saved = labelled(choice.summary({"Short": fit, "Truth": small}, "gamma").only("mean"))[1]
    assert list(saved)[::3] == ["Short (not converged)", "Truth"]
    assert list(saved["Truth"]) == list(true(small, "gamma"))


def test_the_seed_decides_and_threads_and_row_order_do_not(small, monkeypatch):
    def draws(threads, trips, seed):
        monkeypatch.setattr(numba, "get_num_threads", lambda: threads)
        return choice.fit(trips, seed, **SHORT).draws

    one = draws(1, small.trips, 5)
    assert one.identical(draws(2, small.trips.sample(frac=1, random_state=0), 5))
    assert not one.identical(draws(1, small.trips, 6))


@pytest.mark.parametrize(
    "options",
    [
        {"likelihood": "separate"},
        {"likelihood": "choice", "flexible": ["all"]},
        {"flexible": ["price", "stores"], "demographics": []},
    ],
)
def test_variants_on_a_ragged_panel_save_and_load(small, options, tmp_path):
    rng = np.random.default_rng(0)
    trips = small.trips.assign(**{"on/off": rng.normal(size=len(small.trips))})
    trips = trips.sample(frac=0.8, random_state=0).replace({"store": {"Chain 1": "Épicerie/1"}})
    early, late = choice.split_months(trips)
    fit = choice.fit(early, covariates=["on/off"], **SHORT | options)
    fit.save(tmp_path / "fit.nc")
    again = choice.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(again.summary(), fit.summary())
    scores = choice.held_out_scores({"fit": fit, "again": again}, late)
    assert np.isfinite(scores["score"]).all() and (scores["gap"] == 0).all()
    assert "on/off" in fit.summary("beta_mean").index


@pytest.mark.parametrize(("likelihood", "name"), [("choice", ""), ("separate", "share_")])
def test_shares_alone_recover_the_price_coefficient(truth, likelihood, name):
    fit = choice.fit(truth.trips, likelihood=likelihood, **SHORT | {"warmup": 40})
    found = fit.variable(name + "beta").mean(["chain", "draw"])[:, 0]
    assert np.corrcoef(found, true(truth, "beta").unstack()["price"])[0, 1] > 0.85
    assert list(fit.summary(name + "gamma").index) == ["price × single", "price × children"]


def test_a_fit_saved_by_the_first_release_opens_whole(tmp_path):
    """The figures are those that the first release gave. It used `promo` and `size` unasked."""
    fit = choice.load(Path(__file__).with_name("format_1.nc"))
    fit.save(tmp_path / "again.nc")
    for each in fit, choice.load(tmp_path / "again.nc"):
        assert each.design.covariates == ["price", "distance", "price × distance", "promo"]
        assert each.design.demographics == ["single", "size", "region: north"]
        assert each.status.endswith("R-hat is at most 1.393, with at least 8 effective draws.")
        cost = choice.compensating_variation(each, "Chain 1", 0.1)
        assert cost.loc[(0.1, "Everyone"), "mean"] == pytest.approx(9.025941)
        score = choice.held_out_scores({"": each}, each.trips)["score"].item()
        assert score == pytest.approx(-3.2321, abs=1e-3)
        assert "Costs are per month" in cost.about.caption


def test_a_fit_saved_by_the_second_release_opens_whole(tmp_path):
    """The figures are those that it gave. It did not use `regular_price`, or centre by store."""
    fit = choice.load(Path(__file__).with_name("format_2.nc"))
    fit.save(tmp_path / "again.nc")
    for each in fit, choice.load(tmp_path / "again.nc"):
        assert (each.tastes, each.options.likelihood) == ("normal", "separate")
        assert each.design.covariates == ["price", "distance", "price × distance", "discount"]
        cost = each.compensating_variation("Chain 1", 0.1).pick("Everyone")
        assert cost.estimate == pytest.approx(3.294249)
        score = choice.held_out_scores({"": each}, each.trips)["score"].item()
        assert score == pytest.approx(-3.2736943, abs=1e-6)
    assert xr.load_datatree(tmp_path / "again.nc").attrs["stickiness_format"] == 2


def test_regular_prices_and_discounts_get_their_own_coefficients(tmp_path):
    truth = choice.simulate(100, 24, 3, traits=0, multimodal=False, discounts=True)
    fit = choice.fit(truth.trips, tastes="normal", **SHORT | {"warmup": 40, "max_draws": 40})
    found = fit.summary("beta_mean").loc[["price", "discount"]]
    assert list(found["mean"]) == pytest.approx([-4.5, 7], abs=0.5)
    assert ((found["mean"] - [-4.5, 7]).abs() < 3 * found["sd"]).all()
    fit.save(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(choice.load(tmp_path / "fit.nc").diversion(), fit.diversion())
    with pytest.raises(InputError, match="no column 'regular_price'"):
        choice.held_out_scores({"": fit}, truth.trips.drop(columns="regular_price"))
    with pytest.raises(InputError, match="regular_price ever changes"):
        choice.fit(truth.trips.assign(regular_price=2.0), **SHORT)


def test_a_dear_store_is_measured_against_its_own_usual_price(small):
    def slopes(factor):
        prices = small.trips["price"] * np.where(small.trips["store"] == "Chain 1", factor, 1)
        return choice.fit(small.trips.assign(price=prices), **SHORT).design.rows.x

    np.testing.assert_allclose(slopes(2), slopes(20), atol=1e-12)


def test_a_checked_frame_needs_no_reader_of_files():
    program = (
        "import sys; from stickiness import choice; trips = choice.simulate(20, 3, 2, 0).trips;"
        "choice.fit(trips, warmup=20, max_draws=20, progress=False); choice.fit_baselines(trips);"
        "assert 'stickiness.files' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_step_that_has_changed_is_found_again(small):
    quarters = small.trips[small.trips["time"].dt.month % 3 == 1]
    assert choice.fit_baselines(quarters)["Poisson"].trips.attrs["unit"].startswith("quarter")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda fit: choice.elasticities(fit.trips), "Give a fit, or a dict of fits; got a DataF"),
        (lambda fit: choice.summary({}), "Give a fit"),
        (lambda fit: fit.diversion(by_grop=True), "Did you mean 'by_group'"),
        (lambda fit: choice.hausman(fit, fit.trips), "normal must be a Fit"),
        (lambda fit: choice.held_out_scores(fit, fit.trips), "models must be name: value"),
        (lambda fit: choice.split_months(fit.trips, 25), "above 0 and below 1"),
        (lambda fit: choice.simulate(stores=1), "at least 2"),
    ],
)
def test_a_slip_gets_one_line(short_fit, call, words):
    with pytest.raises(InputError, match=words) as error:
        call(short_fit)
    assert "\n" not in str(error.value)


def test_outcomes_weights_and_codes_are_left_out_and_listed(small):
    number = small.trips["household"].astype(int)
    more = small.trips.assign(units=3 * small.trips["trips"], weight=100 * number, race=number % 4)
    more = more.rename(columns={"spending": "amount"})
    with pytest.warns(Notice, match="not used: amount, units, weight, race"):
        fit = choice.fit(more, **SHORT)
    assert fit.draws.identical(choice.fit(small.trips, **SHORT).draws)
    assert "Columns not used" in repr(fit)
    named = choice.fit(more, covariates=["units"], demographics=["weight"], **SHORT).design
    assert (named.extra, named.demographics, named.left_out) == (["units"], ["weight"], "")


def test_choice_sets_that_differ_are_not_taken_for_missing_zeros(small):
    trips = small.trips
    opened_late = trips[(trips["store"] != "Chain 3") | (trips["time"] > "2004-03")]
    few_brands = choice.margarine().sample(frac=1, random_state=0)
    few_brands = few_brands.sort_values("trips").groupby(["household", "time"]).tail(3)
    for panel in opened_late.assign(trips=opened_late["trips"] + 1), few_brands:
        check_estimable(choice.read_trips(panel))


def test_margarine_buyers_dislike_high_prices():
    trips = choice.margarine()
    assert (trips["trips"].sum(), trips["household"].nunique()) == (4470, 516)
    early, late = choice.split_months(choice.margarine(4, 8), by_household=True)
    assert set(early["household"]) == set(late["household"])
    fit = choice.fit(early, likelihood="choice", demographics=[], **SHORT)
    assert -5 < fit.summary("beta_mean").loc["price", "mean"] < -3


def test_other_files_do_not_load(tmp_path):
    (text := tmp_path / "text.nc").write_text("not a fit")
    xr.DataTree(xr.Dataset(attrs={"stickiness_format": 99})).to_netcdf(later := tmp_path / "new.nc")
    for path, message in (text, "damaged"), (later, "later release"), (tmp_path / "x", "no such"):
        with pytest.raises(InputError, match=message):
            choice.load(path)


def test_text_traits_become_indicators(small):
    trips = small.trips.assign(region=np.where(small.trips["household"] < "11", "north", "south"))
    assert "region: north" in choice.fit(trips, **SHORT).summary("gamma").index


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(trips=t["trips"] - 1), "trips is negative"),
        (lambda t: t.assign(trips=t["trips"] / 2), "not a whole number"),
        (lambda t: t.assign(price=t["price"].where(t["trips"] > 0)), "price is missing"),
        (lambda t: t.assign(price=np.log(t["price"])), "not its logarithm"),
        (lambda t: t.assign(price=2.0), "price does not vary"),
        (lambda t: t.assign(married=1 - t["single"]), "married is collinear with"),
        (
            lambda t: t.assign(trips=t["trips"] * (t["store"] != "Chain 2")),
            "visits store 'Chain 2'",
        ),
        (lambda t: t[t["trips"] > 0], "visited stores only"),
        (lambda t: pd.concat([t, t[:1]]), "repeat"),
        (lambda t: t.drop(columns="price"), "no column for price"),
        (lambda t: t[t["household"] == "01"], "two households"),
        (lambda t: t.assign(trips=t["trips"] * 1000), "over 1,000 trips"),
        (lambda t: t[(t["trips"] > 0) | (t.index == t["trips"].idxmin())], "visited stores only"),
        (lambda t: t[(t["trips"] > 0) | (t.index % 10 == 0)], "visited stores only"),
    ],
)
def test_bad_panels(small, change, message):
    with pytest.raises(InputError, match=message):
        choice.fit(change(small.trips), **SHORT)


def test_bad_options(small):
    with pytest.raises(InputError, match="Did you mean 'chains'"):
        choice.fit(small.trips, chain=2)
    with pytest.raises(InputError, match="Did you mean 'price'"):
        choice.fit(small.trips, flexible=["prise"])
    with pytest.raises(InputError, match="remark is text"):
        choice.fit(small.trips.assign(remark=small.trips["store"]), covariates=["remark"])
    with pytest.raises(NotEnoughData):
        choice.split_months(small.trips[small.trips["time"] == "2004-01-01"])


def test_no_household_is_stuck(fits):
    spread = fits["flexible"].variable("theta").std("draw").max("store")
    assert spread.min() > 0.1
