"""Choose the series to study: pooled over stores, by their coverage, or by a draw."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.accounts import record, shrunk
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import MONEY, PANEL_COLUMNS, SeriesIndex, index_series
from stickiness.parameters import Parameters

DIGITS = 10**5  # a fingerprint tells so many prices apart, from one power of ten to the next


@checked
def select_series(
    panel: pd.DataFrame,
    *,
    pool_stores: p.PoolStores = False,
    min_coverage: p.MinCoverage = 0.8,
    min_prices: p.MinPrices = 2,
) -> pd.DataFrame:
    """The rows of the series that have a price in `min_coverage` of their own life.

    A life runs from a series' first price to its last, less the times at which nobody has a price.
    The result's ledger counts what is left out.
    """
    settings = Parameters.among(locals())
    sample = covered(panel, settings)
    if sample.empty:
        raise none_covered(settings, sample.attrs["unit"])
    return sample


def covered(panel: pd.DataFrame, settings: Parameters) -> pd.DataFrame:
    """`select_series`, for a part of the data in which no series need qualify."""
    if settings.pool_stores:
        panel = pool(panel)
    index = index_series(panel)
    count = np.diff(index.offsets)
    life = index.visit[index.offsets[1:] - 1] - index.visit[index.offsets[:-1]] + 1
    short, sparse = count < settings.min_prices, count / life < settings.min_coverage
    kept = ~short & ~sparse
    sample = index.rows if kept.all() else index.rows[np.repeat(kept, count)].reset_index(drop=True)
    reasons = {
        f"fewer than {settings.min_prices} prices": short,
        f"priced in under {100 * settings.min_coverage:g}% of its life": sparse & ~short,
    }
    lost = [["dropped", why, int(count[x].sum()), int(x.sum())] for why, x in reasons.items()]
    return record(index.rows, sample, lost, had=(len(panel), len(index)))


def none_covered(settings: Parameters, unit: str) -> NotEnoughData:
    return NotEnoughData(
        f"No series has {settings.min_prices} or more prices that cover {settings.min_coverage:.0%}"
        f" of its {Calendar.named(unit).noun}s. Lower min_coverage, set pool_stores=true or "
        "choose a longer frequency."
    )


def fingerprints(index: SeriesIndex) -> np.ndarray:
    """A hash of each series' prices and their spacing, for random choices that ignore names.

    It reads a price's leading digits, so it is the same in cents as in dollars.
    """
    digits = np.rint(np.log10(index.values("price")) * DIGITS).astype(np.int64) % DIGITS
    firsts = index.offsets[:-1]
    age = index.step - np.repeat(index.step[firsts], np.diff(index.offsets))
    return np.add.reduceat(pd.util.hash_array(age * DIGITS + digits), firsts)


def draw_products(panel: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Whole products, by a hash of their prices, until there are `rows` rows. Twins go together.

    Drawing again from the draws of a panel's batches gives exactly the draw of the whole panel.
    """
    if len(panel) <= rows:
        return panel
    index = index_series(panel)
    luck = pd.Series(fingerprints(index)).groupby(index.keys["product"]).transform("sum")
    sizes = pd.Series(np.diff(index.offsets)).groupby(luck).sum()
    drawn = luck.isin(sizes.index[sizes.cumsum() - sizes < rows])
    return index.rows[drawn.to_numpy()[index.series]].reset_index(drop=True)


def pool(panel: pd.DataFrame) -> pd.DataFrame:
    """One series a product: its stores' unit value, or their mean price if none has a quantity.

    That is equation 3.3 of Hua (2017).
    """
    if "store" not in panel:
        return panel
    index = index_series(panel)
    rows, kept = index.rows, panel.filter(panel.attrs.get("kept", []))
    shared = [name for name in kept if kept[name].groupby(panel["product"]).nunique().max() == 1]
    _, first, cell = np.unique(index.market, return_index=True, return_inverse=True)
    pooled = rows.filter(["product", "name", "category", "time", *shared]).take(first)
    weight = np.nan_to_num(index.rows["quantity"].to_numpy(float)) if "quantity" in rows else 1.0
    for name in rows.columns.intersection(MONEY):
        values = rows[name].to_numpy(float)
        weighted = _mean(values, weight, cell)
        pooled[name] = tidy(np.where(np.isnan(weighted), _mean(values, 1.0, cell), weighted))
    if "quantity" in rows:
        pooled["quantity"] = rows["quantity"].groupby(cell).sum(min_count=1).to_numpy(float)
    if "sale" in rows:
        pooled["sale"] = np.bincount(cell, rows["sale"].to_numpy(bool, na_value=False)) > 0
    pooled = pooled.filter([*PANEL_COLUMNS, *shared]).reset_index(drop=True)
    return index.calendar.mark(shrunk(panel, pooled, "combined", "stores pooled"))


def tidy(values: np.ndarray) -> np.ndarray:
    """Twelve significant digits, so that 5.97 / 3 is the same price as 1.99."""
    scale = 10.0 ** (11 - np.floor(np.log10(np.where(values > 0, values, np.nan)))).clip(0, 22)
    return (values * scale).round() / scale


@np.errstate(invalid="ignore")
def _mean(values: np.ndarray, weight: np.ndarray | float, cell: np.ndarray) -> np.ndarray:
    """Each cell's weighted mean, over the rows that have a value."""
    weights = np.where(np.isnan(values), 0, weight)
    return np.bincount(cell, np.nan_to_num(values) * weights) / np.bincount(cell, weights)
