"""The reviews, the placement test and the missed questions, on a phone and opened as files."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import barriers, install_axe
from tests.browser.book_pages import CONTENTS
from tests.browser.screens import PHONE
from tests.browser.site.offers import choose, read_offer
from tools.environment import ROOT
from tools.site.reviews.selection import placement_stretches

EVENING = datetime(2030, 3, 1, 23, tzinfo=UTC)


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport=PHONE, timezone_id="UTC") as context:
        tab = context.new_page()
        yield tab
        assert tab.page_errors() == []


@pytest.fixture
def go(phone, site):
    def go(name, day=0):
        phone.clock.set_fixed_time(EVENING + timedelta(days=day, hours=-15 if day else 0))
        phone.goto((site / f"{name}.html").as_uri())

    return go


def answer(question, right):
    question.locator("input.tw-right" if right else "input:not(.tw-right)").first.click()


def answer_all(questions, wrong):
    questions.evaluate_all(
        """(all, wrong) => all.forEach((one, n) =>
            one.querySelector(wrong.includes(n) ? "input:not(.tw-right)" : ".tw-right").click())""",
        wrong,
    )


def test_a_review_names_a_chapter_only_after_the_answer_and_counts_first_tries(phone, go):
    go("reviews/en/part_2")
    questions, findings = phone.locator(".asked"), phone.locator(".findings")
    expect(phone.locator(".asked a:visible")).to_have_count(0)
    codes = phone.locator(".tw-prompt + .tw-code")
    assert codes.evaluate_all("all => all.every(code => code.scrollWidth <= code.clientWidth)")
    answer(questions.first, right=False)
    chapter = questions.first.get_by_role("link").inner_text()
    answer_all(questions, wrong=[])
    total = questions.count()
    expect(findings).to_contain_text(f"{total - 1} of {total} right")
    expect(findings.locator("li")).to_have_text([chapter])

    go("reviews/ko/part_2")
    expect(findings).to_contain_text(f"{total}문제 중 {total - 1}문제")
    expect(phone.locator("[aria-current] .mark")).to_have_text("✓")
    go("reviews/ko/missed", day=1)
    expect(phone.locator(".asked form")).to_have_count(1)


def test_pages_opened_as_files_share_a_record_even_if_each_has_its_own_storage(phone, go):
    # Firefox's rule for files, in Chromium.
    phone.add_init_script(
        """for (const name of ["getItem", "setItem"]) {
            const real = Storage.prototype[name];
            Storage.prototype[name] = function (key, ...rest) {
                return real.call(this, location.pathname + key, ...rest);
            };
        }"""
    )
    go("chapters/en/06_gather")
    answer(phone.locator("form.tw-predict").first, right=False)
    phone.frames[1].wait_for_function("tensorwalk.progress.attempted().length")
    go("reviews/ko/missed", day=1)
    expect(phone.locator(".asked form")).to_have_count(1)


def test_arrow_keys_reach_a_choice_without_answering(phone, go):
    go("chapters/en/06_gather")
    form = phone.locator("form.tw-predict").first
    form.get_by_role("radio").first.focus()
    phone.keyboard.press("ArrowDown")
    phone.keyboard.press("ArrowDown")
    expect(form.locator(":checked")).to_have_count(0)
    phone.keyboard.press("Space")
    expect(form.get_by_role("radio").nth(2)).to_be_checked()


def test_the_placement_test_narrows_the_first_miss_down_to_a_chapter(phone, go):
    stretches = placement_stretches(CONTENTS, ROOT)
    number, (earlier, later) = next((n, run) for n, run in enumerate(stretches) if len(run) == 2)
    go("reviews/en/placement")
    questions, start = phone.locator("#placement > .asked"), phone.locator(".findings .start")
    extra = phone.locator("[data-narrows]:visible")
    expect(questions).to_have_count(12)

    answer_all(questions, wrong=[])
    expect(phone.locator(".findings")).to_contain_text("12 of 12 right")
    expect(start).to_have_count(0)
    for knows_earlier, chapter in [(True, later.chapter), (False, earlier.chapter)]:
        phone.get_by_role("button", name="Clear the answers").click()
        answer_all(questions, wrong=[number, 11])
        expect(start).to_have_count(0)
        answer(extra, right=knows_earlier)
        expect(start).to_have_attribute("href", f"../../chapters/en/{chapter}.html")

    answer(extra, right=True)  # too late
    go("reviews/ko/placement")
    expect(start).to_have_attribute("href", f"../../chapters/ko/{earlier.chapter}.html")
    assert stretches[11][-1].chapter in phone.locator(".findings li a").last.get_attribute("href")
    go("reviews/ko/missed", day=1)
    expect(phone.locator(".findings")).to_contain_text("다시 풀 문제가 없습니다")


def test_a_miss_comes_back_at_growing_intervals(phone, go):
    go("chapters/en/06_gather")
    answer(phone.locator("form.tw-predict").first, right=False)
    answer(phone.locator("form.tw-predict").nth(1), right=True)
    asked, next_time = phone.locator(".asked"), phone.locator(".next-time")

    go("reviews/en/missed")
    expect(phone.locator(".findings")).to_contain_text("Coming back tomorrow: 1")
    phone.get_by_role("button", name="Practise them early").click()
    expect(asked.locator(".fold pre")).to_contain_text("scores = ")
    answer(asked, right=True)
    expect(next_time).to_contain_text("tomorrow")

    go("home/en", day=1)
    expect(phone.locator("#resume")).to_contain_text("6. ")
    expect(phone.locator("#due")).to_have_text("To review today: 1")
    go("reviews/en/missed", day=1)
    answer(asked, right=True)
    go("reviews/en/missed", day=3)
    expect(phone.locator(".findings")).to_contain_text("Nothing is left for today")
    expect(asked).to_have_count(0)
    for day, right, says in [
        (4, False, "tomorrow"),
        (5, True, "in 3 days"),
        (9, True, "in 7 days"),
        (16, True, "in 14 days"),
        (30, True, "in 30 days"),
        (60, True, "will not come back"),
    ]:
        go("reviews/en/missed", day)
        answer(asked, right)
        answer(asked, not right)  # The answer is showing, so this does not count.
        expect(next_time).to_contain_text(says)


def test_a_missed_exercise_comes_back_with_its_task_and_nothing_ticked(phone, go, site):
    install_axe(phone)
    offer = read_offer(site, "en", "price_paid")
    picks = {right: offer.answers(right=right)[0] for right in (True, False)}
    go("exercises/en/06_gather")
    choose(phone, "price_paid", picks[False])
    choose(phone, "price_paid", picks[True])

    go("reviews/en/missed", day=1)
    expect(phone.locator(".asked")).to_contain_text("def price_paid(")
    expect(phone.locator(".asked :is(:checked, .tw-fold)")).to_have_count(0)
    choose(phone, "price_paid", picks[True])
    expect(phone.locator(".next-time")).to_contain_text("in 3 days")
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert barriers(phone) == []


def test_everything_that_can_be_missed_can_come_back_ten_at_a_time(phone, go, site):
    go("reviews/en/missed")
    pages = phone.evaluate("Object.values(tensorwalk.book.pages)")
    ids = sorted({id_ for page in pages for id_ in page["questions"] + page["exercises"]})
    for language in ("en", "ko"):
        folder = site / "_static/returning" / language
        assert [id_ for id_ in ids if not (folder / f"{id_}.js").is_file()] == []

    miss = [{"at": 1, "right": False, "how": "code"}]
    record = json.loads(phone.evaluate("tensorwalk.progress.exported()"))
    record["attempts"] = dict.fromkeys([*ids[:13], "of_another_edition"], miss)
    phone.evaluate("text => tensorwalk.progress.merge(text)", json.dumps(record))
    expect(phone.locator("[aria-current] .mark")).to_have_text("13")
    for count in (10, 13):
        phone.get_by_role("button", name="Ask me more").click()
        expect(phone.locator(".asked[data-id]")).to_have_count(count)
