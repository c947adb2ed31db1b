"""The workshop slides, opened from a file as an instructor opens them."""

import re
from functools import cache

import pytest
from playwright.sync_api import expect

from tensorwalk.text import LANGUAGES
from tools.workshop.instructor import deck, slide_assets
from tools.workshop.programme import SHIPPED, read_programme

PROGRAMMES = [read_programme(path) for path in sorted(SHIPPED.glob("*.yml"))]
LESSONS = {lesson.slug: (one, lesson) for one in PROGRAMMES for lesson in one.lessons}
# Each slide with its question answered, and again at its last step: its smallest print as seen,
# how far anything sticks out of its pages, and whether a page ends in the middle of a row, a box
# or a step. Only a graph turns its pages as it steps.
MEASURE = """() => Reveal.getSlides().flatMap((slide, index) => [0, 1].flatMap((atEnd) => {
  Reveal.slide(index);
  slide.querySelector(".tw-right")?.click();
  const content = slide.querySelector(".content");
  const [slider] = currentSliders();
  if (!content || (atEnd && !slider)) return [];
  if (atEnd) moveSlider(slider, Number(slider.max));
  showPage(content, 0);
  const stage = content.parentElement.getBoundingClientRect();
  const scale = content.getBoundingClientRect().width / content.offsetWidth;
  const sizes = [...slide.querySelectorAll(".sheet :not(style)")]
    .filter((part) => hasText(part) && part.checkVisibility())
    .map((part) => {
      const matrix = part.getScreenCTM?.();
      const own = matrix ? Math.hypot(matrix.a, matrix.b) : content.contains(part) ? scale : 1;
      return parseFloat(getComputedStyle(part).fontSize) * own;
    });
  const boxesOf = (selector) => [...content.querySelectorAll(selector)].filter(isShown)
    .map((part) => part.getBoundingClientRect()).filter((box) => box.width);
  const cuts = content.pages.slice(1).map(([top]) => stage.top + top * scale);
  const end = (cuts.at(-1) ?? stage.top) + stage.height;
  const overhangs = boxesOf(":not(svg *, math *, .tw-arrows, :has(*)), .tw-plot, td")
    .flatMap((box) => [box.right - stage.right, box.bottom - end]);
  const isCut = (box) => cuts.some((y) => box.top + 4 < y && y < box.bottom - 4);
  return {
    number: index + 1, atEnd,
    scale, pages: content.pages.length, print: Math.min(...sizes),
    outside: Math.max(...overhangs),
    cutThrough: boxesOf("tr, .tw-plot, .tw-graph rect").some(isCut)
      || Boolean(atEnd && cuts.length && !content.querySelector(".tw-graph")),
  };
}))"""


@pytest.fixture(scope="module")
def address_of(tmp_path_factory, site):
    folder = tmp_path_factory.mktemp("슬라이드 폴더")
    for language in LANGUAGES:
        (folder / language / "assets").mkdir(parents=True)
        for name, data in slide_assets(site, language).items():
            (folder / language / "assets" / name).write_bytes(data)

    @cache
    def address_of(slug, language):
        path = folder / language / f"{slug}.html"
        path.write_bytes(deck(*LESSONS[slug], language))
        return path.as_uri()

    return address_of


@pytest.fixture
def show(page, address_of):
    """Open a deck at its first slide that holds `selector`, and return that slide."""

    def show(slug, selector="h1", language="ko"):
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(address_of(slug, language))
        page.wait_for_function("Reveal.isReady()")
        page.evaluate(
            "s => Reveal.slide(Reveal.getSlides().findIndex((slide) => slide.querySelector(s)))",
            selector,
        )
        return page.locator("section.present")

    return show


def position(page):
    return page.evaluate("Reveal.getIndices().h")


@pytest.mark.parametrize("slug", LESSONS)
def test_every_slide_is_whole_legible_and_offline(page, show, slug):
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("requestfailed", lambda request: trouble.append(request.url))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
    for language in LANGUAGES:
        show(slug, language=language)
        slides = page.evaluate(MEASURE)
        assert 10 < slides[-1]["number"] < 60
        trouble += [
            (language, s) for s in slides if s["outside"] > 2 or s["print"] < 16 or s["cutThrough"]
        ]
        assert len({slide["number"] for slide in slides if slide["pages"] > 1}) <= 5, language
    assert trouble == []


def test_a_control_used_with_the_mouse_leaves_the_arrows_to_the_slides(page, show):
    slide = show("06_gather", ".tw-explore [type=radio]")
    start, before = position(page), slide.locator(".tw-frame:visible").inner_text()
    second = slide.get_by_role("radio").nth(1)
    place = second.bounding_box()
    second.click()
    after = slide.locator(".tw-frame:visible").inner_text()
    assert after != before
    assert second.bounding_box() == place
    page.keyboard.press("ArrowRight")
    expect(slide.locator(".tw-step-count:visible span")).to_have_text("1")
    page.keyboard.press("ArrowLeft")
    assert position(page) == start
    assert slide.locator(".tw-frame:visible").inner_text() == after


def test_a_control_reached_with_tab_keeps_the_arrows_but_not_a_clicker(page, show):
    slider = show("06_gather", ".tw-controls [type=range]").get_by_role("slider").first
    start = position(page)
    page.keyboard.press("Tab")
    expect(slider).to_be_focused()
    page.keyboard.press("ArrowRight")
    assert (slider.input_value(), position(page)) == ("1", start)
    page.keyboard.press("PageDown")
    expect(page.locator(".present .tw-step-count:visible span")).to_have_text("1")
    assert slider.input_value() == "1"


@pytest.mark.parametrize(("onward", "back"), [("PageDown", "PageUp"), ("ArrowRight", "ArrowLeft")])
def test_a_clicker_goes_through_a_figures_steps_and_then_turns(page, show, onward, back):
    slider = show("06_gather", ".tw-step-bar").get_by_role("slider")
    start, seen = position(page), []
    for key in (onward, onward, back, onward, onward):
        page.keyboard.press(key)
        seen.append(slider.input_value())
    assert (seen, position(page)) == (["1", "2", "1", "2", "3"], start)
    page.keyboard.press(onward)
    assert position(page) == start + 1
    page.keyboard.press("p")
    page.keyboard.press("p")
    assert position(page) == start - 1


def test_arrows_on_a_step_control_or_a_grid_never_turn_the_slide(page, show):
    slide = show("06_gather", ".tw-step-bar")
    start = position(page)
    slide.locator(".tw-step-next").click()
    page.keyboard.press("PageDown")  # It goes on from where the mouse left off.
    assert slide.get_by_role("slider").input_value() == "2"
    slide.locator(".tw-step-back").click()
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    assert (slide.get_by_role("slider").input_value(), position(page)) == ("3", start)
    slide.locator(".tw-cell").first.click()
    for key in ("ArrowLeft", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(slide.locator(".tw-cell:focus")).to_have_text("21")
    assert position(page) == start


def test_a_split_slide_shows_each_page_under_one_number(page, show):
    stage = show("22_real_model", ".tw-walk").locator(".stage")
    start, pages = position(page), page.evaluate("currentContent().pages.length")
    assert pages > 1
    for number in range(1, pages + 1):
        assert (stage.get_attribute("data-page"), position(page)) == (f"({number}/{pages})", start)
        page.keyboard.press("PageDown")
    assert position(page) == start + 1


def test_a_question_hides_its_answer_until_one_is_chosen(page, show):
    slide = show("06_gather", ".tw-predict")
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(slide.get_by_role("radio").nth(1)).to_be_focused()
    expect(slide.locator(".tw-why")).to_be_hidden()
    page.keyboard.press("Space")
    expect(slide.locator(".tw-why")).to_be_visible()


def test_the_speakers_window_has_the_notes_and_the_packs_language(page, show):
    show("06_gather")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    expect(speaker.locator(".speaker-controls-notes")).to_contain_text("자주 막히는 곳")
    labels = speaker.locator(".label, option, .speaker-layout-label, .clock").all_text_contents()
    assert len(labels) > 8
    assert not re.search("[A-Za-z]", " ".join([speaker.title(), *labels]))
    page.evaluate("Reveal.slide(3)")
    counts = [
        window.locator(".present .tw-step-count span")
        for window in (speaker.frame_locator("#current-slide iframe"), page)
    ]
    expect(counts[0]).to_have_text("0")
    for step in "12":
        speaker.keyboard.press("PageDown")
        for count in counts:
            expect(count).to_have_text(step)
