import numpy as np
import pandas as pd
import pytest

import stickiness as st


def shelves(rates, seed, products=10, weeks=104):
    """A category for each weekly chance of a change."""
    chances = np.repeat(rates, products)[:, None]
    steps = np.random.default_rng(seed).random((len(chances), weeks)) < chances
    product, time = np.indices(steps.shape).reshape(2, -1)
    rows = {"product": product, "category": product // products, "time": time + 1}
    return pd.DataFrame(rows).assign(price=1 + 0.05 * steps.cumsum(axis=1).ravel(), calendar="week")


def test_it_recovers_the_effect_of_unlike_sectors():
    rates = np.repeat([0.02, 0.05, 0.1, 0.2, 0.4], 6)
    found = st.facts.money.sectors(shelves(rates, 0))
    many, one = np.mean(1 / rates - 1), 1 / rates.mean() - 1
    assert found["estimate"].tolist() == pytest.approx([one, many, many / one], rel=0.1)
    assert found.pick("ratio").low < many / one < found.pick("ratio").high


@pytest.mark.parametrize("seed", range(3))
def test_noise_alone_makes_no_sectors(seed):
    panel = shelves(np.full(200, 0.03), seed, products=2)
    own = st.regular.price_facts(panel, by="category").query("frequency > 0")["frequency"]
    assert (1 / own - 1).mean() / (1 / own.mean() - 1) > 1.15  # as each one's own rate would
    assert st.facts.money.sectors(panel).pick("ratio").estimate == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("rates", [[0.1], [0, 0, 0, 0.2, 0.2, 0.2]])
def test_one_category_or_a_sector_with_no_change_is_refused(rates):
    with pytest.raises(st.NotEnoughData, match="ector"):
        st.facts.money.sectors(shelves(np.array(rates), 0))
