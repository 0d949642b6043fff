from pathlib import Path

import pytest

import stickiness as st

MILK = Path(__file__).parents[3] / "shared" / "reference" / "milk.csv"


@pytest.mark.parametrize(
    ("formula", "chained", "month", "published"),
    [
        ("jevons", False, "2020-01-01", 1.0202),
        ("fisher", False, "2020-01-01", 0.9741),
        ("fisher", True, "2020-02-01", 1.0077),
        ("geks", False, "2020-02-01", 1.0108),
    ],
)
def test_milk_gives_the_values_that_priceindices_publishes(
    need, formula, chained, month, published
):
    need(MILK.exists(), "the milk data of the R package PriceIndices")
    panel = st.read_prices(MILK, pool_stores=True)
    window = panel[panel.time.between("2019-12-01", "2020-02-01")]
    index = st.price_index(window, formula, chained=chained, base="2019-12")
    assert index.set_index("time")["index"][month] == pytest.approx(published, abs=5e-5)
