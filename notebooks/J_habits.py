# %% [markdown]
# # More on price setting {#sec-habits}
#
# **What habits do sellers have in setting prices?**

# %%
import stickiness as st
from stickiness.paper import theories
from stickiness.report import number, show, so_many, stated

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
every = None  # or "month", "year", …
kurtosis_trim = "scaled"
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)

# %% [markdown]
# ## The margins of inflation
#
# *Inflation* here is the mean change in log price. With $f^+$ and $s^+$ for the frequency and size
# of rises, and $f^-$ and $s^-$ for those of cuts, it is exactly
#
# $$\pi = f^+ s^+ - f^- s^-.$$ {#eq-margins}
#
# So inflation can go up in three ways, or *margins*: more prices change, more of the changes are
# rises, or the changes are of another size. @klenow2008 call the first the extensive margin, and
# find that it explains little in American consumer prices. We give each margin its share of the
# variance of inflation: its covariance with inflation, over that variance. The shares add up to 1.
# With few products, much of that variance is their own, and would average out in a whole economy.

# %% [markdown] tags=["lesson"]
# Suppose that 6% of prices rise by 10% and 4% fall by 10%. Inflation is 0.6% − 0.4% = 0.2%. If
# instead 8% rise and 2% fall, it triples, though no more prices change, and none by more.

# %%
with show.if_possible():
    shares = st.regular.margin_shares(regular, ["price", "regular_price"], every=every, **counting)
    show.table("margins", shares)

# %% [markdown]
# ## Are the later modes sales?
#
# The prices that recur within a period are its *modes*, ranked from the commonest (@sec-modes).
# @hua2017 conjectures that those after the first are sale prices. We can now check.

# %%
with show.if_possible():
    analysis = st.analyze(panel, rules=rules, **selecting, **dividing)
    modes = st.facts.reference.sales_by_mode(analysis.prices, regular)
    show.table("modes-and-sales", modes)
    first, second = modes.pick("1", "A sale"), modes.pick("2", "A sale")
    show.text(
        f"Sales are {number(first)} of the prices at a first mode and {number(second)} of those "
        "at a second, so here the conjecture holds for "
        f"{'most' if second.estimate > 0.5 else 'half or fewer'} of the second modes' prices."
    )

# %% [markdown]
# ## Sticky and flexible series apart
#
# Mixing flexible and sticky series tilts @fig-hazard down, because the prices that grow old are the
# sticky ones. So we sort prices into two halves, by how often their series had changed before.

# %%
with show.if_possible():
    halves = st.regular.hazard(
        regular, "regular_price", bins=6, frequency_groups=2, intervals=True, **counting
    )
    caption = "The hazard in the stickier half of prices (1) and in the other (2)."
    show.figure("hazard-halves", halves, caption)

# %% [markdown]
# ## Habits
#
# The theories of @sec-setting have each store price each product alone, to any cent. Real sellers
# may not. *Synchronisation*, by the index of @fisher2000, is 0 if series change independently and 1
# if they always change at once. *Uniform pricing* is the share of pairs of stores that charge the
# same for a product. A price is *seasonal* if its monthly changes repeat those of the year before.

# %%
with show.if_possible("These data do not show whether series change together."):
    together = st.regular.synchronisation(regular, "regular_price")
    show.table("habits", together)
    index = together.pick("across_stores")
    show.answer(
        f"Across a product's stores, synchronisation is {stated(index)}. That is as if "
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
# **1.** Half of a chain's stores follow head office, and the rest price alone. Is the `index` of
# synchronisation across stores a half?

# %% tags=["solution"]
half = st.regular.simulate_prices(products=20, stores=10, together=0.5, seed=seed)
index = st.regular.synchronisation(half, "true_regular").pick("across_stores").estimate  # answer
show.text(
    f"Nearly: it is {index:.2f}. Its square is the share of pairs of stores that move together, "
    "and 10 of the 45 pairs do."
)

# %% [markdown]
# ## Which theory do the data resemble?
#
# Removing sales blurs the marks of @sec-setting, so it would be unfair to hold the data against
# pure theory. We copy the data, with their calendar, products, stores, gaps, sales and noise, and
# replace only the regular price beneath by one that a theory sets. It has the data's frequency and
# size of changes, and its stores move together about as much. We then measure each copy as we did
# the data. The copies have no favoured endings or seasons, and their products are all equally
# sticky.
#
# A theory is *excluded* if the data's kurtosis, or their hazard's slope, is clearly more than a
# tenth away from its own: by the whole 95% interval of their ratio, which we build from the lower
# arms of theirs, since a copy misses rare changes as often as the data do. We name a theory only if
# it alone is left, so imprecise data name none. The gap from other stores is shown but not tested,
# since it also depends on how alike their shocks are, which we cannot see. The verdict is that
# of one method and one draw of the copies, and the marks move with the method (@fig-robustness). So
# it is no finding of ours. Try another `regular_method` and `seed`.

# %%
with show.if_possible():
    copies = theories.simulated(panel, regular_method, seed, rules=rules, **dividing, **filtering)
    hazards = st.regular.hazard(
        copies, "regular_price", "theory", bins=8, intervals=True, **counting
    )
    show.figure("theory-hazards", hazards, "The hazard by age under each theory, as we measure it.")
    marks = theories.marks(regular, copies, kurtosis_trim=kurtosis_trim, **counting)
    show.table("marks", marks)
    show.text(theories.verdict(marks))
