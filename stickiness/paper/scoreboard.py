"""Score every method against simulated truth, and against a retailer's promotion flags."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.facts.changes import find_changes
from stickiness.panel.series import require
from stickiness.periods.statistics import ROUNDING
from stickiness.regular.economies import KURTOSIS
from stickiness.regular.methods import regular_prices
from stickiness.regular.simulate import SALES, simulate_prices

WRONG = 0.02  # a regular price is wrong if it is off by more than this share
WINDOWS = "regular_window", [5, 7, 9, 11, 13, 17, 21, 27, 35]
SETTINGS: dict[str, tuple[str, list[Any]]] = {  # what each filter may tune
    **dict.fromkeys(["closing", "v_shaped_a", "v_shaped_b", "kehoe_midrigan"], WINDOWS),
    **dict.fromkeys(["chahrour", "quarterly_mode"], WINDOWS),
    "stevens": ("break_level", [0.001, 0.01, 0.05, 0.2]),
    "periods": ("shortest_period", [6, 8, 11, 13, 17]),
}


def simulated_scores(products: int, stores: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores by method, pricing and kind of sale; and the joint model's `calibration`.

    `wrong` is the share of weeks with a wrong regular price, and `frequency` that of its changes
    over the true one. Each filter has the `setting` with the fewest wrong weeks on these very data.
    """
    panels = {}
    for place, (pricing, sales) in enumerate(product(KURTOSIS, SALES)):
        design = {"pricing": pricing, "sales": sales, "products": products, "stores": stores}
        panel = simulate_prices(seed=100 * seed + place, **design)
        panels[pricing, sales] = panel.assign(product=panel["product"].astype(int) * 100 + place)
    board = pd.concat(panels.values(), ignore_index=True)
    case = board["product"].to_numpy() % 100
    true_changes = np.bincount(case, find_changes(board, "true_regular").changed)

    def wrong(found: pd.DataFrame) -> np.ndarray:
        off = (found["regular_price"] / found["true_regular"] - 1).abs() > WRONG
        return np.bincount(case, off) / np.bincount(case)

    def scored(found: pd.DataFrame, setting: float) -> pd.DataFrame:
        changes = np.bincount(case, find_changes(found, "regular_price").changed)
        columns = {"wrong": wrong(found), "frequency": changes / true_changes, "setting": setting}
        return pd.DataFrame(columns, pd.MultiIndex.from_tuples(panels))

    joint = pd.concat(map(regular_prices, panels.values()), ignore_index=True)
    scores = {"model": scored(joint, np.nan)}
    for method, (name, values) in SETTINGS.items():
        tries = ((regular_prices(board, method, **{name: value}), value) for value in values)
        scores[method] = scored(*min(tries, key=lambda each: wrong(each[0]).mean()))
    return pd.concat(scores, names=["method", "pricing", "sales"]), calibration(joint)


def calibration(found: pd.DataFrame) -> pd.DataFrame:
    """In five bands of `sale_probability`: the rows, their mean probability and share of sales."""
    edges = np.linspace(0, 1, 6)
    names = [f"{low:.0%} to {low + 0.2:.0%}" for low in edges[:-1]]
    band = pd.cut(found["sale_probability"], edges, labels=names, include_lowest=True)
    columns = {"rows": ("sale", "size"), "stated": ("sale_probability", "mean")}
    return found.groupby(band).agg(**columns, actual=("sale", "mean"))


def flag_scores(found: pd.DataFrame) -> pd.Series:
    """F1 and Matthews's correlation of `on_sale` with `sale`, and the share of regular changes."""
    require(found, "sale")
    known = found.dropna(subset="sale")
    flag, called = known["sale"].to_numpy(bool), known["on_sale"].to_numpy()
    if flag.all() or not flag.any():
        raise NotEnoughData("The sale column is the same in every row, so it can score nothing.")
    changes = find_changes(found, "regular_price")
    scores = {
        "f1": 2 * (flag & called).sum() / (flag.sum() + called.sum()),
        "matthews": np.corrcoef(flag, called)[0, 1] if called.std() else 0.0,
        "frequency": changes.changed.sum() / max(changes.paired.sum(), 1),
    }
    return pd.Series(scores)


def best_threshold(found: pd.DataFrame) -> pd.DataFrame:
    """A filter's result with sales as over 0, 1 or 2% off, whichever scores the best F1."""
    discount = 1 - found["price"] / found["regular_price"]
    tries = (found.assign(on_sale=discount > least + 2 * ROUNDING) for least in (0, 0.01, 0.02))
    return max(tries, key=lambda each: flag_scores(each)["f1"])
