"""Panels whose regular prices and sales are known.

Nothing here is the joint model's own process: sales last a bounded time and wait a Poisson time,
regular changes may depend on age or on a hidden gap, noise is uniform and prices are in cents.
"""

from types import SimpleNamespace as Design
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.panel.calendars import Calendar
from stickiness.regular.economies import Economy

# Each kind of sale: its share of weeks, and its shortest and longest run.
SALES = {
    "none": (0.0, 1, 1),
    "few": (0.05, 1, 3),
    "short": (0.15, 1, 2),
    "long": (0.25, 4, 10),
    "periodic": (0.25, 1, 1),
    "most": (0.55, 1, 6),
}
SHORTEST_STEP = 8  # weeks


def _is(meaning: str, **bounds: Any) -> Any:
    """A setting's line in the help, and its bounds. Without any, it is a share."""
    return Field(description=meaning, **bounds or {"ge": 0, "le": 1})


@checked
def simulate_prices(
    *,
    seed: p.Seed = 0,
    pricing: Literal["calvo", "taylor", "menu_cost", "rising", "steps"] = "calvo",
    sales: Literal["none", "few", "short", "long", "periodic", "most", "random"] = "short",
    products: Annotated[int, _is("Products, each with its own price level.", ge=1)] = 100,
    stores: Annotated[int, _is("Stores of one chain.", ge=1)] = 1,
    together: Annotated[float, _is("Share of stores that follow the chain.")] = 1.0,
    common: Annotated[float, _is("Share of shocks that the other stores have in common.")] = 0.0,
    weeks: Annotated[int, _is("The length of each series.", ge=1)] = 180,
    frequency: Annotated[float, _is("Regular changes a week.", ge=0.001, le=1)] = 0.03,
    size: Annotated[float, _is("Mean absolute regular change, in logs.", gt=0, le=1)] = 0.08,
    inflation: Annotated[float, _is("A year, in logs.", ge=-1, le=2)] = 0.0,
    shallowest: Annotated[float, _is("The smallest discount.", gt=0, lt=1)] = 0.15,
    deepest: Annotated[float, _is("The largest discount.", gt=0, lt=1)] = 0.35,
    spikes: Annotated[float, _is("Share of weeks 5 to 25% above regular.")] = 0.01,
    noise: Annotated[float, _is("The largest unit-value error.", ge=0, lt=1)] = 0.01,
    noisy: Annotated[float, _is("Share of weeks with such an error.")] = 0.1,
    gaps: Annotated[float, _is("Share of weeks missing.", ge=0, lt=1)] = 0.04,
    undone: Annotated[float, _is("Share of changes that undo the last one.")] = 0.0,
    midweek: Annotated[float, _is("Share of weeks mixed with the one before.")] = 0.0,
    coupons: Annotated[float, _is("Share of weeks with 2.5% off on average.")] = 0.0,
    scatter: Annotated[float, _is("Normal noise in every week, in logs.")] = 0.0,
    cents: Annotated[bool, Field(description="Whether prices are rounded to cents.")] = True,
    periods: Annotated[int, _is("Steps: regular prices, of 8 weeks or more each.", ge=1)] = 4,
    step_size: Annotated[tuple[float, float], Field(description="Range, in logs.")] = (0.05, 0.15),
    sale_start: Annotated[float, _is("Random sales: the chance of a start.")] = 0.12,
    sale_continue: Annotated[float, _is("Random sales: the chance of going on.")] = 0.45,
    one_depth: Annotated[bool, Field(description="Random sales: one discount a series.")] = False,
) -> pd.DataFrame:
    """A weekly panel with its truth in `true_regular` and `sale`.

    Stores that follow the chain share its regular changes and its sales. Each has its own price
    level, spikes, noise and gaps. The other stores price alone. The defaults are the scoreboard's.
    `pricing` says when regular prices change: rising ones go up, at random times.
    """
    plan = Design(**locals())
    rng = np.random.default_rng(seed)
    product, store = np.divmod(np.arange(plan.products * plan.stores), plan.stores)
    leader = product * plan.stores + np.where(store < plan.together * plan.stores, 0, store)
    leaders, follows = np.unique(leader, return_inverse=True)
    shape = (len(product), plan.weeks)

    def rounded(price: np.ndarray) -> np.ndarray:
        return np.maximum(price.round(2), 0.01) if plan.cents else price

    path = _log_regular(plan, product[leaders], rng)
    level = rng.uniform(2, 8, plan.products)[product] * rng.uniform(0.95, 1.05, len(product))
    regular = rounded(level[:, None] * np.exp(path - path[:, :1])[follows])

    spike = rng.random(shape) < plan.spikes
    discount = _discounts(plan, len(leaders), rng)[follows]
    shelf = regular * np.where(spike, rng.uniform(1.05, 1.25, shape), 1 - discount)
    price = rounded(_as_paid(plan, shelf, rng))
    price *= 1 + rng.uniform(-plan.noise, plan.noise, shape) * (rng.random(shape) < plan.noisy)

    seen = rng.random(shape) >= plan.gaps
    series, week = np.nonzero(seen)
    names = pd.RangeIndex(1, max(plan.products, plan.stores) + 1).astype(str)
    keys = {"product": names.take(product[series]), "store": names.take(store[series])}
    truth = {"sale": ((discount > 0) & ~spike)[seen], "true_regular": regular[seen]}
    panel = pd.DataFrame({**keys, "time": week + 1, "price": price[seen], **truth})
    panel.attrs["source"] = "simulated data"
    return Calendar.named("week").mark(panel if plan.stores > 1 else panel.drop(columns="store"))


def _log_regular(plan: Design, products: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Series × weeks, given each series' product."""
    count = len(products)
    shape = count, plan.weeks
    if plan.pricing == "rising":
        rises = plan.size * rng.uniform(0.5, 1.5, shape) * (rng.random(shape) < plan.frequency)
        path = rises.cumsum(axis=1)
    elif plan.pricing == "steps":
        path = _steps(plan, count, rng)
    else:
        economy = Economy(plan.pricing, plan.frequency, plan.size, plan.inflation / 52, plan.common)
        path = economy.log_prices(*shape, int(rng.integers(2**32)), products)
    if plan.undone:
        changes, last = np.diff(path, prepend=path[:, :1]), np.zeros(count)
        for change in changes.T:
            undo = (change != 0) & (last != 0) & (rng.random(count) < plan.undone)
            change[undo] = -last[undo]
            last = np.where(change != 0, change, last)
        path = changes.cumsum(axis=1)
    return path


def _steps(plan: Design, count: int, rng: np.random.Generator) -> np.ndarray:
    slack, shape = plan.weeks - plan.periods * SHORTEST_STEP, (count, plan.weeks)
    if slack < 0:
        raise InputError(f"Steps need {SHORTEST_STEP} weeks for each of the periods.")
    cuts = np.sort(rng.integers(0, slack + 1, (count, plan.periods - 1)), axis=1)
    opens = np.zeros(shape, bool)
    np.put_along_axis(opens, cuts + SHORTEST_STEP * np.arange(1, plan.periods), True, axis=1)
    sizes = rng.uniform(plan.step_size[0], plan.step_size[1], shape) * rng.choice([-1, 1], shape)
    return (opens * sizes).cumsum(axis=1)


def _as_paid(plan: Design, price: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shelf prices as a week's takings show them. What is switched off draws no random numbers."""
    shape = price.shape
    if plan.midweek:
        late = rng.uniform(0, 0.5, shape) * (rng.random(shape) < plan.midweek)
        price = price - late * np.diff(price, prepend=price[:, :1])
    if plan.coupons:
        price = price * np.exp(-rng.exponential(0.025, shape) * (rng.random(shape) < plan.coupons))
    if plan.scatter:
        price = price * np.exp(rng.normal(0, plan.scatter, shape))
    return price


def _random_discounts(plan: Design, count: int, rng: np.random.Generator) -> np.ndarray:
    """Sales that start and go on by chance, and so may last any time."""
    luck = rng.random((count, plan.weeks))
    depth, sale = rng.uniform(plan.shallowest, plan.deepest, luck.shape), luck < plan.sale_start
    for week in range(1, plan.weeks):
        was = sale[:, week - 1]
        sale[was, week] = luck[was, week] < plan.sale_continue
        same = was | plan.one_depth
        depth[same, week] = depth[same, week - 1]
    return sale * depth


def _discounts(plan: Design, count: int, rng: np.random.Generator) -> np.ndarray:
    """Series × weeks. Sales alternate with pauses, and each sale draws one depth."""
    if plan.sales == "random":
        return _random_discounts(plan, count, rng)
    share, shortest, longest = SALES[plan.sales]
    if share == 0:
        return np.zeros((count, plan.weeks))
    lead = 60  # the calendar starts this many weeks early at most, so that series are out of step
    cycles = (plan.weeks + lead) // (shortest + 1) + 1
    pause = (shortest + longest) / 2 * (1 - share) / share
    runs = np.empty((count, cycles, 2), int)
    runs[..., 0] = rng.integers(shortest, longest + 1, (count, cycles))
    runs[..., 1] = pause if plan.sales == "periodic" else 1 + rng.poisson(pause - 1, runs.shape[:2])
    depth = np.zeros(runs.shape)
    depth[..., 0] = plan.shallowest + rng.random(runs.shape[:2]) * (plan.deepest - plan.shallowest)
    first = np.cumsum(runs.sum((1, 2))) - runs.sum((1, 2)) + rng.integers(0, lead, count)
    return np.repeat(depth.ravel(), runs.ravel())[first[:, None] + np.arange(plan.weeks)]
