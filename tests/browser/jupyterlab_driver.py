"""Starts a private JupyterLab and works it as a reader would."""

import json
import os
import secrets
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import nbformat
from playwright.sync_api import expect

from tools.lab import WORKING_FOLDER, lab_command

# Generous, because a kernel imports torch while other tests keep every core busy.
PATIENCE_MS = 120_000
SETTINGS = {
    # By default only the cells in view are in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
OPEN = "path => window.jupyterapp.commands.execute('docmanager:open', {path}).then(Boolean)"
CLOSE_ALL = """async () => {
    for (const panel of [...window.jupyterapp?.shell.widgets('main') ?? []]) {
        if (!panel.sessionContext) continue;
        await panel.sessionContext.shutdown();
        panel.dispose();
    }
}"""


@dataclass(frozen=True)
class Lab:
    """A running JupyterLab that shows `folder`."""

    url: str
    token: str
    folder: Path

    def write(self, name, *sources):
        """Make a notebook with a code cell for each source."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)

    def open(self, page, name):
        """Open a notebook alone, wait for its kernel, and give a locator for its code cells."""
        page.set_default_timeout(PATIENCE_MS)
        if page.url.startswith(self.url):
            page.evaluate(OPEN, name)
        else:
            workspace = secrets.token_hex(4)
            page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{quote(name)}?token={self.token}")
        return wait_for_kernel(page)


def wait_for_kernel(page):
    """Gives a locator for the code cells of the notebook in front."""
    cells = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-CodeCell")
    cells.first.wait_for()
    page.wait_for_function(
        """() => window.jupyterapp.shell.currentWidget
            ?.sessionContext?.session?.kernel?.status === "idle" """
    )
    return cells


def run_all(page):
    """Choose Run > Run All Cells, and wait until the last cell has had its turn."""
    page.evaluate(
        "() => window.jupyterapp.commands.execute('notebook:run-all-cells').then(Boolean)"
    )
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=PATIENCE_MS)


def close_notebooks(page):
    """Close them without saving, and end their kernels."""
    page.evaluate(CLOSE_ALL)
    expect(page.locator(".jp-Notebook")).to_have_count(0)


@contextmanager
def start_lab(home, *flags, **variables):
    """A JupyterLab on a free loopback port, with its notebooks and settings under `home`."""
    folder = home / WORKING_FOLDER
    folder.mkdir(exist_ok=True)
    token = secrets.token_hex(16)
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ServerApp.port=0"]
    log = home / "jupyterlab.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*lab_command(folder), *options, *flags],
            env=os.environ | private_settings(home) | variables | {"JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield Lab(wait_for_address(server, home / "runtime", log), token, folder)
    finally:
        # JupyterLab shuts its kernels down on this signal.
        server.terminate()
        try:
            server.wait(timeout=30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def private_settings(home):
    """Variables that keep the developer's own Jupyter settings out, and untouched."""
    for plugin, values in SETTINGS.items():
        path = home / "settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    return {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "IPYTHONDIR": str(home / "ipython"),
    }


def wait_for_address(server, runtime, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        if b"is running at" in log.read_bytes():
            record = next(runtime.glob("jpserver-*.json"))
            return json.loads(record.read_text(encoding="utf-8"))["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_bytes().decode(errors='replace')}")
