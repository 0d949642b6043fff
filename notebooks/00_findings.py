# %% [markdown]
# # Which facts survive? {#sec-findings .unnumbered}
#
# **Which findings hold, however sales are removed and whichever product or months are left out?**

# %%
import stickiness as st
from stickiness.paper import findings
from stickiness.report import number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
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

# %% [markdown]
# Studies of sticky prices take out sales before they measure, and each does so by a rule of its
# own. We measure every finding under each rule of @sec-regular, and once more without the smallest
# changes, which may be errors of averaging. Then we leave out the one product, and the one span of
# time, that move each estimate most. The later chapters define each measure.

# %%
with show.if_possible("These data have too few prices to say."):
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.figure("robustness", table)
    show.table("findings", findings.summary(table))
    show.text(findings.listed(table, with_evidence=True))
    show.answer(findings.overview(table), findings.headlines(table))
    show.keep(claims=findings.listed(table), overview=findings.overview(table))
    show.keep(on_duration=f"{findings.claim(table, 'duration')} {findings.outlasts(table)}")
    show.keep(on_money=findings.claim(table, "money"))

# %% [markdown]
# We word each finding by one rule. A claim about a level is *firm* if nothing moves it by over a
# quarter, and otherwise we give its range. A claim about a direction is firm if every method's
# interval shows it, and no one product or span reverses it under any. If nothing reverses it, and
# at least one interval shows it, it has the *same sign throughout*. If two intervals show opposite
# directions, *the method decides*. Otherwise these data *cannot tell*. The methods see the same
# prices, so their agreement is no further evidence that a finding holds for other goods or years.

# %% [markdown] tags=["exercise"]
# **1.** Which methods give a price its shortest life, and its longest? Put the two in `ends`.

# %% tags=["solution"]
table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
lives = table.loc["duration", "estimate"]
ends = lives.min(), lives.max()  # answer
shortest, longest = (table.about.label(x) for x in (lives.idxmin(), lives.idxmax()))
show.text(f"{shortest} gives {number(ends[0])}, and {longest} gives {number(ends[1])}.")
