# %% [markdown]
# # Explorer
#
# Run the cell and pick a series. The upper panel shows periods and modal prices, and the lower one
# the regular price. For your own data, give `read_prices` a file.

# %%
import stickiness as st
from stickiness.plots.explorer import explore

explore(st.read_prices("orange-juice"))
