"""The dates of all the sums, and the calendar that they keep to."""
