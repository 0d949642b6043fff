import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Three files, one a store, of twelve products. Some are sparse, and some rows are returns."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("archive")
    weeks = pd.date_range("2024-01-04", periods=40, freq="7D")
    for store in "abc":
        rows = pd.MultiIndex.from_product([range(12), weeks], names=["upc", "date"]).to_frame()
        regular = 2 + rows["upc"] / 10 + 0.3 * (rows["date"] > weeks[22])
        rows["price"] = (regular * rng.choice([1, 1, 1, 0.75], len(rows))).round(2)
        rows["sale"] = rows["price"] < 0.9 * regular
        rows["units"] = rng.choice([-1, *range(1, 30)], len(rows))
        rows = rows[rng.random(len(rows)) < np.where(rows["upc"].isin([0, 1, 7]), 0.2, 0.97)]
        rows.assign(store=store, name="=cheap, good").to_csv(folder / f"{store}.csv", index=False)
    return str(folder / "*.csv")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("stickiness.files.archive.batches.PRICES_PER_GIGABYTE", 40)
