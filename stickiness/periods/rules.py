"""The two sets of rules for price-setting periods, and the parameters that only one reads."""

RULES = {"default": "Default rules", "thesis": "Thesis's rules"}
IGNORED_BY = {
    "thesis": {"shortest_period", "break_penalty", "price_tolerance"},
    "default": {"max_periods", "period_penalty", "kl_threshold", "mode_radius"},
}
