"""The command as a process: killed, hung up on, short of disk, and with nowhere to cache."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from stickiness import cli
from stickiness.errors import notice
from stickiness.files.output.scratch import LOCKED, scratch_folder
from stickiness.threads import kernel

# `analyze`, held up with rows both under --out and among the temporary files.
STALLED = """
import time
from stickiness.cli import console
from stickiness.files import sql
from stickiness.files.archive import batches
def stall(sources, settings, scratch, run):
    with sql.workspace() as (_, temporary):
        for folder in scratch, temporary:
            (folder / "rows").write_text("Aldi")
        print("stalled", flush=True)
        time.sleep(100)

batches._read = stall
console()
"""


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL], ids=lambda stop: stop.name)
def test_no_rows_outlive_the_process(stop, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", STALLED, "analyze", "orange-juice", "--out", tmp_path / "out"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"stalled\n"
        assert len(list(tmp_path.rglob("rows"))) == 2
        os.killpg(process.pid, stop)
    deadline = time.monotonic() + 10
    while list(tmp_path.rglob(".stickiness-*")) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(tmp_path.rglob(".stickiness-*")) == []


def test_a_later_run_clears_what_a_power_cut_left_but_not_a_live_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (abandoned := tmp_path / ".stickiness-abandoned").mkdir()
    (abandoned / LOCKED).write_text(abandoned.name)
    with scratch_folder() as first, scratch_folder() as second:
        assert set(tmp_path.iterdir()) == {first, second}


def test_a_full_disk_is_one_line(tmp_path):
    rows = (f"{n % 999},{n // 999 + 1},{1 + n % 7919 / 100}" for n in range(50_000))
    (tmp_path / "data.csv").write_text("\n".join(["product,week,price", *rows]))
    run = subprocess.run(
        [sys.executable, "-B", "-m", "stickiness", "analyze", tmp_path / "data.csv"]
        + ["--out", tmp_path / "out"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    [line] = run.stderr.decode().splitlines()
    assert run.returncode == 1 and "File too large" in line
    assert not (tmp_path / "out").exists()


def test_a_crash_in_pythons_teardown_cannot_fail_finished_work():
    script = """
import os
from stickiness.cli import console

class Late:
    def __del__(self, abort=os.abort):
        abort()

late = Late()
console()
"""
    run = subprocess.run([sys.executable, "-c", script, "parameters"], capture_output=True)
    assert run.returncode == 0 and b"`seed`" in run.stdout


def test_a_kernel_runs_with_nowhere_to_cache_it(monkeypatch):
    def read_only(locator):
        raise PermissionError

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", read_only)
    assert kernel(lambda x: x + 1)(1) == 2


def test_a_notice_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr("stickiness.report.parameters.reference", lambda: notice("Mind the gap."))
    assert cli.main(["parameters"]) == 0
    assert capsys.readouterr().err == "stickiness: Note: Mind the gap.\n"
