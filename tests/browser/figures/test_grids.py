"""Figures in a page that has nothing else: on a phone, and under other editors' dark themes."""

import pytest
import torch

import tensorwalk as tw
from tensorwalk.notebook.widgets import themed_html
from tests.browser.accessibility import barriers, install_axe
from tests.browser.screens import DESKTOP, PHONE

X = torch.arange(10, 22).view(3, 4)

# Imitations, from the editors' public bug reports. Neither editor runs here.
WIDGET_RULES = ".jupyter-widgets, .widget-label, .widget-readout, select { color: #000 }"
DARK_THEMES = {
    "Colab": """:root { --colab-primary-text-color: #d5d5d5;
        --colab-primary-surface-color: #383838 }
        body { background: #383838; color: #d5d5d5 }""",
    "VS Code": """:root { --vscode-editor-foreground: #ccc; --vscode-editor-background: #1f1f1f }
        body { background: #1f1f1f; color: #ccc }
        .cell-output-ipywidget-background { background: #fff !important }
        code { color: #d0d0d0 }""",
}
WIDGET_PAGE = """<style>{rules}</style><div class="{frame}">
    <div class="jupyter-widgets {box}">
      <div class="jupyter-widgets"><label class="widget-label">k <select><option>1</select></label>
        <div class="widget-readout">one</div></div>
      <div class="jupyter-widgets">{figure}</div>
    </div></div>"""


@pytest.mark.parametrize("editor", DARK_THEMES)
def test_a_live_widget_is_legible_in_an_editor_s_dark_theme(page, tmp_path, editor):
    question = tw.predict("What is `X.ndim`?", lambda: X.ndim, [1, 2])
    figure = themed_html(tw.beside(tw.memory(X), question.figure))
    install_axe(page)

    def faint_text(box):
        rules, frame = WIDGET_RULES + DARK_THEMES[editor], "cell-output-ipywidget-background"
        path = tmp_path / "widget.html"
        html = WIDGET_PAGE.format(rules=rules, frame=frame, box=box, figure=figure)
        path.write_text(html, encoding="utf-8-sig")
        page.goto(path.as_uri())
        return [found for found in barriers(page) if found.startswith("color-contrast")]

    assert faint_text(box="") != []
    [box] = question.make_widget().get_state()["_dom_classes"]
    assert faint_text(box) == []


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_sweep_s_last_arc_lands_on_the_slot_that_it_names(page, screen):
    page.set_viewport_size(screen)
    page.set_content(tw.explore(lambda k: tw.memory(X.t()), k=range(2))._repr_html_())
    for _ in range(6):
        page.get_by_label("Next step").first.click()
    assert page.locator(".tw-address:visible").inner_text().endswith("1×1 + 2×4] = storage[9]")
    slot = page.locator(".tw-strip td.tw-now:visible").bounding_box()
    arcs = [arc.bounding_box() for arc in page.locator("i.tw-now:visible").all()]
    tip = max(arc["x"] + arc["width"] for arc in arcs)
    assert len(arcs) == 3
    assert tip == pytest.approx(slot["x"] + slot["width"] / 2, abs=2)
    assert page.page_errors() == []
