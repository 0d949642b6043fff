"""The command line beside the last release's: `python benchmarks/report.py [ROUNDS]`.

In each round the release makes a full build, and so do we, from an empty cache of results. Our
report then has `rises` changed, with and without rendering. Both have compiled their kernels in a
quick build beforehand. The last release comes from this repository's history, and needs
pyhdfe and seaborn, which `make benchmarks` installs.

`--more` also times a quick build and one chapter, and compares the tables of a build on one thread,
in a path with spaces and accents.
"""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from _table import Table, seconds

ROOT, LAST_RELEASE = Path(__file__).parents[1], "6ee105f"


def run(*arguments, repeats=1, **environment):
    command, env = [sys.executable, *map(str, arguments)], os.environ | environment
    return seconds(lambda: subprocess.run(command, env=env, check=True, stdout=sys.stderr), repeats)


def report(code, out, *options, **environment):
    """Seconds for the package in the folder `code`. Each `out` has a cache of its own."""
    own = {"PYTHONPATH": str(code), "PYTHONSAFEPATH": "1", "STICKINESS_CACHE": f"{out}.cache"}
    return run("-m", "stickiness", "report", "--out", out, *options, **own, **environment)


def last_release(folder):
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "-o", archive, LAST_RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "release", filter="data")
    return folder / "release"


def one_round(release, out):
    return {
        "release": report(release, f"{out}.release"),
        "full": report(ROOT, out),
        "unchanged": report(ROOT, out),
        "changed": report(ROOT, out, "-p", "rises=0.1,0.2,0.4"),
        "unrendered": report(ROOT, out, "-p", "rises=0.15,0.25,0.35", "--no-render"),
    }


def tables_that_differ(folder):
    """Between a build on all threads and one on a single thread."""
    outs = folder / "all", folder / "un été là"
    report(ROOT, outs[0], "--no-render")
    report(ROOT, outs[1], "--no-render", NUMBA_NUM_THREADS="1")
    ours, theirs = ({file.name: file.read_bytes() for file in x.glob("tables/*")} for x in outs)
    return sum(ours.get(name) != theirs.get(name) for name in ours | theirs), len(ours)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("rounds", nargs="?", type=int, default=3)
    parser.add_argument("--more", action="store_true")
    args, table = parser.parse_args(), Table("Command (s)", "Against", "Ours", "Ratio")

    def compare(name, against, ours, most=None):
        table.add(name, against, ours, ours / against, most=most)

    pandas = run("-c", "import pandas", repeats=3)
    helped = run("-m", "stickiness", "--help", repeats=3)
    compare("`--help`, against importing pandas", pandas, helped, 0.5)
    with TemporaryDirectory() as name:
        folder = Path(name)
        release = last_release(folder)
        report(release, folder / "compiling release", "--quick")
        report(ROOT, folder / "compiling", "--quick", "--no-render")
        rounds = [one_round(release, folder / str(number)) for number in range(args.rounds)]
        took = {step: mean(each[step] for each in rounds) for step in rounds[0]}
        full = took["full"]
        compare("`report`, against the last release's", took["release"], full, 0.8)
        compare("`report`, unchanged, against a full build", full, took["unchanged"], 0.1)
        compare("A change of `rises`, against a full build", full, took["changed"], 0.15)
        compare("The same with `--no-render`", full, took["unrendered"], 0.07)
        if args.more:
            quick = report(ROOT, folder / "quick", "--quick")
            compare("`report --quick`, against a full build", full, quick, 0.333)
            one = report(ROOT, folder / "quick", "--quick", "--chapter=costs", "-pmax_lag=3")
            compare("`report --chapter costs -p max_lag=3`, against `--quick`", quick, one, 0.25)
            differ, total = tables_that_differ(folder)
            table.add(f"Tables that differ on one thread, of {total}", None, None, differ, most=0)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
