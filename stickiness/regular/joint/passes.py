"""One pass of the joint model over every stretch of a panel."""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint import lattice, posterior
from stickiness.regular.joint.edges import Model
from stickiness.regular.joint.rates import Rates, sale_survival
from stickiness.regular.joint.runs import Stretches
from stickiness.regular.joint.table import COLUMNS, ROWS, length_columns
from stickiness.threads import in_chunks, kernel


class Reading(NamedTuple):
    """What a pass found. Whatever was not asked for is empty."""

    sale: np.ndarray  # each run's probability of a sale
    change: np.ndarray  # and of a change of regular price
    counts: np.ndarray  # each stretch's expected uses of each cell of its table
    best: np.ndarray  # each run's level on the best path
    drawn: np.ndarray  # paths × runs: levels drawn from the posterior


def read(
    found: Stretches,
    rates: Rates,
    *,
    counts: bool = False,
    best: bool = False,
    draws: int = 0,
    seed: int = 0,
    beam: float = lattice.BEAM,
) -> Reading:
    """Read every stretch under `rates`, and note in the runs which were sales."""
    size = len(found.runs)
    reading = Reading(
        sale=np.zeros(size),
        change=np.zeros(size),
        counts=np.zeros((len(found) if counts else 0, ROWS * COLUMNS)),
        best=np.empty(size if best else 0, np.int64),
        drawn=np.empty((draws, size), np.int64),
    )
    uniforms = np.random.default_rng(seed).random((draws, size))
    survival = sale_survival(rates.tables, found.calendar, stationary="ends" not in rates.without)
    data = found.offsets, found.runs, rates.places(found.kinds, found.sellers)
    model = rates.tables, survival, length_columns(found.calendar), found.calendar.steps(1), beam
    in_chunks(_read, len(found), *data, *model, uniforms, reading, chunk=32)
    for chance in (reading.sale, reading.change):
        chance.clip(0, 1, out=chance)
    found.runs["was_sale"] = reading.sale
    return reading


@kernel
def _read(
    start: int,
    stop: int,
    offsets: np.ndarray,
    every_run: np.ndarray,
    places: np.ndarray,
    tables: np.ndarray,
    survival: np.ndarray,
    lengths: np.ndarray,
    week: int,
    beam: float,
    uniforms: np.ndarray,
    out: Reading,
) -> None:
    for i in range(start, stop):
        own = slice(offsets[i], offsets[i + 1])
        runs = every_run[own]
        graph = lattice.build(runs, Model(tables[places[i]], survival[places[i]], lengths, beam))
        of_node, of_edge = posterior.smooth(graph)
        posterior.sales_and_changes(graph, of_node, of_edge, out.sale[own], out.change[own])
        if len(out.counts):
            posterior.tally(runs, graph, of_node, of_edge, out.counts[i])
        if len(out.best):
            posterior.best_path(runs, graph, of_node, out.change[own], week, out.best[own])
        for draw in range(len(out.drawn)):
            posterior.random_path(graph, uniforms[draw][own], out.drawn[draw][own])
