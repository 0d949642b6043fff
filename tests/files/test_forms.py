"""However a table is saved, it gives the same panel."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from stickiness import InputError, read_prices

EXPECTED = pd.DataFrame(
    {
        "product": ["007"] * 3 + ["0120"] * 3,
        "name": ["Café crème"] * 3 + ["Käse, alt"] * 3,
        "store": "01",
        "time": pd.to_datetime(["2024-01-04", "2024-01-11", "2024-01-18"] * 2),
        "price": [1.99, 2.5, 1.99, 1234.5, 1200.0, 1234.5],
        "quantity": [3.0, 1500.0, 2.0, 1.0, 0.5, 4.0],
    }
)
TABLE = EXPECTED.rename(columns={"time": "date"})
CLEAN = TABLE.to_csv(index=False)
HEADER, *ROWS = CLEAN.splitlines()


def check(source, **options):
    expected = EXPECTED.assign(calendar=pd.Categorical(["week"] * 6))
    pd.testing.assert_frame_equal(read_prices(source, **options), expected, check_exact=True)


def spelt(form, marks=",.", sep=";"):
    """The table with its prices in this format, and with these thousands and decimal marks."""
    swap = str.maketrans(",.", marks)
    price = TABLE["price"].map(lambda x: form.format(x).translate(swap))
    return TABLE.assign(price=price).to_csv(index=False, sep=sep, decimal=marks[1])


TEXTS = {
    "clean": CLEAN,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "bars": TABLE.to_csv(index=False, sep="|"),
    "spaces": TABLE.to_csv(index=False, sep=" ").replace(" 01 ", "   01  "),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "index column": TABLE.to_csv(),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "title": "Weekly prices, north\nPrinted on Monday\n\n" + CLEAN,
    "excel's hint": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "stray spaces": CLEAN.replace(",01,", " , 01 , ").replace("007,", " 007 ,"),
    "odd spaces": CLEAN.replace("Café crème", '"Café\u00a0\ncrème\0"', 1),
    "subtotal": CLEAN + "007,,,Total,6.48,1505\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "other names": "SKU,Description,Store ID,Week Ending,Unit Price (€),UNITS\n" + "\n".join(ROWS),
    "shuffled": TABLE.iloc[[4, 0, 5, 2, 1, 3], ::-1].to_csv(index=False),
    "joined end to end": "\n".join([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "total by product": CLEAN + "Total,,,,3675.48,1510.5\n",
    "total by date": CLEAN + ",,,Grand total,3675.48,1510.5\n",
    "footer": CLEAN + "\nSource: the till\n",
    "units under the header": CLEAN.replace("\n", "\n,,,,€,kg\n", 1),
    "accents stored apart": CLEAN.replace("Käse", "Ka\u0308se").replace("é", "e\u0301", 1),
    "code fence": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace(",2.5,", ",２．５,"),
    "german": spelt("{:,.2f} €", ".,"),
    "french": spelt("{:,.2f}\u00a0€", "\u202f,"),
    "swiss": spelt("CHF {:,.2f}", "'."),
    "american": spelt("${:,.2f}", sep=","),
    "decimal commas in quotes": spelt("{:.2f}", ".,", sep=","),
    "turkish": spelt("{:,.2f} TL", ".,"),
    "russian": spelt("{:,.2f} руб", " ,"),
    "indian": spelt("Rs {:,.2f}", sep=","),
    "scientific": spelt("{:.4E}"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text(form, save):
    check(save(TEXTS[form]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("blank_rows", [0, 3000])
def test_encodings(encoding, blank_rows, save):
    check(save(CLEAN.replace("\n", "\r\n" + ",,,,,\r\n" * blank_rows, 1), encoding=encoding))


def test_a_named_encoding(save):
    path = save("product,week,price\n牛奶,1,2\n", encoding="gbk")
    assert read_prices(path, encoding="gbk")["product"][0] == "牛奶"


DATES = [
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y", "%d%b%Y",
    "%B %d, %Y", "%A, %dth %B %Y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT23:30:00-05:00",
    "%m/%d/%Y 1:05 PM", "%G-W%V-%u", "%Y年%m月%d日",
]  # fmt: skip


@pytest.mark.parametrize("form", DATES)
def test_dates(form, save):
    check(save(TABLE.to_csv(index=False, date_format=form)))


@pytest.mark.parametrize(("origin", "unit"), [("1899-12-30", "1D"), ("1970-01-01", "1s")])
def test_dates_as_serial_numbers(origin, unit):
    check(TABLE.assign(date=(TABLE["date"] - pd.Timestamp(origin)) // pd.Timedelta(unit)))


def test_dates_in_a_time_zone_keep_their_local_day(tmp_path):
    table = TABLE.assign(date=TABLE["date"].dt.tz_localize("Asia/Tokyo"))
    table.to_parquet(tmp_path / "prices.parquet")
    check(table)
    check(tmp_path / "prices.parquet")


def test_day_and_month_in_doubt(save):
    path = save("item,date,price\na,01/02/2024,1\na,01/03/2024,2\n")
    with pytest.raises(InputError, match="prices.csv, row 2.*date_order=dmy or date_order=mdy"):
        read_prices(path)
    assert read_prices(path, date_order="dmy")["time"].dt.month.tolist() == [2, 3]
    assert read_prices(path, date_order="mdy")["time"].dt.day.tolist() == [2, 3]


def test_thousands_or_a_fraction_in_doubt(save):
    path = save("item;week;price\na;1;1.299\na;2;1.199\n")
    with pytest.raises(InputError, match="row 2.*decimal=point or decimal=comma"):
        read_prices(path)
    assert read_prices(path, decimal="point")["price"].tolist() == [1.299, 1.199]
    assert read_prices(path, decimal="comma")["price"].tolist() == [1299, 1199]


def test_a_spelling_that_first_appears_far_down(save):
    rows = "".join(f"{i},1,2.5\n" for i in range(12_000))
    panel = read_prices(save(f'item,week,price\n{rows}é,1,"$1,250.50"\n', encoding="cp1252"))
    assert panel.iloc[-1].tolist() == ["é", 1, 1250.5, "week"]


def test_compressed(save, tmp_path):
    check(save(gzip.compress(CLEAN.encode()), "prices.csv.gz"))
    with zipfile.ZipFile(tmp_path / "prices.zip", "w") as archive:
        archive.writestr("readme.txt", "Prices of two products.")
        archive.writestr("__MACOSX/._prices.csv", b"\0\5")
        archive.writestr("data/prices.csv", CLEAN)
    check(tmp_path / "prices.zip")


def test_parquet_stata_and_frames(tmp_path):
    TABLE.astype({"price": "float32", "store": "category"}).to_parquet(tmp_path / "a.parquet")
    TABLE.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={"date": "td"}, version=118)
    for source in tmp_path / "a.parquet", tmp_path / "a.dta", TABLE.set_index(["product", "date"]):
        check(source)


def test_a_workbook_with_notes_a_title_and_a_number_typed_as_text(tmp_path):
    table = TABLE.astype({"price": object})
    table.loc[1, "price"] = "2,50 €"
    with pd.ExcelWriter(tmp_path / "prices.xlsx") as book:
        pd.DataFrame({"Notes": ["See the next sheet"]}).to_excel(book, sheet_name="About")
        pd.DataFrame({"Weekly prices": []}).to_excel(book, sheet_name="Data", index=False)
        table.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
    check(tmp_path / "prices.xlsx")


def test_several_files_a_glob_and_a_folder(save, tmp_path):
    first = save(TABLE[:4].to_csv(index=False), "l'été [1]/a.csv")
    second = save(TABLE[4:].to_csv(index=False, sep=";", decimal=","), "l'été [1]/b.csv")
    for source in [first, second], [first, second, first], str(tmp_path / "*/*.csv"), first.parent:
        check(source)


def test_columns_by_the_users_names():
    table = TABLE.rename(columns={"price": 'P"; --', "date": "when"}).assign(price=9, cost=1)
    check(table, columns={"price": 'P"; --', "date": "WHEN", "cost": ""})


def test_a_panel_reads_as_itself():
    check(read_prices(TABLE))


def test_codes_that_were_once_floats(save):
    panel = read_prices(save("product,store,week,price\n17.0,3.0,1,2.5\n17,3,2,2.5\n1.10,3,1,4\n"))
    assert panel["product"].tolist() == ["17", "17", "1.10"] and set(panel["store"]) == {"3"}


def test_tags_under_the_header(save):
    path = save("\n".join([HEADER, "#item+code,#item+name,#adm1+name,#date,#value,#count", *ROWS]))
    check(path)
    check(pd.read_csv(path, dtype=str))


def test_a_latin_1_letter_far_into_the_file(save):
    rows = "".join(f"{'x' * 200}{i},1,2.5\n" for i in range(45_000))
    path = save(f"item,week,price\n{rows}café,1,3\n", encoding="latin-1")
    assert path.stat().st_size > 9e6 and "café" in set(read_prices(path)["product"])


def test_dates_in_the_names_of_files_or_sheets(save, tmp_path):
    days = TABLE.assign(file="till 3").groupby("date")  # a column so called hides no name
    weeks = {f"{day:%Y-%m-%d}": rows.drop(columns="date") for day, rows in days}
    check([save(rows.to_csv(index=False), f"prices_{day}.csv") for day, rows in weeks.items()])
    with pd.ExcelWriter(tmp_path / "prices_2024-06-30.xlsx") as book:
        for day, rows in weeks.items():
            rows.to_excel(book, sheet_name=f"{pd.Timestamp(day):%d %b %Y}", index=False)
    check(tmp_path / "prices_2024-06-30.xlsx")


def test_a_date_in_the_name_does_not_hide_a_column_of_dates(save):
    path = save("Product prices\n" + CLEAN.replace("date", "Datum"), "export_2024-06-30.csv")
    with pytest.raises(InputError):
        read_prices(path)
    check(path, columns={"date": "Datum"})


def test_a_column_for_each_date(save, tmp_path):
    wide = TABLE.pivot(index=["product", "name", "store"], columns="date", values="price")
    wide.reset_index().to_excel(tmp_path / "wide.xlsx", index=False)
    for source in save(wide.to_csv()), tmp_path / "wide.xlsx", wide:
        panel = read_prices(source).drop(columns="calendar")
        pd.testing.assert_frame_equal(panel, EXPECTED.drop(columns="quantity"))


def test_a_header_that_lacks_a_role_is_found_below_notes_of_its_own_width(save):
    wide = save("Region,North,,\nproduct,2024-01,2024-02,2024-03\na,1,2,2\nb,NA,NA,4\n")
    assert read_prices(wide)["price"].tolist() == [1, 2, 2, 4]
    days = [save(f"Shop,North\nproduct,price\na,{x}\n", f"2024-01-0{x}.csv") for x in (1, 8)]
    assert read_prices(days)["price"].tolist() == [1, 8]


def test_stata_labels_name_things_but_never_merge_them(tmp_path):
    table = pd.DataFrame({"product": [1, 2], "store": 1, "week": 1, "price": 2.0, "sale": [0, 1]})
    labels = {
        "product": {1: "Milk", 2: "Milk"},
        "store": {1: "North"},
        "sale": {0: "Full price", 1: "On offer"},
    }
    table.to_stata(tmp_path / "a.dta", write_index=False, value_labels=labels)
    panel = read_prices(tmp_path / "a.dta")[["product", "store", "sale"]]
    assert panel.to_numpy().tolist() == [["1", "North", False], ["2", "North", True]]


def test_r_files_are_told_what_to_do(save):
    with pytest.raises(InputError, match=r"R files are not read.*write\.csv"):
        read_prices(save(gzip.compress(b"RDX3\nX\n\0\0"), "milk.rda"))


@pytest.mark.parametrize("merged", ["product", "date"])
def test_merged_cells(merged, tmp_path):
    keys = [merged, *{"product", "date"} - {merged}]
    TABLE.set_index(keys).sort_index().to_excel(tmp_path / "a.xlsx", merge_cells=True)
    check(tmp_path / "a.xlsx")


def test_days_that_a_spreadsheet_took_for_months():
    days = pd.date_range("2023-01-20", "2023-03-20")
    cells = [x.replace(month=x.day, day=x.month) if x.day <= 12 else f"{x:%d/%m/%Y}" for x in days]
    panel = read_prices(pd.DataFrame({"sku": 1, "date": cells, "price": 1 + np.arange(60) // 7}))
    assert panel["time"].tolist() == list(days) and panel["price"].is_monotonic_increasing


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%Y.%m"])
def test_months_that_only_one_reading_makes_regular(form):
    months = pd.date_range("2021-01-01", periods=20, freq="MS")
    stamps = months.strftime(form).astype(float if form == "%Y.%m" else str)  # October is 2021.1
    panel = read_prices(pd.DataFrame({"sku": 1, "date": stamps, "price": 1 + np.arange(20)}))
    assert panel["time"].tolist() == list(months) and panel["price"].is_monotonic_increasing
