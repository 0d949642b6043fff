"""Small invented shops whose right answers can be counted."""

import ast
import re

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


def advice(refusal):
    """The first remedy that a message offers, as keywords."""
    offered = re.search(r"columns=(\{.*?\})|[Ss]et (\w+)=(\w+)", str(refusal))
    assert offered, refusal
    columns, name, value = offered.groups()
    return {"columns": ast.literal_eval(columns)} if columns else {name: value}


def advised(source, tries=1, **options):
    """The panel, after following the advice of at most so many refusals."""
    for _ in range(tries):
        try:
            return st.read_prices(source, **options)
        except st.InputError as refusal:
            more = advice(refusal)
            options |= more | {"columns": options.get("columns", {}) | more.get("columns", {})}
    return st.read_prices(source, **options)
