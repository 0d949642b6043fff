"""Which files in a folder we wrote, and what each held when we did."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stickiness.fingerprints import sha256

RECEIPTS = ".stickiness.json"
OLD_RECEIPTS = ".stickiness-tables.json"  # of `analyze`, in release 0.1
# Release 0.1 kept no record of its student notebooks. These begin their digests.
OLD_HANDOUTS = tuple(
    """a87923a1e585 1351c190a867 d18b68c066fb e088806d0f03 31d6a5d27f0e 3ed4198c3f8d d7d9087f31c7
    8eeb5cdd16fe 31e9efae123f 9045ba77ca05 1988b6d20430 9dc548a91dfe b573e7f8b279 8de2253cd209
    """.split()  # noqa: SIM905
)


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
    if files := read_json(out / RECEIPTS).get("files"):
        receipts = {name: Receipt(**fields) for name, fields in files.items()}
    else:
        receipts = _of_first_release(out)
    return {name: receipt for name, receipt in receipts.items() if _is_within(out, name)}


def write_receipts(receipts: dict[str, Receipt], out: Path, scratch: Path) -> None:
    files = {name: vars(receipt) for name, receipt in sorted(receipts.items())}
    (scratch / RECEIPTS).write_text(json.dumps({"format": 1, "files": files}))
    (scratch / RECEIPTS).replace(out / RECEIPTS)
    (out / OLD_RECEIPTS).unlink(missing_ok=True)


def _of_first_release(out: Path) -> dict[str, Receipt]:
    """What release 0.1 wrote here. Each of its commands kept a record of its own kind."""
    receipts = {
        name: Receipt(f"{Path(name).suffix[1:]} tables", True, digests)
        for name, digests in read_json(out / OLD_RECEIPTS).items()
    }
    for path in out.glob("[01][0-9]_*.ipynb"):
        if (digest := sha256(path)).startswith(OLD_HANDOUTS):
            receipts[path.name] = Receipt("student edition", False, [digest])
    for work, path in ("report", out / "run.json"), ("sweep", out / "sweep.json"):
        if not {"files", "parameters", "versions"} <= (record := read_json(path)).keys():
            continue
        # The record has no digests, but was written last. A second allows for a copied folder.
        finished, named = path.stat().st_mtime + 1, not record["parameters"].get("anonymise")
        for name in record["files"]:
            unedited = _is_within(out, name) and (out / name).stat().st_mtime <= finished
            receipts[name] = Receipt(work, named, [sha256(out / name)] if unedited else [])
    return receipts


def _is_within(out: Path, name: str) -> bool:
    return (out / name).is_file() and not Path(name).is_absolute() and ".." not in Path(name).parts
