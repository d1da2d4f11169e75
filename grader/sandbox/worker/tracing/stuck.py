"""Ends a `while` loop that will never finish, because its state repeats.

A timer on CPU time looks in on calls that last, so quick ones pay nothing. It follows a loop
that is running for a few rounds. If it proves nothing, the judge's time limit applies as usual.
"""

import ast
import builtins
import contextlib
import math
import signal
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from opcode import opmap
from pickle import EMPTY_SET, MEMOIZE, Pickler
from sys import gettrace, settrace
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any, NamedTuple, NoReturn

from grader.sandbox.worker.world import World
from grader.sandbox.worker.world.clock import can_be_woken
from grader.sandbox.worker.world.loader import Loader

_FAULT = {"kind": "cpu", "text": "stuck"}
_TICK_SECONDS = 0.004  # about the finest that systems count CPU time
# A unit of work is one line followed, which takes under a microsecond. Looks come at ticks 2, 4, 8
# and so on, so they add a tenth to a short call and less to a long one.
_WORK_PER_TICK = 500
_MOST_WORK = 16_000
_WORK_PER_OBJECT = 5
_BYTES_PER_UNIT = 50  # of a pickle
_MOST_FRAMES = 50
_HIDDEN_LOOPS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_HARMLESS_BUILTINS = """
    abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance
    iter len list map max min next object ord pow print range repr reversed round set slice sorted
    str sum super tuple type zip
"""
_STATELESS = {
    *map(id, [math, *vars(math).values()]),
    *(id(vars(builtins)[name]) for name in _HARMLESS_BUILTINS.split()),
    *(id(value) for name, value in vars(builtins).items() if name.endswith(("Error", "Exception"))),
}
_OF_ANY_CLASS = ("__dict__", "__weakref__")
_SET_CHANGERS = {"pop", "remove", "discard"}  # what these do depends on a set's unseen layout


class _Loop(NamedTuple):
    first_line: int
    last_line: int
    names: list[str]  # of the variables and attributes in it
    totals: set[str]  # the names that it only ever adds to, as when `i += 1` is forgotten
    is_bare: bool  # `while True: pass`, whose rounds Python does not report


class StuckLoops:
    """Calls `give_up` with the fault once a loop is proved to be endless.

    The state at the top of each round is compared with an older one, which is renewed after 1, 2, 4
    and so on rounds (Brent's method). No inner loop is under way there, and an outer one cannot
    have moved unless this loop was left. So the variables are all the state that there is.
    """

    def __init__(self, loader: Loader, world: World, give_up: Callable[[Any], NoReturn]) -> None:
        self._loader = loader
        self._world = world
        self._give_up = give_up
        self.ticks = 0  # it is set to 0 at the start of each call

    def install(self) -> None:
        """Starts the timer, where there is one. A fork does not inherit it."""
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._tick)
            signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)

    def _tick(self, number: int, frame: FrameType | None) -> None:
        self.ticks += 1
        if self.ticks == 1 or self.ticks.bit_count() > 1 or gettrace() or can_be_woken():
            return
        with contextlib.suppress(RecursionError, MemoryError):  # these are not the student's
            running = list(self._running_loops(frame))
            if running:  # each look takes another, from the outermost on
                self._follow(*running[(1 - self.ticks.bit_length()) % len(running)])

    def _running_loops(self, innermost: FrameType | None) -> Iterator[tuple[FrameType, _Loop]]:
        for frame, line in islice(walk_stack(innermost), _MOST_FRAMES):
            code = frame.f_code
            if code.co_filename in self._loader.files:
                source = self._world.folder.given.get(code.co_filename, b"")
                for loop in reversed(_loops_in(source)):
                    if code.co_firstlineno <= loop.first_line <= (line or 0) <= loop.last_line:
                        yield frame, loop

    def _follow(self, frame: FrameType, loop: _Loop) -> None:
        if loop.is_bare:
            self._give_up(_FAULT)
        work_left, older, rounds = min(_WORK_PER_TICK * self.ticks, _MOST_WORK), b"", 0

        def trace(current: FrameType, event: str, argument: Any) -> Any:
            """The functions that the loop calls are only counted, so that following them ends."""
            nonlocal work_left, older, rounds
            work_left -= 1
            line = frame.f_lineno or 0
            has_returned = current is frame and event == "return"
            if has_returned or not loop.first_line <= line <= loop.last_line:
                work_left = 0
            elif current is frame and event == "line" and line == loop.first_line:
                state, work_left = self._state_of(frame, loop, work_left)
                if state and state == older:
                    self._give_up(_FAULT)
                rounds += 1
                older = state if rounds.bit_count() == 1 else older
            if work_left <= 0:
                settrace(None)
                frame.f_trace = None
            return frame.f_trace if current is frame else None

        frame.f_trace = trace
        settrace(trace)

    def _state_of(self, frame: FrameType, loop: _Loop, work: int) -> tuple[bytes, int]:
        """Gives the state and the work that is left, or nothing and 0 if it cannot be seen."""
        # A running total that nothing reads cannot steer the loop, so it need not repeat.
        variables = frame.f_locals
        totals = {name for name in loop.totals if type(variables.get(name)) in (int, float, str)}
        is_edited = self._loader.request.is_edited  # then the file does not tell what is read
        state = _State(self._loader.files, work, self._world.terminal.is_redirected)
        try:
            state.take_down(frame, [name for name in loop.names if is_edited or name not in totals])
        except Exception:
            return b"", 0
        return state.written, state.work_left


class _State(Pickler):
    """Writes down everything on which the next rounds of a loop can depend.

    Equal pickles must prove that the loop repeats, so only values whose whole state can be seen are
    written. Anything else, such as an iterator, a file, `random`, a clock or `input`, raises.
    """

    def __init__(self, files: frozenset[str], work: int, is_print_redirected: bool) -> None:
        super().__init__(self)
        self._files = files
        self._is_print_redirected = is_print_redirected
        self.work_left = work
        self.written = b""
        self._names: set[str] = set()

    def take_down(self, frame: FrameType, names: list[str]) -> None:
        named = self._look_up(names, frame.f_locals, frame.f_globals, frame.f_builtins)
        self.dump([frame.f_lasti, named])  # one line may be reached by several ways
        if self._names & _SET_CHANGERS and EMPTY_SET + MEMOIZE in self.written:
            raise TypeError

    def write(self, data: Any) -> None:
        self._spend(len(data) // _BYTES_PER_UNIT)
        self.written += data

    def reducer_override(self, value: Any) -> Any:
        """Is asked about all but the built-in containers, numbers and texts."""
        self._spend(_WORK_PER_OBJECT)
        if value is list:
            return NotImplemented
        return list, (), None, iter(self._parts_of(value))

    def _parts_of(self, value: Any) -> list[Any]:
        kind = type(value)
        if id(value) in _STATELESS and not (value is print and self._is_print_redirected):
            return [id(value)]
        if kind in (range, complex):
            return [repr(value)]
        if kind is deque:
            return ["deque", value.maxlen, *value]
        if kind is defaultdict:
            return ["defaultdict", value.default_factory, dict(value)]
        if kind in (MethodType, staticmethod, classmethod):
            return [id(kind), value.__func__, getattr(value, "__self__", None)]
        if kind is property:
            return ["property", value.fget, value.fset, value.fdel]
        if kind is FunctionType and value.__code__.co_filename in self._files:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            own = {name: part for name, part in vars(value).items() if name != "run"}  # the kit's
            named = self._look_up(names_in(value.__code__), value.__globals__, value.__builtins__)
            return [id(value.__code__), value.__defaults__, value.__kwdefaults__, cells, own, named]
        # A class that is written in C has members of unknown kinds, so it ends the attempt.
        if kind is type and "__del__" not in vars(value):
            members = [pair for pair in vars(value).items() if pair[0] not in _OF_ANY_CLASS]
            return [id(value), value.__bases__, members]
        if type(kind) is type and _STATELESS.isdisjoint(map(id, kind.__mro__[:-1])):
            return [kind, id(value), object.__getattribute__(value, "__dict__")]
        raise TypeError

    def _look_up(self, names: list[str], *scopes: Any) -> list[Any]:
        if any(name.startswith("__") and name != "__init__" for name in names):
            raise TypeError  # these lead to Python's insides
        self._names.update(names)
        return [{name: scope[name] for name in names if name in scope} for scope in scopes]

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OverflowError


def names_in(code: object) -> list[str]:
    """The globals and attributes that code names, in the functions within it too.

    An `import` statement counts as naming `__import__`.
    """
    if type(code) is not CodeType:
        return []
    names = list(code.co_names)
    if opmap["IMPORT_NAME"] in code.co_code[::2]:
        names.append("__import__")
    for constant in code.co_consts:
        names += names_in(constant)
    return names


@cache
def _loops_in(source: bytes) -> list[_Loop]:
    if b"while" not in source:
        return []
    try:
        nodes = ast.walk(ast.parse(source.decode("utf-8", "replace")))
    except (SyntaxError, ValueError):
        return []
    return [_loop(node) for node in nodes if isinstance(node, ast.While) and _is_provable(node)]


def _loop(loop: ast.While) -> _Loop:
    added_to, others = set(), set()
    for node in ast.walk(loop):  # a statement comes before its parts
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub):
            added_to.add(node.target)
        elif isinstance(node, ast.Name) and node not in added_to:
            others.add(node.id)
        elif isinstance(node, ast.Attribute):
            others.add(node.attr)
    totals = {target.id for target in added_to if isinstance(target, ast.Name)} - others
    does_nothing = all(isinstance(each, ast.Pass | ast.Continue) for each in loop.body)
    is_bare = does_nothing and isinstance(loop.test, ast.Constant) and bool(loop.test.value)
    return _Loop(
        loop.lineno, loop.body[-1].end_lineno or 0, sorted(others | totals), totals, is_bare
    )


def _is_provable(loop: ast.While) -> bool:
    """Its first line must be reached only at the top of a round, with no value half worked out."""
    is_body_split = loop.body[0].lineno == loop.lineno != loop.body[-1].end_lineno
    if is_body_split or loop.test.end_lineno != loop.lineno:
        return False
    for node in ast.walk(loop):
        if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef | ast.Global):
            return False
        if isinstance(node, _HIDDEN_LOOPS) and node.lineno == loop.lineno:
            return False
    return True
