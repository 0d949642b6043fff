"""Analyse files that need not fit in memory, here or on a Dask cluster."""
