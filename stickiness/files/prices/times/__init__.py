"""The calendar that a table's dates keep to."""
