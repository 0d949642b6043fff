"""Panels whose regular prices and sales are known.

Nothing here is the joint model's own process: sales last a bounded time and wait a Poisson time,
regular changes may depend on age or on a hidden gap, noise is uniform and prices are in cents.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness.options import Options
from stickiness.panel.calendars import Calendar
from stickiness.regular.economies import Economy

# Each kind of sale: its share of weeks, and its shortest and longest run.
SALES = {
    "none": (0.0, 1, 1),
    "short": (0.15, 1, 2),
    "long": (0.25, 4, 10),
    "periodic": (0.25, 1, 1),
    "most": (0.55, 1, 6),
}


class Design(Options):
    """The settings of `simulate_prices`. The defaults are those of the scoreboard."""

    pricing: Literal["calvo", "taylor", "menu_cost"] = "calvo"
    sales: Literal["none", "short", "long", "periodic", "most"] = "short"
    products: int = Field(100, ge=1)
    stores: int = Field(1, ge=1, description="Stores of one chain.")
    together: float = Field(1.0, ge=0, le=1, description="Share of stores that follow the chain.")
    common: float = Field(
        0.0, ge=0, le=1, description="Share of shocks that stores pricing alone have in common."
    )
    weeks: int = Field(180, ge=1)
    frequency: float = Field(0.03, ge=0.001, le=1, description="Regular changes a week.")
    size: float = Field(0.08, gt=0, le=1, description="Mean absolute regular change, in logs.")
    inflation: float = Field(0.0, ge=-1, le=2, description="A year, in logs.")
    shallowest: float = Field(0.15, gt=0, lt=1, description="The smallest discount.")
    deepest: float = Field(0.35, gt=0, lt=1, description="The largest discount.")
    spikes: float = Field(0.01, ge=0, le=1, description="Share of weeks 5 to 25% above regular.")
    noise: float = Field(0.01, ge=0, lt=1, description="The largest unit-value error.")
    noisy: float = Field(0.1, ge=0, le=1, description="Share of weeks with such an error.")
    gaps: float = Field(0.04, ge=0, lt=1, description="Share of weeks missing.")


def simulate_prices(*, seed: int = 0, **design: Any) -> pd.DataFrame:
    """A weekly panel with its truth in `true_regular` and `sale`. `Design` lists the settings.

    Stores that follow the chain share its regular changes and its sales. Each has its own price
    level, spikes, noise and gaps. The other stores price alone.
    """
    plan = Design.parse(design)
    rng = np.random.default_rng(seed)
    product, store = np.divmod(np.arange(plan.products * plan.stores), plan.stores)
    leader = product * plan.stores + np.where(store < plan.together * plan.stores, 0, store)
    leaders, follows = np.unique(leader, return_inverse=True)
    shape = (len(product), plan.weeks)

    economy = Economy(plan.pricing, plan.frequency, plan.size, plan.inflation / 52, plan.common)
    path = economy.log_prices(len(leaders), plan.weeks, int(rng.integers(2**32)), product[leaders])
    level = rng.uniform(2, 8, plan.products)[product] * rng.uniform(0.95, 1.05, len(product))
    regular = _in_cents(level[:, None] * np.exp(path - path[:, :1])[follows])

    spike = rng.random(shape) < plan.spikes
    discount = _discounts(plan, len(leaders), rng)[follows]
    price = _in_cents(regular * np.where(spike, rng.uniform(1.05, 1.25, shape), 1 - discount))
    price *= 1 + rng.uniform(-plan.noise, plan.noise, shape) * (rng.random(shape) < plan.noisy)

    seen = rng.random(shape) >= plan.gaps
    series, week = np.nonzero(seen)
    panel = pd.DataFrame(
        {
            "product": _names(plan.products).take(product[series]),
            "store": _names(plan.stores).take(store[series]),
            "time": week + 1,
            "price": price[seen],
            "sale": ((discount > 0) & ~spike)[seen],
            "true_regular": regular[seen],
        }
    )
    return Calendar.named("week").mark(panel if plan.stores > 1 else panel.drop(columns="store"))


def _discounts(plan: Design, count: int, rng: np.random.Generator) -> np.ndarray:
    """Series × weeks. Sales alternate with pauses, and each sale draws one depth."""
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


def _in_cents(price: np.ndarray) -> np.ndarray:
    return np.maximum(price.round(2), 0.01)


def _names(count: int) -> pd.Index:
    return pd.RangeIndex(1, count + 1).astype(str)
