# %% [markdown]
# # Many categories {#sec-categories}
#
# **How far does stickiness differ across a supermarket, and does the difference matter?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import journey, origins, scoreboard
from stickiness.paper import thesis as hua
from stickiness.report import number, show, stated, verdict

show.setup()

# %% tags=["parameters"]
# Parameters
seed = 0

# %%
panel = st.read_prices("complete-journey-stores")
shelves = st.panel.select_series(panel, min_coverage=0)  # those with two prices or more
dense = st.panel.select_series(shelves, min_coverage=0, min_prices=26)
pooled = st.read_prices("complete-journey")
juice = st.regular_prices(st.read_prices("orange-juice"), seed=seed)
both = ["price", "stated_regular"]

# %%
show.text(origins.introduction(panel))

# %% [markdown]
# Each purchase line has the discount that a loyalty card gave, and adding it back gives the
# seller's own *stated* price. We take the commonest price of each product, store and week, and
# leave out fuel and goods sold by weight. A price is seen only when one of these households buys,
# so most weeks are missing, and best-sellers and weeks on offer count for more than their share. A
# *dense* series is one that is seen in 26 weeks or more.
#
# ## Products and categories

# %%
groups = {
    "Orange juices": st.regular.price_facts(juice, ["price", "regular_price"], by="product"),
    "Journey's products": st.regular.price_facts(shelves, both, by="product"),
    "Journey's categories": st.regular.price_facts(shelves, both, by="category"),
}
spread = journey.spread(groups)
show.table("spread", spread)
low, high = (spread.pick("Journey's categories", "stated_regular", x) for x in ("10%", "90%"))
show.answer(
    f"In the middle 80% of Complete Journey's categories, stated prices change in {number(low)} "
    f"to {number(high)} of weeks."
)

# %%
whole, often = (st.regular.fact_intervals(each, both) for each in (shelves, dense))
show.text(
    f"Over all categories, posted prices change in {stated(whole.pick('posted', 'frequency'))} of "
    f"weeks, and stated ones in {stated(whole.pick('stated_regular', 'frequency'))}. In dense "
    f"series the second figure is {stated(often.pick('stated_regular', 'frequency'))}. The juice's "
    "regular prices are inferred and these are stated, so only the posted rows of @tbl-spread are "
    "measured alike. Part of each spread is chance, which @sec-sectors takes out."
)

# %%
by_category = st.regular.price_facts(shelves, both, by="category", intervals=True)
show.figure("journey-categories", by_category, "How often prices change in the largest categories.")

# %% [markdown] tags=["exercise"]
# **1.** Complete Journey sells refrigerated juice too. How often do its posted and stated prices
# change? Put the two frequencies in `juices`.

# %% tags=["solution"]
own = st.regular.price_facts(shelves.query("category == 'REFRGRATD JUICES/DRNKS'"), both)
juices = own["frequency"].to_numpy()  # answer
show.text(f"They change in {juices[0]:.1%} and {juices[1]:.1%} of weeks.")

# %% [markdown]
# ## Every method against the stated price
#
# Here the truth is given, so we can score the methods of @sec-regular in this run. We use the dense
# series, and each method sees posted prices alone.

# %%
board = st.regular.scoreboard(dense)
shown = board.only("wrong", "changes", "gap")
show.table("journey-scores", shown, "Each method against the stated price.")
largest = dense["category"].value_counts(normalize=True).head(2).sum()
show.text(f"That rests on {origins.extent(dense)}. Two categories hold {largest:.0%} of them.")
best = scoreboard.best_filter(board)
doubt = verdict(board.pick(best, "gap"), "", "", ", a gap that could be chance")
show.answer(
    f"Against Complete Journey's stated prices, the joint model gets "
    f"{number(board.pick('model', 'wrong'), '.0%')} wrong and the best filter "
    f"{number(board.pick(best, 'wrong'), '.0%')}{doubt}."
)
show.keep(journey_wrong=board.pick("model", "wrong"), journey_filter=board.pick(best, "wrong"))

# %%
model = st.regular_prices(dense, "model", seed=seed)
show.figure("journey-errors", journey.typical_errors(model))
errors = journey.errors_by_sales(model)
show.text(
    "Every method takes the regular price to be one that is often charged. Where a series is on "
    f"offer half of the time or less, the joint model gets {number(errors.pick('mean', 'seldom'))} "
    f"of prices wrong. Where it is on offer in over three weeks of four, that is "
    f"{number(errors.pick('mean', 'mostly'))}. Those series hold "
    f"{number(errors.pick('size', 'mostly'))} of the prices and "
    f"{number(errors.pick('sum', 'mostly'))} of the errors. No rule can find a price that is "
    "hardly ever posted, and one may ask in what sense such a price is regular."
)

# %% [markdown]
# ## The thesis in its own setting
#
# @hua2017 pools each product over stores, and keeps those that are sold in every week. We do the
# same, and run its rules at the values that come *closest* to its median period and its share of
# periods with a mode (@sec-thesis). Those two rows are then fitted, and only the others are a test.
# Our series are under a third as long, which rules out a period of a year and shrinks any norm.

# %%
thesis = st.analyze(pooled, rules="thesis")
closest = hua.closest(pooled, thesis)
table = hua.findings(st.analyze(pooled), thesis, closest)
show.table("journey-thesis", table.drop("a_year"))
kinds, strict, loose = (journey.kinds(closest, line) for line in (0.02, 0.01, 0.05))
show.text(
    "The thesis sees periods that are *lines* and others that are *clouds*, and so three kinds of "
    "product. Call a period a line if its prices have a standard deviation under 2%. At the "
    f"closest values, {kinds['lines']:.0%} of products are all lines, {kinds['clouds']:.0%} all "
    f"clouds and {kinds['mixed']:.0%} mixed. Were a period's shape no trait of its product, "
    f"{kinds['by_chance']:.0%} would be mixed. The shares depend on where the line is drawn: "
    f"{strict['lines']:.0%} are all lines at 1%, and {loose['lines']:.0%} at 5%."
)

# %% [markdown]
# ## An economy of many sectors {#sec-sectors}
#
# Under Calvo pricing the effect of money is $1 / f$ (@sec-money) or, in whole steps, $(1 - f) / f$.
# If a share $w_k$ of prices are in a sector with frequency $f_k$, and sectors do not affect each
# other, it is
#
# $$\sum_k w_k \, \frac{1 - f_k}{f_k},$$ {#eq-sectors}
#
# which is never smaller, since the stickiest sectors count most [@carvalho2006]. The question is
# only by how much. Noise in each $f_k$ would inflate this sum too. So in each quarter we sort the
# categories into five sectors by their frequency in the *other* quarters.

# %%
lead = st.facts.money.sectors(shelves, "stated_regular")
rates, without = lead.about.details["frequencies"], lead.about.details["without"]
show.text(
    f"The sectors' stated prices change in {rates.min():.1%} to {rates.max():.1%} of weeks. That "
    f"gives an effect of {stated(lead.pick('many'), '.0f')} weeks, where one sector gives "
    f"{stated(lead.pick('one'), '.0f')}. Without any one category or quarter, their ratio is "
    f"{without.min():.2f} to {without.max():.2f}. @tbl-sectors tries harder to overturn it."
)

# %%
rate = st.regular.price_facts(shelves, "stated_regular", by="category")["frequency"]
slow = shelves[shelves["category"].map(rate) < 0.05]
monthly = st.read_prices(shelves, frequency="month")
inferred = st.regular_prices(dense, "model", seed=seed)
ways = {
    "Stated prices": st.facts.money.sectors(shelves, "stated_regular"),
    "Only dense series": st.facts.money.sectors(dense, "stated_regular"),
    "Those, by the joint model": st.facts.money.sectors(inferred, "regular_price"),
    "Only categories that change in under 5% of weeks": st.facts.money.sectors(
        slow, "stated_regular"
    ),
    "Each month's last stated price": st.facts.money.sectors(monthly, "stated_regular"),
    "Posted prices": st.facts.money.sectors(shelves),
}
ratios = journey.ratios(ways)
show.table("sectors", ratios)
least, most = ratios["estimate"].iloc[1:].agg(["min", "max"])
ratio = ratios.pick("Stated prices")
claim = (
    f"With sectors as unlike as its categories, money matters {stated(ratio)} times as long as in "
    f"one sector. Other ways of measuring give {least:.2f} to {most:.2f}."
)
show.answer(claim, {"Effect of money, many sectors over one": ratio})
show.keep(on_sectors=claim)

# %%
lead = st.facts.money.sectors(shelves, "stated_regular")
rates, shares = lead.about.details["frequencies"], lead.about.details["shares"]
one, five = 1 - (1 - shares @ rates) ** 13, 1 - shares @ (1 - rates) ** 13
show.text(
    f"One sector implies that {one:.0%} of stated prices differ after 13 weeks, and five that "
    f"{five:.0%} do. In the data "
    f"{journey.changed_after(shelves, 'stated_regular', 13):.0%} do. A change that is undone "
    "counts in the frequency and adjusts nothing, and a year of prices cannot show effects that "
    "last longer. So take neither level for more than an illustration."
)

# %% [markdown] tags=["exercise"]
# **2.** Half of prices change in 1% of weeks, and half in 9%. How many times as long does money
# matter as in one sector with the same overall frequency? Put it in `times`.

# %% tags=["solution"]
two = pd.Series([0.01, 0.09])
times = ((1 - two) / two).mean() / ((1 - two.mean()) / two.mean())  # answer
show.text(f"{times:.1f} times. The flexible half is soon done, and the sticky half is not.")
