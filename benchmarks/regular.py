"""Regular prices: speed against pandas and hmmlearn, and accuracy against the filters.

The seeds here were not used in developing the joint model.
"""

import logging
import sys

import numpy as np
import pandas as pd
from _table import Table, seconds
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_limits

import stickiness as st
from stickiness.paper import scoreboard
from stickiness.regular import LABELS, METHODS, simulate_prices

SERIES, SEED = 18_500, 900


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
    table.add("Joint model, with learning; hmmlearn", slow, fast, slow / fast, least=10)
    return table.show()


def accuracy():
    table = Table("Accuracy", "Best filter", "Joint model")
    for name, size in {"Independent": (200, 1), "Chains": (40, 20)}.items():
        scores, bands = scoreboard.simulated_scores(*size, SEED)
        means = scores.groupby("method").mean()
        ours, rival = means.loc["model"], 100 * means["wrong"].drop("model").min()
        table.add(f"{name}: wrong weeks (%)", rival, 100 * ours.wrong, most=round(rival / 2, 2))
        error = 100 * (scores["frequency"].xs("model") - 1).abs().mean()
        table.add(f"{name}: mean error in frequency (%)", None, error, most=15)
        gaps = 100 * (bands["stated"] - bands["actual"]).abs()
        table.add(
            f"{name}: mean calibration gap (points)",
            None,
            np.average(gaps, weights=bands.rows),
            most=5,
        )
        worst, share = gaps.idxmax(), bands["rows"] / bands["rows"].sum()
        table.add(
            f"{name}: its worst band, {worst}, with {share[worst]:.2%} of weeks", None, gaps.max()
        )

    juice = st.read_prices("orange-juice").drop(columns=["quantity", "cost"])
    found = {method: st.regular_prices(juice, method) for method in METHODS}
    found |= {method: scoreboard.best_threshold(found[method]) for method in METHODS[1:]}
    even = juice["product"].astype(int) % 2 == 0
    for name, rows in {"all": even | ~even, "odd products": ~even, "even products": even}.items():
        scores = pd.DataFrame({m: scoreboard.flag_scores(x[rows]) for m, x in found.items()}).T
        best, ours = scores.drop("model").max(), scores.loc["model"]
        for score, floor in {"f1": 0.79, "matthews": 0.6}.items():
            least = round(max(best[score], floor * (name == "all")), 3)
            table.add(f"Juice, {name}: {score.capitalize()}", best[score], ours[score], least=least)
        table.add(f"Juice, {name}: regular changes (%)", None, 100 * ours["frequency"], most=6)
    return table.show()


if __name__ == "__main__":
    sys.exit(speed() | accuracy())
