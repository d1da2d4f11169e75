"""The start of a process: a template that forks a worker for each request, or one worker."""

import contextlib
import gc
import importlib
import json
import os
import select
import sys
from functools import partial
from typing import Any, NoReturn

from grader.sandbox.worker.authors import StandIns
from grader.sandbox.worker.confinement import Confinement
from grader.sandbox.worker.requests import KILLING_SIGNALS
from grader.sandbox.worker.server import Server

_LOOKS_AT_A_DYING_WORKER = 500


def main(settings: dict[str, Any]) -> NoReturn:
    """Gets ready, tells the judge how that went, and then serves it."""
    requests, replies = os.dup(0), os.dup(1)
    _silence(0, 1)  # a package that prints on import must not spoil the greeting
    if settings["runs_tests"]:
        from grader.sandbox.worker.testing import within_pytest

        within_pytest(settings["scratch"], partial(_serve, settings, requests, replies))
    _serve(settings, requests, replies, None)


def _serve(settings: dict[str, Any], requests: int, replies: int, session: Any) -> NoReturn:
    try:
        problem = _import_packages(settings["packages"])
        for name in settings["imported_by_tests"]:  # once here, and not in every worker
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        confinement = Confinement(settings)
    except OSError as error:
        _greet(replies, {"errno": error.errno})
        os._exit(1)
    server = Server(settings["limits"], settings["scratch"])
    if session:
        from grader.sandbox.worker.testing import Tests

        server.tests = Tests(server, session)
    _greet(replies, {"problem": problem, "gaps": confinement.gaps})
    _forget_the_grader(settings)
    if settings["fork"]:
        os.close(replies)
        requests = replies = _fork_on_request(requests, settings["scratch"])
    try:
        confinement.apply()
        server.serve(requests, replies)
    finally:
        os._exit(0)  # neither threads nor exit handlers of the student's get a turn


def _greet(descriptor: int, greeting: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # the judge has gone, and there is still clearing up to do
        os.write(descriptor, json.dumps(greeting).encode() + b"\n")


def _import_packages(packages: list[str]) -> str:
    for package in packages:
        try:
            importlib.import_module(package)
        except Exception as error:
            allowed = f"assignment.toml allows the package {package}"
            return f"{allowed}, but it cannot be imported here: {error}"
    return ""


def _silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def _forget_the_grader(settings: dict[str, Any]) -> None:
    _silence(2)
    sys.path[:] = settings["student_path"]
    sys.argv[:] = [""]
    sys.dont_write_bytecode = True
    StandIns().install()


def _fork_on_request(descriptor: int, scratch: str) -> int:
    """Returns only in a new worker, with its channel. The template reads nothing of a student's."""
    if sys.platform == "win32":
        raise OSError("Windows cannot fork")
    import posix
    import signal
    import socket

    control = socket.socket(fileno=descriptor)
    gc.freeze()  # a collection in the worker would otherwise copy every page
    with contextlib.suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            pid = posix.fork()  # os.fork refuses, for the students' sake
            if pid == 0:
                control.close()
                os.setpgid(0, 0)
                return channels[0]
            os.close(channels[0])
            try:
                control.sendall(b"%d\n" % pid)
                while control.recv(1) == b"?":  # otherwise it is to stop, or the judge has ended
                    control.sendall(b"!" if _was_killed(pid) else b".")
            finally:
                for kill in (os.kill, os.killpg):
                    with contextlib.suppress(OSError):
                        kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            control.sendall(b"-")
    _remove_and_exit(scratch)


def _was_killed(pid: int) -> bool:
    """Whether somebody else ended the worker, as a system that is short of memory does."""
    if sys.platform == "linux":
        for _ in range(_LOOKS_AT_A_DYING_WORKER):
            ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if ended:
                return ended.si_code == os.CLD_KILLED and ended.si_status in KILLING_SIGNALS
            select.select([], [], [], 0.001)  # `time.sleep` no longer waits
    return False


def _remove_and_exit(scratch: str) -> NoReturn:
    """The template outlives a judge that is killed, so it does the clearing up."""
    try:
        os.chdir("/")
        os.rmdir(scratch)
    except OSError:  # unlike shutil, these manage folders that are locked or nested without end
        os.execv("/bin/sh", ["sh", "-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', scratch])
    os._exit(0)
