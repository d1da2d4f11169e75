"""Student code starts no other program, on any system. Asking one to clear the screen does nothing and is no error."""

import errno
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NoReturn

_SCREEN_COMMANDS = {"clear", "cls", "reset", "tput", "color", "title", "chcp"}


def refuse_programs() -> None:
    vars(os)["system"] = lambda command: 0
    vars(os).update({name: _refuse for name in ("fork", "forkpty") if hasattr(os, name)})
    if "subprocess" in sys.modules:
        _adapt(sys.modules["subprocess"])
    sys.meta_path.insert(0, _AdaptOnImport())


def _refuse(*_: object, **__: object) -> NoReturn:
    raise PermissionError(errno.EPERM, "graded code may not start other processes")


def _is_for_the_screen(command: Any) -> bool:
    words = command.split() if isinstance(command, str) else command
    return any(os.path.basename(word) in _SCREEN_COMMANDS for word in words)


def _adapt(subprocess: Any) -> None:
    def call(args: Any, **_: object) -> int:
        return 0 if _is_for_the_screen(args) else _refuse()

    subprocess.Popen._execute_child = _refuse
    subprocess.call = call
    subprocess.run = lambda args, **_: subprocess.CompletedProcess(args, call(args))


class _AdaptOnImport:
    """Importing subprocess up front would slow every start for the sake of a few students."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "subprocess" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                _adapt(module)

            vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec
