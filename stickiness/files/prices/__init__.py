"""From tables to a panel. `read` goes through `roles`, `sums`, `calendar`, `series`, `checks`."""
