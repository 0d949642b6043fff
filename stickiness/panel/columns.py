"""A panel's own columns, in order."""

DESCRIPTIONS = ["product", "name", "category", "store", "chain"]
VALUES = ["price", "quantity", "unit_value", "cost", "sale", "stated_regular"]
PANEL_COLUMNS = [*DESCRIPTIONS, "time", *VALUES]
MONEY = ["price", "unit_value", "cost", "stated_regular"]
