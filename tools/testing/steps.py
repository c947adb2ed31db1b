"""The test command: the linters beside the tests, then a summary."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT

from tensorwalk.text import Text
from tools.console import heading
from tools.environment import ONE_THREAD, ROOT

# The spare worker keeps the cores busy while a test waits. Every worker loads torch, a kernel
# and perhaps a browser, so memory runs out before a large machine's cores do.
WORKERS = min((os.cpu_count() or 1) + 1, 4)
# A notebook's cells share a kernel, so each file stays in one worker.
PARALLEL = (f"--numprocesses={WORKERS}", "--dist=loadfile")
# -rfEs lists the reasons for skips too: one of them says how to get a browser.
PYTEST = ("-m", "pytest", "-rfEs", *PARALLEL)
PACKAGE_TESTS = ("tests/package", "tests/test_bank.py")
# import-linter has no `python -m` form, and its script is on PATH only if .venv is activated.
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"

SUMMARY = Text(en="Summary", ko="요약")
PASSED = Text(en="passed", ko="통과")
FAILED = Text(en="FAILED", ko="실패")


@dataclass(frozen=True)
class Step:
    name: str
    python_arguments: tuple[str, ...]
    python: Path = Path(sys.executable)
    variables: Mapping[str, str] | None = None  # None: this process's own
    in_background: bool = False  # It runs beside the others, and speaks only if it fails.


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    seconds: float


LINTERS = (
    Step("ruff check", ("-m", "ruff", "check", "."), in_background=True),
    Step("ruff format", ("-m", "ruff", "format", "--check", "."), in_background=True),
    Step("import-linter", ("-c", LINT_IMPORTS), in_background=True),
    Step("chapter lint", ("-m", "tools.lint"), in_background=True),
    Step("mypy", ("-m", "mypy"), in_background=True),
)


def all_steps(pytest_arguments: list[str]) -> list[Step]:
    return [*LINTERS, Step("pytest", (*PYTEST, *pytest_arguments))]


def quick_steps(pytest_arguments: list[str]) -> list[Step]:
    return all_steps([*PACKAGE_TESTS, "-m", "not slow", *pytest_arguments])


def device_step(device: str, pytest_arguments: list[str]) -> Step:
    return Step(f"pytest on {device}", (*PYTEST, f"--device={device}", *pytest_arguments))


def run_steps(steps: list[Step]) -> int:
    """Run them all, even after a failure, so that one run shows everything there is to fix."""
    background = ThreadPoolExecutor(max_workers=2)
    try:
        jobs = [background.submit(run_step, step) for step in steps if step.in_background]
        in_turn = [run_step(step) for step in steps if not step.in_background]
        outcomes = [*(job.result() for job in jobs), *in_turn]
    finally:
        background.shutdown(cancel_futures=True)  # After Ctrl+C, start no more steps.

    heading(SUMMARY.both)
    for outcome in outcomes:
        verdict = (PASSED if outcome.passed else FAILED).both
        print(f"{verdict}  {outcome.name:<16}{outcome.seconds:6.1f} s")
    return 0 if all(outcome.passed for outcome in outcomes) else 1


def run_step(step: Step) -> Outcome:
    started = time.monotonic()
    command = [str(step.python), *step.python_arguments]
    variables = {**(step.variables or os.environ), **ONE_THREAD}
    # Docker images often set this. Each of hundreds of processes would compile the book anew.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    if step.in_background:
        finished = subprocess.run(command, cwd=ROOT, env=variables, stdout=PIPE, stderr=STDOUT)
        if finished.returncode != 0:
            heading(step.name)
            sys.stdout.buffer.write(finished.stdout)
            sys.stdout.flush()
    else:
        heading(step.name)
        finished = subprocess.run(command, cwd=ROOT, env=variables)
    return Outcome(step.name, finished.returncode == 0, time.monotonic() - started)
