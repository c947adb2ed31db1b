"""One visit to every page, which checks all that every page owes its reader."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import barriers, install_axe
from tests.browser.book_pages import CHAPTERS, PAGES, PART_REVIEWS
from tests.browser.screens import DESKTOP, PHONE
from tools.notebooks.layout import APPENDICES
from tools.site.languages import language_of
from tools.site.visit import visit

WEIGHT_LIMIT = 400_000
CHAPTER_WEIGHT_LIMIT = 170_000
# A graph's text form is for screen readers, and takes no room.
CUT_OFF_CODE = """() => [...document.querySelectorAll('article :is(pre, .tw-code, .tw-name)')]
    .filter(code => !code.matches('.tw-spoken'))
    .filter(code => code.checkVisibility() && code.scrollWidth > code.clientWidth + 1)
    .map(code => code.textContent)"""
# Hidden, the page is not laid out again when the next test changes the window's size.
LEAVE = "localStorage.clear(), sessionStorage.clear(), document.body.style.display = 'none'"
HOMES = ["home/en", "home/ko"]


@pytest.fixture(scope="module")
def shared_tab(browser):
    """A new tab, with axe to compile again, would cost as much as loading the page."""
    with browser.new_context() as context:
        tab = context.new_page()
        install_axe(tab)
        yield tab


@pytest.fixture
def tab(shared_tab):
    shared_tab.set_viewport_size(PHONE)
    shared_tab.emulate_media(color_scheme="light")
    yield shared_tab
    shared_tab.evaluate(LEAVE)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_accessible_and_works_without_a_kernel(tab, site, site_url, name):
    # Twins share their structure, so axe sees one on a dark phone and one on a light desktop.
    is_korean = language_of(name) == "ko"
    tab.emulate_media(color_scheme="dark" if is_korean else "light")
    limit = CHAPTER_WEIGHT_LIMIT if name.startswith("chapters/") else WEIGHT_LIMIT
    check_loading(tab, visit(tab, site, site_url, f"{name}.html"), limit)
    assert cut_off_code(tab) == []

    tab.set_viewport_size(PHONE if is_korean else DESKTOP)
    assert barriers(tab) == []

    if name in HOMES + CHAPTERS:
        tab.set_viewport_size(DESKTOP)
        check_explorers(tab, is_reference=name.endswith(APPENDICES))
        check_questions(tab)
    elif name in PART_REVIEWS:
        check_questions(tab)
    assert tab.page_errors() == []


def test_faint_text_a_nameless_button_and_a_link_out_of_reach_are_found(tab, site_url):
    tab.goto(f"{site_url}home/en.html")
    tab.locator("article p").last.evaluate(
        """p => {
            p.style.color = '#ddd';
            p.insertAdjacentHTML('afterend', '<button></button> <a href="#" tabindex="-1">Top</a>');
        }"""
    )
    found = [barrier.split()[0] for barrier in barriers(tab)]
    assert found == ["button-name", "color-contrast", "keyboard:"]


def test_a_link_that_only_a_shade_marks_is_found(tab, site_url):
    tab.goto(f"{site_url}home/en.html")
    link = '<a href="#" style="color: #333; text-decoration: none">here</a>'
    tab.locator("article p").first.evaluate("(p, link) => p.innerHTML += link", link)
    assert [barrier.split()[0] for barrier in barriers(tab)] == ["link-in-text-block"]


def test_faint_text_is_found_every_time_on_a_page_that_has_passed_before(tab, site_url):
    tab.goto(f"{site_url}chapters/en/09_cumsum.html")
    assert barriers(tab) == []
    in_code, under_arrows = "pre .mi { color: #ddd }", ".tw-scene .tw-name { color: #ddd }"
    # Without padding, a tall font's letters overhang the paper, and axe declines to judge them.
    known_ink_on_new_paper = "article h2 { padding: 0.5em; background: #444 }"
    for css in (in_code, under_arrows, known_ink_on_new_paper, in_code):
        style = tab.add_style_tag(content=css.replace("}", "!important }"))
        assert [barrier.split()[0] for barrier in barriers(tab)] == ["color-contrast"], css
        style.evaluate("style => style.remove()")


@pytest.mark.parametrize("unjudged", ["line-height: 0.5", "clip-path: inset(50%)"])
def test_faint_text_is_found_after_a_twin_that_axe_does_not_judge(tab, site_url, unjudged):
    tab.goto(f"{site_url}home/en.html")
    for styles, expected in (([unjudged], []), ([unjudged, ""], [["color-contrast", "(1):"]])):
        twins = "".join(
            f'<div style="background: #444; line-height: 3; {style}"><div>Faint</div></div>'
            for style in styles
        )
        tab.locator("article").evaluate("(article, twins) => article.innerHTML = twins", twins)
        assert [barrier.split()[:2] for barrier in barriers(tab)] == expected


def test_files_in_the_cache_count_toward_a_pages_weight(tab, page, site, site_url):
    name = "chapters/en/16_cross_entropy.html"
    first_visit = visit(page, site, site_url, name)
    assert {".css", ".js", ".woff"} <= {path.suffix for path in first_visit.files}
    visit(tab, site, site_url, name.replace("/en/", "/ko/"))
    assert visit(tab, site, site_url, name) == first_visit


def test_a_request_to_another_host_is_noted(tab, site, site_url):
    address, outside = f"{site_url}outside.html", "http://elsewhere.invalid/a.png"
    html = f'<img src="{outside}">'
    with tab.route(address, lambda route: route.fulfill(body=html, content_type="text/html")):
        assert visit(tab, site, site_url, "outside.html").outside_requests == (outside,)


def test_code_that_is_cut_off_is_found(tab, site_url):
    tab.goto(f"{site_url}chapters/en/02_view.html")
    tab.add_style_tag(content=".tw-line, .long-line { white-space: pre }")
    assert any("torch.tensor" in code for code in cut_off_code(tab))


def check_loading(tab, loaded, weight_limit):
    assert loaded.errors == ()
    assert loaded.outside_requests == ()
    assert 0 < loaded.gzipped_bytes <= weight_limit
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    names = {path.name for path in loaded.files}
    assert not names & {"search.js", "search-en.js", "search-ko.js"}
    assert tab.locator("math").count() or "maths.woff" not in names


def cut_off_code(tab):
    """The code that is wider than its box, in folds, answers and other frames too."""
    uncover = tab.add_style_tag(
        content="""details::details-content { content-visibility: visible }
        .tw-frame, .tw-answer, .tw-moment { display: block !important }"""
    )
    cut_off = tab.evaluate(CUT_OFF_CODE)
    uncover.evaluate("style => style.remove()")
    return cut_off


def check_explorers(tab, is_reference):
    explorers = tab.locator("form.tw-explore").all()
    assert explorers or is_reference, "every chapter has a figure with a control"
    for number, form in enumerate(explorers, start=1):
        first = shown(form)
        changed = any(shown(form) != first for _ in turn_each_control(form))
        assert changed, f"no control changes figure {number}"


def check_questions(tab):
    for form in tab.locator("form.tw-predict").all():
        expect(form.locator(".tw-answer")).to_be_hidden()
        form.get_by_role("radio").first.press("Space")
        expect(form.locator(".tw-answer")).to_be_visible()
        expect(form.locator(".tw-verdict:visible")).to_have_count(1)


def shown(form):
    frame = form.locator(".tw-frame:visible")
    expect(frame).to_have_count(1)
    return frame.inner_html()


def turn_each_control(form):
    """Step through the settings of one control after another, by keyboard alone."""
    for slider in form.locator(".tw-controls input[type=range]").all():
        for _ in range(int(slider.get_attribute("max"))):
            yield slider.press("ArrowRight")
    for select in form.locator("select").all():
        for _ in range(1, select.locator("option").count()):
            yield select.press("ArrowDown")
    for radio in form.locator(".tw-controls input[type=radio]").all():
        yield radio.press("Space")
