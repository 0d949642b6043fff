"""The simulator's settings."""

import inspect

import pytest

from stickiness.regular import simulate_prices

SMALL = {"products": 3, "weeks": 60, "frequency": 0.1}
CHANGED = {
    "pricing": "rising",
    "sales": "few",
    "products": 4,
    "stores": 2,
    "weeks": 61,
    "periods": 2,
    "step_size": (0.3, 0.4),
    "cents": False,
    "one_depth": True,
}
NEEDS = {
    "together": {"stores": 4},
    "common": {"stores": 4, "together": 0},
    **{name: {"pricing": "steps"} for name in ("periods", "step_size")},
    **{name: {"sales": "random"} for name in ("sale_start", "sale_continue", "one_depth")},
}


@pytest.mark.parametrize(
    "name", sorted(inspect.signature(simulate_prices).parameters.keys() - {"seed"})
)
def test_each_setting_changes_the_prices(name):
    design = SMALL | NEEDS.get(name, {})
    other = simulate_prices(**design | {name: CHANGED.get(name, 0.3)})
    assert not other["price"].equals(simulate_prices(**design)["price"])
