"""Has another core get ready to render one result, while its checks are still running.

A `check` would otherwise wait while Jinja and the other reports are imported.
"""

import _thread
import contextlib
import os
import pickle
import socket
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn, TypeVar

from grader.result import Result

Rendered = TypeVar("Rendered")
Render = Callable[[Result], Rendered]

_BLANK = Result(assignment="", title="", student="", status="graded", score=0, max_score=0, seed=0)


@contextlib.contextmanager
def prepared_ahead(render: Render[Rendered]) -> Iterator[Render[Rendered]]:
    """Gives a function that does what `render` does. A helper process answers the first call."""
    forked = None
    with contextlib.suppress(OSError):
        forked = _fork_helper(render)
    if not forked:
        yield render
        return
    helper, channel = forked
    try:
        yield partial(_ask, channel, render)
    finally:
        channel.close()
        os.waitpid(helper, 0)


def _fork_helper(render: Render[object]) -> tuple[int, socket.socket] | None:
    """A fork is safe only on Linux and without threads."""
    if sys.platform != "linux" or _thread._count():
        return None
    ours, theirs = socket.socketpair()
    with theirs:
        helper = os.fork()
        if helper == 0:
            ours.close()
            _serve_and_exit(theirs, render)
    return helper, ours


def _ask(helper: socket.socket, render: Render[Rendered], result: Result) -> Rendered:
    """Whatever goes wrong in the helper, the result is rendered here instead."""
    try:
        helper.sendall(pickle.dumps(result))
        with helper.makefile("rb") as replies:
            rendered: Rendered = pickle.load(replies)
    except (OSError, EOFError, pickle.PickleError):
        return render(result)
    return rendered


def _serve_and_exit(channel: socket.socket, render: Render[object]) -> NoReturn:
    try:
        render(_BLANK)  # this imports and loads all that it needs
        result = pickle.load(channel.makefile("rb"))
        channel.sendall(pickle.dumps(render(result)))
    finally:
        os._exit(0)
