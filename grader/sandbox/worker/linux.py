"""Linux's own confinement: Landlock for files, and seccomp for system calls.

A helper process draws up the rules, since their libraries import much of the standard library. In
the template, all that would be carried through every fork. A worker then applies them with ctypes.
"""

import contextlib
import ctypes
import errno
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

if TYPE_CHECKING:
    from landlockpy import Ruleset

assert sys.platform == "linux"

_LONGEST_MESSAGE = 65536  # twice what the kernel allows a filter

_ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 lseek close open openat dup dup2 dup3 pipe pipe2 fsync
    fdatasync ftruncate stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir fchdir flock umask mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield
    sched_getaffinity exit exit_group rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
    restart_syscall alarm setitimer getitimer pause poll ppoll select pselect6 epoll_create1
    epoll_ctl epoll_wait epoll_pwait socketpair getsockname recvfrom clock_gettime clock_getres
    clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit getrandom getpid getppid
    gettid getuid geteuid getgid getegid uname sysinfo wait4
"""
_CLONE_THREAD = 0x10000
_ACCESS_MODE = 0b11
# For a descriptor's copies, flags and locks. F_SETOWN could signal the grader.
_DESCRIPTOR_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
_HARMLESS_IOCTLS = (0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX, FIOCLEX

_SET_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38  # prctl.h
_SIGKILL = 9
_FILTER_MODE = 2  # seccomp.h
_BYTES_PER_INSTRUCTION = 8  # filter.h
_LANDLOCK_RESTRICT_SELF = 446  # unistd.h

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _syscall = _libc.prctl, _libc.syscall


class Rules(NamedTuple):
    """What a process needs to confine itself. A part that this machine lacks is None or empty."""

    ruleset: int | None  # Landlock's, as a descriptor
    landlock_version: int
    seccomp_filter: bytes


def draw_up(folder: str, readable: Sequence[str], private: Sequence[str]) -> Rules:
    """Rules for reading `readable` except for `private`, and for changing only `folder`.

    Raises OSError if the helper fails.
    """
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    helper = os.fork()
    if helper == 0:
        _send_and_exit(theirs, folder, readable, private)
    theirs.close()
    with ours:
        message, descriptors, _, _ = socket.recv_fds(ours, _LONGEST_MESSAGE, 1)
    _, status = os.waitpid(helper, 0)
    if status != 0:
        number = os.WEXITSTATUS(status) or errno.ECHILD
        raise OSError(number, os.strerror(number))
    ruleset = descriptors[0] if descriptors else None
    return Rules(ruleset, landlock_version=message[0], seccomp_filter=message[1:])


def _send_and_exit(
    channel: socket.socket, folder: str, readable: Sequence[str], private: Sequence[str]
) -> NoReturn:
    """The exit status is 0, or the number of an error."""
    status = errno.ECHILD
    try:
        descriptors, version = [], 0
        ruleset = _landlock_ruleset(folder, readable, private)
        if ruleset:
            descriptors, version = [ruleset.fileno()], ruleset.abi_version
        socket.send_fds(channel, [bytes([version]) + _seccomp_filter()], descriptors)
        status = 0
    except OSError as error:
        status = error.errno or status
    finally:
        os._exit(status)


def _landlock_ruleset(
    folder: str, readable: Sequence[str], private: Sequence[str]
) -> "Ruleset | None":
    """Gives the rules, or None where there is no Landlock."""
    try:
        from landlockpy import AccessFS, Ruleset, Scope

        rules = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    except (ImportError, OSError):
        return None
    read = AccessFS.READ_FILE | AccessFS.READ_DIR
    write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    manage = (
        AccessFS.MAKE_REG
        | AccessFS.MAKE_DIR
        | AccessFS.REMOVE_FILE
        | AccessFS.REMOVE_DIR
        | AccessFS.REFER
    )
    private = [os.path.realpath(path) for path in private]
    for root in set(map(os.path.realpath, readable)):
        with contextlib.suppress(OSError):
            if os.path.isdir(root):
                rules.allow_path(root, AccessFS.READ_DIR)  # importing lists the folder
            for path in _all_but(root, private):
                if os.path.isdir(path):
                    rules.allow_path(path, read)
                else:
                    rules.allow_path(path, AccessFS.READ_FILE)
    rules.allow_path(os.devnull, AccessFS.READ_FILE | write)
    rules.allow_path(folder, read | write | manage)
    return rules


def _all_but(path: str, private: list[str]) -> Iterator[str]:
    """Landlock can only allow, so a folder with something private is allowed piece by piece."""
    if path in private:
        return
    inside = [secret for secret in private if secret.startswith(path + os.sep)]
    if not inside:
        yield path
        return
    for entry in os.scandir(path):
        if not entry.is_symlink():
            yield from _all_but(entry.path, inside)


def _seccomp_filter() -> bytes:
    """A worker may compute, use files and start threads. Empty where there is no seccomp."""
    try:
        import seccompy
        from seccompy import Action, ArgCmp, CmpOp, Filter

        if not seccompy.supported():
            return b""
        rules = Filter(default=Action.ERRNO | errno.EPERM)
        # The flags of clone3 cannot be inspected. Told that it is absent, libc uses clone.
        rules.errno("clone3", errno.ENOSYS)
    except (ImportError, OSError):
        return b""
    # Before ABI 3, Landlock lets a file be emptied by opening it with O_TRUNC but not for writing.
    for name, position in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, _ACCESS_MODE):
            flags = ArgCmp(
                position, CmpOp.MASKED_EQ, os.O_TRUNC | mode, mask=os.O_TRUNC | _ACCESS_MODE
            )
            with contextlib.suppress(ValueError):
                rules.errno(name, errno.EACCES, args=[flags])
    for name in ("listxattr", "llistxattr"):  # `shutil.copy2` passes over this error alone
        rules.errno(name, errno.ENOTSUP)
    for name in _ALLOWED_CALLS.split():
        with contextlib.suppress(ValueError):  # not on this architecture
            rules.allow(name)
    rules.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, mask=_CLONE_THREAD)])
    rules.allow("prlimit64", args={2: 0})  # reading a limit, not setting one
    rules.allow("sendto", args={4: 0})  # within a socket pair, never to an address
    for command in _DESCRIPTOR_COMMANDS:
        rules.allow("fcntl", args={1: command})
    for request in _HARMLESS_IOCTLS:
        rules.allow("ioctl", args={1: request})
    return rules.program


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
