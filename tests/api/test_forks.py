"""A forked worker can do whatever its parent could, and leaves the parent's things alone."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
from support.studies import write_study

from brier_report.base import forks

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

OPENING = """
import multiprocessing, os, sys, tempfile
import brier_report

def in_child(work):
    '''The child ends as a script does, with its exit handlers and finalisers.'''
    if not (pid := os.fork()):
        work()
        sys.exit(0)
    assert os.waitpid(pid, 0)[1] == 0

def evaluated():
    return brier_report.evaluate(probability=[0.1, 0.8, 0.6, 0.3], outcome=[0, 1, 1, 0])

def everything(out):
    run = brier_report.run("study.yaml", out)
    assert run.exit_status == 0, run.cohorts[0].notices
    archive = run.cohorts[0].path
    assert all(found.ok for found in brier_report.verify(archive, rerun=True))
    for report in (evaluated(), brier_report.open_report(archive), brier_report.open_report("study.yaml")):
        assert report.model.brier_exact == "3/40"
        assert len(report.records) == 4
    return run.cohorts[0].digest
"""


@pytest.fixture
def script(tmp_path):
    def run(code):
        write_study(tmp_path)
        (tmp_path / "temp").mkdir()
        process = subprocess.Popen(
            [sys.executable, "-c", OPENING + code],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            errors = process.communicate(timeout=120)[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == 0, errors

    return run


def test_a_pools_worker_makes_the_same_archive_as_its_parent(script):
    script("""
digest = everything("parent")
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(everything, ["child"]) == digest
""")


def test_a_child_that_exits_leaves_the_parents_folders_and_reports_alone(script):
    script("""
from brier_report.base import scratch
everything("parent")
report = evaluated()
before = set(os.listdir(tempfile.gettempdir()))
assert before
in_child(lambda: everything("child"))
with scratch.held(scratch.new_folder()) as folder:
    in_child(evaluated)
    assert folder.exists()
assert set(os.listdir(tempfile.gettempdir())) == before
assert len(report.records) == 4
""")


def test_an_inherited_report_gives_its_figures_and_says_where_its_records_are(script):
    script("""
report = evaluated()

def use():
    global report
    assert list(report.scored.probability) == [0.1, 0.8, 0.6, 0.3]
    assert "0.075" in report.section("summary").bundle["text/html"]
    try:
        report.records
    except brier_report.InputError as error:
        assert "forked" in str(error)
    else:
        sys.exit("the parent's database was used")
    del report

in_child(use)
""")


def test_a_fork_while_a_database_is_starting_does_not_block_the_child(script):
    script("""
from brier_report.base import database
database._starting.acquire()
in_child(lambda: database.value(database.reader(), "SELECT 1"))
""")


def test_only_a_child_counts_its_parents_libraries_as_inherited(script):
    script("""
from brier_report.base import forks

def look():
    import colorsys
    assert forks.is_inherited("tempfile") and not forks.is_inherited("colorsys")

assert not forks.is_inherited("tempfile")
in_child(look)
""")


def test_a_fresh_process_returns_its_answer_or_its_error():
    assert forks.in_fresh_process(partial(divmod, 7, 2)) == (3, 1)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        forks.in_fresh_process(partial(divmod, 7, 0))
