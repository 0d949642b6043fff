import pandas as pd

from stickiness.plots.facts import Curves, bands


def test_one_huge_interval_leaves_the_axis_to_the_estimates():
    curve = pd.DataFrame({"estimate": [0.1, 0.2], "low": [0.05, 0.0], "high": [0.2, 1e23]})
    bottom, top = bands(Curves({"size": curve}, "", "")).axes[0].get_ylim()
    assert -0.1 < bottom <= 0 and 0.2 < top < 1
