"""Every parameter, declared once: its type, default and range, and then its meaning.

Parameter files, the command line and notebooks share these names, in snake case. A function takes
one by its annotation, as in `max_modes: p.MaxModes = 6`, which `@checked` enforces. Nothing here
imports a numerical library, so that help and mistakes answer at once.
"""

import codecs
import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAliasType

from pydantic import AfterValidator, BeforeValidator, Field, create_model
from pydantic.alias_generators import to_snake

from stickiness.checks import Options, declared
from stickiness.errors import unknown


def _declare(dicts: list[Any], default: Any, **limits: Any) -> Any:
    """A parameter that a chapter may take within these `dicts`, such as `reading`."""
    return Field(default, json_schema_extra={"dicts": dicts}, **limits)


# `alone` is in no such dict, and `both_readers` in those of prices and of trips.
alone, both_readers = partial(_declare, []), partial(_declare, ["reading", "trip_reading"])
DICTS = "reading", "selecting", "dividing", "filtering", "counting", "trip_reading", "fitting"
reading, selecting, dividing, filtering, counting, trip_reading, fitting = (
    partial(_declare, [name]) for name in DICTS
)


def _codec(name: str) -> str:
    try:
        return name if name == "auto" else codecs.lookup(name).name
    except LookupError:
        raise unknown("encoding", name, ["utf-8", "cp1250", "cp1252", "gbk"]) from None


def _lower(word: Any) -> Any:
    return word.lower() if isinstance(word, str) else word


def _listed(names: Any) -> Any:
    if isinstance(names, tuple):
        return list(names)
    return [names] if isinstance(names, str) else names


def _as_text(path: Any) -> Any:
    return os.fspath(path) if isinstance(path, os.PathLike) else path


Names = Annotated[Sequence[str], BeforeValidator(_listed)]
FilePath = Annotated[str | os.PathLike, BeforeValidator(_as_text)]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Weekly = Literal["week", "fortnight", "four_weeks"]
Monthly = Literal["month", "two_months", "quarter", "half_year", "year"]
Filter = Literal[
    "closing", "v_shaped_a", "v_shaped_b", "kehoe_midrigan", "chahrour", "quarterly_mode", "stevens"
]
Method = Literal["model", Filter, "periods", "labelled", "flags", "stated"]

# The run

type Data = Annotated[list[str], alone(["orange-juice"], min_length=1)]
"""Price files, globs or an example's name."""
type Seed = Annotated[int, alone(0, ge=0, lt=2**31)]
"""Seed of every random draw."""
type Quick = Annotated[bool, alone(False)]
"""Shorter chains and smaller simulations, for a class."""
type Edition = Annotated[Literal["standard", "full", "brief"], alone("standard")]
"""brief: a short article to circulate. full: also simulated shoppers."""
type MaxSeries = Annotated[int, alone(2000, ge=2, le=10_000)]
"""Most series in a correlation, component or regression."""

# Reading files

type DateOrder = Annotated[Literal["auto", "dmy", "mdy", "ymd"], both_readers("auto")]
"""The order of day, month and year in dates such as 01/02/24."""
type Decimal = Annotated[Literal["auto", "point", "comma"], both_readers("auto")]
"""The decimal mark, for numbers such as 1.234 and 1,234."""
type Encoding = Annotated[str, AfterValidator(_codec), both_readers("auto")]
"""The encoding of text files other than Unicode and Windows-1252."""
type Columns = Annotated[Mapping[str, str | Sequence[str]], reading({})]
"""Your names for our columns; a key may have several. Empty: there is none."""
type Keep = Annotated[Names, reading([])]
"""Further columns to carry into the panel."""
type Ignore = Annotated[Names, reading([])]
"""Columns to leave unread. Rows that only they tell apart are combined."""
type DataName = Annotated[str, reading("")]
"""What sources call your prices. Unset: the first file's name."""
type Products = Annotated[FilePath | None, reading(None)]
"""A file of products' names and categories."""
type Stores = Annotated[FilePath | None, reading(None)]
"""A file of stores' chains."""
type Frequency = Annotated[Literal["auto", "day", Weekly, Monthly], reading("auto")]
"""The calendar's step: by default the data's own, or weeks for till lines."""
type WeekStart = Annotated[Literal["auto", Weekday], BeforeValidator(_lower), reading("auto")]
"""The first day of a week: by default the day on which prices change."""
type Observed = Annotated[Literal["auto", "all", "changes"], reading("auto")]
"""Whether the rows are all the prices seen, or only their changes."""
type Clashes = Annotated[Literal["refuse", "drop"], reading("refuse")]
"""What to do with two prices for one series and time, and no quantity."""
type Unreadable = Annotated[Literal["refuse", "drop"], reading("refuse")]
"""What to do with a price that is no number, such as 2 for $5."""
type Jumps = Annotated[Literal["refuse", "convert", "keep"], reading("refuse")]
"""What to do if all prices jump by one factor, as in a new currency."""
type MaxLoss = Annotated[float, reading(0.25, ge=0, le=1)]
"""Largest share of prices to lose. 1: even a whole seller."""
type Anonymise = Annotated[bool, reading(False)]
"""Replace identifiers; show no single series."""

# Choosing series

type PoolStores = Annotated[bool, selecting(False)]
"""Pool stores into one unit value a product."""
type MinCoverage = Annotated[float, selecting(0.8, ge=0, le=1)]
"""Least share of its own life in which a series has a price."""
type MinPrices = Annotated[int, selecting(2, ge=1)]
"""Fewest prices that a series must have."""

# Price-setting periods

type Rules = Annotated[Literal["default", "thesis"], alone("default")]
"""Our rules, or those of Hua (2017) as written."""
type ShortestPeriod = Annotated[int, dividing(8, ge=2, le=104)]
"""Default rules: a dip of fewer weeks than this is a sale. Weeks in any data."""
type BreakPenalty = Annotated[float, dividing(4.0, ge=0.01, le=1000)]
"""Default rules: the cost of a period, in noise variances times log length."""
type PriceTolerance = Annotated[float, dividing(0.01, ge=0, le=0.2)]
"""Default rules: prices within this share count as one."""
type MaxPeriods = Annotated[int, dividing(10, ge=1, le=60)]
"""Thesis's rules: most periods in a series (J_max)."""
type PeriodPenalty = Annotated[float, dividing(0.15, ge=0, le=100)]
"""Thesis's rules: weight on the number of periods (γ)."""
type KlThreshold = Annotated[float, dividing(1.2, ge=0, le=20)]
"""Thesis's rules: a period has modes above this many bits."""
type ModeRadius = Annotated[float, dividing(0.5, gt=0, le=100)]
"""Thesis's rules: how near its mode a price must be (η)."""
type ModeWeight = Annotated[float, dividing(0.1, gt=0, le=1)]
"""Least weight of a mode, as a share of the largest (λ)."""
type MaxModes = Annotated[int, dividing(6, ge=1, le=20)]
"""Most modal prices in a period."""

# Costs

type MaxLag = Annotated[int, alone(6, ge=0, le=52)]
"""Longest lag between costs and prices."""
type TrainShare = Annotated[float, alone(0.8, ge=0.1, le=0.95)]
"""Share of the calendar that the ridge regression fits."""
type RidgePenalty = Annotated[float, alone(1.0, ge=1e-6)]
"""Weight on the squared coefficients."""
type VarianceShare = Annotated[float, alone(0.95, gt=0, le=1)]
"""Share of variance that the principal components keep."""

# Regular prices

type RegularMethod = Annotated[Method | None, alone(None)]
"""How to find regular prices. Unset: none in analyze; chapters choose."""
type RegularWindow = Annotated[int | None, filtering(None, ge=2, le=1000)]
"""A filter's window, in the data's steps. Unset: 13 weeks (Kehoe–Midrigan: 11)."""
type SaleThreshold = Annotated[float | None, filtering(None, ge=0, lt=1)]
"""A sale is more than this share off. Unset: 0.02 for a filter, else 0."""
type BreakLevel = Annotated[float, filtering(0.05, ge=0.001, le=0.9)]
"""Significance level of Stevens's test for a break."""

# Facts

type WeightByRevenue = Annotated[bool, counting(False)]
"""Weight each series by its revenue in the facts about price changes."""
type Weights = Annotated[str | None, counting(None)]
"""A column that weights each price in the facts. Read it with keep."""
type LeastChange = Annotated[float, counting(0.0, ge=0, le=1)]
"""The smallest change that the facts count, in logs."""
type AcrossGaps = Annotated[bool, counting(False)]
"""Compare a price with its series' last one even across a gap."""
type KurtosisTrim = Annotated[Literal["scaled", "fixed", "none"], alone("scaled")]
"""What kurtosis leaves out. fixed: changes under 0.1% or beyond a factor of 10/3. scaled: also
those over ten times their category's mean size."""
type Every = Annotated[
    Literal["day", "week", "month", "quarter", "half_year", "year"] | None, alone(None)
]
"""The period of the facts over time. Unset: one that suits the span."""
type FactDraws = Annotated[int, alone(500, ge=20, le=100_000)]
"""No effect. Parameter files may still name it."""
type MoneyShock = Annotated[float, alone(0.01, ge=0.001, le=0.5)]
"""The permanent rise in money, in logs."""

# Reading trips

type TripColumns = Annotated[Mapping[str, str], trip_reading({})]
"""Your names for our columns in files of trips or purchase lines."""
type ChoiceSets = Annotated[Literal["auto", "busiest", "own"], trip_reading("auto")]
"""For purchase lines: the busiest stores, or each household's own."""
type MostStores = Annotated[int, trip_reading(6, ge=2, le=100)]
"""For purchase lines: stores to keep, the rest being one."""

# Store choice

type Likelihood = Annotated[Literal["joint", "separate", "choice"], fitting("joint")]
"""One set of coefficients for shares and trips, a set for each, or shares only."""
type Flexible = Annotated[Names, fitting([])]
"""Flexible coefficients: covariates, 'stores' or 'all'. None: covariates."""
type Covariates = Annotated[Sequence[str] | None, BeforeValidator(_listed), fitting(None)]
"""Further columns that describe a store and period. Unset: none."""
type Demographics = Annotated[Sequence[str] | None, BeforeValidator(_listed), fitting(None)]
"""Household traits. Unset: indicators and words fixed within a household."""
type Chains = Annotated[int, fitting(4, ge=2, le=64)]
"""Markov chains. A report's simulated panel gets half."""
type Warmup = Annotated[int, fitting(70, ge=20, le=100_000)]
"""Sweeps that a chain discards."""
type Draws = Annotated[int, fitting(200, ge=20, le=100_000)]
"""Draws a chain before the first check."""
type MaxDraws = Annotated[int, fitting(5000, ge=20, le=100_000)]
"""Draws a chain at which a fit stops, converged or not."""
type HouseholdDraws = Annotated[int, fitting(100, ge=10, le=100_000)]
"""Most draws of each household that a chain keeps."""
type PriorSd = Annotated[float, fitting(10, ge=0.01, le=100)]
"""Prior s.d. of demographic effects and mean store effects."""
type ClassMeanSd = Annotated[float, fitting(3, ge=0.01, le=100)]
"""Prior s.d. of a class's mean, and rough s.d. of normal tastes."""
type ClassSd = Annotated[float, fitting(0.5, ge=0.01, le=100)]
"""Prior guess at the s.d. of coefficients within a class."""
type StoreSd = Annotated[float, fitting(1, ge=0.01, le=100)]
"""Rough s.d. of households' store effects, which is then learnt."""
type AlphaShape = Annotated[float, fitting(2, ge=0.1, le=100)]
"""Shape of the gamma prior on α."""
type AlphaRate = Annotated[float, fitting(2, ge=0.1, le=100)]
"""Rate of the gamma prior on α."""
type Trips = Annotated[list[str], alone([])]
"""Files of trips or purchase lines. None: a simulated panel."""
type HeldOut = Annotated[float, alone(0.25, gt=0, le=0.5)]
"""Share of the periods, the last, kept to score predictions."""

# The claw

type ClawSize = Annotated[int, alone(1000, ge=20, le=100_000)]
"""Draws from the claw density."""
type ClawSteps = Annotated[int, alone(2500, ge=100, le=1_000_000)]
"""Sweeps of its sampler."""
type ClawAlphas = Annotated[
    list[Annotated[float, Field(ge=0.01, le=100)]], alone([1, 10], min_length=1, max_length=4)
]
"""Concentrations α to try on the claw."""

# Welfare

type RiseStore = Annotated[str, alone("")]
"""The store that raises prices. Empty: the busiest."""
type Rises = Annotated[
    list[Annotated[float, Field(ge=0, le=10)]], alone([0.1, 0.2, 0.3], min_length=1, max_length=10)
]
"""Price rises; 0.1 is 10%."""

# `stickiness analyze`

type Memory = Annotated[float, alone(4.0, ge=1, le=1024)]
"""Gigabytes of memory to use, here or in each Dask task."""
type Format = Annotated[Literal["csv", "parquet"], alone("csv")]
"""The format of the tables."""
type Scheduler = Annotated[str | None, alone(None)]
"""The address of a Dask scheduler to run on."""
type By = Annotated[Names, alone([])]
"""Columns by which analyze groups the facts. Unset: category, if any."""

if TYPE_CHECKING:

    class Parameters(Options):
        def __init__(self, **values: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

else:
    _FIELDS = {
        to_snake(name): declared(alias)
        for name, alias in dict(globals()).items()
        if isinstance(alias, TypeAliasType)
    }
    Parameters = create_model("Parameters", __base__=Options, __module__=__name__, **_FIELDS)


def within(name: str) -> list[str]:
    """The parameters that a chapter's dict of this name holds."""
    extras = {each: field.json_schema_extra for each, field in Parameters.model_fields.items()}
    return [each for each, extra in extras.items() if name in extra["dicts"]]  # type: ignore[index, operator]
