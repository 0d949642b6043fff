"""Put finished files into a folder: all or none, one run at a time, over nothing of the user's.

A receipt for each file tells ours from theirs. It has the `work` that the file is of, such as
"report", whether it may be `named` with the user's data, and its `sha256`: two during a change.
"""

import json
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, Literal

from filelock import FileLock, Timeout

from stickiness.errors import InputError, notice
from stickiness.files.output.scratch import scratch_folder
from stickiness.fingerprints import sha256

LOCK, RECEIPTS = ".stickiness.lock", ".stickiness.json"
STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]

type Privacy = Literal["named", "anonymised", "no data"]
type Receipts = dict[str, dict[str, Any]]  # by their files' paths in the folder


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

    @property
    def drafted(self) -> list[str]:
        return _names(self.draft, "**/*")

    def check(self, names: Iterable[str]) -> Receipts:
        """Refuse if writing these files would destroy one of the user's. Else give the receipts."""
        receipts = {
            name: receipt
            for name, receipt in read_json(self.out / RECEIPTS).get("files", {}).items()
            if (self.out / name).is_file() and _stays_within(Path(name))
        }
        inputs = {path.resolve() for path in self.inputs}
        for name in sorted({*names, *self._superseded(receipts)}):
            path = self.out / name
            _refuse_files(path.parents)
            if not path.exists():
                continue
            if path.resolve() in inputs:
                fault = "is an input, and this run would remove it"
            elif name not in receipts:
                fault = "is not a result of ours, and is in the way"
            elif sha256(path) not in receipts[name]["sha256"]:
                fault = "has been edited since we wrote it"
            else:
                continue
            raise InputError(f"{path} {fault}. Move it, or choose another --out.")
        return receipts

    def publish(self, files: Mapping[str, bytes | str] = {}) -> None:
        """Replace the last edition of this work by the draft, with any further `files`."""
        write_files(files, self.draft)
        receipt = {"work": self.work, "named": self.privacy == "named"}
        new: Receipts = {x: receipt | {"sha256": [sha256(self.draft / x)]} for x in self.drafted}
        old = self.check(new)  # a long run gives time to put something there
        superseded, either = self._superseded(old), old | new
        for name in superseded | (new.keys() & old.keys()):
            _refuse_if_open(self.out / name)
            was, now = old[name], either[name]
            digests = now["sha256"] + was["sha256"]
            either[name] = now | {"named": now["named"] or was["named"], "sha256": digests}
        with uninterrupted():
            self._record(either)  # true if we are killed
            for name in superseded - new.keys():
                (self.out / name).unlink()
            for name in new:
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                (self.draft / name).replace(self.out / name)
            self._record({name: old[name] for name in old.keys() - superseded} | new)
        if removed := sorted({old[name]["work"] for name in superseded} - {self.work}):
            notice(f"Removed the earlier {' and '.join(removed)} from {self.out}: not anonymised.")

    def _superseded(self, receipts: Receipts) -> set[str]:
        """This work's last edition and, in an anonymised run, whatever else has names."""
        named = {x for x in receipts if receipts[x]["named"] and self.privacy == "anonymised"}
        return named | {x for x in receipts if receipts[x]["work"] == self.work}

    def _record(self, receipts: Receipts) -> None:
        (self.scratch / RECEIPTS).write_text(json.dumps({"format": 1, "files": receipts}))
        (self.scratch / RECEIPTS).replace(self.out / RECEIPTS)


@contextmanager
def publishing(
    out: Path, work: str, privacy: Privacy, names: Iterable[str], inputs: Sequence[Path] = ()
) -> Iterator[Publisher]:
    """Hold `out` for one run. `names` are files that it will write, so that a clash shows at once.

    Different works, such as a report and a sweep, may share a folder.
    """
    _refuse_files([out, *out.parents])
    with ExitStack() as afterwards:
        if not out.exists():
            out.mkdir(parents=True, exist_ok=True)
            afterwards.callback(_try, out.rmdir)  # only if nothing was published
        try:
            afterwards.enter_context(FileLock(out / LOCK, timeout=0))
        except Timeout:
            raise InputError(f"Another run is writing to {out}. Wait, or change --out.") from None
        afterwards.callback(_try, (out / LOCK).unlink)  # on Windows, the lock does it
        scratch = afterwards.enter_context(scratch_folder(out))
        publisher = Publisher(out, work, privacy, inputs, scratch)
        publisher.check(names)
        publisher.draft.mkdir()
        yield publisher


@contextmanager
def uninterrupted() -> Iterator[None]:
    with ExitStack() as afterwards:
        for stop in STOPS if current_thread() is main_thread() else []:
            afterwards.callback(signal.signal, stop, signal.signal(stop, signal.SIG_IGN))
        yield


def read_json(path: Path) -> dict[str, Any]:
    """A record of ours, which is empty if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def read_files(folder: Path, *patterns: str) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for x in patterns for name in _names(folder, x)}


def write_files(files: Mapping[str, bytes | str], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def _names(folder: Path, pattern: str) -> list[str]:
    return sorted(x.relative_to(folder).as_posix() for x in folder.glob(pattern) if x.is_file())


def _stays_within(path: Path) -> bool:
    return not path.is_absolute() and ".." not in path.parts


def _refuse_files(folders: Iterable[Path]) -> None:
    for folder in filter(Path.is_file, folders):
        raise InputError(f"{folder} is a file, and not a folder. Choose another --out.")


def _refuse_if_open(path: Path) -> None:
    """Windows cannot replace a file that Acrobat or Excel has open, nor give it its own name."""
    try:
        path.replace(path)
    except PermissionError:
        raise InputError(f"{path} is open in another program. Close it, and run again.") from None


def _try(removal: Callable[[], None]) -> None:
    with suppress(OSError):
        removal()
