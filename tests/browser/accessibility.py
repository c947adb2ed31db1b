"""axe-core's serious findings in a page, and the controls that only a mouse can reach."""

from importlib.resources import files
from pathlib import Path

AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
# The page makes a box that scrolls a tab stop once it is laid out, which takes a frame.
OPEN_FOLDS = """async () => {
    document.querySelectorAll('details').forEach(fold => fold.open = true);
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
}"""
SERIOUS = Path(__file__).with_name("barriers.js").read_text(encoding="utf-8")
OUT_OF_REACH = """() => [...document.querySelectorAll('a,button,input,select,textarea,summary')]
    .filter(control => control.checkVisibility({visibilityProperty: true}) && !control.disabled)
    .filter(control => (control.focus({preventScroll: true}),
                        document.activeElement !== control || control.tabIndex < 0))
    .map(control => `keyboard: ${control.outerHTML.slice(0, 200)}`)"""

# Only passes are remembered, so faint text fails every page that has it, in any order.
_legible_paints = set()


def install_axe(page):
    """Call this before going anywhere. The tab then compiles axe once for all its pages."""
    page.add_init_script(f"window.loadAxe = () => {{ {AXE}\n}}")


def barriers(page):
    """What would stop a reader who uses a screen reader or a keyboard, with every fold open."""
    page.evaluate(OPEN_FOLDS)
    serious, legible = page.evaluate(SERIOUS, "\n".join(_legible_paints))
    _legible_paints.update(legible)
    return serious + page.evaluate(OUT_OF_REACH)
