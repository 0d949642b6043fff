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


def _declare(default: Any, meaning: str, dicts: Sequence[str] = (), **limits: Any) -> Any:
    return Field(default, description=meaning, json_schema_extra={"dicts": list(dicts)}, **limits)


def _in_dicts(*names: str) -> Callable[..., Any]:
    """Declare parameters that a chapter may take within these dicts, such as `reading`."""
    return partial(_declare, dicts=names)


alone = _in_dicts()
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
    list[str], alone(["orange-juice"], "Price files, globs or an example's name.", min_length=1)
]
type Seed = Annotated[int, alone(0, "Seed of every random draw.", ge=0, lt=2**31)]
type Quick = Annotated[bool, alone(False, "Shorter chains and smaller simulations, for a class.")]
type Edition = Annotated[
    Literal["standard", "full", "brief"],
    alone("standard", "brief: a short article to circulate. full: also simulated shoppers."),
]
type MaxSeries = Annotated[
    int, alone(2000, "Most series in a correlation, component or regression.", ge=2, le=10_000)
]

# Reading files

type DateOrder = Annotated[
    Literal["auto", "dmy", "mdy", "ymd"],
    spelling("auto", "The order of day, month and year in dates such as 01/02/24."),
]
type Decimal = Annotated[
    Literal["auto", "point", "comma"],
    spelling("auto", "The decimal mark, for numbers such as 1.234 and 1,234."),
]
type Encoding = Annotated[
    Annotated[str, AfterValidator(_codec)],
    spelling("auto", "The encoding of text files other than Unicode and Windows-1252."),
]
type Columns = Annotated[
    Mapping[str, str | Sequence[str]],
    reading({}, "Your names for our columns; a key may have several. Empty: there is none."),
]
type Keep = Annotated[Names, reading([], "Further columns to carry into the panel.")]
type Ignore = Annotated[
    Names, reading([], "Columns to leave unread. Rows that only they tell apart are combined.")
]
type DataName = Annotated[
    str, reading("", "What sources call your prices. Unset: the first file's name.")
]
type Products = Annotated[
    FilePath | None, reading(None, "A file of products' names and categories.")
]
type Stores = Annotated[FilePath | None, reading(None, "A file of stores' chains.")]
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
    reading("auto", "The calendar's step: by default the data's own, or weeks for till lines."),
]
type WeekStart = Annotated[
    Annotated[Literal["auto", Weekday], BeforeValidator(_lower)],
    reading("auto", "The first day of a week: by default the day on which prices change."),
]
type Observed = Annotated[
    Literal["auto", "all", "changes"],
    reading("auto", "Whether the rows are all the prices seen, or only their changes."),
]
type Clashes = Annotated[
    Literal["refuse", "drop"],
    reading("refuse", "What to do with two prices for one series and time, and no quantity."),
]
type Unreadable = Annotated[
    Literal["refuse", "drop"],
    reading("refuse", "What to do with a price that is no number, such as 2 for $5."),
]
type Jumps = Annotated[
    Literal["refuse", "convert", "keep"],
    reading("refuse", "What to do if all prices jump by one factor, as in a new currency."),
]
type MaxLoss = Annotated[
    float, reading(0.25, "Largest share of prices to lose. 1: even a whole seller.", ge=0, le=1)
]
type Anonymise = Annotated[bool, reading(False, "Replace identifiers; show no single series.")]

# Choosing series

type PoolStores = Annotated[bool, selecting(False, "Pool stores into one unit value a product.")]
type MinCoverage = Annotated[
    float, selecting(0.8, "Least share of its own life in which a series has a price.", ge=0, le=1)
]
type MinPrices = Annotated[int, selecting(2, "Fewest prices that a series must have.", ge=1)]

# Price-setting periods

type Rules = Annotated[
    Literal["default", "thesis"], alone("default", "Our rules, or those of Hua (2017) as written.")
]
type ShortestPeriod = Annotated[
    int,
    dividing(
        8,
        "Default rules: a dip of fewer weeks than this is a sale. Weeks in any data.",
        ge=2,
        le=104,
    ),
]
type BreakPenalty = Annotated[
    float,
    dividing(
        4.0,
        "Default rules: the cost of a period, in noise variances times log length.",
        ge=0.01,
        le=1000,
    ),
]
type PriceTolerance = Annotated[
    float, dividing(0.01, "Default rules: prices within this share count as one.", ge=0, le=0.2)
]
type MaxPeriods = Annotated[
    int, dividing(10, "Thesis's rules: most periods in a series (J_max).", ge=1, le=60)
]
type PeriodPenalty = Annotated[
    float, dividing(0.15, "Thesis's rules: weight on the number of periods (γ).", ge=0, le=100)
]
type KlThreshold = Annotated[
    float, dividing(1.2, "Thesis's rules: a period has modes above this many bits.", ge=0, le=20)
]
type ModeRadius = Annotated[
    float, dividing(0.5, "Thesis's rules: how near its mode a price must be (η).", gt=0, le=100)
]
type ModeWeight = Annotated[
    float, dividing(0.1, "Least weight of a mode, as a share of the largest (λ).", gt=0, le=1)
]
type MaxModes = Annotated[int, dividing(6, "Most modal prices in a period.", ge=1, le=20)]

# Costs

type MaxLag = Annotated[int, alone(6, "Longest lag between costs and prices.", ge=0, le=52)]
type TrainShare = Annotated[
    float, alone(0.8, "Share of the calendar that the ridge regression fits.", ge=0.1, le=0.95)
]
type RidgePenalty = Annotated[float, alone(1.0, "Weight on the squared coefficients.", ge=1e-6)]
type VarianceShare = Annotated[
    float, alone(0.95, "Share of variance that the principal components keep.", gt=0, le=1)
]

# Regular prices

type RegularMethod = Annotated[
    Method | None,
    alone(None, "How to find regular prices. Unset: none in analyze; chapters choose."),
]
type RegularWindow = Annotated[
    int | None,
    filtering(
        None,
        "A filter's window, in the data's steps. Unset: 13 weeks (Kehoe–Midrigan: 11).",
        ge=2,
        le=1000,
    ),
]
type SaleThreshold = Annotated[
    float | None,
    filtering(
        None, "A sale is more than this share off. Unset: 0.02 for a filter, else 0.", ge=0, lt=1
    ),
]
type BreakLevel = Annotated[
    float, filtering(0.05, "Significance level of Stevens's test for a break.", ge=0.001, le=0.9)
]

# Facts

type WeightByRevenue = Annotated[
    bool, counting(False, "Weight each series by its revenue in the facts about price changes.")
]
type Weights = Annotated[
    str | None, counting(None, "A column that weights each price in the facts. Read it with keep.")
]
type LeastChange = Annotated[
    float, counting(0.0, "The smallest change that the facts count, in logs.", ge=0, le=1)
]
type AcrossGaps = Annotated[
    bool, counting(False, "Compare a price with its series' last one even across a gap.")
]
type KurtosisTrim = Annotated[
    Literal["scaled", "fixed", "none"],
    alone(
        "scaled",
        "What kurtosis leaves out. fixed: changes under 0.1% or beyond a factor of "
        "10/3. scaled: also those over ten times their category's mean size.",
    ),
]
type Every = Annotated[
    Literal["day", "week", "month", "quarter", "half_year", "year"] | None,
    alone(None, "The period of the facts over time. Unset: one that suits the span."),
]
type FactDraws = Annotated[
    int, alone(500, "No effect. Parameter files may still name it.", ge=20, le=100_000)
]
type MoneyShock = Annotated[
    float, alone(0.01, "The permanent rise in money, in log points.", ge=0.001, le=0.5)
]

# Reading trips

type TripColumns = Annotated[
    Mapping[str, str],
    trip_reading({}, "Your names for our columns in files of trips or purchase lines."),
]
type ChoiceSets = Annotated[
    Literal["auto", "busiest", "own"],
    trip_reading("auto", "For purchase lines: the busiest stores, or each household's own."),
]
type MostStores = Annotated[
    int, trip_reading(6, "For purchase lines: stores to keep, the rest being one.", ge=2, le=100)
]

# Store choice

type Likelihood = Annotated[
    Literal["joint", "separate", "choice"],
    fitting(
        "joint", "One set of coefficients for shares and trips, a set for each, or shares only."
    ),
]
type Flexible = Annotated[
    Names, fitting([], "Flexible coefficients: covariates, 'stores' or 'all'. None: covariates.")
]
type Covariates = Annotated[
    Annotated[Sequence[str] | None, BeforeValidator(_listed)],
    fitting(None, "Further columns that describe a store and period. Unset: none."),
]
type Demographics = Annotated[
    Annotated[Sequence[str] | None, BeforeValidator(_listed)],
    fitting(None, "Household traits. Unset: indicators and words fixed within a household."),
]
type Chains = Annotated[int, fitting(4, "Markov chains.", ge=2, le=64)]
type Warmup = Annotated[int, fitting(120, "Sweeps that a chain discards.", ge=20, le=100_000)]
type Draws = Annotated[
    int, fitting(300, "Draws a chain before the first check.", ge=20, le=100_000)
]
type MaxDraws = Annotated[
    int, fitting(5000, "Draws a chain at which a fit stops, converged or not.", ge=20, le=100_000)
]
type HouseholdDraws = Annotated[
    int, fitting(100, "Most draws of each household that a chain keeps.", ge=10, le=100_000)
]
type PriorSd = Annotated[
    float, fitting(10, "Prior s.d. of demographic effects and mean store effects.", ge=0.01, le=100)
]
type ClassMeanSd = Annotated[
    float,
    fitting(3, "Prior s.d. of a class's mean, and rough s.d. of normal tastes.", ge=0.01, le=100),
]
type ClassSd = Annotated[
    float, fitting(0.5, "Prior guess at the s.d. of coefficients within a class.", ge=0.01, le=100)
]
type StoreSd = Annotated[
    float,
    fitting(1, "Rough s.d. of households' store effects, which is then learnt.", ge=0.01, le=100),
]
type AlphaShape = Annotated[float, fitting(2, "Shape of the gamma prior on α.", ge=0.1, le=100)]
type AlphaRate = Annotated[float, fitting(2, "Rate of the gamma prior on α.", ge=0.1, le=100)]
type Trips = Annotated[
    list[str], alone([], "Files of trips or purchase lines. None: a simulated panel.")
]
type HeldOut = Annotated[
    float, alone(0.25, "Share of the periods, the last, kept to score predictions.", gt=0, le=0.5)
]

# The claw

type ClawSize = Annotated[int, alone(1000, "Draws from the claw density.", ge=20, le=100_000)]
type ClawSteps = Annotated[int, alone(10_000, "Sweeps of its sampler.", ge=100, le=1_000_000)]
type ClawAlphas = Annotated[
    list[Annotated[float, Field(ge=0.01, le=100)]],
    alone([1, 10], "Concentrations α to try on the claw.", min_length=1, max_length=4),
]

# Welfare

type RiseStore = Annotated[str, alone("", "The store that raises prices. Empty: the busiest.")]
type Rises = Annotated[
    list[Annotated[float, Field(ge=0, le=10)]],
    alone([0.1, 0.2, 0.3], "Price rises; 0.1 is 10%.", min_length=1, max_length=10),
]

# `stickiness analyze`

type Memory = Annotated[
    float, alone(4.0, "Gigabytes of memory to use, here or in each Dask task.", ge=1, le=1024)
]
type Format = Annotated[Literal["csv", "parquet"], alone("csv", "The format of the tables.")]
type Scheduler = Annotated[str | None, alone(None, "The address of a Dask scheduler to run on.")]
type By = Annotated[
    Names, alone([], "Columns by which analyze groups the facts. Unset: category, if any.")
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
    return [each for each, extra in extras.items() if name in extra["dicts"]]  # type: ignore[index, operator]
