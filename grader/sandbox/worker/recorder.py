"""A stand-in for an object, such as a window, that only notes how it is called."""

from collections.abc import Callable
from typing import Any

MARK = "__recorder__"


class Recorder:
    def __init__(self, methods: dict[str, tuple[str, ...]]) -> None:
        self.__calls: list[list[Any]] = []
        for name, parameters in methods.items():
            setattr(self, name, self.__method(name, parameters))

    def __method(self, name: str, parameters: tuple[str, ...]) -> Callable[..., None]:
        def method(*given: Any, **named: Any) -> None:
            rest = parameters[len(given) :]
            if len(given) > len(parameters) or set(named) != set(rest):
                raise TypeError(f"{name} must be called as {name}({', '.join(parameters)})")
            self.__calls.append([name, *given, *(named[parameter] for parameter in rest)])

        return method

    def take(self) -> list[list[Any]]:
        calls, self.__calls = self.__calls, []
        return calls


def install_recorders(calls: list[list[Any]]) -> None:
    """Swaps each marked argument for a recorder; calls that share the mark share the recorder."""
    for arguments in calls:
        for position, argument in enumerate(arguments):
            if type(argument) is dict and MARK in argument:
                arguments[position] = argument.setdefault("made", Recorder(argument[MARK]))
