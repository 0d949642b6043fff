"""The groups of options, as type checkers read them. `make keywords` writes this file."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


class PoolOptions(TypedDict, total=False):
    pool_stores: bool


class SampleOptions(PoolOptions, total=False):
    min_coverage: float
    min_prices: int


class PeriodOptions(TypedDict, total=False):
    rules: Literal["default", "thesis"]
    shortest_period: int
    break_penalty: float
    price_tolerance: float
    max_periods: int
    period_penalty: float
    kl_threshold: float
    mode_radius: float
    mode_weight: float
    max_modes: int


class RegularOptions(TypedDict, total=False):
    regular_method: (
        Literal[
            "model",
            "closing",
            "v_shaped_a",
            "v_shaped_b",
            "kehoe_midrigan",
            "chahrour",
            "quarterly_mode",
            "stevens",
            "periods",
            "flags",
            "stated",
        ]
        | None
    )
    regular_window: int | None
    sale_threshold: float | None
    break_level: float


class MethodOptions(RegularOptions, PeriodOptions, total=False):
    pass


class AnalysisOptions(MethodOptions, SampleOptions, total=False):
    pass


class ModelOptions(TypedDict, total=False):
    likelihood: Literal["joint", "separate", "choice"]
    flexible: Sequence[str]
    covariates: Sequence[str] | None
    demographics: Sequence[str] | None
    chains: int
    warmup: int
    draws: int
    max_draws: int
    household_draws: int
    prior_sd: float
    class_mean_sd: float
    class_sd: float
    store_sd: float
    alpha_shape: float
    alpha_rate: float


class FitOptions(ModelOptions, total=False):
    tastes: Literal["flexible", "normal"]


class ChangeOptions(TypedDict, total=False):
    weight_by_revenue: bool
    weights: str | None
    least_change: float
    across_gaps: bool


class FactOptions(ChangeOptions, total=False):
    kurtosis_trim: Literal["scaled", "fixed", "none"]


class LagOptions(TypedDict, total=False):
    max_lag: int


class CostOptions(LagOptions, total=False):
    train_share: float
    ridge_penalty: float


class ComponentOptions(TypedDict, total=False):
    variance_share: float


class RidgeOptions(ComponentOptions, CostOptions, total=False):
    pass


class DrawOptions(TypedDict, total=False):
    fact_draws: int


class PassThroughOptions(DrawOptions, LagOptions, total=False):
    pass


class FileOptions(TypedDict, total=False):
    date_order: Literal["auto", "dmy", "mdy", "ymd"]
    decimal: Literal["auto", "point", "comma"]
    encoding: str


class ReadOptions(FileOptions, total=False):
    columns: Mapping[str, str | Sequence[str]]
    keep: Sequence[str]
    ignore: Sequence[str]
    products: PathLike | str | None
    stores: PathLike | str | None
    frequency: Literal[
        "auto",
        "day",
        "week",
        "fortnight",
        "four_weeks",
        "month",
        "two_months",
        "quarter",
        "half_year",
        "year",
    ]
    week_start: Literal[
        "auto", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
    ]
    observed: Literal["auto", "all", "changes"]
    clashes: Literal["refuse", "drop"]
    anonymise: bool


class TimeOptions(TypedDict, total=False):
    every: Literal["day", "week", "month", "quarter", "half_year", "year"] | None


class ArchiveOptions(TypedDict, total=False):
    memory: float
    format: Literal["csv", "parquet"]
    scheduler: str | None
    by: Sequence[str]


class BatchOptions(
    ArchiveOptions, TimeOptions, FactOptions, MethodOptions, SampleOptions, total=False
):
    pass


class FileAnalysisOptions(BatchOptions, ReadOptions, total=False):
    pass


class PriceOptions(PoolOptions, ReadOptions, total=False):
    pass


class TripOptions(TypedDict, total=False):
    trip_columns: Mapping[str, str]
    choice_sets: Literal["auto", "busiest", "own"]
    most_stores: int


class TripFileOptions(FileOptions, TripOptions, total=False):
    pass


class Design(TypedDict, total=False):
    pricing: Literal["calvo", "taylor", "menu_cost", "rising", "steps"]
    sales: Literal["none", "few", "short", "long", "periodic", "most", "random"]
    products: int
    stores: int
    together: float
    common: float
    weeks: int
    frequency: float
    size: float
    inflation: float
    shallowest: float
    deepest: float
    spikes: float
    noise: float
    noisy: float
    gaps: float
    undone: float
    midweek: float
    coupons: float
    scatter: float
    cents: bool
    periods: int
    step_size: tuple[float, float]
    sale_start: float
    sale_continue: float
    one_depth: bool
