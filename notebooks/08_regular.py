# %% [markdown]
# # What is the regular price? {#sec-regular}
#
# **Which method best tells a regular price from a sale?**

# %%
import pandas as pd

import stickiness as st
from stickiness.files import EXAMPLES
from stickiness.panel import require
from stickiness.panel.series import key_columns, series_name
from stickiness.paper import scoreboard
from stickiness.paper.examples import at_quantiles
from stickiness.plots import basic
from stickiness.plots import regular as plots
from stickiness.regular import LABELS, METHODS, simulate_prices
from stickiness.regular.economies import NAMES
from stickiness.report import compare, listing, literal, number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
regular_window = None
sale_threshold = None
break_level = 0.05
filtering = {}  # other keywords of st.regular_prices
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
max_series = 2000
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
drawn = st.facts.draw_series(sample, max_series, seed)
unit = st.panel.calendar_of(panel).noun
note = sampled(drawn, sample)

# %% [markdown] tags=["lesson"]
# ## Two filters, by hand
#
# Nobody records the regular price, so it has to be inferred. One idea is that it is the *commonest*
# price nearby. Another is that it is the *highest* price to which the shop keeps returning. They
# part company when sales take most of the weeks.

# %% tags=["lesson"]
toy = pd.Series([3.0, 3, 3, 2, 2, 3, 2, 2, 3, 2, 2, 3, 3, 3])
window = {"window": 5, "center": True, "min_periods": 1}
by_hand = {
    "Posted": toy,
    "Running mode": toy.rolling(**window).apply(lambda prices: prices.mode().max()),
    "Closing": toy.rolling(**window).max().rolling(**window).min(),
}
show.table(
    "two-filters",
    pd.DataFrame(by_hand).set_axis(toy.index + 1).T.rename_axis("Week"),
    "Two filters with a window of five weeks.",
    source="invented data",
)

# %% [markdown]
# ## The filters
#
# | Method | The regular price is |
# |:----------|:--------------------------------------|
# | Quarterly mode | the commonest price of the calendar quarter [@eichenbaum2011] |
# | Kehoe–Midrigan | an 11-week mode, once charged and over a third of the window [@kehoe2015] |
# | Chahrour | a 13-week mode, with changes dated by the posted price [@chahrour2011] |
# | V-shaped B | the last price, as long as it comes back within the window [@nakamura2008] |
# | V-shaped A | the same, or a new price that the dip ends in and that recurs |
# | Stevens | the mode of a regime, between breaks in the distribution of prices [@stevens2020] |
# | Closing | a rolling minimum of a rolling maximum. It is not published; it is our baseline |
# | Periods | the reference price of the price-setting period (@sec-modes) |
#
# : The filters, written from published descriptions and without the authors' code. {#tbl-filters}

# %%
settings = {
    "regular_window": regular_window,
    "sale_threshold": sale_threshold,
    "break_level": break_level,
    **filtering,
}
found = {
    method: st.regular_prices(drawn, method, rules=rules, **dividing, **settings)
    for method in METHODS
}

# %%
one = {}  # each method's rows of one series
with show.if_possible():
    movers = st.regular.price_facts(drawn, by="series").query("frequency > 0").reset_index()
    for _, row in at_quantiles(movers, "frequency", [0.5]).iterrows():
        key = row[key_columns(drawn)]
        one = {m: rows[rows[key.index].eq(key).all(axis=1)] for m, rows in found.items()}
if one:
    show.figure(
        "filters",
        plots.methods({LABELS[method]: rows for method, rows in one.items()}, unit),
        "Every method on the series with the median frequency of change: "
        f"{literal(series_name(one['model'].iloc[0]))}.",
        alt="Nine panels of one price series, each with a method's regular price and sales.",
        single_series=True,
        source=panel,
    )

# %% [markdown]
# ## The joint model
#
# A filter applies one rule to all data. Our model instead learns what a sale looks like in the data
# at hand. It is a hidden Markov model (@sec-primer) whose state has two parts: a regular price
# $r_t$, which seldom changes, and a passing state $s_t$, which is *regular*, *sale* or *spike*. The
# log price is
#
# $$\log p_t = \log r_t + e_t, \qquad e_t \sim f_{s_t}.$$ {#eq-joint}
#
# In the regular state $e_t$ is exactly zero, or else the small noise of a unit value, as likely up
# as down. In a sale it is a discount, in a spike a surcharge. A sale may hold its price,
# and a price that the series has often set is a likelier sale price than a new one. The regular
# price is always one that the series charges within about a quarter.
#
# The chances of moving between states, and the histograms of noise, discounts and regular changes,
# are learned from the whole panel by expectation–maximisation. A second pass gives each product
# rates of its own, shrunk towards the panel's, and weighs clues from outside the series: whether
# the chain's other stores have a sale, charge the same price or change theirs; whether quantity
# surges; and whether cost moves. The model never reads the data's own promotion flags.

# %%
rates = st.regular.learn_rates(drawn)

# %%
show.table(
    "rates",
    rates.summary().to_frame().rename_axis(f"What the model learned, a {unit}"),
    f"The joint model's rates.{note}",
    formats=".1f",
    source=panel,
)
if one:
    show.figure(
        "joint-model",
        plots.probabilities(one["model"], unit),
        "The joint model on the series of @fig-filters.",
        alt="A price series above its probabilities of a sale and of a regular change.",
        single_series=True,
        source=panel,
    )

# %% [markdown] tags=["lesson"]
# ## Against simulated truth
#
# We simulate 180 weeks in which the regular price changes in 3% of weeks, by 8% on average: at
# random (Calvo), at fixed intervals (Taylor), or when it strays too far from its target (menu
# cost). Each is crossed with five kinds of sale, 15 to 35% deep: *none*; *short*, of one or two
# weeks; *long*, of four to ten; *periodic*, every fourth week; and *most* of the time. Spikes,
# noise and gaps are added. None of this is the joint model's own process.
#
# A week is wrong if the regular price is off by more than 2%. Each filter gets the window, or other
# setting, that does best on the very data that score it. The joint model gets no tuning.

# %% tags=["lesson"]
sizes = {"Independent series": (10, 1)} if quick else {"Independent series": (200, 1)}
sizes["Chains of 20 stores"] = (1, 20) if quick else (30, 20)
boards = {name: scoreboard.simulated_scores(*size, seed) for name, size in sizes.items()}

# %% tags=["lesson"]
for (name, (scores, _)), label in zip(boards.items(), ["alone", "chains"], strict=True):
    wrong = 100 * scores["wrong"]
    means = scores.groupby("method").mean()
    table = wrong.groupby(["method", "sales"], sort=False).mean().unstack(sort=False)
    table = table.rename(columns=str.capitalize).assign(
        **{"All": 100 * means["wrong"], "Changes": means["frequency"], "Setting": means["setting"]}
    )
    show.table(
        f"scoreboard-{label}",
        table.sort_values("All").rename(LABELS).rename_axis("Method"),
        f"{name}: wrong weeks, in per cent, by kind of sale. *Changes* is the frequency of regular "
        f"changes over the true one. {sizes[name][0] * sizes[name][1]} series in each of 15 cases.",
        formats=dict.fromkeys(table, ".1f") | {"Changes": ".2f", "Setting": ".3g"},
        source="simulated data",
    )

# %% tags=["lesson"]
everything = pd.concat({name: scores for name, (scores, _) in boards.items()}, names=["design"])
wrong = everything["wrong"].groupby("method").mean()
rival = wrong.drop("model").idxmin()
cases = everything["wrong"].unstack("method")
losses = cases[cases["model"] > cases.drop(columns="model").min(axis=1)]
by_theory = everything["wrong"].groupby(["method", "pricing"]).mean().unstack()
show.figure(
    "scoreboard",
    basic.bars(
        by_theory.loc[wrong.sort_values().index]
        .rename(index=LABELS, columns=NAMES)
        .rename_axis("Method"),
        "Wrong weeks",
        percent=True,
    ),
    "Wrong weeks under each theory of the regular price.",
    alt="Bars of the share of wrong weeks for each method and theory.",
    source="simulated data",
)
kinds = listing(f"*{kind}*" for kind in losses.index.unique("sales"))
show.text(
    f"Some filter beats the joint model in {len(losses)} of these {len(cases)} cases"
    + (f", whose sales are of the kinds {kinds}." if len(losses) else ".")
)
checked = pd.concat({name: table for name, (_, table) in boards.items()})
show.table(
    "calibration",
    checked.set_axis(["Weeks", "Stated", "Were sales"], axis=1).rename_axis(["Design", "Band"]),
    "The joint model's probabilities of a sale, against how often there was one. A band with few "
    "weeks rests on fewer episodes still, since an episode spans weeks and stores.",
    formats={"Stated": ".1%", "Were sales": ".1%"},
    source="simulated data",
)
show.answer(
    f"On simulated prices the joint model gets {wrong['model']:.1%} of weeks wrong, against "
    f"{wrong[rival]:.1%} for the best tuned filter ({LABELS[rival]}).",
    {"Wrong weeks, joint model over best filter": wrong["model"] / wrong[rival]},
)

# %% [markdown]
# ## Against the retailer's flags
#
# Some data flag their promotions. Flags are noisy: a promotion need not cut the price, and a cut
# need not be flagged. So no method can match them fully, and they are a check and not a target.
# *F1* is the harmonic mean of precision and recall, and flatters a method that calls everything a
# sale. Matthews's correlation does not. Here every method sees prices alone, and each filter counts
# as a sale a price over 0, 1 or 2% below its regular price, whichever suits it best.

# %%
flags = None
with show.if_possible():
    require(drawn, "sale")
    alone = {method: scoreboard.best_threshold(rows) for method, rows in found.items()}
    alone["model"] = st.regular_prices(drawn.drop(columns=["quantity", "cost"], errors="ignore"))
    flags = pd.DataFrame({method: scoreboard.flag_scores(x) for method, x in alone.items()}).T

# %%
if flags is not None:
    table = flags.set_axis(["F1", "Matthews", "Regular changes"], axis=1)
    caption = f"Agreement with the promotion flags.{note}"
    if panel.attrs.get("source") == EXAMPLES["orange-juice"] and not panel.attrs["anonymised"]:
        even = drawn["product"].astype(int) % 2 == 0
        if even.any():
            apart = pd.DataFrame({m: scoreboard.flag_scores(x[even]) for m, x in alone.items()}).T
            table[["F1, even", "Matthews, even"]] = apart[["f1", "matthews"]]
            caption += (
                " We designed the model on the odd-numbered products; the even ones are apart."
            )
    show.table(
        "flags",
        table.sort_values("Matthews", ascending=False).rename(LABELS).rename_axis("Method"),
        caption,
        formats=dict.fromkeys(table, ".3f") | {"Regular changes": ".1%"},
        source=panel,
    )
    ours, best = flags.loc["model", "matthews"], flags["matthews"].drop("model").max()
    show.answer(
        f"The joint model's correlation with the retailer's promotion flags is "
        f"{number(ours, '.2f')}, {compare(round(ours, 2), round(best, 2), 'above', 'below')} the "
        f"best filter's {number(best, '.2f')}.",
        {"Correlation of the joint model with promotion flags": ours},
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** A closing fills every dip shorter than its window. What goes wrong as the window grows?

# %% tags=["solution"]
shop = simulate_prices(sales="long", seed=seed)
errors = {
    weeks: (st.regular_prices(shop, "closing", regular_window=weeks)["regular_price"])
    .div(shop["true_regular"])
    .sub(1)
    .abs()
    .gt(0.02)
    .mean()
    for weeks in (5, 11, 21, 41)
}
show.text(
    "On simulated long sales, the share of wrong weeks is "
    + listing(f"{share:.0%} at {weeks} weeks" for weeks, share in errors.items())
    + ". A short window misses long sales, and a long one takes true cuts for sales."
)

# %% [markdown] tags=["exercise"]
# **2.** Give the joint model sales of only 3 to 6%, under noise of up to 2% in every week. Is it
# still sure of itself?

# %% tags=["solution"]
murky = simulate_prices(shallowest=0.03, deepest=0.06, noise=0.02, noisy=1, seed=seed)
show.table(
    "murky",
    scoreboard.calibration(st.regular_prices(murky))
    .set_axis(["Weeks", "Stated", "Were sales"], axis=1)
    .rename_axis("Band"),
    "Probabilities of a sale when sales are barely deeper than noise.",
    formats={"Stated": ".1%", "Were sales": ".1%"},
    source="simulated data",
)
