"""Each fault ends with a clear message, earlier archives intact, no kernel left, and a next run that works."""

import errno
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest
from support.processes import is_gone, wait_until
from support.reports import SHOPS, contents, orders, table, template_with
from support.studies import FOUR_RECORDS, ROOT, command

import brier_report


@pytest.fixture
def earlier(tmp_path, study):
    """A parameter file with a run on the shelf, which must be as it was once the test is over."""
    params = study()
    archive = brier_report.run(params, tmp_path / "out").cohorts[0].path
    before = contents(archive)
    yield params
    assert contents(archive) == before
    assert not kernels_of(psutil.Process())
    assert brier_report.run(params, tmp_path / "out").exit_status == 0


def kernels_of(process):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if "boot.py" in " ".join(child.cmdline()) else []
    return found


def start(*arguments):
    line = [sys.executable, "-m", "brier_report", "run", *map(str, arguments)]
    default_signals = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    return psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=default_signals)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("import sys; sys.exit(0)", "stopped the notebook"),
        ("import os; os.kill(os.getpid(), 9)", "the kernel died"),
        ("import time; time.sleep(600)", "more than 8 s"),
        ("open('records.parquet', 'ab').write(b' ')", "the notebook changed records.parquet"),
    ],
)
def test_a_cell_that_goes_wrong_fails_its_cohort_and_keeps_the_notebook(earlier, tmp_path, cell, cause):
    done = command(
        "run", earlier, "--out", tmp_path / "out", "--template", template_with(tmp_path, cell), "--timeout", 8
    )
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
    kept = nbformat.read(tmp_path / "out" / "study" / "failed" / "all.1" / "report.ipynb", 4)
    assert cell in [each.source for each in kept.cells]


def test_a_skipped_cell_fails_its_cohort(tmp_path, study):
    skipped = nbformat.v4.new_code_cell("checks = 1", execution_count=3, metadata={"tags": ["skip-execution"]})
    (cohort,) = brier_report.run(study(), tmp_path, template=template_with(tmp_path, skipped)).cohorts
    assert "did not run" in cohort.notices[0]
    assert not (tmp_path / "study" / "all").exists()


def test_one_cohorts_failure_does_not_stop_the_others(tmp_path, study):
    template = template_with(tmp_path, "assert report.results.cohort.get('shop') != 'east'")
    run = brier_report.run(study(SHOPS, cohorts={"by": "shop"}), tmp_path, template=template, jobs=1)
    assert run.exit_status == 1
    assert [row["state"] for row in table(run.folder / "summary.csv")] == ["reported", "failed", "reported"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_takes_its_kernel_with_it(earlier, tmp_path, number):
    if number == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("only Linux can end a kernel that holds the GIL")
    holds_the_gil = f"open({str(tmp_path / 'busy')!r}, 'w').close(); 9 ** 9 ** 9"
    run = start(earlier, "--out", tmp_path / "out", "--template", template_with(tmp_path, holds_the_gil))
    wait_until((tmp_path / "busy").exists)
    (kernel,) = kernels_of(run)
    run.send_signal(number)
    _, errors = run.communicate(timeout=60)
    wait_until(lambda: is_gone(kernel), 10)
    if number != signal.SIGKILL:
        assert (run.returncode, errors.split(".")[0]) == (130, "Interrupted")
        assert not (tmp_path / "out" / "study" / "failed").exists()


def test_an_interrupted_batch_picks_up_where_it_stopped(tmp_path, study):
    params = study("id,p,y\n" + "".join(f"R{n},0.{n},{n % 2}\n" for n in range(8)), cohorts={"by": "id"})
    run = start(params, "--out", tmp_path / "out", "--jobs", 1)
    wait_until((tmp_path / "out" / "study" / "id=R1").exists)
    run.kill()
    run.communicate()
    resumed = brier_report.run(params, tmp_path / "out")
    skipped = [cohort.name for cohort in resumed.cohorts if "already built" in " ".join(cohort.notices)]
    assert skipped[:2] == ["all", "id=R0"]
    assert "id=R7" not in skipped
    assert contents(resumed.folder) == contents(brier_report.run(params, tmp_path / "whole").folder)
    assert not any(cohort.notices for cohort in brier_report.run(params, tmp_path / "out").cohorts)


def test_many_cohorts_run_under_a_low_limit_on_open_files(tmp_path, study):
    params = study("id,p,y\n" + "".join(f"R{n},0.5,{n % 2}\n" for n in range(25)), cohorts={"by": "id"})
    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))  # noqa: E731
    assert command("run", params, "--out", tmp_path, "--jobs", 2, "--formats", "html", preexec_fn=limit).returncode == 0


@pytest.mark.parametrize("size", [300, 30_000])
def test_a_disk_that_takes_no_more(earlier, tmp_path, size):
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))  # noqa: E731
    done = command("run", earlier, "--out", tmp_path / "out", "--set", "title=New", preexec_fn=limit)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_folder_that_cannot_be_written(earlier, tmp_path, monkeypatch):
    done = command("run", earlier, "--out", tmp_path / "d.csv")
    assert (done.returncode, done.stderr.splitlines()[1]) == (2, "Choose another folder with --out.")

    def mkdir(path, *arguments, original=Path.mkdir, **options):  # modes would not stop the root user
        if tmp_path / "out" in path.parents:
            raise PermissionError(errno.EACCES, "Permission denied")
        original(path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(brier_report.InputError, match="Permission denied"):
        patch.setattr(Path, "mkdir", mkdir)
        brier_report.run(earlier, tmp_path / "out")


def test_an_input_that_changes_while_it_is_read(earlier, tmp_path, monkeypatch):
    from brier_report.records import classify

    def write_records(*arguments, original=classify.write_records):
        (tmp_path / "d.csv").write_text(FOUR_RECORDS + "R5,0.5,1\n")
        original(*arguments)

    with monkeypatch.context() as patch, pytest.raises(brier_report.InputError, match=r"d\.csv changed while"):
        patch.setattr(classify, "write_records", write_records)
        brier_report.run(earlier, tmp_path / "out")
    (tmp_path / "d.csv").write_text(FOUR_RECORDS)


def test_an_input_that_changes_once_it_is_read_affects_no_cohort(tmp_path, study):
    params = study(SHOPS, cohorts={"by": "shop"})
    run = brier_report.run(params, tmp_path, jobs=1, progress=lambda *_: (tmp_path / "d.csv").write_text(orders()))
    assert [cohort.headline.counts.scored for cohort in run.cohorts] == [4, 2, 2]


def test_random_kills_and_racing_writers_lose_nothing():
    script = [sys.executable, ROOT / "benchmarks" / "kills.py", "--kills=6", "--races=1", "--seed=3"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_users_jupyter_setup_and_folder_are_not_used(tmp_path, study):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    startup = tmp_path / "ipython" / "profile_default" / "startup"
    spec = tmp_path / "jupyter" / "kernels" / "python3"
    long_temp = tmp_path / ("t" * 120)
    for folder in (startup, spec, long_temp):
        folder.mkdir(parents=True)
    (startup / "mine.py").write_text(trap)
    (spec / "kernel.json").write_text('{"argv": ["false"], "display_name": "Broken", "language": "python"}')
    theirs = {
        "IPYTHONDIR": tmp_path / "ipython",
        "JUPYTER_PATH": tmp_path / "jupyter",
        "PYTHONSTARTUP": startup / "mine.py",
        "TMPDIR": long_temp,
    }
    done = command(
        "run",
        study(),
        "--out",
        tmp_path / "{braces}",
        env=os.environ | {key: str(path) for key, path in theirs.items()},
    )
    assert done.returncode == 0
    assert not (tmp_path / "ran").exists()
    assert not os.listdir(long_temp)


@pytest.mark.parametrize("left", ["empty", "zeros", "missing"])
def test_a_run_goes_on_after_a_power_cut(tmp_path, study, left):
    params = study(SHOPS, cohorts={"by": "shop"})
    run = brier_report.run(params, tmp_path / "out", formats=[]).folder
    before = contents(run)
    (run / ".brier-unfinished").write_text("a b")
    for path in [*(run / "all").iterdir(), *(run / "shop=east").glob("*.json"), *filter(Path.is_file, run.iterdir())]:
        if left == "missing":
            path.unlink()
        else:
            path.write_bytes(bytes(path.stat().st_size if left == "zeros" else 0))
    assert brier_report.run(params, tmp_path / "out", formats=[]).exit_status == 0
    assert before.items() <= contents(run).items()
    assert (run / "superseded" / "shop=east.1" / "worksheet.csv").read_bytes() == before["shop=east/worksheet.csv"]


def test_files_reach_the_disk_before_they_are_renamed(tmp_path, study, monkeypatch):
    run, forced = tmp_path / "out" / "study", {}
    monkeypatch.setattr(os, "fsync", lambda file: forced.update({os.fstat(file).st_ino: set(os.listdir(run))}))
    brier_report.run(study(), tmp_path / "out", formats=[])
    for path in [run / "all", *(run / "all").iterdir(), run / "index.html", run / "summary.csv"]:
        assert path.relative_to(run).parts[0] not in forced[path.stat().st_ino]
    assert {"all", "index.html", "summary.csv"} <= forced[run.stat().st_ino]


@pytest.mark.parametrize("name", ["summary.csv", "all/worksheet.csv"])
def test_a_file_held_open_as_on_windows_stops_the_run_before_anything_changes(earlier, tmp_path, monkeypatch, name):
    run = tmp_path / "out" / "study"
    before = contents(run)

    def rename(source, target, original=os.rename):
        if (run / name).is_relative_to(source):
            raise PermissionError(errno.EACCES, "The file is in use")
        original(source, target)

    with monkeypatch.context() as patch, pytest.raises(brier_report.InputError, match=f"{name} is open.*\nClose it"):
        patch.setattr(os, "rename", rename)
        brier_report.run(earlier, tmp_path / "out", settings={"title": "New"})
    assert contents(run) == before
