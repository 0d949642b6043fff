"""Run tasks in order and show their progress: here, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stickiness.errors import BuildError, InputError, need_extra

PATIENCE = 20  # seconds to wait for a scheduler, or for a first worker

Run = Callable[[str, Callable[[Any], Any], Sequence[Any]], Iterable[Any]]  # title, task, arguments


@contextmanager
def workers(scheduler: str | None, shared: Sequence[Path]) -> Iterator[Run]:
    """A way to map a task over arguments. Every worker must see the `shared` paths."""
    if scheduler is None:
        yield lambda title, task, arguments: map(task, _progress(title, arguments))
        return
    need_extra("dask", "A scheduler", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None

    def need_a_worker() -> None:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise BuildError(f"No worker is running. Start `dask worker {scheduler}`.") from None

    def run(title: str, task: Callable[[Any], Any], arguments: Sequence[Any]) -> Iterator[Any]:
        futures = [client.submit(task, argument, pure=False) for argument in arguments]
        for future in _progress(title, futures):
            # Dask reruns a lost worker's tasks, and would wait for ever if none is left.
            while not future.done():
                need_a_worker()
                with suppress(TimeoutError):
                    future.result(timeout=5)
            result = future.result()
            future.release()
            yield result

    with client:
        need_a_worker()
        for worker, missing in client.run(_missing, shared, on_error="ignore").items():
            if missing:
                raise InputError(f"Worker {worker} cannot see {missing}. Use a shared disk.")
        try:
            yield run
        except KilledWorker:
            raise BuildError("One task killed several workers. Set a lower memory.") from None


def _missing(paths: Sequence[Path]) -> Path | None:
    return next((path for path in paths if not path.exists()), None)


def _progress(title: str, steps: Sequence[Any]) -> Iterable[Any]:
    return tqdm(steps, title, delay=1, leave=False, unit="part")
