"""Facts about price changes: how often, how large, when, and in whose company."""
