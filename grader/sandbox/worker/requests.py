"""The two things that the judge asks of a worker. Both sides build on these records."""

from types import CodeType
from typing import NamedTuple

SCRIPT = "__main__"  # in place of a function's name, it asks for the whole file to be run

# A top-level statement: its index, its line, whether it could hang, and its code.
Statement = tuple[int, int, bool, CodeType]
# A module: its file's name, and its statements, or None if the file does not compile.
ModuleCode = tuple[str, list[Statement] | None]


class LoadRequest(NamedTuple):
    """Asks a worker to forget the modules that it has, and to take these."""

    main: str
    modules: dict[str, ModuleCode]
    seed: int
    as_script: bool  # nothing runs now, because each call runs the whole file
    is_edited: bool = False  # diagnosis has changed some statement


class CallRequest(NamedTuple):
    """Asks for calls of one function. `Batch` explains the fields that it shares with this."""

    name: str
    calls: list[tuple[bytes, int]]  # pickled arguments, and how many times to make the call
    needs_stand_ins: bool  # the pickles mention things that are in the worker
    keywords: list[str]  # the names of the last arguments
    target: bytes | None
    action: str
    member: str
    seed: int
    steps: int
    watch: str
    linked: bool
    stop: bool
    stepwise: bool
    stuck_draws: int
    typed: list[str] | None
    files: dict[str, bytes] | None
    keeps_files: bool
    objects_held: int | None
    classes: list[str]
    lists_iterators: bool
