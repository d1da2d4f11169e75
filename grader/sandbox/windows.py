"""Windows' own ways to limit and measure a process, through ctypes."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p, sizeof

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_native = ctypes.WinDLL("ntdll")
_kernel.OpenProcess.restype = _kernel.CreateJobObjectW.restype = c_void_p

# These numbers are from winnt.h.
_QUERY, _SET_QUOTA_AND_TERMINATE = 0x0410, 0x0101
_QUERY_THREAD = 0x0800
_LIMITS = 9
_ACTIVE_PROCESS, _PROCESS_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x8, 0x100, 0x400, 0x2000
_TICKS_PER_SECOND = 10**7


class _BasicLimits(ctypes.Structure):
    _fields_ = [
        ("user_times", c_uint64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    ]


class _ExtendedLimits(ctypes.Structure):
    _fields_ = [
        ("basic", _BasicLimits),
        ("io", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("rest", c_size_t * 3),
    ]


class _MemoryCounters(ctypes.Structure):
    _fields_ = [("header", c_uint32 * 2), ("sizes", c_size_t * 8)]


@contextmanager
def confining(pid: int, memory: int) -> Iterator[None]:
    """Puts a process in a job with no room for children. It ends with the block, or when we end."""
    limits = _ExtendedLimits(process_memory=memory)
    limits.basic.flags = _ACTIVE_PROCESS | _PROCESS_MEMORY | _NO_CRASH_DIALOG | _KILL_ON_CLOSE
    limits.basic.active_processes = 1
    with _handle(_kernel.CreateJobObjectW(None, None)) as job:
        _checked(_kernel.SetInformationJobObject(job, _LIMITS, byref(limits), sizeof(limits)))
        with _handle(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)) as process:
            _checked(_kernel.AssignProcessToJobObject(job, process))
        yield


def cpu_and_memory(pid: int) -> tuple[float, int]:
    """The CPU seconds that a process has used, and the bytes that it holds."""
    counters = _MemoryCounters()
    with _handle(_kernel.OpenProcess(_QUERY, False, pid)) as process:
        _checked(_kernel.K32GetProcessMemoryInfo(process, byref(counters), sizeof(counters)))
        _peak, working_set, *_ = counters.sizes
        if not hasattr(_native, "wine_get_version"):
            return _seconds(_kernel.GetProcessTimes, process), working_set
        # Wine answers GetProcessTimes with the caller's own times, so the main thread's stand in.
        first = c_void_p()
        _native.NtGetNextThread(process, None, _QUERY_THREAD, 0, 0, byref(first))
        with _handle(first.value) as thread:
            return _seconds(_kernel.GetThreadTimes, thread), working_set


@contextmanager
def _handle(value: int | None) -> Iterator[c_void_p]:
    handle = c_void_p(_checked(value))
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _seconds(get_times: Callable[..., int], handle: c_void_p) -> float:
    created, ended, kernel, user = (c_uint64() for _ in range(4))
    _checked(get_times(handle, byref(created), byref(ended), byref(kernel), byref(user)))
    return (kernel.value + user.value) / _TICKS_PER_SECOND


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
