"""From tables to a panel, in this order.

1. `roles` and `plan` say what each table's columns are, from `layouts`. `suggest` advises.
2. `sums` makes the one pass over the rows, and leaves cells on disk.
3. `dated` gives each cell its day, and `schedule` its time, by `steps`.
4. `tally` and `lookups` list the series, and `combine` makes their panel.

`catalogue` runs 3 and 4, with `mixtures` and the `checks`. `read` runs the whole.
"""
