"""Facts about price changes: how often, how large, when, and in whose company."""

from stickiness.facts.changes.pairs import Changes, find_changes

__all__ = ["Changes", "find_changes"]
