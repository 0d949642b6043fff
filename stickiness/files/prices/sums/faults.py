"""Why a row is left out. Each cell of sums has one of these as its `fault`."""

VALID, SUSPECT, RETURNED, UNPRICED, UNSOLD, UNREADABLE, UNDATED, UNNAMED, TOTALS, STRAY = range(10)
REASONS = {
    SUSPECT: "marked as suspect",
    RETURNED: "returns (negative)",
    UNPRICED: "zero or missing price",
    UNSOLD: "zero or missing price",  # where that is only to be expected
    UNREADABLE: "not a number",
    UNDATED: "no date",
    UNNAMED: "no product",
    TOTALS: "totals of other rows",
}
