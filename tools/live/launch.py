"""Runs `serve` on a site that is already built, for the tests and the benchmark."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools.environment import ROOT

_SERVE = """
import pathlib, sys
from tools import cli
from tools.live import kernels, server
cli.SITE, cli.build = pathlib.Path(sys.argv[1]), lambda args: 0
server.IDLE_SECONDS = int(sys.argv[2])
kernels.PYTHON = sys.argv[3:] or kernels.PYTHON
sys.exit(cli.main(["serve", "--port", "0"]))
"""


@dataclass(frozen=True)
class Served:
    process: subprocess.Popen[str]
    origin: str
    token: str

    def address(self, page: str = "") -> str:
        """The address that makes a browser live, leading to this page."""
        return f"{self.origin}/{page}?token={self.token}"


@contextmanager
def served(site: Path, idle_seconds: int = 600, python: Sequence[str] = ()) -> Iterator[Served]:
    """`python` starts the kernels, in place of the server's own choice."""
    command = [sys.executable, "-X", "utf8", "-c", _SERVE, str(site), str(idle_seconds), *python]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            printed = (re.search(r"(http://\S+)/\?token=(\w+)", s) for s in process.stdout or ())
            address = next(filter(None, printed), None)
            if address is None:
                raise RuntimeError("The server ended without printing its address.")
            yield Served(process, address[1], address[2])
        finally:
            process.terminate()
