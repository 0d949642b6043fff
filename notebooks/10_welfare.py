# %% [markdown]
# # What a price rise costs {#sec-welfare}
#
# **If a chain raises its prices or closes, where do its trips go, and what do households lose?**

# %%
import numpy as np
import pandas as pd
from scipy import optimize, special

import stickiness as st
from stickiness.choice.posterior.welfare import busiest, monthly_spending
from stickiness.paper import shoppers
from stickiness.paper.shoppers import disagreements, side_by_side, with_set
from stickiness.plots import choice as plots
from stickiness.report import listing, literal, number, show, so_many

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
dearer = special.softmax(utilities - 4 * np.log([1.2, 1, 1]))


def by_hand(raised, slope=-4.0, spent=200.0):
    def loss(income):
        return shares @ ((1 + np.array(raised)) * spent / (spent + income)) ** slope - 1

    return optimize.brentq(loss, -1, spent)


show.text(
    "Take a household that spends 200 dollars a month, with a price coefficient of −4. Its three "
    f"stores have utilities {listing(map(number, utilities))}, and so shares of "
    f"{listing(f'{each:.0%}' for each in shares)}. A 20% rise at the first makes them "
    f"{listing(f'{each:.0%}' for each in dearer)}. Carrying on as before would cost "
    f"{0.2 * 200 * shares[0]:.2f} dollars more. @eq-compensation gives {by_hand([0.2, 0, 0]):.2f}, "
    "which is less because the household goes elsewhere."
)

# %% [markdown]
# ## Where the trips go
#
# We add up over every household and period, for each of a sample of draws from the models of
# @sec-stores.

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
models = fits | ({"Truth": truth} if truth else {})
responses = {
    name: pd.concat(
        {"Elasticity": st.choice.elasticities(each), "Diversion": st.choice.diversion(each)},
        names=["Measure"],
    )
    for name, each in models.items()
}

# %%
warning, period = shoppers.caveat(*fits.values()), fits["Flexible"].design.period
at_raiser = {name: each.xs(raiser, level="price_of") for name, each in responses.items()}
true_responses = at_raiser.pop("Truth")["mean"] if truth else None
show.table(
    "substitution",
    side_by_side(at_raiser, "Trips to", true_responses, ".3f").groupby("Measure").head(12),
    f"Responses to the price of {literal(raiser)}, with 90% sets. The table's file has every pair "
    f"of stores.{warning}",
    formats=".3f",
    source=source,
    numbers=pd.concat(responses, names=["model"]),
)
own, diverted = (
    at_raiser["Flexible"].loc[("Elasticity", raiser)],
    at_raiser["Flexible"]["mean"]["Diversion"],
)
rows = len(at_raiser["Normal"])
show.text(
    f"A 1% rise changes the trips to {literal(raiser)} by {number(own['mean'], '.1f')}%. The "
    f"largest part, {diverted.max():.0%}, goes to {literal(diverted.idxmax())}. The two models' "
    f"sets overlap in {so_many(rows - len(disagreements(at_raiser)), rows, 'row')}. "
    "A small change depends mostly on today's shares, which both models fit."
)

# %% [markdown]
# ## Large changes
#
# A large change depends on who is slow to switch, and so on the shape of tastes. If a household's
# price coefficient is not negative at every store, or it would need over ten times its spending, we
# record *no solution*. Costs are means over the rest.

# %%
sizes = sorted(set(rises))
top, rival = sizes[-1], busiest(panel[panel["store"] != raiser])
changes = {
    f"{100 * top:g}% rise": {"rises": {raiser: top}},
    "At both chains": {"rises": {raiser: top, rival: top}},
    "Closure": {"closed": [raiser]},
}
outcomes = {
    name: pd.concat(
        {label: st.choice.counterfactual(each, **change) for label, change in changes.items()},
        names=["Change"],
    )
    for name, each in models.items()
}
costs = {
    name: st.choice.compensating_variation(each, raiser, sizes) for name, each in models.items()
}

# %%
money = "simulated dollars" if truth else "the units of your spending"
units = f"per {period}, in {money}" if "spending" in panel else "per 100 spent"
shown = {name: shoppers.main_outcomes(each, raiser) for name, each in outcomes.items()}
true_outcomes = shown.pop("Truth")["mean"] if truth else None
show.table(
    "counterfactuals",
    side_by_side(shown, "Outcome", true_outcomes),
    f"A rise at {literal(raiser)}, the same at {literal(rival)} too, and the closure of "
    f"{literal(raiser)}, with 90% sets. Trips are per household and {period}. Costs are {units}; "
    f"mean spending is {number(monthly_spending(fits['Flexible']).mean())}.{warning}",
    formats=".2f",
    source=source,
    numbers=pd.concat(outcomes, names=["model"]),
)
rise_gap, closure_gap = (
    shown["Normal"].loc[(label, "Cost"), "mean"]
    / (shown["Flexible"].loc[(label, "Cost"), "mean"] or np.nan)
    - 1
    for label in (next(iter(changes)), "Closure")
)
apart = [f"{outcome.lower()} ({change.lower()})" for change, outcome in disagreements(shown)]
stuck = {name: each.loc[("Closure", "No solution, %"), "mean"] for name, each in shown.items()}
show.text(
    f"Normal tastes change the cost of the rise by {number(rise_gap, '+.1%')}, and that of the "
    f"closure by {number(closure_gap, '+.1%')}. In the tails, they leave {stuck['Normal']:.1f}% of "
    f"households with no solution, against {stuck['Flexible']:.1f}%. "
    + (f"The sets fail to overlap for {listing(apart)}." if apart else "All the sets overlap.")
)

# %%
by_group = {name: costs[name].loc[top] for name in fits}
if len(by_group["Flexible"]) > 1:
    show.figure(
        "compensation-groups",
        plots.intervals(
            by_group,
            "Compensating variation, with its 90% set",
            costs["Truth"].loc[top, "mean"] if truth else None,
        ),
        f"The cost of a {100 * top:g}% rise at {literal(raiser)} {units}, by group. The figure's "
        f"file has each of the `rises`.{warning}",
        alt="Means and intervals of the compensating variation for each demographic group.",
        source=source,
        numbers=pd.concat(costs, names=["model"]),
    )
    show.text(
        f"In {'this panel' if trips else 'this simulation'}, households with "
        f"*{literal(by_group['Flexible']['mean'].fillna(0).idxmax())}* lose most. A group "
        "loses more if it spends more, favours the chain, or is slow to switch; other traits are "
        "not held fixed."
    )
cost = by_group["Flexible"].loc["Everyone"]
unsolved = f" For {cost.unsolved:.0%} of households there is no solution."
show.answer(
    f"In {'the simulated' if truth else 'this'} panel, a {100 * top:g}% rise at {literal(raiser)} "
    f"costs the mean household {with_set(cost)} {units}: {number(cost.percent, '.1f')}% of its "
    f"spending. Assuming normal tastes changes that by {number(rise_gap, '+.1%')}, and the cost of "
    f"the chain's closure by {number(closure_gap, '+.1%')}."
    f"{unsolved if cost.unsolved >= 0.005 else ''}{warning}{shoppers.SHORTENED if quick else ''}",
    {"Cost of the largest price rise, % of spending": cost.percent},
)

# %% tags=["lesson"]
if truth:
    purchases = st.choice.margarine(shoppers.BRANDS, shoppers.FEWEST_PURCHASES)
    first, _ = st.choice.split_months(purchases, held_out, by_household=True)
    choices = shoppers.example_model(model, "choice")
    brands = {
        name: st.choice.fit(first, seed, progress=False, tastes=name.lower(), **choices)
        for name in fits
    }
    leader = busiest(first)
    moves = {"−30%": -0.3, "None": 0, "+30%": 0.3, "+100%": 1}
    leads = {
        name: pd.concat(
            {label: st.choice.counterfactual(fit, {leader: rise}) for label, rise in moves.items()}
        ).xs(("share", leader), level=["measure", "store"])
        for name, fit in brands.items()
    }
    own_price = {
        name: st.choice.elasticities(fit).loc[(leader, leader)] for name, fit in brands.items()
    }

# %% tags=["lesson"]
if truth:
    show.text(
        "## Real households\n\n"
        f"For the margarine buyers of @sec-stores, the elasticity of the best seller, {leader}, is "
        f"{with_set(own_price['Flexible'])} with flexible tastes and "
        f"{with_set(own_price['Normal'])} with normal ones."
    )
    show.table(
        "margarine-shares",
        side_by_side(leads, "Change in its price"),
        f"The share of purchases that go to {leader}, with 90% sets."
        f"{shoppers.caveat(*brands.values())}",
        source=shoppers.MARGARINE,
        numbers=pd.concat(leads, names=["model", "change"]),
    )
    widest = (leads["Flexible"]["mean"] - leads["Normal"]["mean"]).abs().max()
    keenest = {k: fit.summary("beta_quantiles").loc[("price", 0.05)] for k, fit in brands.items()}
    show.text(
        f"The two models' shares differ by at most {100 * widest:.1f} percentage points. As for "
        "who responds, the keenest twentieth of households have price coefficients below "
        f"{with_set(keenest['Flexible'], '.1f')} with flexible tastes, and below "
        f"{with_set(keenest['Normal'], '.1f')} with normal ones."
    )

# %% [markdown]
# ## Against the authors' figures
#
# To first order, a small rise costs its size times what the household spends at the chain, whatever
# the price coefficient. So two models that fit the same shares cannot differ much on a small rise.
# The authors' two models do, for a rise at Walmart, where their households spend 84 dollars a
# month.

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
    source="quoted from the slides of @burda2010",
)
flexible_cost, normal_cost = (costs[name].loc[(sizes[0], "Everyone"), "mean"] for name in fits)
theirs, above = quoted["Normal"] / quoted["Flexible"], quoted["Normal"] > quoted.iloc[:, -1]
show.text(
    f"Their normal model's cost of a 10% rise is {theirs['10%']:.1f} times their flexible model's. "
    f"Our ratio for a {100 * sizes[0]:g}% rise is "
    f"{number(normal_cost / (flexible_cost or np.nan), '.2f')}. A compensating variation in the "
    "usual sense cannot exceed the cost of the old purchases, so their income must enter utility "
    "in some other way than ours."
)
show.answer(
    f"In {so_many(above.sum(), len(above), 'case')}, the authors' figure for normal tastes exceeds "
    "the cost of buying exactly what was bought before."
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
