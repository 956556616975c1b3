"""Every command and snippet in the README and the docs works, and the examples are what their script makes."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support.reports import contents
from support.studies import ROOT

from brier_report.params.files import load_params

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# .ci/run runs these two as they stand: they install the project, and one of them runs this test.
INSTALLS = "python3 -m venv .venv && "


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_snippets_run_in_order(page, tmp_path):
    for name in ("params", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in re.findall(
        r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    ):
        assert language in ("sh", "python", "yaml", "text")
        if language == "yaml":
            named = re.match(r"# ([\w.-]+\.yaml)\n", code)
            path = tmp_path / (named[1] if named else "snippet.yaml")
            path.write_text(code, encoding="utf-8")
            assert load_params(path).event.statement
        elif language != "text" and not code.startswith(INSTALLS):
            line = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            with (tmp_path / "log").open("w") as log:
                process = subprocess.Popen(
                    line, cwd=tmp_path, env=environment, stdout=log, stderr=log, start_new_session=True
                )
            try:
                assert process.wait(600) == 0, f"{code}\n{(tmp_path / 'log').read_text()}"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_data_is_what_its_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "params" / "make_data.py", tmp_path], check=True)
    assert contents(tmp_path) == contents(ROOT / "params" / "data")
