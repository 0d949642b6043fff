# %% [markdown]
# # Does the thesis hold? {#sec-thesis}
#
# **Which of the thesis's findings belong to the prices, and which to its rules?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import examples, recovery
from stickiness.paper import thesis as hua
from stickiness.report import number, show, stated, verdict

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
period_penalty = 0.15
kl_threshold = 1.2
mode_weight = 0.1
mode_radius = 0.5
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
variance_share = 0.95
max_series = 2000
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
size = 100 if quick else 1000  # series in a simulation or a sweep
default = st.analyze(panel, mode_weight=mode_weight, **selecting, **dividing)
thesis = st.analyze(
    panel,
    rules="thesis",
    period_penalty=period_penalty,
    kl_threshold=kl_threshold,
    mode_weight=mode_weight,
    mode_radius=mode_radius,
    **selecting,
    **dividing,
)
few = st.facts.draw_series(sample, size, seed)
closest = hua.closest(few, thesis)

# %% [markdown]
# ## Its findings and ours
#
# The data differ. @hua2017 studies about 18,500 products of one retailer, each pooled over stores
# and complete over some 180 weeks. A gap between its figure and ours under its rules may therefore
# come from the data. A gap between our two sets of rules can come only from the rules.
#
# To be fair to the thesis, we also run its rules at the values that bring them *closest* to it: the
# penalty $\gamma$ that best matches its median period, and then the threshold that best matches its
# share of periods with a mode. Those two figures are then fitted, and only the others are a test.

# %%
show.table("thesis", hua.findings(default, thesis, closest))
ours, theirs = default.modes(beside=thesis)["with_mode"]
show.text(
    f"On the same prices, {theirs:.0%} of periods have a mode by the thesis's rules and {ours:.0%} "
    "by the default ones."
    + (" So the rarity of modes belongs to the rules." if ours > max(0.5, 3 * theirs) else "")
)
with show.if_possible():
    drawn = st.facts.draw_series(sample, max_series, seed)
    found = st.clusters.comovement(drawn, "price", variance_share)
    show.text(
        "The thesis also needs 102 principal components for 95% of the variance of prices. We need "
        f"{found.n_components} for {variance_share:.0%}, among {len(found.groups):,} series."
    )

# %% [markdown] tags=["exercise"]
# **1.** The thesis pools stores. What does that do to a chain whose stores each hold their price
# for long spans, but change it in different weeks? Put the frequencies in `apart` and `pooled`.

# %% tags=["solution"]
chain = recovery.stepped_prices(20, sale_start=0, seed=seed)
chain = chain.assign(store=chain["product"], product="a", quantity=1.0)
apart = chain.groupby("store")["price"].diff().dropna().ne(0).mean()  # answer
pooled = chain.groupby("time")["price"].mean().diff().dropna().ne(0).mean()  # answer
show.text(
    f"In this simulated chain a store's price changes in {apart:.0%} of weeks, and the pooled "
    f"price in {pooled:.0%}. An average hides rigidity."
)

# %% [markdown]
# ## Four hard cases
#
# The thesis names four kinds of series that trouble its model. We pick the nearest of each kind by
# rule. *Trend* has the largest correlation of price with time. *Noise* has the most distinct
# prices, after allowing for trend. *Swings* has the most changes for each distinct price. And *too
# many periods* is where the thesis's rules find the most periods beyond the default's.

# %%
show.figure("hard-cases", examples.hard_cases(default, thesis), thesis="5.3")
more = thesis.series["n_periods"] - default.series["n_periods"]
show.text(
    "Over all series, the thesis's rules find more periods than the default ones in "
    f"{(more > 0).mean():.0%}, and fewer in {(more < 0).mean():.0%}."
)

# %% [markdown] tags=["lesson"]
# ## When the truth is known
#
# Real data cannot say which rules are right, and simulations can. Take first the plainest case, a
# price that is 2.00 for 20 weeks and then 2.20 for 40. It has two periods, and nothing in either is
# uncertain.

# %% tags=["lesson"]
step = pd.DataFrame({"product": "a", "time": range(1, 61), "price": [2.0] * 20 + [2.2] * 40})
step = step.assign(calendar="week")
ours, theirs = (st.analyze(step, rules=name).periods for name in ("default", "thesis"))
show.text(
    f"The default rules find {len(ours)} periods in this invented series, with a mean entropy rate "
    f"of {ours['entropy_rate'].mean():.1f} bits. The thesis's find {len(theirs)}, with "
    f"{theirs['entropy_rate'].mean():.1f} bits."
)

# %% [markdown] tags=["lesson"]
# Now simulate series of 180 weeks. *Noise* is a flat price with 3% normal noise. *Sales* take 20 to
# 30% off, start in 12% of weeks and go on with probability 0.45, at one depth a series. *Steps* are
# three moves of 5 to 15%, at least 8 weeks apart. *All* has steps, sales of varying depth, a little
# noise and 5% of weeks missing. *Mostly on sale* has steps, 2% noise, and a sale in three
# weeks of four. A step is found if a period starts within 3 weeks of it, and a reference price is
# right if it is within 1% of the truth.
#
# The thesis does not give its penalty $\gamma$, so it would be unfair to judge it at a value of
# ours. We try five from 0.05 to 1, and show the one that most often gets the number of periods
# right. The default rules are not tuned here, but they were designed against cases like the first
# five. @sec-scoreboards tries them on simulators of another kind.

# %% tags=["lesson"]
scores = recovery.recovery(size // 5, seed, thesis.settings)
show.table("recovery", scores)
steps, most_steps = scores.only("Steps, sales"), scores.about.details["most_steps"]
wrong = 100 - scores["Reference right"].unstack()
worst = wrong["default"].idxmax()
show.text(
    f"A right count need not mean right breaks. With steps and sales, no γ finds more than "
    f"{most_steps:.0f}% of the steps, where the default rules find "
    f"{number(steps.pick('default', 'Steps found'))}%. But our rules fail too. In the case "
    f"*{worst}*, their reference price is wrong in {wrong.loc[worst, 'default']:.0f}% of weeks, "
    f"and the thesis's in {wrong.loc[worst, 'thesis']:.0f}%. Once sales fill most weeks, the "
    "commonest price need not be the regular one."
)
show.answer(
    "On simulated prices with steps and sales, the thesis's rules at their best get the number of "
    f"periods right in {number(steps.pick('thesis'))}% of series, and ours in "
    f"{number(steps.pick('default'))}%.",
    {"Simulated steps found by the thesis's rules (%)": most_steps},
)

# %% [markdown] tags=["exercise"]
# **2.** Find a simulation that defeats the default rules. Put the percentage of series with the
# right number of periods in `right`.

# %% tags=["solution"]
slow = recovery.stepped_prices(50, periods=1, sale_start=0.03, sale_continue=0.92, seed=seed)
right = recovery.score(st.analyze(slow), slow)["Right count"]  # answer
show.text(
    "Let sales last 12 weeks on average. The default rules then find the one true period in "
    f"{right:.0f}% of simulated series. From prices alone, a long enough sale is a period."
)

# %% [markdown]
# ## How much the parameters decide
#
# The thesis gives its KL threshold, but not $\gamma$, $\lambda$ or $\eta$. We move each in turn and
# hold the others at this run's values.

# %%
moved = hua.sensitivity(few, thesis)
show.figure("sensitivity", moved)
spans, gates = moved.loc["period_penalty", "duration"], moved.loc["kl_threshold", "with_mode"]
reach = f"from {number(spans.min())} to {number(spans.max())} {moved.about.unit}s"
show.text(
    f"The median period runs {reach} as γ goes from {spans.index[0]:g} to {spans.index[-1]:g}, and "
    f"the share of periods with modes from {gates.min():.0%} to {gates.max():.0%} with the "
    "threshold. Neither figure means much without its parameter."
)
show.answer(
    f"Here the thesis's median period is anything {reach}, depending on a penalty that it does "
    "not report."
)

# %% [markdown]
# ## Are there two clusters?
#
# The thesis sees two kinds of product, divided by their entropy norm (@sec-clusters). But a period
# that fails the gate has its entropy rate filled (@sec-stickiness), with a small number if any
# other period of the series passed and a large one if none did. That alone could make two clusters.
# We follow the rule of its §4.4.2. Its §5.3.2 gives a constant period an entropy of 0, which that
# rule would not, so its own code may have differed from our reading.
#
# We keep the thesis's periods and form the clusters twice more: from the filled rates alone, with
# every measured rate set to zero, and from rates measured in every period by the default rules.
# *Agreement* with the thesis's clusters is the adjusted Rand index, 1 if they are the same and 0 if
# no more alike than chance. *Separation* is the share of variance between the two clusters. Cutting
# a single normal distribution in two gives $2 / \pi \approx 0.64$, so only a value well above that
# suggests two kinds.
#
# We do this at this run's parameters and at the closest ones. As a placebo we do the same on
# simulated series that all follow one process, and so have no clusters.

# %%
with show.if_possible():
    placebo = recovery.stepped_prices(size // 3, sale_start=0.06, seed=seed)
    test = hua.fill_test(thesis, closest, placebo)
    show.table("fill-test", test)
    apart = test.pick("Simulated placebo", "As in the thesis", "separation")
    show.text(
        f"The placebo has one kind of series, and splits with a separation of {number(apart)}."
    )
    fill = test.pick("Our data, closest", "Filled rates alone", "agreement")
    measured = test.pick("Our data, closest", "Every rate measured", "agreement")
    show.text(
        "At the closest parameters, the filled rates alone give the thesis's clusters with an "
        f"agreement of {number(fill)}, and measured rates with one of {number(measured)}."
    )
    show.keep(clusters_from_fill=hua.made_by_fill(test))
    show.answer(
        "As we read its rules, its two clusters come from the way it fills in missing values, and "
        "vanish when those are measured, even at the parameters that best reproduce it."
        if hua.made_by_fill(test)
        else "The way it fills in missing values does not by itself explain its two clusters.",
        {"Agreement of the thesis's clusters with its fill rule": fill},
    )

# %%
with show.if_possible():
    changes = hua.signal(closest)
    gap = changes.pick("gap")
    show.text(
        "Which rates are filled depends on the prices, so the clusters may still say something of "
        f"them. At the closest parameters, the price changes in {number(changes.pick('stickier'))} "
        f"of {changes.about.unit}s in the stickier cluster, and {number(changes.pick('looser'))} "
        f"in the looser, a gap of {stated(gap)}. "
        + verdict(gap, "So they may carry a signal.", "It is the wrong way.", "It could be chance.")
    )
