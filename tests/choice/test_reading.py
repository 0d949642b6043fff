import numpy as np
import pandas as pd
import pytest

from stickiness import InputError, Notice, choice
from stickiness.choice.model.design import roles
from stickiness.choice.trips.geography import arc_distance
from stickiness.parameters import Parameters


@pytest.fixture(scope="module")
def panel():
    return choice.simulate(8, 3, 3, traits=1).trips


@pytest.fixture
def lines():
    """Two households and two months. B charges 20% more than A for milk, and the same for tea."""
    rows = [
        ("1", "2024-01-01", "A", "b1", "milk", 2, 2.0),
        ("1", "2024-01-01", "A", "b1", "tea", 1, 3.0),
        ("1", "2024-01-01", "A", "b2", "milk", 1, 1.0),
        ("2", "2024-01-20", "B", "b3", "milk", 1, 1.2),
        ("2", "2024-01-20", "B", "b3", "tea", 1, 3.0),
        ("1", "2024-02-10", "B", "b4", "milk", 1, 1.2),
        ("1", "2024-02-10", "B", "b4", "tea", 1, 3.0),
        ("2", "2024-02-29", "A", "b5", "milk", 1, 1.0),
        ("2", "2024-02-29", "A", "b5", "tea", 1, 3.0),
    ]
    names = ["household", "date", "store", "basket", "product", "quantity", "amount"]
    return pd.DataFrame(rows, columns=names)


def check_tiny(trips):
    assert list(trips["trips"]) == [2, 0, 0, 1, 0, 1, 1, 0]
    assert list(trips["spending"]) == pytest.approx([6, 0, 0, 4.2, 0, 4.2, 4, 0])
    assert trips["price"][1] / trips["price"][0] == pytest.approx(1.2 ** (6.4 / 18.4))


def test_a_panel_survives_a_european_spreadsheet(panel, tmp_path):
    names = {"household": "Household ID", "time": "Month", "trips": "Visits"}
    panel.rename(columns=names).to_csv(tmp_path / "t.csv", sep=";", decimal=",")
    pd.testing.assert_frame_equal(choice.read_trips(tmp_path / "t.csv"), panel, check_dtype=False)


def test_years_and_months_in_two_columns(panel):
    split = panel.assign(year=2003 + panel["time"].dt.month, month=1).drop(columns="time")
    assert list(choice.read_trips(split)["trips"]) == list(panel["trips"])


def test_other_names_are_given(panel):
    odd = panel.rename(columns={"trips": "besuche"})
    with pytest.raises(InputError, match="no column for trips.*trip_columns"):
        choice.read_trips(odd.iloc[:, :6])
    assert list(choice.read_trips(odd, trip_columns={"trips": "besuche"})) == list(panel)


def test_a_header_with_no_rows_is_refused(panel, lines, tmp_path):
    for table in panel, lines:
        table[:0].to_csv(tmp_path / "t.csv", index=False)
        with pytest.raises(InputError, match="no rows|two whole months"):
            choice.read_trips(tmp_path / "t.csv")


def test_purchase_lines(lines):
    check_tiny(choice.read_trips(lines))


def test_the_lines_themselves_with_traits(lines):
    read = choice.read_purchases([lines, pd.DataFrame({"household": [1, 2], "income": [30, 50]})])
    assert read.groupby("income")["amount"].sum().to_dict() == pytest.approx({30: 10.2, 50: 8.2})


def test_lines_with_a_renamed_column_are_not_taken_for_products(lines):
    other = lines.drop(columns="basket").rename(columns={"household": "Kunde"}).assign(category="x")
    with pytest.raises(InputError, match="no household or store"):
        choice.read_trips([lines, other])


def test_without_baskets_a_trip_is_a_day(lines):
    assert choice.read_trips(lines.drop(columns="basket"))["trips"][0] == 1


def test_homescan(lines, tmp_path):
    names = {"basket": "trip_code_uc", "household": "household_code", "date": "purchase_date"}
    names |= {"store": "retailer_code", "product": "upc", "amount": "total_price_paid"}
    lines = lines.rename(columns=names)
    trips = lines.iloc[:, :4].drop_duplicates().assign(store_code_uc=0, total_spent=9)
    trips.to_csv(tmp_path / "trips.tsv", sep="\t", index=False)
    lines.iloc[:, 3:].assign(coupon_value=0).to_csv(tmp_path / "buys.tsv", sep="\t", index=False)
    check_tiny(choice.read_trips(tmp_path / "*.tsv"))
    with pytest.raises(InputError, match="together with"):
        choice.read_trips(tmp_path / "trips.tsv")


def test_dunnhumby_posts_the_discounted_price_and_counts_days(lines):
    day = pd.to_datetime(lines.pop("date")).dt.dayofyear
    lines.columns = [
        "household_key",
        "STORE_ID",
        "BASKET_ID",
        "PRODUCT_ID",
        "QUANTITY",
        "SALES_VALUE",
    ]
    check_tiny(plain := choice.read_trips(lines.assign(DAY=day, RETAIL_DISC=0, WEEK_NO=1)))
    cut = 0.5 * (lines["STORE_ID"] == "B")
    lines = lines.assign(DAY=day, RETAIL_DISC=-cut, SALES_VALUE=lines["SALES_VALUE"] - cut)
    trips, paid = choice.read_trips(lines), choice.read_trips(lines.assign(RETAIL_DISC=0))
    assert "regular_price" not in plain and trips["price"].equals(paid["price"])
    assert list(trips["price"] < trips["regular_price"]) == list(trips["store"] == "B")


def test_returns_and_broken_months_are_left_out_and_counted(lines):
    lines.loc[9] = "1", "2024-02-11", "A", "b6", "tea", -1, -3.0
    lines.loc[10] = "1", "2024-03-02", "A", "b7", "tea", 1, 3.0
    check_tiny(trips := choice.read_trips(lines))
    assert [note[-3:] for note in trips.attrs["notes"]] == [" 1.", " 1."]


def test_traits_and_coordinates(lines):
    homes = pd.DataFrame({"household": [1, 2], "lat": [0, 1], "lon": 0, "children": [1, 0]})
    outlets = pd.DataFrame({"store": ["A", "A", "B"], "latitude": [-1, 4, 3], "longitude": 0})
    trips = choice.read_trips([outlets, lines, homes])
    assert list(trips["distance"] / 111.195) == pytest.approx([1, 3, 1, 3, 2, 2, 2, 2], rel=1e-4)
    assert list(trips["children"]) == [1] * 4 + [0] * 4


def test_distance_across_the_date_line_and_to_the_pole():
    places = np.array([[0, -179.5], [90, 0]])
    assert arc_distance(np.array([[0, 179.5]]), places)[0] == pytest.approx(
        [111.195, 10007.56], 1e-5
    )


def test_own_stores_come_from_the_first_months_alone():
    dates = pd.date_range("2024-01-01", "2024-06-30")
    store = np.where(dates < "2024-04-01", np.where(dates.day > 5, "A", "B"), "B")
    one = pd.DataFrame({"household": 1, "date": dates, "store": store, "product": "x", "price": 2})
    lines = pd.concat([one, one.assign(household=2, store="A")])
    trips = choice.read_trips(lines, choice_sets="own")
    totals = trips.groupby(["household", "store"])["trips"].sum()
    assert totals["1"].to_dict() == {"1st store": 0, "2nd store": 91, "Other stores": 0}
    assert totals["2"].to_dict() == {"1st store": 91, "Other stores": 0}


def test_small_stores_merge_and_no_trip_is_lost():
    rng = np.random.default_rng(0)
    lines = pd.DataFrame({"household": rng.integers(9, size=900), "basket": range(900)})
    lines = lines.assign(day=rng.integers(90, size=900), store=rng.geometric(0.4, 900))
    trips = choice.read_trips(lines.assign(product="x", price=rng.random(900)), most_stores=4)
    assert sorted(set(trips["store"])) == ["1", "2", "3", "Other stores"]
    assert trips["trips"].sum() == 900


@pytest.mark.parametrize(
    ("times", "noun"),
    [
        (pd.date_range("2024-01-04", periods=3, freq="7D"), "week"),
        (["Dec 2003", "Jan 2004", "Feb 2004"], "month"),
        (pd.period_range("2003Q4", periods=3, freq="Q"), "quarter"),
        ([9, 10, 11], "period"),
    ],
)
def test_a_panel_keeps_its_own_calendar_and_order(panel, times, noun):
    place = panel["time"].dt.month - 1
    trips = panel.assign(time=pd.Index(times)[place])
    late = choice.split_months(trips)[1]
    assert list(late["price"]) == list(panel.loc[place == 2, "price"])
    fit = choice.fit(trips, chains=2, warmup=20, max_draws=20, progress=False)
    assert f"Costs are per {noun}," in repr(choice.compensating_variation(fit))


def test_numbered_times_count_what_their_column_says(panel):
    weekly = panel.assign(Week=panel["time"].dt.month).drop(columns="time")
    assert choice.read_trips(choice.read_trips(weekly)).attrs["unit"] == "week"


def test_labels_for_times_cannot_be_split(panel):
    waves = panel.assign(time=panel["time"].dt.month.map({1: "first", 2: "second", 3: "last"}))
    with pytest.raises(InputError, match="no order"):
        choice.split_months(waves)


def test_two_years_of_homescan_panelists_give_indicators(lines):
    panelists = pd.DataFrame(
        {
            "Household_Cd": [1, 2, 1, 2],
            "Panel_Year": [2025, 2025, 2024, 2024],
            "Projection_Factor": [900, 450, 1000, 500],
            "Household_Income": [27, 27, 16, 27],
            "Race": [1, 3, 1, 3],
            "DMA_Name": ["Houston", "Austin"] * 2,
        }
    )
    trips = choice.read_trips([lines, panelists])
    traits = trips.groupby("household")[["non_white", "middle_income", "high_income"]].first()
    assert traits.to_numpy().tolist() == [[0, 1, 0], [1, 0, 1]]
    *used, left_out = roles(trips, Parameters())
    assert used == [[], list(traits)] and "not used: Projection_Factor." in left_out
    assert trips.attrs["notes"] == ["Later years of households' traits, left out: 2."]


def test_a_new_version_of_a_homescan_upc_is_another_product(lines):
    names = {"basket": "trip_code_uc", "product": "upc", "amount": "total_price_paid"}
    bought = lines.iloc[:, 3:].rename(columns=names).assign(upc_ver_uc=1 + (lines["store"] == "B"))
    baskets = lines.iloc[:, :4].drop_duplicates()
    kinds = pd.DataFrame({"upc": ["milk", "tea"], "category": ["dairy", "drinks"]})
    assert list(choice.read_trips([baskets, bought, kinds])["price"]) == pytest.approx([1] * 8)


def test_a_named_coupon_is_added_back_and_a_discount_is_a_sale(lines):
    cut = 0.5 * (lines["store"] == "B")
    paid = lines.assign(rabatt=cut, amount=lines["amount"] - cut)
    trips = choice.read_trips(paid, trip_columns={"coupon": "rabatt"})
    assert list(trips["price"]) == pytest.approx(list(choice.read_trips(lines)["price"]))
    trips = choice.read_trips(paid, trip_columns={"discount": "rabatt"})
    assert trips["price"].equals(choice.read_trips(paid)["price"])
    assert list(trips["price"] < trips["regular_price"]) == list(trips["store"] == "B")


def test_a_misspelt_store_and_a_blank_amount_are_pointed_out(lines):
    lines.loc[0, ["store", "amount"]] = "a", None
    with pytest.warns(Notice, match="'a' and 'A' count as two stores"):
        trips = choice.read_trips(lines)
    assert "Lines with no amount, counted as trips only: 1." in trips.attrs["notes"]


def test_a_misspelt_column_is_refused(panel):
    with pytest.raises(InputError, match="Did you mean 'net_price'"):
        choice.read_trips(panel.assign(net_price=9.0), trip_columns={"price": "net_prise"})


def test_a_table_of_products_leaves_the_categories_that_it_lacks(lines):
    products = pd.DataFrame({"product": ["milk"], "category": ["dairy"]})
    read = choice.read_purchases([lines.assign(category="food"), products])
    assert dict(read[["product", "category"]].to_numpy()) == {"milk": "dairy", "tea": "food"}
