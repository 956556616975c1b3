"""A container's limits on cores and memory, from control groups laid out as Linux shows them."""

import os
from types import SimpleNamespace

import pytest

from brier_report.base import database, machine
from brier_report.pipeline.job import default_jobs

pytestmark = pytest.mark.quick

GIB = 2**30
VERSION_1 = "4:memory:/docker/a\n3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/\n"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """On a host with 64 cores and 256 GiB free."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=256 * GIB))
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)

    def lay_out(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}".rstrip() + "\n")

    return lay_out


LAYOUTS = {
    "no groups": ({}, (64, None, 256 * GIB)),
    "version 2, unlimited": (
        {"membership": "0::/", "cpu.max": "max 100000", "memory.max": "max"},
        (64, None, 256 * GIB),
    ),
    "version 2, where cached files count as free": (
        {
            "membership": "0::/",
            "cpu.max": "150000 100000",
            "memory.max": 8 * GIB,
            "memory.current": 7 * GIB,
            "memory.stat": f"anon {GIB}\nactive_file {2 * GIB}\ninactive_file {4 * GIB}",
        },
        (2, 8 * GIB, 7 * GIB),
    ),
    "version 2, tighter above": (
        {
            "membership": "0::/pod/job",
            "pod/job/cpu.max": "800000 100000",
            "pod/cpu.max": "10000 100000",
            "pod/job/memory.max": 4 * GIB,
            "pod/memory.max": 6 * GIB,
            "pod/memory.current": 5 * GIB,
        },
        (1, 4 * GIB, GIB),
    ),
    "more than the host has": (
        {"membership": "0::/", "cpu.max": "9900000 100000", "memory.max": 512 * GIB},
        (64, 512 * GIB, 256 * GIB),
    ),
    "version 1, seen from inside": (
        {
            "membership": VERSION_1,
            "cpu/cpu.cfs_quota_us": 300000,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": 4 * GIB,
            "memory/memory.usage_in_bytes": 3 * GIB,
            "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GIB}",
        },
        (3, 4 * GIB, 2 * GIB),
    ),
    "version 1, unlimited": (
        {
            "membership": VERSION_1,
            "cpu/docker/a/cpu.cfs_quota_us": -1,
            "cpu/docker/a/cpu.cfs_period_us": 100000,
            "memory/docker/a/memory.limit_in_bytes": 2**63 - 4096,
        },
        (64, None, 256 * GIB),
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_tightest_limit_holds(container, name):
    files, expected = LAYOUTS[name]
    container(files)
    assert (machine.cores(), machine.memory_limit(), machine.free_memory()) == expected


@pytest.mark.parametrize(
    ("limits", "jobs"), [({}, 16), ({"cpu.max": "300000 100000"}, 3), ({"memory.max": 1_200_000_000}, 2)]
)
def test_jobs_fit_the_container(container, limits, jobs):
    container({"membership": "0::/", **limits})
    assert default_jobs([1000] * 40) == jobs


def test_the_database_fits_the_container(container, tmp_path):
    container({"membership": "0::/", "cpu.max": "300000 100000", "memory.max": 2 * GIB})
    settings = "SELECT current_setting('threads'), current_setting('memory_limit')"
    with database.connect(tmp_path / "spill") as connection:
        assert database.rows(connection, settings) == [(3, "1.0 GiB")]
        database.allow_memory_for(connection, 100_000_000)
        assert database.rows(connection, settings) == [(3, "1.0 GiB")]
