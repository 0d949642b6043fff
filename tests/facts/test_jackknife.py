import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.regular import key_facts, price_facts, simulate_prices
from stickiness.regular.facts.changes import find_changes
from stickiness.sums.cells import Cells, row_labels
from stickiness.sums.jackknife import contrast, share
from tests.facts.panels import shocked

SHOCKS = pytest.mark.parametrize(("shock", "persistence"), [(0, 0), (0.5, 0), (0.5, 0.6)])


@SHOCKS
def test_the_frequency_is_covered_whether_or_not_products_share_shocks(shock, persistence):
    rows = shocked(np.random.default_rng(0), shock, persistence, worlds=400)
    table = price_facts(rows, by="store", intervals=True)
    assert 0.9 <= ((table["frequency_low"] < 0.1) & (table["frequency_high"] > 0.1)).mean() <= 0.98


@SHOCKS
def test_so_is_its_contrast_between_two_years(shock, persistence):
    found = find_changes(shocked(np.random.default_rng(0), shock, persistence, worlds=60))
    cells, late = Cells(row_labels(found.index, "store")), found.index.step >= 52
    terms = {"pairs": found.paired, "changes": found.changed}
    years = {"first": ~late, "second": late}
    tally = cells.tally({(x, y): years[x] & terms[y] for x in years for y in terms})

    def covers(world):
        def frequency(sums):
            return (sums["changes"] / sums["pairs"]).to_frame("f")

        row = contrast([world], frequency, {"f": share}).loc["f"]
        return row["low"] < 0 < row["high"]

    assert 0.9 <= np.mean([covers(world) for _, world in tally.groupby("store")]) <= 0.98


def test_a_fact_about_one_period_has_no_term_for_time():
    rows = shocked(np.random.default_rng(0), 1, weeks=53)
    year = price_facts(rows, every="year", intervals=True).iloc[-1]
    whole = price_facts(rows, intervals=True).iloc[0]
    assert year["frequency"] == whole["frequency"]
    assert (
        year["frequency_high"] - year["frequency"]
        < (whole["frequency_high"] - year["frequency"]) / 2
    )


def test_influence_names_a_planted_product_and_span():
    rows = simulate_prices(products=12, weeks=102, gaps=0)
    restless = (rows["product"] == "7") | rows["time"].between(36, 50)
    rows["price"] = rows["true_regular"] * np.where(restless, 1 + rows["time"] % 2, 1)
    found = key_facts(rows, influence=True).loc["frequency"]
    assert found[["product", "start", "end"]].tolist() == ["Product 7", 35, 51]
    others = price_facts(rows[rows["product"] != "7"]).pick("frequency").estimate
    assert found["without_product"] == pytest.approx(others)
    outside = price_facts(rows.assign(outside=~rows["time"].between(35, 51)), by="outside")
    assert found["without_span"] == pytest.approx(outside.loc[True, "frequency"])


@pytest.mark.parametrize("products", [12, 1200])
def test_no_interval_moves_with_names(products):
    rows = simulate_prices(products=products, stores=2, together=0, weeks=30, frequency=0.2)
    renamed = rows.assign(product="x" + rows["product"].str[::-1], store="y" + rows["store"])
    renamed = renamed.sort_values(["product", "store", "time"])
    for facts in key_facts, st.regular.durations:
        pd.testing.assert_frame_equal(facts(renamed), facts(rows))


def test_no_one_juice_moves_the_effect_of_money_by_a_quarter():
    regular = st.regular_prices(st.read_prices("orange-juice"))
    money = key_facts(regular, "regular_price", influence=True).loc["money"]
    assert money["without_product"] == pytest.approx(money["estimate"], rel=0.25)
