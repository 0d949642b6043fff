# %% [markdown]
# # The data {#sec-data}
#
# **What do the prices look like, and does the most common price describe them?**

# %%
import pandas as pd

import stickiness as st
from stickiness.facts.describe import new_years
from stickiness.facts.seasons import monthly_dips
from stickiness.files import EXAMPLES
from stickiness.plots import basic
from stickiness.plots import facts as plots
from stickiness.plots.clusters import correlations
from stickiness.report import compare, count, listing, literal, number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
min_coverage = 0.8
min_prices = 2
selecting = {}  # other keywords of st.panel.select_series
max_series = 2000
variance_share = 0.95
seed = 0

# %% [markdown]
# ## From rows to series
#
# A *series* is the price of one product in one store or, with `pool_stores`, in all stores
# together. A row counts as a sale of goods if its price, and its quantity where there is one, are
# positive. Rows that share a series and a time are combined into a *unit value*,
#
# $$p_{it} = \frac{\sum_r p_r q_r}{\sum_r q_r},$$ {#eq-unit-value}
#
# and costs are combined alike. We never fill a gap with a price, but a time at which nobody has
# one, such as a holiday, is no gap. Counts of price changes use every series. Cutting a series into
# periods needs more of it, so for that we *study* only those with `min_prices` prices or more,
# which cover `min_coverage` of the time from their first to their last. @hua2017 keeps only series
# with no gap at all.

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(
    panel, pool_stores=pool_stores, min_coverage=min_coverage, min_prices=min_prices, **selecting
)
everything = st.panel.select_series(panel, pool_stores=pool_stores, min_coverage=0, min_prices=1)
ledger, summary = st.panel.ledger(sample), st.facts.series_summary(sample)
alone = len(summary) == 1
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %%
if panel.attrs.get("source") == EXAMPLES["orange-juice"]:
    show.text(
        "The data are weekly sales of refrigerated orange juice at Dominick's, a supermarket chain "
        "in Chicago [@montgomery1997]. They come from the Kilts Center for Marketing at the "
        "University of Chicago, by way of the R package bayesm."
    )
where = f" in {count(panel['store'].nunique(), 'store')}" if "store" in panel else ""
show.text(
    f"There are {count(len(panel), 'price')} of {count(panel['product'].nunique(), 'product')}"
    f"{where}, over {count(len(times), unit)} from {number(times[0])} to {number(times[-1])}. We "
    f"study {count(len(summary), 'series', 'series')}; keeping only those with no gap would leave "
    f"{(summary['observed'] == panel['time'].nunique()).sum():,}."
)
if panel.attrs.get("source") not in EXAMPLES.values():
    show.text("\n".join(f"- {literal(line)}" for line in st.panel.reading(panel).splitlines()))
if len(ledger) > 2:
    caption = "What became of each row and series, on the way to those that we study."
    show.table("ledger", ledger.rename(columns=str.capitalize), caption, source=panel)
else:
    show.text("No row was dropped or combined with another.")

# %% [markdown]
# ## Levels and dispersion
#
# A series' mean price is its revenue over its quantity, or a plain mean where there are no
# quantities. Its *markup* is its mean price over its mean cost, less one. Its *mode* is its most
# common price, to the cent. If prices seldom changed, the mode would be charged nearly all the
# time, and this paper could stop here.

# %%
shown = {
    "observed": (f"{unit.capitalize()}s with a price", "3.1"),
    "volume": ("Units sold in all", "3.2"),
    "mean_price": ("Mean price", "3.6"),
    "price_sd": ("S.d. of price", "3.8"),
    "mode_share": ("Share of time at the mode", "3.7"),
    "mean_cost": ("Mean cost", "3.10"),
    "cost_sd": ("S.d. of cost", ""),
    "markup": ("Markup", ""),
}
shown = {name: labels for name, labels in shown.items() if name in summary}
show.figure(
    "series",
    basic.histograms({title: summary[name] for name, (title, _) in shown.items()}, log=True),
    "The series that we study. Prices and costs are in the data's own currency.",
    alt=f"Histograms over series: {listing(title for title, _ in shown.values()).lower()}.",
    thesis=", ".join(figure for _, figure in shown.values() if figure),
    single_series=alone,
    source=panel,
    numbers=summary[list(shown)].quantile([0.1, 0.5, 0.9]).rename_axis("quantile"),
)
at_mode = summary["mode_share"].median()
if "markup" in summary:
    show.text(f"The median markup is {number(summary['markup'].median(), '.0%')}.")
show.text(
    f"The mode is charged at least half of the time in {(summary['mode_share'] >= 0.5).mean():.0%} "
    "of series. @sec-periods looks for shorter spans, each with a price of its own."
)
show.answer(
    f"We follow {count(len(summary), 'price series', 'price series')} over "
    f"{count(len(times), unit)}. The median series is at its most common price in "
    f"{at_mode:.0%} of {unit}s.",
    {"Median share of time at the mode": at_mode},
)

# %% [markdown]
# ## Price indices
#
# An index compares the cost of a basket at time $t$ with its cost at time $s$. Laspeyres uses the
# earlier basket, Paasche the later one, and Fisher takes their geometric mean:
#
# $$L_{st} = \frac{\sum_i p_{it} q_{is}}{\sum_i p_{is} q_{is}}, \qquad
# P_{st} = \frac{\sum_i p_{it} q_{it}}{\sum_i p_{is} q_{it}}, \qquad
# F_{st} = \sqrt{L_{st} P_{st}}.$$ {#eq-indices}
#
# Törnqvist averages the changes in log price with expenditure shares as weights, and Jevons with
# equal weights. Each sum runs over the series sold at both times. A *chained* index multiplies the
# comparisons of neighbouring times, which lets products come and go. It can also mislead, by
# ending far from 1 when every price is back where it began.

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
# window onto the last. Ours is thirteen months, or a third of the span if that is less. Without
# quantities we use Jevons throughout.

# %%
weighted = "volume" in summary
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
    show.answer(
        f"An index that chains each {unit} to the last ends at {number(chain, '#.3g')}, and GEKS, "
        f"an index that is built not to drift, at {number(free, '#.3g')}.",
        {f"Chained {link.capitalize()} index over GEKS": chain / free},
    )

# %%
if len(direct) and not alone:
    with show.if_possible():
        dips = monthly_dips(direct.iloc[:, -1])
        january, lower = dips[1].dropna(), (dips.mean() < dips[1].mean()).sum()
        show.text(
            "@hua2017 sees prices dip each January. Here the direct index in January is "
            f"{abs(january.mean()):.1%} {compare(january.mean(), 0, 'above', 'below', 'from')} the "
            f"mean of December and February, and is below it in {(january < 0).sum()} of "
            f"{count(len(january), 'year')}. It dips less than {count(lower, 'other month')}."
        )

# %% [markdown]
# ## Do series move together?
#
# We correlate each pair of series over the times that they share. @sec-clusters asks which grouping
# explains the pattern best.

# %%
drawn = st.facts.draw_series(sample, max_series, seed)
comovements = {}
for column in ["price", "cost", "markup"] if "markup" in summary else ["price"]:
    with show.if_possible():
        comovements[column] = st.clusters.comovement(drawn, column, variance_share)

# %%
if comovements:
    show.figure(
        "correlations",
        correlations(comovements),
        f"Correlations between pairs of series.{sampled(drawn, sample)}",
        alt=f"Histograms of the pairwise correlations of {listing(comovements)}.",
        thesis="3.9, 3.11" if "cost" in comovements else "3.9",
        source=panel,
    )
said = []
for column, found in comovements.items():
    means = found.cohesion.iloc[0]
    if means.name != "component" and means[["within", "between"]].notna().all():
        said.append(
            f"The mean correlation of {column}s is {number(means['within'], '.2f')} within a "
            f"{means.name}, and {number(means['between'], '.2f')} otherwise."
        )
if "markup" in comovements:
    said.append("@hua2017, who pools stores, sees no notable correlation of markups.")
show.text(" ".join(said))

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
