"""From prices to periods, modes and measures. The rules choose how each step is done."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Parameters, within
from stickiness.periods import entropy, modes, segmentation
from stickiness.periods.result import Analysis
from stickiness.periods.rules import IGNORED_BY, notice_coarse, notice_unused
from stickiness.periods.statistics import ROUNDING
from stickiness.periods.thesis import annealing
from stickiness.threads import in_chunks

CENT = 0.01
DESCRIPTIONS = ["name", "category", "chain"]


class Segmentation:
    """Every series cut into periods. Period p is rows `edges[p]` up to `edges[p + 1]`."""

    def __init__(
        self, index: SeriesIndex, price: np.ndarray, opens: np.ndarray, at_cap: np.ndarray
    ) -> None:
        self.index, self.price, self.at_cap = index, price, at_cap
        self.edges = np.append(np.flatnonzero(opens), len(opens))
        self.firsts = np.searchsorted(self.edges, index.offsets[:-1])  # each series' first period
        self.series = np.searchsorted(index.offsets, self.edges[:-1], "right") - 1  # each period's

    def __len__(self) -> int:
        return len(self.edges) - 1


@dataclass(frozen=True)
class Modes:
    """What is found inside the periods. `order` has one entry a row; the rest, one a period."""

    order: np.ndarray
    prices: np.ndarray  # one column an order, NaN where there is no such mode
    reference: np.ndarray
    kl_divergence: np.ndarray
    entropy_rate: np.ndarray


def estimate(panel: pd.DataFrame, **options: Any) -> Analysis:
    """Price-setting periods, modal prices and stickiness of every series in a panel.

    The options are those of `analyze` that set the rules. No series' results depend on another's.
    """
    settings = Parameters.parse(options)
    others = options.keys() - {"rules", *within("dividing")}
    notice_unused(settings, IGNORED_BY[settings.rules] | others, f"rules={settings.rules}")
    index = index_series(panel)
    notice_coarse(index.calendar)
    return measure(segment(index, settings), settings)


def segment(index: SeriesIndex, settings: Parameters) -> Segmentation:
    """Cut each series into price-setting periods."""
    if settings.rules == "thesis":
        return thesis_cuts(index, settings.max_periods, [settings.period_penalty])[0]
    price, calendar = index.values("price"), index.calendar
    opens, at_cap = np.zeros(len(price), bool), np.zeros(len(index), bool)
    shortest = calendar.steps(settings.shortest_period, least=2 if calendar.shows_sales else 1)
    longest_sale = 2 * max(shortest, calendar.steps(8))
    rule = price, index.step, index.visit, shortest, longest_sale, settings.break_penalty
    in_chunks(segmentation.exact_periods, index.offsets, *rule, opens, at_cap)
    return Segmentation(index, price, opens, at_cap)


def thesis_cuts(index: SeriesIndex, max_periods: int, penalties: list[float]) -> list[Segmentation]:
    """The thesis's periods under each penalty γ, for the cost of one."""
    price, tries = index.values("price"), len(penalties)
    marks = np.zeros((tries, len(price)), bool), np.zeros((tries, len(index)), bool)
    rule = _z_scores(price, index)[0], max_periods, np.array(penalties, float)
    in_chunks(annealing.annealed_periods, index.offsets, *rule, *marks, chunk=8)
    return [Segmentation(index, price, *each) for each in zip(*marks, strict=True)]


def measure(cut: Segmentation, settings: Parameters) -> Analysis:
    """Find the modes within given periods, and make the three tables."""
    found = _mixture_modes(cut, settings) if settings.rules == "thesis" else _modes(cut, settings)
    periods = _period_table(cut, found)
    sizes = np.diff(cut.edges)
    prices = cut.index.rows[[*cut.index.keys, "time", "price"]].assign(
        period=np.repeat(periods["period"].to_numpy(), sizes),
        modal_order=found.order,
        reference_price=np.repeat(found.reference, sizes),
    )
    series = _series_table(cut, periods, found, settings)
    return Analysis(series, periods, prices, cut.index.calendar, settings)


def _modes(cut: Segmentation, settings: Parameters) -> Modes:
    """Prices that were charged, and an entropy rate measured in every period."""
    coin, usual, noise = grain = np.empty((3, len(cut.index)))
    in_chunks(modes.grain, cut.index.offsets, cut.price, grain)
    tolerance = modes.tolerances(settings.price_tolerance, coin / usual, noise)
    prices, order = _blank_modes(cut, settings)
    middle, scatter = np.empty((2, len(cut)))
    rule = cut.price, noise[cut.series], tolerance[cut.series], settings.mode_weight
    in_chunks(modes.charged_modes, cut.edges, *rule, prices, order, middle, scatter, chunk=2048)
    seen, moves = entropy.count_labels(order, cut.index.visit, cut.edges, order.max() + 1)
    rates = entropy.observed_rates(seen, moves, scatter)
    reference = np.where(np.isnan(prices[:, 0]), middle, prices[:, 0])
    return Modes(order, prices, reference, _divergences(cut, coin[cut.series]), rates)


def _mixture_modes(cut: Segmentation, settings: Parameters) -> Modes:
    """The thesis's KL gate, mixture and labels (§4.3), and its fill of entropy rates (§4.4.2)."""
    kl = _divergences(cut, np.full(len(cut), CENT))
    passed = kl > settings.kl_threshold
    scores, mean, spread = _z_scores(cut.price, cut.index)
    prices, order = _blank_modes(cut, settings)
    rule = scores, passed, settings.mode_weight, settings.mode_radius
    in_chunks(modes.mixture_modes, cut.edges, *rule, prices, order)
    prices = mean[cut.series, None] + spread[cut.series, None] * prices

    seen, moves = entropy.count_labels(order, cut.index.visit, cut.edges, order.max() + 1)
    most_states = np.maximum.reduceat(passed * (seen > 0).sum(axis=1), cut.firsts)[cut.series]
    rates = np.log2(np.where(most_states > 0, most_states, np.diff(cut.edges)))
    rates[passed] = entropy.stationary_rates(seen[passed], moves[passed])
    reference = np.where(passed, prices[:, 0], _means(cut.price, cut.edges))
    return Modes(order, prices, reference, kl, rates)


def _period_table(cut: Segmentation, found: Modes) -> pd.DataFrame:
    first, last, time = cut.edges[:-1], cut.edges[1:] - 1, cut.index.rows["time"].array
    columns = {
        **{name: keys.array.take(cut.series) for name, keys in cut.index.keys.items()},
        "period": np.arange(len(cut)) - cut.firsts[cut.series] + 1,
        "start": time.take(first),
        "end": time.take(last),
        "duration": cut.index.step[last] - cut.index.step[first] + 1,
        "n_prices": np.diff(cut.edges),
        "kl_divergence": found.kl_divergence,
        "n_modes": np.isfinite(found.prices).sum(axis=1),
        "entropy_rate": found.entropy_rate,
        "mean_price": _means(cut.price, cut.edges),
        "reference_price": found.reference,
        **{f"modal_price_{order}": mode for order, mode in enumerate(found.prices.T[1:], 2)},
    }
    return pd.DataFrame(columns, copy=False)


def _series_table(
    cut: Segmentation, periods: pd.DataFrame, found: Modes, settings: Parameters
) -> pd.DataFrame:
    """Equation 4.14's norms, and ‖Δ‖₁ = Σ |change from one period to the next| (§4.4.2)."""
    rows, offsets, mean = cut.index.rows, cut.index.offsets, periods["mean_price"].to_numpy()
    spread = _z_scores(cut.price, cut.index)[2][cut.series] if settings.rules == "thesis" else None

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, cut.firsts)

    def variation(prices: np.ndarray) -> np.ndarray:
        prices = np.where(np.isnan(prices), mean, prices)
        changes = np.abs(np.diff(np.log(prices) if spread is None else prices / spread, prepend=0))
        changes[cut.firsts] = 0
        return total(changes)

    named = [*cut.index.keys, *(name for name in DESCRIPTIONS if name in rows)]
    columns = {
        **{name: rows[name].array.take(offsets[:-1]) for name in named},
        "n_prices": np.diff(offsets),
        "n_periods": np.diff(cut.firsts, append=len(cut)),
        "at_cap": cut.at_cap,
        "duration_norm": np.sqrt(total(periods["duration"].to_numpy() ** 2)),
        "entropy_norm": np.sqrt(total(found.entropy_rate**2)),
        "mean_entropy": total(found.entropy_rate * np.diff(cut.edges)) / np.diff(offsets),
        "mean_variation": variation(mean),
        "reference_variation": variation(found.reference),
        **{f"variation_{k}": variation(mode) for k, mode in enumerate(found.prices.T[1:], 2)},
    }
    return pd.DataFrame(columns, copy=False)


def _divergences(cut: Segmentation, coin: np.ndarray) -> np.ndarray:
    kl = np.empty(len(cut))
    in_chunks(modes.divergences, cut.edges, cut.price, coin, kl, chunk=2048)
    return kl


def _blank_modes(cut: Segmentation, settings: Parameters) -> tuple[np.ndarray, np.ndarray]:
    return np.full((len(cut), settings.max_modes), np.nan), np.zeros(len(cut.price), np.int64)


def _z_scores(price: np.ndarray, index: SeriesIndex) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The z-scores, and each series' mean and standard deviation. A constant one has 0 and 1."""
    offsets, series, mean = index.offsets, index.series, _means(price, index.offsets)
    apart = price - mean[series]
    spread = np.sqrt(np.add.reduceat(apart**2, offsets[:-1]) / np.maximum(np.diff(offsets) - 1, 1))
    varies = spread > ROUNDING * mean
    spread[~varies] = 1
    return apart * (varies / spread)[series], mean, spread


def _means(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, edges[:-1]) / np.diff(edges)
