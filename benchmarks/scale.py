"""Till lines to series.csv at the thesis's size: python benchmarks/scale.py [MILLIONS OF ROWS].

The default, 290 million rows, is 18,500 products over 181 weeks, and needs 11 GB of free disk.
Each step runs in a process of its own, so that its memory can be measured.
"""

import multiprocessing
import resource
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from _table import Table

from stickiness import read_prices
from stickiness.files.archive.batches import analyze_files
from stickiness.paper.recovery import stepped_prices
from stickiness.parameters import Parameters

WEEKS, LINES_A_PRICE, BYTES_A_ROW = 181, 86.6, 38
POOLED = {"columns": {"store": ""}}


def generate(path, rows, products):
    """Lines in date order. Regular prices step up now and then, and a week in five is a sale."""
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"""COPY (
        SELECT DATE '2004-01-05' + day::INT AS date, hash(i, 1) % 2200 AS store,
            1000000000 + 37 * p AS upc, 1 + hash(i, 2) % 3 AS quantity,
            (quantity * (99 + 10 * (p % 60) + 20 * ((day // 7 + p % 50) // 50)
                - if(hash(p * 1000 + day // 7) % 5 = 0, 30, 0)) / 100)::DECIMAL(8, 2) AS amount
        FROM (SELECT i, (hash(i) % {products})::INT AS p, i * {7 * WEEKS} // {rows} AS day
            FROM range({rows}) t(i))
    ) TO '{path}'""")


def bare(path):
    duckdb.execute("SET enable_progress_bar = false")
    table = duckdb.sql(f"""SELECT upc, date_trunc('week', date) AS week,
        sum(amount) / sum(quantity) AS price, sum(quantity) AS quantity
        FROM '{path}' GROUP BY ALL ORDER BY upc, week""").to_arrow_table()
    return table["price"].to_numpy()


def read(path):
    return read_prices(path, **POOLED)["price"].to_numpy()


def analyze(path):
    return analyze_files(path, path.with_suffix(""), Parameters(**POOLED)).ledger["series"].iloc[-1]


def weekly(path, products):
    stepped_prices(products, WEEKS, seed=30)[["product", "time", "price"]].to_parquet(path)


def more_series():
    """Seconds from a file of weekly prices to `series.csv`, for 9,000 series and for 90,000."""
    with TemporaryDirectory() as folder:
        for products in 9000, 90_000:
            measure(weekly, path := Path(folder, f"{products}.parquet"), products)
            yield measure(analyze, path)[0]


def _measure(step, *arguments):
    start = time.perf_counter()
    result = step(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / (1e9 if sys.platform == "darwin" else 1e6), result


def measure(step, *arguments):
    """Seconds, peak gigabytes and the result."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, step, *arguments).result()


def main(millions=290.0):
    rows = int(millions * 1e6)
    products = round(rows / WEEKS / LINES_A_PRICE)
    with TemporaryDirectory() as folder:
        if shutil.disk_usage(folder).free < BYTES_A_ROW * rows:
            sys.exit(f"{folder} needs {BYTES_A_ROW * rows / 1e9:.0f} GB free. Set TMPDIR.")
        tiny, tenth, whole = (Path(folder, f"{name}.csv") for name in ("tiny", "tenth", "whole"))
        for path, share in (tiny, 1000), (tenth, 10), (whole, 1):
            measure(generate, path, rows // share, max(1, products // share))
        analyze(tiny)  # compiles the kernels
        peer, _, expected = measure(bare, whole)
        reading, _, prices = measure(read, whole)
        np.testing.assert_allclose(prices, expected, rtol=1e-9)
        small, _, _ = measure(analyze, tenth)
        large, memory, series = measure(analyze, whole)
        assert series == products
    table = Table(f"{rows:,} rows, {products:,} series", "Against", "Ours", "Ratio")
    table.add("Reading (s), against a bare DuckDB query", peer, reading, reading / peer, most=1.2)
    table.add("To `series.csv` (s), against a tenth of it", small, large, large / small, most=11)
    few, many = more_series()
    table.add("90,000 weekly series (s), against 9,000", few, many, many / few, most=11)
    table.add("Peak memory (GB)", None, None, memory, most=4)
    return table.show()


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
