"""Batches on disk give what the whole panel gives in memory, and destroy nothing."""

import shutil

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.files import input_files
from stickiness.files.archive.batches import TABLES
from stickiness.files.export import csv_text
from stickiness.panel import ledger, select_series
from tests.archive.command import analyze_files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pool_stores": True, "rules": "thesis"},
        {"regular_method": "model"},
        {"regular_method": "labelled"},
    ],
    ids=str,
)
def test_batches_equal_the_whole(options, archive, small_batches, tmp_path):
    written = analyze_files(archive, tmp_path, format="parquet", anonymise=True, **options)
    panel = st.read_prices(archive, anonymise=True)
    whole = st.analyze(panel, **options)
    for name in TABLES:
        table = pd.read_parquet(written.files[name])
        pd.testing.assert_frame_equal(table, getattr(whole, name), check_exact=True)
    sample = select_series(panel, pool_stores="pool_stores" in options)
    pd.testing.assert_frame_equal(written.ledger, pd.DataFrame(ledger(sample)))


@pytest.mark.parametrize(
    ("method", "by", "options", "most_clusters"),
    [
        (None, [], {}, 1000),
        ("model", [], {"across_gaps": True}, 1000),
        ("closing", ["store"], {"weight_by_revenue": True, "least_change": 0.12}, 7),
    ],
)
def test_the_facts_of_batches_equal_those_of_every_series(
    method, by, options, most_clusters, archive, small_batches, tmp_path, monkeypatch
):
    monkeypatch.setattr("stickiness.sums.cells.MOST_CLUSTERS", most_clusters)
    every = "quarter" if by else None
    written = analyze_files(
        archive, tmp_path, format="parquet", regular_method=method, by=by, every=every, **options
    )
    panel = st.read_prices(archive)
    panel = st.regular_prices(panel, method) if method else panel
    parts = pd.read_parquet(written.files["facts"]).groupby(["column", "grouping"])
    assert len(parts) == (2 if method else 1) * (4 if by else 2)
    for (column, grouping), table in parts:
        groups = by if "store" in grouping else None
        period = (every or "month") if "time" in grouping else None
        whole = st.regular.price_facts(
            panel, column, groups, every=period, intervals=True, **options
        )
        np.testing.assert_allclose(table[whole.columns], whole, rtol=1e-8, atol=1e-12)


def test_csv_and_the_summary(archive, small_batches, tmp_path):
    written = analyze_files(archive, tmp_path)
    whole = st.analyze(st.read_prices(archive))
    assert {path.name for path in tmp_path.glob("[!.]*")} == {f"{x}.csv" for x in written.files}
    for name in TABLES:
        assert written.files[name].read_text() == csv_text(getattr(whole, name))
    for fact in "tidy, by week", "quantity = units", "returns (negative)", "series.csv":
        assert fact in str(written)


def test_a_frame_is_accounted_for_once(archive, tmp_path):
    panel = st.read_prices(archive)
    expected = pd.DataFrame(ledger(select_series(panel)))
    pd.testing.assert_frame_equal(analyze_files(panel, tmp_path).ledger, expected)


def test_a_rerun_replaces_our_tables_but_not_an_edited_one(archive, tmp_path):
    series = analyze_files(archive, tmp_path).files["series"]
    analyze_files(archive, tmp_path, pool_stores=True)
    assert "store" not in pd.read_csv(series)
    series.write_text(series.read_text() + "my notes")
    with pytest.raises(st.InputError, match="series.csv.*edited"):
        analyze_files(archive, tmp_path)
    assert series.read_text().endswith("my notes")


def test_the_users_own_prices_csv_is_safe(archive, tmp_path):
    mine = shutil.copy(input_files(archive)[0], tmp_path / "prices.csv")
    before = contents(tmp_path)
    for source, said in (mine, "is an input"), (archive, "is not a result"):
        with pytest.raises(st.InputError, match=said):
            analyze_files(source, tmp_path)
    assert contents(tmp_path) == before


def test_a_failure_leaves_old_results_whole(archive, tmp_path, monkeypatch):
    analyze_files(archive, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(st.NotEnoughData, match="min_coverage"):
        analyze_files(archive, tmp_path, min_prices=99)

    def fill_the_disk(frame, file, header):
        if "modal_order" in frame:
            raise OSError("No space left on device")

    monkeypatch.setattr("stickiness.files.export.write_csv", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        analyze_files(archive, tmp_path)
    assert contents(tmp_path) == before


def test_a_product_too_large_for_a_batch(archive, small_batches, tmp_path):
    with pytest.raises(st.InputError, match="Set memory=2 or more"):
        analyze_files(archive, tmp_path, memory=1, pool_stores=True)
