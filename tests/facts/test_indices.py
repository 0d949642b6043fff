import tracemalloc

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.indices import BILATERAL, MULTILATERAL


@pytest.fixture(autouse=True, params=[3, 0], ids=["dense", "sparse"])
def storage(request, monkeypatch):
    monkeypatch.setattr("stickiness.indices.MOST_CELLS", request.param)


def random_panel(seed, products=12, weeks=6):
    rng = np.random.default_rng(seed)
    keys = pd.MultiIndex.from_product([list("abcdefghijkl")[:products], range(1, weeks + 1)])
    panel = keys.to_frame(index=False, name=["product", "time"])
    panel["price"], panel["quantity"] = rng.lognormal(size=(2, len(panel)))
    return panel[rng.random(len(panel)) < 0.8].assign(calendar="week")


def bilateral(panel, formula, s, t):
    """The textbook formulas, one pair of times at a time."""
    both = panel[panel.time == s].merge(panel[panel.time == t], on="product")
    p0, q0, p1, q1 = both.price_x, both.quantity_x, both.price_y, both.quantity_y
    laspeyres, paasche = (p1 @ q0) / (p0 @ q0), (p1 @ q1) / (p0 @ q1)
    shares = (p0 * q0 / (p0 @ q0) + p1 * q1 / (p1 @ q1)) / 2
    return {
        "laspeyres": laspeyres,
        "paasche": paasche,
        "fisher": np.sqrt(laspeyres * paasche),
        "jevons": np.prod(p1 / p0) ** (1 / len(both)),
        "tornqvist": np.prod((p1 / p0) ** shares),
    }[formula]


@pytest.mark.parametrize("formula", BILATERAL)
def test_direct_and_chained_indices_match_the_textbook_on_an_unbalanced_panel(formula):
    panel = random_panel(1)
    direct = [bilateral(panel, formula, 3, t) for t in range(1, 7)]
    assert st.price_index(panel, formula, base=3)["index"].tolist() == pytest.approx(direct)
    links = np.cumprod([1] + [bilateral(panel, formula, t, t + 1) for t in range(1, 6)])
    chained = st.price_index(panel, formula, chained=True, base=3)["index"]
    assert chained.tolist() == pytest.approx(links / links[2])


@pytest.mark.parametrize(("formula", "link"), MULTILATERAL.items())
def test_geks_is_the_geometric_mean_of_bilateral_paths(formula, link, monkeypatch):
    monkeypatch.setattr("stickiness.indices.BLOCK", 24)
    panel, weeks = random_panel(2), range(1, 7)
    links = np.array([[bilateral(panel, link, s, t) for t in weeks] for s in weeks])
    expected = [np.prod(links[0] * links[:, t]) ** (1 / 6) for t in range(6)]
    assert st.price_index(panel, formula)["index"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("splice", "back"), [("movement", [1]), ("window", [4]), ("half", [2]), ("mean", [1, 2, 3, 4])]
)
def test_a_splice_joins_separate_windows_and_is_never_revised(splice, back):
    """`back` says how many times before the new one the two windows are joined."""
    panel = random_panel(3, weeks=40)

    def geks(last):
        rows = panel[panel.time.between(last - 4, last)]
        return st.price_index(rows, "geks").set_index("time")["index"]

    old = geks(5)
    expected = old.tolist()
    for t in range(6, 41):
        new = geks(t)
        steps = [new[t] / new[t - k] / (old[t - 1] / old[t - k]) for k in back]
        expected.append(expected[-1] * np.prod(steps) ** (1 / len(steps)))
        old = new
    for last in 5, 20, 40:
        ours = st.price_index(panel[panel.time <= last], "geks", window=5, splice=splice)
        assert ours["index"].tolist() == pytest.approx(expected[:last], rel=1e-12)


def test_an_index_for_each_category_that_has_one():
    panel = random_panel(4).assign(category=lambda rows: np.where(rows["product"] < "g", "x", "y"))
    broken = pd.DataFrame({"product": ["m", "n"], "time": [1, 2], "category": "z"})
    panel = pd.concat([panel, broken.assign(price=1.0, quantity=1.0)])
    with pytest.warns(st.Notice, match="No index for 1 of 3 groups. z: No product"):
        table = st.price_index(panel, "ccdi", window=3, by="category")
    alone = st.price_index(panel[panel["category"] == "y"], "ccdi", window=3)
    assert table.query("category == 'y'")["index"].tolist() == pytest.approx(alone["index"])


def test_an_index_that_cannot_be_computed_names_one_that_can():
    rows = {"product": list("aabb"), "time": [1, 2, 2, 3], "price": [1, 1, 1, 2.0]}
    panel = pd.DataFrame(rows).assign(quantity=1, calendar="week")
    for formula, advice in ("geks", {"window": 2}), ("fisher", {"chained": True}):
        [(name, value)] = advice.items()
        with pytest.raises(st.NotEnoughData, match=f"both 1 and 3.*{name}={value}"):
            st.price_index(panel, formula)
        assert st.price_index(panel, formula, **advice)["index"].tolist() == [1, 1, 2]
    prices = panel.drop(columns="quantity")[2:]
    with pytest.raises(st.NotEnoughData, match="geks_jevons"):
        st.price_index(prices, "geks")
    assert st.price_index(prices, "GEKS-Jevons")["index"].tolist() == [1, 2]


@pytest.mark.parametrize("formula", [*BILATERAL, *MULTILATERAL])
@pytest.mark.parametrize("seed", range(3))
def test_prices_that_all_move_alike_give_that_move(formula, seed):
    panel = random_panel(seed)
    panel["price"] = panel.groupby("product").price.transform("first") * 1.1**panel.time
    index = st.price_index(panel.sample(frac=1, random_state=seed), formula)["index"]
    assert index.tolist() == pytest.approx(1.1 ** np.arange(6))


def test_a_sale_and_its_hangover_make_the_chain_drift_but_not_geks():
    panel = pd.DataFrame({"product": list("aaaabbbb"), "time": [1, 2, 3, 4] * 2})
    panel["price"] = [1, 0.5, 1, 1, 1, 1, 1, 1]
    panel["quantity"] = [10, 500, 1, 10, 100, 100, 100, 100]
    assert st.price_index(panel, "fisher", chained=True)["index"].iloc[-1] < 0.98
    assert st.price_index(panel, "geks")["index"].iloc[-1] == pytest.approx(1)


@pytest.mark.parametrize("options", [{}, {"chained": True}, {"formula": "geks"}])
def test_no_overlap_names_the_two_times(options):
    time = pd.to_datetime(["2020-01-01", "2020-02-01"])
    panel = pd.DataFrame({"product": ["a", "b"], "time": time, "price": 1.0, "quantity": 1.0})
    with pytest.raises(st.InputError, match="2020-01-01 and 2020-02-01"):
        st.price_index(panel, **options)


def test_bad_requests_get_the_remedy():
    panel = random_panel(0)
    with pytest.raises(st.InputError, match="Did you mean 'fisher'"):
        st.price_index(panel, "fischer")
    with pytest.raises(st.InputError, match="must hold numbers"):
        st.price_index(panel, column="product")
    with pytest.raises(st.InputError, match="from 1 to 6"):
        st.price_index(panel, base=9)
    with pytest.raises(st.NotEnoughData, match="quantity"):
        st.price_index(panel.drop(columns="quantity"))
    assert len(st.price_index(panel.drop(columns="quantity"), "jevons")) == 6


@pytest.mark.parametrize("options", [{"chained": True}, {"formula": "geks", "window": 5}])
def test_memory_follows_the_rows_when_products_come_and_go(options):
    """20,000 products live for five of 1,000 weeks each. One full matrix would take 160 MB."""
    product = np.repeat(np.arange(20_000), 5)
    time = product // 20 + np.tile(np.arange(5), 20_000)
    panel = pd.DataFrame({"product": product, "time": time, "price": 1.001**time})
    tracemalloc.start()
    index = st.price_index(panel.assign(quantity=1, calendar="week"), **options)["index"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * len(panel)
    assert index.tolist() == pytest.approx(1.001 ** np.arange(1004))


def test_an_index_takes_the_unit_value_where_there_is_one():
    panel = random_panel(5)
    coarse = panel.assign(unit_value=panel["price"], price=1.0)
    assert st.price_index(coarse, "geks").equals(st.price_index(panel, "geks"))


def test_the_index_of_one_series_says_so_that_an_anonymised_report_can_withhold_it():
    assert st.indices.index_table(random_panel(0, products=1)).about.single_series
    assert not st.indices.index_table(random_panel(0)).about.single_series
