"""Quarto's settings, as a `_quarto.yml` gives them."""

from pathlib import Path
from typing import Any

import yaml

from stickiness.errors import InputError

SETTINGS = "_quarto.yml"
TITLE_PAGE = ["title", "subtitle", "author", "date"]  # Quarto reads a book's under `book` only


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return settings if isinstance(settings, dict) else {}


def merged(ours: Any, theirs: Any) -> Any:
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return theirs
    return ours | {key: merged(ours.get(key), value) for key, value in theirs.items()}


def tidied(settings: dict[str, Any]) -> dict[str, Any]:
    """A user's settings in the one form that ours have. Typst makes the PDF."""
    given = settings.get("format") or {}
    if not isinstance(given, dict):
        given = dict.fromkeys(map(str, given if isinstance(given, list) else [given]))
    formats = {}
    for name, options in given.items():
        if name not in ("html", "pdf", "typst", "docx"):
            raise InputError(f"{SETTINGS} asks for {name}, but the formats are html, pdf and docx.")
        formats[name.replace("pdf", "typst")] = options if isinstance(options, dict) else {}
    title_page = {key: settings[key] for key in TITLE_PAGE if key in settings}
    rest = {key: value for key, value in settings.items() if key not in TITLE_PAGE}
    return rest | {"book": title_page | settings["book"], "format": formats}
