"""Small invented shops whose right answers can be counted."""

import numpy as np
import pandas as pd

import stickiness as st


def shelf(times, products=3, lasts=10, **columns):
    """Each product's price rises by 5% after every `lasts` times."""
    rise = 1.05 ** (np.arange(len(times)) // lasts)
    rows = [
        pd.DataFrame({"product": f"p{i}", "date": times, "price": ((2 + i) * rise).round(2)})
        for i in range(products)
    ]
    return pd.concat(rows, ignore_index=True).assign(**columns)


def mondays(count):
    return pd.date_range("2021-01-04", periods=count, freq="7D")


def frequency(panel):
    return st.regular.price_facts(panel)["frequency"].item()


def series(panel):
    return st.panel.ledger(panel)["series"].iloc[-1]


def entry(panel, reason):
    """The ledger's line whose reason starts so."""
    lines = st.panel.ledger(panel)
    return lines[lines["reason"].str.startswith(reason)].squeeze()
