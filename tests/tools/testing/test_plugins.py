"""The suite's own arrangements, in a real run: who gets which test, and who answers for a leak."""

import os
import re
import subprocess
import sys

import pytest

from tests.tools.notebooks.project import write
from tools.environment import ROOT
from tools.testing.scheduling import KEPT_TOGETHER, SHARED_OUT

MANY = "import pytest\n@pytest.mark.parametrize('n', range(12))\ndef test_it(n): pass\n"
ON_SITE = "import pytest\n@pytest.fixture\ndef site(): pass\ndef test_it(site): pass\n"
# No test passes until two workers have each begun one, however the machine is loaded.
MEETING = """\
import os, pathlib, time, pytest
@pytest.mark.parametrize("n", range(12))
def test_it(n):
    pathlib.Path(os.environ["PYTEST_XDIST_WORKER"]).touch()
    deadline = time.monotonic() + 30
    while not (os.path.exists("gw0") and os.path.exists("gw1")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
"""
LEAK = """\
import asyncio
def test_leaves_a_loop_open():
    cycle = [asyncio.new_event_loop()]
    cycle.append(cycle)
def test_after_it():
    __import__("gc").collect()
"""
FILES = {
    "tests/test_b_on_site.py": ON_SITE,
    "tests/test_c_on_site.py": ON_SITE,
    "tests/test_leak.py": LEAK,
    "tests/test_whole.py": MANY,
    SHARED_OUT[0]: MEETING,
    **{f"{KEPT_TOGETHER}test_{n}.py": "def test_it(): pass" for n in range(6)},
}


@pytest.fixture(scope="module")
def run_pytest(tmp_path_factory):
    root = tmp_path_factory.mktemp("suite")
    settings = ("pyproject.toml", "tests/conftest.py", "tests/warm_programs.py")
    copies = {name: (ROOT / name).read_text(encoding="utf-8") for name in settings}
    for name, text in (FILES | copies).items():
        write(root / name, text)
    plugins = ["-p", "xdist.plugin", "-p", "tools.testing.scheduling"]
    variables = {
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "src")]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONUTF8": "1",
    }

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-o", "addopts=", *plugins, *options]
        environment = os.environ | variables
        ran = subprocess.run(command, cwd=root, env=environment, capture_output=True)
        return ran.stdout.decode("utf-8")

    return run


@pytest.fixture(scope="module")
def report(run_pytest):
    return run_pytest("-v", "-n2", "--dist=loadfile")


def test_one_file_builds_the_site_first_and_single_tests_come_last(run_pytest):
    listed = re.findall(r"^tests/test_(\w+)\.py::", run_pytest("--collect-only", "-q"), re.M)
    assert list(dict.fromkeys(listed)) == ["b_on_site", "leak", "whole", "c_on_site", "bank"]


def test_a_seed_shuffles_the_files_and_their_tests_and_loses_none(run_pytest):
    def order(*options):
        return re.findall(r"^(tests/\S+)::(\S+)", run_pytest("--co", "-q", *options), re.M)

    usual, shuffled = order(), order("--shuffle=1")
    assert sorted(shuffled) == sorted(usual)
    assert list(dict(shuffled)) != list(dict(usual))
    whole = [[test for test in tests if "whole" in test[0]] for tests in (usual, shuffled)]
    assert whole[0] != whole[1]


def test_a_file_stays_in_one_worker_unless_it_is_shared_out(report):
    def workers(path):
        return set(re.findall(rf"\[(gw\d)\] .* PASSED {path}", report))

    assert len(workers("tests/test_whole.py")) == 1
    assert len(workers(KEPT_TOGETHER)) == 1
    assert len(workers(SHARED_OUT[0])) == 2


def test_the_files_that_are_shared_out_or_kept_together_exist():
    assert (ROOT / KEPT_TOGETHER).is_dir()
    assert all((ROOT / path).is_file() for path in SHARED_OUT)


def test_a_leak_fails_the_test_that_caused_it_and_no_other(report):
    blamed = re.findall(r"^(?:ERROR|FAILED) \S+::(\w+)", report, re.M)
    assert blamed == ["test_leaves_a_loop_open"]
