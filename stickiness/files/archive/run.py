"""From files of any size to the tables of series, periods and prices."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from stickiness.analysis import AnalysisOptions
from stickiness.files.archive.batches import TABLES, Batch, analyze_batch, cut, training_rows
from stickiness.files.archive.join import join
from stickiness.files.archive.options import ArchiveOptions
from stickiness.files.archive.workers import Run, workers
from stickiness.files.options import ReadOptions
from stickiness.files.output.publisher import Privacy, publishing
from stickiness.files.prices.catalogue import catalogue
from stickiness.files.prices.cells import summarise
from stickiness.files.prices.read import read_prices
from stickiness.files.sources import Source, example_name, input_files, items
from stickiness.files.sql import workspace
from stickiness.panel.accounts import balanced
from stickiness.panel.sample import draw_products, none_covered


class Settings(ArchiveOptions, AnalysisOptions, ReadOptions):
    """The parameters of `analyze_files`."""


@dataclass(frozen=True)
class Written:
    """How the data were read, what became of each row, and where the tables are."""

    layout: str
    unit: str
    columns: dict[str, str]  # ours → theirs
    ledger: pd.DataFrame
    files: dict[str, Path]

    def __repr__(self) -> str:
        columns = "; ".join(f"{ours} = {theirs}" for ours, theirs in self.columns.items())
        lines = [f"Layout: {self.layout}, by {self.unit}", f"Columns: {columns}", ""]
        lines.append(f"{'rows':>13}{'series':>12}")
        for step, reason, rows, series in self.ledger.to_numpy():
            lines.append(f"{rows:>13,}{series:>12,}  {step}" + f": {reason}" * bool(reason))
        return "\n".join([*lines, "", *(f"Wrote {path}" for path in self.files.values())])


def analyze_files(sources: Source, out: str | os.PathLike, **options: Any) -> Written:
    """Write the tables of `analyze(read_prices(sources))` into `out`, within `memory` gigabytes.

    Sums and batches wait on disk, in a hidden folder within `out`.
    """
    settings, out = Settings.parse(options), Path(out).expanduser()
    files = {name: out / f"{name}.{settings.format}" for name in TABLES}
    names = [file.name for file in files.values()]
    inputs = input_files([*items(sources), *filter(None, [settings.products, settings.stores])])
    privacy: Privacy = "anonymised" if settings.anonymise else "named"
    with publishing(out, f"{settings.format} tables", privacy, names, inputs) as publisher:
        scratch = publisher.scratch
        with workers(settings.scheduler, [scratch, *input_files(sources)]) as run:
            batches, attrs = _read(sources, settings, scratch, run)
            rates = _learn(batches, settings, run) if settings.regular_method == "model" else None
            task = partial(analyze_batch, settings=settings, rates=rates, scratch=scratch)
            results = list(run("Analysing", task, batches))
        if not any(parts.files for parts in results):
            raise none_covered(settings, attrs["unit"])
        for table, name in zip(TABLES, names, strict=True):
            join([parts.files[table] for parts in results if parts.files], publisher.draft / name)
        publisher.publish()
    ledger = balanced([*attrs["ledger"], *(line for parts in results for line in parts.ledger)])
    return Written(attrs["layout"], attrs["unit"], attrs["columns"], ledger, files)


def _read(
    sources: Source, settings: Settings, scratch: Path, run: Run
) -> tuple[list[Batch], dict[str, Any]]:
    """The batches, and the attrs of the whole with the ledger up to where theirs begin."""
    if example_name(sources) or isinstance(sources, pd.DataFrame):
        panel = read_prices(sources, **settings.of(ReadOptions))
        return [partial(pd.DataFrame.copy, panel)], panel.attrs | {
            "ledger": panel.attrs["ledger"][:1]
        }
    inputs, memory = items(sources), settings.memory
    task = partial(summarise, inputs=inputs, settings=settings, scratch=scratch, gigabytes=memory)
    parts = [part for parts in run("Reading", task, range(len(inputs))) for part in parts]
    with workspace(scratch, memory) as (db, _):
        found = catalogue(db, parts, inputs, settings, memory)
        whole_products = settings.pool_stores or settings.regular_method == "model"
        batches = cut(db, found, whole_products, scratch, memory)
    for part in parts:
        part.path.unlink()
    return batches, found.attrs


def _learn(batches: list[Batch], settings: Settings, run: Run) -> Any:
    """The joint model's rates, from the very rows that it would draw from the whole panel."""
    if len(batches) == 1:
        return None  # the batch is the whole panel
    from stickiness.regular import TRAINING_ROWS, learn_rates

    drawn = None
    for share in run(
        "Learning", partial(training_rows, settings=settings, rows=TRAINING_ROWS), batches
    ):
        drawn = draw_products(pd.concat([drawn, share]), TRAINING_ROWS)
        drawn.attrs = {"unit": share.attrs["unit"]}
    return None if drawn is None or drawn.empty else learn_rates(drawn)
