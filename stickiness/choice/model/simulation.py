"""A panel shaped like Burda, Harding and Hausman's Houston sample, whose truth is known."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, NonNegativeInt

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.design import Design
from stickiness.choice.model.draws import Model, dataset
from stickiness.choice.model.likelihood import draw_counts
from stickiness.choice.model.prediction import logit
from stickiness.choice.trips.geography import nearest_outlets
from stickiness.parameters import Parameters

# The weights of their basket's 15 categories, from bread to yoghurt.
BASKET = np.array([804, 405, 533, 960, 741, 450, 528, 323, 663, 1437, 339, 387, 1724, 326, 379])
# Everything below is ours. Each trait has its effect on utility and on the price coefficient.
TRAITS = {
    "single": (-0.6, -0.3),
    "children": (0.8, -0.4),
    "non_white": (0.2, 0.0),
    "hispanic": (0.5, 0.2),
    "unemployed": (0.6, -0.5),
    "college": (0.0, 0.3),
    "middle_age": (0.7, 0.2),
    "high_age": (1.2, 0.0),
    "middle_income": (0.4, 0.3),
    "high_income": (0.8, 0.6),
}
# Three kinds of shopper: their shares, and their means of price, distance and the product.
WEIGHTS = np.array([0.3, 0.4, 0.3])
MODES = np.array([[-7.0, -0.5, 0.3], [-4.5, -0.8, 0.0], [-2.0, -1.1, -0.3]])
WITHIN = np.array([0.35, 0.3, 0.25])
ON_DISCOUNT, DEEPEST = 7.0, 0.3  # the mean coefficient of a discount, and its largest log
HOUSTON = np.array([29.76, -95.37])

type Several = Annotated[int, Field(ge=2)]


@dataclass(repr=False, eq=False)
class Simulation(Model):
    """The `trips`, any `later` months, and the truth, which `summary` and others can read."""

    later: pd.DataFrame
    modes: np.ndarray  # of the price coefficient

    def __repr__(self) -> str:
        sizes = self.trips[["household", "time", "store"]].nunique()
        return "Simulated trips of {:,} households in {} months to {} stores".format(*sizes)


@checked
@cached
def simulate(
    households: Several = 650,
    months: Several = 24,
    stores: Several = 6,
    traits: Annotated[int, Field(ge=0, le=len(TRAITS))] = len(TRAITS),
    multimodal: bool = True,
    later_months: NonNegativeInt = 0,
    seed: p.Seed = 0,
    discounts: bool = False,
) -> Simulation:
    """Draw households, prices and trips from the joint model.

    Prices vary more than real baskets do, so that two years tell the kinds of shopper apart.
    Without `multimodal`, every household is of the middle kind, with a wider spread. With
    `discounts` the trips have a `regular_price`, and discounts have a coefficient of their own.
    """
    rng = np.random.default_rng(seed)
    trips = _market(households, months + later_months, stores, rng)
    trips = trips.join(_traits(households, rng).iloc[:, :traits], on="household")
    trips["household"] = (trips["household"] + 1).astype(str).str.zfill(len(str(households)))
    trips.attrs = {"unit": "month", "source": "simulated data"}
    if discounts:
        depth = np.tile(rng.uniform(0, DEEPEST, len(trips) // households), households)
        trips = trips.assign(regular_price=trips["price"], price=trips["price"] * np.exp(-depth))
    early = trips["time"].rank(method="dense") <= months
    design = Design(trips[early].assign(trips=1), Parameters.parse({}), True, plain=not discounts)

    modes, weights = (MODES, WEIGHTS) if multimodal else (MODES[1:2], np.ones(1))
    spread = WITHIN if multimodal else 2 * WITHIN
    if discounts:
        modes, spread = np.insert(modes, 3, ON_DISCOUNT, axis=1), np.append(spread, spread[0])
    beta = rng.normal(modes[rng.choice(len(modes), households, p=weights)], spread)
    theta_mean = np.linspace(5.5, 4, stores)
    theta_covariance = 0.5 * np.eye(stores) + 0.4
    theta = rng.multivariate_normal(theta_mean, theta_covariance, households, method="cholesky")
    gamma = np.array(list(TRAITS.values()))[:traits].T.ravel()

    rows = design.arrange(trips.assign(trips=0))
    log_shares, locations, _ = logit(design, rows, np.hstack([beta, theta]) + design.shift(gamma))
    counts = draw_counts(np.exp(log_shares), locations[rows.month], rng)
    design.rows = design.rows._replace(trips=counts[early])
    basket = rng.lognormal(3, 0.3, households).repeat(len(trips) // households)
    trips.insert(3, "trips", counts)
    trips.insert(6, "spending", (counts * basket * trips["price"]).round(2))
    population = {"gamma": gamma, "beta_mean": weights @ modes, "theta_mean": theta_mean}
    population["theta_covariance"] = theta_covariance
    groups = {"posterior": population, "households": {"beta": beta, "theta": theta}}
    truth = {name: dataset([{0: draw}], {"": design}) for name, draw in groups.items()}
    trips, later = (trips[part].reset_index(drop=True) for part in (early, ~early))
    return Simulation(xr.DataTree.from_dict(truth), trips, {"": design}, later, modes[:, 0])


def _market(households: int, months: int, stores: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each chain's basket price by month, and each household's distance to its nearest outlet."""
    names = [f"Chain {number:0{len(str(stores))}}" for number in range(1, stores + 1)]
    times = pd.date_range("2004-01-01", periods=months, freq="MS")
    keys = pd.MultiIndex.from_product([range(households), times, names])
    trips = keys.to_frame(index=False, name=["household", "time", "store"])

    chain_wide = np.linspace(-0.05, 0.05, stores) + rng.normal(0, 0.15, (months, stores))
    log_prices = chain_wide[..., None] + rng.normal(0, 0.2, (months, stores, len(BASKET)))
    trips["price"] = np.tile(np.exp(log_prices @ BASKET / BASKET.sum()).ravel(), households)

    def places(key: str, owners: np.ndarray) -> pd.DataFrame:
        latitude, longitude = rng.normal(HOUSTON, 0.12, (len(owners), 2)).T
        return pd.DataFrame({key: owners, "latitude": latitude, "longitude": longitude})

    homes = places("household", np.arange(households))
    outlets = places("store", np.repeat(names, 12))
    return trips.join(nearest_outlets(homes, outlets), on=["household", "store"])


def _traits(households: int, rng: np.random.Generator) -> pd.DataFrame:
    """Indicators. Those in one group exclude each other, and each has its share exactly."""
    columns = []
    for group in ([0.25, 0.3], [0.2], [0.15], [0.12], [0.5], [0.5, 0.25], [0.3, 0.45]):
        band = np.searchsorted(np.cumsum(group), (rng.permutation(households) + 0.5) / households)
        columns += [band == k for k in range(len(group))]
    return pd.DataFrame(dict(zip(TRAITS, columns, strict=True))).astype(int)
