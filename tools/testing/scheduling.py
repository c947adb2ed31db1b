"""A pytest plugin that orders and shares out the tests so that no worker waits for another."""

import random
from itertools import groupby
from typing import Any

import pytest

# A file otherwise stays in one worker, with its kernel or its module's fixtures. These have
# neither, and hundreds of tests.
SHARED_OUT = ("tests/test_bank.py", "tests/browser/site/test_pages.py")
# These files share a server and a tab, so they go to one worker together.
KEPT_TOGETHER = "tests/browser/lab/"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--shuffle",
        type=int,
        metavar="SEED",
        help="run the files, and the tests in each, in the random order that this number gives",
    )


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    seed = config.option.shuffle
    items[:] = in_turn(items) if seed is None else shuffled(items, random.Random(seed))


def shuffled(items: list[pytest.Item], dice: random.Random) -> list[pytest.Item]:
    files = [list(tests) for _, tests in groupby(items, lambda item: item.path)]
    dice.shuffle(files)
    for tests in files:
        if tests[0].path.suffix != ".ipynb":  # A notebook's cells build on each other.
            dice.shuffle(tests)
    return [test for tests in files for test in tests]


def in_turn(items: list[pytest.Item]) -> list[pytest.Item]:
    """One file builds the site at once. The others that need it wait until the rest have run."""
    on_site = {item.path: None for item in items if "site" in getattr(item, "fixturenames", ())}
    builder = next(iter(on_site), None)

    def turn(item: pytest.Item) -> tuple[bool, bool, bool]:
        # Single tests come after whole files, so that the workers finish together.
        return item.path != builder, item.nodeid.startswith(SHARED_OUT), item.path in on_site

    return sorted(items, key=turn)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: Any) -> Any:
    """Refines `--dist=loadfile`."""
    if config.getoption("dist") != "loadfile":
        return None
    from xdist.scheduler import LoadFileScheduling

    class Scheduler(LoadFileScheduling):  # type: ignore[misc]
        def _split_scope(self, nodeid: str) -> str:
            if nodeid.startswith(KEPT_TOGETHER):
                return KEPT_TOGETHER
            return nodeid if nodeid.startswith(SHARED_OUT) else nodeid.partition("::")[0]

    config.option.loadscopereorder = False  # It would put the files with most tests first.
    return Scheduler(config, log)
