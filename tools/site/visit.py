"""Opens a page in a browser and reports what it loaded, for the tests and the benchmarks."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import ConsoleMessage, Error, Page, Request


@dataclass(frozen=True)
class Visit:
    files: frozenset[Path]
    outside_requests: tuple[str, ...]
    errors: tuple[str, ...]
    gzipped_bytes: int


def visit(tab: Page, site: Path, site_url: str, page: str) -> Visit:
    """Load a page, and note what it asks for, even where the tab has that in its cache."""
    asked: list[str] = []
    errors: list[str] = []

    def note_request(request: Request) -> None:
        if not request.url.startswith(("data:", "blob:")):
            asked.append(request.url)

    def note_error(error: Error) -> None:
        errors.append(error.message)

    def note_line(line: ConsoleMessage) -> None:
        if line.type == "error":
            errors.append(line.text)

    tab.on("request", note_request)
    tab.on("pageerror", note_error)
    tab.on("console", note_line)
    tab.goto(site_url + page)
    tab.evaluate("document.fonts.ready.then(() => {})")
    tab.remove_listener("request", note_request)
    tab.remove_listener("pageerror", note_error)
    tab.remove_listener("console", note_line)

    outside = tuple(url for url in asked if not url.startswith(site_url))
    inside = (urlsplit(url.removeprefix(site_url)).path for url in asked if url not in outside)
    files = frozenset(filter(Path.is_file, (site / unquote(name) for name in inside)))
    weight = sum(len(gzip.compress(path.read_bytes(), 6)) for path in files)
    return Visit(files, outside, tuple(errors), weight)
