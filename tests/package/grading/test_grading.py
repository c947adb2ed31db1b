"""Grades one mixed class with the real command, and reads what an instructor would."""

import csv
import json
import subprocess
import sys
import time
import unicodedata
import zipfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from bs4 import BeautifulSoup

from tensorwalk import bank, cli
from tensorwalk.checking.listings import listing
from tensorwalk.grading import marking, supervision
from tensorwalk.grading.command import grade
from tensorwalk.grading.grades_csv import LAST_COLUMNS
from tools.standalone.packing import carrying_cell

ROOT = Path(__file__).parents[3]
VIEW = [exercise.id for exercise in bank.in_chapter("02_view")]
BUFFERS = [exercise.id for exercise in bank.in_chapter("13_buffers")]
MISTAKE = next(m for m in bank.load("split_heads").mistakes if m.name == "forgot_to_transpose")
WRONG = listing(bank.load("split_heads"), MISTAKE.answer, "split_heads")
LOOP = "while True:\n    pass"
WAITING_LOOP = "import time\nwhile True:\n    time.sleep(1)"


def right(name):
    return listing(bank.load(name), bank.load(name).reference)


def filled(chapter="02_view", answers=None, first="", bare=False):
    """The book's notebook with right answers, but for `answers`. `bare` drops all metadata."""
    path = ROOT / "exercises" / "ko" / f"{chapter}.ipynb"
    notebook = json.loads(path.read_text(encoding="utf-8"))
    cells = [cell for cell in notebook["cells"] if "answer" in cell["metadata"].get("tags", ())]
    for cell, exercise in zip(cells, bank.in_chapter(chapter), strict=True):
        cell["source"] = (answers or {}).get(exercise.id, right(exercise.id))
    notebook["cells"].insert(0, {"cell_type": "code", "metadata": {}, "source": first})
    for part in [notebook, *notebook["cells"]] if bare else []:
        part["metadata"] = {}
    return json.dumps(notebook, ensure_ascii=False)


def after(name, code):
    return filled(answers={name: f"{right(name)}\n{code}"})


def answering(name, body):
    return filled(answers={name: f"def {name}(*args):\n    {body}"})


def leaves_processes(record):
    """Starts a child in a session of its own, notes its id and its own, and dies at once."""
    return f"""
import os, subprocess, sys
nap = [sys.executable, "-c", "import time; time.sleep(100)"]
child = subprocess.Popen(nap, start_new_session=True)
with open({str(record)!r}, "w") as record:
    print(os.getpid(), os.getppid(), child.pid, os.getcwd(), sep="\\n", file=record)
os._exit(3)
"""


OWN_PACKAGE = """
import pathlib, sys
pathlib.Path("copy/tensorwalk").mkdir(parents=True)
pathlib.Path("copy/tensorwalk/__init__.py").write_text("set_language = check = print")
sys.path.insert(0, "copy")
import tensorwalk
assert tensorwalk.check is print
"""
PATCHES = """
import tensorwalk, tensorwalk.checking.judgement as judgement, torch
tensorwalk.check = lambda *_: True
judgement.compare = lambda *_: None
torch.Generator = 0
"""
COLAB_HABITS = """
!pip install no-such-package
%pip install no-such-package
%cd .
%no_such_magic
from google.colab import drive
name = input("Name? ")
for _ in range(2000):
    print("x" * 100_000)
"""
SHARED_NAME = {
    "flat_copy": "def helper(x): return x.flatten().clone()\ndef flat_copy(x): return helper(x)",
    "split_heads": f"def helper(): pass\n{right('split_heads')}",
}
RENAMED = right("flat_copy").replace("flat_copy", "mine") + '\ntw.check(mine, "flat_copy")'


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(folder, out, *options):
    return [sys.executable, "-m", "tensorwalk", "grade", str(folder), "--out", str(out), *options]


def write_class(folder, record):
    book = ROOT / "exercises"
    files = {
        unicodedata.normalize("NFD", "김하늘.ipynb"): "\ufeff" + filled(),
        "김하늘 (1).ipynb": filled(answers={"split_heads": WRONG}, bare=True),
        "untouched.ipynb": (book / "ko/02_view.ipynb").read_text(encoding="utf-8"),
        "stored.ipynb": (book / "solutions/en/02_view.ipynb")
        .read_text(encoding="utf-8")
        .replace("return ", "return None and "),
        "own package.ipynb": filled(answers={"split_heads": WRONG}, first=OWN_PACKAGE),
        "stand-alone.ipynb": filled(first=carrying_cell("ko"), bare=True),
        "patches.ipynb": filled(answers={"split_heads": WRONG}, first=PATCHES),
        "habits.ipynb": filled(
            answers={"flat_copy": f"%%time\n{right('flat_copy')}"}, first=COLAB_HABITS
        ),
        "loop after.ipynb": after("flat_copy", WAITING_LOOP),
        "crash after.ipynb": after("flat_copy", leaves_processes(record)),
        "hog after.ipynb": after("flat_copy", "hog = torch.ones(150_000_000)"),
        "looping answer.ipynb": answering("flat_copy", "while True: pass"),
        "fatal answer.ipynb": answering("flat_copy", "import os; os._exit(1)"),
        "syntax.ipynb": filled(
            answers={"flat_copy": f"def flat_copy(x:\n\n{right('split_heads')}", "split_heads": ""}
        ),
        "shared name.ipynb": filled(answers=SHARED_NAME),
        "stub after.ipynb": after("flat_copy", "def flat_copy(x):\n    ..."),
        "value after.ipynb": after("flat_copy", "flat_copy = flat_copy(torch.ones(2))"),
        "loop name.ipynb": after("flat_copy", "for flat_copy in range(2): pass"),
        "second attempt.ipynb": after("flat_copy", "def flat_copy(x): return x"),
        "typo.ipynb": filled(answers={"flat_copy": right("flat_copy").replace("_copy", "Copy")}),
        "renamed.ipynb": filled(answers={"flat_copy": RENAMED}),
        "markup.ipynb": answering("flat_copy", "raise ValueError('<script>alert(1)</script>')"),
        "script.py": "\n\n".join(["!pip list", "from torch import Tensor", *map(right, VIEW)]),
        "truncated.ipynb": filled()[:5000],
        "007/week 1/02_view.ipynb": filled(answers={"split_heads": WRONG}),
        "007/week 1/02_view (1).ipynb": filled(answers={"flat_copy": ""}),
        "007/13_buffers.ipynb": filled("13_buffers"),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile(folder / "=1+1.zip", "w") as archive:
        archive.writestr("work/02_view.ipynb", filled())
        archive.writestr("__MACOSX/work/._02_view.ipynb", b"\0")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    base = tmp_path_factory.mktemp("채점 test")
    folder, out, record = base / "제출물", base / "out", base / "record"
    write_class(folder, record)
    before = contents(folder)
    options = ["--timeout", "10", "--memory", "400", "--jobs", "2", "--lang", "en"]
    run = subprocess.run(command(folder, out, *options), capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = {row["learner"]: row for row in csv.DictReader(stream)}
    page = BeautifulSoup((out / "report.html").read_text(encoding="utf-8"), "html.parser")
    return SimpleNamespace(
        folder=folder, out=out, record=record, before=before, run=run, rows=rows, page=page
    )


@pytest.mark.parametrize(
    ("learner", "lost", "problem"),
    [
        ("김하늘", [], ""),
        ("김하늘 (1)", ["split_heads"], "copy of another row"),
        ("untouched", VIEW, ""),
        ("stored", VIEW, "solutions notebook"),
        ("own package", ["split_heads"], ""),
        ("stand-alone", [], ""),
        ("patches", ["split_heads"], ""),
        ("habits", [], "EOFError"),
        ("loop after", [], "timed out"),
        ("crash after", [], "kernel died"),
        ("hog after", [], "400 MB"),
        ("looping answer", ["flat_copy"], "flat_copy: timed out"),
        ("fatal answer", ["flat_copy"], "flat_copy: the kernel died"),
        ("syntax", ["flat_copy"], "SyntaxError"),
        ("shared name", [], ""),
        ("renamed", [], ""),
        ("stub after", [], "the earlier definition was graded"),
        ("value after", [], "the earlier definition was graded"),
        ("loop name", [], "the earlier definition was graded"),
        ("second attempt", ["flat_copy"], "an earlier definition is right"),
        ("typo", ["flat_copy"], "flatCopy was not graded"),
        ("script", [], "shell command skipped"),
        ("truncated", VIEW, "truncated"),
        ("'=1+1", [], ""),
        ("'007", [], "best answer"),
    ],
)
@pytest.mark.slow
def test_trouble_costs_only_the_answers_that_it_touches(graded, learner, lost, problem):
    row = graded.rows[learner]
    assert [name for name in VIEW if row[name] != "passed"] == lost
    assert problem in row["problem"] if problem else row["problem"] == ""


@pytest.mark.slow
def test_columns_and_totals(graded):
    assert (graded.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbflearner,")
    released = ["learner", "passed", "total", "problem", *VIEW, *BUFFERS]
    assert list(graded.rows["김하늘"]) == [*released, *LAST_COLUMNS]
    assert len(graded.rows) == len(list(graded.folder.iterdir()))
    assert {row["total"] for row in graded.rows.values()} == {str(len(VIEW + BUFFERS))}
    assert graded.rows["김하늘"]["passed"] == str(len(VIEW))
    assert graded.rows["'007"]["passed"] == str(len(VIEW + BUFFERS))
    assert {graded.rows["untouched"][name] for name in VIEW} == {"not attempted"}
    assert graded.rows["syntax"]["flat_copy"] == "failed"


@pytest.mark.slow
def test_nothing_is_changed_or_left_behind(graded):
    assert contents(graded.folder) == graded.before
    *pids, folder = graded.record.read_text(encoding="utf-8").splitlines()
    assert all(is_gone(int(pid)) for pid in pids)
    assert not Path(folder).exists()


@pytest.mark.slow
def test_the_terminal_gets_a_warning_and_progress_but_no_learners_output(graded):
    assert "not a sandbox" in graded.run.stderr
    assert "100%" in graded.run.stderr
    assert "xxxx" not in graded.run.stdout + graded.run.stderr


@pytest.mark.slow
def test_the_report_gives_an_exercises_commonest_mistake(graded):
    [topic] = [t for t in graded.page.select(".topic") if "split_heads" in t.h3.text]
    first = topic.select_one(".cause")
    assert first.b.text == "3 ×"
    assert MISTAKE.feedback.en.replace("`", "") in first.text
    assert "own package, patches, 김하늘 (1)" in first.text


@pytest.mark.slow
def test_the_report_is_self_contained_and_escaped(graded):
    assert not graded.page.select("link, [src], [href]")
    assert ["aria-sort" in script.text for script in graded.page("script")] == [True]
    assert "<script>alert(1)</script>" in graded.page.text
    assert "=1+1.zip/__MACOSX" in graded.page.footer.text


@pytest.mark.slow
def test_without_fork_a_notebook_that_keeps_crashing_is_hurried(tmp_path, monkeypatch):
    monkeypatch.setattr(supervision, "FORKS", False)
    monkeypatch.setattr(marking, "HURRY_AFTER_LOSSES", 1)
    path = tmp_path / "one.ipynb"
    path.write_text(filled(first="import os\n" + "os._exit(1)\n" * 30), encoding="utf-8")
    children = set(psutil.Process().children())
    results = grade(path, tmp_path / "out", seconds=60, megabytes=1000, seed=7)
    assert results.rows[0].passed(VIEW) == len(VIEW)
    assert "only its definitions" in results.rows[0].problems[-1]
    assert results.seed == 7
    assert set(psutil.Process().children()) <= children


@pytest.mark.slow
def test_kernels_do_not_outlive_a_killed_grader(tmp_path):
    record = tmp_path / "record"
    note = f"open({str(record)!r}, 'w').write(f'{{os.getpid()}} {{os.getppid()}}')"
    path = tmp_path / "one.ipynb"
    path.write_text(filled(first=f"import os\n{note}\n{LOOP}"), encoding="utf-8")
    with subprocess.Popen(command(path, tmp_path / "out", "--timeout", "100")) as grader:
        while grader.poll() is None and not (record.exists() and record.stat().st_size):
            time.sleep(0.1)
        grader.kill()
    pids = [int(pid) for pid in record.read_text(encoding="utf-8").split()]
    deadline = time.monotonic() + 60
    while not all(map(is_gone, pids)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert all(map(is_gone, pids))


def test_a_missing_extra_is_named(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "psutil", None)
    assert cli.main(["grade", str(tmp_path), "--out", str(tmp_path)]) == 2
    assert "pip install psutil" in capsys.readouterr().err
