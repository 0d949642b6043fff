"""Which files in a folder we wrote, and what each held when we did."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stickiness.fingerprints import sha256

RECEIPTS = ".stickiness.json"


@dataclass(frozen=True)
class Receipt:
    work: str  # such as "report" or "csv tables"
    named: bool  # whether the file may hold names from the user's data
    sha256: list[str]  # two while the file is being replaced

    def vouches_for(self, path: Path) -> bool:
        return path.is_file() and sha256(path) in self.sha256


def read_json(path: Path) -> dict[str, Any]:
    """A record of ours, which is empty if it is missing or damaged."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def read_receipts(out: Path) -> dict[str, Receipt]:
    """The receipt of each file that is still in `out`, by its path from there."""
    files = read_json(out / RECEIPTS).get("files", {})
    return {name: Receipt(**fields) for name, fields in files.items() if _is_within(out, name)}


def write_receipts(receipts: dict[str, Receipt], out: Path, scratch: Path) -> None:
    files = {name: vars(receipt) for name, receipt in sorted(receipts.items())}
    (scratch / RECEIPTS).write_text(json.dumps({"format": 1, "files": files}))
    (scratch / RECEIPTS).replace(out / RECEIPTS)


def _is_within(out: Path, name: str) -> bool:
    return (out / name).is_file() and not Path(name).is_absolute() and ".." not in Path(name).parts
