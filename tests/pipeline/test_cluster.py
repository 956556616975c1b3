"""Cohorts on a real Dask cluster, on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest
from support.reports import contents, orders

import brier_report

pytestmark = pytest.mark.whole_run

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and two workers whose folders are their own."""
    processes = []

    def launch(role, *arguments):
        home = tmp_path / f"{role}-{len(processes)}"
        home.mkdir()
        line = [
            sys.executable,
            "-m",
            "dask",
            role,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            *arguments,
        ]
        processes.append(subprocess.Popen(line, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        announcement, deadline = tmp_path / "scheduler.json", time.monotonic() + 120
        launch("scheduler", "--port", "0", "--scheduler-file", announcement)
        while not (announcement.exists() and announcement.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(announcement.read_text())["address"]
        for _ in range(2):
            launch("worker", address, "--nthreads", "1", "--no-nanny")
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_archives_equal_a_local_runs_though_a_worker_is_lost(tmp_path, study, cluster):
    from distributed import Client

    address, workers = cluster
    params = study(orders(), cohorts={"by": ["shop", "kind"]}, forecasts={"issued_at": "at"})
    lost = []
    with Client(address, set_as_default=False) as observer:
        observer.wait_for_workers(2, timeout=120)
        victim = next(name for name, pid in observer.run(__import__("os").getpid).items() if pid == workers[0].pid)

        def kill_a_busy_worker(done, total, notice):
            if done and not lost and (tasks := observer.processing()[victim]):
                workers[0].kill()
                lost.extend(tasks)

        remote = brier_report.run(params, tmp_path / "remote", scheduler=address, progress=kill_a_busy_worker)
    assert lost
    assert [cohort.state for cohort in remote.cohorts] == ["written"] * 7
    assert contents(remote.folder) == contents(brier_report.run(params, tmp_path / "local").folder)


def test_no_scheduler_is_a_clear_refusal(tmp_path, study, monkeypatch):
    monkeypatch.setattr("brier_report.pipeline.cluster._CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(brier_report.InputError, match="No Dask scheduler answers"):
            brier_report.run(study(), tmp_path, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
