"""Answering exercises on the built site, without a kernel."""

import linecache
import re
from difflib import SequenceMatcher
from itertools import product
from math import sqrt
from statistics import mean

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tensorwalk import bank
from tensorwalk.practice.verdicts import assess
from tests.browser.accessibility import barriers, install_axe
from tests.browser.screens import PHONE
from tests.browser.site.offers import choose, read_offer
from tools.environment import ROOT
from tools.site.answers.pages import exercises_on
from tools.site.visit import visit


def typicality(option, options):
    """By characters, which is not how the build measures it."""
    return sum(SequenceMatcher(None, option, other, autojunk=False).ratio() for other in options)


GUESSES = {
    "shortest": lambda option, options: -len(option),
    "longest": lambda option, options: len(option),
    "most typical": typicality,
    "least typical": lambda option, options: -typicality(option, options),
    "first": lambda option, options: -options.index(option),
    "last": lambda option, options: options.index(option),
}


@pytest.fixture(scope="module")
def offers(site):
    return {name: read_offer(site, "en", name) for name in bank.index()}


def test_every_combination_of_every_exercise_has_a_verdict_in_both_languages(site, offers):
    for name, offer in offers.items():
        korean = read_offer(site, "ko", name)
        assert list(offer.verdicts) == list(product(*(range(len(b)) for b in offer.blanks))), name
        assert offer.answers(right=True), name
        assert len(offer.answers(right=False)) >= 2, name
        assert korean.blanks == offer.blanks
        assert korean.answers(right=True) == offer.answers(right=True)
        for picks, verdict in offer.verdicts.items():
            assert "not-attempted" not in verdict["html"], name
            assert re.search("[가-힣]", korean.verdicts[picks]["html"])


def test_short_answers_are_built_from_parts_and_most_known_mistakes_are_met(offers):
    assert len(offers["price_paid"].blanks) > 1
    assert len(offers["FeatureScaler"].blanks) == 1
    explained = [
        any("tw-cause" in verdict["html"] for verdict in offer.verdicts.values())
        for offer in offers.values()
    ]
    assert mean(explained) > 0.9


@pytest.mark.parametrize("name", ["price_paid", "merge_heads", "FeatureScaler", "descend"])
def test_the_code_on_the_page_gets_the_same_verdict_from_the_checker(offers, name):
    exercise, offer = bank.load(name), offers[name]
    for picks, shown in offer.verdicts.items():
        code, cell = offer.code(picks), f"<cell {name} {picks}>"
        # A notebook keeps each cell's source, and the clinic reads the failing line in it.
        linecache.cache[cell] = (len(code), None, code.splitlines(keepends=True), cell)
        names = dict(exercise.draw_cases.__globals__, __name__="__main__")
        exec(compile(code, cell, "exec"), names)
        verdict = assess(exercise, names[name])
        assert verdict.passed == shown["right"]
        if verdict.status != "not attempted":  # the bug that the exercise starts from
            words = BeautifulSoup(shown["html"], "html.parser").text
            remarks = BeautifulSoup(verdict.figure.body, "html.parser").select(".tw-remark")
            assert all(remark.text in words for remark in remarks)


def test_no_name_comment_or_markup_tells_the_options_apart(offers):
    for name, offer in offers.items():
        exercise = bank.load(name)
        answers = [*exercise.alternatives, *(mistake.answer for mistake in exercise.mistakes)]
        for picks in offer.verdicts:
            code = offer.code(picks)
            assert not re.search('#|"""', code), name
            assert not {a.__name__ for a in answers} & {*re.findall(r"(?:def|class) (\w+)", code)}
        for group in offer.form("fieldset"):
            assert len({(*label.attrs, *label.input.attrs) for label in group("label")}) == 1


def favourites(options, guess):
    scores = [round(GUESSES[guess](option, options), 6) for option in options]
    return [number for number, score in enumerate(scores) if score == max(scores)]


@pytest.mark.parametrize("guess", GUESSES)
def test_guessing_by_looks_does_no_better_than_about_chance(offers, guess):
    """Whole answers, and then single blanks. Chance itself strays by a standard deviation."""
    wholes, singles = [], []
    for offer in offers.values():
        right = offer.answers(right=True)
        liked = [favourites(options, guess) for options in offer.blanks]
        chance = len(right) / len(offer.verdicts)
        wholes.append((mean(picks in right for picks in product(*liked)), chance))
        for number, options in enumerate(offer.blanks):
            good = {picks[number] for picks in right}
            singles.append((mean(n in good for n in liked[number]), len(good) / len(options)))
    for trials in (wholes, singles):
        won, expected = (sum(column) for column in zip(*trials, strict=True))
        deviation = sqrt(sum(chance * (1 - chance) for _, chance in trials))
        print(f"{guess}: {won:.1f} of {len(trials)}, and {expected:.1f} by chance")
        assert won <= expected + 2.5 * deviation


def test_the_page_says_only_what_can_be_done_and_loads_no_choice(page, site, site_url):
    loaded = visit(page, site, site_url, "exercises/en/06_gather.html")
    assert not [path for path in loaded.files if "answers" in path.parts[-3:]]
    text = page.locator("article").inner_text()
    assert not re.search(r"run its cell|tw\.check|tw\.progress|Run the notebook", text)
    assert page.locator("article").get_by_role("radio").count() == 0
    names = exercises_on(ROOT, "exercises/en/06_gather")
    expect(page.locator(".answer-choices")).to_have_count(len(names))
    with page.expect_download():
        page.locator(".to-colab a").first.click()
    expect(page.locator(".to-colab").first).to_contain_text("Upload notebook")
    assert page.locator("body").inner_text().count("Upload notebook") == 1


def test_a_line_is_built_by_keyboard_and_each_choice_gets_its_own_feedback(page, site_url, offers):
    install_axe(page)
    page.goto(f"{site_url}exercises/en/06_gather.html")
    offer, answering = offers["price_paid"], page.locator(".answering[data-for=price_paid]")
    answering.locator("summary").first.press("Enter")
    answering.get_by_role("button", name="Check").press("Enter")
    expect(answering.locator(".verdict")).to_have_text("Choose a part for every blank first.")

    wrong = next(p for p in offer.answers(right=False) if "tw-grid" in offer.verdicts[p]["html"])
    expect(choose(page, "price_paid", wrong).locator(".tw-grid").first).to_be_visible()
    expect(answering.locator(".outcome")).to_have_text("✗ Not yet")
    assert barriers(page) == []

    right = offer.answers(right=True)[0]
    answering.locator("summary").first.focus()
    for options, before, pick in zip(offer.blanks, wrong, right, strict=True):
        page.keyboard.press("Tab")
        for _ in range((pick - before) % len(options)):
            page.keyboard.press("ArrowDown")
    expect(answering.locator(".verdict")).to_be_empty()
    expect(answering.locator(".frame")).to_contain_text(offer.code(right).split("return ")[1])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(answering.locator(".verdict")).to_contain_text("is right on all")
    expect(page.locator("#solved p")).to_contain_text("1 of")
    assert page.page_errors() == []


def test_a_version_is_picked_on_a_dark_phone_and_from_a_file(browser, site, site_url):
    with browser.new_context(viewport=PHONE, color_scheme="dark", has_touch=True) as context:
        page = context.new_page()
        install_axe(page)
        right = read_offer(site, "ko", "FeatureScaler").answers(right=True)[0]
        for root in (f"{site.as_uri()}/", site_url):
            page.goto(f"{root}exercises/ko/13_buffers.html")
            verdict = choose(page, "FeatureScaler", right)
            expect(verdict).to_contain_text("모두 통과했습니다")
            expect(verdict).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert barriers(page) == []


def test_choices_that_fail_to_load_say_so_and_load_on_the_next_try(page, site_url):
    page.goto(f"{site_url}exercises/en/06_gather.html")
    page.route("**/price_paid.js", lambda route: route.abort(), times=1)
    fold = page.locator(".answer-choices").first
    fold.locator("summary").click()
    expect(fold).to_contain_text("could not load")
    fold.locator("summary").click()
    fold.locator("summary").click()
    expect(fold.get_by_role("radio").first).to_be_visible()
