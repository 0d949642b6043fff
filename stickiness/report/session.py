"""What `show.setup()` does to a kernel."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache as once
from pathlib import Path
from typing import Any

from stickiness import cache
from stickiness.errors import NoEffect, Notice
from stickiness.files.output.scratch import scratch_folder
from stickiness.report.cell import check_cell

# In an anonymised build, this variable names the scratch folder that the chapters share.
ANONYMISED_BUILD = "STICKINESS_ANONYMISED_BUILD"
_UNTIL_EXIT = ExitStack()


def start(shell: Any, show_notice: Callable[[str], None]) -> None:
    if cache.session:  # it has been done
        return
    show_warning = warnings.showwarning
    show_new = once(lambda message, run: show_notice(message))  # for each run of a cell

    def check(lines: list[str]) -> list[str]:
        check_cell("".join(lines), shell.history_manager.input_hist_parsed)
        return lines

    def show_either(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, Notice):
            show_new(str(message), shell.execution_count)
        else:
            show_warning(message, category, *where, **more)

    cache.session = _cache_session(shell.user_ns)
    shell.input_transformers_post.append(check)
    warnings.showwarning = show_either
    warnings.simplefilter("always", Notice)
    warnings.simplefilter("ignore", NoEffect)


def _cache_session(namespace: dict[str, Any]) -> cache.Session:
    def wants_anonymity() -> bool:
        reading = namespace.get("reading")
        in_dict = isinstance(reading, dict) and reading.get("anonymise")
        return bool(in_dict or namespace.get("anonymise") is True)

    @once
    def own_scratch() -> Path:
        return _UNTIL_EXIT.enter_context(scratch_folder())

    if shared := os.environ.get(ANONYMISED_BUILD):
        return cache.Session(lambda: Path(shared), is_published=True, is_anonymised=True)
    return cache.Session(own_scratch, wants_anonymity)
