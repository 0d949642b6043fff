"""What follows from a lattice: probabilities, expected counts, the best path and random ones."""

import numpy as np

from stickiness.regular.joint.chances import cell, count_rest_of_run
from stickiness.regular.joint.lattice import Lattice
from stickiness.regular.joint.runs import NEAR
from stickiness.regular.joint.table import AGAIN, SALE
from stickiness.threads import kernel

SWITCH = 1.0  # a change that is wrongly reported, or missed, is as bad as so many wrong weeks
NEGLIGIBLE = 1e-9  # an edge or node that is less likely is not counted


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
