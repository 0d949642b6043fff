"""Rebuild margarine.parquet from the R package bayesm.

micromamba create -p bayesm -c conda-forge r-bayesm
pip install rdata
python data/make_margarine.py bayesm/lib/R/library/bayesm/data/margarine.rda
"""

import sys
from pathlib import Path

import pandas as pd
import rdata

# In the order of bayesm's codes for the choice.
BRANDS = {
    "PPk_Stk": "Parkay stick",
    "PBB_Stk": "Blue Bonnet stick",
    "PFl_Stk": "Fleischmann's stick",
    "PHse_Stk": "House stick",
    "PGen_Stk": "Generic stick",
    "PImp_Stk": "Imperial stick",
    "PSS_Tub": "Shed Spread tub",
    "PPk_Tub": "Parkay tub",
    "PFl_Tub": "Fleischmann's tub",
    "PHse_Tub": "House tub",
}
TRAITS = {
    "Income": "income",
    "Fam_Size": "family_size",
    "college": "college",
    "whtcollar": "white_collar",
    "retired": "retired",
}


def tidy(purchases, households):
    """One row a purchase and brand. Each household's purchases are numbered in bayesm's order."""
    purchases = purchases.assign(time=purchases.groupby("hhid").cumcount() + 1)
    rows = purchases.melt(["hhid", "time", "choice"], list(BRANDS), "brand", "price")
    chosen = rows["choice"].map(dict(enumerate(BRANDS, 1)))
    panel = pd.DataFrame(
        {
            "household": rows["hhid"].astype(int).astype(str),
            "time": rows["time"],
            "store": rows["brand"].map(BRANDS),
            "trips": (rows["brand"] == chosen).astype(int),
            "price": rows["price"],
        }
    )
    traits = households.set_index("hhid")[list(TRAITS)].rename(columns=TRAITS).astype(float)
    panel[list(traits)] = traits.loc[rows["hhid"]].to_numpy()
    return panel.sort_values(["household", "time", "store"])


if __name__ == "__main__":
    tables = rdata.read_rda(sys.argv[1])["margarine"]
    target = Path(__file__).with_name("margarine.parquet")
    tidy(tables["choicePrice"], tables["demos"]).to_parquet(target, index=False, compression="zstd")
