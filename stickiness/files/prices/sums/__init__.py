"""The one pass over each file, which leaves its sums on disk."""
