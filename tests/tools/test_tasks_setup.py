"""tasks.py as a reader runs it, on a temporary checkout whose one requirement is a local wheel."""

import ast
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

from tools import environment
from tools.console import TaskError
from tools.environment import ROOT

WHEEL = "pebble-1.0-py3-none-any.whl"
WHEEL_FILES = {
    "pebble.py": "",
    "pebble-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: pebble\nVersion: 1.0\n",
    "pebble-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "pebble-1.0.dist-info/RECORD": "",
}
REPORT = """
import json, os, sys
import pebble

def main():
    print(json.dumps([sys.prefix, sys.flags.utf8_mode, os.get_exec_path()[0]]))
"""
INSTALLING = "Installing packages"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def make_checkout(root):
    shutil.copytree(ROOT / "tools", root / "tools", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "tasks.py", root)
    write(root / "pyproject.toml", '[project]\ndependencies = ["pebble"]\n')
    write(root / "requirements.txt", f"--no-index\n./{WHEEL}\n")
    write(root / "benchmarks/report.py", REPORT)
    with zipfile.ZipFile(root / WHEEL, "w") as wheel:
        for name, text in WHEEL_FILES.items():
            wheel.writestr(name, text)
        # As an editable install writes it: the whole path, Hangul and all.
        wheel.writestr("_editable_impl_tensorwalk.pth", str(root / "src"))
    return root.resolve()


def start(root, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, root / "tasks.py", *arguments],
        cwd=root.parent,
        env=os.environ | {"PYTHONIOENCODING": options.pop("terminal", "utf-8")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **options,
    )


def run(root, *arguments, status=0, **options):
    with start(root, *arguments, **options) as process:
        output = process.communicate()[0]
    assert process.returncode == status, output
    return output


@pytest.fixture
def fresh(tmp_path):
    return make_checkout(tmp_path / "텐서 산책")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Shared, as making an environment takes seconds. Each test leaves it working."""
    root = make_checkout(tmp_path_factory.mktemp("installed") / "텐서 산책")
    assert INSTALLING in run(root, "bench")
    return root


def test_help_and_typing_mistakes_install_nothing(fresh):
    assert "serve" in run(fresh, "--help")
    assert "serve" in run(fresh, "--help", terminal="ascii")
    assert "invalid choice: 'srve'" in run(fresh, "srve", status=2)
    assert "0 to 65535" in run(fresh, "serve", "--port", "70000", status=2)
    assert not (fresh / ".venv").exists()


@pytest.mark.parametrize("version", [(3, 10), (3, 99)])
def test_an_unsupported_python_is_named(fresh, version):
    pretend = f"import runpy, sys; sys.version_info = {version}; "
    command = [sys.executable, "-c", pretend + "runpy.run_path('tasks.py', run_name='__main__')"]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"}
    result = subprocess.run(command, cwd=fresh, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == 1
    assert f"this is Python 3.{version[1]}" in result.stderr
    assert "필요합니다" in result.stderr


def test_tasks_py_keeps_to_syntax_that_old_pythons_read():
    tree = ast.parse((ROOT / "tasks.py").read_text(encoding="utf-8"), feature_version=(3, 4))
    assert not any(isinstance(node, ast.JoinedStr | ast.FunctionDef) for node in ast.walk(tree))


def test_the_environment_starts_in_a_hangul_folder_under_any_locale(installed):
    write(installed / "src/linked.py", "")
    narrow = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [environment.python_in(installed / ".venv"), "-c", "import linked"]
    result = subprocess.run(command, env=os.environ | narrow, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_a_second_run_goes_straight_to_the_command_inside_the_environment(installed):
    output = run(installed, "bench")
    assert INSTALLING not in output
    folder = installed / ".venv"
    report = json.loads(output.strip().splitlines()[-1])
    assert report == [str(folder), 1, str(environment.python_in(folder).parent)]


def test_the_commands_exit_status_comes_back(installed):
    assert "No such benchmark: nothing" in run(installed, "bench", "nothing", status=1)


def test_a_failed_install_is_explained_and_tried_again(installed):
    requirements = installed / "requirements.txt"
    good = requirements.read_text(encoding="utf-8")
    write(requirements, good + "./missing-1.0-py3-none-any.whl\n")
    output = run(installed, "bench", status=1)
    write(requirements, good)
    assert "The install failed" in output
    assert "Traceback" not in output
    assert INSTALLING in run(installed, "bench")


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a POSIX process group")
def test_ctrl_c_during_the_install_is_explained_and_the_next_run_recovers(installed):
    (installed / ".venv" / environment.STAMP).unlink()
    # What pip leaves when it is stopped halfway through a package.
    next(installed.glob(".venv/**/pebble.py")).unlink()
    next(installed.glob(".venv/**/pebble-1.0.dist-info/INSTALLER")).unlink()

    def hear_ctrl_c():
        # A test run started in the background would pass on "ignore SIGINT".
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start(installed, "bench", start_new_session=True, preexec_fn=hear_ctrl_c) as process:
        next(line for line in process.stdout if INSTALLING in line)
        os.killpg(process.pid, signal.SIGINT)
        assert "Run the same command again" in process.stdout.read()
    assert process.returncode == 130
    assert INSTALLING in run(installed, "bench")


def test_a_copied_checkout_gets_an_environment_of_its_own(installed, tmp_path):
    copy = shutil.copytree(installed, tmp_path / "copy", symlinks=True)
    assert "has moved" in run(copy, "bench")
    assert environment.read_stamp(copy / ".venv")["location"] == str(copy.resolve())
    assert environment.is_usable(installed / ".venv")


@pytest.mark.parametrize("leftover", ["lib/half", "pyvenv.cfg", environment.STAMP])
def test_a_half_made_environment_is_made_again(fresh, monkeypatch, leftover):
    write(fresh / ".venv" / leftover, "")
    monkeypatch.setattr(environment, "ensure_pip", lambda python: None)
    monkeypatch.setattr(environment, "install_requirements", lambda python, root: None)
    environment.prepare(fresh)
    assert environment.is_usable(fresh / ".venv")


def test_a_folder_that_is_not_an_environment_is_left_alone(fresh):
    write(fresh / ".venv/notes.txt", "mine")
    assert "Move it away" in run(fresh, "bench", status=1)
    assert (fresh / ".venv/notes.txt").read_text(encoding="utf-8") == "mine"


def test_a_python_that_cannot_get_pip_names_the_package_to_install(fresh, monkeypatch):
    monkeypatch.setattr(environment, "succeeds", lambda *command: False)
    with pytest.raises(TaskError, match=r"apt install python3\.\d+-venv"):
        environment.prepare(fresh)
    assert "installed" not in environment.read_stamp(fresh / ".venv")


def test_only_what_decides_the_packages_changes_the_fingerprint(fresh):
    before = environment.fingerprint(fresh)
    write(fresh / "pyproject.toml", '[project]\ndependencies = ["pebble"]\n[tool.ruff]\n')
    assert environment.fingerprint(fresh) == before
    write(fresh / "pyproject.toml", '[project]\ndependencies = ["pebble>=2"]\n')
    assert environment.fingerprint(fresh) != before
