import numpy as np
import pytest

import stickiness as st
from stickiness.paper import theories
from stickiness.regular.economies import NAMES


def chain(pricing, products, seed=0):
    rows = st.regular.simulate_prices(
        pricing=pricing,
        products=products,
        stores=4,
        together=0.75,
        weeks=120,
        frequency=0.06,
        seed=seed,
    )
    return rows.drop(columns=["sale", "true_regular"])


def marks(panel, method=None, **counting):
    regular = st.regular_prices(panel, method)
    return theories.marks(regular, theories.simulated(panel, method, 0), **counting)


@pytest.mark.parametrize("pricing", NAMES)
def test_a_large_chain_shows_its_theory(pricing):
    found = marks(chain(pricing, 80))
    assert found.about.details["left"] == [NAMES[pricing]]
    assert f"but the *{NAMES[pricing]}*" in theories.verdict(found)


def test_a_small_chain_measured_roughly_keeps_the_truth_and_names_nothing():
    found = marks(chain("taylor", 6), "closing", least_change=0.05)
    assert "Taylor" in found.about.details["left"]
    assert "cannot choose" in theories.verdict(found)


def test_the_copies_have_the_datas_rows_and_synchronisation_whatever_its_names():
    panel = chain("calvo", 15)
    renamed = panel.assign(product=panel["product"] + "x").sort_values(["product", "store", "time"])
    copies, others = (theories.simulated(x, "kehoe_midrigan", 0) for x in (panel, renamed))
    np.testing.assert_allclose(copies["price"], others["price"])
    copy = copies[copies["theory"] == "Calvo"]
    assert sorted(copy["time"]) == sorted(panel["time"])
    ours, theirs = (
        st.regular.synchronisation(x, "regular_price").pick("across_stores").estimate
        for x in (copy, st.regular_prices(panel, "kehoe_midrigan"))
    )
    assert ours == pytest.approx(theirs, abs=0.15)
