"""From dated sums to the list of series, and to their rows."""
