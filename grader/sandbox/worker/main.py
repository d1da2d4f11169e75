"""The start of a worker: as a template that forks one for each request, or as a single spawned one."""

import contextlib
import gc
import importlib
import json
import os
import sys
from typing import Any, NoReturn

from grader.sandbox.worker.confinement import Confinement
from grader.sandbox.worker.server import Server


def main(settings: dict[str, Any]) -> NoReturn:
    requests, replies = os.dup(0), os.dup(1)
    problem = _import_packages(settings["packages"])
    confinement = Confinement(settings)
    server = Server(settings["limits"])
    os.write(replies, json.dumps({"problem": problem, "gaps": confinement.gaps}).encode() + b"\n")
    _forget_the_grader(settings)
    if settings["fork"]:
        os.close(replies)
        requests = replies = _fork_on_request(requests)
    try:
        confinement.apply()
        server.serve(requests, replies)
    finally:
        os._exit(0)  # neither threads nor exit handlers of the student's get a turn


def _import_packages(packages: list[str]) -> str:
    for package in packages:
        try:
            importlib.import_module(package)
        except Exception as error:
            return f"assignment.toml allows the package {package}, but it cannot be imported here: {error}"
    return ""


def _forget_the_grader(settings: dict[str, Any]) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    sys.path[:] = settings["student_path"]
    sys.argv[:] = [""]
    for name in [name for name in sys.modules if name.partition(".")[0] in ("grader", "landlockpy", "seccompy")]:
        del sys.modules[name]


def _fork_on_request(descriptor: int) -> int:
    """Returns only in a new worker, with its channel. The template never reads a byte from a student."""
    if sys.platform == "win32":
        raise OSError("Windows cannot fork")
    import signal
    import socket

    control = socket.socket(fileno=descriptor)
    gc.freeze()  # a collection in the worker would otherwise copy every page
    with contextlib.suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            pid = os.fork()
            if pid == 0:
                control.close()
                os.setpgid(0, 0)
                return channels[0]
            os.close(channels[0])
            try:
                control.sendall(b"%d\n" % pid)
                control.recv(1)  # the order to stop, or the end of the judge
            finally:
                for kill in (os.kill, os.killpg):
                    with contextlib.suppress(OSError):
                        kill(pid, signal.SIGKILL)
            control.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)
