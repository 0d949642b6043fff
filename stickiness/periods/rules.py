"""The two sets of rules for periods, and notices of valid input that cannot be used as meant."""

from collections.abc import Collection

from stickiness.errors import NoEffect, notice
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Parameters

RULES = {"default": "Default rules", "thesis": "Thesis's rules"}
IGNORED_BY = {
    "thesis": {"shortest_period", "break_penalty", "price_tolerance"},
    "default": {"max_periods", "period_penalty", "kl_threshold", "mode_radius"},
}


def notice_unused(settings: Parameters, unused: Collection[str], choice: str) -> None:
    """Name the `unused` options that are not at their defaults, and the `choice` at fault."""
    changed = [name for name in settings.model_dump(exclude_defaults=True) if name in unused]
    if changed:
        verb = "has" if len(changed) == 1 else "have"
        notice(f"{', '.join(changed)} {verb} no effect with {choice}.", NoEffect)


def notice_coarse(calendar: Calendar) -> None:
    if not calendar.shows_sales:
        notice(
            f"One price a {calendar.noun} is too few to tell a sale from a change, "
            "so by default every change counts as a regular one."
        )
