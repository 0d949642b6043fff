"""Run chains side by side until they converge, and gather their draws."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numba
import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from stickiness.choice.model.design import SHARE_BLOCK, Design
from stickiness.choice.model.draws import QUANTILES, RANKS, Draws, dataset, has_converged
from stickiness.choice.model.prediction import logit
from stickiness.choice.sampler.chain import Chain
from stickiness.parameters import Parameters

BATCH = 20  # sweeps between reports of progress, and chances to interrupt
THREADED_ROWS = 30_000  # on fewer, a sweep is mostly Python, and threads only hinder each other
LESSONS = 6  # times that the warm-up measures each household's information


def sample(
    designs: dict[str, Design], tastes: str, options: Parameters, progress: bool
) -> xr.DataTree:
    """Draws of the population in `posterior`, and evenly thinned ones in `households`."""
    generators = np.random.default_rng(options.seed).spawn(options.chains)
    runs = [run(designs, tastes, options, rng) for rng in generators]
    bar = tqdm(desc="Sampling", unit=" sweeps", disable=not progress, leave=False, delay=1)
    threads = numba.get_num_threads() if len(designs[""].rows.trips) >= THREADED_ROWS else 1
    with bar, threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        done, draws = 0, min(options.draws, options.max_draws)
        while True:
            bar.total = options.warmup + draws
            while step := min(BATCH, bar.total - done):
                ends = list(pool.map(next, [islice(each, step - 1, None) for each in runs]))
                done += step
                bar.update(step)
            posterior = dataset([population for population, _ in ends], designs)
            if draws == options.max_draws or has_converged(posterior):
                break
            draws = min(draws + max(draws // 10, BATCH), options.max_draws)
    households = dataset([own for _, own in ends], designs)
    return xr.DataTree.from_dict({"posterior": posterior, "households": households})


def run(
    designs: dict[str, Design], tastes: str, options: Parameters, rng: np.random.Generator
) -> Iterator[tuple[Draws, Draws]]:
    """After each sweep, a chain's draws so far: of the population, and of the households."""
    chains = {block: Chain(design, tastes, options, rng) for block, design in designs.items()}
    population: Draws = {}
    households: Draws = {}
    stride = 1
    for number in count(-options.warmup):
        for block, chain in chains.items():
            if not block and SHARE_BLOCK in chains:  # the shares have a chain of their own
                shares = logit(chain.design, chain.design.rows, chains[SHARE_BLOCK].point.w.T)
                chain.likelihood.given = np.exp(shares.log_shares)
                chain.point = chain.likelihood(chain.point.w)
            if number < 0:
                chain.learn(*divmod(number + options.warmup + 1, options.warmup // (LESSONS + 1)))
            chain.sweep(adapt=number < 0)
        if number >= 0:
            draw = {b + name: x for b in chains for name, x in _values(chains[b]).items()}
            own = {name: draw.pop(name) for name in list(draw) if name.endswith(("beta", "theta"))}
            population[number], households[number] = draw, own
            if number // stride >= options.household_draws:
                stride *= 2
            households = {kept: x for kept, x in households.items() if kept % stride == 0}
        yield population, households


def _values(chain: Chain) -> dict[str, np.ndarray]:
    """The chain's present values of every variable."""
    design, classes, own = chain.design, chain.classes, chain.own
    mean, covariance = np.empty(design.size), np.zeros((design.size, design.size))
    for places, mixture in chain.blocks:
        mean[places] = mixture.population_mean(chain.rng)
        covariance[places[:, None], places] = mixture.covariance
    width, places = len(design.covariates), (QUANTILES * len(design.households)).astype(int)
    draw = {
        "gamma": chain.gamma,
        "beta_mean": mean[:width],
        "beta_quantiles": np.sort(own[:width])[:, places],
        "theta_mean": mean[width:],
        "theta_covariance": covariance[width:, width:],
        "beta": own[:width].T,
        "theta": own[width:].T,
    }
    if classes.alpha:
        draw["alpha"], draw["classes"] = np.array(classes.alpha), np.array(len(classes.means))
        draw["class_sizes"] = np.sort(np.bincount(classes.labels, minlength=RANKS))[::-1][:RANKS]
    return draw
