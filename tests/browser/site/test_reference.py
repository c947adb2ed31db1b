import re

import pytest

from tests.browser.screens import PHONE
from tools.site.search.vocabulary import vocabulary


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_cheat_sheet_prints_on_one_page(page, site_url, language, paper):
    page.goto(f"{site_url}chapters/{language}/20_reference.html")
    page.emulate_media(media="print")
    assert page.locator(".tw-card:visible").count() == page.locator(".tw-card").count() > 10
    pdf = page.pdf(format=paper, margin=dict.fromkeys(["top", "right", "bottom", "left"], "15mm"))
    assert len(re.findall(rb"/Type\s*/Page\b", pdf)) == 1


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_front_page_offers_three_routes(page, site_url, language):
    page.goto(site_url)
    links = page.locator(f".pitch[lang={language}] p:last-child a")
    start, by_function, by_error = links.evaluate_all("links => links.map(link => link.href)")
    assert start.endswith(f"{language}/01_tensors.html")
    assert by_error.endswith(f"{language}/19_clinic.html")
    page.goto(by_function)
    page.locator(".function-index").get_by_text("gather", exact=True).click()
    page.wait_for_url(f"**/chapters/{language}/06_gather.html")


def test_on_a_phone_each_cell_of_a_wide_table_names_its_column(page, site_url):
    page.goto(f"{site_url}chapters/ko/20_reference.html")
    labels = page.locator("tr", has_text="변화도").locator("[data-column]:visible")
    assert labels.count() == 0
    page.set_viewport_size(PHONE)
    shown = labels.evaluate_all("all => all.map(one => getComputedStyle(one, '::before').content)")
    assert shown == ['"영어"', '"다른 표기"', '"뜻"']


def test_the_glossary_feeds_the_search():
    [group] = [group for group in vocabulary("ko")["synonyms"] if "변화도" in group]
    assert {"기울기", "gradient", "그래디언트"} < set(group)


@pytest.mark.parametrize("locale", ["en-US", "ko-KR"])
def test_the_front_page_shows_the_tools_at_work_in_the_browsers_language(browser, site_url, locale):
    with browser.new_context(locale=locale) as context:
        page = context.new_page()
        page.goto(site_url)
        showcase = page.locator(".showcase:visible")
        assert showcase.get_attribute("lang") == locale[:2]
        assert "query_states" in showcase.locator(".exhibit-shapes").inner_text()
        assert "20 × 20" in showcase.locator(".exhibit-watch").inner_text()
        figure = showcase.locator(".exhibit-show")
        figure.get_by_role("slider").press("End")
        assert "scores[1, index[1, 0]]" in " ".join(figure.inner_text().split())
