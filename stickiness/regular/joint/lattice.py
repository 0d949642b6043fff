"""The forward pass: every credible reading of one stretch of runs, as a graph.

A node is a reading of one run: its state, its regular price and, in a sale, when that began. An
edge joins readings of neighbouring runs. Edges too unlikely to matter are dropped as they appear.
"""

from typing import NamedTuple

import numpy as np

from stickiness.regular.joint.edges import CHANGE, EDGE, Model, onward, opening
from stickiness.regular.joint.table import FLAGGED
from stickiness.threads import inner_kernel, kernel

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
