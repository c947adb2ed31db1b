"""Imports some modules once, then forks for each client. It ends when its standard input does.

Run as `python -P server.py LISTENING_FD MODULE...`. Each client gets two processes: its program,
and a supervisor that passes signals in and the exit status out.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import NoReturn

OWNER = 0  # Standard input: nothing is written to it, so it is readable only once it has closed.


def is_called(line: socket.socket) -> bool:
    """Wait until the socket has something to read. False if the owner has gone instead."""
    return OWNER not in select.select([line.fileno(), OWNER], [], [])[0]


def await_client(listener: socket.socket) -> socket.socket:
    """Return a client's connection, in a new process. The server itself never returns."""
    while is_called(listener):
        client, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return client
        client.close()
        os.waitpid(-1, os.WNOHANG)  # One ended supervisor, if there is any, for each new one.
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def become_program(client: socket.socket) -> list[str]:
    """Return the client's arguments, in a new process with its streams, folder and environment."""
    _, (*streams, folder), _, _ = socket.recv_fds(client, 1, 4)
    with client.makefile("rb", buffering=0) as lines:  # Unbuffered, as signals may follow.
        request = json.loads(lines.readline())
    if program := os.fork():
        supervise(program, client)
    client.close()
    os.setpgid(0, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.fchdir(folder)
    for descriptor in (*streams, folder):
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(request["environment"])
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    sys.path[:0] = [os.path.realpath(folder) for folder in folders if folder]
    return list(request["arguments"])


def supervise(program: int, client: socket.socket) -> NoReturn:
    os.setpgid(program, program)  # Both do this, as either may run first.
    threading.Thread(target=pass_on_signals, args=(client, program), daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    with suppress(ConnectionError):
        client.send(bytes([status if status >= 0 else 128 - status]))  # As a shell reports it.
    os._exit(0)


def pass_on_signals(client: socket.socket, program: int) -> None:
    """The program and its own children never outlive the client or the server's owner."""
    with suppress(ProcessLookupError, ConnectionError):
        while is_called(client) and (sent := client.recv(1)):
            os.killpg(program, sent[0])
        os.killpg(program, signal.SIGKILL)


def reseed() -> None:
    """Forks would all draw the same numbers, and hide a missing seed. `random` sees to itself."""
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()


def run(arguments: list[str]) -> None:
    match arguments:
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case _:
            sys.argv = arguments
            runpy.run_path(arguments[0], run_name="__main__")


def main() -> None:
    listener = socket.socket(fileno=int(sys.argv[1]))
    gc.disable()  # Imports make no garbage, and looking for it takes a fifth of their time.
    for module in sys.argv[2:]:
        with suppress(ImportError):  # A program that needs it will say so itself.
            importlib.import_module(module)
    gc.freeze()  # Otherwise each fork's collector visits every object, and so copies its page.
    gc.enable()
    arguments = become_program(await_client(listener))
    reseed()
    run(arguments)


if __name__ == "__main__":
    main()
