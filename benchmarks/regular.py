"""Regular prices: speed against pandas and hmmlearn, and accuracy against the filters.

The seeds here, and the reported half of the Toronto products, were not used to tune the joint
model. Those prices are not in this repository: see docs/performance.md.
"""

import logging
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from _table import Table, seconds
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_limits

import stickiness as st
from stickiness.paper import scoreboard
from stickiness.regular import LABELS, METHODS, score_prices, simulate_prices

SERIES, SEED = 18_500, 900
TORONTO = Path(__file__).parents[2] / "shared" / "truth" / "hammer.parquet"


def mode(window):
    values, counts = np.unique(window, return_counts=True)
    return values[::-1][counts[::-1].argmax()]


def rolling(prices, window):
    return prices.rolling(window, center=True, min_periods=1)


def returns(prices):
    ahead = pd.api.indexers.FixedForwardWindowIndexer(window_size=15)
    return prices.rolling(ahead, min_periods=1).apply(lambda w: (w[2:] == w[0]).any(), raw=True)


# Only each filter's windowed step, one series at a time. The rest would add to the peer's time.
PANDAS = {
    "closing": lambda prices: rolling(rolling(prices, 13).max(), 13).min(),
    "v_shaped_a": returns,
    "v_shaped_b": returns,
    "kehoe_midrigan": lambda prices: rolling(prices, 11).apply(mode, raw=True),
    "chahrour": lambda prices: rolling(prices, 13).apply(mode, raw=True),
    "quarterly_mode": lambda prices: prices.groupby(np.arange(len(prices)) // 13).transform(mode),
}


def speed():
    panel = simulate_prices(products=SERIES // 20, stores=20, seed=SEED)
    panel = st.read_prices(panel[["product", "store", "time", "price"]])
    few = panel[panel["product"].isin(panel["product"].unique()[:10])]
    grouped = few.groupby(["product", "store"])["price"]
    table = Table(f"Speed, {SERIES:,} × 180 (ms a series)", "Peer", "Ours", "Ratio")

    def ours(method):
        return 1000 * seconds(lambda: st.regular_prices(panel, method)) / SERIES

    def peer(work):
        with threadpool_limits(1):
            return 1000 * seconds(lambda: grouped.transform(work), 2) / grouped.ngroups

    for method, work in PANDAS.items():
        slow, fast = peer(work), ours(method)
        table.add(f"{LABELS[method]}; pandas", slow, fast, slow / fast, least=100)

    def three_states(prices):
        logs = np.log(prices.to_numpy())[:, None]
        return GaussianHMM(3, random_state=0).fit(logs).score(logs)

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    slow, fast = peer(three_states), ours("model")
    table.add("Joint model, with learning; hmmlearn", slow, fast, slow / fast, least=20)
    return table.show()


def against_filters(table, name, board, most):
    rival = board["wrong"].drop("model").idxmin()
    theirs, ours = 100 * board.loc[[rival, "model"], "wrong"]
    table.add(f"{name}; {LABELS[rival]}", theirs, ours, ours / theirs, most=most)


def real_shelves():
    if not TORONTO.exists():
        print(f"{TORONTO} is missing, so the real shelves are not scored.\n")
        return False
    rows = pd.read_parquet(TORONTO).drop(columns="sale")
    panel = st.read_prices(rows[rows["product"].map(lambda x: zlib.crc32(x.encode()) % 2 == 1)])
    found = {method: st.regular_prices(panel, method) for method in METHODS}
    found["posted"] = panel.assign(regular_price=panel["price"])
    voila = score_prices({name: x[x["store"] == "Voila"] for name, x in found.items()})
    chains = score_prices(found)

    table = Table("Toronto: wrong prices (%); the best rival", "Rival", "Joint model", "Ratio")
    for name, board, most in (("Voila", voila, 0.5), ("All six chains", chains, 0.9)):
        against_filters(table, name, board, most)
        gap = 100 * board.drop("model").sort_values("wrong").iloc[0]
        table.add(
            "The rival's excess, 95% interval",
            None,
            None,
            f"{gap.gap_low:.1f} to {gap.gap_high:.1f}",
        )
    changes = voila.loc["model", "changes"]
    table.add("Voila: regular changes over stated ones", None, None, changes, least=0.75, most=1.25)
    lead = st.regular_prices(panel[panel["store"] == "Voila"], "labelled")
    wrong = 100 * score_prices({"labelled": lead})["wrong"].item()
    table.add("Voila: wrong prices (%) with its labels", None, None, wrong, most=1)
    return table.show()


def simulations():
    table = Table("Simulated: wrong weeks (%); the best rival", "Rival", "Joint model", "Ratio")
    for name, size in {"Independent series": (200, 1), "Chains": (20, 20)}.items():
        means = scoreboard.simulated_scores(*size, SEED).groupby("method").mean()
        against_filters(table, f"{name}, filters tuned", means, 0.3)
    for name, board in scoreboard.world_scores(200, SEED).groupby("world", sort=False):
        against_filters(table, name, board.droplevel("world"), 1)
    return table.show()


def doubt():
    table = Table("Simulated: the posterior", "Joint model")
    for pricing, name in ("taylor", "Taylor"), ("calvo", "Calvo"):
        panel = simulate_prices(pricing=pricing, products=10_000, weeks=80, seed=SEED)
        paths = st.regular.draw_paths(panel, draws=5)
        hazard = st.regular.hazard(panel, "price", paths=paths)["hazard"]
        true = st.regular.price_facts(panel, "true_regular")["frequency"].item()
        target = {"least": 0.8, "most": 1.2} if pricing == "calvo" else {}
        for age in (1, 2, 3, 4):
            step = f"{name}'s hazard at age {age}, over the true frequency"
            table.add(step, hazard[age] / true, **target)
    last = panel["time"] >= 72
    true = st.regular.price_facts(panel[last], "true_regular")["frequency"].item()
    drawn = st.regular.price_facts(panel[last], paths=paths[last])["frequency"].item()
    table.add("Frequency in the last eight weeks, over the true", drawn / true, least=0.8, most=1.2)

    murky = simulate_prices(products=600, seed=SEED, **scoreboard.MURKY)
    for band, row in scoreboard.calibration(st.regular_prices(murky, "model")).iterrows():
        name = f"Sales of probability {band} ({row.rows:,.0f} weeks): gap in points"
        table.add(name, 100 * abs(row.stated - row.actual), most=10)

    for frequency in (0.3, 0.6, 1):
        design = {"sales": "none", "size": 0.01, "frequency": frequency, **scoreboard.SHELF}
        found = st.regular_prices(simulate_prices(pricing="rising", seed=SEED, **design), "model")
        changes = score_prices({"model": found}, "true_regular")["changes"].item()
        name = f"Rising in {frequency:.0%} of weeks"
        table.add(f"{name}: weeks on sale (%)", 100 * found["on_sale"].mean(), most=1)
        table.add(f"{name}: changes over true ones", changes, least=0.95, most=1.05)
    return table.show()


def lives():
    table = Table("Simulated: the life of a price, over the true one", "Joint model", "With labels")
    designs = {"The defaults": {}, **scoreboard.WORLDS}
    designs |= {f"{weeks} weeks": {"weeks": weeks, "products": 5000} for weeks in (4, 8)}
    for size in (0.08, 0.04):
        name = f"Noise in every week, and monthly changes of {size:.0%}"
        designs[name] = {"noisy": 1, "weeks": 104, "frequency": 0.25, "size": size}
    for name, design in designs.items():
        panel = simulate_prices(seed=SEED, **design)
        true = st.regular.price_facts(panel, "true_regular")["frequency"].item()
        found = [st.regular_prices(panel, method) for method in ("model", "labelled")]
        ours = [st.regular.price_facts(x, "regular_price")["frequency"].item() for x in found]
        table.add(name, *(np.log1p(-true) / np.log1p(-np.array(ours))), least=0.8, most=1.2)
    return table.show()


def clean_labels():
    table = Table("Simulated: wrong prices (%) with clean labels", "As they are", "With the model")
    for unit, frequency, steps in ("week", 0.03, 180), ("month", 0.12, 48):
        design = {"products": 1000, "weeks": steps, "frequency": frequency, **scoreboard.SHELF}
        flagged = simulate_prices(seed=SEED, **design).assign(calendar=unit)
        stated = flagged.assign(stated_regular=flagged["true_regular"])
        for labels, panel in {"flags": flagged, "stated": stated}.items():
            found = {method: st.regular_prices(panel, method) for method in (labels, "labelled")}
            wrong = 100 * score_prices(found, "true_regular")["wrong"]
            table.add(f"{LABELS[labels]}, by the {unit}", *wrong, most=1)
    return table.show()


def juice():
    table = Table("Juice: Matthews's correlation with the flags", "Best filter", "Joint model")
    panel = st.read_prices("orange-juice")
    found = {method: st.regular_prices(panel, method) for method in METHODS}
    found |= {method: scoreboard.best_threshold(found[method]) for method in METHODS[1:]}
    even = panel["product"].astype(int) % 2 == 0
    for name, rows in {
        "All products": even | ~even,
        "The even ones, not used in design": even,
    }.items():
        scores = st.regular.score_flags({method: x[rows] for method, x in found.items()})[
            "matthews"
        ]
        table.add(name, scores.drop("model").max(), scores["model"], least=0.6)
    return table.show()


if __name__ == "__main__":
    parts = speed, real_shelves, simulations, doubt, lives, clean_labels, juice
    sys.exit(max(part() for part in parts))
