"""Parameters for reading trips."""

from typing import Literal

from pydantic import Field

from stickiness.files.options import FileOptions
from stickiness.options import Options


class TripOptions(Options):
    """How files become a panel of trips."""

    trip_columns: dict[str, str] = Field(
        {}, description="Your names for our columns in files of trips or purchase lines."
    )
    choice_sets: Literal["auto", "busiest", "own"] = Field(
        "auto", description="For purchase lines: the busiest stores, or each household's own."
    )
    most_stores: int = Field(
        6, ge=2, le=100, description="For purchase lines: stores to keep, the rest being one."
    )


class TripFileOptions(FileOptions, TripOptions):
    """All the keywords of `read_trips`."""
