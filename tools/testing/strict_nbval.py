"""A pytest plugin that closes the gaps in nbval's comparison.

On its own, nbval passes a cell that has no execution count, or a comment or tag that switches it
off; any PNG; a `raises-exception` cell that stops raising, if no error is stored; a stored
traceback that says something else than the error; and outputs in another order.
Here the only cell that goes uncompared is one tagged `varies`.
"""

import os
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import pytest
from nbformat import NotebookNode
from nbval.plugin import IPyNbCell, IPyNbFile

from tools.environment import ONE_THREAD, ROOT
from tools.forking.command import COLD_PYTHON
from tools.forking.kernels import kernel_python
from tools.notebooks.outputs import error_line, plain_traceback, without_colour
from tools.notebooks.tags import RAISES, VARIES, has_assertion
from tools.testing.downloads import skip_unless_downloaded
from tools.testing.kernels import Kernel
from tools.testing.sanitising import sanitise_patterns


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--cold-kernels",
        action="store_true",
        help="start each notebook's kernel as a new Python, with nothing imported beforehand",
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    parent: pytest.Collector,
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """Put the strict collector wherever nbval made its own."""
    collectors = yield
    return [
        StrictNotebook.from_parent(parent, path=found.path) if type(found) is IPyNbFile else found
        for found in collectors
    ]


class StrictNotebook(IPyNbFile):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.skip_compare: tuple[str, ...] = tuple(
            key for key in self.skip_compare if not key.startswith("image/")
        )

    def setup(self) -> None:
        if model := self.nb.metadata.get("tensorwalk", {}).get("downloads"):
            skip_unless_downloaded(model)
        try:
            self.kernel = self._start_kernel()
        except RuntimeError:  # Two kernels that start together can pick the same port.
            self.kernel = self._start_kernel()
        self.setup_sanitize_files()
        self.sanitize_patterns.update(sanitise_patterns(ROOT))

    def _start_kernel(self) -> Kernel:
        option = self.config.option
        place = (self.path.parent, option.nbval_kernel_startup_timeout)
        if option.cold_kernels or option.device:  # A GPU's runtime does not survive a fork.
            return Kernel(COLD_PYTHON, *place)
        python = kernel_python(ONE_THREAD, os.environ.get("PYTHONPATH", ""))
        # nbval compares no traceback, and IPython's usual one parses every file that it shows.
        return Kernel(python, *place, "--InteractiveShell.xmode=Plain")

    def collect(self) -> Iterator[pytest.Item]:
        for item in super().collect():
            tags = item.cell.metadata.get("tags", ())
            if item.cell.execution_count is None:
                item.cell.execution_count = 0
            check = self.compare_outputs and VARIES not in tags
            options = defaultdict(bool, check=check, check_exception=RAISES in tags)
            yield StrictCell.from_parent(
                self, name=item.name, cell_num=item.cell_num, cell=item.cell, options=options
            )


class StrictCell(IPyNbCell):  # type: ignore[misc]
    def runtest(self) -> None:
        super().runtest()
        if self.options["check_exception"] and not _errors(self.test_outputs):
            self.raise_cell_error(f"The cell is tagged {RAISES} but does not raise")
        if VARIES in self.cell.metadata.get("tags", ()) and not has_assertion(self.cell.source):
            self.raise_cell_error(f"The cell is tagged {VARIES} but asserts nothing")
        # The traceback is what the reader sees, and nbval compares only the fields beside it.
        for error in _errors(self.cell.outputs):
            if not plain_traceback(error).endswith(without_colour(error_line(error))):
                self.raise_cell_error(f"The stored traceback does not end in {error_line(error)}")

    def compare_outputs(
        self, test: Sequence[NotebookNode], ref: Sequence[NotebookNode], skip_compare: Any = None
    ) -> bool:
        if not super().compare_outputs(test, ref, skip_compare):
            return False
        if _kinds(test) != _kinds(ref):
            self.comparison_traceback.append(f"Stored {_kinds(ref)}, but got {_kinds(test)}")
            return False
        return True


def _errors(outputs: Sequence[NotebookNode]) -> list[NotebookNode]:
    return [output for output in outputs if output.output_type == "error"]


def _kinds(outputs: Sequence[NotebookNode]) -> list[str]:
    return [output.output_type for output in outputs]
