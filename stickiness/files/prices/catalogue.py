"""What the summed files hold between them: the calendar, the series and the ledger."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from stickiness.errors import InputError
from stickiness.files.anonymous import anonymise_prices
from stickiness.files.prices import checks
from stickiness.files.prices.combine import LAST, Recipe, combine, merging
from stickiness.files.prices.dated import Dated
from stickiness.files.prices.lookups import label_series
from stickiness.files.prices.mixtures import refuse_mixtures
from stickiness.files.prices.schedule import schedule
from stickiness.files.prices.sums import VALID, Cells, Inputs
from stickiness.files.prices.tally import tally
from stickiness.files.sql import SAMPLE, Database, fetch
from stickiness.files.tables.headers import notice_twins


class Catalogue(NamedTuple):
    cells: str  # SQL for the valid cells, each with its series' number and its time
    series: pd.DataFrame  # in order: keys, labels, input `rows`, and at most how many `prices`
    recipe: Recipe


def catalogue(db: Database, summed: Sequence[Cells], inputs: Inputs) -> Catalogue:
    """Settle what needs all the files: the dates, the calendar, the series and their order."""
    dated, settings = Dated(db, summed, inputs), inputs.settings
    checks.check_losses(dated)
    refuse_mixtures(dated)
    found = schedule(dated)
    attrs = {
        "layout": " and ".join(dict.fromkeys(part.plan.layout.name for part in dated.parts)),
        "columns": {ours: ", ".join(names) for ours, names in dated.columns.items() if names},
        "ignored": dated.ignored,
        "suggested": {x: y for part in dated.parts for x, y in part.plan.suggested.items()},
        "kept": list(settings.keep),
        "unit": found.calendar.unit,
        "week_start": found.week_start,
        "source": "your data",
        "anonymised": settings.anonymise,
        "ledger": tally(dated, found),  # which makes the tables that `_series` and `_cells` query
    }
    series, aliases = _series(dated)
    times = pd.Index(found.times.unique()).sort_values()
    if dated.is_log:
        times = found.calendar.span(times)
    series["prices"] = len(times) if dated.is_log else series["prices"].clip(upper=len(times))
    takes_last, columns = dated.is_log or found.takes_last, db.sql("FROM dated").columns
    recipe = Recipe(
        attrs=attrs,
        label=dated.label,
        calendar=found.calendar.closed_outside(times),
        clashes="drop" if dated.plan.layout.drops_clashes else settings.clashes,
        terms=merging(columns, dated.sells, takes_last),
        carry_over=times if dated.is_log else None,
        kept=dated.kept,
        aliases=aliases,
    )
    # The checks see the finished panel of some whole series, with what its prices are measured in.
    bucket = pd.util.hash_array(series.index.to_numpy()) % int(1 + series["prices"].sum() // SAMPLE)
    db.register("sampled", (some := series[bucket == bucket.min()]).index.to_frame(name="series"))
    measure = {"measure": f"max(measure) {LAST * takes_last}"} if "measure" in columns else {}
    measured = recipe._replace(terms=recipe.terms | measure)
    cells = _cells(dated, takes_last, among="SEMI JOIN sampled USING (series)")
    sample = combine(db, cells, some, measured)
    recipe = recipe._replace(changeovers=checks.check_panel(sample, dated))
    return Catalogue(_cells(dated, takes_last), series, recipe)


def _series(dated: Dated) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The series in order, whose `numbers` become a table; and any aliases for kept text."""
    db, keys, settings, aliases = dated.db, dated.keys, dated.settings, {}
    found = fetch(db, f"SELECT * EXCLUDE fault FROM tally WHERE fault = {VALID}")
    for key in keys:
        if not (rounded := found[key][found[key].str.fullmatch(r"\d[.,]\d+E\+\d+")]).empty:
            raise InputError(
                f"{dated.label}: a spreadsheet has rounded the {key} code {rounded.min()!r}, so "
                f"{key}s may have merged. Export the column again as text."
            )
    looked_up = [name for name in settings.keep if name not in dated.kept]
    series = label_series(found.drop(columns=["low", "high"]), dated.columns, looked_up, settings)
    if settings.anonymise:
        private = found[[*keys, "rows", "low", "high"]]  # facts that only the data's owner has
        series = anonymise_prices(series, private, looked_up)
        for name, column in dated.kept.items():
            values = fetch(db, f"SELECT DISTINCT {column} FROM dated").set_axis([name], axis=1)
            aliases[name] = anonymise_prices(values, private, [name])[name].set_axis(values[name])
    # Codes that are numbers come in the order of numbers, and then the others as text.
    db.register("shown", pa.table(series[keys].reset_index(names="row")))
    natural = ", ".join(f"if({x} ~ '\\d+', len({x}), NULL), {x}" for x in keys)
    order = fetch(db, f"SELECT row FROM shown ORDER BY {natural}")["row"]
    db.register("numbers", pa.table(found.loc[order, keys].assign(series=range(len(order)))))
    notice_twins(sorted(series["store"].unique()) if "store" in keys else [])
    return series.loc[order].reset_index(drop=True), aliases


def _cells(dated: Dated, takes_last: bool, among: str = "") -> str:
    """SQL for the cells that count, of all series or `among` some."""
    on, written = ", ".join(dated.keys), ", ".join(f"written_{x} AS {x}" for x in dated.keys)
    picks = "series, time, COLUMNS('_(min|max|total|weight)$|^(sale|measure|kept.*)$')"
    if takes_last:
        order = "day DESC, second DESC" if dated.is_log else "day DESC"
        rank = f"rank() OVER (PARTITION BY series, time ORDER BY {order})"
        picks += f", fault = {VALID} AND {rank} = 1 AS is_last"
    numbers = f"SELECT DISTINCT {written}, series FROM written JOIN numbers USING ({on}) {among}"
    return f"""(SELECT {picks} FROM timed JOIN ({numbers}) USING ({on})
        WHERE {dated.is_used_sql} AND time IS NOT NULL)"""
