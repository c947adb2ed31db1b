"""Opens a port, or serves a folder over HTTP, to this machine only."""

import errno
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

from tools.console import TaskError

HOST = "127.0.0.1"


class FolderHandler(SimpleHTTPRequestHandler):
    """Answers from one folder, as though it were published under `prefix`."""

    # Windows takes these types from its registry, where they are often wrong.
    extensions_map = SimpleHTTPRequestHandler.extensions_map | {
        ".css": "text/css",
        ".js": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
    }

    def __init__(self, *args: Any, directory: str, prefix: str, caching: str) -> None:
        self.prefix, self.caching = prefix, caching
        super().__init__(*args, directory=directory)

    def send_head(self) -> BinaryIO | None:
        if not unquote(self.path).startswith(self.prefix):
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        return super().send_head()

    def translate_path(self, path: str) -> str:
        # Count segments rather than characters: the prefix may arrive percent-encoded.
        return super().translate_path("/" + path.split("/", self.prefix.count("/"))[-1])

    def end_headers(self) -> None:
        self.send_header("Cache-Control", self.caching)
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would bury the book's address."""


class FolderServer(ThreadingHTTPServer):
    """Holds a free port from the moment it is made, and answers once `serve_forever` is called."""

    # A page asks for all its styles and scripts at once.
    request_queue_size = 64

    def __init__(self, folder: Path | str, prefix: str = "/", *, finished: bool = False) -> None:
        prefix = "/" + "".join(f"{segment}/" for segment in prefix.split("/") if segment)
        # While files can change, a browser must ask again, or it shows those of the last build.
        caching = "max-age=3600" if finished else "no-cache"
        handler = partial(FolderHandler, directory=str(folder), prefix=prefix, caching=caching)
        super().__init__((HOST, 0), handler)
        self.url = f"http://{HOST}:{self.server_port}{quote(prefix)}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser hangs up whenever the reader leaves a page that is still loading.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def take_port(port: int) -> socket.socket:
    """Listen on this port, or on any free one if it is 0."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise port_error(port, error) from error


def port_error(port: int, error: OSError) -> TaskError:
    retry = f"python tasks.py serve --port {port + 1 if 1024 <= port < 65535 else 8000}"
    if error.errno == errno.EADDRINUSE:
        return TaskError(
            en=f"Port {port} is in use. Stop the program that has it, or choose another port:",
            ko=f"{port}번 포트가 사용 중입니다. 그 프로그램을 끄거나 다른 포트를 고르세요:",
            command=retry,
        )
    return TaskError(
        en=f"Port {port} cannot be opened ({error.strerror}). Choose another port:",
        ko=f"{port}번 포트를 열 수 없습니다. 다른 포트를 고르세요:",
        command=retry,
    )


@contextmanager
def serve_folder(folder: Path | str, prefix: str = "/", *, finished: bool = False) -> Iterator[str]:
    """Serve `folder` under `prefix` on a free port, and give its address, which ends in "/".

    If the folder is `finished`, a browser may keep its files, as it does on a published site.
    """
    with FolderServer(folder, prefix, finished=finished) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.05], daemon=True)
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()
