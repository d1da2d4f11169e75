"""Has a helper process draw up the Landlock and seccomp rules.

Their libraries import much of the standard library. In the template, all that would be carried
through every fork.
"""

import errno
import os
import socket
import sys
from typing import Any, NamedTuple, NoReturn

from grader.sandbox.worker import landlock, seccomp

assert sys.platform == "linux"

_LONGEST_MESSAGE = 65536  # twice what the kernel allows a filter


class Rules(NamedTuple):
    """What a process needs to confine itself. A part that this machine lacks is None or empty."""

    ruleset: int | None  # Landlock's, as a descriptor
    landlock_version: int
    seccomp_filter: bytes


def draw_up(settings: dict[str, Any]) -> Rules:
    """Raises OSError if the helper fails."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    helper = os.fork()
    if helper == 0:
        _send_and_exit(theirs, settings)
    theirs.close()
    with ours:
        message, descriptors, _, _ = socket.recv_fds(ours, _LONGEST_MESSAGE, 1)
    _, status = os.waitpid(helper, 0)
    if status != 0:
        number = os.WEXITSTATUS(status) or errno.ECHILD
        raise OSError(number, os.strerror(number))
    ruleset = descriptors[0] if descriptors else None
    return Rules(ruleset, landlock_version=message[0], seccomp_filter=message[1:])


def _send_and_exit(channel: socket.socket, settings: dict[str, Any]) -> NoReturn:
    """The exit status is 0, or the number of an error."""
    status = errno.ECHILD
    try:
        descriptors, version = [], 0
        ruleset = landlock.make_ruleset(settings)
        if ruleset:
            descriptors, version = [ruleset.fileno()], ruleset.abi_version
        socket.send_fds(channel, [bytes([version]) + seccomp.make_filter()], descriptors)
        status = 0
    except OSError as error:
        status = error.errno or status
    finally:
        os._exit(status)
