# %% [markdown]
# # Findings {#sec-brief .unnumbered}

# %%
from contextlib import suppress

import stickiness as st
from stickiness.paper import findings, origins
from stickiness.regular.names import method_note
from stickiness.report import count, literal, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
every = None  # or "month", "year", …
kurtosis_trim = "scaled"
pool_stores = False
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)
table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
both = ["price", "regular_price"]

# %%
facts = st.regular.fact_intervals(regular, both, kurtosis_trim=kurtosis_trim, **counting)
posted, usual = facts.pick("posted", "frequency"), facts.pick("regular", "frequency")
size = f", by {number(facts.pick('regular', 'size'))} on average" if usual.estimate else ""
show.text(
    f"We study {origins.extent(panel)}. Source: {literal(facts.about.source.rstrip('.'))}.\n\n"
    f"The price that shoppers see, or *posted* price, changes in {stated(posted)} of "
    f"{facts.about.unit}s. Taking out temporary sales leaves the *regular* price. By our method, "
    f"it changes in {stated(usual)}{size}. Brackets hold 95% intervals. Other methods give other "
    "answers, so we claim only what holds under them too."
)
show.text(findings.listed(table))
show.answer("", findings.headlines(table))

# %% [markdown]
# ## How often, and by how much

# %%
show.text(findings.evidence(table, "duration"))
show.table("facts", facts.only("frequency", "duration", "size", "rises", "kurtosis"))

# %%
for group in origins.groupings(regular):
    parts = st.regular.price_facts(
        regular, both, by=group, intervals=True, kurtosis_trim=kurtosis_trim, **counting
    )
    show.figure(f"by-{group}", parts, f"How often prices change, by {group}.")

# %%
with suppress(st.NotEnoughData):
    evidence = findings.evidence(table, "trend")
    show.text(f"## Over time\n\n{findings.claim(table, 'trend')} {evidence}")
    by_time = st.regular.price_facts(
        regular,
        both,
        every=every or "auto",
        intervals=True,
        kurtosis_trim=kurtosis_trim,
        **counting,
    )
    show.figure("over-time", by_time.with_curves({"frequency": ["frequency"], "size": ["size"]}))

# %%
with suppress(st.NotEnoughData):
    evidence = findings.evidence(table, "state_dependence")
    claim = findings.claim(table, "state_dependence")
    show.text(
        "## Which prices change\n\nIf sellers change a price when it has become wrong, those that "
        "are furthest out of line should change most often, and prices as a whole adjust sooner "
        f"than their frequency suggests. {claim} {evidence}"
    )
    against = "cost" if table.about.details["guide"] == "cost" else "rivals"
    gaps = st.regular.gap_hazard(
        regular, "regular_price", against=against, bins=5, intervals=True, **counting
    )
    show.figure("gap-hazard", gaps.with_curves({"hazard": ["hazard"]}, "gap"))

# %% [markdown]
# ## How robust each finding is
#
# There are many ways to take sales out of prices. We repeat each measure under several of them,
# and without changes of under 2.5%. We also leave out the one product, and the one span of time,
# that move it most. A finding is stated firmly only if it holds throughout. @tbl-findings sums this
# up, and @fig-robustness has a row for each method.

# %%
verdicts = findings.summary(table).only("estimate", "least", "most", "verdict")
show.table("findings", verdicts, "Our estimates, and the least and most by any method and sample.")
show.figure("robustness", table)

# %% [markdown]
# ## Data and method

# %%
rows = st.panel.ledger(panel).groupby("step")["rows"].sum()
dropped = f", and left out {number(rows['dropped'])}" if rows.get("dropped") else ""
show.text(
    f"We read {count(rows['read'], 'row')}{dropped}, for {count(len(panel), 'price')}. "
    f"{' '.join(origins.ORIGINS.get(panel.attrs['source'], []))} A change is counted only between "
    f"neighbouring prices of one product at one seller. {literal(method_note(regular))} The "
    "*joint model* learns from the prices what a sale looks like, and each *path* is one history "
    "of regular prices that it finds likely."
)
# %% [markdown]
# The intervals come from leaving out each product and each span of time in turn. With fewer than
# five products there are none. The *hazard* is the chance that a price changes. *Kurtosis* says how
# unequal the sizes of changes are. The *effect of money* is kurtosis over six times the frequency
# [@alvarez2016]: it treats these products as if they were a whole economy. The findings describe
# these products, sellers and dates, and the links between them are associations.
