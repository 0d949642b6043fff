"""The forward pass: every credible reading of one stretch of runs, as a graph.

A node is a reading of one run: its state, its regular price and, in a sale, when that began. An
edge joins readings of neighbouring runs. Edges too unlikely to matter are dropped as they appear.
"""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint import chances
from stickiness.regular.joint.chances import GOES_ON, NO_CELLS
from stickiness.regular.joint.table import LEVEL_DIGIT, REGULAR, SALE
from stickiness.threads import inner_kernel, kernel

BEAM = 1e-7  # an edge with less than this share of a run's mass is dropped
WARY = 1000  # and a node needs this many times as much to be followed by a change
AHEAD = 12  # runs: a new regular price shows within so many
MOST_EDGES = 4 * (AHEAD + 2)  # from one node

NODE = np.dtype(
    [("state", np.int32), ("level", np.int32), ("began", np.int32), ("mass", np.float64)],
    align=True,
)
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


class Lattice(NamedTuple):
    """Run t has `nodes[first_node[t]:first_node[t + 1]]`, and likewise the edges into them.

    A node's mass is its probability given the prices so far, and the sum of its edges' masses.
    """

    nodes: np.ndarray
    edges: np.ndarray
    first_node: np.ndarray
    first_edge: np.ndarray


@kernel
def build(
    runs: np.ndarray, table: np.ndarray, survival: np.ndarray, lengths: np.ndarray, beam: float
) -> Lattice:
    """`survival` is from `sale_survival`, and `lengths` from `length_columns`."""
    nodes, edges = np.empty(8 * len(runs), NODE), np.empty(16 * len(runs), EDGE)
    first_node, first_edge = np.zeros(len(runs) + 1, np.int64), np.zeros(len(runs) + 1, np.int64)
    candidates = np.empty(AHEAD + 1, np.int64)
    for t in range(len(runs)):
        levels = candidates[: _candidates(runs, t, len(lengths), candidates)]
        sources, count = range(first_node[max(t - 1, 0)], first_node[t]), first_edge[t]
        edges = _with_room(edges, count + MOST_EDGES * (len(sources) + 1))
        if t == 0:
            count = _open(runs, table, survival, levels, edges)
        for source in sources:
            node = nodes[source]
            others = levels if node.mass > WARY * beam else levels[:0]
            added = _extend(runs, t, table, survival, lengths, node, others, edges[count:])
            for e in range(count, count + added):
                edges[e].source = source
            count += added
        count = _prune(edges, first_edge[t], count, beam)
        nodes = _with_room(nodes, first_node[t] + count - first_edge[t])
        first_node[t + 1] = _gather(edges[first_edge[t] : count], nodes, first_node[t])
        first_edge[t + 1] = count
    return Lattice(nodes[: first_node[-1]], edges[: first_edge[-1]], first_node, first_edge)


@inner_kernel
def _candidates(runs: np.ndarray, t: int, longest_sale: int, levels: np.ndarray) -> int:
    """Fill `levels` with the regular prices that could start in run t, and count them."""
    levels[0], count = runs[t].level, 1
    for ahead in range(t, min(t + AHEAD, len(runs))):
        if runs[ahead].start - runs[t].start > longest_sale:
            break
        if runs[ahead].anchor not in levels[:count]:
            levels[count] = runs[ahead].anchor
            count += 1
    return count


@inner_kernel
def _open(
    runs: np.ndarray, table: np.ndarray, survival: np.ndarray, levels: np.ndarray, edges: np.ndarray
) -> int:
    """Edges into the first run. Every regular price is as likely, and each state has its share."""
    count = 0
    for level in levels:
        fondness, digit = chances.habit(table, LEVEL_DIGIT, runs[level].digit, 10)
        for state in range(3):
            if chances.possible(table, state, runs[0].tick - runs[level].tick):
                mass, of_price = chances.price_in_state(runs, 0, table, state, level)
                mass *= fondness * table[REGULAR, state]
                mass *= chances.rest_of_run(runs, 0, table, state, level)
                if state == SALE:
                    mass *= chances.lasts(runs, survival, 0, runs[0].end) * runs[0].sale_odds
                cells = (digit, *NO_CELLS, *NO_CELLS, *of_price)
                count += _describe(edges[count], state, level, 0, mass, cells)
    return count


@inner_kernel
def _extend(
    runs: np.ndarray,
    t: int,
    table: np.ndarray,
    survival: np.ndarray,
    lengths: np.ndarray,
    node: np.record,
    others: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Edges from one node into run t: by each move, at its own level or one of the `others`."""
    count, old = 0, runs[node.level].tick
    sizes = chances.size_row(runs, t, node.level)
    pull = chances.pull_of_old_prices(runs, t, table, sizes, old) if len(others) else 0.0
    for move in range(GOES_ON + (node.state == SALE)):
        state = SALE if move == GOES_ON else move
        began = node.began if move == GOES_ON else t if move == SALE else 0
        reached, of_state = chances.next_state(runs, t, table, survival, lengths, node, move)
        reached *= node.mass * (runs[t].sale_odds if state == SALE else 1.0)
        for k in range(len(others) + 1 if reached > 0 else 0):
            level = others[k] if k < len(others) else node.level
            twice = k < len(others) and level == node.level
            if twice or not chances.possible(table, state, runs[t].tick - runs[level].tick):
                continue
            if move == GOES_ON:
                mass, of_price = chances.price_in_same_sale(runs, t, table, runs[level].tick - old)
            else:
                mass, of_price = chances.price_in_state(runs, t, table, state, level)
            if mass > 0:
                chance, of_level = chances.next_level(runs, t, table, node, move, level, pull)
                mass *= reached * chance * chances.rest_of_run(runs, t, table, state, level)
                cells = of_state + of_level + of_price
                count += _describe(edges[count], state, level, began, mass, cells)
    return count


@inner_kernel
def _describe(
    edge: np.record, state: int, level: int, began: int, mass: float, cells: tuple[int, ...]
) -> bool:
    """Fill in an edge, and say whether it is worth keeping."""
    edge.source, edge.state, edge.level, edge.began, edge.mass = -1, state, level, began, mass
    for i in range(len(cells)):
        edge.cells[i] = cells[i]
    return mass > 0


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
def _gather(edges: np.ndarray, nodes: np.ndarray, first: int) -> int:
    """Make the nodes that these edges lead to, from `nodes[first]` on, and say where they end."""
    count = first
    for edge in edges:
        for target in range(first, count + 1):
            node = nodes[target]
            if target == count:
                node.state, node.level, node.began = edge.state, edge.level, edge.began
                node.mass = 0
                count += 1
            if node.level == edge.level and node.state == edge.state and node.began == edge.began:
                node.mass += edge.mass
                edge.target = target
                break
    return count


@kernel
def _with_room(items: np.ndarray, size: int) -> np.ndarray:
    if size <= len(items):
        return items
    larger = np.empty(2 * size, items.dtype)
    for i in range(len(items)):
        larger[i] = items[i]
    return larger
