import numpy as np
import pandas as pd
import pytest
from scipy.stats import kurtosis, t

import stickiness as st
from stickiness.regular import (
    compare_facts,
    fact_intervals,
    inflation_margins,
    margin_shares,
    price_facts,
    simulate_prices,
)
from tests.facts.panels import chain, plain_pairs, series


@pytest.fixture(scope="module")
def panel():
    rows = simulate_prices(products=8, stores=2, together=0, gaps=0.2, inflation=0.1, seed=1)
    return rows.assign(brand=rows["product"].astype(int) % 2, mass=1 + rows["time"] % 3)


def plain_facts(pairs):
    size, f = pairs["change"][pairs["changed"]], pairs["changed"].mean()
    facts = {"frequency": f, "duration": -1 / np.log(1 - f), "size": size.abs().mean()}
    facts |= {"rises": (size > 0).mean(), "below_2_5": (size.abs() < 0.025).mean()}
    facts |= {"frequency_up": f * (size > 0).mean(), "size_up": size[size > 0].mean()}
    facts |= {"frequency_down": f * (size < 0).mean(), "size_down": -size[size < 0].mean()}
    facts |= {"inflation": pairs["change"].mean(), "changes": len(size), "pairs": len(pairs)}
    return pd.Series(facts)


@pytest.mark.parametrize("by", [None, "product", "series", ["brand", "store"]], ids=str)
@pytest.mark.parametrize("every", [None, "half_year"])
def test_the_facts_match_plain_pandas(panel, by, every):
    pairs = plain_pairs(panel).assign(all=0, time=lambda rows: (rows["time"] - 1) // 26 * 26 + 1)
    keys = {"None": ["all"], "product": [by], "series": ["product", "store"]}.get(str(by), by)
    expected = pairs.groupby([*keys, "time"] if every else keys).apply(plain_facts)
    ours = price_facts(panel.sample(frac=1, random_state=0), by=by, every=every)
    np.testing.assert_allclose(ours[expected.columns], expected, atol=1e-12)
    assert (
        not every
        or (ours.index.get_level_values("time") == expected.index.get_level_values("time")).all()
    )


def test_a_column_may_be_called_cluster(panel):
    ours = price_facts(panel.assign(cluster=panel["brand"]), by="cluster")
    np.testing.assert_allclose(ours, price_facts(panel, by="brand"))


def test_weights(panel):
    two = pd.concat([series([1.0] * 5, "a", quantity=3), series([1, 2, 1, 2.0], "b", quantity=10)])
    assert price_facts(two)["frequency"].item() == 3 / 7
    assert price_facts(two, weight_by_revenue=True)["frequency"].item() == pytest.approx(60 / 75)
    pairs = plain_pairs(panel)
    expected = np.average(pairs["changed"], weights=pairs["mass"])
    assert price_facts(panel, weights="mass")["frequency"].item() == pytest.approx(expected)


def test_a_least_change_and_changes_in_gaps():
    rows = pd.concat([series([1, 1.005, 1.1, np.nan, np.nan, 2, 2]), series([1] * 7, "b")])
    counts = ["changes", "pairs", "gap_changes"]
    assert price_facts(rows)[counts].to_numpy().tolist() == [[2, 9, 1]]
    assert price_facts(rows, least_change=0.01)[counts].to_numpy().tolist() == [[1, 9, 1]]
    across = price_facts(rows, across_gaps=True).iloc[0]
    assert across[counts].tolist() == [3, 10, 1]
    assert across["duration"] == pytest.approx(-1.2 / np.log(0.7))


def test_kurtosis_is_not_raised_by_mixing_categories():
    small, large = series([1, 1.01] * 20 + [1], "a"), series([1, 2.0] * 20 + [1], "b")
    panel = pd.concat([small.assign(category="x"), large.assign(category=None)])
    assert price_facts(panel)["kurtosis"].item() == pytest.approx(1)
    assert price_facts(panel, by="category")["size"].tolist() == pytest.approx(np.log([1.01, 2]))


def test_kurtosis_is_the_pooled_one_over_how_far_a_products_squared_changes_go_together(panel):
    changes = plain_pairs(panel, "true_regular").query("abs(change) >= 0.001")
    alone = price_facts(panel[panel["product"] == "3"], "true_regular")["kurtosis"].item()
    assert alone == pytest.approx(kurtosis(changes.query("product == '3'")["change"], fisher=False))

    scaled = panel.assign(price=panel["true_regular"] ** (1 + panel["brand"]))
    changes = plain_pairs(scaled).query("abs(change) >= 0.001").reset_index()
    changes["square"] = (changes["change"] - changes["change"].mean()) ** 2
    pairs = changes.merge(changes, on="product").query("time_x != time_y")
    own, others = pairs.groupby("index_x")[["square_x", "square_y"]].mean().to_numpy().T
    mixing = (own * others).mean() / (own.mean() * others.mean())
    assert mixing > 1.1
    expected = kurtosis(changes["change"], fisher=False) / mixing
    assert price_facts(scaled)["kurtosis"].item() == pytest.approx(expected)


@pytest.mark.parametrize(("pricing", "truth"), [("calvo", 6), ("taylor", 3), ("menu_cost", 1.1)])
def test_kurtosis_is_that_within_products_of_unlike_scale_with_few_changes(pricing, truth):
    rows = simulate_prices(pricing=pricing, products=1500, stores=2, size=0.04, cents=False)
    rows["price"] = rows["true_regular"] ** np.where(rows["product"].astype(int) % 2, 0.5, 2)
    found = price_facts(rows, kurtosis_trim="fixed")["kurtosis"].item()
    assert found == pytest.approx(truth, rel=0.1)


def test_kurtosis_is_not_lowered_by_tiny_categories():
    rows = simulate_prices(products=400)
    each_its_own = price_facts(rows.assign(category=rows["product"]), "true_regular")["kurtosis"]
    assert each_its_own.item() == pytest.approx(
        price_facts(rows, "true_regular")["kurtosis"].item()
    )


@pytest.mark.parametrize(("factor", "fooled"), [(100, "none"), (0.1, "none"), (3, "fixed")])
def test_mistyped_prices_do_not_move_kurtosis(factor, fooled):
    clean = simulate_prices(pricing="taylor", sales="none", spikes=0, noise=0, products=300)
    typed = clean.assign(price=clean["price"] * np.where(clean.index % 9000 == 99, factor, 1))
    truth = price_facts(clean)["kurtosis"].item()
    assert price_facts(typed)["kurtosis"].item() == pytest.approx(truth, rel=0.01)
    assert price_facts(typed, kurtosis_trim=fooled)["kurtosis"].item() > 2 * truth


@pytest.mark.parametrize(
    ("step", "every", "starts"),
    [
        ("B", "week", ["2020-01-06", "2020-01-13"]),
        ("7D", "month", ["2020-01-01", "2020-02-01"]),
        ("14D", "fortnight", ["2020-01-15", "2020-01-29"]),
        ("QS", "year", ["2020-01-01", "2021-01-01"]),
        ("YS", "year", ["2021-01-01", "2022-01-01"]),
    ],
)
def test_periods_follow_the_calendar_and_closed_days_are_no_gap(step, every, starts):
    time = pd.date_range("2020-01-03" if step == "B" else "2020-01-01", periods=11, freq=step)
    rows = pd.DataFrame({"product": "a", "time": time, "price": np.arange(1.0, 12)})
    table = price_facts(rows, every=every)
    assert table.index[:2].tolist() == pd.to_datetime(starts).tolist()
    assert table["changes"].sum() == table["pairs"].sum() == 10


def test_seasons_and_bad_requests(panel):
    time = pd.date_range("2020-01-01", periods=24, freq="MS")
    months = pd.DataFrame({"product": "a", "time": time, "price": [1.0] * 12 + [2.0] * 12})
    assert price_facts(months, by="quarter")["frequency"].tolist() == [1 / 5, 0, 0, 0]
    for request, remedy in [
        ({"every": "day"}, "go by the week"),
        ({"by": "brnd"}, "Did you mean 'brand'"),
        ({"by": "quarter"}, "every='quarter'"),
        ({"column": "product"}, "must hold numbers"),
        ({"paths": panel[["price"]].head()}, "on the panel's index"),
    ]:
        with pytest.raises(st.InputError, match=remedy):
            price_facts(panel, **request)
    with pytest.raises(st.InputError, match="fact_draws"):
        fact_intervals(panel, fact_draws=50)


def test_a_list_of_columns_gives_each_ones_facts_and_says_what_they_are(panel):
    regular, asked = st.regular_prices(panel, "closing"), {"least_change": 0.02, "weights": "mass"}
    for fact in price_facts, fact_intervals, compare_facts, margin_shares, st.regular.hazard:
        both = fact(regular, ["price", "regular_price"], **asked)
        np.testing.assert_array_equal(both.loc["posted"], fact(regular, **asked))
        np.testing.assert_array_equal(both.loc["regular"], fact(regular, "regular_price", **asked))
        for words in "Closing", "week", "weighted by mass", "under 2%":
            assert words in both.about.caption


def test_the_interval_is_that_of_leaving_out_products_spans_and_their_cells(panel):
    panel = panel.assign(price=panel["price"] * np.exp(0.5 * np.sin(panel["time"] / 9)))
    pairs = plain_pairs(panel).assign(span=lambda rows: (rows["time"] - 1) * 10 // 180)

    def spread(*keys):
        without = [pairs["change"].drop(rows.index).mean() for _, rows in pairs.groupby([*keys])]
        squares, count = (np.array(without) - pairs["change"].mean()) ** 2, len(without)
        freedom = min(count - 1, 3 * squares.sum() ** 2 / (squares**2).sum())
        return squares.sum() * (count - 1) / count, t.ppf(0.975, freedom)

    (products, t_products), (spans, t_spans) = spread("product"), spread("span")
    shared = spans - spread("product", "span")[0]
    assert shared > products
    reach = np.sqrt(t_products**2 * products + t_spans**2 * shared)
    row = fact_intervals(panel).loc["inflation"]
    assert [row["estimate"] - row["low"], row["high"] - row["estimate"]] == pytest.approx(
        [reach] * 2
    )
    assert fact_intervals(panel[panel["brand"] == 0])["low"].isna().all()  # four products


def test_intervals_and_contrasts_cover_with_eleven_products():
    rng = np.random.default_rng(0)
    truth = pd.Series({"frequency": 0.1, "size": 0.0643, "inflation": 0.001, "kurtosis": 3})
    levels, contrasts = [], []
    for _ in range(150):
        rows = chain(rng)
        level, contrast = (
            fact_intervals(rows).loc[truth.index],
            compare_facts(rows).loc[truth.index],
        )
        levels.append(truth.between(level["low"], level["high"]))
        contrasts.append(contrast["low"] * contrast["high"] <= 0)
    assert np.mean(levels, axis=0).min() >= 0.9 and np.mean(contrasts, axis=0).min() >= 0.9
    assert np.mean(levels) <= 0.98 and np.mean(contrasts) <= 0.98


def test_a_contrast_of_kurtosis_covers_when_only_one_side_has_tails():
    """Laplace changes have a kurtosis of 6, which small samples understate. Uniform ones, 1.8."""
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        sizes = np.hstack([rng.laplace(0, 0.08, (11, 8)), rng.uniform(-0.2, 0.2, (11, 7))])
        rows = pd.concat(
            series(np.exp(np.append(0, own.cumsum())), str(number))
            for number, own in enumerate(sizes)
        )
        row = compare_facts(rows, "price", rows["time"] <= 8).loc["kurtosis"]
        covered.append(row["low"] < 1.8 - 6 < row["high"])
    assert np.mean(covered) >= 0.85  # a symmetric interval covers under 0.75


def test_a_contrast_with_a_constant_has_the_other_sides_interval(panel):
    steady = panel.assign(store="new" + panel["store"])
    steady["price"] = 1.1 ** (steady["time"] % 2)
    rows = pd.concat([panel, steady], ignore_index=True)
    row = compare_facts(rows, "price", rows["store"].str.startswith("new")).loc[
        "size", ["low", "high"]
    ]
    alone = fact_intervals(panel).loc["size", ["low", "high"]]
    np.testing.assert_allclose(row + np.log(1.1), alone)


def test_a_contrast_finds_that_the_frequency_doubled():
    slow, fast = (simulate_prices(frequency=f, weeks=52) for f in (0.04, 0.08))
    rows = pd.concat([slow, fast.assign(time=fast["time"] + 53)], ignore_index=True)
    row = compare_facts(rows, "true_regular", rows["time"] <= 52).loc["frequency"]
    assert row["first"] == price_facts(slow, "true_regular")["frequency"].item()
    assert row["difference"] == pytest.approx(row["second"] - row["first"])
    assert 0.02 < row["low"] < 0.04 < row["high"] < 0.06


def test_paths_are_averaged_and_their_disagreement_widens_the_interval(panel):
    panel = panel.sample(frac=1, random_state=0)
    same, unlike = panel[["price", "price"]], panel[["price", "true_regular"]]
    pd.testing.assert_frame_equal(fact_intervals(panel, paths=same), fact_intervals(panel))
    each = [fact_intervals(panel, name).loc["frequency"] for name in unlike]
    row = fact_intervals(panel, paths=unlike).loc["frequency"]
    assert row["estimate"] == pytest.approx((each[0]["estimate"] + each[1]["estimate"]) / 2)
    assert row["low"] < each[1]["estimate"] < each[0]["estimate"] < row["high"]
    part = panel[panel["brand"] == 1]
    assert price_facts(part, paths=unlike).equals(price_facts(part, paths=unlike.loc[part.index]))


def test_the_margins_add_up_and_match_plain_pandas(panel):
    table, pairs = inflation_margins(panel, every="quarter"), plain_pairs(panel)
    quarters = pairs.groupby((pairs["time"] - 1) // 13)
    np.testing.assert_allclose(table["inflation"], quarters["change"].mean())
    extensive = quarters["changed"].mean() * pairs["change"][pairs["changed"]].mean()
    np.testing.assert_allclose(table["frequency"], extensive)
    shares = margin_shares(panel, every="quarter")["estimate"]
    covariances = pd.Series(np.cov(table.T, aweights=quarters.size())[0], table.columns)
    expected = covariances / covariances["inflation"]
    np.testing.assert_allclose(shares, expected[shares.index])
    for split in ["frequency", "direction", "size"], ["rises", "cuts"]:
        np.testing.assert_allclose(table[split].sum(axis=1), table["inflation"], atol=1e-15)
        assert shares[split].sum() == pytest.approx(1)


@pytest.mark.parametrize("margin", ["frequency", "direction", "size"])
def test_the_margin_that_moves_gets_the_variance(margin):
    rng, shape = np.random.default_rng(0), (2000, 21)
    swing = {margin: np.where(np.arange(21) % 2, 1.3, 0.7)}
    moves = rng.random(shape) < 0.4 * swing.get("frequency", 1)
    signs = np.where(rng.random(shape) < 0.75 * swing.get("direction", 1), 1, -1)
    prices = np.exp((moves * signs * 0.05 * swing.get("size", 1)).cumsum(axis=1))
    keys = pd.MultiIndex.from_product(map(range, shape), names=["product", "time"])
    rows = keys.to_frame(index=False).assign(price=prices.ravel(), calendar="week")
    assert margin_shares(rows).loc[margin, "estimate"] == pytest.approx(1, abs=0.15)
