import numpy as np
import pandas as pd

from stickiness.choice import anonymise_trips
from stickiness.files.anonymous import anonymise_parameters, anonymise_prices
from stickiness.parameters import Parameters


def trips(seed):
    keys = {"household": [71, 72, 73], "time": [1, 2], "store": ["Aldi", "Booths", "Coop"]}
    table = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    visits = np.random.default_rng(seed).poisson(np.tile([30, 5, 1], 6))
    return table.assign(trips=visits, town="Ulm", income=2.5)


def test_a_stores_number_does_not_tell_its_size():
    busiest = {anonymise_trips(trips(seed))[1]["Aldi"] for seed in range(20)}
    assert busiest == {"Store 1", "Store 2", "Store 3"}


def test_trips_lose_their_names_and_keep_their_numbers():
    hidden, stores = anonymise_trips(named := trips(0))
    assert not any(word in hidden.to_csv() for word in ("Aldi", "Ulm", "71"))
    assert hidden["store"].equals(named["store"].map(stores))
    assert hidden[["trips", "income"]].equals(named[["trips", "income"]])
    assert anonymise_trips(named[::-1])[1] == stores


def test_kept_text_is_numbered_too_and_numbers_stay():
    series = pd.DataFrame({"product": ["a", "b", "c"], "brand": ["Acme", "Acme", None]})
    series = series.assign(weight=[3, 1, 1], category="Tea")
    hidden = anonymise_prices(series, series, kept=["brand", "weight", "category"])
    assert hidden["brand"].fillna("").tolist() == ["brand 1", "brand 1", ""]
    assert hidden["weight"].tolist() == [3, 1, 1]
    assert set(hidden["category"]) == {"Tea"}


def test_only_the_users_own_words_are_withheld():
    given = {"rise_store": "Aldi", "columns": {"price": "aldi"}, "covariates": ["near Aldi"]}
    shown = anonymise_parameters(Parameters(**given, rules="thesis", seed=3))
    assert "aldi" not in str(shown).lower()
    assert (shown["rules"], shown["seed"], shown["data"]) == ("thesis", 3, ["orange-juice"])
