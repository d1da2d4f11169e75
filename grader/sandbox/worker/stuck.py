"""Ends a `while` loop that will never finish: its state repeats.

A timer on CPU time looks in on calls that last, so quick ones pay nothing. It follows the loops
that are running for a few rounds. If it proves nothing, the judge's time limit applies as usual.
"""

import ast
import signal
import sys
from _thread import _count as running_threads
from collections.abc import Callable, Iterator
from sys import gettrace, settrace
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from grader.sandbox.worker.folder import WorkingFolder
from grader.sandbox.worker.loader import Loader
from grader.sandbox.worker.loop_state import LoopState, Unknowable
from grader.sandbox.worker.output import Output

_FAULT = {"kind": "cpu", "text": "stuck"}
_TICK_SECONDS = 0.004  # about the finest that systems count CPU time
# A unit of work is one line followed or one value read, which takes under a microsecond. Looks
# come at ticks 2, 4, 8 and so on, so they add a tenth to a short call and less to a long one.
_WORK_PER_TICK = 500
_MOST_WORK = 16_000
_MOST_FRAMES = 50
_HIDDEN_LOOPS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_BEYOND_PROOF = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Global)
_set_timer = getattr(signal, "setitimer", None)  # Windows has none, and student code gets a dummy


class Loop(NamedTuple):
    """A `while` loop: its lines, and the variables and attributes that it names."""

    first_line: int
    last_line: int
    names: list[str]
    is_bare: bool  # `while True: pass`, whose rounds Python does not report
    totals: set[str]  # the names that it only ever adds to, as when `i += 1` is forgotten


class _Rounds:
    """Follows one running loop, and compares the state at the top of each round with an older one.

    The older one is renewed after 1, 2, 4 and so on rounds (Brent's method), which finds a cycle
    of any length. At the top of a round no inner loop is under way, and an outer one cannot have
    moved unless this loop was left. So the variables are all the state that there is.
    """

    def __init__(self, frame: FrameType, loop: Loop) -> None:
        self.frame = frame
        self.loop = loop
        self._older: list[Any] | None = None
        self._rounds = 0

    def repeats(self, state: LoopState) -> bool:
        if state.parts == self._older:
            return True
        self._rounds += 1
        if _is_power_of_two(self._rounds):
            self._older = state.parts
        return False


class StuckLoops:
    """Calls `give_up` with the fault once a loop is proved to be endless."""

    def __init__(
        self,
        loader: Loader,
        folder: WorkingFolder,
        output: Output,
        give_up: Callable[[dict[str, Any]], NoReturn],
    ) -> None:
        self._loader = loader
        self._folder = folder
        self._output = output
        self._give_up = give_up
        self._loops_by_file: dict[str, list[Loop]] = {}
        self._followed: list[_Rounds] = []
        self._work_left = 0
        self.ticks = 0  # the server sets it to 0 at the start of each call
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._tick)

    def install(self) -> None:
        """Starts the timer, where there is one. A fork does not inherit it."""
        if _set_timer and sys.platform != "win32":
            _set_timer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)

    def _tick(self, number: int, frame: FrameType | None) -> None:
        self.ticks += 1
        if self.ticks == 1 or not _is_power_of_two(self.ticks) or gettrace() or running_threads():
            return
        try:
            self._followed = list(self._running_loops(frame))
        except (RecursionError, MemoryError):  # these must not reach the student's code
            return
        self._work_left = min(_WORK_PER_TICK * self.ticks, _MOST_WORK)
        for rounds in self._followed:
            if rounds.loop.is_bare:
                self._give_up(_FAULT)
            rounds.frame.f_trace = self._trace
        if self._followed:
            settrace(self._on_call)

    def _running_loops(self, frame: FrameType | None) -> Iterator[_Rounds]:
        for _ in range(_MOST_FRAMES):
            if frame is None:
                return
            code, line = frame.f_code, frame.f_lineno or 0
            if code.co_filename in self._loader.files:
                for loop in self._loops_in(code.co_filename):
                    if code.co_firstlineno <= loop.first_line <= line <= loop.last_line:
                        yield _Rounds(frame, loop)
            frame = frame.f_back

    def _loops_in(self, file: str) -> list[Loop]:
        if file not in self._loops_by_file:
            self._loops_by_file[file] = _provable_loops(self._folder.given.get(file, b""))
        return self._loops_by_file[file]

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> None:
        """The functions that a loop calls are only counted, so that following them ends."""
        self._work_left -= 1
        if self._work_left < 0:
            self._stop_following()

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._work_left -= 1
        for rounds in list(self._followed):
            if rounds.frame is frame and not self._may_be_stuck(rounds, event):
                self._followed.remove(rounds)
        if self._work_left < 0 or not self._followed:
            self._stop_following()
        if not any(rounds.frame is frame for rounds in self._followed):
            frame.f_trace = None
            return None
        return self._trace

    def _may_be_stuck(self, rounds: _Rounds, event: str) -> bool:
        loop, line = rounds.loop, rounds.frame.f_lineno or 0
        if event == "return" or not loop.first_line <= line <= loop.last_line:
            return False
        if event != "line" or line != loop.first_line:
            return True
        if self._output.is_redirected or running_threads():
            return False
        # A running total that nothing reads cannot steer the loop, so it need not repeat.
        variables = rounds.frame.f_locals
        totals = {name for name in loop.totals if type(variables.get(name)) in (int, float, str)}
        is_edited = self._loader.request.is_edited  # then the file does not tell what is read
        names = [name for name in loop.names if is_edited or name not in totals]
        try:
            state = LoopState(rounds.frame, names, self._loader.files, self._work_left)
        except (Unknowable, RecursionError, MemoryError):
            return False
        state.parts.append(rounds.frame.f_lasti)  # the line may be reached by several ways
        self._work_left -= state.work
        if rounds.repeats(state):
            self._give_up(_FAULT)
        return True

    def _stop_following(self) -> None:
        settrace(None)
        for rounds in self._followed:
            rounds.frame.f_trace = None
        self._followed = []


def _is_power_of_two(number: int) -> bool:
    return number & (number - 1) == 0


def _provable_loops(source: bytes) -> list[Loop]:
    try:
        tree = ast.parse(source.decode("utf-8", "replace"))
    except (SyntaxError, ValueError):
        return []
    loops = []
    for node in ast.walk(tree):
        if isinstance(node, ast.While) and _is_provable(node):
            last_line = node.body[-1].end_lineno or node.lineno
            loops.append(
                Loop(node.lineno, last_line, _names_in(node), _is_bare(node), _totals(node))
            )
    return loops


def _totals(loop: ast.While) -> set[str]:
    additions = set()
    for node in ast.walk(loop):
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub):
            additions.add(node.target)
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    used_otherwise = {name.id for name in names if name not in additions}
    return {name.id for name in names} - used_otherwise


def _is_provable(loop: ast.While) -> bool:
    """Its first line must be reached only at the top of a round, with no value half worked out."""
    if loop.test.end_lineno != loop.lineno:
        return False
    if loop.body[0].lineno == loop.lineno != loop.body[-1].end_lineno:
        return False
    for node in ast.walk(loop):
        if isinstance(node, _BEYOND_PROOF):
            return False
        if isinstance(node, _HIDDEN_LOOPS) and node.lineno == loop.lineno:
            return False
    return True


def _is_bare(loop: ast.While) -> bool:
    if not isinstance(loop.test, ast.Constant) or not loop.test.value:
        return False
    return all(isinstance(statement, ast.Pass | ast.Continue) for statement in loop.body)


def _names_in(loop: ast.While) -> list[str]:
    names = set()
    for node in ast.walk(loop):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(node.attr)
    return sorted(names)
