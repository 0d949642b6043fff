# %% [markdown]
# # The data {#sec-data}
#
# **What do the prices look like, and does the most common price describe them?**

# %%
import pandas as pd

import stickiness as st
from stickiness.files import EXAMPLES
from stickiness.paper.origins import ORIGINS, SUPPLIED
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
# A *series* is the price of one product in one store, or in all stores together if they are pooled.
# Scanner data seldom record the label on the shelf. They record what was taken and how much was
# sold, so a price is often an average. We too combine any rows $r$ that share a series $i$ and a
# time $t$ into a *unit value*, revenue over quantity:
#
# $$p_{it} = \frac{\sum_r p_r q_r}{\sum_r q_r},$$ {#eq-unit-value}
#
# and costs alike. A unit value can move when no label has, as when more shoppers use a coupon.
#
# We never fill a gap with a price. Counts of price changes use every series. Cutting a series into
# periods needs more of it, so for that we *study* only those with `min_prices` prices or more,
# which cover `min_coverage` of their life. (Names in this type are parameters; @sec-run has their
# values.)

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(
    panel, pool_stores=pool_stores, min_coverage=min_coverage, min_prices=min_prices, **selecting
)
ledger, summary = st.panel.ledger(sample), st.facts.series_summary(sample)
alone = len(summary) == 1
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %%
where = f" in {count(panel['store'].nunique(), 'store')}" if "store" in panel else ""
months = times.strftime("%B %Y").unique() if isinstance(times, pd.DatetimeIndex) else []
when = f" from {months[0]} to {months[-1]}" if len(months) > 1 else ""
extent = (
    f"{count(len(panel), 'price')} of {count(panel['product'].nunique(), 'product')}{where}, over "
    f"{count(len(times), unit)}{when}"
)
origin, credit = ORIGINS.get(panel.attrs.get("source"), SUPPLIED)
show.keep(unit=unit, extent=extent, origin=origin, products=panel["product"].nunique())
show.text(f"The data are {extent}. {origin} {credit}")
if panel.attrs.get("source") not in EXAMPLES.values():
    show.text("\n".join(f"- {literal(line)}" for line in st.panel.reading(panel).splitlines()))
show.text(
    f"We study {count(len(summary), 'series', 'series')}. Keeping only those with no gap would "
    f"leave {(summary['observed'] == panel['time'].nunique()).sum():,}."
)
if len(ledger) > 2:
    caption = "What became of each row and series, on the way to those that we study."
    show.table("ledger", ledger.rename(columns=str.capitalize), caption, source=panel)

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
    "mean_price": ("Mean price", "3.8"),
    "price_sd": ("S.d. of price", "3.6"),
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
mostly = (summary["mode_share"] >= 0.5).mean()
verdict = (
    "describes most series fairly well" if mostly > 0.5 else "is a poor summary of most series"
)
markup = summary["markup"].median() if "markup" in summary else None
show.text(
    f"The mode is charged at least half of the time in {mostly:.0%} of series, so one price "
    f"{verdict}. @sec-periods looks for shorter spans, each with a price of its own."
    + (f" The median markup is {markup:.0%}." if pd.notna(markup) else "")
)
show.answer(
    f"We follow {count(len(summary), 'price series', 'price series')} over "
    f"{count(len(times), unit)}. The median series is at its most common price in "
    f"{at_mode:.0%} of {unit}s.",
    {"Median share of time at the mode": at_mode},
)

# %% [markdown]
# ## Do series move together?
#
# Series that move together are not separate pieces of evidence, so the answer decides how sure we
# can be of everything that follows. We correlate each pair of series over the times that they
# share. @sec-clusters asks which grouping explains the pattern best, and @sec-indices follows the
# level of all prices together.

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
        if column == "price" and means.name == "product" and means["within"] > 0.5:
            said.append("So a product's stores largely repeat one another.")
if "markup" in comovements:
    said.append("@hua2017, who pools stores, sees no notable correlation of markups.")
show.text(" ".join(said))

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** A label says 2.00 for three weeks. Of 100 buyers a week, 10, then 30, then 20 use a coupon
# worth 0.50. What do the data show?

# %% tags=["solution"]
paid = 2 - 0.5 * pd.Series([10, 30, 20]) / 100
show.text(f"Unit values of {listing(f'{x:.2f}' for x in paid)}: two changes that nobody made.")

# %% [markdown] tags=["exercise"]
# **2.** How many series would we study if we asked for more of their life to be covered?

# %% tags=["solution"]
kept = {}
for share in (0.5, 0.9, 1.0):
    with show.if_possible():
        chosen = st.panel.select_series(panel, pool_stores=pool_stores, min_coverage=share)
        kept[share] = len(st.facts.series_summary(chosen))
show.text(f"We would study {listing(f'{n:,} at {share:.0%}' for share, n in kept.items())}.")
