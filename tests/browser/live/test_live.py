"""Reading the book under `serve`. Every page that runs code costs a kernel, so visits are long."""

import re

from playwright.sync_api import expect

from tests.browser.accessibility import barriers, install_axe
from tests.browser.screens import PHONE
from tools.live.launch import served

CHAPTER = "chapters/en/06_gather.html"
PATIENT = {"timeout": 120_000}


def cell_with(page, text):
    """The first cell whose code holds this text now. It stays that cell when it is edited."""
    codes = page.locator(".cell").evaluate_all(
        "all => all.map(c => c.querySelector('textarea').value)"
    )
    return page.locator(".cell").nth(next(n for n, code in enumerate(codes) if text in code))


def start(cell, code=None):
    if code is not None:
        cell.locator("textarea").fill(code)
    cell.locator("textarea").press("Shift+Enter")


def output(cell):
    expect(cell).to_have_attribute("aria-busy", "false", **PATIENT)
    return cell.locator(".cell_output, .live-output").inner_text().strip()


def run(cell, code=None):
    start(cell, code)
    return output(cell)


def start_endless(cell, body="pass"):
    start(cell, f"print('be' + 'gun', flush=True)\nwhile True:\n    {body}")
    expect(cell.locator(".cell_output")).to_contain_text("begun", **PATIENT)


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def message(cell):
    return cell.locator(".live-message")


def test_without_the_token_a_page_loads_nothing_live(page, book):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{book.origin}/{CHAPTER}")
    page.locator(".cell pre").first.click()
    assert page.locator(".cell textarea, .live-bar").count() == 0
    assert [url for url in asked if re.search("/api/|/live/", url)] == []


def test_a_chapter_is_edited_and_run_where_it_stands(page, book):
    install_axe(page)
    page.goto(book.address())
    assert page.url == f"{book.origin}/"
    page.goto(f"{book.origin}/{CHAPTER}")
    assert page.locator(".cell textarea").count() == page.locator(".cell").count()
    first, figure = page.locator(".cell").first, cell_with(page, "tw.show(")
    book_code, book_output = figure.locator("textarea").input_value(), output(figure)

    # The cells that it needs run first, with the reader's changes.
    first.locator("textarea").fill(
        "scores = torch.full((3, 4), 77)\nlabels = torch.tensor([2, 0, 3])"
    )
    assert "77" in run(figure)
    assert figure.locator(".tw-cell[tabindex='0']").count() <= figure.locator(".tw-grid").count()

    # A question's code is not in the static page's text, but it runs here.
    question = cell_with(page, "tw.predict(")
    question.locator("> details > summary").click()
    assert "Reworded" in run(question, 'tw.predict("Reworded", lambda: 1, choices=[1, 2], why="")')

    shown = run(figure, "scores.view(5, -1)")
    assert "RuntimeError: shape '[5, -1]'" in shown
    expect(figure.locator(".tw-diagnosis")).to_contain_text("scores: (3, 4)")
    assert barriers(page) == []

    markup = "<img src=x onerror=alert(1)>"
    shown = run(figure, f"text = '{markup}'\nprint(text)\ndisplay(text)\nraise ValueError(text)")
    assert shown.count(markup) == 3
    assert figure.locator("img").count() == 0
    assert run(figure, "for i in range(3): print(i, end='\\r')") == "2"
    assert run(figure, "%%watch\n6 * 7") == "42"
    assert len(run(figure, "print('long line\\n' * 50_000)")) < 21_000

    first.locator("textarea").fill("scores = labels = 1 / 0")
    run(figure, "scores + undefined")
    assert "ZeroDivisionError" in output(first)
    press(figure, "Go to it")
    expect(first.locator("textarea")).to_be_focused()

    run(figure, "mine = 5")
    start_endless(figure)
    press(figure, "Stop")
    expect(message(figure)).to_have_text("Stopped.", **PATIENT)
    assert run(figure, "mine") == "5"

    press(figure, "Reset")
    expect(figure.locator("textarea")).to_have_value(book_code)
    assert output(figure) == book_output
    press(figure, "Undo")
    assert "NameError" in run(figure)

    page.goto(f"{book.origin}/chapters/ko/06_gather.html")
    expect(figure.locator("textarea")).to_have_value("mine")
    press(page, "페이지 초기화")
    expect(figure.locator("textarea")).to_have_value(book_code)


def test_the_editor_indents_colours_and_lets_the_keyboard_go(page, book):
    page.goto(book.address(CHAPTER))
    cell = page.locator(".cell").first
    editor, keys = cell.locator("textarea"), page.keyboard
    editor.fill("")
    keys.type("def f(x):\nif x:\nreturn 1\n")
    keys.press("Backspace")
    keys.type("return 'a'  # ")
    code = "def f(x):\n    if x:\n        return 1\n    return 'a'  # "
    expect(editor).to_have_value(code)
    coloured = cell.locator(".cell_input pre span").evaluate_all(
        "all => all.map(span => `${span.className} ${span.textContent}`)"
    )
    assert {"k def", "nf f", "mi 1", "s2 'a'", "c1 # "} <= set(coloured)

    # A syllable shows while it is composed, and Enter then belongs to the input method.
    method = page.context.new_cdp_session(page)
    for text in ("ㅎ", "하", "한"):
        method.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1}
        )
    expect(cell.locator(".c1")).to_have_text("# 한")
    method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "modifiers": 8})
    expect(message(cell)).to_be_empty()
    method.send("Input.insertText", {"text": "한"})
    code += "한"

    keys.press("ControlOrMeta+a")
    keys.press("Tab")
    expect(editor).to_have_value(re.sub("(?m)^", "    ", code))
    keys.press("Shift+Tab")
    expect(editor).to_have_value(code)
    keys.press("ControlOrMeta+z")
    expect(editor).to_have_value(re.sub("(?m)^", "    ", code))

    typed = editor.input_value()
    keys.press("Escape")
    for _ in range(12):  # out of this editor, and through the next ones without changing them
        keys.press("Tab")
    expect(editor).not_to_be_focused()
    assert page.locator(".live-edited").count() == 1
    page.reload()
    expect(editor).to_have_value(typed)


def test_running_an_answer_checks_it_and_a_closed_browser_loses_nothing(page, book):
    page.goto(book.address("exercises/en/06_gather.html"))
    cells = page.locator(".cell:has(.live-editor)")
    number = cells.evaluate_all("all => all.findIndex(cell => cell.matches('.tag_answer'))")
    answer, check = cells.nth(number), cells.nth(number + 1)
    status = "tensorwalk.progress.status('price_paid')"
    expect(check).to_contain_text("running it checks it")
    assert answer.locator("textarea").count() == 1

    start(answer, "def price_paid(prices, choices):\n    return prices[:, choices]")
    expect(check).to_contain_text("Likely cause", **PATIENT)
    output(check)
    assert page.evaluate(status) == "failed"

    assert "SyntaxError" in run(answer, "def price_paid(")
    assert output(check) == ""

    right = "def price_paid(prices, choices):\n    return prices.gather(1, choices[:, None])[:, 0]"
    start(answer, right)
    expect(check.locator(".tw-judged")).to_contain_text("✓", **PATIENT)
    output(check)
    press(page, "Reset the page")
    expect(answer.locator("textarea")).to_have_value(right)

    with page.context.browser.new_context(storage_state=page.context.storage_state()) as reopened:
        later = reopened.new_page()
        later.goto(f"{book.origin}/exercises/ko/06_gather.html")
        expect(later.locator(".tag_answer textarea").first).to_have_value(right)
        expect(later.locator(".live-note").first).to_contain_text("통과했습니다")
        assert later.evaluate(status) == "passed"


def test_the_playground_starts_from_a_line_of_a_chapter(page, book):
    page.set_viewport_size(PHONE)
    page.goto(book.address("chapters/ko/06_gather.html"))
    figure = cell_with(page, "tw.show(")
    # A page says a legend once, and a fresh output carries its own, folded.
    drawn = output(figure).removesuffix(figure.locator(".tw-legend").inner_text().strip())
    figure.get_by_role("link", name="놀이터로").click()
    cell = page.locator(".cell")
    expect(message(cell)).to_contain_text("걸렸습니다", **PATIENT)
    assert output(cell) == f"{drawn}그림 읽는 법"
    assert cell.locator("textarea").input_value().startswith("scores = torch.tensor(")
    expect(page.locator(".without-kernel").first).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    chapters, lines = page.locator(".live-picker select").all()
    chapters.select_option("09_cumsum")
    expect(lines).to_contain_text("cumsum")
    lines.select_option(index=1)
    expect(page).to_have_url(re.compile("chapter=09_cumsum"))
    assert output(cell) and cell.locator(".expected-error").count() == 0

    page.goto(f"{book.origin}/home/playground/en.html?chapter=../../index&cell=0")
    expect(message(cell)).to_contain_text("no such line")


def test_a_dead_kernel_or_a_stopped_server_is_named_and_the_code_is_kept(page, site):
    with served(site) as book:
        page.goto(book.address(CHAPTER))
        cell = page.locator(".cell").first
        run(cell, "import os; os._exit(1)")
        expect(message(cell)).to_contain_text("Python ended")

        start_endless(cell, "try: __import__('time').sleep(9)\n    except: pass")
        press(cell, "Stop")
        expect(message(cell)).to_have_text("Stopped.", **PATIENT)

        assert run(cell, "6 * 7") == "42"
        start_endless(cell)
    expect(message(cell)).to_contain_text("The server has stopped", **PATIENT)
    run(cell, "kept = True")
    expect(message(cell)).to_contain_text("The server has stopped")
    assert "kept = True" in page.evaluate("Object.values(localStorage)")
