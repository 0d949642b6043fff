# %% [markdown]
# # How prices are set {#sec-setting}
#
# **Does a price change because its time has come, or because it is wrong?**

# %%
import stickiness as st
from stickiness.paper import findings
from stickiness.report import listing, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
kurtosis_trim = "scaled"
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)

# %% [markdown]
# There are three classic theories. A *Calvo* firm may change its price only when a random chance
# comes [@calvo1983]. A *Taylor* firm changes it at fixed intervals [@taylor1980]. A firm with a
# *menu cost* pays to change it, and does so when the price has become wrong enough. They can all
# give the same frequency of change, so we need other marks to tell them apart. All the marks here
# are of regular prices. @sec-habits has more, and holds the data against each theory.
#
# ## The age of a price
#
# The *hazard* is the chance that a price changes now, given that it has lasted until now. By age,
# Calvo's is flat and Taylor's is a spike. A menu cost's rises at first, since a new price is right.

# %% [markdown] tags=["lesson"]
# Of 100 new prices, let 20 change in their first week and 16 in their second. The hazard is 20/100
# and then 16/80, which is flat. Now mix 50 prices that have a hazard of 40% with 50 that never
# change. The hazard is 20/100 and then 12/80. It falls, though no single price's does.

# %% [markdown]
# Read the young ages with care, since a price that is soon replaced is hard to tell from a sale.
# Each method takes a dip for a sale up to some length, which is 13 weeks for the joint model. A
# regular cut that is undone within that limit is missed, and one that is undone just after it is
# counted. So a trough below the limit, and a rebound above it, may be the method's and not the
# seller's.

# %%
with show.if_possible():
    ages = st.regular.hazard(regular, "regular_price", bins=6, intervals=True, **counting)
    show.figure("hazard", ages)

# %%
with show.if_possible("These data have too few changes of regular price to say."):
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "hazard_slope"))
    show.answer(*findings.answer(table, "hazard_slope"))

# %% [markdown]
# ## How far a price is out of line
#
# We cannot see the price that a firm would like, but other stores and its costs give hints. A
# price's *gap* is how far it stands above the same product in other stores [@campbell2007], or
# above its own cost, less the distance that has been usual for it so far. Under a menu cost, the
# hazard against last step's gap is a V: prices far out of line, either way, are the ones that move.
# Calvo's is flat. Taylor's bends a little, because old prices have drifted furthest. Stores of one
# chain are not rivals, and when they all go wrong together no gap opens between them. So we judge
# by cost where there is one. Every theory has a change close the gap, so it is the line for all
# changes, and not those for rises and cuts, that tells them apart.

# %% [markdown] tags=["lesson"]
# A store usually charges 5% more than the others. They raise their prices by 8% and it does not, so
# it now charges 3% less. Its gap is −8%.

# %%
with show.if_possible():
    gaps = st.regular.gap_hazard(regular, "regular_price", bins=7, intervals=True, **counting)
    show.figure("gap-hazard", gaps)

# %%
with show.if_possible():
    margins = st.regular.gap_hazard(
        regular, "regular_price", against="cost", bins=7, intervals=True, **counting
    )
    show.figure("cost-hazard", margins)

# %%
with show.if_possible():
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "state_dependence"))
    show.answer(*findings.answer(table, "state_dependence"))

# %%
with show.if_possible():
    moves = st.facts.reference.moves_with_cost(panel)
    steady, moving = moves.pick("None", "changed"), moves.pick("Over 5%", "changed")
    show.text(
        "@eichenbaum2011 make a like test with the commonest price and cost of each quarter, and "
        "find that the price seldom moves unless the cost does. Here it moves in "
        f"{number(steady, '.0%')} of the quarters in which that cost stays within a band 1% wide, "
        f"and in {number(moving, '.0%')} of those in which it moves by over 5%."
    )

# %% [markdown] tags=["exercise"]
# **1.** Simulate Calvo firms with sales, and put the hazard against the gap of *posted* prices in
# `tilted`. Why does it look like a menu cost's?

# %% tags=["solution"]
calvo = st.regular.simulate_prices(products=20, stores=8, together=0, common=0.8, seed=seed)
tilted = st.regular.gap_hazard(calvo, "price", bins=7)["hazard"]  # answer
show.text(
    f"From the lowest gap to the highest it is {listing(f'{x:.0%}' for x in tilted)} a week. "
    "A price far below the other stores' is on sale, and a sale soon ends."
)
