"""Seccomp: a worker may compute, use files and start threads. Other system calls are refused."""

import contextlib
import errno
import os

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close open openat dup dup2 dup3 pipe pipe2 fsync
    fdatasync ftruncate stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield
    sched_getaffinity exit exit_group rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
    restart_syscall alarm setitimer getitimer pause poll ppoll select pselect6 epoll_create1
    epoll_ctl epoll_wait epoll_pwait socketpair getsockname recvfrom clock_gettime clock_getres
    clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit getrandom getpid getppid
    gettid getuid geteuid getgid getegid uname sysinfo wait4
"""
_CLONE_THREAD = 0x10000
_ACCESS_MODE = 0b11
# To duplicate a descriptor, and to get or set its flags. F_SETOWN could signal the grader.
_DESCRIPTOR_COMMANDS = (0, 1, 2, 3, 4, 1030)
_HARMLESS_IOCTLS = (0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX, FIOCLEX


def make_filter() -> bytes:
    """Gives the compiled filter, or nothing where there is no seccomp."""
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
    for name in _ALLOWED.split():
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
