"""Parameters for choosing the series to study."""

from pydantic import Field

from stickiness.options import Options


class PoolOptions(Options):
    pool_stores: bool = Field(False, description="Pool stores into one unit value a product.")


class SampleOptions(PoolOptions):
    min_coverage: float = Field(
        0.8, ge=0, le=1, description="Least share of its own life in which a series has a price."
    )
    min_prices: int = Field(2, ge=1, description="Fewest prices that a series must have.")
