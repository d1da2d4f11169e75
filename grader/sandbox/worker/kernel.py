"""The calls with which a process on Linux confines itself. The numbers are the kernel's own."""

import ctypes
import os
from typing import Any

_SET_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38  # prctl.h
_SIGKILL = 9
_FILTER_MODE = 2  # seccomp.h
_BYTES_PER_INSTRUCTION = 8  # filter.h
_LANDLOCK_RESTRICT_SELF = 446  # unistd.h

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _syscall = _libc.prctl, _libc.syscall


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def die_with_parent() -> None:
    """Has this process killed when the one that started it ends, where that is allowed."""
    _prctl(_SET_DEATH_SIGNAL, _SIGKILL)


def restrict_files(ruleset: int) -> None:
    """Puts this process under the Landlock rules that a descriptor stands for."""
    _call(_prctl, _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call(_syscall, _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)  # or one student could add rules for the next


def restrict_calls(program: bytes) -> None:
    """Puts this process under a compiled seccomp filter."""
    compiled = _Filter(len(program) // _BYTES_PER_INSTRUCTION, program)
    _call(_prctl, _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call(_prctl, _SET_SECCOMP, _FILTER_MODE, ctypes.byref(compiled))


def _call(function: Any, *arguments: object) -> None:
    if function(*arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
