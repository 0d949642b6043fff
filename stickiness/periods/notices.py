"""What periods and regular prices say about valid input that they cannot use as it is meant."""

from collections.abc import Collection

from stickiness.errors import NoEffect, notice
from stickiness.panel.calendars import Calendar
from stickiness.parameters import Parameters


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
