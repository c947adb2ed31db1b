"""The built book under `serve`, and a browser that has opened it by the printed address."""

import pytest

from tools.environment import ONE_THREAD
from tools.forking.kernels import kernel_python
from tools.live.launch import served


@pytest.fixture(scope="module")
def book(site):
    with served(site, python=kernel_python(ONE_THREAD, "")) as book:
        yield book


@pytest.fixture
def page(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.set_default_timeout(120_000)
    yield page
    assert errors == []
