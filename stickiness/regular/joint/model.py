"""Apply the joint model: the best regular prices, and paths drawn from the posterior.

Given the rates, a series' results depend on its own prices alone, so an archive can be analysed in
batches. Even its random draws follow from its prices, and not from its name or place.
"""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.panel.sample import fingerprints
from stickiness.panel.series import SeriesIndex
from stickiness.periods.rules import notice_coarse
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.joint.posterior import read_twice
from stickiness.regular.joint.rates import Rates
from stickiness.regular.joint.runs import find_stretches
from stickiness.regular.joint.unseen import add_unseen_changes
from stickiness.regular.labels import as_labelled
from stickiness.regular.names import Joint
from stickiness.regular.prices import index_prices
from stickiness.threads import in_chunks


def infer(
    index: SeriesIndex,
    price: np.ndarray,
    method: Joint,
    rates: Rates | None,
    draws: int = 0,
    seed: int = 0,
) -> dict[str, np.ndarray]:
    """Each row's `regular_price`, `sale_probability`, `change_probability`, `path_1` and so on."""
    given, shown = as_labelled(index, price) if method == "labelled" else (index, price)
    if index.calendar.shows_sales:
        rates = rates or learn_rates(index.rows, method=method)
        rates.check(method, index.calendar)
        regular, sale, change, drawn = _apply(rates, given, shown, draws, seed)
    else:
        regular, sale, drawn = shown, np.zeros(len(price)), np.tile(shown, (draws, 1))
        change = 1.0 * (np.diff(regular, prepend=0) != 0)
        change[index.offsets[:-1]] = 0
    if method == "labelled":
        sale[given.rows["sale"].to_numpy() & (price < regular)] = 1
    paths = {f"path_{number}": path for number, path in enumerate(drawn, 1)}
    if draws:
        paths["best_path"] = regular
    return dict(paths, regular_price=regular, sale_probability=sale, change_probability=change)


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
    found = infer(index, price, rates.method if rates else "model", rates, draws, seed)
    paths = {number: found[f"path_{number}"][index.back] for number in range(1, draws + 1)}
    return pd.DataFrame(paths, panel.index).rename_axis(columns="path")


def _apply(
    rates: Rates, index: SeriesIndex, price: np.ndarray, draws: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each row of `index`: the best regular price, the two probabilities, and the draws."""
    found = find_stretches(index, price, rates.coin, rates.without, rates.method)
    seeds = pd.util.hash_array(fingerprints(index) + np.uint64(seed % 2**64))
    reading = read_twice(found, rates, draws, seeds[found.series])

    run = found.run_of_row
    change = np.where(np.diff(run, prepend=-1) != 0, reading.change[run], 0)
    drawn = reading.drawn.take(run, axis=1)
    places = rates.places(found)[np.searchsorted(found.series, np.arange(len(index)))]
    in_chunks(add_unseen_changes, index.offsets, price, rates.tables, places, seeds + 1, drawn)
    return reading.best[run], reading.sale[run], change, drawn
