"""The ledger: what became of every row and series. A panel carries it in its `attrs`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from stickiness.checks import checked
from stickiness.panel.calendars import Calendar, calendar_of
from stickiness.panel.series import key_columns
from stickiness.results import Result, described

COLUMNS = ["step", "reason", "rows", "series"]
SIGNS = {"read": 1, "added": 1, "noted": 0, "dropped": -1, "combined": -1}
Entry = list  # of those four: plain values, so that attrs can be saved as JSON
Size = tuple[int, int]  # rows and series


@checked
def ledger(panel: pd.DataFrame) -> Result:
    """Rows and series: those read or added, less those dropped or combined, are those kept."""
    return described(balanced(entries(panel)), panel, "What became of each row and series.", {})


@checked
def reading(panel: pd.DataFrame) -> str:
    """How the panel was read: its layout and calendar, and the columns used and ignored."""
    return how_read(panel.attrs | {"unit": calendar_of(panel).unit})


def how_read(attrs: Mapping[str, Any]) -> str:
    """`reading`, from a panel's attrs."""
    calendar = Calendar.named(attrs["unit"])
    start = f", from {attrs['week_start'].capitalize()}" if attrs.get("week_start") else ""
    used = [f"{ours} = {theirs}" for ours, theirs in attrs.get("columns", {}).items()]
    lines = [
        f"Layout: {attrs.get('layout', 'tidy')}, by {calendar.noun}{start}",
        f"Columns: {'; '.join(used) or 'as given'}",
        f"Ignored: {'; '.join(attrs.get('ignored', [])) or 'none'}",
    ]
    lines += [f"To use {name}: {setting}" for name, setting in attrs.get("suggested", {}).items()]
    if closed := len(attrs.get("closed", "").split()):
        lines.append(f"{calendar.noun.capitalize()}s in which nobody has a price: {closed:,}")
    return "\n".join(lines)


def balanced(lines: Iterable[Entry]) -> pd.DataFrame:
    """Entries as a frame, with like ones added up, and a last line for what they leave."""
    frame = pd.DataFrame(list(lines), columns=COLUMNS)
    totals = frame.groupby(COLUMNS[:2], sort=False, as_index=False).sum().to_numpy().tolist()
    totals = [line for line in totals if any(line[2:])]
    return pd.DataFrame([*totals, ["kept", "", *remaining(totals)]], columns=COLUMNS)


def remaining(lines: list[Entry]) -> Size:
    """The rows and series that these entries leave."""
    rows, series = (sum(SIGNS[x[0]] * x[i] for x in lines) for i in (2, 3))
    return rows, series


def entries(panel: pd.DataFrame, now: Size | None = None) -> list[Entry]:
    """The panel's entries, brought up to date if rows were taken out of it since."""
    lines, now = list(panel.attrs.get("ledger", [])), now or size(panel)
    rows, series = (before - after for before, after in zip(remaining(lines), now, strict=True))
    if not lines or rows < 0 or series < 0:
        return [["read", "", *now]]
    if rows or series:
        lines.append(["dropped", "filtered after reading", rows, series])
    return lines


def record(
    before: pd.DataFrame, after: pd.DataFrame, lost: list[Entry], had: Size | None = None
) -> pd.DataFrame:
    """`after`, with the attrs of `before` and more entries. `had` saves counting `before`."""
    lines = entries(before, had)
    new = [line for line in lost if any(line[2:]) or line[:2] not in [x[:2] for x in lines]]
    after.attrs = before.attrs | {"ledger": lines + new}
    return after


def shrunk(before: pd.DataFrame, after: pd.DataFrame, step: str, reason: str) -> pd.DataFrame:
    """`record`, when there is one reason for the whole difference."""
    had, left = size(before), size(after)
    return record(before, after, [[step, reason, had[0] - left[0], had[1] - left[1]]], had)


def size(panel: pd.DataFrame) -> Size:
    return len(panel), panel.groupby(key_columns(panel), sort=False, dropna=False).ngroups
