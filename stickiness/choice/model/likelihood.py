"""The log likelihood of every household's coefficients, and its gradient.

Households are set side by side in tiles, so that each step of the sum is one loop across a tile,
which the processor runs on several households at once.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, in_place, log
from stickiness.choice.model.design import Rows
from stickiness.choice.model.lookup import Table, locate, look_up, new_desk, tabulate

LANES = 64  # households in a tile
ABSENT = -1  # the trips to a store that is not in the month's choice set


class Point(NamedTuple):
    """Coefficients, with the log likelihood and its gradient there; one column a household."""

    w: np.ndarray
    value: np.ndarray
    gradient: np.ndarray

    def where(self, keep: np.ndarray, other: "Point") -> "Point":
        """These columns for the households in `keep`, and `other`'s for the rest."""
        return Point(*(np.where(keep, a, b) for a, b in zip(self, other, strict=True)))


class Tiles(NamedTuple):
    """A panel with a lane for each household, and a line for each month and slot in a tile.

    A household with many months takes several lanes. A lane's slots are the stores in its months.
    """

    members: np.ndarray  # tiles × lanes: the household, or -1
    places: np.ndarray  # tiles × covariates and then slots × lanes: the place in w, or -1
    slots: np.ndarray  # in each tile
    first_line: np.ndarray  # of each tile, and one past the last
    x: np.ndarray  # lines × covariates × lanes
    trips: np.ndarray  # lines × lanes


class Likelihood:
    """Π P(y | δ, μ) over rows if `counts`, and otherwise the logit's Π δ^y."""

    def __init__(self, rows: Rows, counts: bool) -> None:
        self._tiles, self._cells = _tile(rows, base=0 if counts else 1)
        self._table = tabulate(rows.trips if counts else np.empty(0, int))
        self._given = np.empty((0, LANES))

    def __call__(self, w: np.ndarray) -> Point:
        w = np.ascontiguousarray(w)
        return Point(w, *_evaluate(w, *self._tiles, self._table, self._given))

    def given(self, log_shares: np.ndarray) -> "Likelihood":
        """With δ fixed at these rows' values, so that w acts through the location μ alone."""
        fixed = copy(self)
        fixed._given = np.zeros(self._tiles.trips.shape)
        fixed._given[self._cells] = np.exp(log_shares)
        return fixed

    def information(self, point: Point, units: np.ndarray) -> np.ndarray:
        """Each household's observed information, from differences, without its negative part."""
        steps = np.diag(1e-5 * units)[:, :, None]
        slopes = [(point.gradient - self(point.w + step).gradient) / step.sum() for step in steps]
        scale = np.outer(units, units)
        values, vectors = np.linalg.eigh(np.transpose(slopes) * scale)
        positive = (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT / scale
        return np.ascontiguousarray(positive.T)


def _tile(rows: Rows, base: int) -> tuple[Tiles, tuple[np.ndarray, np.ndarray]]:
    """The tiles, and each row's line and lane. The first `base` stores have no effect in w."""
    longest = int(np.quantile(np.diff(rows.first_month), 0.75))
    step = (np.arange(len(rows.owner)) - rows.first_month[rows.owner]) % longest  # of each month
    spell = np.cumsum(step == 0) - 1  # the months that share a lane
    months, owner = np.bincount(spell), rows.owner[step == 0]
    step, spell = step[rows.month], spell[rows.month]
    chosen = np.zeros((len(months), rows.store.max() + 1), bool)
    chosen[spell, rows.store] = True
    order = np.lexsort([chosen.sum(axis=1), months])  # so that little of a tile is padding
    tile, lane = np.divmod(np.argsort(order), LANES)
    sizes = months[order], chosen.sum(axis=1)[order]
    lengths, slots = np.maximum.reduceat(sizes, np.arange(0, len(order), LANES), axis=1)
    first_line = np.append(0, np.cumsum(lengths * slots))

    members = np.full((len(slots), LANES), -1)
    members[tile, lane] = owner
    tile, lane, slot = tile[spell], lane[spell], (chosen.cumsum(axis=1) - 1)[spell, rows.store]
    line = first_line[tile] + step * slots[tile] + slot
    width = rows.x.shape[1]
    places = np.full((len(slots), width + slots.max(), LANES), -1)
    places[:, :width] = np.arange(width)[:, None]
    places[tile, width + slot, lane] = np.where(rows.store < base, -1, width + rows.store - base)
    x = np.zeros((first_line[-1], width, LANES), np.float32)  # half as much to read
    trips = np.full((first_line[-1], LANES), ABSENT, np.int16)
    x[line, :, lane], trips[line, lane] = rows.x, rows.trips
    return Tiles(members, places, slots.copy(), first_line, x, trips), (line, lane)


@fast_kernel
def _evaluate(
    w: np.ndarray,
    members: np.ndarray,
    places: np.ndarray,
    slots: np.ndarray,
    first_line: np.ndarray,
    x: np.ndarray,
    trips: np.ndarray,
    table: Table,
    given: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each household's value and gradient."""
    values, gradient, width = np.zeros(w.shape[1]), np.zeros(w.shape), x.shape[1]
    most = slots.max()
    own, slopes = np.empty((width + most, LANES)), np.empty((width + most, LANES))
    logs, shares, pulls = np.empty((most, LANES)), np.empty((most, LANES)), np.empty((most, LANES))
    value, location, common = np.empty(LANES), np.empty(LANES), np.empty(LANES)
    cells, offsets, stretches = np.empty(LANES, np.int32), np.empty(LANES), np.empty(LANES)
    desk, free = new_desk(LANES), 0.0 if len(given) else 1.0  # whether δ moves with w
    for tile in range(len(slots)):
        count = slots[tile]
        own[:], slopes[:], value[:] = 0, 0, 0
        for lane in range(LANES):
            for k in range(width + count):
                if places[tile, k, lane] >= 0:
                    own[k, lane] = w[places[tile, k, lane], members[tile, lane]]

        for line in range(first_line[tile], first_line[tile + 1], count):
            _logit(own, x, trips, line, count, logs, shares, location, common)
            # pulls are ∂/∂ log δ, and common is ∂/∂μ with V held still.
            common[:] = 0
            for j in range(count):
                for lane in range(LANES):
                    pulls[j, lane] = free * max(trips[line + j, lane], 0)
                    value[lane] += pulls[j, lane] * logs[j, lane]
                    common[lane] -= pulls[j, lane]
            if len(table.starts) > 1:
                for lane in range(LANES):
                    cells[lane], offsets[lane], stretches[lane] = locate(location[lane])
                for j in range(count):
                    if free:
                        look_up(table, trips[line + j], shares[j], cells, offsets, desk)
                    else:
                        look_up(table, trips[line + j], given[line + j], cells, offsets, desk)
                    for lane in range(LANES):
                        pull = free * shares[j, lane] * desk.found[1, lane]
                        value[lane] += desk.found[0, lane]
                        pulls[j, lane] += pull
                        common[lane] += desk.found[2, lane] * stretches[lane] - pull
            for j in range(count):
                for lane in range(LANES):
                    pulls[j, lane] += shares[j, lane] * common[lane]  # now ∂/∂V
                    slopes[width + j, lane] += pulls[j, lane]
                for k in range(width):
                    for lane in range(LANES):
                        slopes[k, lane] += pulls[j, lane] * x[line + j, k, lane]

        for lane in range(LANES):
            household = members[tile, lane]
            if household >= 0:
                values[household] += value[lane]
                for k in range(width + count):
                    if places[tile, k, lane] >= 0:
                        gradient[places[tile, k, lane], household] += slopes[k, lane]
    return values, gradient


@in_place
def _logit(
    own: np.ndarray,
    x: np.ndarray,
    trips: np.ndarray,
    line: int,
    count: int,
    logs: np.ndarray,
    shares: np.ndarray,
    location: np.ndarray,
    total: np.ndarray,
) -> None:
    """Fill in log δ, δ and μ for the month that starts at `line`."""
    width = x.shape[1]
    for lane in range(LANES):
        location[lane], total[lane] = -1e30, 0
    for j in range(count):
        for lane in range(LANES):
            absence = min(trips[line + j, lane], 0)  # a product runs quicker than a branch
            logs[j, lane] = own[width + j, lane] + 1e30 * absence
        for k in range(width):
            for lane in range(LANES):
                logs[j, lane] += own[k, lane] * x[line + j, k, lane]
        for lane in range(LANES):
            location[lane] = max(location[lane], logs[j, lane])
    for j in range(count):
        for lane in range(LANES):
            shares[j, lane] = exp(logs[j, lane] - location[lane])
            total[lane] += shares[j, lane]
    for lane in range(LANES):
        location[lane] += log(total[lane])
        total[lane] = 1 / total[lane]
    for j in range(count):
        for lane in range(LANES):
            logs[j, lane] -= location[lane]
            shares[j, lane] *= total[lane]
