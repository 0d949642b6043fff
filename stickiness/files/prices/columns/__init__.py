"""Which of a table's columns are ours."""
