"""A fit, and what follows from it."""
