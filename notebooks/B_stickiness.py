# %% [markdown]
# # Stickiness {#sec-stickiness}
#
# **How predictable is the next price, and does the reference price move less than the mean?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, recovery
from stickiness.paper import thesis as hua
from stickiness.report import compare, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, **reading)
default = st.analyze(panel, **selecting, **dividing)
thesis = st.analyze(panel, rules="thesis", **selecting, **dividing)
lead = default if rules == "default" else thesis

# %% [markdown]
# ## The entropy rate
#
# A count of changes treats a return to a familiar price like a move to a new one. @hua2017 instead
# calls a price sticky if the next one is easy to guess. Label each price by the order of its mode
# (@sec-modes), and let $P_{jk}$ be the share of the moves from label $j$ that go to label $k$. The
# *entropy rate* is the uncertainty about the next label that remains when this one is known:
#
# $$H = -\sum_j \mu_j \sum_k P_{jk} \log_2 P_{jk},$$ {#eq-entropy}
#
# where $\mu_j$ is the share of time at $j$. A price that never moves has 0 bits, and one that
# tosses a fair coin between two values has 1.

# %% tags=["lesson"]
toy = np.array([1, 1, 1, 2, 1, 1, 1, 1, 2, 2, 1, 1, 1])
chances = pd.crosstab(toy[:-1], toy[1:], normalize="index")
first, second = -(chances * np.log2(chances)).sum(axis=1)
show.text(
    f"Take the invented labels {', '.join(map(str, toy))}. Of the 9 moves from a 1, 7 stay and 2 "
    f"leave, which is {first:.2f} bits. Of the 3 moves from a 2, 1 stays and 2 leave, which is "
    f"{second:.2f} bits. With weights of 9/12 and 3/12, the rate is "
    f"{(9 * first + 3 * second) / 12:.2f} bits a step."
)

# %% [markdown] tags=["exercise"]
# **1.** What is the entropy rate of a price that alternates between two values? Put it in `rate`.
# Is that price sticky?

# %% tags=["solution"]
shop = pd.DataFrame({"product": "a", "time": range(20), "price": [2.0, 1.5] * 10})
rate = st.analyze(shop.assign(calendar="week")).series["mean_entropy"].item()  # answer
show.text(
    f"It is {number(rate, '.0f')}, though the price changes at every step. Entropy measures how "
    "predictable a price is. @sec-facts measures how often it changes."
)

# %% [markdown]
# ## Moves between modes
#
# The shares $P_{jk}$ form a *transition matrix*. The more of its weight lies on the diagonal, the
# more often a price stays where it is. No move is counted across a gap in the data, or from one
# period into the next.

# %%
moves = lead.transitions()
show.table("transitions", moves)
stays, returns = moves["Mode 1"][["Mode 1", "Mode 2"]]
if pd.notna(stays + returns):
    show.text(
        f"A price at the first mode is still there a {moves.about.unit} later in {stays:.0%} of "
        f"cases, and one at the second mode moves to the first in {returns:.0%}."
    )

# %% [markdown]
# ## Entropy rates
#
# **The thesis's rules** take $\mu$ to be the chain's long-run law. We start the chain from the
# labels' frequencies, so that this law is always unique. A period that fails the gate has no
# labels, and its rate is *filled*: with $\log_2$ of the most states in any of the series' other
# periods or, if none of them passed, with $\log_2$ of its own length. A price that never moves
# fails the gate, and so counts as the least sticky of all. That is the rule of its §4.4.2 as we
# read it, though its §5.3.2 reports an entropy of 0 for such a period.
#
# **The default rules** measure a rate in every period, with $\mu$ the observed shares. They add the
# entropy of the prices that are not modal, times their share, so that noise cannot pass for one
# steady state.

# %%
rates = default.histograms("entropy_rate", beside=thesis)
show.figure("entropy", rates, "The entropy rates of periods.", thesis="5.10")
filled = 1 - thesis.modes().pick("with_mode").estimate
show.text(
    f"Under the thesis's rules, {filled:.1%} of these rates are filled and not measured"
    + (", so its histogram mostly shows the fill." if filled > 0.5 else ".")
)
with show.if_possible():
    show.figure("entropy-examples", examples.across_entropies(default), thesis="5.10, 5.11, 5.12")
    show.text(
        "A low rate is one price with rare departures. A high one is a price that moves among "
        "several values in no fixed order."
    )

# %% [markdown] tags=["exercise"]
# **2.** Simulate prices that only step, and prices that are noisy as well. Does each set of rules
# rank them as you would? Put the median entropy rates in `medians`.

# %% tags=["solution"]
found = {}
for kind, noise in {"Rigid": 0.0, "Noisy": 0.05}.items():
    shop = recovery.stepped_prices(20, sale_start=0, scatter=noise, seed=seed)
    found[kind] = st.analyze(shop).summary(st.analyze(shop, rules="thesis"))["mean_entropy"]
medians = pd.DataFrame(found).rename(st.periods.RULES).rename_axis("Rules")  # answer
show.table("rigid-and-noisy", medians, "Median entropy rates of simulated prices, in bits.")

# %% [markdown]
# ## From periods to series
#
# The thesis sums up a series by the Euclidean norms of its periods' durations and entropy rates.
# Both depend on the length of the series, so they compare only series of like length. We add the
# mean entropy rate, weighted by the number of prices, which does not.

# %%
spread = default.histograms("n_periods", "duration", beside=thesis)
show.figure("durations", spread, "Periods in a series, and their durations.", thesis="5.1, 5.9")

# %%
norms = default.histograms("duration_norm", "entropy_norm", "mean_entropy", beside=thesis)
show.figure("norms", norms, "Three measures of stickiness. Stickier means longer, and fewer bits.")
ours, theirs = (fit.series["entropy_norm"].round(9).rank() for fit in (default, thesis))
if min(ours.nunique(), theirs.nunique()) > 2:
    show.text(
        "If the two sets of rules measured the same thing, they would rank series alike. The rank "
        f"correlation of their entropy norms is {number(ours.corr(theirs), '.2f')}."
    )
rate = lead.summary().pick("mean_entropy")
show.answer(
    f"The median series has an entropy rate of {number(rate)} bits a {lead.calendar.noun} "
    f"{examples.under(lead)}, where a fixed price has 0 and a coin toss has 1.",
    {"Median entropy rate of a series (bits)": rate},
)

# %% [markdown]
# The *variation* of a price, $\lVert \Delta \rVert_1$, is the sum of its absolute changes from each
# period to the next. The thesis measures it in z-scores, which makes a one-cent move in a flat
# series enormous; the default rules use log prices. Where a period lacks a mode of some order, its
# mean stands in.

# %%
with show.if_possible():
    less, more = lead.summary().pick("steadier"), lead.summary().pick("unsteadier")
    show.figure("variation", hua.variations(default, thesis), thesis="5.13")
    show.table("variation", default.variations(beside=thesis))
    outcome = compare(less.estimate, more.estimate, "holds", "is reversed", "is a tie")
    show.text(
        f"The thesis finds that reference prices vary less than mean prices. That {outcome} here "
        f"{examples.under(lead)}, by a count of series. It need not hold: "
        "when sale prices stay put while the regular price moves, the mean moves by less than the "
        "reference price does."
    )
    show.answer(
        f"Among series with several periods, the reference price varies less than the mean in "
        f"{number(less)}, and more in {number(more)}.",
        {"Share whose reference price varies less than the mean": less},
    )
