"""Run chains side by side until they converge, and gather their draws."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from stickiness.choice.model.design import Design
from stickiness.choice.model.likelihood import Likelihood
from stickiness.choice.model.shares import shares
from stickiness.choice.model.state import SHARE_BLOCK
from stickiness.choice.sampler.chain import Chain
from stickiness.choice.sampler.convergence import has_converged
from stickiness.parameters import Parameters

BATCH = 20  # sweeps between reports of progress, and chances to interrupt
THREADED_ROWS = 30_000  # on fewer, a sweep is mostly Python, and threads only hinder each other
LESSONS = 6  # times that the warm-up measures each household's information
SETTLED = 4  # lessons, before which no class is merged away
RANKS = 20  # the largest classes, whose sizes are kept
QUANTILES = np.arange(5, 100, 10) / 100  # of β over households, which trace its density

Draw = dict[str, np.ndarray]
DIMENSIONS = {
    "gamma": ["term"],
    "beta_mean": ["covariate"],
    "beta_quantiles": ["covariate", "quantile"],
    "theta_mean": ["store"],
    "theta_covariance": ["store", "other_store"],
    "alpha": [],
    "classes": [],
    "class_sizes": ["rank"],
    "beta": ["household", "covariate"],
    "theta": ["household", "store"],
}


def sample(
    designs: dict[str, Design], tastes: str, options: Parameters, progress: bool
) -> xr.DataTree:
    """Draws of the population in `posterior`, and evenly thinned ones in `households`."""
    likelihoods = {block: Likelihood(each.rows, each.counts) for block, each in designs.items()}
    generators = np.random.default_rng(options.seed).spawn(options.chains)
    bar = tqdm(desc="Sampling", unit=" sweeps", disable=not progress, leave=False, delay=1)
    threads = numba.get_num_threads() if len(designs[""].rows.trips) >= THREADED_ROWS else 1
    with bar, threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        runs = list(
            pool.map(lambda rng: Run(designs, likelihoods, tastes, options, rng), generators)
        )
        done, draws = 0, min(options.draws, options.max_draws)
        while True:
            bar.total = options.warmup + draws
            while step := min(BATCH, bar.total - done):
                list(pool.map(Run.advance, runs, [step] * len(runs)))
                done += step
                bar.update(step)
            posterior = _dataset([run.population for run in runs], designs)
            if draws == options.max_draws or has_converged(posterior):
                break
            draws = min(draws + max(draws // 10, BATCH), options.max_draws)
    households = _dataset([run.households for run in runs], designs)
    return xr.DataTree.from_dict({"posterior": posterior, "households": households})


class Run:
    """One chain, with the shares' chain if they are drawn apart, and the draws so far."""

    def __init__(
        self,
        designs: dict[str, Design],
        likelihoods: dict[str, Likelihood],
        tastes: str,
        options: Parameters,
        rng: np.random.Generator,
    ) -> None:
        self.chains = {
            block: Chain(design, likelihoods[block], tastes, options, rng)
            for block, design in designs.items()
        }
        self.options, self.draw, self.stride = options, -options.warmup, 1
        self.population: dict[int, Draw] = {}
        self.households: dict[int, Draw] = {}

    def advance(self, sweeps: int) -> None:
        for _ in range(sweeps):
            for block, chain in self.chains.items():
                if not block and SHARE_BLOCK in self.chains:
                    self._pass_shares(self.chains[SHARE_BLOCK], chain)
                if self.draw < 0:
                    self._teach(chain)
                chain.sweep(adapt=self.draw < 0)
            if self.draw >= 0:
                self._record()
            self.draw += 1

    def _teach(self, chain: Chain) -> None:
        warmup = self.options.warmup
        lesson, since = divmod(self.draw + warmup + 1, warmup // (LESSONS + 1))
        if not since:
            chain.learn_information(1 / lesson)
        # Until γ has settled, it blurs the modes. Classes lost then would be slow to come back.
        chain.reshaping = lesson >= SETTLED or len(chain.classes.base.spread) == 1

    @staticmethod
    def _pass_shares(choices: Chain, counts: Chain) -> None:
        log_shares = shares(choices.design.rows, choices.point.w.T, counts=False)[0]
        counts.likelihood = counts.likelihood.given(log_shares)
        counts.point = counts.likelihood(counts.point.w)

    def _record(self) -> None:
        for store, read in (self.population, population), (self.households, households):
            store[self.draw] = {
                block + name: value
                for block, chain in self.chains.items()
                for name, value in read(chain).items()
            }
        self.households = {n: kept for n, kept in self.households.items() if n % self.stride == 0}
        if len(self.households) > self.options.household_draws:
            self.stride *= 2
            self.households = dict(list(self.households.items())[::2])


def population(chain: Chain) -> Draw:
    """The chain's present values of everything that describes the population."""
    design, classes = chain.design, chain.classes
    mean, covariance = np.empty(design.size), np.zeros((design.size, design.size))
    for places, mixture in chain.blocks:
        mean[places] = mixture.population_mean(chain.rng)
        covariance[places[:, None], places] = mixture.covariance
    width, places = len(design.covariates), (QUANTILES * len(design.households)).astype(int)
    draw = {
        "gamma": chain.gamma,
        "beta_mean": mean[:width],
        "beta_quantiles": np.sort(chain.own[:width])[:, places],
        "theta_mean": mean[width:],
        "theta_covariance": covariance[width:, width:],
    }
    if classes.alpha:
        draw["alpha"], draw["classes"] = np.array(classes.alpha), np.array(len(classes.means))
        draw["class_sizes"] = classes.largest(RANKS)
    return draw


def households(chain: Chain) -> Draw:
    own, width = chain.own.T, len(chain.design.covariates)
    return {"beta": own[:, :width], "theta": own[:, width:]}


def _dataset(chains: list[dict[int, Draw]], designs: dict[str, Design]) -> xr.Dataset:
    """The draws as ArviZ lays them out: chain, draw, and then each variable's own dimensions."""
    variables, coords = {}, {"chain": np.arange(len(chains)), "draw": np.array(list(chains[0]))}
    for name in chains[0][0]:
        block = SHARE_BLOCK if name.startswith(SHARE_BLOCK) else ""
        design, own = designs[block], DIMENSIONS[name.removeprefix(block)]
        labels: dict[str, Any] = {
            "term": design.terms,
            "covariate": design.covariates,
            "store": design.effects,
            "other_store": design.effects,
            "household": design.households,
            "quantile": QUANTILES,
            "rank": range(1, RANKS + 1),
        }
        values = np.array([[draw[name] for draw in chain.values()] for chain in chains])
        if values.size:
            variables[name] = ["chain", "draw", *(block + dim for dim in own)], values
            coords |= {block + dim: np.array(list(labels[dim])) for dim in own}
    return xr.Dataset(variables, coords)
