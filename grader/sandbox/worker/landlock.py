"""Landlock: a worker reads libraries, uses its scratch folder, and can open no other file."""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from landlockpy import Ruleset

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")
_DATA = ("/dev/urandom", "/usr/share/zoneinfo")


def make_ruleset(settings: dict[str, Any]) -> "Ruleset | None":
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
    private = [os.path.realpath(path) for path in settings["private"]]
    for root in set(map(os.path.realpath, (*_LIBRARIES, *_DATA, *settings["readable"]))):
        with contextlib.suppress(OSError):
            if os.path.isdir(root):
                rules.allow_path(root, AccessFS.READ_DIR)  # importing lists the folder
            for path in _all_but(root, private):
                if os.path.isdir(path):
                    rules.allow_path(path, read)
                else:
                    rules.allow_path(path, AccessFS.READ_FILE)
    rules.allow_path(os.devnull, AccessFS.READ_FILE | write)
    rules.allow_path(settings["scratch"], read | write | manage)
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
