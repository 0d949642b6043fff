import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import stickiness as st
from stickiness.regular import durations, gap_hazard, hazard, simulate_prices
from tests.facts.panels import chain, plain_pairs, series

RIVALS = {"products": 40, "stores": 15, "together": 0, "common": 0.8, "frequency": 0.05}


def test_the_hazard_drops_spells_under_way_and_censors_the_rest():
    # Spells from a change: 2 lasts two steps, 3 lasts one, 4 meets the gap at 1, 6 the end at 2.
    rows = pd.concat(
        [series([1, 1, 1, 2, 2, 3, 4, 4, np.nan, 5, 5, 6, 6, 6]), series([1] * 14, "b")]
    )
    assert hazard(rows).to_dict("list") == {"at_risk": [4, 2], "hazard": [1 / 4, 1 / 2]}
    assert hazard(rows, bins=[3]).to_numpy().tolist() == [[6, 2 / 6, 8 / 6]]


def test_ages_are_calendar_time_when_the_shop_closes():
    days = pd.bdate_range("2024-01-01", periods=40)
    rows = pd.DataFrame({"product": "a", "time": days, "price": 1.0 + np.arange(40) // 5})
    assert hazard(rows)["hazard"].to_dict() == {1: 0, 2: 0, 3: 0, 4: 0, 7: 1}
    assert durations(rows).loc[["completed_spells", "all_spells"], "estimate"].tolist() == [7, 7]


def test_pooling_tilts_the_hazard_and_grouping_by_past_frequency_takes_most_of_it_out():
    parts = {f: simulate_prices(frequency=f, products=300, weeks=300, gaps=0) for f in (0.03, 0.3)}
    rows = pd.concat(part.assign(store=f) for f, part in parts.items())
    pooled = hazard(rows, "true_regular", bins=[4, 9, 20])["hazard"]
    assert pooled[9] < 0.5 * pooled[1]
    grouped = hazard(rows, "true_regular", bins=[4, 9, 20], frequency_groups=3)["hazard"]
    assert grouped[3, 9] > 0.8 * grouped[3, 1]
    apart = hazard(rows, "true_regular", "store", bins=[4, 9])["hazard"]
    assert apart.tolist() == pytest.approx([0.03] * 3 + [0.3] * 3, rel=0.15)


def test_the_intervals_of_both_hazards_cover_calvos_with_eleven_products():
    rows = simulate_prices(**RIVALS | {"products": 990, "stores": 3, "weeks": 100, "size": 0.3})
    rows["sample"] = rows["product"].astype(int) // 11 % 90
    for find in hazard, gap_hazard:
        table = find(rows, "true_regular", "sample", bins=4, intervals=True)
        covers = (table["hazard_low"] < 0.05) & (table["hazard_high"] > 0.05)
        assert 0.9 <= covers.mean() <= 0.98


@pytest.mark.parametrize("against", ["rivals", "cost"])
def test_the_gap_hazard_matches_plain_pandas(against):
    rows = simulate_prices(**RIVALS | {"products": 3, "stores": 5})
    rows["cost"] = np.random.default_rng(0).uniform(1, 1.3, len(rows))
    log, keys = np.log(rows["price"]), [rows["product"], rows["store"]]
    market = log.groupby([rows["product"], rows["time"]])
    rivals = (market.transform("sum") - log) / (market.transform("size") - 1)
    gap = log - (rivals if against == "rivals" else np.log(rows["cost"]))
    gap -= gap.groupby(keys).transform(lambda each: each.expanding().mean())
    pairs = plain_pairs(rows.assign(gap=gap.groupby(keys).shift())).dropna(subset="gap")
    bins = pairs.groupby(pd.cut(pairs["gap"], [-np.inf, -0.1, 0.05, np.inf]))
    expected = bins.agg({"gap": "mean", "price": "size", "changed": "mean"})
    ours = gap_hazard(rows, against=against, bins=[-0.1, 0.05])
    np.testing.assert_allclose(ours[["gap", "at_risk", "hazard"]], expected, atol=1e-8)


@pytest.mark.parametrize("pricing", ["calvo", "menu_cost"])
def test_from_posted_prices_with_sales_calvo_is_flat_and_a_menu_cost_is_a_v(pricing):
    regular = st.regular_prices(simulate_prices(pricing=pricing, **RIVALS), "model")
    table = gap_hazard(regular, "regular_price")
    assert table["gap"].is_monotonic_increasing
    rates = table["hazard"].to_numpy()
    if pricing == "calvo":
        assert rates == pytest.approx(rates.mean(), rel=0.2)
    else:
        assert min(rates[0], rates[-1]) > 2.5 * rates[3:6].mean()
        assert table["change"].iloc[0] > 0 > table["change"].iloc[-1]


def test_hazards_take_paths():
    rows = simulate_prices(**RIVALS | {"products": 6, "stores": 3})
    for find in hazard, gap_hazard:
        alone = find(rows, bins=3, intervals=True)
        twice = find(rows, bins=3, intervals=True, paths=rows[["price", "price"]])
        np.testing.assert_allclose(twice, alone)
        mixed = find(rows, bins=3, intervals=True, paths=rows[["price", "true_regular"]])
        widths = [x["hazard_high"] - x["hazard_low"] for x in (mixed, alone)]
        assert (widths[0] > widths[1]).all()


def test_stores_in_line_get_a_bin_between_those_below_and_above():
    rows = simulate_prices(products=20, stores=4, gaps=0)
    level = rows.groupby(["product", "time"])["true_regular"].transform("first")
    odd = (rows["store"] == "1") & (rows["time"] == 170)
    table = gap_hazard(rows.assign(price=level.mask(odd, 2 * level)))
    assert np.sign(table["gap"]).tolist() == [-1, 0, 1]


def test_one_seller_has_no_rivals():
    with pytest.raises(st.NotEnoughData, match='against="cost"'):
        gap_hazard(simulate_prices(products=3))


def test_durations_match_pandas_and_statsmodels():
    rows = chain(np.random.default_rng(0))
    pairs = plain_pairs(rows)
    by_series = np.sort(-1 / np.log(1 - pairs.groupby("store")["changed"].mean()))
    begun = pairs.groupby("store")["changed"].transform(
        lambda x: x.shift(fill_value=False).cumsum()
    )
    spells = pairs[begun > 0].groupby(["store", begun])["changed"].agg(["size", "any"])
    curve = SurvfuncRight(spells["size"], spells["any"])
    widths = np.diff([0, *curve.surv_times, spells["size"].max()])
    expected = [
        -1 / np.log(1 - pairs["changed"].mean()),
        by_series[(len(by_series) - 1) // 2],
        spells["size"][spells["any"]].mean(),
        widths @ [1, *curve.surv_prob],
    ]
    table = durations(rows)
    assert table["estimate"].tolist() == pytest.approx(expected)
    assert table["estimate"].between(table["low"], table["high"]).all()


def test_only_completed_spells_miss_calvos_duration():
    table = durations(simulate_prices(frequency=0.05, products=600, size=0.2), "true_regular")
    assert table["estimate"].drop("completed_spells").tolist() == pytest.approx([20] * 3, rel=0.08)
    assert table.loc["completed_spells", "high"] < 15


@pytest.mark.parametrize("against", ["rivals", "cost"])
def test_the_key_facts_match_the_full_tables(against):
    rows = simulate_prices(**RIVALS | {"products": 6, "stores": 4, "pricing": "menu_cost"})
    rows["cost"] = np.random.default_rng(0).uniform(1, 1.3, len(rows))
    key = st.regular.key_facts(rows, "true_regular", against=against)["estimate"]
    ends = rows["time"] <= 52, rows["time"] > 128
    years = st.regular.compare_facts(rows, "true_regular", *ends).loc["frequency"]
    assert key["trend"] == pytest.approx(years["second"] / years["first"])
    assert key["money"] == pytest.approx(key["kurtosis"] / (6 * key["frequency"]))

    ages = hazard(rows, "true_regular")["at_risk"]
    median = (ages.cumsum() >= ages.sum() / 2).idxmax()
    halves = hazard(rows, "true_regular", bins=[median + 1])
    mean = np.average(halves["hazard"], weights=halves["at_risk"])
    assert key["hazard_slope"] == pytest.approx(halves["hazard"].iloc[1] / mean)

    each = gap_hazard(rows, "true_regular", against=against, bins=np.arange(-1, 1, 2e-4).tolist())
    each = each.sort_values("gap", key=abs)
    wide = each[each["at_risk"].cumsum() > 0.8 * each["at_risk"].sum()]
    rates = [np.average(x["hazard"], weights=x["at_risk"]) for x in (wide, each)]
    assert key["state_dependence"] == pytest.approx(rates[0] / rates[1], rel=0.02)


def test_the_effect_of_money_is_in_calendar_days_when_the_shop_closes():
    rows = simulate_prices(products=10, weeks=201, gaps=0)
    days = pd.bdate_range("2024-01-01", periods=202)
    weekdays = rows.assign(time=days[rows["time"]], calendar="day")
    open_days, daily = (st.regular.key_facts(x).pick("money").estimate for x in (rows, weekdays))
    assert daily == pytest.approx(open_days * 7 / 5)
