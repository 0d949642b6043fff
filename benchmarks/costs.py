"""How often the intervals of pass-through cover the truth, on seeds that no test uses."""

import sys

import numpy as np
from _table import Table

import stickiness as st
from tests.facts.test_costs import holds, market

SAMPLES = int(sys.argv[1]) if sys.argv[1:] else 500
DESIGNS = {
    "40 products, no shared shocks": {},
    "40, independent shared shocks": {"shared": 0},
    "40, shared shocks with an autocorrelation of 0.6": {"shared": 0.6},
    "11, the same": {"shared": 0.6, "products": 11},
}


def covered(seed, design):
    lags = st.costs.pass_through(market(seed, **design))
    lasting = st.costs.lasting_pass_through(market(seed, **design, promoted=0.08, delay=13))
    return {
        "At once": holds(lags.pick("effect", 0), 0.6),
        "After 6 weeks": holds(lags.pick("total", 6), 0.9),
        "Long run, among promotions": holds(lasting.pick("posted", "long_run"), 0.9),
    }


def coverage():
    table = Table("104 weeks of", "Pass-through", "Covered (%)")
    for name, design in DESIGNS.items():
        samples = [covered(seed, design) for seed in range(5000, 5000 + SAMPLES)]
        for kind in samples[0]:
            share = 100 * np.mean([sample[kind] for sample in samples])
            table.add(name, kind, share, least=90, most=None if design else 98)
    return table.show()


if __name__ == "__main__":
    sys.exit(coverage())
