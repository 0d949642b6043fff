"""From a panel of trips to the arrays that the sampler reads.

A household's utility of a store is V = w′x. The vector w holds its coefficients on the covariates
and then its store effects. Demographics z shift w: by γ′z in every store effect, and by another
γ′z in the price coefficient.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.choice.model.terms import coded, has_discounts, roles
from stickiness.errors import InputError, unknown
from stickiness.panel.trips import period_of, refuse
from stickiness.parameters import Parameters

MOST_CELLS = 20_000_000  # households × coefficients²: a chain holds several such arrays


class Rows(NamedTuple):
    """A panel in order. A month here is one household's period, whatever the calendar."""

    x: np.ndarray  # rows × covariates
    store: np.ndarray
    trips: np.ndarray
    first_row: np.ndarray  # of each month, and one past the last
    first_month: np.ndarray  # of each household, and one past the last

    @property
    def month(self) -> np.ndarray:
        """The month of each row."""
        return np.repeat(np.arange(len(self.first_row) - 1), np.diff(self.first_row))

    @property
    def owner(self) -> np.ndarray:
        """The household of each month."""
        return np.repeat(np.arange(len(self.first_month) - 1), np.diff(self.first_month))

    @property
    def household(self) -> np.ndarray:
        """The household of each row."""
        return self.owner[self.month]


class Design:
    """The names, centres and scales of a model's terms, fixed by the panel it is fitted to.

    `counts` is false for the choice-only model, whose first store is the base, with effect zero,
    and whose demographics act through price alone. Unless the design is to be `plain`:

    - If the trips have a regular price, it takes the place of the price, and the discount
      log(regular price / price) gets a coefficient of its own.
    - If prices differ more between stores than within them, each is taken relative to its store's
      usual one. Otherwise loyalty to the dearest store could pass for a love of high prices.
    """

    def __init__(
        self, trips: pd.DataFrame, options: Parameters, counts: bool, plain: bool = False
    ) -> None:
        self.counts = counts
        self.households = pd.Index(trips["household"].unique())
        self.stores = pd.Index(sorted(trips["store"].unique()))
        self.period = period_of(trips)
        self.extra, demographics, self.unused = roles(trips, options)
        self.discounts = not plain and has_discounts(trips, self.extra)
        levels = self._levels(trips)
        self.centres = levels.mean()
        by_store = (levels["price"] - self.centres["price"]).groupby(trips["store"])
        between = by_store.transform("mean").var() > levels["price"].var() / 2
        self.usual = by_store.mean() if between and not plain else None
        self.plain = not self.discounts and self.usual is None
        covariates = self._covariates(trips)
        self.covariates = list(covariates)
        self.effects = list(self.stores if counts else self.stores[1:])
        self.size = len(self.covariates) + len(self.effects)
        if len(self.households) * self.size**2 > MOST_CELLS:
            raise InputError(
                f"{len(self.households):,} households and {len(self.stores):,} stores are too many "
                "together. Merge the small stores into one, or sample the households."
            )
        self.flexible = self._flexible(options.flexible)
        self.rows = self.arrange(trips)

        z = coded(trips.groupby("household", sort=False)[demographics].first())
        binary = z.isin([0, 1]).all()
        self.demographics = list(z)
        self.traits = z - z.mean().mask(binary, 0)
        self.z = np.array(self.traits.T, float, order="C")
        self.terms, self.directions = self._shifts()
        self._check_rank()
        # Priors are stated for logs and indicators. Other columns are measured in their own s.d.
        self.units = np.ones(self.size)
        self.units[covariates.columns.get_indexer(self.extra)] = 1 / covariates[self.extra].std()
        self.term_units = np.tile(1 / z.std().mask(binary, 1), 2 if counts else 1)

    @property
    def left_out(self) -> str:
        """A sentence on the columns that were not used, if there are any."""
        if not self.unused:
            return ""
        return (
            f"Columns not used: {', '.join(map(str, self.unused))}. Name one in `covariates` or "
            "`demographics` if it is a cause of trips, and no outcome, weight or code."
        )

    def arrange(self, trips: pd.DataFrame) -> Rows:
        """The arrays of a checked panel of these households and stores, with these centres."""
        household = self.households.get_indexer(trips["household"])
        store = self.stores.get_indexer(trips["store"])
        refuse(pd.Series(household < 0), "The household was not fitted", "Drop those rows.")
        refuse(pd.Series(store < 0), "The store was not fitted", "Drop those rows.")
        starts = np.flatnonzero(~trips.duplicated(["household", "time"]))
        return Rows(
            x=np.array(self._covariates(trips), order="C"),
            store=store,
            trips=np.array(trips["trips"], np.int64),
            first_row=np.append(starts, len(trips)),
            first_month=np.searchsorted(household[starts], np.arange(len(self.households) + 1)),
        )

    def shift(self, gamma: np.ndarray) -> np.ndarray:
        """What the demographics add to each household's w."""
        return (self.directions.T @ gamma.reshape(len(self.directions), -1) @ self.z).T

    def pooled(self, rows: Rows) -> np.ndarray:
        """The regressors if all households shared one w: covariates, stores, demographic terms."""
        z = self.traits.to_numpy()[rows.household]
        stores = rows.store[:, None] == self.stores.get_indexer(self.effects)
        return np.hstack([rows.x, stores, *([z] if self.counts else []), z * rows.x[:, :1]])

    def _levels(self, trips: pd.DataFrame) -> pd.DataFrame:
        logs = trips.filter(["price", "distance"]).apply(np.log)
        if self.discounts:
            regular = np.log(trips["regular_price"])
            logs = logs.assign(price=regular, discount=regular - logs["price"])
        return pd.concat([logs, trips[self.extra].astype(float)], axis=1)

    def _covariates(self, trips: pd.DataFrame) -> pd.DataFrame:
        columns = {"discount": "regular_price"} if self.discounts else {}
        for name in self.centres.rename(columns).index.difference(trips.columns):
            raise InputError(f"The trips have no column {name!r}, which the fit used.")
        x = self._levels(trips)[self.centres.index] - self.centres
        if self.usual is not None:
            x["price"] -= trips["store"].map(self.usual)
        if "distance" in x:
            x.insert(2, "price × distance", x["price"] * x["distance"])
        return x

    def _flexible(self, names: list[str]) -> np.ndarray:
        """Which of w's entries follow the flexible law."""
        for name in names:
            if name not in (known := [*self.covariates, "stores", "all"]):
                raise unknown("coefficient", name, known)
        kinds = self.covariates + ["stores"] * len(self.effects)
        return np.isin(kinds, names or self.covariates) | ("all" in names)

    def _shifts(self) -> tuple[list[str], np.ndarray]:
        """The names of γ's entries, and the directions in which traits move w: level and price."""
        place = np.arange(self.size)
        directions = np.array([place >= len(self.covariates), place == 0], float)
        names = [f"price × {name}" for name in self.demographics]
        return (self.demographics + names, directions) if self.counts else (names, directions[1:])

    def _check_rank(self) -> None:
        x, rows = self.pooled(self.rows), self.rows
        if not self.counts:  # only differences between a month's stores matter
            x -= x[rows.first_row[rows.month]]
        names = np.array(self.covariates + ["the store effects"] * len(self.effects) + self.terms)
        order = np.argsort(names != "the store effects", kind="stable")
        gram, names = (x.T @ x)[np.ix_(order, order)], names[order]
        sizes = np.sqrt(np.diag(gram))
        for k, name in enumerate(names):
            if sizes[k] < 1e-9:
                raise InputError(f"{name} does not vary, so it has no effect to estimate.")
            cosines = gram[: k + 1, : k + 1] / np.outer(sizes[: k + 1], sizes[: k + 1])
            weights = np.linalg.solve(cosines[:k, :k], cosines[:k, k])
            if weights @ cosines[:k, k] > 1 - 1e-9:
                others = ", ".join(dict.fromkeys(names[:k][np.abs(weights) > 1e-4]))
                raise InputError(
                    f"{name} is collinear with {others}, so their effects cannot be told apart. "
                    "Drop a column, or choose them with `demographics` and `covariates`."
                )
