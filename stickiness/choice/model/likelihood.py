"""The log likelihood of every household's coefficients, and its gradient."""

from typing import NamedTuple

import numpy as np

from stickiness.choice.model.arithmetic import clip, exp, fast_kernel, log
from stickiness.choice.model.design import Design, Rows
from stickiness.choice.model.lookup import Table, locate, look_up, tabulate


class Point(NamedTuple):
    """Coefficients, with the log likelihood and its gradient there; one column a household."""

    w: np.ndarray
    value: np.ndarray
    gradient: np.ndarray

    def where(self, keep: np.ndarray, other: "Point") -> "Point":
        """These columns for the households in `keep`, and `other`'s for the rest."""
        return Point(*(np.where(keep, a, b) for a, b in zip(self, other, strict=True)))


class Likelihood:
    """Π P(y | δ, μ) over rows if the design has `counts`, and otherwise the logit's Π δ^y.

    If each row's δ is `given`, w acts through the location μ alone.
    """

    def __init__(self, design: Design) -> None:
        self.design, self.given, rows = design, np.empty(0), design.rows
        store, trips = rows.store.astype(np.uint16), rows.trips.astype(np.uint16)  # less to read
        self._rows = rows._replace(x=rows.x.astype(np.float32), store=store, trips=trips)
        self._table = tabulate(rows.trips if design.counts else np.empty(0, int))

    def __call__(self, w: np.ndarray) -> Point:
        design = self.design
        value, slope = _evaluate(design.with_base(w.T), self._rows, self._table, self.given)
        slope = slope if design.counts else np.delete(slope, len(design.covariates), axis=0)
        return Point(np.ascontiguousarray(w), value, slope)

    def information(self, point: Point) -> np.ndarray:
        """Each household's observed information, from differences, without its negative part."""
        units = self.design.units
        steps, scale = np.diag(1e-5 * units)[:, :, None], np.outer(units, units)
        slopes = [(point.gradient - self(point.w + step).gradient) / step.sum() for step in steps]
        values, vectors = np.linalg.eigh(np.transpose(slopes) * scale)
        positive = (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT / scale
        return np.ascontiguousarray(positive.T)


@fast_kernel
def _evaluate(w: np.ndarray, rows: Rows, table: Table, given: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each household's value and gradient.

    Each pass is a loop of its own, so that most run on several numbers at once.
    """
    values, gradient, width = np.zeros(len(w)), np.zeros(w.shape), len(rows.x)
    most, free = np.diff(rows.first_row[rows.first_month]).max(), 0.0 if len(given) else 1.0
    utility, odds, pulls = np.empty(most), np.empty(most), np.empty(most)
    totals, scales, mu = np.empty(most), np.empty(most), np.empty(most)
    commons, places, stretches = np.empty(most), np.empty(most), np.empty(most)
    edges = np.empty(most + 1, np.uint64)  # of the household's months, among its rows
    for i in range(len(w)):
        first, months = rows.first_month[i], rows.first_month[i + 1] - rows.first_month[i]
        start, stop = rows.first_row[first], rows.first_row[first + months]
        store, trips, theta = rows.store[start:stop], rows.trips[start:stop], w[i, width:]
        top, value, by_theta = theta.max(), 0.0, gradient[i, width:]
        for m in range(months + 1):
            edges[m] = rows.first_row[first + m] - start
        for r in range(len(store)):
            utility[r] = theta[store[r]]
        for k in range(width):
            x, beta = rows.x[k, start:stop], w[i, k]
            for r in range(len(x)):
                utility[r] += beta * x[r]
        for r in range(len(store)):
            utility[r] = clip(utility[r], top - 500, top + 500)  # so that exp stays in range
            odds[r] = exp(utility[r] - top)
            pulls[r] = free * trips[r]  # ∂/∂ log δ
            value += pulls[r] * utility[r]
        for m in range(months):
            total = common = 0.0
            for r in range(edges[m], edges[m + 1]):
                total, common = total + odds[r], common - pulls[r]
            totals[m], commons[m] = total, common  # the last is ∂/∂μ, with V held still
        for m in range(months):
            mu[m], scales[m] = top + log(totals[m]), 1 / totals[m]
            value += commons[m] * mu[m]

        counted = months if len(table.starts) else 0
        for m in range(counted):
            places[m], stretches[m] = locate(mu[m])
        for m in range(counted):
            common = commons[m]
            for r in range(edges[m], edges[m + 1]):
                share = odds[r] * scales[m] if free else given[start + np.int64(r)]
                found, by_share, by_place = look_up(table, trips[r], share, places[m])
                value, pull = value + found, free * share * by_share
                pulls[r], common = pulls[r] + pull, common + by_place * stretches[m] - pull
            commons[m] = common

        for m in range(months):
            common = commons[m] * scales[m]
            for r in range(edges[m], edges[m + 1]):
                pulls[r] += odds[r] * common  # now ∂/∂V
                by_theta[store[r]] += pulls[r]
        for k in range(width):
            x, total = rows.x[k, start:stop], 0.0
            for r in range(len(x)):
                total += pulls[r] * x[r]
            gradient[i, k] = total
        values[i] = value
    return values, gradient.T.copy()
