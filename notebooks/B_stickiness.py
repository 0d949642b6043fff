# %% [markdown] tags=["detail"]
# # Stickiness {#sec-stickiness}
#
# **How predictable is the next price, and does the reference price move less than the mean?**

# %%
import numpy as np
import pandas as pd
from scipy.stats import entropy

import stickiness as st
from stickiness.paper import examples, period_tables
from stickiness.paper.recovery import stepped_prices
from stickiness.periods import RULES
from stickiness.plots import basic
from stickiness.plots.periods import gallery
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
unit = st.panel.calendar_of(panel).noun
fits = {
    title: st.analyze(panel, rules=name, **selecting, **dividing) for name, title in RULES.items()
}
default, thesis = fits.values()
lead = fits[RULES[rules]]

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
def entropy_rate(labels):
    moves = pd.crosstab(np.array(labels[:-1]), np.array(labels[1:]))
    chances = moves.div(moves.sum(axis=1), axis=0)
    return abs((moves * np.log2(chances.where(moves > 0))).sum(axis=None) / moves.sum(axis=None))


toy = [1, 1, 1, 2, 1, 1, 1, 1, 2, 2, 1, 1, 1]
show.text(
    f"Take the invented labels {', '.join(map(str, toy))}. Of the 9 moves from a 1, 7 stay and 2 "
    f"leave, which is {entropy([7, 2], base=2):.2f} bits. Of the 3 moves from a 2, 1 stays and 2 "
    f"leave, which is {entropy([1, 2], base=2):.2f} bits. With weights of 9/12 and 3/12, the rate "
    f"is {entropy_rate(toy):.2f} bits a step."
)

# %% [markdown]
# ## Moves between modes
#
# The shares $P_{jk}$ form a *transition matrix*. The more of its weight lies on the diagonal, the
# more often a price stays where it is. No move is counted across a gap in the data, or from one
# period into the next.

# %%
moves = period_tables.transition_matrix(lead)
show.figure(
    "transitions",
    basic.heatmap(moves, f"Next {unit}", f"This {unit}", "Probability", cmap="Blues", vmin=0),
    f"The transition matrix of all periods together, under the {RULES[rules].lower()}.",
    alt="A matrix of the probabilities of moving from each modal label to each other.",
    source=panel,
)
stays, returns = moves.loc[["Mode 1", "Mode 2"], "Mode 1"]
if pd.notna(stays):
    back = f", and one at the second mode moves to the first in {returns:.0%}"
    show.text(
        f"A price at the first mode is still there a {unit} later in {stays:.0%} of cases"
        f"{back if pd.notna(returns) else ''}."
    )

# %% [markdown]
# ## Entropy rates
#
# **The thesis's rules** take $\mu$ to be the chain's long-run law. We start the chain from the
# labels' frequencies, so that this law is always unique. A period that fails the gate has no
# labels, and its rate is *filled*: with $\log_2$ of the most states in any of the series' other
# periods or, if none of them passed, with $\log_2$ of its own length. A price that never moves
# fails the gate, and so counts as the least sticky of all.
#
# **The default rules** measure a rate in every period, with $\mu$ the observed shares. They add the
# entropy of the prices that are not modal, times their share, so that noise cannot pass for one
# steady state.

# %%
show.figure(
    "entropy",
    basic.histogram(
        {name: fit.periods["entropy_rate"] for name, fit in fits.items()},
        f"Entropy rate (bits a {unit})",
        "Periods",
    ),
    "The entropy rates of periods.",
    alt="Histograms of the entropy rate under each set of rules.",
    thesis="5.10",
    source=panel,
)
filled = (thesis.periods["n_modes"] == 0).mean()
show.text(
    f"Under the thesis's rules, {filled:.1%} of these rates are filled and not measured"
    + (", so its histogram mostly shows the fill." if filled > 0.5 else ".")
)
with show.if_possible():
    show.figure(
        "entropy-examples",
        gallery(examples.entropy_panels(default, [0.02, 0.1, 0.4, 0.6, 0.9, 0.98]), unit),
        "Periods from the lowest entropy rates above zero to the highest, under the default rules.",
        alt="Periods of prices, from nearly constant to moving among several values.",
        thesis="5.10, 5.11, 5.12",
        single_series=True,
        source=panel,
    )
    show.text(
        "A low rate is one price with rare departures. A high one is a price that moves among "
        "several values in no fixed order."
    )

# %% [markdown]
# ## From periods to series
#
# The thesis sums up a series by the Euclidean norms of its periods' durations and entropy rates.
# Both depend on the length of the series, so they compare only series of like length. We add the
# mean entropy rate, weighted by the number of prices, which does not.

# %%
names = {
    "duration_norm": f"Duration norm ({unit}s)",
    "entropy_norm": "Entropy norm (bits)",
    "mean_entropy": "Mean entropy (bits)",
}
show.figure(
    "norms",
    basic.histograms(
        {label: {name: fit.series[x] for name, fit in fits.items()} for x, label in names.items()}
    ),
    "Three measures of a series' stickiness. Stickier means longer, and fewer bits.",
    alt="Histograms over series of the duration norm, the entropy norm and the mean entropy.",
    source=panel,
)
norms = pd.DataFrame({name: fit.series["entropy_norm"] for name, fit in fits.items()}).round(9)
if (norms.nunique() > 2).all():
    show.text(
        "If the two sets of rules measured the same thing, they would rank series alike. The rank "
        f"correlation of their entropy norms is {number(norms.corr('spearman').iloc[0, 1], '.2f')}."
    )

# %% [markdown]
# The *variation* of a price, $\lVert \Delta \rVert_1$, is the sum of its absolute changes from each
# period to the next. The thesis measures it in z-scores, which makes a one-cent move in a flat
# series enormous; the default rules use log prices. Where a period lacks a mode of some order, its
# mean stands in.

# %%
variations = {name: period_tables.variations(fit) for name, fit in fits.items()}
units = dict(zip(fits, ["log points", "z-scores"], strict=True))
show.figure(
    "variation",
    basic.histograms(
        {f"{name}: variation ({units[name]})": x.iloc[:, :2] for name, x in variations.items()}
    ),
    "The variation of mean and reference prices, in series with more than one period.",
    alt="Histograms of the variation of mean and of reference prices, under each set of rules.",
    thesis="5.13",
    source=panel,
)
show.table(
    "variation",
    pd.DataFrame(
        {f"{name} ({units[name]})": x.median() for name, x in variations.items()}
    ).rename_axis("Price"),
    "Median variation, by the order of the mode.",
    source=panel,
)

# %%
rate = lead.series["mean_entropy"].median()
steadier = period_tables.reference_is_steadier(lead)
show.answer(
    f"Under the {RULES[rules].lower()}, the median series has an entropy rate of {rate:.2f} bits a "
    f"{unit}, where a fixed price has 0 and a coin toss has 1.",
    {"Median entropy rate of a series (bits)": rate},
)
if steadier.notna().all():
    outcome = compare(steadier["less"], steadier["more"], "holds", "is reversed", "is a tie")
    show.text(
        "The thesis finds that reference prices vary less than mean prices. Under the "
        f"{RULES[rules].lower()} that {outcome} here, if we count series and set the medians "
        "aside. It need not hold: when sale prices stay put while the regular price moves, the "
        "mean moves by less than the reference price does."
    )
    show.answer(
        f"Among series with several periods, the reference price varies less than the mean in "
        f"{number(steadier['less'], '.0%')}, and more in {number(steadier['more'], '.0%')}.",
        {"Share whose reference price varies less than the mean": steadier["less"]},
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** What is the entropy rate of a price that alternates between two values? Is that price
# sticky?

# %% tags=["solution"]
show.text(
    f"It is {entropy_rate([1, 2] * 10):.0f}, though the price changes at every step. Entropy "
    "measures how predictable a price is. @sec-facts measures how often it changes."
)

# %% [markdown] tags=["exercise"]
# **2.** Simulate prices that only step, and prices that are noisy as well. Does each set of rules
# rank them as you would?

# %% tags=["solution"]
kinds = {"Rigid": 0.0, "Noisy": 0.05}
entropies = {
    title: {
        kind: st.analyze(stepped_prices(20, sale_start=0, scatter=noise, seed=seed), rules=name)
        .series["mean_entropy"]
        .median()
        for kind, noise in kinds.items()
    }
    for name, title in RULES.items()
}
show.table(
    "rigid-and-noisy",
    pd.DataFrame(entropies).rename_axis("Prices"),
    "Median entropy rates, in bits.",
    source="simulated data",
)
