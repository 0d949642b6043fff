# %% [markdown]
# # How prices are set {#sec-setting}
#
# **Does a price change because its time has come, or because it is wrong?**

# %%
import stickiness as st
from stickiness.paper import findings, theories
from stickiness.report import listing, number, show, so_many, stated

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
# are of regular prices.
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

# %% [markdown]
# Mixing flexible and sticky series tilts the hazard down, because the prices that grow old are the
# sticky ones. So we also sort prices into two halves, by how often their series had changed before.

# %%
with show.if_possible():
    halves = st.regular.hazard(
        regular, "regular_price", bins=6, frequency_groups=2, intervals=True, **counting
    )
    show.figure(
        "hazard-halves",
        halves,
        "The hazard in the stickier half of prices (1) and in the other (2).",
    )

# %%
with show.if_possible("These data have too few changes of regular price to say."):
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "hazard_slope"))
    show.answer(
        findings.claim(table, "hazard_slope"), findings.headlines(table.only("hazard_slope"))
    )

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
    show.answer(
        findings.claim(table, "state_dependence"),
        findings.headlines(table.only("state_dependence")),
    )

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
tilted = st.regular.gap_hazard(calvo, bins=7)["hazard"]  # answer
show.text(
    f"From the lowest gap to the highest it is {listing(f'{x:.0%}' for x in tilted)} a week. "
    "A price far below the other stores' is on sale, and a sale soon ends."
)

# %% [markdown]
# ## Habits
#
# The theories have each store price each product alone, to any cent. Real sellers may not.
# *Synchronisation*, by the index of @fisher2000, is 0 if series change independently and 1 if they
# always change at once. *Uniform pricing* is the share of pairs of stores that charge the same for
# a product. A price is *seasonal* if its monthly changes repeat those of the year before.

# %%
with show.if_possible():
    together = st.regular.synchronisation(regular, "regular_price")
    show.table("habits", together)
    index = together.pick("across_stores")
    show.text(
        f"Across a product's stores the index is {stated(index)}. That is as if "
        f"{index.estimate**2:.0%} of pairs of stores always moved together, and the rest apart."
    )

# %%
with show.if_possible():
    show.table("uniform", st.regular.uniform_pricing(regular, "regular_price"))

# %%
with show.if_possible():
    endings = st.regular.price_endings(regular)
    show.table("endings", endings)
    nines = number(endings.pick("regular", "9", "share"))
    show.text(f"By chance a tenth of prices would end in 9, and {nines} of regular ones do.")

# %%
with show.if_possible():
    periods = st.regular_prices(panel, "periods", rules=rules, **dividing)
    seasonal = st.regular.seasonal_products(periods, "regular_price")["seasonal"]
    show.text(
        "@hua2017 suggests finding seasonal products from their periods. By the periods' reference "
        f"prices, we find a season beyond chance in "
        f"{so_many(seasonal.sum(), len(seasonal), 'product')}."
    )

# %% [markdown] tags=["exercise"]
# **2.** Half of a chain's stores follow head office, and the rest price alone. Is the `index` of
# synchronisation across stores a half?

# %% tags=["solution"]
half = st.regular.simulate_prices(products=20, stores=10, together=0.5, seed=seed)
index = st.regular.synchronisation(half, "true_regular").pick("across_stores").estimate  # answer
show.text(
    f"Nearly: it is {index:.2f}. Its square is the share of pairs of stores that move together, "
    "and 10 of the 45 pairs do."
)

# %% [markdown] tags=["lesson"]
# ## Which theory do the data resemble?
#
# Removing sales blurs these marks, so it would be unfair to hold the data against pure theory. We
# copy the data, with their calendar, products, stores, gaps, sales and noise, and replace only the
# regular price beneath by one that a theory sets. It has the data's frequency and size of changes,
# and its stores move together about as much. We then measure each copy as we did the data. The
# copies have no favoured endings or seasons, and their products are all equally sticky.
#
# A theory is *excluded* if the data's kurtosis, or their hazard's slope, is clearly more than a
# tenth away from its own: by the whole 95% interval of their ratio. We name a theory only if it
# alone is left, so imprecise data name none. The gap from other stores is shown but not tested,
# since it also depends on how alike their shocks are, which we cannot see. The verdict is that
# of one method and one draw of the copies, and the marks move with the method (@fig-robustness). So
# it is no finding of ours. Try another `regular_method` and `seed`.

# %% tags=["lesson"]
with show.if_possible():
    copies = theories.simulated(panel, regular_method, seed, rules=rules, **dividing, **filtering)
    hazards = st.regular.hazard(
        copies, "regular_price", "theory", bins=8, intervals=True, **counting
    )
    show.figure("theory-hazards", hazards, "The hazard by age under each theory, as we measure it.")
    marks = theories.marks(regular, copies, kurtosis_trim=kurtosis_trim, **counting)
    show.table("marks", marks)
    show.text(theories.verdict(marks))
