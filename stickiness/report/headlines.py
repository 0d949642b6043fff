"""A run's headline results, as the terminal shows them."""

from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any

type Chapters = Mapping[str, Mapping[str, Any]]  # the chapters' entries in run.json


def entry(headline: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """What run.json holds of a chapter's headline: each number, its interval and its wording."""
    return {
        "headline": {each["name"]: each["numbers"][0] for each in headline},
        "intervals": {each["name"]: each["numbers"][1:] for each in headline},
        "stated": {each["name"]: each["stated"] for each in headline},
    }


def listed(chapters: Chapters) -> Iterator[str]:
    yield "Headlines:"
    for chapter, found in chapters.items():
        stale = " (out of date)" if found["out_of_date"] else ""
        yield from (f"  {chapter}: {name}: {x}{stale}" for name, x in found["stated"].items())


def moved(before: Chapters, after: Chapters) -> list[str]:
    """A line for each headline that differs, among the chapters that both runs have."""
    lines = []
    for chapter in (name for name in after if name in before):
        old, new = before[chapter], after[chapter]
        for name in old["headline"] | new["headline"]:
            if not all(map(_same, _numbers(old, name), _numbers(new, name))):
                was, now = (each["stated"].get(name, "none") for each in (old, new))
                change = f"{now}, but for its later digits" if was == now else f"{was} -> {now}"
                lines.append(f"  {chapter}: {name}: {change}")
    return ["Headlines that moved:", *lines] if lines else ["No headline moved."]


def _numbers(chapter: Mapping[str, Any], name: str) -> list[float | None]:
    return [chapter["headline"].get(name), *chapter["intervals"].get(name, [None, None])]


def _same(a: float | None, b: float | None) -> bool:
    return a is b if a is None or b is None else isclose(a, b)
