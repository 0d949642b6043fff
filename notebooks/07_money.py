# %% [markdown]
# # What it means for monetary policy {#sec-money}
#
# **How long would a shock to money move output, and does the way of removing sales decide?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import findings
from stickiness.report import number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
money_shock = 0.01
kurtosis_trim = "scaled"
pool_stores = False
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0
quick = False

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)
both = ["price", "regular_price"]

# %% [markdown]
# ## The effect of a shock
#
# Money rises once and for all by $\delta$, and every firm would like to raise its price as much.
# Until they have all done so, money buys more and output is high: in logs, output is money less the
# price level. We call the sum of output over time, divided by $\delta$, the *effect*. It is the
# length of time at full strength that would add up to the same.

# %% [markdown] tags=["lesson"]
# Suppose that each week a random tenth of firms may change their price.

# %% tags=["lesson"]
waiting = 0.9 ** np.arange(1, 200)
show.text(
    f"The share of firms still waiting is {waiting[0]:.2f}, then {waiting[1]:.2f}, then "
    f"{waiting[2]:.2f}, and so on. These sum to an effect of {waiting.sum():.0f} weeks."
)

# %% [markdown]
# ## Kurtosis over frequency
#
# If the firms that move are those whose prices are most wrong, the price level catches up sooner
# than if they were picked at random. Such selection also makes changes alike in size, which lowers
# their kurtosis. @alvarez2016 show that in a wide class of models, with low inflation, a small
# shock and a unit elasticity of labour supply,
#
# $$\text{effect} = \frac{\text{kurtosis}}{6 f}.$$ {#eq-sufficient}
#
# Kurtosis is 6 under Calvo pricing, 3 under Taylor's and 1 with a menu cost. Here $f$ counts
# changes a step of the calendar, including any steps at which the shop is closed.
#
# The general proof is long, but where the time of a change does not depend on the price it takes
# three steps. Let a price last a time $T$, whose mean is $1 / f$.
#
# 1. A firm holds output up until its next change. A shock is more likely to fall in a long spell
#    than in a short one, so the mean wait is $\mathrm{E}[T^2] / (2\,\mathrm{E}[T])$. That is
#    the effect.
# 2. The price that the firm would like is a random walk, so a change after a time $T$ is normal
#    with variance $\sigma^2 T$. Its second moment is $\sigma^2 \mathrm{E}[T]$ and its fourth is
#    $3 \sigma^4 \mathrm{E}[T^2]$, so its kurtosis is $3\,\mathrm{E}[T^2] / \mathrm{E}[T]^2$.
# 3. Multiply that by $\mathrm{E}[T] / 6$, which is $1 / (6 f)$, and the mean wait is what remains.
#
# Kurtosis is a fourth power, so it needs care. Products whose changes are of unlike scale would
# look fat-tailed together. So we standardise changes within their category, if there are any, and
# divide out the mixing that is left between products. It shows in how far the sizes of one
# product's changes go together [@alvarez2022]. By default we also leave out changes under 0.1%, and
# those so large that they are probably mistyped: beyond a factor of 10/3, or ten times the
# category's mean size.
#
# A sample that happens to miss the rare large changes has a low kurtosis, and is sure of it. So we
# stretch the upper arm of its interval, and of the effect's, by up to 3.5 times. We chose that
# stretch on simulations, and it vanishes in large samples. The estimate itself tends to be low in
# a small one: @tbl-marks shows what we measure on copies of these data where the truth is known.

# %%
with show.if_possible():
    facts = st.regular.key_facts(regular, both, kurtosis_trim=kurtosis_trim, **counting)
    show.table("effect", facts.only("frequency", "kurtosis", "money"), "The effect of money.")
    show.keep(unit=facts.about.unit, effect=facts.pick("regular", "money"))

# %%
with show.if_possible():
    untrimmed = st.regular.price_facts(regular, "regular_price", kurtosis_trim="none", **counting)
    trimmed = st.regular.price_facts(regular, "regular_price", kurtosis_trim="fixed", **counting)
    show.text(
        f"With every regular change, kurtosis is {number(untrimmed.pick('kurtosis'))}. Without "
        f"those under 0.1% or beyond a factor of 10/3, it is {number(trimmed.pick('kurtosis'))}."
    )

# %% [markdown]
# @fig-robustness has the effect under every way of removing sales.

# %%
with show.if_possible("These data have too few changes of regular price to say."):
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "money"))
    show.answer(*findings.answer(table, "money"))

# %% [markdown] tags=["exercise"]
# **1.** Check that simulated Calvo firms have the kurtosis that theory gives them, and put it in
# `kurtosis`. Then try `"taylor"` and `"menu_cost"`.

# %% tags=["solution"]
changes = np.diff(st.regular.Economy("calvo").log_prices(3000, 400, seed))
kurtosis = pd.Series(changes[changes != 0]).kurt() + 3  # answer
show.text(f"It is {kurtosis:.1f}. pandas gives the excess over a normal distribution's 3.")

# %% [markdown] tags=["lesson"]
# ## The same frequency under each theory
#
# Now hold the frequency and mean size of changes at the data's, and vary the theory. We give each
# simulated economy a shock of `money_shock`. Its kurtosis is the theory's own, and not the data's,
# so its effect is to be compared with @eq-sufficient at that kurtosis. The effect is the area
# under a line. The simulations run in whole steps, which puts them a little below the formula.

# %% tags=["lesson"]
with show.if_possible():
    facts = st.regular.key_facts(regular, "regular_price", **counting)
    outputs = st.facts.money.calibrated(facts, money_shock, seed, effort=0.1 if quick else 1)
    show.figure("money", outputs)
    effects, unit = outputs.sum(), outputs.about.unit
    show.text(
        f"At the data's frequency, it would be {effects['calvo']:.1f} {unit}s under Calvo pricing, "
        f"{effects['taylor']:.1f} under Taylor's and {effects['menu_cost']:.1f} with a menu cost."
    )

# %% [markdown] tags=["exercise"]
# **2.** Which of the three economies cares how large the shock is? Put the effects of a shock of
# 20% in `large`.

# %% tags=["solution"]
small = st.facts.money.responses(0.05, 0.08, 0.02, seed, effort=0.1).sum()
large = st.facts.money.responses(0.05, 0.08, 0.2, seed, effort=0.1).sum()  # answer
show.text(
    f"Calvo's effect goes from {small['calvo']:.1f} steps to {large['calvo']:.1f}, Taylor's from "
    f"{small['taylor']:.1f} to {large['taylor']:.1f}, and a menu cost's from "
    f"{small['menu_cost']:.1f} to {large['menu_cost']:.1f}. A shock wider than the band makes "
    "every menu-cost firm move at once."
)
