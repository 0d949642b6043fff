"""The data's own shelves under each theory of price setting, and a test of which they resemble."""

from typing import Any

import numpy as np
import pandas as pd

import stickiness as st
from stickiness.errors import NotEnoughData
from stickiness.facts.money import calibrate
from stickiness.panel.sample import fingerprints
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Method
from stickiness.regular.economies import NAMES, Economy
from stickiness.report import listing
from stickiness.results import Result, described
from stickiness.sums.cells import product_prints

MARKS = ["kurtosis", "hazard_slope", "state_dependence"]
TESTED = MARKS[:2]  # the last also depends on how alike stores' shocks are, which nobody sees
MARGIN = 0.1  # a mark within this share of a theory's excludes nothing, however large the panel
COMMON = 0.8  # the share of shocks that a product's stores have in common, where they price alone
MOST_PRICES = 500_000


def simulated(
    panel: pd.DataFrame, method: Method | None, seed: int, **finding: Any
) -> pd.DataFrame:
    """`regular_prices` of a copy of the panel under each `theory`, one copy after another.

    A copy has the panel's rows, and so its calendar, stores and gaps. It has its sales and noise,
    its frequency and size of changes and its synchronisation, as the lead method sees them. Only
    the regular price beneath them is the theory's.
    """
    regular = st.regular_prices(panel, seed=seed)
    frequency, size = calibrate(st.regular.key_facts(regular, "regular_price"))
    following = 0.0
    if "store" in panel and panel.groupby("product")["store"].nunique().max() > 1:
        following = st.regular.synchronisation(regular, "regular_price").iloc[0]["estimate"]
    index = index_series(_sample(regular))
    copies = []
    for pricing, name in NAMES.items():
        economy = Economy(pricing, frequency, size, common=COMMON)
        shelves = _repriced(index, _log_prices(index, economy, following, seed))
        found = st.regular_prices(shelves, method, seed=seed, **finding)
        copies.append(found.assign(theory=name, product=name + found["product"].astype(str)))
    stacked = pd.concat(copies, ignore_index=True)
    stacked.attrs = found.attrs | {"source": "simulated data"}
    return stacked


def marks(regular: pd.DataFrame, simulated: pd.DataFrame, **counting: Any) -> Result:
    """The marks in the data and under each theory. `details["left"]` has those not excluded."""
    panels = {"The data": regular} | dict(list(simulated.groupby("theory", sort=False)))
    facts = {
        name: st.regular.key_facts(rows, "regular_price", against="rivals", **counting)
        for name, rows in panels.items()
    }
    data = facts["The data"]
    if not set(TESTED) <= set(data.dropna().index):
        raise NotEnoughData("There are too few products, or changes, to test a theory.")
    left = [name for name in NAMES.values() if not _excludes(data, facts[name])]
    table = pd.concat({name: found.only(*MARKS) for name, found in facts.items()}, names=["prices"])
    title = "The marks in the data, and in simulated copies of them under each theory."
    labels = {**data.about.labels, "fact": "Mark"}
    return described(table, data, title, labels, across="prices", details={"left": left})


def verdict(marks: Result) -> str:
    """It names a theory only if that one fits and the others are excluded."""
    left = [f"*{name}*" for name in marks.about.details["left"]]
    if not left:
        return "By this one method, none of the three classic theories fits these data."
    if len(left) == 1:
        return f"By this one method, the data exclude every theory but the {left[0]} model."
    return f"These data cannot choose among the {listing(left)} models."


@np.errstate(divide="ignore", invalid="ignore")
def _excludes(data: Result, theory: Result) -> bool:
    """Whether the interval of some mark's ratio lies wholly beyond the margin.

    It is built from the lower arms, in logs. Kurtosis's upper arm is stretched for the tail that a
    sample misses, but a copy of the same size misses it just as often.
    """
    ours, its = (np.log(pd.DataFrame(each).reindex(TESTED)) for each in (data, theory))
    reach = np.hypot(ours["estimate"] - ours["low"], its["estimate"] - its["low"])
    gap = np.abs(ours["estimate"] - its["estimate"])
    return bool((gap - reach > np.log1p(MARGIN)).any())


def _sample(regular: pd.DataFrame) -> pd.DataFrame:
    """As many whole products as can be simulated, in an order that does not follow names."""
    index = index_series(regular)
    order = np.lexsort([fingerprints(index), product_prints(index)])
    room = index.product[order[: max(1, MOST_PRICES // len(index.times))]]
    rank = np.argsort(order)[index.series]
    kept = np.flatnonzero(np.isin(index.product, room)[index.series])
    return index.rows.take(kept[np.argsort(rank[kept], kind="stable")])


def _log_prices(index: SeriesIndex, economy: Economy, following: float, seed: int) -> np.ndarray:
    """Each row's log price. A share of stores follow their product's head office."""
    stores, products = len(index), index.product.max() + 1
    markets = np.append(index.product, np.arange(products))  # the head offices come last
    paths = economy.log_prices(len(markets), len(index.times), seed, markets)
    follows = np.random.default_rng([seed, 1]).random(stores) < following
    setter = np.where(follows, stores + index.product, np.arange(stores))
    return (paths - paths[:, :1])[setter[index.series], index.step]


def _repriced(index: SeriesIndex, log_price: np.ndarray) -> pd.DataFrame:
    """The rows on a new regular price, with each price as far from it as from the old one."""
    old = index.values("regular_price")
    new = old[index.offsets[:-1]][index.series] * np.exp(log_price)
    in_cents = _whole_cents(old).mean() > 0.5
    new = new.round(2).clip(0.01) if in_cents else new
    rows = index.rows.copy()
    for name in rows.columns.intersection(["price", "stated_regular"]):
        values = index.values(name)
        moved = new * (values / old)
        rows[name] = np.where(in_cents & _whole_cents(values), moved.round(2).clip(0.01), moved)
    return rows


def _whole_cents(prices: np.ndarray) -> np.ndarray:
    return np.abs(prices - prices.round(2)) < 1e-6
