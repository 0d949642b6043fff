"""A real cluster on loopback: a scheduler here, and two worker processes."""

import subprocess
import sys

import pytest

from stickiness import InputError
from tests.archive.command import analyze_files

distributed = pytest.importorskip("distributed")
from distributed.diagnostics.plugin import SchedulerPlugin  # noqa: E402


class KillOne(SchedulerPlugin):
    """Kill the worker that finishes the first batch, while it has more to do."""

    def __init__(self, processes):
        self.processes, self.killed, self.survivors_batches = processes, None, 0

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if finish != "memory" or "analyze_batch" not in key:
            return
        if self.killed is None:
            self.killed = self.processes[self.scheduler.workers[worker].name]
            self.killed.kill()
        else:
            self.survivors_batches += 1


@pytest.fixture
def cluster():
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **settings) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        processes = {name: subprocess.Popen([*command, "--name", name]) for name in "ab"}
        try:
            with distributed.Client(local, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield local, processes
        finally:
            for process in processes.values():
                process.kill()
                process.wait()


def test_results_equal_the_local_ones_after_losing_a_worker(
    cluster, archive, small_batches, tmp_path
):
    local, processes = cluster
    plugin = KillOne(processes)
    plugin.scheduler = local.scheduler
    local.scheduler.add_plugin(plugin)
    here = analyze_files(archive, tmp_path / "here")
    there = analyze_files(archive, tmp_path / "there", scheduler=local.scheduler_address)
    assert plugin.killed.wait(5) != 0 and plugin.survivors_batches > 3
    assert there.ledger.equals(here.ledger)
    for name, path in here.files.items():
        assert there.files[name].read_bytes() == path.read_bytes()


def test_a_cluster_with_no_workers(archive, tmp_path, monkeypatch):
    monkeypatch.setattr("stickiness.files.archive.workers.PATIENCE", 1)
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **settings) as local:
        address = local.scheduler_address
        with pytest.raises(RuntimeError, match="No worker is running"):
            analyze_files(archive, tmp_path, scheduler=address)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        analyze_files(archive, tmp_path, scheduler=address)
