# %% [markdown]
# # Price indices {#sec-indices}
#
# **Did prices as a whole rise or fall, and do sales mislead an index?**

# %%
import pandas as pd

import stickiness as st
from stickiness.facts.describe import new_years
from stickiness.panel.series import index_series
from stickiness.plots import facts as plots
from stickiness.regular.facts.seasons import monthly_dips
from stickiness.report import compare, count, listing, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"pool_stores": True}

# %%
panel = st.read_prices(data, **reading)
everything = st.panel.select_series(panel, **selecting | {"min_coverage": 0, "min_prices": 1})
alone = len(index_series(everything)) == 1
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %% [markdown]
# ## Direct and chained indices
#
# An *index* compares the cost of a basket at time $t$ with its
# cost at time $s$. Laspeyres uses the earlier basket, Paasche the later one, and Fisher takes their
# geometric mean:
#
# $$L_{st} = \frac{\sum_i p_{it} q_{is}}{\sum_i p_{is} q_{is}}, \qquad
# P_{st} = \frac{\sum_i p_{it} q_{it}}{\sum_i p_{is} q_{it}}, \qquad
# F_{st} = \sqrt{L_{st} P_{st}}.$$ {#eq-indices}
#
# Each sum runs over the series sold at both times. Without quantities we use Jevons's index, the
# geometric mean of the price ratios. A *direct* index compares each time with the first. A
# *chained* index multiplies the comparisons of neighbouring times, which lets products come and go.
# But sales can mislead it, so that it ends far from 1 when every price is back where it began.

# %% [markdown] tags=["lesson"]
# Take two goods that both cost 2. Good *a* goes on sale in week 2. Shoppers stock up, and buy less
# of it in week 3.

# %% tags=["lesson"]
shop = pd.DataFrame(
    {
        "product": ["a"] * 4 + ["b"] * 4,
        "time": [1, 2, 3, 4] * 2,
        "price": [2, 1, 2, 2] + [2, 2, 2, 2],
        "quantity": [10, 60, 2, 10] + [10, 10, 10, 10],
        "calendar": "week",
    }
)
toy = shop.pivot(index="time", columns="product", values=["price", "quantity"])
toy.columns = [f"{what.capitalize()} of {good}" for what, good in toy.columns]
for title, chained in {"Direct Fisher": False, "Chained Fisher": True}.items():
    toy[title] = st.price_index(shop, "fisher", chained).set_index("time")["index"]
formats = {"Direct Fisher": ".2f", "Chained Fisher": ".2f"}
show.table("drift", toy.rename_axis("Week"), "An invented shop.", formats)
show.text(
    "In week 4 every price and quantity is back where it began, yet the chained index is "
    f"{toy['Chained Fisher'].iloc[-1]:.2f}. The cut got more weight than the rise that undid it."
)

# %% [markdown]
# That error is *chain drift*. The *GEKS* index avoids it: it compares two times through every
# possible middle time, and takes the geometric mean [@ivancic2011]. Each new time then revises all
# the earlier values. So statistical offices compute GEKS on a *rolling window*, and splice each
# window onto the last. Ours is thirteen months, or a third of the span if that is less.

# %%
weighted = "quantity" in panel
link, geks = ("fisher", "geks") if weighted else ("jevons", "geks_jevons")
window = min(calendar.steps(56), panel["time"].nunique() // 3)
direct, linked = pd.DataFrame(), {}
with show.if_possible():
    formulas = ["laspeyres", "paasche", "fisher"] if weighted else ["jevons"]
    direct = st.indices.index_table(everything, *formulas)
with show.if_possible():
    linked[f"Chained {link.capitalize()}"] = st.price_index(everything, link, chained=True)
    if window > 1:
        linked["Rolling GEKS"] = st.price_index(everything, geks, window=window)
    linked["GEKS"] = st.price_index(everything, geks)

# %%
linked_table = pd.DataFrame({name: x.set_index("time")["index"] for name, x in linked.items()})
drawable = {"Direct": direct, "Linked": linked_table}
drawable = {title: table for title, table in drawable.items() if len(table)}
if drawable:
    years = new_years(times)
    show.figure(
        "indices",
        plots.indices(drawable, unit, years),
        f"Price indices of all series.{' Rules mark new years.' if years else ''}",
        alt=f"Lines over time of indices: {listing([*direct, *linked])}.",
        thesis="3.3, 3.4, 3.5",
        single_series=alone,
        source=panel,
        numbers=pd.concat(drawable.values(), axis=1),
    )
if len(linked) > 1 and not alone:
    chain, *_, free = linked_table.iloc[-1]
    drift = abs(chain / free - 1)
    show.text(
        f"By GEKS, prices end {abs(free - 1):.1%} {'above' if free > 1 else 'below'} where they "
        f"began. The chained index ends {drift:.0%} away from that, so "
        + ("chaining misleads here." if drift > 0.05 else "chain drift is small here.")
    )
    show.answer(
        f"Starting from 1, an index that chains each {unit} to the last ends at "
        f"{number(chain, '#.3g')}, and GEKS, which is built not to drift, at "
        f"{number(free, '#.3g')}.",
        {f"Chained {link.capitalize()} index over GEKS": chain / free},
    )
else:
    show.answer("These data have too few series, or too few times in common, to say.")

# %%
if len(direct) and not alone:
    with show.if_possible():
        dips = monthly_dips(direct.iloc[:, -1])
        january, lower = dips[1].dropna(), (dips.mean() < dips[1].mean()).sum()
        show.text(
            "@hua2017 sees prices dip each January. Here the direct index in January is "
            f"{abs(january.mean()):.1%} {compare(january.mean(), 0, 'above', 'below', 'from')} the "
            f"mean of December and February, and is below it in {(january < 0).sum()} of "
            f"{count(len(january), 'year')}. "
            + (
                f"It dips more in {count(lower, 'other month')}."
                if lower
                else "No month dips more."
            )
        )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** In the shop with two goods, suppose that nobody stocks up, so that weeks 1 and 3 have
# the same quantities. Does the chained Fisher index still drift?

# %% tags=["solution"]
steady = shop.assign(quantity=[10, 60, 10, 10] + [10, 10, 10, 10])
show.text(
    f"It ends at {st.price_index(steady, 'fisher', chained=True)['index'].iloc[-1]:.2f}. Fisher's "
    "index from one week to the next is the reciprocal of its index back again, so the links "
    "cancel."
)

# %% [markdown] tags=["exercise"]
# **2.** Try the chained Laspeyres index on that shop. Why does it drift even then?

# %% tags=["solution"]
show.text(
    f"It ends at {st.price_index(steady, 'laspeyres', chained=True)['index'].iloc[-1]:.2f}. The "
    "cut is weighted by an ordinary week's quantity, and the rise by the quantity of the sale."
)
