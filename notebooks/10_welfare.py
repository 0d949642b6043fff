# %% [markdown]
# # What a price rise costs {#sec-welfare}
#
# **If a chain raises its prices or closes, where do its trips go, and what do households lose?**

# %%
import numpy as np
import pandas as pd
from scipy import special

import stickiness as st
from stickiness.paper import shoppers
from stickiness.report import listing, literal, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # a path, a list of paths or a DataFrame. None: a simulated panel
trip_reading = {}  # keywords of st.choice.read_trips, such as {"most_stores": 4}
fitting = {}  # keywords of st.choice.fit, such as {"likelihood": "separate"}
anonymise = False
held_out = 0.25
rise_store = ""
rises = [0.1, 0.2, 0.3]
seed = 0
quick = False

# %%
panel, truth, raiser = shoppers.panel(
    trips, trip_reading, anonymise, held_out, seed, quick, rise_store
)
sampling = shoppers.sampling(fitting, truth, quick)
mixture = st.choice.fit(panel, seed, progress=False, **sampling)
normal = st.choice.fit(panel, seed, progress=False, tastes="normal", **sampling)
fits = {"Flexible": mixture, "Normal": normal}

# %% [markdown]
# ## Three measures
#
# A household expects $\delta_j \, \mathrm{E}[\lambda]$ trips to store $j$. A higher price there
# lowers that share, and also the location $\mu$ of @eq-share-location, so the household shops less.
# The *elasticity* is the % change in a store's trips when one price rises by 1%. The *diversion
# ratio* is the part of the lost trips that goes to a given rival, or is not made at all.
#
# The *compensating variation* is the extra income $m$ that leaves the household as well off, which
# for @burda2010 means restoring $\mu$. They do not say how income enters utility. Our reading is
# that it acts as a discount on every price by the factor $E / (E + m)$, where $E$ is the
# household's spending. If store $j$ raises prices by $x_j$, and $b_j$ is the price coefficient
# there, $m$ solves
#
# $$\sum_j \delta_j \left( \frac{(1 + x_j) \, E}{E + m} \right)^{b_j} = 1.$$ {#eq-compensation}
#
# No rise then costs nothing, and a rise of $x$ at every store costs $xE$. A closed store is one
# with an infinite price. Throughout, prices are taken as given: rivals do not respond, and we
# assume that stores did not set their prices on demand that we cannot see.

# %% tags=["lesson"]
utilities = np.array([5.0, 4.5, 4.0])
shares = special.softmax(utilities)


def by_hand(rise, slope=-4):
    return 200 * (shares @ (1 + np.array(rise)) ** slope) ** (1 / slope) - 200


dearer = special.softmax(utilities - 4 * np.log([1.2, 1, 1]))
show.text(
    "Take a household that spends 200 dollars a month, with a price coefficient of −4. Its three "
    f"stores have utilities {listing(map(number, utilities))}, and so shares of "
    f"{listing(f'{each:.0%}' for each in shares)}. A 20% rise at the first makes them "
    f"{listing(f'{each:.0%}' for each in dearer)}. Carrying on as before would cost "
    f"{0.2 * 200 * shares[0]:.2f} dollars more. @eq-compensation gives "
    f"{by_hand([0.2, 0, 0]):.2f}, which is less because the household goes elsewhere."
)

# %% [markdown] tags=["exercise"]
# **1.** Check that the `cost` of a 20% rise at all three stores is 20% of spending. Why does the
# price coefficient not matter?

# %% tags=["solution"]
cost = by_hand([0.2, 0.2, 0.2], slope=-4)  # answer
show.text(
    f"It is {cost:.2f} at a coefficient of −4, and {by_hand([0.2] * 3, -1):.2f} at −1. "
    "Relative prices have not changed, so there is nowhere to switch to."
)

# %% [markdown]
# ## Where the trips go
#
# We add up over every household and period, for each of a sample of draws from the models of
# @sec-stores.

# %%
diverted = st.choice.diversion(fits | truth).xs(raiser, level="price_of").only("mean")
show.table("diversion", diverted, f"Where the trips go that {literal(raiser)} loses, as shares.")
own = st.choice.elasticities(fits).xs((raiser, raiser), level=["store", "price_of"])
show.text(
    f"A 1% rise changes the trips to {literal(raiser)} by {number(own.pick('Flexible'), '.2f')}% "
    f"with flexible tastes, and by {number(own.pick('Normal'), '.2f')}% with normal ones. A small "
    "change depends mostly on today's shares, which both models fit."
)

# %% [markdown]
# ## What a rise costs
#
# If a household's price coefficient is not negative at every store, or it would need over ten times
# its spending, we record *no solution*. Mean costs are over the rest. @sec-groups gives them for
# each group of households.

# %%
with show.if_possible("These trips cannot say what a rise costs."):
    costs = st.choice.compensating_variation(fits | truth, raiser, rises)
    everyone = costs.xs("Everyone", level="group")
    show.table("compensation", everyone.only("mean"))
    largest = everyone.xs(max(rises), level="rise")
    cost, percent, unsolved = (largest.pick("Flexible", x) for x in ("mean", "percent", "unsolved"))
    show.answer(
        f"In {'a simulated' if truth else 'this'} panel, a {costs.about.label(max(rises))} rise at "
        f"{literal(raiser)} costs the mean household {stated(cost)} a {costs.about.unit}, or "
        f"{number(percent)}% of its spending; with normal tastes {stated(largest.pick('Normal'))}. "
        f"For {number(unsolved)} of households there is no solution.{shoppers.caveat(costs)}",
        {
            "Cost of the largest price rise": cost,
            "Cost of the largest price rise, % of spending": percent,
        },
    )
    show.text(
        "For each group and rise we test whether the two models give the same mean cost "
        "[@hausman1978], with the two variances added, which is conservative. It rejects at 5% in "
        f"{shoppers.rejections(costs)}. The authors report a strong rejection."
    )

# %% [markdown] tags=["exercise"]
# **2.** Half of all households have a price coefficient of $-1$ and half of $-7$. What is lost by
# giving them all the mean, $-4$? Find the `mixed` cost of a 60% rise at the first store.

# %% tags=["solution"]
slow, keen = by_hand([0.6, 0, 0], -1), by_hand([0.6, 0, 0], -7)
mixed = (slow + keen) / 2  # answer
show.text(
    f"For a small rise, almost nothing. This one costs {mixed:.1f} on average, and "
    f"{by_hand([0.6, 0, 0], -4):.1f} at the mean coefficient. That understates it, and "
    f"hides that one kind loses {slow:.1f} and the other only {keen:.1f}."
)

# %% [markdown]
# A rise can cost no more than its size times spending. A closure has no such bound: its cost
# explodes as the price coefficient nears zero, so a few households would decide the mean. We give
# only its median.

# %%
closure = st.choice.counterfactual(fits | truth, closed=raiser).xs("All stores", level="store")
show.table("closure", closure.only("trips_change", "median_cost", "unsolved").only("mean"))

# %% [markdown]
# ## Against the authors' figures
#
# To first order, a small rise costs its size times what the household spends at the chain, whatever
# the price coefficient. So two models that fit the same shares cannot differ much on a small rise.
# The authors' two models do, for a rise at Walmart, where their households spend 84 dollars a
# month. We saw only their slides, and the published article may differ.

# %%
quoted = pd.DataFrame(
    {
        "Flexible": [5.96, 8.57, 10.6],
        "Normal": [17.76, 22.12, 26.36],
        "Flexible, unemployed": [8.22, 7.76, 3.86],
        "Rise × 84": [8.4, 16.8, 25.2],
    },
    pd.Index(["10%", "20%", "30%"], name="Rise"),
)
title = "The authors' compensating variation in dollars a month, and the cost of the old purchases."
source = "quoted from the slides of @burda2010; the last column is ours"
show.table("compensation-quoted", quoted, title, ".2f", source=source)
show.text(
    f"Their normal model's cost of a 10% rise is {quoted.iloc[0, 1] / quoted.iloc[0, 0]:.1f} times "
    "their flexible model's. In that normal benchmark, which they argue against, the mean cost "
    "exceeds that of the old purchases; in their preferred model it does not. But there the cost "
    "to the unemployed falls as the rise grows. A compensating variation in the usual sense can do "
    "neither, so their income must enter utility in some other way than ours."
)
show.answer("In the authors' preferred model, one group's cost falls as the rise grows.")
