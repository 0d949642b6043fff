"""The forward pass: every credible reading of one stretch of runs, as a graph.

A node is a reading of one run: its state, its regular price and, in a sale, when that began. An
edge joins readings of neighbouring runs. Edges too unlikely to matter are dropped as they appear.
Many share the chance of a new level, so that is worked out once.
"""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint import chances
from stickiness.regular.joint import table as row
from stickiness.regular.joint.chances import GOES_ON, NO_CELLS
from stickiness.regular.joint.table import FLAGGED, REGULAR, SALE, TICK
from stickiness.threads import inner_kernel, kernel

WARY = 1000  # a node needs this many times the beam to be followed by a change
FADE = 0.01  # in logs: each further step past `Model.deep` makes a cut e times less credible

# An edge carries its target's description until that node is made.
EDGE = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("state", np.int32),
        ("level", np.int32),
        ("began", np.int32),
        ("cells", np.int16, 10),
        ("mass", np.float64),
    ],
    align=True,
)
# The chance of a change to a candidate level, from that of the node in hand.
CHANGE = np.dtype([("chance", np.float64), ("cells", np.int64, 3)])
BEAM = 1e-7  # an edge with less than this share of a run's mass is dropped
AHEAD = 12  # runs: a new regular price shows within so many
MOST_EDGES = 4 * (AHEAD + 2)  # from one node

NODE = np.dtype(
    [
        ("state", np.int32),
        ("level", np.int32),
        ("began", np.int32),
        ("elder", np.int32),  # the last node that was made with this level, or -1
        ("mass", np.float64),
    ],
    align=True,
)


class Model(NamedTuple):
    table: np.ndarray
    survival: np.ndarray  # from `sale_survival`
    lengths: np.ndarray  # from `length_columns`
    beam: float  # an edge with less than this share of a run's mass is dropped
    deep: float  # in logs: a regular cut that is soon undone is seldom deeper


@inner_kernel
def opening(runs: np.ndarray, model: Model, levels: np.ndarray, edges: np.ndarray) -> int:
    """Edges into the first run. Every regular price is as likely, and each state has its share."""
    table, count = model.table, 0
    for level in levels:
        fondness, digit = chances.habit(table, row.LEVEL_DIGIT, runs[level].digit, 10)
        for state in range(3):
            mass, of_price = chances.prices_of_run(runs, 0, table, state, level, False)
            mass *= fondness * table[REGULAR, state]
            if state == SALE:
                mass *= chances.lasts(runs, model.survival, 0, runs[0].end)
                mass *= chances.sale_odds(runs[0], table)
            if mass > 0:
                cells = (digit, *NO_CELLS, *NO_CELLS, *of_price)
                _describe(edges[count], -1, state, level, 0, mass, cells)
                count += 1
    return count


@inner_kernel
def onward(
    runs: np.ndarray,
    t: int,
    model: Model,
    nodes: np.ndarray,
    sources: range,
    levels: np.ndarray,
    changes: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Edges from the `sources` into run t: by each move, to one of the `levels` or at their own."""
    table, survival, lengths, beam, _ = model
    count, total, weighed = 0, 0.0, -1
    for source in sources:
        node = nodes[source]
        n_new = len(levels) if node.mass > WARY * beam else 0
        if n_new and node.level != weighed:
            weighed = node.level
            _weigh_changes(runs, t, model, weighed, levels, changes)
        for move in range(GOES_ON + (node.state == SALE)):
            state = SALE if move == GOES_ON else move
            began = node.began if move == GOES_ON else t if move == SALE else 0
            reached, of_state = chances.next_state(runs, t, table, survival, lengths, node, move)
            reached *= node.mass * (chances.sale_odds(runs[t], table) if state == SALE else 1.0)
            goes = chances.level_moves(runs, t, table, node, move, True)
            stays = chances.level_moves(runs, t, table, node, move, False)
            for k in range(n_new + 1 if reached > 0 else 0):  # the last keeps the node's level
                level, (chance, of_move) = (levels[k], goes) if k < n_new else (node.level, stays)
                change, of_change = _recall(changes[k]) if k < n_new else (1.0, NO_CELLS)
                if move == GOES_ON:
                    fit, of_price = chances.prices_in_same_sale(runs, t, table, node.level, level)
                else:
                    fit, of_price = chances.prices_of_run(runs, t, table, state, level, k < n_new)
                mass = reached * chance * change * fit
                if mass > beam * total:
                    cells = of_state + of_move + of_change + of_price
                    _describe(edges[count], source, state, level, began, mass, cells)
                    count, total = count + 1, total + mass
    return count


@inner_kernel
def _weigh_changes(
    runs: np.ndarray, t: int, model: Model, old: int, levels: np.ndarray, changes: np.ndarray
) -> None:
    """The chance of each of the `levels`, which are the prices of the next quarter, after `old`.

    A deep cut that is undone so soon is a promotion, at however many prices. That cannot be left to
    learning: a chain repeats a promotion in every store, so a misread one would vouch for itself.
    """
    pull = chances.pull_of_old_prices(runs, t, model.table, row.SIZE, runs[old].tick)
    rows, back_to = (row.SIZE, row.OLD_LEVEL, row.LEVEL_DIGIT), runs[t].tick
    for level in levels:
        back_to = max(back_to, runs[level].tick)
    for k, new in enumerate(levels):
        chance, cells = chances.price_set(runs, t, model.table, rows, runs[old].tick, new, pull)
        undone = (min(back_to, runs[old].tick) - runs[new].tick) * TICK
        if undone > model.deep:
            chance *= np.exp(-min((undone - model.deep) / FADE, 50.0))
        changes[k].chance = 0.0 if new == old else chance
        changes[k].cells[0], changes[k].cells[1], changes[k].cells[2] = cells


@inner_kernel
def _recall(change: np.record) -> chances.Part:
    return change.chance, (change.cells[0], change.cells[1], change.cells[2])


@inner_kernel
def _describe(
    edge: np.record, source: int, state: int, level: int, began: int, mass: float, cells: tuple
) -> None:
    edge.source, edge.state, edge.level, edge.began, edge.mass = source, state, level, began, mass
    for i in range(len(cells)):
        edge.cells[i] = cells[i]


class Lattice(NamedTuple):
    """Run t has `nodes[first_node[t]:first_node[t + 1]]`, and likewise the edges into them.

    A node's mass is its probability given the prices so far, and the sum of its edges' masses.
    """

    nodes: np.ndarray
    edges: np.ndarray
    first_node: np.ndarray
    first_edge: np.ndarray


@kernel
def build(runs: np.ndarray, model: Model) -> Lattice:
    nodes, edges = np.empty(8 * len(runs), NODE), np.empty(32 * len(runs), EDGE)
    first_node, first_edge = np.zeros(len(runs) + 1, np.int64), np.zeros(len(runs) + 1, np.int64)
    candidates, youngest = np.empty(AHEAD + 1, np.int64), np.full(len(runs), -1)
    changes = np.zeros(AHEAD + 1, CHANGE)
    for t in range(len(runs)):
        levels = candidates[: _candidates(runs, t, len(model.lengths) - 1, candidates)]
        sources, first = range(first_node[max(t - 1, 0)], first_node[t]), first_edge[t]
        edges = _with_room(edges, first + MOST_EDGES * (len(sources) + 1))
        if t == 0:
            count = opening(runs, model, levels, edges)
        else:
            count = onward(runs, t, model, nodes, sources, levels, changes, edges[first:])
        first_edge[t + 1] = _prune(edges, first, first + count, model.beam)
        kept = edges[first : first_edge[t + 1]]
        nodes = _with_room(nodes, first_node[t] + len(kept))
        first_node[t + 1] = _gather(kept, nodes, first_node[t], youngest)
    return Lattice(nodes[: first_node[-1]], edges[: first_edge[-1]], first_node, first_edge)


@inner_kernel
def _candidates(runs: np.ndarray, t: int, longest_sale: int, levels: np.ndarray) -> int:
    """Fill `levels` with the regular prices that could start in run t, and count them."""
    count = 0
    for ahead in range(t, min(t + AHEAD, len(runs))):
        if runs[ahead].start - runs[t].start > longest_sale and runs[ahead - 1].label != FLAGGED:
            break
        if runs[ahead].level not in levels[:count]:
            levels[count] = runs[ahead].level
            count += 1
    return count


@inner_kernel
def _prune(edges: np.ndarray, first: int, stop: int, beam: float) -> int:
    """Scale a run's edges to sum to one, drop those below `beam`, and say where the rest end."""
    total = 0.0
    for e in range(first, stop):
        total += edges[e].mass
    for e in range(first, stop):
        edges[e].mass /= total
        if edges[e].mass > beam:
            edges[first] = edges[e]
            first += 1
    return first


@inner_kernel
def _gather(edges: np.ndarray, nodes: np.ndarray, first: int, youngest: np.ndarray) -> int:
    """Make the nodes that these edges lead to, from `nodes[first]` on, and say where they end.

    `youngest` has the last node of each level, from which the search goes back.
    """
    count = first
    for edge in edges:
        n = youngest[edge.level]
        while n >= first and (nodes[n].state != edge.state or nodes[n].began != edge.began):
            n = nodes[n].elder
        if n < first:
            n, node, count = count, nodes[count], count + 1
            node.state, node.level, node.began, node.mass = edge.state, edge.level, edge.began, 0
            node.elder, youngest[edge.level] = youngest[edge.level], n
        nodes[n].mass += edge.mass
        edge.target = n
    return count


@kernel
def _with_room(items: np.ndarray, size: int) -> np.ndarray:
    return items if size <= len(items) else np.concatenate((items, np.empty(size, items.dtype)))
