# %% [markdown]
# # Modal prices {#sec-modes}
#
# **Within a period, does the price keep coming back to a few values?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, origins
from stickiness.report import count, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
rules = "default"
kl_threshold = 1.2
mode_weight = 0.1
mode_radius = 0.5
max_modes = 6
price_tolerance = 0.01
dividing = {}  # other keywords of st.analyze, such as {"shortest_period": 4}
seed = 0

# %%
panel = st.read_prices(data, **reading)
default = st.analyze(
    panel,
    mode_weight=mode_weight,
    max_modes=max_modes,
    price_tolerance=price_tolerance,
    **selecting,
    **dividing,
)
thesis = st.analyze(
    panel,
    rules="thesis",
    mode_weight=mode_weight,
    max_modes=max_modes,
    kl_threshold=kl_threshold,
    mode_radius=mode_radius,
    **selecting,
    **dividing,
)
lead, other = (default, thesis) if rules == "default" else (thesis, default)

# %% [markdown]
# ## One price for a whole series
#
# The thesis begins by describing each series as a whole, with the measures of @sec-data.

# %%
sample = st.panel.select_series(panel, **selecting)
spread = origins.distributions(st.facts.series_summary(sample))
show.figure("series", spread, thesis=spread.about.details["thesis"])

# %% [markdown]
# ## What a mode is
#
# A seller may move among a short list of prices, such as one regular price and one sale price. Then
# the price changes often while the list is sticky. A *modal price*, or *mode*, *of order* $k$ is
# the $k$th most common price of a period (@sec-periods), give or take a little noise. The first is
# the *reference price*. To ask whether a period has modes at all, @hua2017 measures how far the
# shares $P_i$ of its $n$ distinct prices are from being equal:
#
# $$D = \sum_{i=1}^{n} P_i \log_2 (n P_i).$$ {#eq-kl}
#
# This is the Kullback–Leibler divergence from the uniform distribution, in bits. The thesis uses it
# as a *gate*: it looks for modes only in periods where $D$ exceeds `kl_threshold`.

# %% [markdown] tags=["lesson"]
# Try it on three invented periods of 20 weeks.

# %% tags=["lesson"]
toys = {
    "One price throughout": [1.99] * 20,
    "Two prices in turn": [1.99, 1.49] * 10,
    "One price and five stray ones": [1.99] * 15 + [1.29, 1.39, 1.49, 1.59, 1.69],
}
shares = pd.DataFrame(toys).apply(pd.Series.value_counts) / 20
divergence = (shares * np.log2(shares.count() * shares)).sum()
by_hand = pd.DataFrame({"Distinct prices": shares.count(), "Divergence (bits)": divergence})
show.table("toy-divergence", by_hand.rename_axis("Period"), "Invented periods.")
show.text(
    "The divergence is large only when a common price stands among many rare ones. It is zero for "
    "a rigid price, just as it is for pure noise, so the gate shuts out the clearest cases."
)

# %% [markdown] tags=["exercise"]
# **1.** What is the least number of distinct prices with which a period can pass a gate of 1.2
# bits? Put it in `least`.

# %% tags=["solution"]
least = np.ceil(2**1.2)  # answer
show.text(
    "The divergence is $\\log_2 n$ less the entropy, so it is below $\\log_2 n$. It takes "
    f"{least:.0f} prices. A period with just a regular price and a sale price never passes."
)

# %% [markdown]
# ## A first try: hidden states
#
# The thesis first fits a hidden Markov model in which any state may follow any other, in the hope
# that each state is a modal price. It used the anchor method; we substitute Baum–Welch with three
# normal states. Nothing ties a state to one price, so a state is as free to be a wide band of them.

# %%
with show.if_possible():
    states = examples.with_hidden_states(lead, seed)
    show.figure("hidden-states", states, thesis="5.4")
    widest = states.groupby(["panel", "state"])["price"].nunique().max()
    show.text(f"Here the widest state holds {count(widest, 'distinct price')}.")

# %% [markdown]
# ## Finding the modes
#
# **The thesis's rules** apply the gate to prices in whole cents. Where a period passes, they fit a
# Dirichlet-process mixture of at most `max_modes` normals to its z-scores, by variational
# inference (@sec-variational). A component's mean $\mu$ is a mode if its weight is at least
# $\lambda$ times the largest. A price $p$ belongs to the heaviest mode with
# $(p - \mu)^2 \le \eta \sigma$, where $\sigma$ is the component's standard deviation. We set
# $\lambda$ by `mode_weight` and $\eta$ by `mode_radius`, since the thesis gives neither. Any other
# period has no mode, and its mean stands in for the reference price.
#
# **The default rules** have no gate and no mixture. The first mode is the most charged price in the
# fullest band of prices, where a band reaches `price_tolerance` each way, or further if a cent or
# the series' own noise requires. Those prices are set aside, and the search repeats. A mode must
# recur, hold $\lambda$ times the count of the first, and stand out from the prices beside it. So a
# mode is always a price that was charged, and it is the same in cents as in dollars.

# %%
show.figure("modes-default", examples.largest_divergence(default, thesis), thesis="4.1, 5.7")
show.figure("modes-thesis", examples.largest_divergence(thesis, thesis), thesis="4.1, 5.7")

# %% [markdown] tags=["exercise"]
# **2.** Give the three invented periods to `st.analyze`. How many modes does each set of rules
# find? Put a column for each in `modes`.

# %% tags=["solution"]
shop = pd.DataFrame(toys).melt(var_name="product", value_name="price", ignore_index=False)
shop = shop.reset_index(names="time").assign(calendar="week")
ours = st.analyze(shop).periods.set_index("product")["n_modes"]
theirs = st.analyze(shop, rules="thesis", max_periods=1).periods.set_index("product")["n_modes"]
modes = pd.DataFrame({"Default rules": ours, "Thesis's rules": theirs})  # answer
show.table("toy-modes", modes.rename_axis("Period"), "The number of modes in invented periods.")

# %% [markdown]
# ## How common are they?

# %%
divergences = default.histograms("kl_divergence", beside=thesis)
show.figure("divergences", divergences, "The divergence of each period.", thesis="5.5")
show.text("Under the thesis's rules, only periods to the right of the dashed line can have modes.")
gate = thesis.settings.kl_threshold
passing = (thesis.periods["kl_divergence"] > gate).mean()
show.text(f"Of the thesis's periods, {passing:.1%} pass the gate.")

# %%
counts = default.histograms("n_modes", beside=thesis)
show.figure("mode-counts", counts, "The number of modal prices in a period.", thesis="5.6")
show.table("modes", default.modes(beside=thesis))
shut_out = default.periods.query("kl_divergence <= @thesis.settings.kl_threshold")["n_modes"]
show.text(
    f"Of the {len(shut_out):,} default periods that would fail the gate, {sum(shut_out > 0):,} "
    "have a price that recurs and stands out. Those are the modes that the gate hides."
)
ours, theirs = lead.modes().iloc[0], other.modes().iloc[0]
with_mode, at_a_mode = 100 * ours[["with_mode", "at_a_mode"]]
show.answer(
    f"Cut {examples.under(lead)}, {with_mode:.0f}% of periods have a modal price, and "
    f"{at_a_mode:.0f}% of all prices are at one. Cut {examples.under(other)}, "
    f"{theirs['with_mode']:.0%} of periods have one.",
    {"Periods with a mode (%)": with_mode, "Prices at a mode (%)": at_a_mode},
)

# %% [markdown]
# A series' *modal fraction* of order $k$ is the share of its periods that have a mode of that
# order.

# %%
with show.if_possible():
    fractions = default.modal_fractions(beside=thesis, spread=True)
    show.figure("modal-fractions", fractions, thesis="5.8")
    show.table("mean-fractions", default.modal_fractions(beside=thesis))
    show.text(
        f"Such a series has a second mode in {number(lead.modal_fractions().pick(2))} of its "
        f"periods, {examples.under(lead)}. @sec-habits checks whether those prices are sales."
    )
