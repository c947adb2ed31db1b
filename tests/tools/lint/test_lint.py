"""The lint of sources. Stale notebooks are in test_generate.py, which has generated ones."""

import subprocess
import sys

import pytest

from tests.tools.notebooks.project import FIRST_LINE, add_chapter, cell, make_project, twins
from tools.environment import ROOT
from tools.lint.checks import lint_sources, main
from tools.notebooks.layout import chapter_slugs, package_folder


def findings(tmp_path, body):
    problems = lint_sources(make_project(tmp_path, body))
    return [(problem.line - FIRST_LINE, problem.message) for problem in problems]


def test_a_chapter_with_exercises_may_not_state_its_minutes(tmp_path):
    root = make_project(tmp_path, twins("a", "가"))
    (slug,) = chapter_slugs(root)
    (package_folder(root) / "bank" / slug).mkdir(parents=True)
    (package_folder(root) / "bank" / slug / "task.py").touch()
    (problem,) = lint_sources(root)
    assert problem.message.startswith("remove `minutes`")


def test_sound_prose_and_code_pass(tmp_path):
    shared = (
        "\n\n| a | b |\n|---|---|\n| `x**2` | $a*b*c$ |\n\n"
        "> **Note** `~mask`, `<b>`, 2 * 3, \\~\n\n"
        "$$\nx_i\n$$\n\n```text\n**a ~ <b>\n```\n[a](02_view.md) [b](09_later.md) <https://pytorch.org>"
    )
    body = twins(
        "## A\n`x` then `y`, a **view**" + shared, "## 가\n`y`, `x`, `x`, **뷰**(view)는" + shared
    )
    body += cell("torch.testing.assert_close(a, b)", "varies") + cell("assert a < 1", "varies")
    assert findings(tmp_path, body) == []


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("`dim=0`", "the inline code `dim=0`"),
        ("$x^2$", "the maths $x^2$"),
        ("$$\ny\n$$", "the maths $y$"),
        ("[a](https://pytorch.org)", "the link to https://pytorch.org"),
        ("```text\nx\n```", "the fenced block"),
        ("### Deep", "a heading of level 3"),
    ],
)
def test_twins_that_differ(tmp_path, extra, message):
    ((line, said),) = findings(tmp_path, twins("a", f"가\n\n{extra}"))
    assert line == 5
    assert said.startswith(message)
    assert said.endswith(f"missing from the en twin at line {FIRST_LINE}")


@pytest.mark.parametrize(
    ("trap", "message"),
    [
        ("**뷰(view)**는", "prints its asterisks"),
        ("**`view`**는", "prints its asterisks"),
        ("*뷰(view)*는", "prints its asterisks"),
        ("0~3 그리고 4~7", "en dash"),
        ("```{note}\nx\n```", "MyST"),
        (":::{note}", "MyST"),
        ("see {ref}`there`", "MyST"),
        ("> [!NOTE]", "write `> **Note**`"),
        ("a<br>b", "raw HTML (<br>)"),
        ("<details>", "raw HTML"),
        ("<!-- kr -->", "raw HTML"),
        ("# Title", "start headings at ##"),
        ("[a](gather.md)", "malformed link target 'gather.md'"),
        ("[a](06_gather.ipynb)", "malformed link target"),
        ("[a](06_gather.md#top)", "malformed link target"),
        ('[a](06_gather.md "title")', "malformed link target"),
        ("[a](06 gather.md)", "link is malformed"),
        ("[a](02_views.md)", "chapter 02 is 02_view.md"),
    ],
)
def test_a_trap_is_named_on_its_line(tmp_path, trap, message):
    prose = f"first\nsecond\n{trap}"
    found = findings(tmp_path, twins(prose, prose))
    assert [line for line, _ in found] == [3, 5 + prose.count("\n")]
    assert all(message in said for _, said in found)


def test_notes_are_linted_too(tmp_path):
    body = "<!-- notes en -->\n0~3\n<!-- notes ko -->\n가\n"
    assert [line for line, _ in findings(tmp_path, body)] == [1]


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (cell("x  # assert x\nassert True", "varies"), 0, "needs an assert"),
        (cell("assert x", "varies", "raises-exception"), 0, "cannot also be"),
        (cell("x = 1\nx +"), 2, "syntax error"),
        (cell("x = 1\n# NBVAL_IGNORE_OUTPUT"), 2, "switch nbval off"),
    ],
)
def test_faulty_cells(tmp_path, body, line, message):
    ((found_line, said),) = findings(tmp_path, body)
    assert found_line == line
    assert message in said


def test_a_missing_twin_does_not_hide_later_problems(tmp_path):
    found = findings(tmp_path, "<!-- en -->\na\n" + cell("x +"))
    assert [line for line, _ in found] == [0, 3]


def test_a_chapter_must_be_in_the_contents_under_a_number_of_its_own(tmp_path):
    root = make_project(tmp_path, cell("1"))
    add_chapter(root, "02_other", cell("1"))
    assert [problem.message for problem in lint_sources(root, ["02_other"])] == [
        "02_view.md has the same number",
        "this chapter is missing from _toc.yml: add `file: chapters/en/02_other`",
    ]


def test_the_command_names_file_and_line_of_the_chosen_chapter_only(tmp_path, capsys):
    root = make_project(tmp_path, twins("0~3", "가"))
    add_chapter(root, "03_broken", "stray")
    assert main(["02_view"], root) == 1
    said = capsys.readouterr().out
    assert f"chapters/source/02_view.md:{FIRST_LINE + 1}: tildes" in said
    assert "chapters/ko/02_view.ipynb:1: not generated yet" in said
    assert "03_broken" not in said
    assert main(["04_nothing"], root) == 2
    assert "The chapters are: 02_view, 03_broken" in capsys.readouterr().err


# The whole book is linted by a step of `python tasks.py test`.
LINT_TWO_CHAPTERS = """
import sys
from tools.lint.checks import ROOT, lint_sources, stale_notebooks

problems = lint_sources(ROOT, ["02_view", "19_clinic"])
assert "torch" not in sys.modules, "only the exercises need torch to be read"
problems += stale_notebooks(ROOT, ["02_view", "19_clinic"])
assert "jupyter_client" not in sys.modules, "the lint needs no kernel"
assert not problems, [problem.describe(ROOT) for problem in problems]
"""


def test_real_chapters_are_linted_without_a_kernel():
    assert subprocess.run([sys.executable, "-c", LINT_TWO_CHAPTERS], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("function", ["lambda k: draw(k)", "draw"])
def test_a_name_that_a_widget_reads_keeps_its_value(tmp_path, function):
    widget = cell(f"x = 1\ndef draw(k):\n    return x + k\ntw.explore({function}, k=[1, 2])")
    ((_, said),) = findings(tmp_path, widget + cell("k = 5") + cell("x = 2"))
    assert said.startswith("`x` is assigned again")


def test_an_appendix_has_no_number_to_share_and_comes_last(tmp_path):
    root = make_project(tmp_path, cell("1"))
    for slug in ("19_clinic", "19_indexing", "21_images"):
        add_chapter(root, slug, cell("1"))
    assert chapter_slugs(root) == ["02_view", "19_indexing", "21_images", "19_clinic"]
    assert not [problem for problem in lint_sources(root) if "same number" in problem.message]
