"""A file that cannot be read for sure gets one line with its name, the row and the cause."""

import gzip
import io

import pandas as pd
import pytest

from stickiness import InputError, read_prices
from stickiness.files.prices import read, tally

TOP = "product,date,price\na,2024-01-15,1.50\n"
FAULTS = {
    "empty": ("", "prices.csv is empty"),
    "header only": ("product,date,price\n", "prices.csv has no usable rows"),
    "no valid price": ("product,week,price\na,1,0\n", "prices.csv.*zero or missing price: 1"),
    "prose": ("Dear Ann,\nhere are the prices.\n", "prices.csv: found no column"),
    "web page": ("<!DOCTYPE html>\n<html><body>Sign in</body></html>", "prices.csv: found no"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "prices.csv is not a table"),
    "no price": ("product,date,PRC\na,2024-01-15,1\n", "'PRC'.*--column price=PRC"),
    "two prices": ("product,week,price,price\na,1,1,2\n", "could each be price"),
    "cut short": (TOP + "a,2024-01", "prices.csv, row 3.*cut short"),
    "cut in a quote": (TOP + 'a,2024-01-22,"1.', "prices.csv, row 3.*cut short"),
    "extra value": (TOP + "a,2024-01-22,1,60\n", "prices.csv, row 3: 4 values under 3"),
    "word as price": (TOP + "\na,2024-01-22,ask\n", "prices.csv, row 4: 'ask' in column 'price'"),
    "two marks": (TOP + 'a,2024-01-22,"1,60"\n', "prices.csv, row 3: '1,60'"),
    "no such day": (TOP + "a,2024-02-30,1\n", "prices.csv, row 3: '2024-02-30'"),
    "long calendar": (
        TOP + "a,2024-01-16,1\nb,1924-01-17,1\nb,1924-01-18,1\n",
        "1924-01-17.*limit of 20,000 days",
    ),
    "rounded code": ("upc,week,price\n1.23457E+11,1,2\n", "prices.csv.*rounded the product code"),
    "week codes": ("upc,week,price\na,2352,2\na,2401,2\n", "row 3.*jumps at the new year"),
    "clash": (TOP + "a,2024-01-15,1.75\n", r"product 'a', time '2024-01-15' \(1.5 and 1.75\)"),
}


def message(source, **options):
    with pytest.raises(InputError) as caught:
        read_prices(source, **options)
    return str(caught.value)


@pytest.mark.parametrize("fault", FAULTS)
def test_text(fault, save):
    content, expected = FAULTS[fault]
    with pytest.raises(InputError, match=expected) as caught:
        read_prices(save(content))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("kind", ["csv.gz", "zip", "parquet", "xlsx", "dta"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_download_that_stopped(kind, share, save):
    table = pd.DataFrame({"product": range(500), "week": 1, "price": 2.0})
    writers = {
        "csv.gz": lambda file: file.write(gzip.compress(table.to_csv().encode())),
        "zip": lambda file: table.to_csv(file, compression="zip"),
        "parquet": table.to_parquet,
        "xlsx": table.to_excel,
        "dta": table.to_stata,
    }
    writers[kind](whole := io.BytesIO())
    part = whole.getvalue()[: int(share * len(whole.getvalue()))]
    said = message(save(part, f"prices.{kind}"))
    assert said.startswith(f"prices.{kind}") and ("cut short" in said or "empty" in said)


def test_wrong_arguments(save):
    assert "no such file" in message("nowhere/*.csv")
    assert "Give a path" in message(3)
    assert "Did you mean 'price'" in message(save(TOP), columns={"prise": "x"})
    assert "no column 'x'" in message(save(TOP), columns={"price": "x"})
    assert "cannot be combined" in message(["orange-juice", save(TOP)])


def test_files_that_do_not_belong_together(save):
    with_stores = save("product,store,date,price\na,1,2024-01-22,2\n", "b.csv")
    assert "b.csv has a store column and prices.csv has none" in message([save(TOP), with_stores])
    assert "lists no product" in message(save(TOP), products=save("upc,name\nz,Z\n", "p.csv"))


def test_limits_of_size(monkeypatch):
    table = pd.DataFrame({"product": range(9), "week": 1, "price": 2.0})
    monkeypatch.setattr(read, "MAX_PRICES", 8)
    assert "Use `stickiness analyze`" in message(table)
    monkeypatch.setattr(tally, "SERIES_PER_GIGABYTE", 2)
    assert "has 9 series" in message(table)
