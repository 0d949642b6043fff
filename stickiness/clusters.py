"""Which series move together, and which are alike in how sticky they are."""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import index_series, require
from stickiness.results import Labels, Result, described

MEANS: Labels = {
    "within": ("Within", ".2f"),
    "between": ("Between", ".2f"),
    "within_later": ("Within, second half", ".2f"),
    "between_later": ("Between, second half", ".2f"),
}
FEWEST_SHARED = 4  # times that two series must share to have a correlation
MOST_SERIES = 10_000  # whose correlations take 800 MB
BLOCK = 200  # series at a time, so that the work on their pairs stays in the cache


@dataclass(frozen=True)
class Comovement:
    """Correlations among the series that vary, and the groups that might explain them."""

    correlation: np.ndarray = field(repr=False)
    groups: pd.DataFrame = field(repr=False)  # each series' category, product and component
    variance_shares: np.ndarray = field(repr=False)
    n_components: int
    cohesion: Result  # one row a grouping: mean correlation within and between its groups

    @property
    def pairs(self) -> np.ndarray:
        """Each pair's correlation, once."""
        pairs = self.correlation[np.tri(len(self.correlation), k=-1, dtype=bool)]
        return pairs[np.isfinite(pairs)]


@checked
@cached
def comovement(
    panel: pd.DataFrame, column: str = "price", variance_share: p.VarianceShare = 0.95
) -> Comovement:
    """Correlate the series' `price`, `cost` or `markup`, and group them (Hua 2017, §5.5.1).

    A series joins the principal component nearest to it. Groups found that way are bound to look
    tight on the times that made them, so `cohesion` also finds them on the first half of the
    calendar and measures them on the second.
    """
    if column == "markup":
        require(panel, "cost")
        panel = panel.assign(markup=panel["price"] / panel["cost"].where(panel["cost"] > 0))
    index = index_series(panel)
    if len(index) > MOST_SERIES:
        raise InputError(f"The limit is {MOST_SERIES:,} series. Use st.facts.draw_series.")
    wide = index.matrix(column)
    varies = np.isfinite(z_scores(wide)).sum(axis=1) >= FEWEST_SHARED
    wide, correlation = wide[varies], correlations(wide[varies])
    if np.isfinite(correlation).sum() == np.isfinite(correlation.diagonal()).sum():
        raise NotEnoughData(f"No two series have a {column} that varies over the same times.")
    first_rows = index.rows.take(index.offsets[:-1][varies])
    named = [name for name in ("category", "product") if name in first_rows]
    groups = first_rows[[name for name in named if 1 < first_rows[name].nunique() < len(wide)]]
    nearest, shares, n_components = nearest_component(wide, variance_share)
    groups = groups.astype("str").fillna("unknown").reset_index(drop=True).assign(component=nearest)

    half = wide.shape[1] // 2
    early = groups.assign(component=nearest_component(wide[:, :half], variance_share)[0])
    late = correlations(wide[:, half:])
    means = {x: _cohesion(correlation, groups[x]) + _cohesion(late, early[x]) for x in groups}
    cohesion = pd.DataFrame(means, list(MEANS)).T.rename_axis("grouping")
    cohesion.insert(0, "groups", groups.nunique())
    title = "Mean correlation within and between groups."
    table = described(cohesion, panel, title, {**MEANS, "grouping": "Grouped by"})
    return Comovement(correlation, groups, shares, n_components, table)


def correlations(wide: np.ndarray) -> np.ndarray:
    """Pearson's correlation of each pair of rows, over the times that both were seen."""
    scores = z_scores(wide)
    seen, z = np.isfinite(scores).astype(float), np.nan_to_num(scores)
    squares, found = z**2, np.empty((len(z), len(z)))
    blocks = [slice(start, start + BLOCK) for start in range(0, len(z), BLOCK)]
    for a, b in combinations_with_replacement(blocks, 2):
        shared = seen[a] @ seen[b].T
        shared[shared < FEWEST_SHARED] = np.nan
        mean_a, mean_b = z[a] @ seen[b].T / shared, seen[a] @ z[b].T / shared
        variance_a = squares[a] @ seen[b].T / shared - mean_a**2
        variance_b = seen[a] @ squares[b].T / shared - mean_b**2
        both = np.where(np.minimum(variance_a, variance_b) < 1e-10, np.nan, variance_a * variance_b)
        found[a, b] = ((z[a] @ z[b].T / shared - mean_a * mean_b) / np.sqrt(both)).clip(-1, 1)
        found[b, a] = found[a, b].T
    return found


@checked
def nearest_component(
    wide: np.ndarray | pd.DataFrame, variance_share: p.VarianceShare = 0.95
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each row's nearest component (from 1), all variance shares, and the number of components.

    A component is a time path of unit length, so the nearest has the largest inner product.
    """
    if wide.ndim != 2:
        raise InputError("Give a matrix, with a row a series and a column a time.")
    full = fill_gaps(z_scores(np.asarray(wide, float)))
    if not full.any():
        return np.ones(len(wide), int), np.ones(1), 1
    loadings, shares = principal_components(full, variance_share)
    kept = loadings.shape[1]
    return (loadings * np.sqrt(shares[:kept])).argmax(axis=1) + 1, shares, kept


@checked
def stickiness_clusters(series: pd.DataFrame) -> pd.DataFrame:
    """The `series` table with a `cluster`: "stickier" or "looser", by its entropy norm.

    The thesis reads its threshold off a plot (§5.5.2). Ours leaves the least variance within the
    two groups, which is exact 2-means in one dimension.
    """
    if "entropy_norm" not in series:
        raise InputError("Give the series of an analysis, as in st.analyze(panel).series.")
    norms = np.sort(series["entropy_norm"].to_numpy(float))
    if norms[-1] - norms[0] < 1e-9:
        raise NotEnoughData("The series all have the same entropy norm, so they form no clusters.")
    below = np.arange(1, len(norms))
    between = np.cumsum(norms - norms.mean())[:-1] ** 2 / (below * (len(norms) - below))
    looser = series["entropy_norm"] > norms[between.argmax()]
    return series.assign(cluster=np.where(looser, "looser", "stickier"))


@checked
def typical_members(clustered: pd.DataFrame) -> pd.DataFrame:
    """For each cluster, the series nearest to its median entropy norm."""
    if "cluster" not in clustered:
        clustered = stickiness_clusters(clustered)
    norms = clustered.groupby("cluster")["entropy_norm"]
    distance = (clustered["entropy_norm"] - norms.transform("median")).abs()
    nearest = distance.groupby(clustered["cluster"]).idxmin()
    return clustered.loc[nearest].sort_values("entropy_norm")


def _cohesion(correlation: np.ndarray, group: pd.Series) -> tuple[float, float]:
    """The mean correlation of pairs in the same group, and in different groups."""
    codes = pd.factorize(group)[0]
    pairs = np.tri(len(codes), k=-1, dtype=bool) & np.isfinite(correlation)
    same = codes[:, None] == codes
    within, between = (pd.Series(correlation[pairs & side]).mean() for side in (same, ~same))
    return within, between


def z_scores(wide: np.ndarray, train: int | None = None) -> np.ndarray:
    """Each row less its mean, over its standard deviation, both from the first `train` columns.

    A row that does not vary there has no z-scores, and comes back as NaN.
    """
    known = np.ma.masked_invalid(wide[:, :train])
    mean = known.mean(axis=1, keepdims=True).filled(np.nan)
    spread = known.std(axis=1, keepdims=True).filled(np.nan)
    return (wide - mean) / np.where(spread > 1e-9 * np.abs(mean), spread, np.nan)


def fill_gaps(scores: np.ndarray) -> np.ndarray:
    """Carry each row's last value forward. Before its first value it sits at its mean, zero."""
    last = np.maximum.accumulate(np.isfinite(scores) * np.arange(scores.shape[1]), axis=1)
    return np.nan_to_num(np.take_along_axis(scores, last, axis=1))


def principal_components(full: np.ndarray, variance_share: float) -> tuple[np.ndarray, np.ndarray]:
    """The fewest components that hold `variance_share` of a standardised series × time matrix.

    Returns their loadings (series × components, orthonormal) and every component's variance share.
    A component's sign is free, so we choose the one that gives its loadings a positive skew.
    """
    loadings, singular, _ = np.linalg.svd(full, full_matrices=False)
    shares = singular**2 / np.sum(singular**2)
    loadings = loadings[:, : np.searchsorted(shares.cumsum(), variance_share - 1e-12) + 1]
    return loadings * np.where((loadings**3).sum(axis=0) < 0, -1, 1), shares
