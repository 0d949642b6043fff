"""The facts and indices: beside plain pandas, as the data grow, and how often intervals cover."""

import sys
import tracemalloc
from functools import cache, partial

import numpy as np
import pandas as pd
from _table import Table, seconds

import stickiness as st
from stickiness.paper import theories
from stickiness.regular import (
    compare_facts,
    fact_intervals,
    margin_shares,
    price_facts,
    simulate_prices,
)
from stickiness.regular.economies import NAMES
from tests.facts.panels import shocked

WINDOW = 13
REPEATS = 500


def shop(series, times, calendar="week"):
    """Prices that change in a fifth of steps, with costs, quantities and twenty categories."""
    rng, shape = np.random.default_rng(0), (series, times)
    walk = (rng.normal(0, 0.02, shape) * (rng.random(shape) < 0.2)).cumsum(axis=1).ravel()
    number = np.repeat(np.arange(series), times)
    panel = pd.DataFrame(
        {
            "product": pd.RangeIndex(series).astype(str).take(number),
            "category": pd.RangeIndex(20).astype(str).take(number % 20),
            "time": np.tile(np.arange(1, times + 1), series),
            "price": 3 * np.exp(walk),
            "cost": 2 * np.exp(walk + rng.normal(0, 0.02, len(walk))),
            "quantity": rng.integers(1, 50, len(walk)).astype(float),
        }
    )
    return st.panel.Calendar.named(calendar).mark(panel)


def megabytes(work):
    """The most that `work()` holds at once, beyond its input."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def grouped_facts(panel):
    return price_facts(panel, by="category", every="year", intervals=True)


def rolling_geks(panel):
    return st.price_index(panel, "geks", window=WINDOW)["index"]


def pandas_bootstrap(panel, draws=500):
    """Two facts by category and year. It resamples each product's sums, and not its rows."""
    before = panel.groupby("product")[["time", "price"]].shift()
    size = np.log(panel["price"] / before["price"]).abs()
    pairs = panel.assign(year=(panel["time"] - 1) // 52, size=size, changes=size > 1e-6, pairs=1)
    pairs = pairs[panel["time"] - before["time"] == 1]
    sums = pairs.groupby(["product", "category", "year"])[["size", "changes", "pairs"]].sum()
    product, rng = sums.index.codes[0], np.random.default_rng(0)

    def facts(weights):
        totals = sums.mul(weights, axis=0).groupby(["category", "year"]).sum()
        return totals.eval("frequency = changes / pairs").eval("size = size / changes")

    count = product.max() + 1
    drawn = [facts(rng.multinomial(count, [1 / count] * count)[product]) for _ in range(draws)]
    return facts(1), pd.concat(drawn).groupby(["category", "year"]).quantile([0.025, 0.975])


def pandas_geks(panel, remember=True):
    """The mean splice, on columns of a wide table. Windows may share their comparisons."""
    price, quantity = (
        panel.pivot(index="product", columns="time", values=x) for x in ("price", "quantity")
    )

    @cache
    def fisher(s, t):
        if s >= t:
            return 0 if s == t else -fisher(t, s)
        both = pd.DataFrame({"p0": price[s], "p1": price[t], "q0": quantity[s], "q1": quantity[t]})
        p0, p1, q0, q1 = (column for _, column in both.dropna().items())
        return np.log((p1 @ q0) / (p0 @ q0) * (p1 @ q1) / (p0 @ q1)) / 2

    def geks(times):
        if not remember:
            fisher.cache_clear()
        return pd.Series({t: np.mean([fisher(s, t) for s in times]) for t in times})

    old = geks(price.columns[:WINDOW])
    level = old.tolist()
    for t in price.columns[WINDOW:]:
        new = geks(range(t - WINDOW + 1, t + 1))
        level.append(level[-1] + ((new[t] - new) - (old[t - 1] - old)).mean())
        old = new
    return np.exp(np.array(level) - level[0])


def beside_pandas():
    table, panel = (
        Table("18,500 series of 180 weeks (seconds)", "pandas", "Ours", "Ratio"),
        shop(18_500, 180),
    )
    np.testing.assert_allclose(rolling_geks(panel), pandas_geks(panel))
    np.testing.assert_allclose(grouped_facts(panel)["size"], pandas_bootstrap(panel, 2)[0]["size"])
    cases = {
        "Facts by category and year, with intervals": (pandas_bootstrap, grouped_facts, 10),
        f"GEKS on windows of {WINDOW}": (partial(pandas_geks, remember=False), rolling_geks, 20),
        "The same, with pandas reusing comparisons": (pandas_geks, rolling_geks, None),
    }
    for name, (peer, ours, least) in cases.items():
        theirs, own = seconds(partial(peer, panel), 1), seconds(partial(ours, panel))
        table.add(name, theirs, own, theirs / own, least=least)
    return table.show()


def growth():
    table = Table("From 5,000 series of 180 weeks (seconds)", "Before", "After", "Ratio")
    small, larger = shop(5000, 180), {"series": shop(50_000, 180), "weeks": shop(5000, 1800)}
    for name, work in {"Facts": grouped_facts, "GEKS": rolling_geks}.items():
        before = seconds(partial(work, small), 5)
        for what, panel in larger.items():
            after = seconds(partial(work, panel))
            table.add(f"{name}, ten times the {what}", before, after, after / before, most=12)
    return table.show()


def two_spans(before, after):
    """Products that follow one design for 60 weeks, and then another in other stores."""
    shape = {"products": 11 * REPEATS, "stores": 4, "weeks": 60, "frequency": 0.05}
    early, late = (
        simulate_prices(seed=17, **shape | before),
        simulate_prices(seed=18, **shape | after),
    )
    late = late.assign(time=late["time"] + 60, store="new " + late["store"])
    return pd.concat([early, late], ignore_index=True)


def coverage():
    """Samples of eleven products from one large simulation, whose own facts are the truth.

    The margins' shares depend on the number of products, so their truth is the samples' mean.
    """
    table = Table("Coverage with 11 products (%)", "Interval of", "Covered")
    menu_cost, surge = (
        {"pricing": "menu_cost", "together": 0.5},
        {"frequency": 0.1, "inflation": 0.2},
    )
    designs = {
        "Calvo, regular": ("true_regular", {}, {}),
        "Menu cost, posted": ("price", menu_cost, menu_cost),
        "Calvo, then Taylor in a surge; regular": (
            "true_regular",
            {},
            {"pricing": "taylor"} | surge,
        ),
    }
    for name, (column, *spans) in designs.items():
        world = two_spans(*spans)
        samples = [rows for _, rows in world.groupby(world["product"].astype(int) % REPEATS)]
        levels, contrasts, shares = (
            pd.concat(find(rows, column) for rows in samples)
            for find in (fact_intervals, compare_facts, margin_shares)
        )
        covered = {
            "facts": _covered(levels, fact_intervals(world, column)["estimate"]),
            "contrasts": _covered(contrasts, compare_facts(world, column)["difference"]),
            "margins' shares": _covered(shares, shares["estimate"].groupby(level=0).mean()),
        }
        for kind, each in covered.items():
            table.add(name, f"{kind}: least ({each.idxmin()})", each.min(), least=90)
            table.add(name, f"{kind}: most ({each.idxmax()})", each.max(), most=98)
    return table.show()


def shared_shocks():
    """Forty products over two years, whose frequency has a log-normal weekly shock in common."""
    table = Table("Coverage with 40 products (%)", "Frequency", "Contrast")
    designs = {"No shock": (0, 0), "Independent": (0.5, 0), "Autocorrelation of 0.6": (0.5, 0.6)}
    for name, design in designs.items():
        worlds = shocked(np.random.default_rng(17), *design, worlds=REPEATS)
        level = price_facts(worlds, by="store", intervals=True)
        level = (level["frequency_low"] < 0.1) & (level["frequency_high"] > 0.1)
        gaps = [compare_facts(rows).loc["frequency"] for _, rows in worlds.groupby("store")]
        covered = 100 * level.mean(), 100 * np.mean([x["low"] < 0 < x["high"] for x in gaps])
        table.add(name, *covered, least=90, most=98 if name == "No shock" else None)
    return table.show()


def verdicts(repeats=4):
    """Chains of eight stores, six of which move as one, under each theory in turn."""
    table = Table("Verdicts on simulated chains (%)", "Measured")
    for products in 11, 200:
        named, wrong = [], []
        for seed, (pricing, name) in enumerate([*NAMES.items()] * repeats, start=100):
            design = {"products": products, "stores": 8, "together": 0.75, "frequency": 0.06}
            rows = simulate_prices(pricing=pricing, seed=seed, **design).drop(columns="sale")
            copies = theories.simulated(rows, None, seed)
            left = theories.marks(st.regular_prices(rows), copies).about.details["left"]
            named.append(left == [name])
            wrong.append(len(left) == 1 and left != [name])
        table.add(f"{products} products: a wrong theory", 100 * np.mean(wrong), most=10)
        least = 51 if products > 100 else None
        table.add(f"{products} products: the true one", 100 * np.mean(named), least=least)
    return table.show()


def _covered(intervals, truth):
    inside = truth.reindex(intervals.index).between(intervals["low"], intervals["high"])
    return 100 * inside.groupby(level=0).mean()


def robustness():
    table = Table("18,500 × 180 (s)", "Joint model, with its paths", "`robustness`", "Ratio")
    prices = simulate_prices(products=1850, stores=10).drop(columns="sale")
    noise = np.random.default_rng(0).uniform(0.6, 0.63, len(prices))
    with_costs = prices.assign(cost=noise * prices["true_regular"])
    st.robustness(with_costs.head(20_000))  # compiles
    model = seconds(partial(st.regular_prices, prices, "model"), 2)
    for name, panel in {"Prices alone": prices, "With costs": with_costs}.items():
        ours = seconds(partial(st.robustness, panel), 1)
        table.add(name, model, ours, ours / model, most=5)
    return table.show()


def long_series():
    table, shorter, longer = Table("Case", "Measured"), shop(5, 5000, "day"), shop(5, 8000, "day")
    cases = {
        "`lagged_ridge`, 5 series of 5,000 days": lambda: st.costs.lagged_ridge(shorter),
        "GEKS, 5 series of 8,000 days": lambda: st.price_index(longer, "geks"),
    }
    for name, work in cases.items():
        table.add(f"{name}: seconds", seconds(work), most=2)
        table.add(f"{name}: MB", megabytes(work), most=500)
    return table.show()


if __name__ == "__main__":
    parts = beside_pandas, growth, long_series, robustness, coverage, shared_shocks, verdicts
    sys.exit(any([part() for part in parts]))  # noqa: C419
