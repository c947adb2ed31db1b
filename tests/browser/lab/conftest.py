"""One JupyterLab and one tab for these tests, since each takes seconds to start."""

import json
import os

import pytest

from tests.browser.jupyterlab_driver import close_notebooks, start_lab
from tests.browser.screens import DESKTOP
from tools.environment import ONE_THREAD
from tools.forking.kernels import kernel_python
from tools.testing.kernels import LAUNCHER


def forked_kernels(folder):
    """The variable that makes JupyterLab's Python 3 a fork, as the kernels of nbval are."""
    python = kernel_python(ONE_THREAD, os.environ.get("PYTHONPATH", ""))
    spec = {"argv": [*python, *LAUNCHER], "display_name": "Python 3", "language": "python"}
    (folder / "kernels/python3").mkdir(parents=True)
    (folder / "kernels/python3/kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    return {"JUPYTER_PATH": str(folder)}


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory, pytestconfig):
    """A real JupyterLab. Give each notebook a name of its own."""
    home = tmp_path_factory.mktemp("lab")
    variables = {} if pytestconfig.option.cold_kernels else forked_kernels(home / "forks")
    with start_lab(home, **variables) as lab:
        yield lab


@pytest.fixture(scope="session")
def lab_tab(browser, lab):
    with browser.new_context(viewport=DESKTOP) as context:
        yield context.new_page()


@pytest.fixture
def page(lab_tab):
    yield lab_tab
    close_notebooks(lab_tab)
