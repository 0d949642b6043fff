"""What a careful person asks of the result, whatever the cause. Each refusal has its remedy.

Losses are counted over all the rows. The other checks look at a sample of whole series, which is
the same for a panel in memory and for one in batches.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, notice
from stickiness.files.prices.calendar.dated import Dated
from stickiness.files.prices.roles.headings import FILE
from stickiness.files.prices.roles.layouts import SIZE
from stickiness.files.prices.roles.suggest import command, longer_keys, telling_apart
from stickiness.files.prices.series.combine import CLASHES
from stickiness.files.prices.sums.cells import REASONS, UNNAMED, UNPRICED, VALID, rows_of
from stickiness.files.tables.headers import plain, position
from stickiness.panel.accounts import balanced
from stickiness.panel.changeovers import Changeover, find_changeovers, neighbours
from stickiness.panel.series import index_series

FEWEST = 5  # rows or pairs of them, below which nothing is concluded
OTHER_THING = 3  # a price this many times the last may be that of something else
LOOKED_AT = 20  # products whose rows are read again


def check_losses(counts: pd.DataFrame, dated: Dated) -> None:
    """Refuse if much is lost, or a whole file or seller. `counts` is from `tally.by_source`."""
    if (max_loss := dated.settings.max_loss) == 1:
        return
    for source, noun in ("file", ""), ("store", "store "):
        rows = counts.pivot_table("rows", source, "fault", "sum", fill_value=0)
        valid, total = rows.get(VALID, 0), rows.sum(axis=1)
        for name in rows.index[(valid == 0) & (total >= max(FEWEST, total.median() / 10))]:
            cause = f"Every row of {noun}{name!r} would be left out"
            raise _loss(cause, rows.loc[name], dated)
    rows = counts.dropna(subset="file").groupby("fault")["rows"].sum()
    blank, priced = rows.get(UNPRICED, 0), rows.drop(UNPRICED, errors="ignore")
    lost = priced.sum() - priced.get(VALID, 0)
    if lost >= FEWEST and lost > max_loss * priced.sum():
        cause = f"{dated.label} would lose {lost / priced.sum():.0%} of its prices"
        raise _loss(cause, priced, dated)
    # Tables often list the times at which a product was not on sale.
    if blank >= FEWEST and blank > max(0.5, max_loss) * rows.sum():
        cause = f"{dated.label} has no price in {blank / rows.sum():.0%} of its rows"
        raise _loss(cause, rows, dated)


def check_series(dated: Dated) -> None:
    """Refuse series that are really several, if any column or file could part them.

    Only if a series has two prices in a day, or leaps, do we look at its rows for the cause.
    """
    seen, sells, settings = dated.seen, dated.sells, dated.settings
    could_part = len(dated.parts) > 1 or dated.plan.spare.keys() - settings.ignore
    if not could_part or settings.columns.get("store") == "" or "trip" in dated.plan.formulas:
        return
    mixed = seen["low"] < seen["price"] * (1 - 1e-9)
    doubtful = (mixed & (not sells or mixed.mean() > 0.01)) | _leaps(seen)
    products = doubtful.groupby(seen["product"]).sum().nlargest(LOOKED_AT)
    if not products.any():
        return
    rows, others = _look(dated, list(products.index[products > 0]))
    lasting = others.loc[:, [not sells or _recurs(rows, x) for _, x in others.items()]]
    if names := telling_apart(rows, lasting):
        cause = "tells apart rows that have different prices at one time"
        summed = f" To sum such rows instead, set ignore={','.join(names)}." if sells else ""
        keys = longer_keys(dated.columns, others[names])
        raise _several(names, cause, keys, dated, summed)
    leaps, follows = _leaps(rows), rows["series"].diff() == 0
    shares = leaps[follows].groupby(rows["day"]).agg(["mean", "sum"])
    together = shares.query("mean > 0.5 & sum > 1")
    leaps &= ~rows["day"].isin(together.index)  # those are for `check_panel`
    for name, values in others.drop(columns=FILE, errors="ignore").fillna("").items():
        changes = follows & (values != values.shift())
        if (changes & leaps).sum() > max(leaps.sum(), changes.sum()) / 2 and _recurs(rows, values):
            raise _remeasured([str(name)], dated)


def check_panel(panel: pd.DataFrame, dated: Dated) -> list[Changeover]:
    """Refuse a panel whose prices or labels misbehave. Return the jumps to be converted."""
    settings = dated.settings
    clashes = sum(line[2] for line in panel.attrs["ledger"] if line[1] == CLASHES)
    if clashes >= FEWEST and (share := clashes / (clashes + len(panel))) > settings.max_loss:
        raise InputError(
            f"{dated.label} would lose {share:.0%} of its prices, as {CLASHES}. Name what tells "
            "them apart with --column store=NAME. If the loss is right, set max_loss=1."
        )
    index = index_series(panel)
    pairs = neighbours(index)
    jumps = [] if settings.jumps == "keep" else find_changeovers(pairs, index.calendar)
    if jumps and settings.jumps == "refuse":
        time, factor, store = jumps[0]
        where = "" if store is None else f" of store {store!r}"
        raise InputError(
            f"{dated.label}: all prices{where} are multiplied by {factor:.4g} in the "
            f"{index.calendar.noun} of {str(time)[:10]}, as by a new currency or unit. Set "
            "jumps=convert to put earlier prices in the later one. (If it is real: jumps=keep.)"
        )
    pairs = pairs[~pairs["time"].isin([each.time for each in jumps])]
    if settings.jumps != "keep" and (pairs["move"][pairs["remeasured"]].abs() > 0.15).mean() > 0.5:
        raise _remeasured([x for x in dated.ignored if SIZE.search(plain(x))], dated)
    for role, fault in ("stated_regular", _fault_of_stated), ("sale", _fault_of_flags):
        if role in panel and (cause := fault(index.rows, pairs)):
            name, remedy = dated.columns[role][-1], command({**settings.columns, role: ""})
            raise InputError(f"{dated.label}: {name!r} {cause}. Leave it out with {remedy}.")
    return jumps


def announce(attrs: Mapping[str, Any]) -> None:
    """Say what was lost on the way, and which unused columns could matter."""
    lines = balanced(attrs["ledger"])
    lost = lines[(lines["step"] == "dropped") & (lines["rows"] > 0)]
    if len(lost):
        causes = "; ".join(f"{x.reason}: {x.rows:,}" for x in lost.itertuples())
        notice(f"Left out {lost['rows'].sum():,} of {lines['rows'][0]:,} rows ({causes}).")
    for name, setting in attrs.get("suggested", {}).items():
        notice(f"{name!r} looks like another price or a sale, and is unused. To use it: {setting}")


def _loss(cause: str, rows: pd.Series, dated: Dated) -> InputError:
    lost = rows[(rows.index != VALID) & (rows > 0)]
    causes = "; ".join(f"{REASONS.get(x, 'stray dates')}: {lost[x]:,}" for x in lost.index)
    remedy = "Fill them in, or name other columns. If the loss is right, set max_loss=1"
    if lost.idxmax() == UNNAMED and "name" in dated.columns:
        remedy = f"Tell products by name, with {command({'product': dated.columns['name']})}"
    return InputError(f"{cause} ({causes}). {remedy}.")


def _look(dated: Dated, products: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some products' rows in order, as `series`, `day` and `price`; and their spare columns."""
    rows = rows_of(products, dated.parts, dated.inputs)
    others = rows.filter(regex="^spare ").rename(columns=lambda x: x.removeprefix("spare "))
    summed = [name for name in others if position([name], dated.settings.ignore) is not None]
    series = rows.groupby([*dated.keys, *(others[x] for x in summed)], dropna=False).ngroup()
    days = rows["stamp"].map(dated.days)
    if any(part.gathered_from is not None for part in dated.parts):  # their sums have only weeks
        days = days.fillna(pd.to_datetime(rows["stamp"], format="ISO8601", errors="coerce"))
    rows = rows[["price"]].assign(series=series, day=days).dropna()
    rows = rows.sort_values(["series", "day"], kind="stable")
    return rows, others.drop(columns=summed).loc[rows.index]


def _leaps(rows: pd.DataFrame) -> pd.Series:
    return np.log(rows["price"]).groupby(rows["series"]).diff().abs() >= np.log(OTHER_THING)


def _recurs(rows: pd.DataFrame, values: pd.Series) -> bool:
    """Whether each value stays with a series over time, as a seller does, unlike a customer."""
    visits = rows.assign(value=values.fillna("")).drop_duplicates(["series", "value", "day"])
    counts = visits.groupby("series")[["value", "day"]].nunique()
    is_there = len(visits) / (counts["value"] * counts["day"]).sum()
    return len(visits) >= 2 * counts["value"].sum() and (values.nunique() <= 50 or is_there > 0.25)


def _remeasured(names: list[str], dated: Dated) -> InputError:
    if not names:
        return InputError(f"{dated.label} has a series in two currencies. Convert them to one.")
    keys = {"product": ",".join([*dated.columns["product"], *names])}
    otherwise = f" If it does not matter, set ignore={','.join(names)}."
    return _several(names, "changes within a series, and its price with it", keys, dated, otherwise)


def _several(names: list[str], cause: str, keys: dict, dated: Dated, otherwise: str) -> InputError:
    subject = "the file or sheet" if names == [FILE] else " with ".join(map(repr, names))
    return InputError(f"{dated.label}: {subject} {cause}. Add {command(keys)}.{otherwise}")


def _fault_of_stated(rows: pd.DataFrame, pairs: pd.DataFrame) -> str | None:
    """A regular price is seldom below the price, and stays put when a sale ends."""
    changes = pairs[pairs["move"] != 0]
    is_last = np.isclose(changes["stated_regular"], rows["price"].shift()[changes.index])
    is_cut = changes["move"] < 0
    stays = np.isclose(changes["stated_regular"], rows["stated_regular"].shift(-1)[changes.index])
    if len(changes) >= FEWEST and is_last.mean() > 0.9 and (is_cut & stays).mean() < 0.5:
        return "is no regular price: it is the price before each change"
    ratio = rows["stated_regular"] / rows["price"]
    below, above = (ratio < 0.99).sum(), (ratio > 1.01).sum()
    if below >= max(FEWEST, 0.02 * len(rows), above / 3):
        return f"is no regular price: it is below the price in {below / len(rows):.0%} of rows"
    return None


def _fault_of_flags(rows: pd.DataFrame, pairs: pd.DataFrame) -> str | None:
    """A sale is the exception, and does not begin with a rise."""
    if len(rows) >= 4 * FEWEST and rows["sale"].all():
        return "is no flag of sales: it marks every row"
    begins = pairs["sale"] & ~rows["sale"].shift(fill_value=True)[pairs.index]
    moves = pairs["move"][begins & (pairs["move"] != 0)]
    if len(moves) >= FEWEST and (moves > 0).mean() > 0.9:
        return "is no flag of sales: prices rise when it comes on"
    return None
