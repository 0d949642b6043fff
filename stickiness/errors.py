"""The errors that users can act on. The command line prints them without a traceback."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

from stickiness.book import PACKAGE


class InputError(ValueError):
    """A file, table or parameter is wrong. The message gives the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: in a notebook too, the mistake is one line."""
        return [f"{type(self).__name__}: {self}"]


class NotEnoughData(InputError):
    """Valid data lack what one step needs. A chapter says so and goes on."""


class BuildError(RuntimeError):
    """A chapter or its rendering failed. The message names the chapter and the cause."""


class Notice(UserWarning):
    """Something about valid input that changes how a result should be read."""


class NoEffect(Notice):
    """A call ignores an option. Chapters give one set of options to every method, so hide this."""


def notice(message: str, kind: type[Notice] = Notice) -> None:
    """Warn, as from the user's own call."""
    warnings.warn(message, kind, skip_file_prefixes=(str(PACKAGE),))


def need_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse with the remedy, unless the `modules` of one of this package's extras are there."""
    if not all(map(find_spec, modules)):
        raise InputError(f'{purpose} needs an extra: pip install "stickiness[{extra}]".')


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name: it offers the nearest match, or else all the names."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names)}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")
