"""Why a row is left out. Each cell of sums has one of these as its `fault`."""

VALID, SUSPECT, RETURNED, UNPRICED, UNDATED, UNNAMED, STRAY = range(7)
REASONS = {
    SUSPECT: "marked as suspect",
    RETURNED: "returns (negative)",
    UNPRICED: "zero or missing price",
    UNDATED: "no date",
    UNNAMED: "no product",
}
