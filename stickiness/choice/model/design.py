"""From a panel of trips to the arrays that the sampler reads.

A household's utility of a store is V = w′x. The vector w holds its coefficients on the covariates
and then its store effects. Demographics z shift w: by γ′z in every store effect, and by another
γ′z in the price coefficient.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.panel.trips import KNOWN, numbers, refuse
from stickiness.parameters import Parameters

MOST_CELLS = 20_000_000  # households × coefficients²: a chain holds several such arrays
SHARE_BLOCK = "share_"  # starts the names of the shares' own coefficients
MOST_LEVELS = 12  # of a trait given as text


class Rows(NamedTuple):
    """A panel in order. A month here is one household's period, whatever the calendar."""

    x: np.ndarray  # covariates × rows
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
        self.extra, demographics, self.left_out = roles(trips, options)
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
        # The names of γ's entries, and the directions in which traits move w: level and price.
        self.terms = (list(z) if counts else []) + [f"price × {name}" for name in z]
        level, price = np.arange(self.size) >= len(self.covariates), np.arange(self.size) == 0
        self.directions = np.array([level, price] if counts else [price], float)
        self._check_rank()
        # Priors are stated for logs and indicators. Other columns are measured in their own s.d.
        self.units = np.ones(self.size)
        self.units[covariates.columns.get_indexer(self.extra)] = 1 / covariates[self.extra].std()
        self.term_units = np.tile(1 / z.std().mask(binary, 1), 2 if counts else 1)

    def arrange(self, trips: pd.DataFrame) -> Rows:
        """The arrays of a checked panel of these households and stores, with these centres."""
        household = self.households.get_indexer(trips["household"])
        store = self.stores.get_indexer(trips["store"])
        refuse(pd.Series(household < 0), "The household was not fitted", "Drop those rows.")
        refuse(pd.Series(store < 0), "The store was not fitted", "Drop those rows.")
        starts = np.flatnonzero(~trips.duplicated(["household", "time"]))
        return Rows(
            x=np.array(self._covariates(trips).T, order="C"),
            store=store,
            trips=np.array(trips["trips"], np.int64),
            first_row=np.append(starts, len(trips)),
            first_month=np.searchsorted(household[starts], np.arange(len(self.households) + 1)),
        )

    def shift(self, gamma: np.ndarray) -> np.ndarray:
        """What the demographics add to each household's w."""
        return (self.directions.T @ gamma.reshape(len(self.directions), -1) @ self.z).T

    def with_base(self, w: np.ndarray) -> np.ndarray:
        """Each household's row of w, with a zero for the first store if that is the base."""
        has_all = w.shape[1] == len(self.covariates) + len(self.stores)
        return np.ascontiguousarray(w if has_all else np.insert(w, len(self.covariates), 0, axis=1))

    def groups(self, by_group: bool = True) -> pd.DataFrame:
        """Households × groups, one for a member: everyone, and then each side of each trait."""
        members = {"Everyone": np.ones(len(self.households), bool)}
        for name, values in self.traits.items() if by_group else []:
            sides = ("= 1", "= 0") if values.isin([0, 1]).all() else ("above mean", "below mean")
            members |= {f"{name} {sides[0]}": values > 0, f"{name} {sides[1]}": values <= 0}
        return pd.DataFrame(members, self.traits.index, dtype=float)

    def pooled(self, rows: Rows) -> np.ndarray:
        """The regressors if all households shared one w: covariates, stores, demographic terms."""
        z = self.traits.to_numpy()[rows.household]
        stores = rows.store[:, None] == self.stores.get_indexer(self.effects)
        return np.hstack([rows.x.T, stores, *([z] if self.counts else []), z * rows.x[:1].T])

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


def designs_for(trips: pd.DataFrame, options: Parameters, plain: bool = False) -> dict[str, Design]:
    """The shares' own block, if they have one, and then under "" the model itself."""
    apart = {SHARE_BLOCK: False} if options.likelihood == "separate" else {}
    blocks = apart | {"": options.likelihood != "choice"}
    return {block: Design(trips, options, counts, plain) for block, counts in blocks.items()}


def roles(trips: pd.DataFrame, options: Parameters) -> tuple[list[str], list[str], str]:
    """The covariates and traits that are named or safe, and a sentence on any columns left out.

    One that varies within a household may be an outcome, such as units bought, and a number may be
    a weight or a code. So unless they are named, only fixed indicators and short lists of words are
    used, as traits.
    """
    covariates = options.covariates or []
    named = [*covariates, *(options.demographics or [])]
    others = [x for x in trips if x not in KNOWN or (x == "regular_price" and x in named)]
    for name in named:
        if name not in others:
            raise unknown("column", name, others)
    fixed = trips.groupby("household")[others].nunique().max() <= 1
    rest = [name for name in others if name not in named and trips[name].nunique() > 1]
    demographics = options.demographics
    if demographics is None:
        demographics = [name for name in rest if fixed[name] and _is_plain_trait(trips[name])]
    for name in covariates + demographics:
        refuse(trips[name].isna(), f"{name} is missing", "Fill it in or drop the column.")
        if pd.api.types.is_numeric_dtype(trips[name]):
            numbers(trips, name)
        elif name in covariates or trips[name].nunique() > MOST_LEVELS:
            raise InputError(
                f"{name} is text, and not a household trait with at most {MOST_LEVELS} values. "
                "Code it as numbers, or leave it out."
            )
        if name in demographics and not fixed[name]:
            raise InputError(f"{name} changes within a household. List it under `covariates`.")
    chosen = {False: options.covariates is not None, True: options.demographics is not None}
    unused = [name for name in rest if name not in demographics and not chosen[fixed[name]]]
    left_out = (
        f"Columns not used: {', '.join(map(str, unused))}. Name one in `covariates` or "
        "`demographics` if it is a cause of trips, and no outcome, weight or code."
    )
    return covariates, demographics, left_out if unused else ""


def has_discounts(trips: pd.DataFrame, covariates: list[str]) -> bool:
    """Whether the gap from a regular price varies, and the user has not modelled it already."""
    if "regular_price" not in trips or {"regular_price", "discount"} & set(covariates):
        return False
    if (trips["price"] / trips["regular_price"]).std() < 1e-9:
        return False
    if trips.groupby("store")["regular_price"].nunique().max() == 1:
        raise InputError(
            "No store's regular_price ever changes, so it has no effect to estimate. Drop that "
            "column, to fit one coefficient to the price."
        )
    return True


def coded(traits: pd.DataFrame) -> pd.DataFrame:
    """Traits as numbers. Text becomes an indicator for each value but the commonest."""
    columns = {}
    for name, values in traits.items():
        if pd.api.types.is_numeric_dtype(values):
            columns[name] = values
        else:
            text = values.astype(str)
            levels = sorted(set(text) - {text.mode()[0]})
            columns |= {f"{name}: {level}": text == level for level in levels}
    return pd.DataFrame(columns, traits.index, dtype=float)


def _is_plain_trait(values: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(values):
        return bool(values.isin([0, 1]).all())
    return values.dtype.kind == "O" and values.notna().all() and values.nunique() <= MOST_LEVELS
