"""What figures do on the site, with no kernel behind them."""

import pytest
from playwright.sync_api import expect

from tests.browser.screens import PHONE

LIT = """figure => [...figure.querySelectorAll('.tw-cell')]
    .filter(cell => getComputedStyle(cell).outlineStyle === 'solid').map(cell => cell.innerText)"""


@pytest.mark.parametrize("name", ["home/en", "chapters/en/02_view", "chapters/ko/02_view"])
@pytest.mark.parametrize("gesture", ["hover", "tap", "keyboard"])
def test_pointing_at_a_cell_lights_the_cells_linked_to_it(browser, site_url, name, gesture):
    with browser.new_context(viewport=PHONE, has_touch=gesture == "tap") as context:
        page = context.new_page()
        page.goto(f"{site_url}{name}.html")
        figure = page.locator(".tw-storage:visible").first
        cells = figure.locator(".tw-cell")
        assert figure.evaluate(LIT) == []
        if gesture == "keyboard":
            cells.first.focus()
            page.keyboard.press("ArrowRight")
        else:
            getattr(cells.nth(1), gesture)()
        lit = figure.evaluate(LIT)
        assert 2 <= len(lit) < cells.count()
        # They all read one place in storage, so they all show one value.
        assert {text.split()[0] for text in lit} == {cells.nth(1).inner_text().split()[0]}


def test_a_grid_is_one_tab_stop_with_arrow_keys_inside(page, site_url):
    page.goto(f"{site_url}home/en.html")
    grid = page.locator(".tw-grid:visible", has_text="(3, 4)")
    cells = grid.locator(".tw-cell")
    cells.first.focus()
    moves = {"ArrowUp": 0, "ArrowRight": 1, "ArrowDown": 5, "ArrowLeft": 4, "End": 11, "Home": 0}
    for key, index in [*moves.items(), ("ArrowDown", 4)]:
        page.keyboard.press(key)
        expect(cells.nth(index)).to_be_focused()
    page.keyboard.press("Tab")
    expect(grid.locator(":focus")).to_have_count(0)
    page.keyboard.press("Shift+Tab")
    expect(cells.nth(4)).to_be_focused()


def test_a_setting_that_torch_refuses_shows_its_error(page, site_url):
    page.goto(f"{site_url}home/en.html")
    page.get_by_label("shape").select_option(label="(5, -1)")
    expect(page.locator(".tw-frame:visible")).to_contain_text("is invalid for input of size 12")
