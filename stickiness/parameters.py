"""Every parameter, declared once: its type, default, range and meaning.

Parameter files, the command line and notebooks share these names, in snake case. A function takes
one by its annotation, as in `max_modes: p.MaxModes = 6`, which `@checked` enforces. Nothing here
imports a numerical library, so that help and mistakes answer at once.
"""

import codecs
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAliasType

from pydantic import AfterValidator, BeforeValidator, Field, create_model

from stickiness.checks import Options
from stickiness.errors import unknown


def _in_dicts(*names: str) -> Callable[..., Any]:
    """`Field`, for a parameter that a chapter may take within these dicts, such as `reading`."""
    return partial(Field, json_schema_extra={"dicts": list(names)})


reading, trip_reading = _in_dicts("reading"), _in_dicts("trip_reading")
spelling = _in_dicts("reading", "trip_reading")
selecting, dividing = _in_dicts("selecting"), _in_dicts("dividing")
filtering, counting, fitting = _in_dicts("filtering"), _in_dicts("counting"), _in_dicts("fitting")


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
Method = Literal[
    "model",
    "closing",
    "v_shaped_a",
    "v_shaped_b",
    "kehoe_midrigan",
    "chahrour",
    "quarterly_mode",
    "stevens",
    "periods",
    "labelled",
    "flags",
    "stated",
]

# The run

type Data = Annotated[
    list[str],
    Field(["orange-juice"], min_length=1, description="Price files, globs or an example's name."),
]
type Seed = Annotated[int, Field(0, ge=0, lt=2**31, description="Seed of every random draw.")]
type Quick = Annotated[
    bool, Field(False, description="Shorter chains and smaller simulations, for a class.")
]
type Edition = Annotated[
    Literal["standard", "full", "brief"],
    Field(
        "standard",
        description="brief: a short article to circulate. full: also simulated shoppers.",
    ),
]
type MaxSeries = Annotated[
    int,
    Field(
        2000, ge=2, le=10_000, description="Most series in a correlation, component or regression."
    ),
]

# Reading files

type DateOrder = Annotated[
    Literal["auto", "dmy", "mdy", "ymd"],
    spelling("auto", description="The order of day, month and year in dates such as 01/02/24."),
]
type Decimal = Annotated[
    Literal["auto", "point", "comma"],
    spelling("auto", description="The decimal mark, for numbers such as 1.234 and 1,234."),
]
type Encoding = Annotated[
    Annotated[str, AfterValidator(_codec)],
    spelling("auto", description="The encoding of text files other than Unicode and Windows-1252."),
]
type Columns = Annotated[
    Mapping[str, str | Sequence[str]],
    reading(
        {}, description="Your names for our columns; a key may have several. Empty: there is none."
    ),
]
type Keep = Annotated[Names, reading([], description="Further columns to carry into the panel.")]
type Ignore = Annotated[
    Names,
    reading(
        [], description="Columns to leave unread. Rows that only they tell apart are combined."
    ),
]
type DataName = Annotated[
    str, reading("", description="What sources call your prices. Unset: the first file's name.")
]
type Products = Annotated[
    FilePath | None, reading(None, description="A file of products' names and categories.")
]
type Stores = Annotated[FilePath | None, reading(None, description="A file of stores' chains.")]
type Frequency = Annotated[
    Literal[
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
    ],
    reading(
        "auto",
        description="The calendar's step: by default the data's own, or weeks for till lines.",
    ),
]
type WeekStart = Annotated[
    Annotated[Literal["auto", Weekday], BeforeValidator(_lower)],
    reading(
        "auto", description="The first day of a week: by default the day on which prices change."
    ),
]
type Observed = Annotated[
    Literal["auto", "all", "changes"],
    reading("auto", description="Whether the rows are all the prices seen, or only their changes."),
]
type Clashes = Annotated[
    Literal["refuse", "drop"],
    reading(
        "refuse", description="What to do with two prices for one series and time, and no quantity."
    ),
]
type Unreadable = Annotated[
    Literal["refuse", "drop"],
    reading("refuse", description="What to do with a price that is no number, such as 2 for $5."),
]
type Jumps = Annotated[
    Literal["refuse", "convert", "keep"],
    reading(
        "refuse", description="What to do if all prices jump by one factor, as in a new currency."
    ),
]
type MaxLoss = Annotated[
    float,
    reading(
        0.25, ge=0, le=1, description="Largest share of prices to lose. 1: even a whole seller."
    ),
]
type Anonymise = Annotated[
    bool, reading(False, description="Replace identifiers; show no single series.")
]

# Choosing series

type PoolStores = Annotated[
    bool, selecting(False, description="Pool stores into one unit value a product.")
]
type MinCoverage = Annotated[
    float,
    selecting(
        0.8, ge=0, le=1, description="Least share of its own life in which a series has a price."
    ),
]
type MinPrices = Annotated[
    int, selecting(2, ge=1, description="Fewest prices that a series must have.")
]

# Price-setting periods

type Rules = Annotated[
    Literal["default", "thesis"],
    Field("default", description="Our rules, or those of Hua (2017) as written."),
]
type ShortestPeriod = Annotated[
    int,
    dividing(
        8,
        ge=2,
        le=104,
        description="Default rules: a dip of fewer weeks than this is a sale. Weeks in any data.",
    ),
]
type BreakPenalty = Annotated[
    float,
    dividing(
        4.0,
        ge=0.01,
        le=1000,
        description="Default rules: the cost of a period, in noise variances times log length.",
    ),
]
type PriceTolerance = Annotated[
    float,
    dividing(
        0.01, ge=0, le=0.2, description="Default rules: prices within this share count as one."
    ),
]
type MaxPeriods = Annotated[
    int, dividing(10, ge=1, le=60, description="Thesis's rules: most periods in a series (J_max).")
]
type PeriodPenalty = Annotated[
    float,
    dividing(
        0.15, ge=0, le=100, description="Thesis's rules: weight on the number of periods (γ)."
    ),
]
type KlThreshold = Annotated[
    float,
    dividing(
        1.2, ge=0, le=20, description="Thesis's rules: a period has modes above this many bits."
    ),
]
type ModeRadius = Annotated[
    float,
    dividing(
        0.5, gt=0, le=100, description="Thesis's rules: how near its mode a price must be (η)."
    ),
]
type ModeWeight = Annotated[
    float,
    dividing(0.1, gt=0, le=1, description="Least weight of a mode, as a share of the largest (λ)."),
]
type MaxModes = Annotated[
    int, dividing(6, ge=1, le=20, description="Most modal prices in a period.")
]

# Costs

type MaxLag = Annotated[
    int, Field(6, ge=0, le=52, description="Longest lag between costs and prices.")
]
type TrainShare = Annotated[
    float,
    Field(
        0.8, ge=0.1, le=0.95, description="Share of the calendar that the ridge regression fits."
    ),
]
type RidgePenalty = Annotated[
    float, Field(1.0, ge=1e-6, description="Weight on the squared coefficients.")
]
type VarianceShare = Annotated[
    float,
    Field(0.95, gt=0, le=1, description="Share of variance that the principal components keep."),
]

# Regular prices

type RegularMethod = Annotated[
    Method | None,
    Field(None, description="How to find regular prices. Unset: none in analyze; chapters choose."),
]
type RegularWindow = Annotated[
    int | None,
    filtering(
        None,
        ge=2,
        le=1000,
        description="A filter's window, in the data's steps. Unset: 13 weeks (Kehoe–Midrigan: 11).",
    ),
]
type SaleThreshold = Annotated[
    float | None,
    filtering(
        None,
        ge=0,
        lt=1,
        description="A sale is more than this share off. Unset: 0.02 for a filter, else 0.",
    ),
]
type BreakLevel = Annotated[
    float,
    filtering(
        0.05, ge=0.001, le=0.9, description="Significance level of Stevens's test for a break."
    ),
]

# Facts

type WeightByRevenue = Annotated[
    bool,
    counting(
        False, description="Weight each series by its revenue in the facts about price changes."
    ),
]
type Weights = Annotated[
    str | None,
    counting(None, description="A column that weights each price in the facts. Read it with keep."),
]
type LeastChange = Annotated[
    float,
    counting(0.0, ge=0, le=1, description="The smallest change that the facts count, in logs."),
]
type AcrossGaps = Annotated[
    bool,
    counting(False, description="Compare a price with its series' last one even across a gap."),
]
type KurtosisTrim = Annotated[
    Literal["scaled", "fixed", "none"],
    Field(
        "scaled",
        description="What kurtosis leaves out. fixed: changes under 0.1% or beyond a factor of "
        "10/3. scaled: also those over ten times their category's mean size.",
    ),
]
type Every = Annotated[
    Literal["day", "week", "month", "quarter", "half_year", "year"] | None,
    Field(None, description="The period of the facts over time. Unset: one that suits the span."),
]
type FactDraws = Annotated[
    int, Field(500, ge=20, le=100_000, description="No effect. Parameter files may still name it.")
]
type MoneyShock = Annotated[
    float, Field(0.01, ge=0.001, le=0.5, description="The permanent rise in money, in log points.")
]

# Reading trips

type TripColumns = Annotated[
    Mapping[str, str],
    trip_reading({}, description="Your names for our columns in files of trips or purchase lines."),
]
type ChoiceSets = Annotated[
    Literal["auto", "busiest", "own"],
    trip_reading(
        "auto", description="For purchase lines: the busiest stores, or each household's own."
    ),
]
type MostStores = Annotated[
    int,
    trip_reading(
        6, ge=2, le=100, description="For purchase lines: stores to keep, the rest being one."
    ),
]

# Store choice

type Likelihood = Annotated[
    Literal["joint", "separate", "choice"],
    fitting(
        "joint",
        description="One set of coefficients for shares and trips, a set for each, or shares only.",
    ),
]
type Flexible = Annotated[
    Names,
    fitting(
        [], description="Flexible coefficients: covariates, 'stores' or 'all'. None: covariates."
    ),
]
type Covariates = Annotated[
    Annotated[Sequence[str] | None, BeforeValidator(_listed)],
    fitting(None, description="Further columns that describe a store and period. Unset: none."),
]
type Demographics = Annotated[
    Annotated[Sequence[str] | None, BeforeValidator(_listed)],
    fitting(
        None, description="Household traits. Unset: indicators and words fixed within a household."
    ),
]
type Chains = Annotated[int, fitting(4, ge=2, le=64, description="Markov chains.")]
type Warmup = Annotated[
    int, fitting(120, ge=20, le=100_000, description="Sweeps that a chain discards.")
]
type Draws = Annotated[
    int, fitting(300, ge=20, le=100_000, description="Draws a chain before the first check.")
]
type MaxDraws = Annotated[
    int,
    fitting(
        5000, ge=20, le=100_000, description="Draws a chain at which a fit stops, converged or not."
    ),
]
type HouseholdDraws = Annotated[
    int,
    fitting(100, ge=10, le=100_000, description="Most draws of each household that a chain keeps."),
]
type PriorSd = Annotated[
    float,
    fitting(
        10, ge=0.01, le=100, description="Prior s.d. of demographic effects and mean store effects."
    ),
]
type ClassMeanSd = Annotated[
    float,
    fitting(
        3,
        ge=0.01,
        le=100,
        description="Prior s.d. of a class's mean, and rough s.d. of normal tastes.",
    ),
]
type ClassSd = Annotated[
    float,
    fitting(
        0.5, ge=0.01, le=100, description="Prior guess at the s.d. of coefficients within a class."
    ),
]
type StoreSd = Annotated[
    float,
    fitting(
        1,
        ge=0.01,
        le=100,
        description="Rough s.d. of households' store effects, which is then learnt.",
    ),
]
type AlphaShape = Annotated[
    float, fitting(2, ge=0.1, le=100, description="Shape of the gamma prior on α.")
]
type AlphaRate = Annotated[
    float, fitting(2, ge=0.1, le=100, description="Rate of the gamma prior on α.")
]
type Trips = Annotated[
    list[str], Field([], description="Files of trips or purchase lines. None: a simulated panel.")
]
type HeldOut = Annotated[
    float,
    Field(
        0.25, gt=0, le=0.5, description="Share of the periods, the last, kept to score predictions."
    ),
]

# The claw

type ClawSize = Annotated[
    int, Field(1000, ge=20, le=100_000, description="Draws from the claw density.")
]
type ClawSteps = Annotated[
    int, Field(10_000, ge=100, le=1_000_000, description="Sweeps of its sampler.")
]
type ClawAlphas = Annotated[
    list[Annotated[float, Field(ge=0.01, le=100)]],
    Field([1, 10], min_length=1, max_length=4, description="Concentrations α to try on the claw."),
]

# Welfare

type RiseStore = Annotated[
    str, Field("", description="The store that raises prices. Empty: the busiest.")
]
type Rises = Annotated[
    list[Annotated[float, Field(ge=0, le=10)]],
    Field([0.1, 0.2, 0.3], min_length=1, max_length=10, description="Price rises; 0.1 is 10%."),
]

# `stickiness analyze`

type Memory = Annotated[
    float,
    Field(4.0, ge=1, le=1024, description="Gigabytes of memory to use, here or in each Dask task."),
]
type Format = Annotated[
    Literal["csv", "parquet"], Field("csv", description="The format of the tables.")
]
type Scheduler = Annotated[
    str | None, Field(None, description="The address of a Dask scheduler to run on.")
]
type By = Annotated[
    Names,
    Field([], description="Columns by which analyze groups the facts. Unset: category, if any."),
]

DECLARED: dict[str, Any] = {
    re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(): alias.__value__
    for name, alias in dict(globals()).items()
    if isinstance(alias, TypeAliasType)
}
if TYPE_CHECKING:

    class Parameters(Options):
        def __init__(self, **values: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

else:
    Parameters = create_model("Parameters", __base__=Options, __module__=__name__, **DECLARED)


def within(name: str) -> list[str]:
    """The parameters that a chapter's dict of this name holds."""
    extras = {each: field.json_schema_extra for each, field in Parameters.model_fields.items()}
    return [each for each, extra in extras.items() if extra and name in extra["dicts"]]  # type: ignore[index, operator]
