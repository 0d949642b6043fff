# %% [markdown]
# # Scoreboards {#sec-scoreboards}
#
# **Which method finds the regular price when we know the truth?**

# %%
import stickiness as st
from stickiness.paper import scoreboard
from stickiness.report import number, show, so_many

show.setup()

# %% tags=["parameters"]
# Parameters
seed = 0
quick = False

# %% [markdown]
# ## Against simulated truth
#
# We simulate 180 weeks in which the regular price changes in 3% of weeks, by 8% on average: at
# random (Calvo), at fixed intervals (Taylor), or when it strays too far from its target (menu
# cost). Each is crossed with five kinds of sale, 15 to 35% deep: *none*; *short*, of one or two
# weeks; *long*, of four to ten; *periodic*, every fourth week; and *most* of the time. Spikes,
# noise and gaps are added. None of this is the joint model's own process (@sec-regular).
#
# A week is wrong if the regular price is off by more than 2%. Each filter gets the window, or other
# setting, that does best on the very data that score it. The joint model gets no tuning here, but
# we designed it on other draws from this simulator.

# %% tags=["slow"]
board = scoreboard.by_kind_of_sale(10 if quick else 100, seed)
show.table("scoreboard-alone", board)
winners, hardest = board.about.details["winners"], board.about.details["hardest"]
show.text(
    f"The methods go wrong most in the column *{hardest.capitalize()}*. Counting each theory "
    f"apart, the joint model is best in {so_many(sum(winners == 'model'), len(winners), 'case')}."
)
best = scoreboard.best_filter(board)
ours, theirs = board.pick("model", "wrong"), board.pick(best, "wrong")
show.answer(
    f"On simulated prices the joint model gets {number(ours)} of weeks wrong, against "
    f"{number(theirs)} for the best tuned filter ({board.about.label(best)}).",
    {"Wrong weeks, joint model over best filter": ours.estimate / theirs.estimate},
)

# %% [markdown]
# ## Harder worlds
#
# Real sellers are less tidy. One has few sales, and often undoes a regular change. Another reports
# weekly takings over units, which mix two prices when one changes in mid-week and which coupons
# pull down. Others change regular prices all the time. Here every method is at its defaults.
# A score is a count of wrong weeks, so two methods can tie though they err in different weeks. We
# judge each gap by a 95% interval that leaves out one series at a time.

# %%
worlds = scoreboard.world_scores(5 if quick else 40, seed)
show.table("worlds", worlds.only("wrong"))
show.text(scoreboard.rivals(worlds))

# %% [markdown]
# ## Are the probabilities honest?
#
# Now let sales be only 3 to 6% deep, under noise of up to 2%, so that the model is often in doubt.

# %%
murky = st.regular.simulate_prices(products=10 if quick else 300, seed=seed, **scoreboard.MURKY)
bands = scoreboard.calibration(st.regular_prices(murky, "model"))
show.table("calibration", bands)
misses = 100 * (bands["stated"] - bands["actual"]).abs()
show.text(
    "If the probabilities were honest, the last two columns would agree. In the average week they "
    f"differ by {misses @ bands['rows'] / bands['rows'].sum():.1f} percentage points, and in the "
    f"worst band by {misses.max():.0f}."
)
