"""Apply the joint model: the best regular prices, and paths drawn from the posterior.

A panel gets two passes. The first shows which prices are sales. The second uses that to weigh the
clues in a product's other stores, its quantities and its costs. Given the rates, no product's
results depend on another's, so an archive can be analysed in batches.
"""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.panel.series import SeriesIndex
from stickiness.periods.notices import notice_coarse
from stickiness.regular.joint.clues import weigh_clues
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.joint.passes import read
from stickiness.regular.joint.rates import Rates
from stickiness.regular.joint.runs import Stretches, find_stretches
from stickiness.regular.prices import index_prices


def infer(
    index: SeriesIndex, price: np.ndarray, rates: Rates | None, draws: int = 0, seed: int = 0
) -> dict[str, np.ndarray]:
    """Each row's `regular_price`, `sale_probability`, `change_probability`, `path_1` and so on."""
    if not index.calendar.shows_sales:
        changed = (np.diff(price, prepend=0) != 0) & (np.diff(index.series, prepend=-1) == 0)
        regular, sale, change = price, np.zeros(len(price)), changed.astype(float)
        drawn = [price] * draws
    else:
        found, rates = _first_pass(index, price, rates)
        reading = read(found, rates, best=True, draws=draws, seed=seed)
        regular = _prices(found, price, reading.best)
        sale, change = found.on_every_row(reading.sale), found.on_first_rows(reading.change)
        drawn = [_prices(found, price, levels) for levels in reading.drawn]
    paths = {f"path_{number}": path for number, path in enumerate(drawn, 1)}
    if draws:
        paths["best_path"] = regular
    return paths | {
        "regular_price": regular,
        "sale_probability": sale,
        "change_probability": change,
    }


@checked
@cached
def draw_paths(
    panel: pd.DataFrame, draws: PositiveInt = 20, seed: p.Seed = 0, *, rates: Rates | None = None
) -> pd.DataFrame:
    """Paths of the regular price, drawn from the joint model's posterior: a column for each.

    The one best path hides short spells, and the doubt about what was a sale. Pass these to
    `price_facts`, `hazard` or `gap_hazard` as `paths=`. The rows are the panel's, in its order.
    """
    index, price = index_prices(panel)
    notice_coarse(index.calendar)
    found = infer(index, price, rates, draws, seed)
    back = slice(None) if index.order is None else np.argsort(index.order)
    paths = {number: found[f"path_{number}"][back] for number in range(1, draws + 1)}
    return pd.DataFrame(paths, panel.index).rename_axis(columns="path")


def _first_pass(
    index: SeriesIndex, price: np.ndarray, rates: Rates | None
) -> tuple[Stretches, Rates]:
    rates = rates or learn_rates(index.rows)
    if rates.calendar.unit != index.calendar.unit:
        theirs, ours = rates.calendar.noun, index.calendar.noun
        raise InputError(f"These rates are for {theirs}s, and the data are in {ours}s.")
    found = find_stretches(index, price, rates.coin, rates.without)
    reading = read(found, rates)
    weigh_clues(index, price, found, reading.sale, reading.change, rates.without)
    return found, rates


def _prices(found: Stretches, price: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each row's regular price, from each run's level."""
    return found.on_every_row(price[found.first_rows[found.first_runs + levels]])
