"""Users' text stays text, and stays private when they ask."""

import csv
import io
import subprocess
import sys

import pandas as pd
import pytest

from stickiness import read_prices
from stickiness.files.export import csv_text
from stickiness.files.tables.named import read_tables
from stickiness.parameters import Parameters

NAMES = ["$5 *deal* <b>", "@fig-x", "{{< var x >}}", "=1+1", "'); DROP TABLE top; --", '12" pie']
NAMES += ["crème; brûlée", "牛奶", "NA", "null", "# 1", "1e5"]


@pytest.mark.parametrize("title", ["", "A title\n"])
def test_any_name_is_read_as_written(title, save):
    table = pd.DataFrame({"product": NAMES, "week": 1, "price": 2.0})
    assert read_prices(save(title + table.to_csv(index=False)))["product"].tolist() == sorted(NAMES)


def test_exported_text_cannot_run_as_a_formula():
    texts = ["=1+1", "@x", "+cmd", " -2+3", "-1.5", "007", 'a,"b"', None]
    table = pd.DataFrame({"=h": texts, "n": -2.5, "time": pd.Timestamp("2024-01-04")})
    header, *rows = csv.reader(io.StringIO(csv_text(table)))
    assert header == ["'=h", "n", "time"]
    assert [x[0] for x in rows] == ["'=1+1", "'@x", "'+cmd", "' -2+3", "-1.5", "007", 'a,"b"', ""]
    assert rows[0][1:] == ["-2.5", "2024-01-04"]


def test_anonymise_leaves_no_identifier_nor_their_order():
    table = pd.DataFrame({"n": range(30), "week": 1})
    table["price"] = table["n"] + 1.0
    for column in "product", "name", "store", "chain":
        table[column] = [f"secret {column} {n:02}" for n in table["n"]]
    panel = read_prices(table, anonymise=True)
    assert "secret" not in panel.to_csv() + str(panel.attrs)
    assert panel[["product", "store", "chain"]].nunique().tolist() == [30] * 3
    assert sorted(panel["price"]) == table["price"].tolist() != panel["price"].tolist()
    pd.testing.assert_frame_equal(read_prices(table[::-1], anonymise=True), panel)
    # The list of codes is not enough to redo the numbering: that takes the prices too.
    guess = read_prices(table.assign(price=2 * table["price"]), anonymise=True)
    assert (guess["price"] / 2 == panel["price"]).mean() < 0.3


def test_read_table(save):
    rows = "007;15.01.2024;1.234,5;41;Ulm\n;;;;\n8;;2;;Hof\n"
    path = save("Visits\nHH;Day;Spent;Age;Town\n" + rows)
    columns = {"household": "{0:text}", "time": "{1:time}", "spent": "{2:number}"}
    columns |= {"Age": "{3:any}", "Town": "{4:any}"}
    [(_, table)] = read_tables(path, lambda x: columns if "Spent" in x else {}, Parameters())
    expected = {
        "household": ["007", "8"],
        "time": pd.to_datetime(["2024-01-15", None]),
        "spent": [1234.5, 2],
        "Age": [41, None],
        "Town": ["Ulm", "Hof"],
    }
    pd.testing.assert_frame_equal(table.reset_index(drop=True), pd.DataFrame(expected))


def test_finding_files_loads_nothing_heavy():
    code = (
        "import sys, stickiness.parameters;"
        "stickiness.files.input_files('complete-journey');"
        "sys.exit(bool({'pandas', 'numpy', 'duckdb'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
