# %% [markdown]
# # What is the regular price? {#sec-regular}
#
# **Which method best tells a regular price from a sale?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import examples, scoreboard
from stickiness.report import listing, number, show, so_many, verdict

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
selecting = {}  # other keywords of st.panel.select_series, such as {"min_coverage": 0.9}
regular_method = None
filtering = {}  # other keywords of st.regular_prices, such as {"regular_window": 9}
rules = "default"
dividing = {}  # keywords of st.analyze, such as {"max_modes": 3}
max_series = 2000
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
drawn = st.facts.draw_series(st.panel.select_series(panel, **selecting), max_series, seed)
found = st.regular.every_method(drawn, rules=rules, **dividing, **filtering)

# %% [markdown]
# A period (@sec-periods) says around which level a price moves over a long span. The *regular
# price* says, at each time, what the seller would charge if there were no sale. So a period's
# reference price is one estimate of the regular price, and we score it here beside the others. It
# is a coarse one, since small changes start no new period. From here on we count regular changes.

# %% [markdown] tags=["lesson"]
# ## Two filters, by hand
#
# Few data record the regular price, so it has to be inferred. One idea is that it is the
# *commonest* price nearby. Another is that it is the *highest* price to which the shop keeps
# returning. They part company when sales take most of the weeks. The *running mode* is the
# commonest price in a window. The *closing* takes the highest in each window, and then the lowest
# of those.
# %% tags=["lesson"]
toy = pd.Series([3.0, 3, 3, 2, 2, 3, 2, 2, 3, 2, 2, 3, 3, 3], range(1, 15))
mode = toy.rolling(5, 1, center=True).apply(lambda prices: prices.mode().max())
closing = toy.rolling(5, 1, center=True).max().rolling(5, 1, center=True).min()
by_hand = pd.DataFrame({"Posted": toy, "Running mode": mode, "Closing": closing})
caption = "Two filters on invented prices, with a window of five weeks."
show.table("two-filters", by_hand.T.rename_axis("Week"), caption)
show.text(
    f"The running mode takes the sale price for the regular one in {(mode < 3).sum()} weeks, and "
    f"the closing in {(closing < 3).sum() or 'none'}."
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
with show.if_possible():
    show.figure("filters", examples.under_each_method(found))
agreed = scoreboard.agreement(found)
show.text(f"Over all series, the methods all agree to within 2% on {agreed:.0%} of prices.")

# %% [markdown] tags=["exercise"]
# **1.** A closing fills every dip shorter than its window. What goes wrong as the window grows?
# Put the share of wrong weeks at each window in `errors`.

# %% tags=["solution"]
shop = st.regular.simulate_prices(sales="long", seed=seed)
tries = {n: st.regular_prices(shop, "closing", regular_window=n) for n in (5, 11, 21, 41)}
errors = st.regular.score_prices(tries, "true_regular")["wrong"]  # answer
show.text(
    "On simulated long sales, the share of wrong weeks is "
    + listing(f"{share:.0%} at {weeks} weeks" for weeks, share in errors.items())
    + ". A short window misses long sales, and a long one takes true cuts for sales."
)

# %% [markdown]
# ## The joint model
#
# A filter applies one rule to all data. Our model instead learns what a sale looks like in the data
# at hand. We call it *joint* because it finds regular prices and sales together. It is a hidden
# Markov model (@sec-hmm) whose unseen state has two parts: a regular price $r_t$, and a passing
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
# The chance $h$ of a change has one value outside sales, one within them and one as they end. $g$
# is a histogram of the sizes of changes. The likelihood of a series multiplies these chances along
# a path of states, and adds over the paths:
#
# $$L = \sum_{r, s} \prod_t P(s_t \mid s_{t-1}, a) \, P(r_t \mid r_{t-1}) \, f_{s_t}(e_t).
# $$ {#eq-joint-likelihood}
#
# After a sale's first step, $f$ is the chance of the discount's move, which is mostly none. We let
# $r_t$ take only prices that the series charges, and drop paths of negligible weight, so one pass
# through the series gives the sum. Five things help to tell a regular cut from a sale.
#
# - **Sales have lengths.** A sale price lasts for a time drawn from a learned distribution, of 13
#   weeks at most. A series may open in the middle of one, as often as those lengths imply.
# - **Prices come back.** A shop may return to an old regular price, so an exact return does not
#   prove that the dip was a sale.
# - **A deep dip is a promotion.** A cut of over 15% that is undone within a quarter is seldom
#   regular, however many prices it passes through. This one is assumed, and not learned.
# - **Shops have habits.** Regular prices and offers have their favourite last digits and, in daily
#   data, their favourite weekdays.
# - **Series differ.** Calm shelf prices, noisy unit values and prices that wander or climb each
#   have their own rates, and so has each seller.
#
# Old prices and favourite digits tilt $g$ and the law of discounts. All of this is learned from the
# panel by *expectation–maximisation*: weigh the paths by the current rates, count the events along
# them, take those counts as the new rates, and repeat. The model reads no labels, quantities or
# costs, nor other stores' prices. So it cannot plant what later chapters find about those.

# %% [markdown]
# **One path by hand.** A price of 3.00 falls to 2.40 for a week, and comes back. Invent the rates:
# a sale starts with chance 0.15 and ends with 0.5, $h$ is always 0.05, this discount has
# $f = 0.1$, and a regular change of this size has $g = 0.05$. Each week of a path is a product of
# the three terms of @eq-joint-likelihood, for the passing state, the regular price and $e_t$.

# %%
sale = (0.15 * 0.95 * 0.1) * (0.5 * 0.95 * 1)  # a sale starts, and then ends
cut = (0.85 * 0.05 * 0.05 * 1) ** 2  # no sale starts, and the regular price changes twice
show.text(
    "As a sale, the two weeks have a weight of (0.15 × 0.95 × 0.1) × (0.5 × 0.95 × 1) = "
    f"{sale:.4f}. As a regular cut and its reversal, they have (0.85 × 0.05 × 0.05 × 1)² = "
    f"{cut:.7f}. Between these two paths, the sale has a probability of {sale / (sale + cut):.1%}. "
    "But each further week at 2.40, in which the discount stays put, multiplies the sale's weight "
    "by 0.5 × 0.95 and the cut's by 0.85 × 0.95. So a long dip leans to a cut, and one that stays "
    "at one price for over 13 weeks is always read so."
)

# %%
with show.if_possible():
    show.table("rates", scoreboard.learned_rates(drawn))
    show.text(scoreboard.over_all_steps(found["model"]))
    caption = "The joint model on the series of @fig-filters."
    show.figure("joint-model", examples.under_the_model(found), caption)
    show.text("Unlike a filter, the model says how sure it is of each sale and each change.")

# %% [markdown] tags=["exercise"]
# **2.** Switch off parts of the joint model, for a seller who has few sales and often undoes a
# regular change. Which does it miss most? Put the scores in `scores`.

# %% tags=["solution"]
shop = st.regular.simulate_prices(products=300, seed=seed, **scoreboard.WORLDS["Few sales"])
tries = {}
for off in [], ["lengths"], ["memory"], ["lengths", "memory"]:
    rates = st.regular.learn_rates(shop, without=off)
    tries[f"Without {listing(off)}" if off else "Whole"] = st.regular_prices(shop, rates=rates)
scores = st.regular.score_prices(tries, "true_regular")  # answer
show.table("parts", scores, "The joint model without its lengths of sales, or its memory.")

# %% [markdown]
# ## Against sellers' own regular prices
#
# Some sellers state the regular price, as a crossed-out price or a base price. That is the best
# test there is. A price is *wrong* if it is off by more than 2%. Each method above sees prices
# alone.
#
# *Quoted from our benchmarks, and not computed in this run.* We ran the test on daily web prices
# from six Toronto chains, which Jacob Filipp's Project Hammer collected. At Voila, whose labels are
# clean, the joint model gets 1.5% of days wrong on products that played no part in its design, and
# the best filter 3.9%. The gap could be chance: its 95% interval runs from −0.4 to 5.3 points.
# Over all six chains the figures are 7.7% and 8.6%. @sec-scoreboards scores every method on
# simulated prices, whose truth is known.

# %%
if "stated_regular" in drawn:
    with show.if_possible():
        board = st.regular.scoreboard(drawn, rules=rules, **dividing, **filtering)
        show.table("stated", board, "Each method against the stated regular prices.")
        ours, best = board.pick("model", "wrong"), scoreboard.best_filter(board)
        show.answer(
            f"Against the seller's stated regular prices, the joint model gets {number(ours)} of "
            f"prices wrong, and the best filter ({board.about.label(best)}) "
            f"{number(board.pick(best, 'wrong'))}.",
            {"Wrong against stated prices, joint model": ours},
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
with show.if_possible():
    flags = scoreboard.against_flags(found)
    show.table("flags", flags)
    ours, best = flags.pick("model", "matthews"), scoreboard.best_filter(flags)
    behind = so_many((flags["gap_high"] < 0).sum(), len(flags) - 1, "other method")
    show.text(f"By more than chance, the joint model leads {behind}.")
    doubt = verdict(flags.pick(best, "gap"), "", "", ", a gap that could be chance")
    show.answer(
        f"The joint model's correlation with the retailer's promotion flags is {ours.estimate:.2f},"
        f" against the best filter's {number(flags.pick(best, 'matthews'), '.2f')}{doubt}.",
        {"Correlation of the joint model with promotion flags": ours},
    )

# %% [markdown] tags=["lesson"]
# ## What the clues add
#
# A filter sees only how a price moves. The model also finds *clues* in a shop's habits: old prices,
# last digits and, in daily data, weekdays. Here it learns without them, and then with each.

# %% tags=["lesson"]
with show.if_possible():
    score = st.regular.score_prices if "stated_regular" in drawn else st.regular.score_flags
    gains = score(st.regular.clue_by_clue(drawn))
    show.table("clues", gains)
    show.text(scoreboard.clear_gains(gains))

# %% [markdown]
# ## Which to use
#
# A seller's own labels, where they can be trusted, say where the sales are. They say nothing about
# noise: a price that strays by a cent and comes back would count as two regular changes. So given
# stated prices or reliable flags, we give the joint model those labels as evidence, and let it
# remove the noise. Otherwise it sees prices alone. Setting `regular_method` overrules this.

# %%
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)
show.text(scoreboard.why_it_leads(regular))
show.answer(f"All the methods agree on {scoreboard.agreement(found):.0%} of regular prices.")
