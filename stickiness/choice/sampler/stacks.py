"""Linear algebra on a small matrix for each household.

Households are on the last axis, so that the inner loop runs across them.
"""

import numpy as np

from stickiness.choice.model.arithmetic import fast_kernel, span

CHUNK = 256  # households whose matrices stay in the cache together


def times(a: np.ndarray, b: np.ndarray, transpose: bool = False) -> np.ndarray:
    """A B, or A′B, where B is a matrix or a vector for each household."""
    a, b = np.ascontiguousarray(a), np.ascontiguousarray(b)
    return _times(a, b, transpose) if b.ndim == 3 else _times(a, b[:, None], transpose)[:, 0]


@fast_kernel
def inverse_root(precision: np.ndarray) -> np.ndarray:
    """The upper triangular U with U U′ = P⁻¹."""
    size, _, count = precision.shape
    work = np.zeros((2 * size, size, count))
    for r in range(size):
        work[size + r, r] = 1
        for c in range(r + 1):
            for i in range(count):
                work[r, c, i] = precision[r, c, i]
    factorise(work)
    return work[size:]


def solve(root: np.ndarray, b: np.ndarray) -> np.ndarray:
    """P⁻¹B, given P's `inverse_root`."""
    return times(root, times(root, b, transpose=True))


def joint_root(
    features: np.ndarray, axes: np.ndarray, information: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """The `inverse_root`, as a stack of one, of the curvature in parameters that all share.

    Parameter p moves household i along axes[p] by features[p, i], and has precision prior[p].
    """
    curvature = _curvature(features, axes, np.ascontiguousarray(information)) + np.diag(prior)
    return np.linalg.inv(np.linalg.cholesky(curvature)).T[:, :, None].copy()


def with_normal(
    w: np.ndarray, value: np.ndarray, slope: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A log density's `value` and `slope` at w, with -(w - m)′S(w - m) / 2 added."""
    pull = times(precisions, w - means)
    return value - np.sum(pull * (w - means), axis=0) / 2, slope - pull


@fast_kernel
def factorise(work: np.ndarray) -> None:
    """Cholesky's method in place: P = L L′ becomes L, and rows B below it become B L′⁻¹.

    The diagonal of L is kept as its reciprocal.
    """
    rows, columns, count = work.shape
    for start in range(0, count, CHUNK):
        stop = min(start + CHUNK, count)
        for c in range(columns):
            for r in range(c, rows):
                for k in range(c):
                    for i in span(start, stop):
                        work[r, c, i] -= work[r, k, i] * work[c, k, i]
                if r == c:
                    for i in span(start, stop):
                        work[c, c, i] = 1 / np.sqrt(work[c, c, i])
                else:
                    for i in span(start, stop):
                        work[r, c, i] *= work[c, c, i]


@fast_kernel
def _times(a: np.ndarray, b: np.ndarray, transpose: bool) -> np.ndarray:
    inner, columns, count = b.shape
    product = np.zeros((a.shape[1] if transpose else a.shape[0], columns, count))
    for start in range(0, count, CHUNK):
        for r, k, c in np.ndindex(len(product), inner, columns):
            row, column = (k, r) if transpose else (r, k)
            for i in span(start, min(start + CHUNK, count)):
                product[r, c, i] += a[row, column, i] * b[k, c, i]
    return product


@fast_kernel
def _curvature(features: np.ndarray, axes: np.ndarray, information: np.ndarray) -> np.ndarray:
    curvature = np.empty((len(axes), len(axes)))
    for p in range(len(axes)):
        for q in range(p + 1):
            total, row, column = 0.0, axes[p], axes[q]
            for i in range(features.shape[1]):
                total += features[p, i] * features[q, i] * information[row, column, i]
            curvature[p, q] = curvature[q, p] = total
    return curvature
