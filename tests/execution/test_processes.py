"""Temporary folders, kernels, Ctrl-C and the end of the process. Windows' rules are imitated."""

import asyncio
import json
import os
import pstats
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import nbformat
import psutil
import pytest
import zmq
from support.processes import is_gone, wait_until

import brier_report
from brier_report import cli
from brier_report.base import database, scratch
from brier_report.execution import boot, notebook, process


@pytest.fixture
def temp(tmp_path, monkeypatch):
    """The system's temporary folder, where, as on Windows, an open file cannot be deleted."""
    unlink = os.unlink

    def unlink_if_closed(path, *, dir_fd=None):
        target = os.stat(path, dir_fd=dir_fd, follow_symlinks=False)
        if any(os.path.samestat(target, os.fstat(file.fd)) for file in psutil.Process().open_files()):
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", unlink_if_closed)
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    return tmp_path / "temp"


def left_by_a_kill(folder):
    (folder / "spill").mkdir(parents=True)
    for name in ("held", "lock", "records.parquet", "spill/0.tmp"):
        (folder / name).touch()
    return folder


def sweep():
    with scratch.held(scratch.new_folder()):
        pass


def test_a_killed_runs_folder_is_swept_and_a_live_runs_is_not(temp):
    with scratch.held(scratch.new_folder()) as live:
        left_by_a_kill(temp / "brier-report-killed")
        sweep()
        assert list(temp.iterdir()) == [live]
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize("name", ["records.parquet", "spill/0.tmp"])
def test_a_file_that_was_open_during_one_sweep_goes_in_the_next(temp, name):
    with (left_by_a_kill(temp / "brier-report-killed") / name).open():
        sweep()
    sweep()
    assert list(temp.iterdir()) == []


def test_a_file_that_was_open_at_the_end_of_its_run_goes_in_the_next(temp):
    with scratch.held(scratch.new_folder()) as folder:
        file = (folder / "records.parquet").open("w")
    file.close()
    sweep()
    assert list(temp.iterdir()) == []


def test_the_sweep_follows_no_link(temp, tmp_path):
    kept = left_by_a_kill(tmp_path / "kept")
    (temp / "brier-report-link").symlink_to(kept)
    (left_by_a_kill(temp / "brier-report-killed") / "link").symlink_to(kept)
    sweep()
    assert (kept / "records.parquet").exists()


def test_on_windows_a_kernel_watches_a_handle_on_its_parent(monkeypatch):
    handles = {(0x100000, False, 1234): 88}
    winapi = SimpleNamespace(SYNCHRONIZE=0x100000, OpenProcess=lambda *asked: handles[asked])
    monkeypatch.setitem(sys.modules, "_winapi", winapi)
    assert boot.handle_of(1234) == 1234
    monkeypatch.setattr(boot, "sys", SimpleNamespace(platform="win32"))
    assert boot.handle_of(1234) == 88


@pytest.fixture
def kernel():
    with scratch.held(scratch.new_folder(for_sockets=True)) as folder:
        started = notebook.Kernel(process.KernelProcess(folder / "0", ()))
        yield started
        started.close()


def execute(kernel, code, folder):
    cells = [nbformat.v4.new_code_cell(code, metadata={"tags": ["parameters"]})]
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(kernel.execute, nbformat.v4.new_notebook(cells=cells), folder, 60).result()


def test_a_kernel_has_left_the_archives_folder_before_that_is_renamed(kernel, tmp_path):
    execute(kernel, "import os, time; move = os.chdir; os.chdir = lambda to: (time.sleep(0.5), move(to))", tmp_path)
    (kernels,) = [child for child in psutil.Process().children() if str(kernel.process.folder) in child.cmdline()]
    assert Path(kernels.cwd()) == kernel.process.folder.resolve()


def test_on_windows_what_a_kernel_started_ends_with_it(kernel, tmp_path, monkeypatch):
    execute(kernel, "import subprocess; print(subprocess.Popen(['sleep', '60']).pid, file=open('pid', 'w'))", tmp_path)
    started = psutil.Process(int((tmp_path / "pid").read_text()))
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(process, "_END_SECONDS", 0.1)
    kernel.process.kill()
    wait_until(lambda: is_gone(started), 10)


def test_on_windows_the_event_loop_is_one_that_zeromq_can_use_and_is_closed(kernel, tmp_path, monkeypatch):
    loops = []

    def selector_loop():
        loops.append(asyncio.SelectorEventLoop())
        return loops[-1]

    policy = SimpleNamespace(new_event_loop=selector_loop)
    monkeypatch.setattr(asyncio, "WindowsSelectorEventLoopPolicy", lambda: policy, raising=False)
    monkeypatch.setattr("jupyter_core.utils.sys", SimpleNamespace(platform="win32", version_info=sys.version_info))
    monkeypatch.setattr(asyncio, "new_event_loop", lambda: pytest.fail("the default loop was made"))
    execute(kernel, "x = 1", tmp_path)
    assert [loop.is_closed() for loop in loops] == [True]


def test_on_windows_only_a_holder_of_the_keys_hears_the_kernel(tmp_path, monkeypatch):
    (tmp_path / "boot.py").write_text(
        "import sys, types\n"
        "from brier_report.execution import boot\n"
        "boot.sys, boot.handle_of = types.SimpleNamespace(platform='win32'), int\n"
        "boot.main(*sys.argv[1:])\n"
    )
    monkeypatch.setattr(process, "__file__", str(tmp_path / "process.py"))
    with closing(notebook.Kernel(process.KernelProcess(tmp_path / "0", ()))) as kernel, zmq.Context() as context:
        port = json.loads(kernel.process.connection_file().read_bytes())["iopub_port"]
        with context.socket(zmq.SUB) as listener:
            listener.linger = 0
            listener.subscribe(b"")
            listener.connect(f"tcp://127.0.0.1:{port}")
            assert execute(kernel, "print('R1')", tmp_path).cells[0].outputs[0].text == "R1\n"
            assert not listener.poll(100)


def test_a_run_leaves_nothing_unclosed(study, tmp_path):
    code = "import brier_report, gc, sys; assert not brier_report.run(*sys.argv[1:]).exit_status; gc.collect()"
    line = [sys.executable, "-W", "always::ResourceWarning", "-c", code, study(), tmp_path]
    done = subprocess.run(line, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.fixture
def ctrl_c_while_reading(monkeypatch):
    def long_queries(connection, *_, **__):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        for _ in range(100):
            database.value(connection, "SELECT sum(hash(range)) FROM range(100_000_000)")

    monkeypatch.setattr("brier_report.study.study.classify", long_queries)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("name", ["evaluate", "open_report", "check", "run"])
def test_ctrl_c_during_a_query_is_a_keyboard_interrupt(ctrl_c_while_reading, study, tmp_path, name):
    calls = {
        "evaluate": lambda: brier_report.evaluate(probability=[0.5], outcome=[1]),
        "open_report": lambda: brier_report.open_report(study()),
        "check": lambda: brier_report.check(study()),
        "run": lambda: brier_report.run(study(), tmp_path),
    }
    with pytest.raises(KeyboardInterrupt):
        calls[name]()


def test_ctrl_c_during_a_commands_query_exits_130(ctrl_c_while_reading, study, capsys):
    assert cli.execute(["check", str(study())]) == 130
    assert capsys.readouterr().err.startswith("Interrupted.")


def test_a_profiler_gets_to_write(study, tmp_path):
    profile = tmp_path / "profile"
    subprocess.run(
        [sys.executable, "-m", "cProfile", "-o", profile, "-m", "brier_report", "check", study()], check=True
    )
    assert "evaluate_cohort" in pstats.Stats(str(profile)).get_stats_profile().func_profiles


@pytest.mark.parametrize(("tracer", "handlers_run"), [("lambda *_: None", True), ("None", False)])
def test_only_a_traced_command_takes_the_slow_way_out(tmp_path, tracer, handlers_run):
    code = f"import atexit, sys, brier_report.cli as c; atexit.register(print, 'bye'); sys.settrace({tracer}); c.main()"
    done = subprocess.run([sys.executable, "-c", code, "verify", tmp_path], capture_output=True, text=True)
    assert (done.returncode, "bye" in done.stdout) == (2, handlers_run)
