"""The explorer's controls, without a browser."""

import pytest

import stickiness as st
from stickiness.plots.explorer import Explorer
from stickiness.regular.names import WITH_A_WINDOW


@pytest.fixture(scope="module")
def juice():
    return st.read_prices("orange-juice").query("store in ['2', '5', '8'] and product < '3'")


@pytest.fixture(scope="module")
def explorer(juice):
    return Explorer(juice)


@pytest.mark.parametrize("method", sorted(WITH_A_WINDOW))
def test_a_filter_starts_at_its_published_window(explorer, juice, method):
    explorer.controls["regular_window"].value = 40
    explorer.controls["regular_method"].value = method
    assert explorer.controls["regular_window"].value == (11 if method == "kehoe_midrigan" else 13)
    in_chapters = st.regular_prices(juice, method).merge(
        explorer.regular[["product", "store", "time"]]
    )
    assert list(explorer.regular["regular_price"]) == list(in_chapters["regular_price"])


def test_the_store_stays_when_the_product_changes(explorer):
    explorer.controls["store"].value = "8"
    explorer.controls["product"].value = "2"
    assert explorer.fit.series[["product", "store"]].to_numpy().tolist() == [["2", "8"]]
