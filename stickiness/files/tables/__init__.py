"""Any table, in any format, with its numbers and dates as people write them."""
