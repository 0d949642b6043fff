"""From files of any size to the tables of series, periods, prices and facts, a batch at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stickiness.analysis import analyze
from stickiness.errors import InputError
from stickiness.files.archive.facts import Survey, gather, survey
from stickiness.files.archive.workers import Run, workers
from stickiness.files.export import join
from stickiness.files.output.publisher import Privacy, publishing
from stickiness.files.prices.catalogue import Catalogue, catalogue
from stickiness.files.prices.checks import announce
from stickiness.files.prices.combine import Recipe, combine
from stickiness.files.prices.read import read_prices
from stickiness.files.prices.sums import Inputs
from stickiness.files.sources import Source, example_name, input_files, items
from stickiness.files.sql import Database, fresh, parquet, quoted, workspace
from stickiness.panel.accounts import Entry, balanced, how_read
from stickiness.panel.leaps import without_slips
from stickiness.panel.sample import covered, draw_products, none_covered, pool
from stickiness.parameters import Parameters
from stickiness.regular.names import JOINT

TABLES = ["series", "periods", "prices"]
PRICES_PER_GIGABYTE = 400_000

Batch = Callable[[], pd.DataFrame]  # loads its panel, on whichever machine calls it


class Parts(NamedTuple):
    """What one batch gave."""

    files: dict[str, Path]  # a Parquet file for each table, unless no series qualified
    ledger: list[Entry]
    survey: Survey


class Learned(NamedTuple):
    """The joint model's rates. The facts use all series, and the other tables a sample."""

    from_sample: Any = None
    from_all: Any = None


@dataclass(frozen=True)
class Written:
    """How the data were read, what became of each row, and where the tables are."""

    reading: str
    ledger: pd.DataFrame
    files: dict[str, Path]

    def __repr__(self) -> str:
        lines = [self.reading, "", f"{'rows':>13}{'series':>12}"]
        for step, reason, rows, series in self.ledger.to_numpy():
            lines.append(f"{rows:>13,}{series:>12,}  {step}" + f": {reason}" * bool(reason))
        return "\n".join([*lines, "", *(f"Wrote {path}" for path in self.files.values())])


def analyze_files(sources: Source, out: Path, settings: Parameters) -> Written:
    """Write the tables of `analyze(read_prices(sources))` into `out`, within `memory` gigabytes.

    A fourth table has the `price_facts` of all the series. Sums and batches wait on disk, in a
    hidden folder within `out`.
    """
    out = out.expanduser()
    files = {name: out / f"{name}.{settings.format}" for name in [*TABLES, "facts"]}
    names = [file.name for file in files.values()]
    inputs = input_files([*items(sources), *filter(None, [settings.products, settings.stores])])
    privacy: Privacy = "anonymised" if settings.anonymise else "named"
    with publishing(out, f"{settings.format} tables", privacy, names, inputs) as publisher:
        scratch = publisher.scratch
        with workers(settings.scheduler, [scratch, *input_files(sources)]) as run:
            batches, attrs = _read(sources, settings, scratch, run)
            rates = _learn(batches, settings, run)
            task = partial(analyze_batch, settings=settings, rates=rates, scratch=scratch)
            results = list(run("Analysing", task, batches))
            if not any(parts.files for parts in results):
                raise none_covered(settings, attrs["unit"])
            facts = gather([parts.survey for parts in results], settings, attrs["unit"], run)
        pieces = {table: [x.files[table] for x in results if x.files] for table in TABLES}
        pieces["facts"] = [fresh(scratch)]
        facts.to_parquet(pieces["facts"][0], index=False)
        for table, file in files.items():
            join(pieces[table], publisher.draft / file.name)
        publisher.publish()
    ledger = balanced([*attrs["ledger"], *(line for parts in results for line in parts.ledger)])
    return Written(how_read(attrs), ledger, files)


def _read(
    sources: Source, settings: Parameters, scratch: Path, run: Run
) -> tuple[list[Batch], dict[str, Any]]:
    """The batches, and the attrs of the whole with the ledger up to where theirs begin."""
    if example_name(sources) or isinstance(sources, pd.DataFrame):
        unpooled = settings.model_copy(update={"pool_stores": False})
        panel = read_prices(sources, **unpooled.taken_by(read_prices))
        attrs = panel.attrs | {"ledger": panel.attrs["ledger"][:1]}
        return [partial(pd.DataFrame.copy, panel)], attrs
    inputs, memory = Inputs(items(sources), settings, scratch, settings.memory), settings.memory
    summed = run("Reading", inputs.summarise, range(len(inputs.items)))
    parts = [part for parts in summed for part in parts]
    with workspace(scratch, memory) as (db, _):
        found = catalogue(db, parts, inputs)
        whole_products = settings.pool_stores or settings.regular_method in JOINT
        batches = cut(db, found, whole_products, scratch, memory)
    for part in parts:
        part.path.unlink()
    announce(found.recipe.attrs)
    return batches, found.recipe.attrs | {"closed": found.recipe.calendar.closed}


def _learn(batches: list[Batch], settings: Parameters, run: Run) -> Learned:
    """The joint model's rates, from the very rows that it would draw from the whole panel."""
    method = settings.regular_method
    if method not in JOINT or len(batches) == 1:  # one batch is the whole panel
        return Learned()
    from stickiness.regular import TRAINING_ROWS, learn_rates

    def learn(selection: Parameters) -> Any:
        drawn, task = None, partial(_training_rows, selection, TRAINING_ROWS)
        for share in run("Learning", task, batches):
            drawn = draw_products(pd.concat([drawn, share]), TRAINING_ROWS)
            drawn.attrs = {x: share.attrs[x] for x in ("unit", "closed")}
        return None if drawn is None or drawn.empty else learn_rates(drawn, method=method)

    everything = Parameters(pool_stores=settings.pool_stores, min_coverage=0, min_prices=1)
    return Learned(learn(settings), learn(everything))


def _training_rows(selection: Parameters, rows: int, batch: Batch) -> pd.DataFrame:
    return draw_products(covered(batch(), selection), rows)


def cut(
    db: Database, found: Catalogue, whole_products: bool, scratch: Path, gigabytes: float
) -> list[Batch]:
    """Runs of consecutive series, each with its sums in a folder of its own."""
    series, room = found.series, int(PRICES_PER_GIGABYTE * gigabytes)
    groups = series["prices"].groupby(series["product"])
    if whole_products and (largest := groups.sum().max()) > 2 * room:
        raise InputError(
            f"One product has about {largest:,} prices, and these settings need it in one batch. "
            f"Set memory={-(-largest // (2 * PRICES_PER_GIGABYTE))} or more."
        )
    before = series["prices"].cumsum() - groups.cumsum()
    # The facts want products whole too, but can do without where one would not fit.
    before = before.where(groups.transform("sum") <= 2 * room, before + groups.cumsum() - 1)
    batch = before // room
    db.register("batches", batch.rename_axis("series").reset_index(name="batch"))
    folder = fresh(scratch)
    db.execute("SET preserve_insertion_order = false")
    db.execute(f"""COPY (FROM {found.cells} JOIN batches USING (series)) TO {quoted(folder)}
        (FORMAT parquet, PARTITION_BY (batch), ROW_GROUP_SIZE 30000)""")
    return [
        partial(_load, folder / f"batch={number}", own, found.recipe, gigabytes)
        for number, own in series.groupby(batch)
    ]


def _load(folder: Path, series: pd.DataFrame, recipe: Recipe, gigabytes: float) -> pd.DataFrame:
    ledger = [["read", "", int(series["rows"].sum()), len(series)]]
    recipe = recipe._replace(attrs=recipe.attrs | {"ledger": ledger})
    with workspace(folder.parent, gigabytes) as (db, _):
        return without_slips(combine(db, parquet(folder.iterdir()), series, recipe))


def analyze_batch(batch: Batch, settings: Parameters, rates: Learned, scratch: Path) -> Parts:
    """Write a batch's tables under new names, so that a second try cannot spoil the first."""
    panel = batch()
    sample = covered(panel, settings)
    files = {} if sample.empty else {name: fresh(scratch) for name in TABLES}
    if files:
        result = analyze(sample, rates=rates.from_sample, **settings.taken_by(analyze))
        for name, path in files.items():
            getattr(result, name).to_parquet(path, index=False)
    whole = pool(panel) if settings.pool_stores else panel
    surveyed = survey(whole, settings, rates.from_all, scratch)
    return Parts(files, sample.attrs["ledger"][1:], surveyed)
