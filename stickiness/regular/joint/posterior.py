"""Passes over a panel, and what each takes from a lattice: probabilities, counts and paths."""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint import lattice
from stickiness.regular.joint.chances import cell, count_rest_of_run
from stickiness.regular.joint.lattice import Lattice, Model
from stickiness.regular.joint.rates import Rates, sale_survival
from stickiness.regular.joint.runs import NEAR, NOISY, WILD, Stretches
from stickiness.regular.joint.table import AGAIN, COLUMNS, ROWS, SALE, length_columns
from stickiness.threads import in_chunks, kernel

DEEP = 0.15  # `Model.deep`, unless prices are wild, or labels mark the promotions
SWITCH = 1.0  # a change that is wrongly reported, or missed, is as bad as so many wrong weeks
NEGLIGIBLE = 1e-9  # an edge or node that is less likely is not counted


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
        of_node, of_edge = smooth(graph, out.sale[own], out.change[own])
        if len(out.counts):
            tally(runs, graph, of_node, of_edge, out.counts[i])
            tally_second_changes(runs, out.sale[own], out.change[own], out.counts[i])
        if len(out.best):
            best_path(runs, graph, of_node, out.change[own], week, out.best[own])
        if len(out.drawn) and len(graph.edges) > len(runs):  # seeding is slow, and may be idle
            np.random.seed(seeds[i])
        for path in out.drawn:
            random_path(runs, graph, path[own])


@kernel
def smooth(lattice: Lattice, sale: np.ndarray, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each node and of each edge, given all the prices.

    Each run's probabilities of a `sale` and of a `change` of regular price are added to those two.
    """
    nodes, edges, first_node, first_edge = lattice
    of_node, of_edge = np.zeros(len(nodes)), np.empty(len(edges))
    for n in range(first_node[-2], len(nodes)):
        of_node[n] = nodes[n].mass
    for t in range(len(sale) - 1, -1, -1):
        for e in range(first_edge[t], first_edge[t + 1]):
            edge = edges[e]
            of_edge[e] = of_node[edge.target] * edge.mass / nodes[edge.target].mass
            sale[t] += of_edge[e] * (edge.state == SALE)
            if t > 0:
                of_node[edge.source] += of_edge[e]
                change[t] += of_edge[e] * (edge.level != nodes[edge.source].level)
    return of_node, of_edge


@kernel
def tally(
    runs: np.ndarray, lattice: Lattice, of_node: np.ndarray, of_edge: np.ndarray, counts: np.ndarray
) -> None:
    """Add to `counts` how often each cell of the table is expected to have been used."""
    nodes, edges, first_node, _ = lattice
    for e, edge in enumerate(edges):
        if of_edge[e] > NEGLIGIBLE:
            for i in range(len(edge.cells)):
                counts[edge.cells[i]] += of_edge[e]
    for t in range(len(runs)):
        for n in range(first_node[t], first_node[t + 1]):
            if of_node[n] > NEGLIGIBLE:
                count_rest_of_run(runs, t, nodes[n], of_node[n], counts)


@kernel
def tally_second_changes(
    runs: np.ndarray, sale: np.ndarray, change: np.ndarray, counts: np.ndarray
) -> None:
    """Count how often a new regular price lasts one step, where no sale hides whether it does."""
    for t in range(len(runs) - 1):
        new, brief = change[t] * (1 - sale[t]), runs[t].rows == 1
        counts[cell(AGAIN, 1)] += new * brief * (1 - sale[t + 1]) * change[t + 1]
        counts[cell(AGAIN, 0)] += new * ((1 - sale[t + 1]) * (1 - change[t + 1]) if brief else 1)


@kernel
def best_path(
    runs: np.ndarray,
    lattice: Lattice,
    of_node: np.ndarray,
    change: np.ndarray,
    week: int,
    regular: np.ndarray,
) -> None:
    """Fill `regular` with the path that expects the fewest wrong weeks and wrong changes.

    A regular price within 2% of the true one counts as half right.
    """
    nodes, edges, first_node, first_edge = lattice
    merit, came_from = np.full(len(nodes), -np.inf), np.full(len(nodes), -1)
    for t, run in enumerate(runs):
        for edge in edges[first_edge[t] : first_edge[t + 1]]:
            so_far = merit[edge.source] if t > 0 else 0.0
            if t > 0 and edge.level != nodes[edge.source].level:
                so_far += SWITCH * (2 * change[t] - 1)
            if so_far > merit[edge.target]:
                merit[edge.target], came_from[edge.target] = so_far, edge.source
        for true in range(first_node[t], first_node[t + 1]):
            if of_node[true] > 1e-4:
                for n in range(first_node[t], first_node[t + 1]):
                    off = abs(runs[nodes[n].level].tick - runs[nodes[true].level].tick)
                    right = 1.0 if off == 0 else 0.5 if off <= NEAR else 0.0
                    merit[n] += right * of_node[true] * run.rows / week
    n = first_node[-2] + np.argmax(merit[first_node[-2] :])
    for t in range(len(runs) - 1, -1, -1):
        regular[t], n = runs[nodes[n].level].price, came_from[n]


@kernel
def random_path(runs: np.ndarray, lattice: Lattice, regular: np.ndarray) -> None:
    """Fill `regular` with a draw from the posterior, from the last run back."""
    nodes, edges, _, first_edge = lattice
    target = -1
    for t in range(len(runs) - 1, -1, -1):
        luck = np.random.random() * (nodes[target].mass if target >= 0 else 1.0)
        for e in range(first_edge[t], first_edge[t + 1]):
            if target < 0 or edges[e].target == target:
                chosen = e
                luck -= edges[e].mass
                if luck <= 0:
                    break
        regular[t], target = runs[edges[chosen].level].price, edges[chosen].source
