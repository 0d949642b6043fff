"""The model: its terms, its likelihood and prior, a simulator, and its rivals."""
