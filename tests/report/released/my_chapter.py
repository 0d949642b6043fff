# %% [markdown]
# # Rises and falls {#sec-rises-and-falls}
#
# **Do prices rise more often than they fall?**

# %%
import stickiness as st
from stickiness.plots import basic
from stickiness.report import compare, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # a build takes these from parameters.yml
reading = {}  # keywords of st.read_prices
selecting = {}  # keywords of st.panel.select_series

# %% [markdown]
# This chapter is yours to edit. It compares each posted price with the one before it in its series.
# @tbl-directions and @fig-directions give the shares that are higher, lower and the same.

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
changes = sample.groupby(list(sample.filter(["product", "store"])))["price"].diff().dropna()
moves = {"Rises": changes > 0, "Falls": changes < 0, "No change": changes == 0}
shares = changes.to_frame().assign(**moves)[list(moves)].mean().rename("Share")

# %%
show.table("directions", shares.to_frame(), "Moves of the posted price.", ".1%", source=panel)

# %%
show.figure(
    "directions",
    basic.bars(shares, "Share of prices"),
    "Moves of the posted price.",
    alt="Bars for the shares of prices that rise, fall and stay the same.",
    source=panel,
)

# %%
rises, falls = shares["Rises"], shares["Falls"]
show.answer(
    f"Prices rise {compare(rises, falls, 'more often than', 'less often than', 'as often as')} "
    f"they fall: {rises:.1%} of the time, against {falls:.1%}.",
    {"Share of prices that rise": rises},
)
