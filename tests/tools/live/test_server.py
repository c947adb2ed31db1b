"""The server behind `serve`: who may run code, and that its kernels end."""

import json
import signal
import socket
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
import websocket

from tools.environment import ONE_THREAD
from tools.forking.kernels import kernel_python
from tools.live.launch import served

PAGE = '<html lang="ko"><head></head><body><article>산책</article></body></html>'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    html = tmp_path_factory.mktemp("견본") / "html"
    (html / "ko").mkdir(parents=True)
    for page in ("index.html", "ko/page.html", "../outside.html"):
        (html / page).write_text(PAGE, encoding="utf-8")
    return html


@pytest.fixture(scope="module")
def book(site):
    with served(site) as book:
        yield book


@pytest.fixture(scope="module")
def kernel(book):
    """A kernel's path. It keeps a connection, as a page would."""
    path = start_kernel(book)
    with closing(connect(book, path, token(book))):
        yield path


def ask(book, method, path, headers=None, body=None):
    with closing(HTTPConnection(urlsplit(book.origin).netloc, timeout=120)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def token(book):
    return {"Authorization": f"token {book.token}"}


def cookie_from(book, address):
    return {"Cookie": ask(book, "GET", address)[1].get_all("Set-Cookie")[-1].partition(";")[0]}


def start_kernel(book):
    status, headers, _ = ask(book, "POST", "/api/kernels", token(book))
    assert status == 201
    return headers["Location"]


def connect(book, kernel, headers):
    others = {name: value for name, value in headers.items() if name != "Host"}
    address = f"{book.origin.replace('http', 'ws')}{kernel}/channels"
    return websocket.create_connection(
        address, timeout=120, header=others, host=headers.get("Host"), suppress_origin=True
    )


def printed_by(channels, code):
    """The first thing that the code prints."""
    header = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "version": "5.3"}
    content = {"code": code, "silent": False}
    message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
    channels.send(json.dumps({"channel": "shell", **message}))
    while (reply := json.loads(channels.recv()))["msg_type"] not in ("stream", "error"):
        pass
    return reply["content"]["text"].strip()


def eventually(is_so):
    deadline = time.monotonic() + 60
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.1)
    return is_so()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_server_and_its_kernels_listen_on_loopback_only(book):
    server = psutil.Process(book.process.pid)
    sockets = [s for p in (server, *server.children()) for s in p.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_without_the_token_the_site_is_served_as_it_was_built(book):
    assert ask(book, "GET", "/")[2] == ask(book, "GET", "/ko/page.html")[2] == PAGE
    assert ask(book, "GET", "/live/live.js")[0] == 403
    assert ask(book, "GET", "/missing.html")[0] == 404


@pytest.mark.parametrize("path", ["/../outside.html", "/%2e%2e/outside.html", "/api/contents"])
def test_the_token_opens_no_other_file(book, path):
    assert ask(book, "GET", path, token(book))[0] in (403, 404)


def test_the_token_is_traded_for_a_cookie_and_leaves_the_address(book):
    address = f"/ko/page.html?cell=3&token={book.token}"
    status, headers, _ = ask(book, "GET", address)
    assert (status, headers["Location"]) == (303, "/ko/page.html?cell=3")
    assert "HttpOnly" in headers["Set-Cookie"]
    page = ask(book, "GET", "/ko/page.html", cookie_from(book, address))[2]
    assert "<html data-live" in page and "/live/live.js" in page
    assert book.token not in page + headers["Set-Cookie"]
    assert ask(book, "GET", "///localhost/?token=x")[1]["Location"] == "/localhost/"


def test_an_old_address_gives_the_plain_page_and_says_why(book):
    page = ask(book, "GET", "/ko/page.html", cookie_from(book, "/?token=old"))[2]
    assert "마지막으로 출력한 주소를 여세요" in page
    assert "live.js" not in page


@pytest.mark.parametrize(
    ("pass_", "headers"),
    [
        (None, {}),
        (None, {"Authorization": "token wrong"}),
        ("token", {"Origin": "http://example.com"}),
        ("token", {"Origin": "null"}),
        ("cookie", {"Origin": "http://127.0.0.1:1"}),
        ("token", {"Host": "example.com"}),
        ("token", {"Host": "example.com", "Origin": "http://example.com"}),
    ],
)
def test_nothing_runs_without_the_token_or_for_another_origin_or_host(book, kernel, pass_, headers):
    passes = {None: {}, "token": token(book), "cookie": cookie_from(book, f"/?token={book.token}")}
    headers = passes[pass_] | headers
    for method, path in [("POST", "/api/kernels"), ("GET", kernel), ("POST", "/live/plan")]:
        status, answered, _ = ask(book, method, path, headers)
        assert status == 403
        assert "Access-Control-Allow-Origin" not in answered
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        connect(book, kernel, headers)


def test_another_host_name_gets_no_page_either(book):
    assert ask(book, "GET", "/", {"Host": "example.com"})[0] == 403
    assert ask(book, "GET", "/", {"Host": "localhost"})[0] == 200


@pytest.mark.parametrize(
    "body", ["", "[]", '{"cells": [], "history": []}', '{"cells": [{"a": 1}]}']
)
def test_a_malformed_request_for_a_plan_is_refused(book, body):
    for path in ("/live/plan", "/live/alone"):
        assert ask(book, "POST", path, token(book), body)[0] == 400


def test_a_kernel_has_torch_loaded_before_it_is_asked_for_and_ends_with_its_page(book):
    asked = time.time()
    with closing(connect(book, start_kernel(book), token(book))) as channels:
        code = "import os; print(os.getpid(), torch.ones(2).sum(), flush=True)\nwhile True: pass"
        pid, result = printed_by(channels, code).split()
        process = psutil.Process(int(pid))
        assert result == "tensor(2.)"
        assert process.create_time() < asked
    assert eventually(lambda: has_ended(process))


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there")
def test_an_idle_kernel_ends_and_its_files_go_with_the_server(site):
    with served(site, idle_seconds=3, python=kernel_python(ONE_THREAD, "")) as book:
        path = start_kernel(book)
        with closing(connect(book, path, token(book))) as channels:
            code = "import os; torch.save(1, 'left.pt'); print(os.getcwd())"
            saved = site / printed_by(channels, code) / "left.pt"
            assert saved.is_file()
            assert eventually(lambda: ask(book, "GET", "/api/kernels", token(book))[2] == "[]")
    assert not saved.exists()


def test_ctrl_c_leaves_no_process_file_or_port(site):
    with served(site) as book, closing(connect(book, start_kernel(book), token(book))) as channels:
        folder = site / printed_by(channels, "import os; print(os.getcwd())")
        child = "[sys.executable, '-c', 'import time; time.sleep(90)']"
        code = f"import subprocess, sys; subprocess.Popen({child}); print(1, flush=True)"
        printed_by(channels, f"{code}\nwhile True: pass")
        processes = psutil.Process(book.process.pid).children(recursive=True)
        assert len(processes) >= 3  # the busy kernel, its child and the spare
        book.process.send_signal(signal.SIGINT)
        assert book.process.wait(60) == 130
    assert eventually(lambda: all(map(has_ended, processes)))
    assert not folder.exists()
    socket.create_server(("127.0.0.1", urlsplit(book.origin).port)).close()
