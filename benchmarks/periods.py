"""Periods and modes against brainiak, ruptures and scikit-learn, on simulated 180-week series.

We run on every core, and a peer on the one that it uses. Peers get a few of the same series.
"""

import resource
import sys

import numpy as np
import ruptures
from _table import Table, seconds
from scipy.stats import zscore
from threadpoolctl import threadpool_limits

import stickiness as st
from stickiness.paper.recovery import stepped_prices
from stickiness.periods import exact
from stickiness.periods.statistics import ranked, runs
from stickiness.periods.thesis import annealing, gaussians
from stickiness.threads import in_threads, kernel
from tests.periods.peers import brainiak_periods, sklearn_mixture

SERIES, WEEKS, PERIOD = 18_500, 180, 30


@kernel
def events(prices):
    for price in prices:
        annealing.event_labels((price - price.mean()) / price.std(), 10)


@kernel
def segments(prices):
    for price in prices:
        values, counts = runs(price)
        best = exact.least_errors(values, counts, 10)
        for count in range(2, 11):
            exact.best_edges(values, counts, best, count)


@kernel
def mixtures(periods):
    for period in periods:
        values, counts = runs(ranked(period))
        gaussians.fit_mixture(values, counts, gaussians.first_guess(values, counts, 6))


def ruptures_segments(price):
    fitted = ruptures.KernelCPD("linear", min_size=1).fit(price)
    return [fitted.predict(breaks) for breaks in range(9, 0, -1)]  # the first call finds them all


def in_a_loop(price):
    """The thesis's pipeline: brainiak, then scikit-learn where a period passes the gate."""
    labels, scores = brainiak_periods(price), zscore(price, ddof=1)
    for label in set(labels):
        shares = np.unique(price[labels == label], return_counts=True)[1] / np.sum(labels == label)
        if shares @ np.log2(shares * len(shares)) > 1.2:
            sklearn_mixture(scores[labels == label])


def main():
    panel = stepped_prices(SERIES, WEEKS, scatter=0.002, seed=20)
    prices = panel["price"].to_numpy(copy=True).reshape(SERIES, WEEKS)
    periods = zscore(prices, axis=1, ddof=1)[:, :PERIOD].copy()
    table = Table("Step (ms a series or period)", "Peer", "Ours", "Ratio")

    def peer(work, items):
        with threadpool_limits(1):
            return 1000 * seconds(lambda: [work(item) for item in items], 2) / len(items)

    def ours(work, items, chunk):
        chunks = np.split(items, range(chunk, len(items), chunk))
        return 1000 * seconds(lambda: in_threads(work, chunks)) / len(items)

    steps = [
        ("Event HMM, 1 to 10 periods; brainiak", brainiak_periods, 4, events, prices[:2000], 2000),
        ("Exact segmentation, 1 to 10; ruptures", ruptures_segments, 500, segments, prices, 10),
        ("Dirichlet-process mixture; scikit-learn", sklearn_mixture, 100, mixtures, periods, 200),
    ]
    for step, theirs, few, mine, items, target in steps:
        slow, fast = peer(theirs, items[:few]), ours(mine, items, len(items) // 50)
        table.add(step, slow, fast, slow / fast, least=target)

    slow = peer(in_a_loop, prices[:4])
    for rules in ("default", "thesis"):
        st.analyze(panel[:WEEKS], rules=rules)
        fast = 1000 * seconds(lambda rules=rules: st.analyze(panel, rules=rules), 1) / SERIES
        step = f"`analyze`, {SERIES:,} series, {rules} rules; both in a loop"
        table.add(step, slow, fast, slow / fast, least=1500)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
    table.add("Peak memory of this whole run (GB)", None, None, peak, most=2)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
