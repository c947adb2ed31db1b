"""A real browser, and the built site for it to visit."""

import os
from pathlib import Path

import pytest

from tests.browser.screens import DESKTOP
from tests.shared_builds import built_once
from tools.browser import BrowserNotFoundError, find_browser, launch
from tools.serving import serve_folder
from tools.site.build import build_site


# First, so that `-m browser` and `-m "not browser"` see the marks.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    try:
        find_browser()
    except BrowserNotFoundError as error:
        if os.environ.get("CI"):
            pytest.fail(str(error), pytrace=False)
        pytest.skip(str(error))
    with launch() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A desktop-sized page with its own cookies and storage."""
    with browser.new_context(viewport=DESKTOP) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built site's html folder: the one TENSORWALK_SITE names, or one built for this run."""
    if built := os.environ.get("TENSORWALK_SITE"):
        if not Path(built, "index.html").is_file():
            pytest.fail(f"TENSORWALK_SITE has no index.html: {built}", pytrace=False)
        return Path(built).resolve()
    return built_once(tmp_path_factory.getbasetemp(), "site", build_site)


@pytest.fixture(scope="session")
def site_url(site):
    """The site's address, ending in "/". It is a sub-path, so a link from the root breaks."""
    with serve_folder(site, prefix="/books/tensor-walk/", finished=True) as url:
        yield url
