"""The joint model's passes over every stretch of a panel."""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint import lattice, posterior
from stickiness.regular.joint.edges import Model
from stickiness.regular.joint.kinds import NOISY, WILD
from stickiness.regular.joint.rates import Rates, sale_survival
from stickiness.regular.joint.runs import Stretches
from stickiness.regular.joint.table import COLUMNS, ROWS, length_columns
from stickiness.threads import in_chunks, kernel

DEEP = 0.15  # `Model.deep`, unless prices are wild, or labels mark the promotions


class Reading(NamedTuple):
    """What a pass found. Whatever was not asked for is empty."""

    sale: np.ndarray  # each run's probability of a sale
    change: np.ndarray  # and of a change of regular price
    counts: np.ndarray  # each stretch's expected uses of each cell of its table
    best: np.ndarray  # each run's regular price on the best path
    drawn: np.ndarray  # paths × runs: regular prices drawn from the posterior


def read(
    found: Stretches,
    rates: Rates,
    *,
    counts: bool = False,
    best: bool = False,
    draws: int = 0,
    seeds: np.ndarray | None = None,
    beam: float = lattice.BEAM,
) -> Reading:
    """Read every stretch under `rates`, and note in the runs which were sales."""
    size = len(found.runs)
    seeds = np.zeros(len(found), np.uint64) if seeds is None else seeds
    reading = Reading(
        sale=np.zeros(size),
        change=np.zeros(size),
        counts=np.zeros((len(found) if counts else 0, ROWS * COLUMNS)),
        best=np.empty(size if best else 0),
        drawn=np.empty((draws, size)),
    )
    survival = sale_survival(rates.tables, found.calendar, stationary="ends" not in rates.without)
    deep = np.where((found.kinds == WILD) | (rates.method == "labelled"), np.inf, DEEP)
    beams = np.where(found.kinds == NOISY, 10 * beam, beam)  # their readings are many, and alike
    models = rates.tables, survival, length_columns(found.calendar), beams, deep
    work = found.runs, rates.places(found), models, found.calendar.steps(1), seeds, reading
    in_chunks(_read, found.offsets, *work, chunk=32)
    for chance in (reading.sale, reading.change):
        chance.clip(0, 1, out=chance)
    found.runs["was_sale"] = reading.sale
    return reading


def read_twice(found: Stretches, rates: Rates, draws: int, seeds: np.ndarray) -> Reading:
    """The best path and the draws, after a first pass has shown which prices are sales.

    A price that is a sale elsewhere in its series is likelier to be one here, and the reverse. The
    lattice remembers only the past, so this is what it has to go on at the start of a series.
    """
    if "memory" not in rates.without:
        sale = read(found, rates).sale
        level = np.repeat(found.offsets[:-1], np.diff(found.offsets)) + found.runs["level"]
        sales = np.bincount(level, sale)[level] - sale
        others = np.bincount(level)[level] - 1 - sales
        found.runs["sale_odds"] *= ((1 + sales) / (1 + others)).clip(0.1, 10)
    return read(found, rates, best=True, draws=draws, seeds=seeds)


@kernel
def _read(
    spans: np.ndarray,
    every_run: np.ndarray,
    places: np.ndarray,
    models: tuple[np.ndarray, ...],
    week: int,
    seeds: np.ndarray,
    out: Reading,
) -> None:
    tables, survival, lengths, beams, deep = models  # each `Model`'s fields, stacked
    for i, start, stop in spans:
        own = slice(start, stop)
        runs = every_run[own]
        model = Model(tables[places[i]], survival[places[i]], lengths, beams[i], deep[i])
        graph = lattice.build(runs, model)
        of_node, of_edge = posterior.smooth(graph, out.sale[own], out.change[own])
        if len(out.counts):
            posterior.tally(runs, graph, of_node, of_edge, out.counts[i])
            posterior.tally_second_changes(runs, out.sale[own], out.change[own], out.counts[i])
        if len(out.best):
            posterior.best_path(runs, graph, of_node, out.change[own], week, out.best[own])
        if len(out.drawn) and len(graph.edges) > len(runs):  # seeding is slow, and may be idle
            np.random.seed(seeds[i])
        for path in out.drawn:
            posterior.random_path(runs, graph, path[own])
