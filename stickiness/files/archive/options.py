"""Parameters for analysing files that need not fit in memory."""

from typing import Literal

from pydantic import Field

from stickiness.facts.options import FactOptions, TimeOptions
from stickiness.options import Options
from stickiness.panel.options import SampleOptions
from stickiness.regular.options import MethodOptions


class ArchiveOptions(Options):
    memory: float = Field(
        4.0, ge=1, le=1024, description="Gigabytes of memory to use, here or in each Dask task."
    )
    format: Literal["csv", "parquet"] = Field("csv", description="The format of the tables.")
    scheduler: str | None = Field(None, description="The address of a Dask scheduler to run on.")
    by: list[str] = Field(
        [], description="Columns by which analyze groups the facts. Unset: category, if any."
    )


class BatchOptions(ArchiveOptions, TimeOptions, FactOptions, MethodOptions, SampleOptions):
    """The parameters that a batch is analysed with."""
