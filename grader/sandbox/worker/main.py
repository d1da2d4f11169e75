"""The start of a process: a template that forks a worker for each request, or one worker."""

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import sys
from functools import partial
from os import _exit
from typing import Any, NoReturn

from grader.sandbox.worker.authors import StandIns
from grader.sandbox.worker.confining import Confinement
from grader.sandbox.worker.server import Server

_LOOKS_AT_A_DYING_WORKER = 500


def main(settings: dict[str, Any]) -> NoReturn:
    """Gets ready, tells the judge how that went, and then serves it."""
    requests, replies = os.dup(0), os.dup(1)
    gc.disable()  # importing leaves no garbage
    _silence(0, 1)  # a package that prints on import must not spoil the greeting
    sys.modules["_wmi"] = None  # type: ignore[assignment]  # `platform` would wait on Windows
    if settings["runs_tests"]:
        from grader.sandbox.worker.testing import within_pytest

        within_pytest(settings["scratch"], partial(_serve, settings, requests, replies))
    _serve(settings, requests, replies, None)


def _serve(settings: dict[str, Any], requests: int, replies: int, session: Any) -> NoReturn:
    try:
        problem = _import_packages(settings["packages"], settings["imported_by_tests"])
        confinement = Confinement(settings)
    except OSError as error:
        _greet(replies, {"errno": error.errno})
        _exit(1)
    server = Server(settings["limits"], settings["scratch"])
    if session:
        from grader.sandbox.worker.testing import Tests

        server.tests = Tests(server, session)
    _greet(replies, {"problem": problem, "gaps": confinement.gaps})
    _silence(2)
    sys.path[:], sys.argv[:] = settings["imports"], [""]
    sys.dont_write_bytecode = True
    StandIns().install()
    gc.freeze()  # a collection in a forked worker would otherwise copy every page
    gc.enable()
    if settings["fork"]:
        os.close(replies)
        requests = replies = _fork_on_request(requests, settings["scratch"])
    try:
        confinement.apply()
        server.serve(requests, replies)
    finally:
        _exit(0)  # neither threads nor exit handlers of the student's get a turn


def _greet(descriptor: int, greeting: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # the judge has gone, and there is still clearing up to do
        os.write(descriptor, json.dumps(greeting).encode() + b"\n")


def _import_packages(listed: list[str], imported_by_tests: list[str]) -> str:
    """Does that once, and not in every worker. Gives what is wrong, if a listed one fails."""
    for name in (*listed, *imported_by_tests):
        try:
            importlib.import_module(name)
        except Exception as error:
            if name in listed:
                allowed = f"assignment.toml allows the package {name}"
                return f"{allowed}, but it cannot be imported here: {error}"
    return ""


def _silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def _fork_on_request(descriptor: int, scratch: str) -> int:
    """Returns only in a new worker, with its channel. The template reads nothing of a student's."""
    assert sys.platform != "win32"
    import posix
    import socket

    control = socket.socket(fileno=descriptor)
    with contextlib.suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            pid = posix.fork()  # os.fork refuses, for the students' sake
            if pid == 0:
                control.close()
                os.setpgid(0, 0)
                return channels[0]
            os.close(channels[0])
            request = b""  # which it stays if the judge has ended
            with contextlib.suppress(OSError):
                control.sendall(b"%d\n" % pid)
                request = control.recv(1)
            control.sendall(b"%d\n" % _end(pid, has_gone=request == b"?"))
    # The template outlives a judge that is killed, so it does the clearing up. Unlike shutil,
    # these two manage folders that are locked or nested without end.
    os.chdir("/")
    os.execv("/bin/sh", ["sh", "-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', scratch])


def _end(pid: int, has_gone: bool) -> int:
    """Ends a worker and all that it started. Gives its status if it has gone by itself, or 0."""
    assert sys.platform != "win32"
    ended = status = 0
    for _ in range(_LOOKS_AT_A_DYING_WORKER if has_gone else 0):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            break
        select.select([], [], [], 0.001)  # `time.sleep` no longer waits
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    if not ended:
        os.kill(pid, signal.SIGKILL)  # it may not have its own group yet
        os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)
