# %% [markdown]
# # The data {#sec-data}
#
# **What do the prices look like, and does the most common price describe them?**

# %%
import pandas as pd

import stickiness as st
from stickiness.facts.describe import new_years, overview
from stickiness.panel import require
from stickiness.plots import basic
from stickiness.plots.clusters import correlations
from stickiness.report import count, listing, literal, number, sampled, show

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
# and costs are combined alike. A series' *life* runs from its first price to its last. We study it
# if it has `min_prices` prices or more, which cover at least `min_coverage` of that life. We never
# fill a gap with a price, but a time at which nobody has one, such as a holiday, is no gap.
# @hua2017 keeps only series with no gap at all. @tbl-ledger accounts for every row.

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(
    panel, pool_stores=pool_stores, min_coverage=min_coverage, min_prices=min_prices, **selecting
)
everything, summary = st.facts.series_summary(panel), st.facts.series_summary(sample)
alone = len(summary) == 1
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %%
complete = (summary["observed"] == len(times)).sum()
show.text(
    f"The calendar has {count(len(times), unit)}, from "
    f"{number(times[0])} to {number(times[-1])}. We study "
    f"{count(len(summary), 'series', 'series')} of "
    f"{count(sample['product'].nunique(), 'product')}; keeping only complete series would leave "
    f"{complete:,}."
)
show.text("\n".join(f"- {literal(line)}" for line in st.panel.reading(panel).splitlines()))
show.table(
    "ledger",
    st.panel.ledger(sample).rename(columns=str.capitalize),
    "What became of each row and series.",
    source=panel,
)

# %%
panels = {f"{unit.capitalize()}s with a price": everything["observed"]}
if "volume" in everything:
    panels["Units sold in all"] = everything["volume"]
show.figure(
    "coverage",
    basic.histograms(panels, log=True),
    f"Coverage{' and volume' if len(panels) > 1 else ''} of every series, before any is left out.",
    alt=f"Histograms over series: {listing(panels).lower()}.",
    thesis="3.1, 3.2" if len(panels) > 1 else "3.1",
    source=panel,
)

# %% [markdown]
# ## Levels and dispersion
#
# A series' mean price is its revenue over its quantity, or a plain mean where there are no
# quantities. Its *mode* is its most common price, to the cent. If prices seldom changed, the mode
# would be charged nearly all the time, and this paper could stop here.

# %%
show.table(
    "overview",
    overview(summary, unit).rename_axis("Measure"),
    "The series that we study. Prices and costs are in the data's own currency.",
    single_series=alone,
    source=panel,
)
show.figure(
    "prices",
    basic.histograms(
        {"Mean price (currency units)": summary["mean_price"]}
        | {"S.d. of price (currency units)": summary["price_sd"]},
        log=True,
    ),
    "The level and the dispersion of each series' price.",
    alt="Two histograms over series, of the mean price and of its standard deviation.",
    thesis="3.6, 3.8",
    single_series=alone,
    source=panel,
)
at_mode = summary["mode_share"].median()
show.figure(
    "mode-share",
    basic.histogram(100 * summary["mode_share"], f"{unit.capitalize()}s at the mode (%)", mark=50),
    "How often a series is at its most common price. The rule marks half of the time.",
    alt="A histogram over series of the share of time spent at the most common price.",
    thesis="3.7",
    source=panel,
)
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
# ## Costs and markups
#
# The markup is a series' mean price over its mean cost, less one.

# %%
with show.if_possible():
    require(sample, "cost")
    panels = {
        "Mean cost (currency units)": summary["mean_cost"],
        "S.d. of cost (currency units)": summary["cost_sd"],
        "Markup (%)": 100 * summary["markup"],
    }
    show.figure(
        "costs",
        basic.histograms(panels, log=True),
        "The level and the dispersion of each series' cost, and its markup.",
        alt="Three histograms over series: mean cost, its standard deviation, and the markup.",
        thesis="3.6, 3.10",
        single_series=alone,
        source=panel,
    )
    show.text(f"The median markup is {number(summary['markup'].median(), '.0%')}.")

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
# Take two goods, one of which goes on sale for a week. Shoppers stock up, and buy less of it the
# week after.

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
ends = [st.price_index(shop, "fisher", chained)["index"].iloc[-1] for chained in (False, True)]
show.text(
    "In week 4 every price and quantity is back where it began, and the direct Fisher index is "
    f"{ends[0]:.2f}. The chained one is {ends[1]:.2f}: the cut got more weight than the rise that "
    "undid it."
)

# %% [markdown]
# That gap is *chain drift*. The GEKS index avoids it by averaging the Fisher comparisons through
# every possible middle time [@ivancic2011].

# %%
formulas = ["laspeyres", "paasche", "fisher", "tornqvist"] if "volume" in summary else []
indices, geks = {}, pd.DataFrame()
with show.if_possible():
    indices["Direct"] = st.indices.index_table(sample, *formulas, "jevons")
with show.if_possible():
    indices["Chained"] = st.indices.index_table(sample, *formulas, "jevons", chained=True)
    require(sample, "quantity")
    geks = st.indices.index_table(sample, "geks")

# %%
years = new_years(times)
axes = unit.capitalize(), f"Index (first {unit} = 1)"
if "Direct" in indices:
    shown = indices["Direct"].iloc[:, :3]
    show.figure(
        "indices",
        basic.lines(shown, *axes, marks=years, log=True),
        f"Prices against the first {unit}'s.{' Rules mark new years.' if years else ''}",
        alt=f"Lines over time of direct indices: {listing(shown)}.",
        thesis="3.3, 3.4, 3.5",
        single_series=alone,
        source=panel,
    )

# %%
if "Chained" in indices and formulas:
    shown = indices["Chained"][["Fisher", "Törnqvist", "Jevons"]].add_prefix("Chained ")
    shown = geks.join(shown, how="right")
    show.figure(
        "chain-drift",
        basic.lines(shown, *axes, marks=years, log=True),
        "Chained indices, beside GEKS where the series overlap enough to compute it.",
        alt=f"Lines over time of indices: {listing(shown)}.",
        single_series=alone,
        source=panel,
    )
    if "GEKS" in shown and not alone:
        last = shown.iloc[-1]
        show.answer(
            f"A chained Fisher index ends at {number(last['Chained Fisher'], '#.3g')}, where GEKS, "
            f"which cannot drift, ends at {number(last['GEKS'], '#.3g')}.",
            {"Chained Fisher index over GEKS": last["Chained Fisher"] / last["GEKS"]},
        )
if indices:
    ending = pd.DataFrame({name: table.iloc[-1] for name, table in indices.items()})
    show.table(
        "indices",
        ending.rename_axis("Formula"),
        f"Each index in the last {unit}. Without drift, the direct and chained values would agree.",
        single_series=alone,
        source=panel,
    )

# %% [markdown]
# ## Do series move together?
#
# We correlate each pair of series over the times that they share. @sec-clusters asks which grouping
# explains the pattern best.

# %%
drawn = st.facts.draw_series(sample, max_series, seed)
comovements = {}
for column in ("price", "cost"):
    with show.if_possible():
        comovements[column] = st.clusters.comovement(drawn, column, variance_share)

# %%
for column, found in comovements.items():
    grouping = found.groups.columns[0]
    show.figure(
        f"{column}-correlations",
        correlations(found, f"{column}s"),
        f"Correlations of {column}s, and their matrix sorted by {grouping}."
        f"{sampled(drawn, sample)}",
        alt=f"A histogram of pairwise {column} correlations beside a heat map of their matrix.",
        thesis={"price": "3.9", "cost": "3.11"}[column],
        source=panel,
    )
    means = found.cohesion.loc[grouping, ["within", "between"]]
    if means.notna().all():
        show.text(
            f"The mean correlation of {column}s is {number(means['within'], '.2f')} within a "
            f"{grouping}, and {number(means['between'], '.2f')} otherwise."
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
