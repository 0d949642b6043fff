# %% [markdown] tags=["detail"]
# # Modal prices {#sec-modes}
#
# **Within a period, does the price keep coming back to a few values?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, period_tables
from stickiness.periods import RULES
from stickiness.periods.thesis.states import hidden_states
from stickiness.plots import basic
from stickiness.plots import periods as plots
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
unit = st.panel.calendar_of(panel).noun
settings = {
    "kl_threshold": kl_threshold,
    "mode_weight": mode_weight,
    "mode_radius": mode_radius,
    "max_modes": max_modes,
    "price_tolerance": price_tolerance,
    **dividing,
}
fits = {
    title: st.analyze(panel, rules=name, **selecting, **settings) for name, title in RULES.items()
}
default, thesis = fits.values()
lead = fits[RULES[rules]]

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
    "one price throughout": [1.99] * 20,
    "two prices in turn": [1.99, 1.49] * 10,
    "one price and five stray ones": [1.99] * 15 + [1.29, 1.39, 1.49, 1.59, 1.69],
}


def divergence(prices):
    shares = pd.Series(prices).value_counts(normalize=True)
    return (shares * np.log2(len(shares) * shares)).sum()


by_hand = {
    name.capitalize(): {
        "Weeks at each price": ", ".join(map(str, pd.Series(prices).value_counts())),
        "Divergence (bits)": f"{divergence(prices):.2f}",
    }
    for name, prices in toys.items()
}
show.table("toy-divergence", pd.DataFrame(by_hand).T.rename_axis("Period"), "Invented periods.")
show.text(
    "The divergence is large only when a common price stands among many rare ones. It is zero for "
    "a rigid price, just as it is for pure noise, so the gate shuts out the clearest cases."
)

# %% [markdown]
# ## A first try: hidden states
#
# The thesis first fits a hidden Markov model in which any state may follow any other, in the hope
# that each state is a modal price. It used the anchor method; we substitute Baum–Welch with three
# normal states. Nothing ties a state to one price, so a state is as free to be a wide band of them.

# %%
panels = {}
with show.if_possible():
    moving = lead.series[lead.series["mean_entropy"] > 0]
    for _, row in examples.at_quantiles(moving, "mean_entropy", [0.5]).iterrows():
        panels["A whole series"] = hidden_states(lead.rows_of(row), seed=seed)
    mixed = lead.periods[(lead.periods["entropy_rate"] > 0) & (lead.periods["n_prices"] >= 15)]
    for _, row in examples.at_quantiles(mixed, "n_prices", [0.9]).iterrows():
        with show.if_possible():
            panels["One period"] = hidden_states(lead.rows_of(row), seed=seed)

# %%
with show.if_possible():
    show.figure(
        "hidden-states",
        plots.gallery(panels, unit),
        "The states of an unsupervised hidden Markov model, numbered from the dearest.",
        alt="Prices over time, marked by the hidden state to which each is assigned.",
        thesis="5.4",
        single_series=True,
        source=panel,
    )
    widest = max(rows.groupby("state")["price"].nunique().max() for rows in panels.values())
    show.text(f"Here the widest state holds {count(widest, 'distinct price')}.")

# %% [markdown]
# ## Finding the modes
#
# **The thesis's rules** apply the gate to prices in whole cents. Where a period passes, they fit a
# Dirichlet-process mixture of at most `max_modes` normals to its z-scores, by variational
# inference (@sec-primer). A component's mean $\mu$ is a mode if its weight is at least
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
for name, label in zip(fits, ["modes-default", "modes-thesis"], strict=True):
    best = thesis.periods.loc[thesis.periods["kl_divergence"].idxmax()].drop("period")
    own = fits[name].periods.merge(best.filter(["product", "store"]).to_frame().T)
    show.figure(
        label,
        plots.method(fits[name].rows_of(best), own, unit),
        f"{name}, on the series that has the thesis's largest divergence. Below: how often each "
        "price is charged in its longest periods.",
        alt="A price series in periods, above bar charts of the prices in the longest periods.",
        thesis="4.1, 5.7",
        single_series=True,
        source=panel,
    )
    if not panel.attrs["anonymised"]:
        show.text(
            f"The {name.lower()} cut this series into {count(len(own), 'period')}, and find a mode "
            f"in {(own['n_modes'] > 0).sum() or 'none'}."
        )

# %% [markdown]
# ## How common are they?

# %%
show.figure(
    "divergences",
    basic.histogram(
        {name: fit.periods["kl_divergence"] for name, fit in fits.items()},
        "Divergence from uniform (bits)",
        "Periods",
        mark=kl_threshold,
    ),
    "The divergence of each period. Under the thesis's rules, only periods to the right of the "
    "dashed line can have modes.",
    alt="Histograms of the divergence, with the threshold marked.",
    thesis="5.5",
    source=panel,
)
passing = (thesis.periods["kl_divergence"] > kl_threshold).mean()
show.text(f"Of the thesis's periods, {passing:.1%} pass the gate.")
counts = {name: fit.periods["n_modes"].value_counts(normalize=True) for name, fit in fits.items()}
show.figure(
    "mode-counts",
    basic.bars(
        pd.DataFrame(counts).sort_index().fillna(0).rename_axis("Modal prices"),
        "Share of periods",
        percent=True,
    ),
    "The number of modal prices in a period.",
    alt="Bars of the share of periods with each number of modes, under each set of rules.",
    thesis="5.6",
    source=panel,
)
table = pd.DataFrame({name: period_tables.modes(fit) for name, fit in fits.items()}).T
show.table("modes", table.rename_axis("Rules"), "Modal prices.", formats=".1f", source=panel)
shut_out = default.periods.query("kl_divergence <= @kl_threshold")["n_modes"]
if len(shut_out):
    show.text(
        f"Among the default periods that would fail the gate, {(shut_out > 0).mean():.0%} have a "
        "price that recurs and stands out. Those are the modes that the gate hides."
    )

# %% [markdown]
# A series' *modal fraction* of order $k$ is the share of its periods that have a mode of that
# order.

# %%
fractions = pd.DataFrame({x: period_tables.modal_fractions(fit).mean() for x, fit in fits.items()})
show.table(
    "modal-fractions",
    fractions.rename(str).rename_axis("Order"),
    "Mean modal fractions, over the series that have any mode.",
    formats=".0%",
    thesis="5.8",
    source=panel,
)
second = fractions.loc[2, RULES[rules]]
if second > 0:
    show.text(
        f"Under the {RULES[rules].lower()}, such a series has a second mode in {second:.0%} of its "
        "periods. @sec-sales checks whether those prices are sales."
    )

# %%
ours, other = table.loc[RULES[rules]], table.drop(RULES[rules]).iloc[0]
with_mode = "Periods with a mode (%)"
show.answer(
    f"Under the {ours.name.lower()}, {number(ours[with_mode], '.0f')}% of periods have a modal "
    f"price, and {number(ours['Prices at a mode (%)'], '.0f')}% of all prices are at one. Under "
    f"the {other.name.lower()}, {number(other[with_mode], '.0f')}% of periods have one.",
    ours[[with_mode, "Prices at a mode (%)"]].to_dict(),
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** What is the least number of distinct prices with which a period can pass a gate of 1.2
# bits?

# %% tags=["solution"]
show.text(
    "The divergence is $\\log_2 n$ less the entropy, so it is below $\\log_2 n$. It takes "
    f"{np.ceil(2**1.2):.0f} prices. A period with just a regular price and a sale price never "
    "passes."
)

# %% [markdown] tags=["exercise"]
# **2.** Give the three invented periods to `st.analyze`. How many modes does each set of rules
# find?

# %% tags=["solution"]
shop = pd.DataFrame(toys).rename_axis(index="time", columns="product").stack().rename("price")
shop = shop.reset_index().assign(calendar="week")
found = {
    title: st.analyze(shop, rules=name, max_periods=1).periods.set_index("product")
    for name, title in RULES.items()
}
show.table(
    "toy-modes",
    pd.DataFrame({title: each["n_modes"] for title, each in found.items()}).rename_axis("Period"),
    "The number of modes.",
    source="invented data",
)
