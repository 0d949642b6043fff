"""Put finished files into a folder: all or none, one run at a time, over nothing of the user's."""

import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import current_thread, main_thread
from typing import Literal

from filelock import FileLock, Timeout

from stickiness.errors import InputError, notice
from stickiness.files.output.receipts import Receipt, read_receipts, write_receipts
from stickiness.files.output.scratch import scratch_folder
from stickiness.fingerprints import sha256

LOCK = ".stickiness.lock"
STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]

type Privacy = Literal["named", "anonymised", "no data"]


@dataclass(frozen=True)
class Publisher:
    """Write into `draft`, then call `publish`."""

    out: Path
    work: str
    privacy: Privacy
    inputs: Sequence[Path]
    scratch: Path  # on the same disk as `out`

    @property
    def draft(self) -> Path:
        return self.scratch / "draft"

    def check(self, names: Iterable[str]) -> dict[str, Receipt]:
        """Refuse if writing these files would destroy one of the user's. Else give the receipts."""
        receipts = read_receipts(self.out)
        inputs = {path.resolve() for path in self.inputs}
        for name in sorted({*names, *self._superseded(receipts)}):
            path = self.out / name
            if blocked := [folder for folder in path.parents if folder.is_file()]:
                raise InputError(f"{blocked[0]} is a file, and not a folder. Choose another --out.")
            if not path.exists():
                continue
            if path.resolve() in inputs:
                fault = "is an input, and this run would remove it"
            elif name not in receipts:
                fault = "is not a result of ours, and is in the way"
            elif not receipts[name].vouches_for(path):
                fault = "has been edited since we wrote it"
            else:
                continue
            raise InputError(f"{path} {fault}. Move it, or choose another --out.")
        return receipts

    def publish(self) -> None:
        """Replace the last edition of this work by the draft."""
        named = self.privacy == "named"
        new = {
            path.relative_to(self.draft).as_posix(): Receipt(self.work, named, [sha256(path)])
            for path in self.draft.rglob("*")
            if path.is_file()
        }
        old = self.check(new)  # a long run gives time to put something there
        superseded = self._superseded(old)
        for name in superseded | (new.keys() & old.keys()):
            _refuse_if_open(self.out / name)
        either = {
            name: Receipt(self.work, named or old[name].named, new[name].sha256 + old[name].sha256)
            for name in new.keys() & old.keys()
        }
        others = {name: receipt for name, receipt in old.items() if name not in superseded}
        with _uninterrupted():
            write_receipts(old | new | either, self.out, self.scratch)  # true if we are killed
            for name in superseded - new.keys():
                (self.out / name).unlink()
            for name in new:
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                (self.draft / name).replace(self.out / name)
            write_receipts(others | new, self.out, self.scratch)
        if removed := sorted({old[name].work for name in superseded} - {self.work}):
            notice(f"Removed the earlier {' and '.join(removed)} from {self.out}: not anonymised.")

    def _superseded(self, receipts: dict[str, Receipt]) -> set[str]:
        """This work's last edition and, in an anonymised run, whatever else has names."""
        return {
            name
            for name, receipt in receipts.items()
            if receipt.work == self.work or (receipt.named and self.privacy == "anonymised")
        }


@contextmanager
def publishing(
    out: Path, work: str, privacy: Privacy, names: Iterable[str], inputs: Sequence[Path] = ()
) -> Iterator[Publisher]:
    """Hold `out` for one run. `names` are files that it will write, so that a clash shows at once.

    Different works, such as a report and a sweep, may share a folder.
    """
    with _locked(out), scratch_folder(out) as scratch:
        publisher = Publisher(out, work, privacy, inputs, scratch)
        publisher.check(names)
        publisher.draft.mkdir()
        yield publisher


def _refuse_if_open(path: Path) -> None:
    """Windows cannot replace a file that Acrobat or Excel has open, nor give it its own name."""
    try:
        path.replace(path)
    except PermissionError:
        raise InputError(f"{path} is open in another program. Close it, and run again.") from None


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    if files := [path for path in (out, *out.parents) if path.is_file()]:
        raise InputError(f"{files[0]} is a file. Give a folder as --out.")
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait, or change --out.") from None
    try:
        with lock:
            try:
                yield
            finally:
                with suppress(OSError):  # Windows refuses, and there the lock removes its own file
                    (out / LOCK).unlink()
    finally:
        if is_new:
            with suppress(OSError):
                out.rmdir()  # only if nothing was published


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stops = STOPS if current_thread() is main_thread() else []
    handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
