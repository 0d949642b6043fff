"""One panel, written in many ways, gives its true frequency or a refusal with the cause."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from stickiness import InputError, read_prices
from tests.files.shops import advised, frequency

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


@pytest.mark.parametrize("seed", range(40))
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
    assert frequency(advised(path)) == pytest.approx(expected)


def lost_shop(table, rng):
    table["name"] = "Item " + table["product"].astype(str)
    return {"a": table.assign(product=table["product"].where(table["seller"] != rng.integers(4)))}


def renamed_column(table, rng):
    late, name = table["date"] > table["date"].median(), rng.choice(["price", "product", "seller"])
    return {"a": table[~late], "b": table[late].rename(columns={name: "Feld"})}


def new_currency(table, rng):
    old = table["date"] < table["date"].unique()[rng.integers(15, 45)]
    if rng.random() < 0.3:  # in one shop's files alone
        return {
            "a": table.assign(price=table["price"] * np.where(old & (table["seller"] == 0), 100, 1))
        }
    factor = np.where(old, rng.choice([1.95583, 7.5345, 100, 1000]), 1)
    return {"a": table.assign(price=(table["price"] * factor).round(2))}


def misleading_label(table, rng):
    prices = table.groupby(["product", "seller"])["price"]
    name = rng.choice(["old_price", "base_price", "regular_price", "was_price"])
    return {
        "a": table.assign(
            **{name: prices.shift() if rng.random() < 0.5 else prices.transform("first")}
        )
    }


def lost_zeros(table, rng):
    late = table["date"] > table["date"].median()
    return {
        "a": table.assign(product=np.where(late, "4000", "04000") + table["product"].astype(str))
    }


def with_totals(table, rng):
    table["revenue"] = (table.pop("price") * table["quantity"]).round(2)
    key, other = rng.permutation(["product", "seller"])
    totals = table.groupby([other, "date"], as_index=False)[["quantity", "revenue"]].sum()
    return {"a": pd.concat([table, totals.assign(**{key: rng.choice(["Total", "Summe"])})])}


DAMAGE = [lost_shop, renamed_column, new_currency, misleading_label, lost_zeros, with_totals]


@pytest.mark.filterwarnings("ignore::stickiness.Notice")
@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_panel_gives_the_true_frequency_or_advice_that_does(seed, tmp_path):
    rng = np.random.default_rng(seed)
    table, expected = truth(rng)
    table["date"] = pd.date_range(
        "2020-01-01", periods=TIMES, freq=(step := rng.choice(STEPS[:7]))
    )[table.pop("step")]
    with zipfile.ZipFile(path := tmp_path / "prices.zip", "w") as archive:
        for name, rows in DAMAGE[seed % len(DAMAGE)](table, rng).items():
            archive.writestr(f"{name}.csv", rows.to_csv(index=False))
    panel = advised(path, frequency="day" if step in "DB" else "auto")  # days of takings make weeks
    assert (frequency(panel), len(panel)) == (pytest.approx(expected), len(table))
    assert "stated_regular" not in panel
