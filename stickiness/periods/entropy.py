"""How predictable each period's labels are, in bits (Hua 2017, §4.4.1).

Labels run from 0, which is not modal. The rates take the two arrays of `count_labels`.
"""

import numpy as np
from scipy.special import entr

from stickiness.threads import kernel


@kernel
def count_labels(
    labels: np.ndarray, visit: np.ndarray, edges: np.ndarray, states: int
) -> tuple[np.ndarray, np.ndarray]:
    """In each period, how often each label is `seen`, and its `moves` to each. None spans a gap."""
    seen, moves = np.zeros((len(edges) - 1, states)), np.zeros((len(edges) - 1, states, states))
    for period in range(len(seen)):
        for t in range(edges[period], edges[period + 1]):
            seen[period, labels[t]] += 1
            if t > edges[period] and visit[t] - visit[t - 1] == 1:
                moves[period, labels[t - 1], labels[t]] += 1
    return seen, moves


def observed_rates(seen: np.ndarray, moves: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    """The default: Σ_j μ_j H(P_j) + (share of prices not modal) × (their entropy, `scatter`).

    μ_j is the share of transitions that leave state j, which always exists. The second term treats
    each price that is not modal as a fresh draw, so that noise does not pass for one steady state.
    A period with no transitions takes the entropy of its labels for the first term.
    """
    exits = moves.sum(axis=2)
    bits = np.where(exits.any(axis=1), np.vecdot(_shares(exits), _entropy(moves)), _entropy(seen))
    return bits + _shares(seen)[:, 0] * scatter


def stationary_rates(seen: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Equation 4.13: Σ_j μ_j H(P_j).

    μ is the long-run law of the chain started from the labels' frequencies, which exists even if
    the chain is reducible. A state never seen to be left has no entropy, and restarts the chain.
    """
    start = _shares(seen)[:, None]
    chain = np.where(moves.any(axis=2, keepdims=True), _shares(moves), start)
    lazy = (chain + np.eye(seen.shape[1])) / 2  # the same long run, but never periodic
    return np.vecdot((start @ np.linalg.matrix_power(lazy, 2**24))[:, 0], _entropy(moves))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True).clip(1)


def _entropy(counts: np.ndarray) -> np.ndarray:
    return entr(_shares(counts)).sum(axis=-1) / np.log(2)
