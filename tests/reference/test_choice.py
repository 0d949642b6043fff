from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stickiness import choice

VALUES = Path(__file__).parents[3] / "shared" / "reference" / "count_probabilities.csv"


@pytest.mark.parametrize(
    ("function", "column"), [("count_probability", "probability"), ("finite_form", "unfloored")]
)
def test_probabilities_match_the_reference(need, function, column):
    need(VALUES.exists(), "the table of integrated probabilities")
    table = pd.read_csv(VALUES)
    ours = getattr(choice, function)(table["count"], table["share"], table["location"])
    np.testing.assert_allclose(ours, table[column], rtol=1e-5)
