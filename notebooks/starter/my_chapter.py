# %% [markdown]
# # Rises and falls {#sec-rises-and-falls}
#
# **Do prices rise more often than they fall?**

# %%
import pandas as pd

import stickiness as st
from stickiness.report import compare, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # a build takes these from parameters.yml
reading = {}  # keywords of st.read_prices
selecting = {}  # keywords of st.panel.select_series

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)

# %% [markdown]
# This chapter is yours to edit. It compares each posted price with the one before it in its series.
# @tbl-directions and @fig-directions give the shares that are higher, lower and the same.

# %%
# Our functions return results that know their title, labels and source. `st.described` makes one of
# any frame of yours.
changes = sample.groupby(list(sample.filter(["product", "store"])))["price"].diff().dropna()
moves = pd.DataFrame({"Rises": changes > 0, "Falls": changes < 0, "No change": changes == 0})
shares = st.described(
    moves.mean().to_frame("share").rename_axis("Move"),
    sample,
    "Moves of the posted price, from one {unit} with a price to the next.",
    {"share": ("Share of prices", ".1%")},
    draw="basic.bars",
    alt="Bars for the shares of prices that rise, fall and stay the same.",
)

# %%
show.table("directions", shares)
show.figure("directions", shares)

# %%
rises, falls = shares.pick("Rises"), shares.pick("Falls")
often = compare(rises.estimate, falls.estimate, "more often than", "less often than", "as often as")
show.answer(
    f"Prices rise {often} they fall: {number(rises)} of the time, against {number(falls)}.",
    {"Share of prices that rise": rises},
)
