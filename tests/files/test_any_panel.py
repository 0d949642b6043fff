"""One panel, written in many ways, gives its true frequency or a refusal with the cause."""

import re

import numpy as np
import pandas as pd
import pytest

from stickiness import InputError, read_prices
from tests.files.shops import frequency

TIMES, PRODUCTS, SELLERS = 60, 4, 4
STEPS = ["D", "B", "W-SUN", "W-WED", "14D", "28D", "MS", "ME", "2MS", "QS", "6MS", "YS"]
NAMES = {
    "product": ["product", "UPC", "Item Code", "sku"],
    "price": ["price", "Unit Price", "PRICE (EUR)"],
    "quantity": ["qty", "MOVE", "units", "Menge"],
    "seller": ["store", "retailer", "shop_code", "location", "Filiale", "outlet"],
}


def truth(rng):
    """Log prices that change in a fifth of steps, and the share of steps in which they did."""
    moves = rng.choice([0, 0, 0, 0, 0, 0, 0, 0, -0.1, 0.1], (PRODUCTS * SELLERS, TIMES))
    cents = (rng.integers(300, 900, (len(moves), 1)) * np.exp(moves.cumsum(axis=1))).round()
    shape = pd.MultiIndex.from_product([range(PRODUCTS), range(SELLERS), range(TIMES)])
    table = shape.to_frame(name=["product", "seller", "step"]).assign(price=cents.ravel() / 100)
    return table.assign(quantity=rng.integers(1, 50, len(table))), (np.diff(cents) != 0).mean()


def with_times(table, rng):
    step = rng.choice(STEPS)
    every = pd.date_range("1961-01-01", periods=TIMES + 3, freq=step)
    dates = every.delete(rng.choice(np.arange(5, TIMES), 3, replace=False))[table.pop("step")]
    forms = [{"date": dates}, {"Date": dates.strftime("%d %b %Y")}]
    forms.append({"year": dates.year, "month": dates.month, "day": dates.day})
    if step.startswith("W"):
        iso = dates.isocalendar()
        forms += [{x: iso.year.to_numpy(), "week": iso.week.to_numpy()} for x in ("yr", "rok")]
    if step in ("MS", "ME", "QS"):
        forms += [
            {"month": dates.strftime("%Y-%m")},
            {"Year": dates.year, "Month": dates.month_name()},
        ]
    return table.assign(**forms[rng.integers(len(forms))])


def with_keys(table, rng):
    if rng.random() < 0.3:
        table["region"], table["seller"] = np.divmod(table["seller"], 2)
    if rng.random() < 0.3:
        table["pack"], table["product"] = np.divmod(table["product"], 2)
    if rng.random() < 0.3:
        del table["quantity"]
    return table.rename(columns={ours: rng.choice(names) for ours, names in NAMES.items()})


@pytest.mark.parametrize("seed", range(60))
def test_the_true_frequency_or_a_refusal_that_names_the_cause(seed, save):
    rng = np.random.default_rng(seed)
    table, expected = truth(rng)
    table = with_keys(with_times(table, rng), rng).sample(frac=1, random_state=seed)
    path = save(table.to_csv(index=False))
    unknown = set(table) & {"location", "Filiale", "region", "pack", "rok"}
    if not unknown:
        assert frequency(read_prices(path)) == pytest.approx(expected)
        return
    with pytest.raises(InputError) as refusal:
        read_prices(path)
    assert unknown & set(re.findall(r"'(\w+)'", str(refusal.value)))
    columns = {
        "product": [x for x in table if x in [*NAMES["product"], "pack"]],
        "store": [x for x in table if x in [*NAMES["seller"], "region"]],
    }
    if "rok" in table:
        columns["year"] = "rok"
    assert frequency(read_prices(path, columns=columns)) == pytest.approx(expected)
