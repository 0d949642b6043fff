import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.results import described


def test_one_huge_interval_leaves_the_axis_to_the_estimates():
    curve = pd.DataFrame({"estimate": [0.1, 0.2], "low": [0.05, 0.0], "high": [0.2, 1e23]})
    result = described(curve.rename_axis("lag"), "", "", {}).with_curves({"size": ["estimate"]})
    bottom, top = result.figure().axes[0].get_ylim()
    assert -0.1 < bottom <= 0 and 0.2 < top < 1


def test_a_result_draws_a_panel_for_each_price_and_a_line_for_each_group():
    names = ["price", "store", "lag"]
    index = pd.MultiIndex.from_product([["posted", "regular"], ["a", "b"], [0, 1]], names=names)
    frame = pd.DataFrame({"estimate": range(8), "low": -1, "high": 9}, index)
    labels = {"regular": "Regular", "lag": "Lag", "estimate": ("Share", ".0%")}
    figure = (
        described(frame, "", "", labels, across="price")
        .with_curves({"Share": ["estimate"]})
        .figure()
    )
    right = figure.axes[1]
    assert (right.get_title("left"), right.get_xlabel()) == ("Regular", "Lag")
    assert [list(line.get_ydata()) for line in right.lines] == [[4, 5], [6, 7]]


def test_a_selection_of_facts_draws_what_it_has():
    shop = st.regular.simulate_prices(products=6, stores=2, weeks=104)
    yearly = st.regular.price_facts(shop, every="year", intervals=True)
    assert len(yearly.only("frequency", "pairs").figure().axes) == 1
    [ax] = st.regular.price_facts(shop, by="store").only("kurtosis").figure().axes
    assert ax.get_xlabel() == "Kurtosis"
    with pytest.raises(st.InputError, match="Draw the whole result"):
        st.regular.hazard(shop, bins=np.array([2, 4, 8])).only("hazard").figure()
