"""The store-choice sampler against bayesm::rhierMnlDP, and as the panel grows.

Both samplers fit the choice-only model, with every coefficient flexible. Each trip has prices of
its own, so ours gains nothing from adding up a month's trips. Each discards its first quarter of
sweeps, whose time counts. bayesm runs one chain on one thread. We run two chains: on two cores
they are scored together, and on one core each is scored alone, as bayesm's is. The time of bayesm's
10,000 sweeps is scaled from 4,000. Then both fit the margarine purchases. It takes about five
minutes, and needs Rscript with bayesm on the PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numba
import numpy as np
import pandas as pd
from _table import Table
from threadpoolctl import threadpool_limits

from stickiness import choice
from stickiness.choice.model.draws import diagnose
from stickiness.choice.sampler.sampling import run
from stickiness.parameters import Parameters

HOUSEHOLDS, TRIPS, STORES, SWEEPS = 650, 100, 6, 4000
PLAIN = {"demographics": [], "progress": False}


def single_trips():
    """Logit choices by households with two modes in the price coefficient."""
    rng = np.random.default_rng(0)
    slopes = rng.normal(rng.choice([-5, -2], HOUSEHOLDS), 0.5)[:, None, None]
    effects = rng.normal(np.linspace(0.5, -0.5, STORES), 0.7, (HOUSEHOLDS, 1, STORES))
    log_prices = rng.normal(0, 0.2, (HOUSEHOLDS, TRIPS, STORES))
    utility = slopes * log_prices + effects + rng.gumbel(size=log_prices.shape)
    chosen = utility == utility.max(axis=2, keepdims=True)
    keys = [range(1000, 1000 + HOUSEHOLDS), range(TRIPS), range(1, STORES + 1)]
    trips = pd.MultiIndex.from_product(keys, names=["household", "time", "store"]).to_frame(False)
    return trips.assign(trips=1 * chosen.ravel(), price=np.exp(log_prices.ravel()))


def bayesm(trips, sweeps=SWEEPS, keep=1, tastes="flexible"):
    """Draws of chain × draw × household × coefficient, and the seconds they took."""
    numbers = {key: trips[key].factorize(sort=True)[0] + 1 for key in ("household", "store")}
    with TemporaryDirectory() as folder:
        trips.assign(**numbers).to_csv(panel := Path(folder, "trips.csv"), index=False)
        script, out = Path(__file__).with_name("choice_bayesm.R"), Path(folder, "draws")
        command = ["Rscript", script, panel, str(sweeps), str(keep), out, tastes]
        printed = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        draws = np.fromfile(out).reshape(sweeps // keep, -1, trips["household"].nunique())
    return draws[None, len(draws) // 4 :].swapaxes(2, 3), float(printed.split()[-1])


def ours(trips, threads, draws=450, tastes="flexible"):
    lengths = {"chains": 2, "warmup": 150, "household_draws": draws}
    lengths |= {"draws": draws, "max_draws": draws}
    before, start = numba.get_num_threads(), perf_counter()
    numba.set_num_threads(threads)
    fit = choice.fit(
        trips, likelihood="choice", flexible=["all"], tastes=tastes, **lengths, **PLAIN
    )
    seconds = perf_counter() - start
    numba.set_num_threads(before)
    return np.concatenate([fit.variable("beta"), fit.variable("theta")], axis=3), seconds


def effective(draws):
    """Median effective draws."""
    parts = {
        "households' price coefficients": draws[..., 0],
        "households' store effects": draws[:, :, ::5, 1:],
        "mean price coefficient": draws[..., 0].mean(axis=2),
        "mean store effects": draws[..., 1:].mean(axis=2),
    }
    return pd.Series({name: np.median(diagnose(part)[1]) for name, part in parts.items()})


def correlations(theirs, mine):
    """For each coefficient, between the households' posterior means."""
    means = (draws.mean(axis=(0, 1)).T for draws in (theirs, mine))
    return np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(*means, strict=True)])


def margarine(table):
    """Under normal tastes. On these data rhierMnlDP's classes stick, and its runs disagree."""
    trips = choice.margarine()
    theirs = bayesm(trips, 20_000, keep=10, tastes="normal")[0]
    alike = correlations(theirs, ours(trips, threads=2, draws=500, tastes="normal")[0])
    step = "Margarine, normal tastes, correlation of households' posterior means"
    table.add(f"{step}: price", None, None, alike[0], least=0.95)
    table.add(f"{step}: least among brand effects", None, None, alike[1:].min(), least=0.95)


def sweep_seconds(households):
    design, times = choice.simulate(households).design, []
    with threadpool_limits(1):
        sweeps = run({"": design}, "flexible", Parameters(warmup=70), np.random.default_rng(0))
        for _ in range(110):
            start = perf_counter()
            next(sweeps)
            times.append(perf_counter() - start)
    return np.median(times[70:])


def main():
    probe = ["Rscript", "-e", "library(bayesm)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        sys.exit("Put Rscript with bayesm on PATH: micromamba install -c conda-forge r-bayesm")
    tiny = choice.simulate(20, 3, 3, 1).trips
    choice.fit(tiny, warmup=20, max_draws=20, progress=False)  # compiles the kernels

    trips, table = single_trips(), Table("Store choice", "bayesm", "Ours", "Ratio")
    (theirs, their_time), (mine, my_time) = bayesm(trips), ours(trips, threads=1)
    slow = effective(theirs) / their_time
    by_chain = sum(effective(chain[None]) for chain in mine) / my_time
    pooled = effective(mine) / ours(trips, threads=2)[1]
    for how, rates, target in ("two cores", pooled, 25), ("one core", by_chain, 15):
        for name, rate in rates.items():
            step = f"Effective draws a second, {how}: {name}"
            table.add(step, slow[name], rate, rate / slow[name], least=target)

    means, spreads = ([f(d, axis=(0, 1)) for d in (theirs, mine)] for f in (np.mean, np.std))
    alike = correlations(theirs, mine).min()
    table.add("Households' posterior means: least correlation", None, None, alike, least=0.98)
    a, b = (spread.mean() for spread in spreads)
    table.add("Households' mean posterior s.d.", a, b, b / a, least=0.9, most=1.1)
    gaps = np.abs(np.mean(means[0] - means[1], axis=0)) / mine.mean(axis=2).std(axis=(0, 1))
    table.add("Population means: largest gap, in posterior s.d.", None, None, gaps.max(), most=1)

    margarine(table)

    allowed = their_time * 10_000 / SWEEPS
    for seed in range(2):
        panel, start = choice.simulate(seed=seed).trips, perf_counter()
        fit = choice.fit(panel, seed, progress=False)
        seconds = perf_counter() - start if fit.converged else np.inf
        step = f"Seconds to converge, full model, seed {seed}; against 10,000 sweeps"
        table.add(step, allowed, seconds, allowed / seconds, least=1)
    small, large = 1000 * sweep_seconds(650), 1000 * sweep_seconds(6500)
    table.add("Time of a sweep, 6,500 households over 650", None, None, large / small, most=11)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
