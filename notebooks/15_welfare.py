# %% [markdown]
# # What a price rise costs {#sec-welfare}
#
# **If one chain raises its prices, how much more income would leave a household as well off?**

# %%
import numpy as np
import pandas as pd
from scipy import optimize, special

import stickiness as st
from stickiness.choice.posterior.summaries import heading
from stickiness.choice.posterior.welfare import EVERYONE, busiest, monthly_spending
from stickiness.paper import shoppers
from stickiness.plots import choice as plots
from stickiness.report import literal, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # a path, a list of paths or a DataFrame. None: a simulated panel
trip_reading = {}  # keywords of st.choice.read_trips, such as {"most_stores": 4}
anonymise = False
rise_store = ""
rises = [0.1, 0.2, 0.3]
held_out = 0.25
fitting = {}  # keywords of st.choice.fit, such as {"prior_sd": 5}
seed = 0
quick = False

# %% [markdown]
# ## Compensating variation
#
# @burda2012 measure welfare by the expected intensity of shopping,
# $\sum_j \delta_j \, \mathrm{E}[\lambda_j]$, and ask what income restores it after a price rise.
# All stores share the location $\mu$ of @eq-share-location, and the intensity rises with it. So
# restoring the intensity means restoring $\mu$.
#
# Their slides do not say how income enters utility. Our reading is that an extra income $m$, spread
# over the stores by their shares, acts as a discount on every price by the factor $E / (E + m)$,
# where $E$ is the household's spending that month. If store $j$ raises prices by $x_j$, and $b_j$
# is the household's coefficient on log price there, then $m$ solves
#
# $$\sum_j \delta_j \left( \frac{(1 + x_j) \, E}{E + m} \right)^{b_j} = 1.$$ {#eq-compensation}
#
# No rise then costs nothing, and a rise of $x$ at every store costs $xE$.

# %% [markdown] tags=["lesson"]
# Take a household that spends 200 a month at three stores, with a price coefficient of $-4$.

# %% tags=["lesson"]
utilities = np.array([5.0, 4.5, 4.0])
shares = special.softmax(utilities)


def by_hand(raised, slope=-4.0, spent=200.0):
    def loss(income):
        return shares @ ((1 + np.array(raised)) * spent / (spent + income)) ** slope - 1

    return optimize.brentq(loss, -1, spent)


show.text(
    f"The first store has {shares[0]:.0%} of its custom. If that store raises prices by 20%, "
    f"carrying on as before would cost {0.2 * 200 * shares[0]:.2f} more. @eq-compensation gives "
    f"{by_hand([0.2, 0, 0]):.2f}, which is less because the household goes elsewhere."
)

# %% [markdown]
# ## All households
#
# We solve @eq-compensation for every household and month under a sample of posterior draws from the
# models of @sec-stores. Where a household's price coefficient is not negative at every store, more
# income need not help it and we record no solution. Means are over the rest, and the share with no
# solution stands beside them.

# %%
aliases = None  # of the stores
if trips is None:
    truth = shoppers.houston(held_out, seed, quick)
    panel, source = truth.trips, "simulated data"
else:
    truth, source = None, "your trips"
    panel = st.choice.read_trips(trips, **trip_reading)
    if anonymise:
        hidden, aliases = st.choice.anonymise_trips(panel)
        panel = st.choice.read_trips(hidden)

# %%
model = shoppers.short_chains(fitting) if quick else fitting
fits = {
    kind.capitalize(): st.choice.fit(panel, seed, progress=False, tastes=kind, **model)
    for kind in ("flexible", "normal")
}

# %%
raiser = shoppers.alias(rise_store, aliases) or busiest(panel)
sizes = sorted(set(rises))
costs = {name: st.choice.compensating_variation(fit, raiser, sizes) for name, fit in fits.items()}
true_cost = st.choice.compensating_variation(truth, raiser, sizes)["mean"] if truth else None

# %%
warning = shoppers.caveat(*fits.values())
units = "a month" if "spending" in panel else "per 100 spent"
percent = {size: f"{100 * size:g}%" for size in sizes}

pooled = pd.concat(costs, names=["model"]).xs(EVERYONE, level="group").swaplevel().sort_index()
names = {"mean": "Mean", "low": "5%", "high": "95%", "unsolved": "No solution"}
table = pooled[list(names)].rename(columns=names)
if truth:
    table.insert(0, "Truth", true_cost.xs(EVERYONE, level="group").reindex(table.index, level=0))
show.table(
    "compensation",
    table.rename(index=percent).rename_axis(["Rise", heading("Model", pooled)]),
    f"Mean compensating variation {units} for a rise at {literal(raiser)}, with its 90% set. "
    f"Mean spending is {number(monthly_spending(fits['Flexible']).mean())}.{warning}",
    formats=dict.fromkeys(table, ".2f") | {"No solution": ".1%"},
    source=source,
)

# %% [markdown]
# ## By group
#
# A group loses more if it spends more, favours the chain, or is slow to switch. These are means
# over the households in the panel, and not the effects of a trait with the others held fixed.

# %%
top = sizes[-1]
show.figure(
    "compensation-groups",
    plots.intervals(
        {name: cost.loc[top] for name, cost in costs.items()},
        f"Compensating variation {units}, with its 90% set",
        true_cost[top] if truth else None,
    ),
    f"The cost of a {percent[top]} rise at {literal(raiser)}, by group.{warning}",
    alt="Means and intervals of the compensating variation for each demographic group.",
    source=source,
)
for start in range(0, len(sizes), 3):
    wide = {
        f"{percent[size]}, {name.lower()}": cost.loc[size, "mean"]
        for size in sizes[start : start + 3]
        for name, cost in costs.items()
    }
    show.table(
        f"compensation-groups-{start // 3 + 1}",
        pd.DataFrame(wide).rename_axis(heading("Group", pooled)),
        f"Mean compensating variation {units}, by group, rise and model.{warning}",
        formats=".2f",
        source=source,
    )

# %% [markdown]
# ## Against the authors' figures
#
# To first order, a small rise costs its size times what the household spends at the chain,
# whatever the price coefficient. Tastes enter only through switching, which makes the cost smaller.
# So two models that fit the same shares cannot differ much on a small rise. The authors' two models
# do, for a rise at Walmart, where their households spend 84 dollars a month.

# %%
quoted = pd.DataFrame(
    {"Flexible": [5.96, 8.57, 10.6], "Normal": [17.76, 22.12, 26.36]},
    pd.Index(["10%", "20%", "30%"], name="Rise"),
)
quoted["Cost of the old purchases"] = 84 * np.array([0.1, 0.2, 0.3])
show.table(
    "compensation-quoted",
    quoted,
    "The authors' compensating variation in dollars a month. The last column is ours: the rise "
    "times 84 dollars.",
    formats=".2f",
    source="quoted from @burda2012",
)
least = pooled.loc[sizes[0]]
ours = least.loc["Normal", "mean"] / (least.loc["Flexible", "mean"] or np.nan)
theirs, above = quoted["Normal"] / quoted["Flexible"], quoted["Normal"] > quoted.iloc[:, -1]
show.text(
    f"Their normal model's cost of a 10% rise is {theirs['10%']:.1f} times their flexible model's. "
    f"Our ratio for a {percent[sizes[0]]} rise is {number(ours, '.2f')}. In {above.sum()} of their "
    f"{len(above)} cases the normal figure exceeds the cost of buying exactly what was bought "
    "before. A compensating variation in the usual sense cannot, so their income must enter "
    "utility in some other way than ours."
)

# %%
best, plain = pooled.loc[(top, "Flexible")], pooled.loc[(top, "Normal")]
true_top = f", and the true cost is {number(true_cost[top, EVERYONE], '.2f')}" if truth else ""
shortened = shoppers.SHORTENED if quick else ""
unsolved = f" For {best.unsolved:.0%} of households there is no solution."
show.answer(
    f"In {'the simulated' if truth else 'this'} panel, a {percent[top]} rise at {literal(raiser)} "
    f"costs the mean household {number(best['mean'], '.2f')} {units} (90% set "
    f"{number(best.low, '.2f')} to {number(best.high, '.2f')}), or {number(best.percent, '.1f')}% "
    f"of its spending. The normal model gives {number(plain['mean'], '.2f')}{true_top}."
    f"{unsolved if best.unsolved >= 0.005 else ''}{warning}{shortened}",
    {"Cost of the largest price rise, % of spending": best.percent},
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Check by hand that a 20% rise at all three stores costs 20% of spending. Why does the price
# coefficient not matter?

# %% tags=["solution"]
show.text(
    f"It costs {by_hand([0.2] * 3):.2f} at a coefficient of −4, and {by_hand([0.2] * 3, -1):.2f} "
    "at −1. Relative prices have not changed, so there is nowhere to switch to."
)

# %% [markdown] tags=["exercise"]
# **2.** Half of all households have a price coefficient of $-1$ and half of $-7$. What is lost by
# giving them all the mean, $-4$?

# %% tags=["solution"]
mixed = {
    f"{x:.0%}": [by_hand([x, 0, 0], slope) for slope in (-1, -7, -4)] for x in (0.01, 0.1, 0.3, 0.6)
}
kinds = pd.DataFrame(mixed, ["At −1", "At −7", "At −4"]).T.rename_axis("Rise")
kinds.insert(2, "Their mean", kinds.iloc[:, :2].mean(axis=1))
show.table("compensation-kinds", kinds, "The cost of a rise at the first store.")
show.text(
    "For a small rise, almost nothing. For a large one the mean coefficient understates the mean "
    "cost, and hides that one kind loses far more than the other."
)
