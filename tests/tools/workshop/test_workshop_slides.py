"""What the decks say. tests/browser/test_slides.py has how they look and move."""

import re
from functools import cache

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tensorwalk.text import LANGUAGES
from tools.workshop.cuts import as_runs, cuts_of, numbers_of
from tools.workshop.instructor import slides_of, when_late
from tools.workshop.leads import lead_from
from tools.workshop.programme import SHIPPED, read_programme
from tools.workshop.slides import cut_into_slides
from tools.workshop.styles import each_rule_once

LESSONS = {
    one.slug: one for path in sorted(SHIPPED.glob("*.yml")) for one in read_programme(path).lessons
}
LONG = "A sentence that takes room" + ", and more room" * 20 + "."


@cache
def slides(slug, language):
    return slides_of(LESSONS[slug], language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_chapter_says_what_to_skip_when_late_and_on_which_slides(language):
    for slug, lesson in LESSONS.items():
        assert when_late(lesson, language), slug
        assert cuts_of(slug), f"Add {slug} to workshops/cuts.toml."
        for cut in cuts_of(slug):
            assert numbers_of(cut, slides(slug, language), slides(slug, "en")), (slug, cut)


def test_neighbouring_numbers_make_a_run():
    assert as_runs({9, 3, 4, 5, 11, 12}) == [(3, 5), (9, 9), (11, 12)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_slide_holds_a_widgets_call_or_opens_with_a_bare_pronoun(language):
    for slug in LESSONS:
        for slide in slides(slug, language):
            assert slide.heading, slug
            assert not re.match(r"(It|Its|They|그것|이것)\b", slide.lead.striptags()), slug
            if slide.kind == "code":
                assert not slide.body.striptags().startswith("tw.explore("), slug


@pytest.mark.parametrize(
    ("paragraph", "lead"),
    [
        (
            "The gradient is sparse. It reaches the picks.",
            "The gradient is sparse. It reaches the picks.",
        ),
        (f"{LONG} Look closely: it reaches only the picks.", ""),
        (
            f"The gradient is mostly zero. {LONG} But the picks get theirs.",
            "The gradient is mostly zero.",
        ),
        (f"{LONG} The gradient reaches only the picks.", "The gradient reaches only the picks."),
        (f"{LONG} 그래서 고른 원소에만 기울기가 닿습니다.", ""),
    ],
)
def test_a_lead_can_be_read_alone(paragraph, lead):
    assert lead_from(paragraph, is_widget=False) == lead


def test_code_does_not_stand_under_a_heading_alone():
    about, rule = "One sentence introduces two cells.", "Each box keeps its own coordinates."
    code = new_code_cell("x = 1")
    prose = [f"## First\n\n{about}", f"> {rule}\n\nAs a loop:", "## Second\n\nNow train it."]
    first, second, third = map(new_markdown_cell, prose)
    deck = cut_into_slides([first, code, code, second, code, third, code])
    leads = [slide.lead for slide in deck if slide.kind == "code"]
    assert leads == [about, about, f"{rule} As a loop:", "Now train it."]


def test_a_deck_keeps_only_the_last_copy_of_a_rule():
    page = "<style>{}</style><p>a{{x:1}}</p><style>{}</style>"
    first, second = "a{x:1}@media print{a{x:2}b{x:2}}b{x:1}", "@media print{a{x:2}}a{x:1}"
    kept = page.format("@media print{a{x:2}b{x:2}}b{x:1}", second)
    assert each_rule_once(page.format(first, second)) == kept
