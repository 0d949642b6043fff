"""The command line: start-up, a full build, an unchanged rerun, a quick build and one change.

It also builds again on one thread, in a path with spaces and accents, and compares the tables.
The last release comes from this repository's history.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory, mkdtemp

from _table import Table, seconds

ROOT, LAST_RELEASE = Path(__file__).parents[1], "d276aa8"


def run(*arguments, repeats=1, **environment):
    command, env = [sys.executable, *map(str, arguments)], os.environ | environment
    return seconds(lambda: subprocess.run(command, env=env, check=True, stdout=sys.stderr), repeats)


def report(out, *options, **environment):
    return run("-m", "stickiness", "report", "--out", out, *options, **environment)


def beside_release(folder, cache):
    """The mean seconds of the last release's full build and of ours, which take turns."""
    old, archive = Path(folder, "release"), Path(folder, "release.tar")
    subprocess.run(["git", "archive", "-o", archive, LAST_RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, old, filter="data")
    theirs, ours = (cache | {"PYTHONPATH": str(x), "PYTHONSAFEPATH": "1"} for x in (old, ROOT))
    report(Path(folder, "compiling"), "--quick", **theirs)
    times = [[report(mkdtemp(dir=folder), **x) for x in (theirs, ours)] for _ in range(3)]
    return map(mean, zip(*times, strict=True))


def main():
    table = Table("Command (s)", "Against", "Ours", "Ratio")
    pandas = run("-c", "import pandas", repeats=5)
    helped = run("-m", "stickiness", "--help", repeats=5)
    table.add("`--help`, against importing pandas", pandas, helped, helped / pandas, most=0.5)
    with TemporaryDirectory() as folder:
        first, quick, full, other = (Path(folder, x) for x in ("a", "b", "c", "un été là"))
        cache = {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
        cold, warm = report(first, "--quick", **cache), report(quick, "--quick", **cache)
        whole, again = report(full, **cache), report(full, **cache)
        before, now = beside_release(folder, cache)
        table.add("`report`, against release 0.1.0's", before, now, now / before, most=1)
        table.add(
            "`report`, unchanged, against a full build", whole, again, again / whole, most=0.1
        )
        table.add("`report --quick`, against a full build", whole, warm, warm / whole, most=0.333)
        table.add(
            "The first `--quick`, which compiles, against a later one", warm, cold, cold / warm
        )
        records = [json.loads((x / "run.json").read_bytes())["chapters"] for x in (full, quick)]
        one = report(quick, "--quick", "--chapter", "costs", "-p", "max_lag=3", **cache)
        table.add(
            "`report --chapter costs -p max_lag=3`, against `--quick`",
            warm,
            one,
            one / warm,
            most=0.25,
        )
        alone = report(other, NUMBA_NUM_THREADS="1", **cache)
        table.add("`report` on one thread, against all", whole, alone, alone / whole)
        ours, theirs = ({f.name: f.read_bytes() for f in x.glob("tables/*")} for x in (full, other))
        differ = sum(ours.get(name) != theirs.get(name) for name in ours | theirs)
        table.add(
            f"Tables that differ between those two, of {len(ours)}", None, None, differ, most=0
        )
    chapters = Table("Chapter (s)", "Full", "Quick")
    for name in records[0]:
        chapters.add(f"`{name}`", *(record[name]["seconds"] for record in records))
    return table.show() | chapters.show()


if __name__ == "__main__":
    sys.exit(main())
