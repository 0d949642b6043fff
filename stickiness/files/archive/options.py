"""Parameters for analysing files that need not fit in memory."""

from typing import Literal

from pydantic import Field

from stickiness.options import Options


class ArchiveOptions(Options):
    memory: float = Field(
        4.0, ge=1, le=1024, description="Gigabytes of memory to use, here or in each Dask task."
    )
    format: Literal["csv", "parquet"] = Field("csv", description="The format of the three tables.")
    scheduler: str | None = Field(None, description="The address of a Dask scheduler to run on.")
