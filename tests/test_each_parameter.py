"""Each parameter changes some result. A new one fails here until it has a case."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.parameters import Parameters
from tests.files.shops import mondays, shelf

# These choose what is built and where, and the tests of the commands follow them.
OF_COMMANDS = {"data", "trips", "quick", "edition", "memory", "format", "scheduler", "by"}
SHORT = {"chains": 2, "warmup": 20, "draws": 20, "max_draws": 21, "progress": False}
FILES = {
    "dates.csv": "sku,date,price\na,01/02/2024,1\n",
    "numbers.csv": "sku;week;price\na;1;1.299\n",
    "products.csv": "sku,category\np0,tea\n",
    "stores.csv": "store,chain\nx,y\n",
    "offers.csv": "sku,week,price\na,1,1\na,2,2 for 1\n",
    "euros.csv": "sku,week,price\na,1,10\na,2,1\nb,1,20\nb,2,2\n",
    "gaps.csv": "sku,week,price\na,1,1\n" + ",1,2\n" * 5,
    "letters.csv": "sku,week,price\né,1,1\n",
}


@cache
def prices():
    rows = st.regular.simulate_prices(products=6, stores=2, weeks=80, noisy=0.3, seed=1)
    luck = np.random.default_rng(0).uniform(1, 2, len(rows))
    rows.loc[40, "price"] *= 5
    return rows.assign(quantity=10 * luck, cost=rows["true_regular"] * (1 + luck / 9) / 2)


@cache
def shoppers():
    trips = st.choice.simulate(30, 8, 3, traits=2).trips
    return trips.assign(feature=np.random.default_rng(0).integers(2, size=len(trips)))


@cache
def short_fit():
    return st.choice.fit(shoppers(), **SHORT)


def read(source=None, **options):
    days = shelf(pd.date_range("2024-01-01", periods=28), store="x", brand="b", qty=1)
    return st.read_prices(days if source is None else source, **options)


def read_weekly(**options):
    table = shelf(mondays(9), store="x")
    return read(pd.concat([table.drop(3), table[:1].assign(price=9)]), **options)


def periods(**options):
    return st.analyze(prices(), **options).prices


def regular(**options):
    return st.regular_prices(prices().drop(columns="sale"), **options)


def facts(**options):
    return st.regular.price_facts(prices(), **options)


def ridge(**options):
    return st.costs.lagged_ridge(prices(), **options)


def passed(**options):
    return st.costs.pass_through(prices(), **options)


def trips(**options):
    rng = np.random.default_rng(0)
    lines = pd.DataFrame(
        {"household": rng.integers(9, size=900), "day": rng.integers(180, size=900)}
    )
    lines["store"], lines["site"] = rng.integers(5, size=(2, 900))
    return st.choice.read_trips(lines.assign(product="x", price=1 + rng.random(900)), **options)


def draws(**options):
    fit = st.choice.fit(shoppers(), **SHORT | options) if options else short_fit()
    return fit.draws


def converged(draws=600):
    """`draws` shows only in a fit that has converged by then."""
    panel = st.choice.simulate(80, 24, 3, traits=1).trips
    model = {"likelihood": "choice", "tastes": "normal", "demographics": []}
    return st.choice.fit(panel, draws=draws, max_draws=1000, progress=False, **model).draws


def claw(claw_alphas=1, claw_size=50, claw_steps=100):
    return st.choice.claw(claw_alphas, claw_size, claw_steps).estimate


def welfare(rise_store="", rises=0.1):
    return st.choice.compensating_variation(short_fit(), rise_store, rises)


CASES = [
    (partial(read, "dates.csv", date_order="dmy"), {"date_order": "mdy"}),
    (partial(read, "numbers.csv", decimal="point"), {"decimal": "comma"}),
    (partial(read, "letters.csv"), {"encoding": "cp1250"}),
    (read, {"columns": {"store": ""}, "keep": ["brand"], "ignore": ["qty"], "anonymise": True}),
    (read, {"data_name": "Our shops"}),
    (read, {"products": "products.csv", "stores": "stores.csv", "pool_stores": True}),
    (read, {"frequency": "month", "week_start": "friday"}),
    (read_weekly, {"clashes": "drop"}),
    (partial(read, "offers.csv"), {"unreadable": "drop"}),
    (partial(read, "euros.csv"), {"jumps": "convert"}),
    (partial(read, "gaps.csv"), {"max_loss": 1}),
    (partial(read_weekly, clashes="drop"), {"observed": "changes"}),
    (periods, {"min_coverage": 0.96, "min_prices": 77, "rules": "thesis", "shortest_period": 2}),
    (periods, {"break_penalty": 1000, "price_tolerance": 0, "mode_weight": 1, "max_modes": 1}),
    (partial(periods, rules="thesis"), {"max_periods": 2, "period_penalty": 5, "kl_threshold": 0}),
    (partial(periods, rules="thesis", kl_threshold=0), {"mode_radius": 0.001}),
    (partial(regular, method="closing"), {"regular_window": 2, "sale_threshold": 0.3}),
    (partial(regular, regular_method="stevens"), {"regular_method": "closing", "break_level": 0.9}),
    (facts, {"weight_by_revenue": True, "weights": "quantity", "least_change": 0.02}),
    (facts, {"across_gaps": True, "kurtosis_trim": "none", "every": "quarter"}),
    (ridge, {"train_share": 0.6, "ridge_penalty": 9, "variance_share": 0.5}),
    (passed, {"max_lag": 1}),
    (lambda max_series=9: st.facts.draw_series(prices(), max_series), {"max_series": 3}),
    (lambda seed=0: st.facts.draw_series(prices(), 3, seed), {"seed": 1}),
    (
        lambda money_shock=0.01: st.facts.money.responses(0.1, 0.08, money_shock, effort=0.01),
        {"money_shock": 0.2},
    ),
    (trips, {"trip_columns": {"store": "site"}, "choice_sets": "own", "most_stores": 3}),
    (draws, {"likelihood": "choice", "flexible": ["price"], "covariates": ["feature"]}),
    (draws, {"demographics": [], "chains": 3, "warmup": 21, "max_draws": 40}),
    (converged, {"draws": 700}),
    (draws, {"household_draws": 10, "prior_sd": 1, "class_mean_sd": 1, "class_sd": 1}),
    (draws, {"store_sd": 2, "alpha_shape": 9, "alpha_rate": 9}),
    (lambda **given: st.choice.split_months(shoppers(), **given)[1], {"held_out": 0.5}),
    (claw, {"claw_alphas": 9, "claw_size": 60, "claw_steps": 200}),
    (welfare, {"rise_store": ["Chain 1", "Chain 2"], "rises": 0.3}),
]
CHANGES = {name: (run, value) for run, changes in CASES for name, value in changes.items()}


@pytest.mark.filterwarnings("ignore:.*converge")
@pytest.mark.parametrize(
    "name", sorted(Parameters.model_fields.keys() - OF_COMMANDS - {"fact_draws"})
)
def test_it_changes_a_result(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, text in FILES.items():
        (tmp_path / file).write_text(text, "utf-8")
    run, value = CHANGES[name]
    changed = run(**{name: value})
    if name in ("clashes", "unreadable", "jumps", "max_loss"):  # its default is a refusal
        pytest.raises(st.InputError, run)
    elif name == "data_name":
        assert changed.attrs["source"] == value != run().attrs["source"]
    else:
        assert not changed.equals(run())
