"""What a careful person asks of the result, whatever the cause. Each refusal has its remedy.

Losses are counted over all the rows. The other checks look at a sample of whole series, which is
the same for a panel in memory and for one in batches.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, notice
from stickiness.files.prices import sums
from stickiness.files.prices.combine import CLASHES
from stickiness.files.prices.dated import Dated
from stickiness.files.prices.layouts import SIZE
from stickiness.files.prices.mixtures import remeasured
from stickiness.files.prices.suggest import command
from stickiness.files.prices.sums import REASONS, UNNAMED, UNPRICED, UNSOLD, VALID
from stickiness.files.sql import fetch
from stickiness.files.tables.headers import plain
from stickiness.files.tables.spellings import BETWEEN, TOTAL
from stickiness.panel.accounts import balanced
from stickiness.panel.leaps import Changeover, find_changeovers, neighbours
from stickiness.panel.series import index_series

FEWEST = 5  # rows or pairs of them, below which nothing is concluded


def check_losses(dated: Dated) -> None:
    """Refuse if much is lost, or a whole file or seller. A vendor's own blanks do not count."""
    query = f"""SELECT file, store, fault, sum(rows)::BIGINT AS rows FROM (
        SELECT file, {"store" if "store" in dated.keys else "''"} AS store, rows, CASE
            WHEN day IS NOT NULL AND product != '' THEN fault WHEN fault != {VALID} THEN {UNSOLD}
            WHEN product != '' THEN {sums.UNDATED} ELSE {UNNAMED} END AS fault FROM dated)
        GROUP BY GROUPING SETS ((file, fault), (store, fault))"""
    counts = fetch(dated.db, query)
    if VALID not in set(counts["fault"]):
        causes = _causes(counts.dropna(subset="file").groupby("fault")["rows"].sum())
        raise InputError(
            f"{dated.label} has no usable rows ({causes or 'nothing follows the header'})."
        )
    if (max_loss := dated.settings.max_loss) == 1:
        return
    stores = counts["store"].str.strip().str.replace(chr(31), BETWEEN)
    unnamed, named = (counts["rows"][x].sum() for x in (stores == "", stores > ""))
    if unnamed > 4 * named > 0:
        raise InputError(
            f"{dated.label} names the store in only {named:,} of its {named + unnamed:,} rows. "
            "Fill it in on the others."
        )
    counts = counts.assign(store=stores.mask(stores.str.fullmatch(f"{TOTAL}:?|")))
    counts = counts[~counts["fault"].isin([sums.SUSPECT, UNSOLD])]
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
            f"{index.calendar.noun} of {str(time)[:10]}. If that is a new currency or unit, set "
            "jumps=convert to put earlier prices in the later one. If it is real, set jumps=keep."
        )
    pairs = pairs[~pairs["time"].isin([each.time for each in jumps])]
    if settings.jumps != "keep" and (pairs["move"][pairs["remeasured"]].abs() > 0.15).mean() > 0.5:
        raise remeasured([x for x in dated.ignored if SIZE.search(plain(x))], dated)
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


def _causes(rows: pd.Series) -> str:
    return "; ".join(f"{REASONS[x]}: {n:,}" for x, n in rows.items() if x != VALID and n)


def _loss(cause: str, rows: pd.Series, dated: Dated) -> InputError:
    remedy = "Fill them in, or name other columns. If the loss is right, set max_loss=1"
    if rows.drop(VALID, errors="ignore").idxmax() == UNNAMED and "name" in dated.columns:
        codes = "count(DISTINCT ltrim(nullif(trim(product), ''), '0'))"
        shared = f"SELECT name FROM dated GROUP BY 1 HAVING {codes} > 1 OR name IS NULL"
        if fetch(dated.db, shared).empty:
            remedy = f"Tell products by name, with {command({'product': dated.columns['name']})}"
    return InputError(f"{cause} ({_causes(rows)}). {remedy}.")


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
