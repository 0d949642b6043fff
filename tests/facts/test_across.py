"""Findings across methods, their wording, and data sets side by side."""

import re

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.across import FINDINGS
from stickiness.paper import findings
from stickiness.regular import METHODS, simulate_prices
from stickiness.results import described


@pytest.fixture(scope="module")
def shop():
    return simulate_prices(products=30, stores=3, weeks=120, together=0, seed=4).drop(
        columns="sale"
    )


def test_each_row_is_the_plain_call_under_its_method(shop):
    table = st.robustness(st.regular_prices(shop, "closing", regular_window=9))
    assert list(table.index.unique("method")[[0, -1]]) == ["closing", "least_change"]
    assert set(table.index.unique("method")) > set(METHODS)
    assert set(table.index.unique("finding")) == set(FINDINGS) - {"pass_through"}  # no costs
    for method, options in ("chahrour", {"regular_window": 9}), ("model", {}):
        regular = st.regular_prices(shop, method, **options)
        facts = st.regular.fact_intervals(regular, "regular_price")
        assert table.pick("duration", method)[:3] == pytest.approx(facts.pick("duration")[:3])
    assert len(table.figure().axes) == len(FINDINGS) - 1


def test_the_product_and_the_span_that_matter_most_are_found(shop):
    climb = np.where(shop["product"] == "7", shop["time"] // 4, 0) + shop["time"].clip(108, 111)
    regular = st.regular_prices(shop.assign(price=shop["price"] * 1.05**climb), "closing")
    row = st.robustness(regular).loc[("duration", "closing")]
    assert row["product"] == "Product 7" and row["start"] <= 110 <= row["end"]
    without = st.regular.price_facts(regular[regular["product"] != "7"], "regular_price")
    assert row["without_product"] == pytest.approx(without["duration"].item())


def table_of(finding, rows, without):
    frame = pd.DataFrame(rows, ["model", "closing"], ["estimate", "low", "high"])
    frame = frame.assign(without_product=without, without_span=rows[0][0])
    frame = pd.concat({finding: frame}, names=["finding", "method"])
    details = {"lead": "model", "nulls": FINDINGS, "steps": 52}
    return described(frame, "", "", {finding: ("", ".1f")}, unit="week", details=details)


@pytest.mark.parametrize(
    ("finding", "rows", "without", "words"),
    [
        ("duration", [(20, 18, 22), (22, 20, 24)], 19, "lasts about 20.0 weeks."),
        ("duration", [(20, 18, 22), (40, 30, 50)], 19, r"20.0 \(18.0 to 22.0\) .* 19.0 to 40.0"),
        ("money", [(19, 9, 90), (18, 9, 80)], 10, r"19.0 \(9.0 to 90.0\) .* 10.0 to 19.0"),
        ("trend", [(2, 1.5, 3), (1.5, 1.1, 2)], 1.8, "more often.$"),
        ("trend", [(2, 1.5, 3), (1.5, 0.9, 2)], 1.8, "clear under only 1 of the 2"),
        ("trend", [(2, 1.5, 3), (0.9, 0.5, 2)], 1.8, "cannot tell"),
        ("trend", [(2, 1.5, 3), (0.7, 0.5, 0.9)], 1.8, "removing sales decides"),
        ("trend", [(2, 1.5, 3), (1.5, 1.1, 2)], 0.9, "cannot tell"),
        ("trend", [(2, 1.5, 3), (1.5, 0.9, 2)], [1.8, 0.9], "cannot tell"),
        ("trend", [(0.5, np.nan, np.nan), (0.5, np.nan, np.nan)], 0.5, "cannot tell"),
    ],
)
def test_a_sentence_is_no_firmer_than_its_table(finding, rows, without, words):
    assert re.search(words, findings.claim(table_of(finding, rows, without), finding))


def test_data_sets_are_compared_on_the_coarsest_calendar():
    rng = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", "2022-12-31")
    steps = rng.choice([0, 0.1, -0.1], (len(days), 12), p=[0.98, 0.01, 0.01])
    wide = pd.DataFrame(np.exp(steps.cumsum(axis=0)).round(4), days.rename("date"))
    month_ends = wide.resample("MS").last()
    daily, monthly = (
        st.read_prices(
            x.melt(var_name="product", value_name="price", ignore_index=False).reset_index()
        )
        for x in (wide, month_ends)
    )
    table = st.compare({"Daily": daily, "Monthly": monthly})
    assert table.index.names == ["data", "price", "fact"] and table.about.unit == "month"
    by_hand = (month_ends.diff().iloc[1:] != 0).mean(axis=None)
    assert table.pick("Daily", "posted", "frequency").estimate == pytest.approx(by_hand)
    np.testing.assert_allclose(table.loc["Daily"], table.loc["Monthly"])
    assert st.compare({"Daily": daily}, frequency="quarter").about.unit == "quarter"
    with pytest.raises(st.InputError, match="'Monthly' goes by the month"):
        st.compare({"Daily": daily, "Monthly": monthly}, frequency="week")


def test_regular_prices_still_lead_after_a_merge(shop):
    regular = st.regular_prices(shop, "closing", regular_window=5)
    merged = regular.merge(regular[["store"]].drop_duplicates().assign(size=1))
    merged.attrs = {}
    lead = st.robustness(merged).iloc[[0]].pick("duration", "given")
    assert lead == st.regular.fact_intervals(regular, "regular_price").pick("duration")


def test_the_caption_says_that_weights_do_not_reach_pass_through(shop):
    costly = st.regular_prices(shop.assign(cost=0.7 * shop["true_regular"], quantity=1), "closing")
    caption = st.robustness(costly, weight_by_revenue=True).about.caption
    assert "weighted by revenue" in caption and "Pass-through is unweighted" in caption
    drawn = st.facts.draw_series(costly, 60)
    assert "sample of 60" in st.costs.lasting_pass_through(drawn).about.caption
