"""The instructor's folder: timetable, notes, answer key, slides, and the means to grade."""

import re
from functools import partial
from pathlib import Path

import nbformat

from tensorwalk.checking.listings import listing, stub
from tensorwalk.grading.class_plan import FILE_NAME
from tensorwalk.text import Language
from tools.environment import ROOT
from tools.notebooks.clinic import catalogue_cells
from tools.notebooks.layout import CLINIC, chapter_slugs, package_folder
from tools.notebooks.source import Twins
from tools.standalone.copies import standalone_copy
from tools.workshop.archive import read_folder
from tools.workshop.class_plan import class_plan
from tools.workshop.cuts import as_runs, numbers_to_skip
from tools.workshop.learners import FileNames, address, file_names
from tools.workshop.programme import Lesson, Programme
from tools.workshop.rendering import HERE, pack_words, render
from tools.workshop.slides import Slide, cut_into_slides, reveal_assets
from tools.workshop.styles import each_rule_once
from tools.workshop.timetable import Schedule


def instructors_files(
    programme: Programme, schedules: list[Schedule], language: Language, site: Path
) -> dict[str, bytes]:
    names = file_names(programme)
    page = partial(
        render,
        language=language,
        title=programme.title[language],
        lessons=programme.lessons,
        schedules=schedules,
        names=names,
        notes_of=partial(notes_of, language=language),
        when_late=partial(when_late, language=language),
        skipped_slides=partial(skipped_slides, language=language),
        listing=listing,
        stub=stub,
    )
    files = {
        "README.html": page(f"instructor.{language}.html"),
        "timetable.html": page("timetable.html"),
        "notes.html": page("notes.html"),
        "answer-key.html": page("answer-key.html"),
        "programme.yml": programme.path.read_bytes(),
        "grade.py": (HERE / "static" / "grade.py").read_bytes(),
        **read_folder(package_folder(ROOT), "package/tensorwalk"),
        **{f"slides/assets/{name}": data for name, data in slide_assets(site, language).items()},
    }
    for lesson in programme.lessons:
        own = names[lesson.slug]
        files[f"slides/{lesson.slug}.html"] = deck(programme, lesson, language)
        if own.exercises:
            solutions = f"exercises/solutions/{language}/{lesson.slug}"
            copy = standalone_copy(ROOT, solutions, partial(_from_the_solutions, names))
            files[f"solutions/{lesson.slug}.ipynb"] = copy.encode("utf-8")
    return files | {FILE_NAME: class_plan(programme, language, files)}


def slides_of(lesson: Lesson, language: Language) -> list[Slide]:
    notebook = nbformat.read(ROOT / "chapters" / language / f"{lesson.slug}.ipynb", as_version=4)
    cells = notebook.cells
    if lesson.slug == CLINIC:  # Its catalogue is for looking up, and would be hundreds of slides.
        cells = cells[: -len(list(catalogue_cells(language, chapter_slugs(ROOT))))]
    return cut_into_slides(cells)


def deck(programme: Programme, lesson: Lesson, language: Language) -> bytes:
    page = render(
        "slides.html",
        language,
        title=programme.title[language],
        lesson=lesson,
        names=file_names(programme)[lesson.slug],
        notes=notes_of(lesson, language),
        slides=slides_of(lesson, language),
    )
    return each_rule_once(page.decode()).encode()


def slide_assets(site: Path, language: Language) -> dict[str, bytes]:
    """reveal.js, and the maths font that the site cut down to the book's formulas."""
    fonts = {file.name: file.read_bytes() for file in (site / "_static").glob("maths.*")}
    return reveal_assets(language) | fonts


def notes_of(lesson: Lesson, language: Language) -> str:
    notes = (b for b in lesson.chapter.blocks if isinstance(b, Twins) and b.is_notes)
    return "\n\n".join(block[language].text.strip() for block in notes)


def when_late(lesson: Lesson, language: Language) -> list[str]:
    """The paragraphs of a chapter's notes that say what to skip, without their bold opening."""
    pattern = rf"(?ms)^\*\*{pack_words(language)['when_late']}\W*?\*\*[,:]?\s*(.+?)(?:\n\n|\Z)"
    return re.findall(pattern, notes_of(lesson, language))


def skipped_slides(lesson: Lesson, language: Language) -> list[tuple[int, int]]:
    """The first and last number of each run of slides that `when_late` means."""
    return as_runs(
        numbers_to_skip(lesson.slug, slides_of(lesson, language), slides_of(lesson, "en"))
    )


def _from_the_solutions(names: dict[str, FileNames], page: str) -> str | None:
    target = address(names, page)
    return target and f"../../learners/{target}"
