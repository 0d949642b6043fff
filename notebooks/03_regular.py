# %% [markdown]
# # What is the regular price? {#sec-regular}
#
# **Which method best tells a regular price from a sale?**

# %%
import pandas as pd

import stickiness as st
from stickiness.panel.series import key_columns, series_name
from stickiness.paper import scoreboard
from stickiness.paper.examples import at_quantiles
from stickiness.plots import regular as plots
from stickiness.regular import LABELS, METHODS, options_for, simulate_prices
from stickiness.report import listing, literal, number, sampled, show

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
# Few data record the regular price, so it has to be inferred. One idea is that it is the
# *commonest* price nearby. Another is that it is the *highest* price to which the shop keeps
# returning. They part company when sales take most of the weeks.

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
    "Two filters with a window of five weeks. The *running mode* is the commonest price in the "
    "window. The *closing* takes the highest in each window, and then the lowest of those.",
    source="invented data",
)
show.text(
    f"The running mode takes the sale price for the regular one in "
    f"{(by_hand['Running mode'] < 3).sum()} weeks, and the closing in "
    f"{(by_hand['Closing'] < 3).sum() or 'none'}."
)

# %% [markdown]
# ## The filters
#
# A *filter* is a fixed rule that turns posted prices into regular ones. Most look at a *window* of
# nearby weeks, and many take its *mode*, the commonest price.
#
# | Method | The regular price is |
# |:----------|:--------------------------------------|
# | Quarterly mode | the commonest price of the calendar quarter [@eichenbaum2011] |
# | Kehoe–Midrigan | an 11-week mode, once charged and over a third of the window [@kehoe2015] |
# | Chahrour | a 13-week mode, with changes dated by the posted price [@chahrour2011] |
# | V-shaped B | the last price, as long as it comes back within the window [@nakamura2008] |
# | V-shaped A | the same, or a new price that ends the dip and recurs, unless prices are in flux |
# | Stevens | the mode of a regime, between breaks in the distribution of prices [@stevens2020] |
# | Closing | a rolling minimum of a rolling maximum. It is not published; it is our baseline |
# | Periods | the reference price of the price-setting period (@sec-modes) |
#
# : The filters, written from published descriptions and without the authors' code. The V-shaped
# filters' window of 13 weeks and Stevens's critical value are our choices. {#tbl-filters}

# %%
settings = {
    "regular_window": regular_window,
    "sale_threshold": sale_threshold,
    "break_level": break_level,
    "rules": rules,
    **dividing,
    **filtering,
}
found = {name: st.regular_prices(drawn, name, **options_for(name, **settings)) for name in METHODS}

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
levels = pd.concat({method: rows["regular_price"] for method, rows in found.items()}, axis=1)
agreed = (levels.max(axis=1) <= 1.02 * levels.min(axis=1)).mean()
show.text(f"Over all series, the methods all agree to within 2% on {agreed:.0%} of prices.")

# %% [markdown]
# ## The joint model
#
# A filter applies one rule to all data. Our model instead learns what a sale looks like in the data
# at hand. We call it *joint* because it finds regular prices and sales together. It is a hidden
# Markov model (@sec-primer) whose unseen state has two parts: a regular price $r_t$, and a passing
# state $s_t$, which is *regular*, *sale* or *spike*, a high price for one step. The log price is
#
# $$\log p_t = \log r_t + e_t, \qquad e_t \sim f_{s_t}.$$ {#eq-joint}
#
# In the regular state $e_t$ is exactly zero, or else the noise of a unit value, as likely up as
# down. In a sale it is a discount, which is drawn when the sale starts and then hardly moves. In a
# spike it is a surcharge. Each $f$ is a histogram, so we assume no shape for it.
#
# The passing state moves from $j$ to $k$ with probability $A_{jk}$. But a sale that has lasted $a$
# steps first goes on with probability $S(a + 1) / S(a)$, where $S(a)$ is the share of sales that
# last $a$ steps or more. The regular price then follows
#
# $$P(r_t \mid r_{t-1}) = \begin{cases} 1 - h & \text{if } r_t = r_{t-1}, \\
# h \, g(r_t \mid r_{t-1}) & \text{otherwise.} \end{cases}$$ {#eq-joint-moves}
#
# The chance $h$ of a change has one value outside sales, one within them, one as they end, and one
# for a price under three weeks old. $g$ is a histogram of the sizes of changes. The likelihood of a
# series multiplies these chances along a path of states, and adds over the paths:
#
# $$L = \sum_{r, s} \prod_t P(s_t \mid s_{t-1}, a) \, P(r_t \mid r_{t-1}) \, f_{s_t}(e_t).
# $$ {#eq-joint-likelihood}
#
# We let $r_t$ take only prices that the series charges, and drop paths of negligible weight, so one
# pass through the series gives the sum. Four things keep a regular cut from passing for a sale.
#
# - **Sales have lengths.** A sale price lasts for a time drawn from a learned distribution, of 13
#   weeks at most. A series may open in the middle of one, as often as those lengths imply.
# - **Prices come back.** A shop may return to an old regular price, so an exact return does not
#   prove that the dip was a sale.
# - **Shops have habits.** Regular prices and offers have their favourite last digits and, in daily
#   data, their favourite weekdays.
# - **Series differ.** Calm shelf prices, noisy unit values and prices that keep climbing each have
#   their own rates, and so has each seller.
#
# Old prices and favourite digits tilt $g$ and the law of discounts. All of this is learned from the
# panel by *expectation–maximisation*: weigh the paths by the current rates, count the events along
# them, take those counts as the new rates, and repeat. A second pass weighs *clues* from outside
# the series: whether the chain's other stores have a sale, charge the same price or change theirs;
# whether quantity surges; and whether cost moves. Each may at most double or halve the odds of a
# sale or a change. The model reads no labels.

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
        "The joint model on the series of @fig-filters. Unlike a filter, it says how sure it is "
        "of each sale and each change.",
        alt="A price series above its probabilities of a sale and of a regular change.",
        single_series=True,
        source=panel,
    )

# %% [markdown]
# ## Against the seller's own regular prices
#
# Some sellers state the regular price, as a crossed-out price or a base price. That is the best
# test there is. A price is *wrong* if it is off by more than 2%, and *changes* is the number of
# regular changes over the stated number. Every method but the flags sees prices alone.

# %%
stated = None
if "stated_regular" not in drawn:
    show.text("These data do not state it, so that test is closed to us.")
else:
    with show.if_possible():
        stated = st.regular.scoreboard(drawn, "stated_regular", **settings)

# %%
GAPS = {"gap": "Gap", "gap_low": "Low", "gap_high": "High"}
SCORES = {"wrong": "Wrong", "too_high": "Too high", "changes": "Changes", **GAPS}
PERCENTS = dict.fromkeys(SCORES.values(), ".1%") | {"Changes": ".2f"}
INTERVAL = "with a 95% interval that leaves out one product at a time"
if stated is not None:
    show.table(
        "stated",
        stated.rename(index=LABELS, columns=SCORES).rename_axis("Method"),
        "Each method against the stated regular prices. The gap is its share of wrong prices less "
        f"the joint model's, {INTERVAL}.{note}",
        formats=PERCENTS,
        source=panel,
    )
    best = stated["wrong"].drop(["model", "flags", "posted"], errors="ignore").idxmin()
    show.answer(
        f"Against the seller's stated regular prices, the joint model gets "
        f"{stated.loc['model', 'wrong']:.1%} of prices wrong, and the best filter ({LABELS[best]}) "
        f"{stated.loc[best, 'wrong']:.1%}.",
        {"Wrong against stated prices, joint model": stated.loc["model", "wrong"]},
    )

# %% [markdown] tags=["lesson"]
# Our benchmarks run this test on daily web prices from six Toronto chains, which Jacob Filipp's
# Project Hammer collected, and we quote them here. At Voila, whose labels are clean, the joint
# model gets 1.2% of days wrong on products that played no part in its design, and the best filter
# 3.9%. The gap rests on few series: its 95% interval runs from 0.0 to 5.2 points. Over all six
# chains the figures are 7.6% and 8.6%.
#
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
sizes["Chains of 20 stores"] = (1, 20) if quick else (20, 20)
boards = {name: scoreboard.simulated_scores(*size, seed) for name, size in sizes.items()}

# %% tags=["lesson"]
for (name, scores), label in zip(boards.items(), ["alone", "chains"], strict=True):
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
everything = pd.concat(boards, names=["design"])
wrong = everything["wrong"].groupby("method").mean()
rival = wrong.drop("model").idxmin()
cases = everything["wrong"].unstack("method")
losses = cases[cases["model"] > cases.drop(columns="model").min(axis=1)]
hardest = everything["wrong"].groupby("sales").mean().idxmax()
show.text(
    f"The methods go wrong most in the column *{hardest.capitalize()}*. Counting each theory "
    f"apart, the joint model is best in {len(cases) - len(losses)} of the {len(cases)} cases."
)
show.answer(
    f"On simulated prices the joint model gets {wrong['model']:.1%} of weeks wrong, against "
    f"{wrong[rival]:.1%} for the best tuned filter ({LABELS[rival]}).",
    {"Wrong weeks, joint model over best filter": wrong["model"] / wrong[rival]},
)

# %% [markdown] tags=["lesson"]
# Real sellers are less tidy. One has few sales, and often undoes a regular change. Another reports
# weekly takings over units, which mix two prices when one changes in mid-week and which coupons
# pull down. Others change regular prices all the time. Here every method is at its defaults.

# %% tags=["lesson"]
worlds = scoreboard.world_scores(5 if quick else 40, seed)
murky = st.regular_prices(
    simulate_prices(products=10 if quick else 300, seed=seed, **scoreboard.MURKY), "model"
)

# %% tags=["lesson"]
table = 100 * worlds["wrong"].unstack("world")[list(scoreboard.WORLDS)]
show.table(
    "worlds",
    table.loc[table.mean(axis=1).sort_values().index].rename(LABELS).rename_axis("Method"),
    "Wrong weeks, in per cent, in five harder worlds.",
    formats=".1f",
    source="simulated data",
)
beaten = [
    f"*{world}* ({LABELS[best]})" for world, best in table.idxmin().items() if best != "model"
]
show.text(
    f"Another method beats the joint model in {listing(beaten)}."
    if beaten
    else "No method beats the joint model in any of them."
)
bands = scoreboard.calibration(murky).set_axis(["Weeks", "Stated", "Were sales"], axis=1)
show.table(
    "calibration",
    bands.rename_axis("Band"),
    "The joint model's probabilities of a sale, against how often there was one. Sales are only 3 "
    "to 6% deep, under noise of up to 2%, so that the model is often in doubt.",
    formats={"Stated": ".1%", "Were sales": ".1%"},
    source="simulated data",
)
misses = 100 * (bands["Stated"] - bands["Were sales"]).abs()
miss = misses.fillna(0) @ bands["Weeks"] / bands["Weeks"].sum()
show.text(
    "If the probabilities were honest, the last two columns would agree. In the average week they "
    f"differ by {miss:.1f} percentage points, and in the worst band by {misses.max():.0f}."
)

# %% [markdown]
# ## Against the retailer's flags
#
# Some data flag their promotions. Flags are noisy: a promotion need not cut the price, and a cut
# need not be flagged. So no method can match them fully, and they are a check and not a target.
# *F1* averages two shares: of a method's sales that are flagged, and of flags that it calls sales.
# It flatters a method that calls everything a sale. Matthews's correlation, which is simply that of
# the calls with the flags, does not. Here every method sees prices alone, and each filter counts
# as a sale a price over 0, 1 or 2% below its regular price, whichever suits it best.

# %%
flags = None
if "sale" not in drawn:
    show.text("These data flag no promotions.")
else:
    with show.if_possible():
        alone = {method: scoreboard.best_threshold(rows) for method, rows in found.items()}
        prices_only = drawn.drop(columns=["quantity", "cost"], errors="ignore")
        alone["model"] = st.regular_prices(prices_only, "model")
        flags = st.regular.score_flags(alone)

# %%
AGREEMENT = {"f1": "F1", "matthews": "Matthews", **GAPS}
if flags is not None:
    table = flags.sort_values("matthews", ascending=False)
    show.table(
        "flags",
        table.rename(index=LABELS, columns=AGREEMENT).rename_axis("Method"),
        "Agreement with the promotion flags. The gap is a method's correlation less the joint "
        f"model's, {INTERVAL}.{note}",
        formats=".3f",
        source=panel,
    )
    behind = (table["gap_high"] < 0).sum()
    show.text(
        f"Of the {len(table) - 1} other methods, {behind} trail the model by more than chance."
    )
    ours, rival = flags.loc["model"], table.drop("model").iloc[0]
    clear = rival["gap_high"] < 0 or rival["gap_low"] > 0
    show.answer(
        f"The joint model's correlation with the retailer's promotion flags is "
        f"{number(ours['matthews'], '.2f')}, against the best filter's "
        f"{number(rival['matthews'], '.2f')}{'' if clear else ', a gap that could be chance'}.",
        {"Correlation of the joint model with promotion flags": ours["matthews"]},
    )

# %% [markdown]
# ## What the clues add
#
# A filter sees one series' prices, and the model may see more. So that the comparison is fair, we
# give it a series' own prices alone, and then each further clue that the data have. Its rates are
# learned from the whole panel in every case.

# %%
gains = None
if stated is not None:
    gains = st.regular.score_prices(st.regular.clue_by_clue(drawn), "stated_regular")
elif flags is not None:
    gains = st.regular.score_flags(st.regular.clue_by_clue(drawn))

# %%
if gains is None:
    show.text("These data have no labels against which to measure that.")
    show.answer(
        "These data do not mark their sales, so they cannot rank the methods. All of them agree "
        f"on {agreed:.0%} of prices."
    )
else:
    against = "promotion flags" if stated is None else "stated regular prices"
    show.table(
        "clues",
        gains.rename(columns=SCORES | AGREEMENT).rename_axis("The joint model"),
        f"The joint model against the {against}. The gap is from the first row, {INTERVAL}.{note}",
        formats=".3f" if stated is None else PERCENTS,
        source=panel,
    )
    higher, lower = gains.index[gains["gap_low"] > 0], gains.index[gains["gap_high"] < 0]
    better, worse = (higher, lower) if stated is None else (lower, higher)
    clear = [f"better {x.lower()}" for x in better] + [f"worse {x.lower()}" for x in worse]
    show.text(
        f"By more than chance, the model does {listing(clear)}."
        if clear
        else "No clue makes a difference that these data can tell from chance."
    )

# %% [markdown]
# ## Which to use
#
# A seller's own labels beat any inference, where they can be trusted. So the next chapters lead
# with stated prices, else reliable flags, else the joint model, unless `regular_method` is set.

# %%
lead = st.regular.lead_method(panel)

# %%
show.text(
    f"{lead.reason} So we lead with the method that the exhibits call *{LABELS[lead.method]}*."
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
# **2.** Switch off parts of the joint model, for a seller who has few sales and often undoes a
# regular change. Which does it miss most?

# %% tags=["solution"]
shop = simulate_prices(products=300, seed=seed, **scoreboard.WORLDS["Few sales"])
parts = {"Nothing": [], "Lengths": ["lengths"], "Memory": ["memory"], "Both": ["lengths", "memory"]}
tries = {
    name: st.regular_prices(shop, rates=st.regular.learn_rates(shop, without=off))
    for name, off in parts.items()
}
show.table(
    "parts",
    st.regular.score_prices(tries, "true_regular").rename(columns=SCORES).rename_axis("Without"),
    "The joint model without its learned lengths of sales, or its memory of old prices.",
    formats=dict.fromkeys(PERCENTS, ".2%") | {"Changes": ".2f"},
    source="simulated data",
)
