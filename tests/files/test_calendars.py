"""The step, the closed times and the strays of a panel's calendar."""

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness import InputError, read_prices
from stickiness.files.prices import steps
from tests.files.shops import entry, frequency, mondays, series, shelf

STEPS = {
    "D": "day", "3D": "3_days", "W-THU": "week", "14D": "fortnight", "21D": "21_days",
    "28D": "four_weeks", "MS": "month", "ME": "month", "WOM-2TUE": "month", "BME": "month",
    "2MS": "two_months", "QS": "quarter", "QE": "quarter", "QS-FEB": "quarter", "4MS": "4_months",
    "6MS": "half_year", "YS": "year", "YE-JUN": "year",
}  # fmt: skip


@pytest.mark.parametrize("step", STEPS)
def test_any_step_from_a_day_to_a_year(step):
    panel = read_prices(shelf(pd.date_range("1990-01-01", periods=31, freq=step)))
    assert (panel.attrs["unit"], len(panel), frequency(panel)) == (STEPS[step], 93, 3 / 30)
    assert st.analyze(panel).periods.groupby("product")["duration"].sum().tolist() == [31] * 3


@pytest.mark.parametrize(
    ("stamps", "unit"),
    [
        ("2000 2001 2002 2003", "year"),
        ("2023Q3 2023Q4 2024Q1 2024Q2", "quarter"),
        ("Q3-2023 Q4-2023 Q1-2024 Q2-2024", "quarter"),
        ("2023H1 2023H2 2024H1 2024H2", "half_year"),
        ("202152 202153 202201 202202", "week"),  # ISO's 2021 has 52 weeks
    ],
)
def test_codes_for_steps(stamps, unit):
    panel = read_prices(shelf(stamps.split(), products=1, lasts=1))
    assert (panel.attrs["unit"], panel.attrs["closed"]) == (unit, "")
    assert panel["price"].is_monotonic_increasing and len(panel) == 4


def test_a_retail_year_with_53_weeks_in_columns():
    table = pd.DataFrame({"year": [2021] * 3 + [2022] * 2, "week": [51, 52, 53, 1, 2]})
    panel = read_prices(table.assign(sku=1, price=[1, 2, 3, 4, 5]))
    assert panel["price"].tolist() == [1, 2, 3, 4, 5]
    assert set(panel["time"].diff().dt.days[1:]) == {7}


def test_changes_count_across_closed_days_and_durations_stay_in_calendar_time():
    panel = read_prices(shelf(pd.bdate_range("2024-01-01", periods=101), lasts=20))
    facts = st.regular.price_facts(panel).iloc[0]
    assert facts["frequency"] == 5 / 100  # every change is on a Monday
    assert facts["duration"] == pytest.approx(-7 / 5 / np.log(0.95))
    assert len(st.analyze(panel, min_coverage=1).series) == 3
    assert st.regular.hazard(panel)["hazard"].idxmax() == 28


def test_a_week_that_only_one_series_lacks_is_a_gap_even_when_it_is_alone():
    table = shelf(mondays(21))
    panel = read_prices(table[(table["product"] != "p0") | (table["date"] != mondays(21)[10])])
    assert frequency(panel[panel["product"] == "p0"]) == 1 / 18
    assert frequency(read_prices(table[table["date"] != mondays(21)[10]])) == 2 / 19


def test_strays_are_named_and_do_not_choose_the_step():
    odd = shelf(pd.to_datetime(["2021-01-05", "2021-01-06"]), products=1).assign(product="new")
    typo = shelf(pd.to_datetime(["2012-03-01"]), products=1)
    panel = read_prices(pd.concat([shelf(mondays(41)), odd, typo]))
    assert (panel.attrs["unit"], len(panel), series(panel)) == ("week", 123, 3)
    strays = entry(panel, "stray dates")
    assert strays[["reason", "rows"]].tolist() == [
        "stray dates (2012-03-01, 2021-01-05, 2021-01-06)",
        3,
    ]


@pytest.mark.parametrize("shift", [-1, 1])
def test_prices_taken_a_day_off_for_a_holiday_stay(shift):
    dates = mondays(21) + pd.to_timedelta(shift * (np.arange(21) == 10), "D")
    panel = read_prices(shelf(dates))
    pd.testing.assert_frame_equal(panel, read_prices(shelf(mondays(21))))
    assert entry(panel, "dates off the usual day")["rows"] == 3


def test_the_majority_of_rows_choose():
    daily = shelf(pd.date_range("2021-01-04", periods=70), products=1).assign(product="daily")
    assert read_prices(pd.concat([shelf(mondays(99)), daily])).attrs["unit"] == "week"
    assert read_prices(pd.concat([shelf(mondays(11)), daily])).attrs["unit"] == "day"


def till(first_day):
    lines = shelf(pd.date_range(first_day, periods=7 * 21), lasts=35, quantity=3)
    return lines.assign(amount=3 * lines.pop("price"))


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("day", pd.date_range("2024-01-01", periods=7), ids=pd.Timestamp.day_name)
def test_till_lines_are_cut_where_prices_change(day, large, monkeypatch):
    if large:
        monkeypatch.setattr(steps, "LARGE", 130)
    panel = read_prices(till(day))
    assert (panel["time"][0], frequency(panel)) == (day, 4 / 20)
    assert f"by week, from {day.day_name()}" in st.panel.reading(panel)


def test_a_large_till_summed_over_sellers_equals_a_small_one(monkeypatch):
    one = till("2024-01-04")
    lines = pd.concat([one.assign(store="a"), one.assign(store="b", quantity=4)]).sort_index()
    small = read_prices(lines, columns={"store": ""})
    monkeypatch.setattr(steps, "LARGE", 260)
    pd.testing.assert_frame_equal(
        read_prices(lines, columns={"store": ""}), small, check_exact=True
    )
    with pytest.raises(InputError, match="'Filiale' tells apart"):
        read_prices(lines.rename(columns={"store": "Filiale"}))


def test_a_large_till_with_a_late_odd_spelling(save, monkeypatch):
    lines = till("2024-01-04").iloc[np.tile(np.arange(441), 30)].astype({"amount": str})
    expected = read_prices(lines)
    lines.iloc[-1, -1] = f"${lines.iloc[-1, -1]}"
    monkeypatch.setattr(steps, "LARGE", len(lines))
    pd.testing.assert_frame_equal(read_prices(save(lines.to_csv(index=False))), expected)


def test_a_named_start_of_the_week_wins():
    panel = read_prices(till("2024-01-04"), week_start="Monday")
    assert (panel["time"][0].day_name(), frequency(panel)) == ("Monday", 8 / 21)


@pytest.mark.parametrize(("unit", "times"), [("fortnight", 11), ("four_weeks", 6), ("quarter", 2)])
def test_a_longer_step_on_request(unit, times):
    panel = read_prices(till("2024-01-04"), frequency=unit)
    assert (panel.attrs["unit"], len(panel), panel["quantity"].sum()) == (unit, 3 * times, 9 * 147)


@pytest.mark.parametrize(
    "days", [[0, 35, 70, 105, 140, 175], [0, 7, 49, 56, 140, 175], [0, 3, 50, 51, 99, 175]]
)
def test_a_log_of_changes(days):
    log = shelf(pd.Timestamp("2022-01-03") + pd.to_timedelta(days, "D"), lasts=1)
    with pytest.raises(InputError, match="log of changes.*observed=changes"):
        read_prices(log)
    assert len(read_prices(log, observed="all")) == len(log)
    panel = read_prices(log, observed="changes", frequency="day")
    lasted = panel[panel["product"] == "p0"].groupby("price").size()
    assert lasted.tolist() == [*np.diff(days), 1]
    assert st.panel.ledger(panel)["rows"].iloc[-1] == len(panel) == 3 * 176


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%m/%d/%Y %I:%M %p"])
def test_a_log_gives_each_days_last_price_until_a_blank(form, save):
    moments = pd.to_datetime(
        ["2024-03-13 18:00", "2024-03-13 09:00", "2024-03-15 12:30", "2024-03-17 00:10"]
    )
    log = pd.DataFrame({"sku": 1, "timestamp": moments, "price": [1.5, 2, None, 3]})
    panel = read_prices(save(log.to_csv(index=False, date_format=form)), observed="changes")
    assert dict(zip(panel["time"].dt.day, panel["price"], strict=True)) == {13: 1.5, 14: 1.5, 17: 3}


def test_prices_that_change_at_every_visit_are_no_log():
    for times in mondays(30), pd.bdate_range("2024-01-01", periods=30), range(1, 31):
        assert frequency(read_prices(shelf(times, lasts=1))) == 1


def test_ordinary_pandas_work_keeps_the_unit(tmp_path):
    panel = read_prices(shelf(range(1, 41)).rename(columns={"date": "day"}))
    merged = panel.merge(pd.DataFrame({"product": ["p0", "p1"], "brand": "x"}))
    merged.to_parquet(tmp_path / "panel.parquet")
    merged.to_csv(tmp_path / "panel.csv", index=False)
    frames = [
        merged,
        merged[merged["time"] % 7 == 0],
        pd.concat([merged, panel[panel["product"] == "p2"]]),
        panel.merge(panel.drop(columns="price"), on=["product", "time"]),
        pd.read_parquet(tmp_path / "panel.parquet"),
        read_prices(tmp_path / "panel.csv"),
    ]
    assert {st.panel.calendar_of(frame).unit for frame in frames} == {"day"}
    with pytest.warns(st.Notice, match="taken as weeks"):
        st.analyze(merged[["product", "time", "price"]])
    with pytest.raises(InputError, match="mixes calendars"):
        st.analyze(pd.concat([panel, read_prices(shelf(range(1, 9)).assign(product="q")[:8])]))


def test_a_long_shutdown_does_not_stretch_durations():
    panel = read_prices(shelf(mondays(200).delete(slice(50, 149))))
    facts = st.regular.price_facts(panel).iloc[0]
    assert facts["frequency"] == 0.1
    assert facts["duration"] == pytest.approx(-1 / np.log(0.9), rel=0.05)


def test_one_shop_closes_on_sundays_and_another_does_not():
    always = shelf(pd.date_range("2024-01-01", periods=70), lasts=14, store="always")
    closes = always[always["date"].dt.weekday < 5].assign(store="closes")
    panel = read_prices(pd.concat([always, closes]))
    facts = st.regular.price_facts(panel, by="store")
    assert facts["frequency"].tolist() == [4 / 69, 4 / 49]
    assert len(st.analyze(panel, min_coverage=1).series) == 6


def test_two_calendars_of_like_size_are_refused():
    daily = shelf(pd.date_range("2021-01-04", periods=70), products=1).assign(product="daily")
    table = pd.concat([shelf(mondays(41)), daily])
    with pytest.raises(InputError, match="two calendars.*frequency"):
        read_prices(table)
    assert len(read_prices(table, frequency="day")) == len(table)
    assert len(read_prices(table, frequency="week")) == 3 * 41 + 10


@pytest.mark.parametrize(("unit", "per_year"), [("half_year", 2), ("fortnight", 26)])
def test_periods_of_a_year_that_only_the_user_can_name(unit, per_year):
    table = shelf(np.arange(3 * per_year), lasts=1)
    table["year"], table["period"] = np.divmod(table.pop("date"), per_year)
    table = table.assign(year=table["year"] + 2020, period=table["period"] + 1)
    with pytest.raises(InputError, match="frequency="):
        read_prices(table)
    panel = read_prices(table, frequency=unit)
    assert (panel["price"].tolist(), panel.attrs["closed"]) == (table["price"].tolist(), "")


def test_named_months_of_a_fiscal_year_are_refused():
    table = pd.DataFrame({"sku": 1, "year": "2018-19", "month": ["Dec", "Jan"], "price": [1, 2]})
    with pytest.raises(InputError, match="fiscal years"):
        read_prices(table)
