"""Each thing that the site's theme does, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.book_pages import CHAPTERS
from tests.browser.screens import PHONE
from tests.sample_book import sample_site
from tools.serving import serve_folder
from tools.site.visit import visit

COLOURS = """element => [getComputedStyle(element).color, getComputedStyle(element).backgroundColor]
    .map(colour => colour.match(/[\\d.]+/g).map(Number))"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    site = sample_site(tmp_path_factory.getbasetemp())
    with serve_folder(site, prefix="/sample/") as url:
        yield site, url


def is_dark(page):
    text, background = page.locator("body").evaluate(COLOURS)
    return sum(background) < sum(text)


def test_the_switch_leads_to_the_same_chapter_and_back(page, site_url):
    page.goto(f"{site_url}chapters/en/02_view.html")
    page.get_by_role("link", name="한국어").click()
    expect(page).to_have_url(f"{site_url}chapters/ko/02_view.html")
    expect(page.locator("article p").first).to_have_css("word-break", "keep-all")
    page.get_by_role("link", name="English").click()
    expect(page).to_have_url(f"{site_url}chapters/en/02_view.html")


def test_the_switch_keeps_the_place(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}chapters/en/02_view.html")
    cell = page.locator("article .cell:visible").nth(12)
    cell.evaluate("cell => cell.scrollIntoView()")
    top = cell.bounding_box()["y"]
    for language in ("ko", "en"):
        page.locator("#language-switch").click()
        page.wait_for_function(f"document.documentElement.lang === '{language}' && scrollY > 0")
        # The page is asked, since Playwright can miss an address that changes so soon.
        assert page.evaluate("location.href") == f"{site_url}chapters/{language}/02_view.html"
        assert cell.bounding_box()["y"] == pytest.approx(top, abs=20)


def test_twin_pages_have_the_same_landmarks(site):
    landmark = re.compile(r'<h[23] |class="cell[ "]')
    for page in site.glob("**/en/*.html"):
        twin = page.parents[1] / "ko" / page.name
        ours, theirs = (landmark.findall(p.read_text(encoding="utf-8")) for p in (page, twin))
        assert ours == theirs, page


def test_a_phone_has_the_outline_with_the_current_section_marked(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}chapters/en/02_view.html")
    button, outline = page.get_by_role("button", name="On this page"), page.locator("#sections")
    expect(outline).to_be_hidden()
    button.click()
    outline.get_by_role("link", name="Traps").click()
    expect(outline).to_be_hidden()
    expect(page.locator("#traps")).to_be_in_viewport()
    expect(outline.locator("[aria-current]")).to_have_text("Traps")
    button.press("Enter")
    expect(outline.get_by_role("link", name="Traps")).to_be_focused()


def test_the_phone_menu_opens_closes_and_leads_to_a_chapter(browser, site_url):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(f"{site_url}home/ko.html")
        menu, sidebar = page.get_by_role("button", name="메뉴"), page.locator("#sidebar")
        expect(sidebar).to_be_hidden()
        for close in (
            lambda: page.touchscreen.tap(380, 400),
            lambda: page.keyboard.press("Escape"),
        ):
            menu.tap()
            expect(sidebar).to_be_in_viewport()
            close()
            expect(sidebar).to_be_hidden()
        menu.tap()
        sidebar.get_by_role("link", name="텐서 만들기").tap()
        expect(page).to_have_url(f"{site_url}chapters/ko/01_tensors.html")


def test_dark_mode_follows_the_system_until_the_reader_chooses(page, site_url):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site_url}home/en.html")
    assert is_dark(page)
    page.get_by_role("button", name="Dark mode").click()
    assert not is_dark(page)
    page.goto(f"{site_url}home/ko.html")
    assert not is_dark(page)


def test_a_figure_has_no_light_box_in_dark_mode(page, site_url):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site_url}{CHAPTERS[0]}.html")
    body_text, _ = page.locator("body").evaluate(COLOURS)
    around = page.locator(".tw").first.locator("xpath=ancestor-or-self::*[ancestor::body]").all()
    assert around
    for element in around:
        assert element.evaluate(COLOURS) == [body_text, [0, 0, 0, 0]]


def test_code_can_be_unfolded_and_copied(page, sample):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{sample[1]}chapters/ko/01_first.html")
    expect(page.get_by_text("folded")).to_be_hidden()
    page.get_by_text("코드 보기").click()
    page.locator(".fold").get_by_role("button", name="복사").click()
    expect(page.locator(".fold button")).to_have_text("복사했습니다")
    assert page.evaluate("navigator.clipboard.readText()") == "folded = 1"


def test_a_particle_never_starts_a_line(page, sample):
    page.goto(f"{sample[1]}exercises/ko/01_first.html")
    paragraph = page.locator("article p")
    expect(paragraph).to_have_text("item()을 전치(transpose)를")
    lines = paragraph.evaluate(
        """p => {
            p.style.cssText = 'width: 0; overflow-wrap: normal';
            return p.offsetHeight / parseFloat(getComputedStyle(p).lineHeight);
        }"""
    )
    assert round(lines) == 3  # item()을, 전치, (transpose)를


def test_a_long_error_wraps_on_a_phone(page, sample):
    page.set_viewport_size(PHONE)
    page.goto(f"{sample[1]}chapters/en/02_second.html")
    expect(page.locator(".expected-error p")).to_have_text("Expected error")
    message = page.locator(".expected-error pre")
    assert message.evaluate("pre => pre.scrollWidth <= pre.clientWidth")


def test_maths_is_drawn_with_brackets_that_grow(page, sample):
    loaded = visit(page, *sample, "chapters/ko/02_second.html")
    assert "maths.woff" in {path.name for path in loaded.files}
    assert loaded.errors == ()
    bracket = page.locator("div.math mo", has_text="(").bounding_box()
    fraction = page.locator("div.math mfrac").bounding_box()
    assert bracket["height"] >= 0.9 * fraction["height"]
