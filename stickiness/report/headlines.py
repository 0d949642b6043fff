"""A run's headline results, as the terminal shows them, from the chapters' entries in run.json."""

from typing import Any


def listed(chapters: dict[str, Any]) -> str:
    lines = ["Headlines:"]
    for chapter, found in chapters.items():
        stale = " (out of date)" if found["out_of_date"] else ""
        lines += [f"  {chapter}: {x['name']}: {x['stated']}{stale}" for x in found["estimates"]]
    return "\n".join(lines)


def moved(before: dict[str, Any], after: dict[str, Any]) -> str:
    """Each headline that differs, among the chapters that both runs have."""
    lines = []
    for chapter in (name for name in after if name in before):
        old, new = ({x["name"]: x for x in run[chapter]["estimates"]} for run in (before, after))
        for name in (name for name in old | new if old.get(name) != new.get(name)):
            was, now = (run[name]["stated"] if name in run else "none" for run in (old, new))
            change = f"{now}, but for its later digits" if was == now else f"{was} -> {now}"
            lines.append(f"  {chapter}: {name}: {change}")
    return "\n".join(["Headlines that moved:", *lines]) if lines else "No headline moved."
