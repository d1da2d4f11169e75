"""Records a run that fails like the reported one, with hooks written into a copy of the code."""

import ast
import pickle
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from types import CodeType
from typing import Any

from grader.checks.failure import Failure, never_ends
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask
from grader.feedback.replay.building import build_replay
from grader.feedback.replay.look import BoardLook, find_wrong_square
from grader.feedback.replay.moments import find_moments
from grader.feedback.replay.steps import Condition, Run, read_run
from grader.result import Replay
from grader.sandbox.program import Module, Program
from grader.sandbox.replies import Garbled, Outcome
from grader.sandbox.worker.recording import HOOKS_NAME
from grader.sandbox.worker.requests import Batch

# Lines that a recorded call may run. The worker records the first tenth in detail, and counting
# the clues of a 10 by 10 board takes up to 8,000.
_MOST_LINES = 80_000
_MOST_LINES_OF_A_RUNAWAY = 15_000
_MOST_TRIES = 60  # finds a failure that comes one time in ten, 998 times in 1,000
_MOST_RECORDINGS = 3
_REPEATABLE_FAULTS = ("exception", "exit", "input", "cpu", "memory")  # at little cost


class Recorded:
    """A recorded run that fails like the reported one."""

    def __init__(self, run: Run, failure: Failure, note: str = "") -> None:
        self.run = run
        self.failure = failure  # of this very run
        self.note = note  # says so, if chance made this another run than the reported one
        self._is_finished = not never_ends(failure)
        self._look = getattr(failure.task, "board_look", BoardLook())
        self._wrong = find_wrong_square(run, failure, self._look)
        self._moments = find_moments(run, failure, self._wrong, self._is_finished)
        self.opening = self._moments[0]  # the step that matters most

    def replay(self) -> Replay | None:
        """The run as a report shows it, if that can be made small enough."""
        replay = build_replay(self.run, self._moments, self._wrong, self._look, self._is_finished)
        return replay and replace(replay, note=self.note)


def record(
    failure: Failure, program: Program, function_in: Callable[[Program], StudentFunction]
) -> Recorded | None:
    """Runs the failure's case. Gives None unless the recorded run fails in the same way.

    `function_in` gives the failing function as it is in a changed copy of `program`.
    """
    if failure.task is None or failure.case is None:
        return None
    if failure.fault and failure.fault.kind not in _REPEATABLE_FAULTS:
        return None
    hooked, conditions = _with_hooks(program)
    seek = _seek_failing_call if isinstance(failure.task, CallTask) else _repeat_test
    outcomes, again = seek(function_in(hooked), failure)
    line_counts = {each.file: each.text.count("\n") + 1 for each in program.modules.values()}
    try:
        run = read_run([outcome.events for outcome in outcomes], line_counts, conditions)
    except Garbled:
        return None
    if not run.steps or (run.is_cut and not never_ends(failure)):
        return None
    if _is_same_run(again, failure):
        return Recorded(run, failure)
    note = f"This is another run on the same input, and it fails too. {again.message}"
    return Recorded(run, again.replaced(task=failure.task), note)


def _seek_failing_call(
    function: StudentFunction, failure: Failure
) -> tuple[list[Outcome], Failure]:
    """Code that uses chance may pass on the same input, so other random numbers are tried."""
    task, case = failure.task, failure.case
    recordings = 0
    for salt in range(_MOST_TRIES):
        how = Batch(salt=salt, steps=_most_lines(failure))
        if salt:  # a call that is not recorded is much quicker
            trial = task.attempt(function, case, how)
            if not _is_alike(task.judge(function.name, case, trial), failure):
                continue
        outcome = task.attempt(function, case, how._replace(watch="recording"))
        again = task.judge(function.name, case, outcome)
        if _is_alike(again, failure):
            return [outcome], again
        recordings += 1
        if recordings == _MOST_RECORDINGS or (outcome.fault and outcome.fault.kind == "cpu"):
            break
    return [], failure


def _repeat_test(function: StudentFunction, failure: Failure) -> tuple[list[Outcome], Failure]:
    """A test's calls get the same random numbers each time, so it must fail just as it did.

    What an object does depends on all that was done to it, so its earlier calls are replayed too.
    """
    how = Batch(watch="recording", steps=_most_lines(failure))
    (again,) = failure.task.failures(function, [failure.case], how)
    if not _is_alike(again, failure) or not _is_same_run(again, failure):
        return [], failure
    calls = list(again.calls)
    while again.mismatch and calls and calls[-1].outcome is not again.mismatch.made.outcome:
        calls.pop()
    has_object = any(made.call.target is not None for made in calls)
    return [made.outcome for made in (calls if has_object else calls[-1:])], failure


def _is_alike(again: Failure | None, reported: Failure) -> bool:
    if again is None:
        return False
    if never_ends(reported):
        return never_ends(again)
    if again.fault and reported.fault and again.fault.line != reported.fault.line:
        return False
    return again.symptom == reported.symptom or _has_the_same_wrong_grid(again, reported)


def _is_same_run(again: Failure, reported: Failure) -> bool:
    """Whether all that the mistake says and draws is true of the recorded run too."""
    if never_ends(reported) or _has_the_same_wrong_grid(again, reported):
        return True
    return (
        reported.message.startswith(again.message)
        and _pictures(again) == _pictures(reported)
        and again.evidence.actual_text == reported.evidence.actual_text
    )


def _has_the_same_wrong_grid(again: Failure, reported: Failure) -> bool:
    """Then it is the same run, though the two may tell of different squares."""
    is_marked = any(grid.wrong for grid in reported.evidence.grids)
    return is_marked and _pictures(again) == _pictures(reported)


def _pictures(failure: Failure) -> list[object]:
    return [grid.rows for grid in failure.evidence.grids]


def _most_lines(failure: Failure) -> int:
    return _MOST_LINES_OF_A_RUNAWAY if never_ends(failure) else _MOST_LINES


def _with_hooks(program: Program) -> tuple[Program, list[Condition]]:
    """The same program, on the same lines, calling the worker's `Hooks`; and its conditions."""
    conditions: list[Condition] = []
    for name, module in program.modules.items():
        condition_hooks = _ConditionHooks(module, conditions)
        changes: dict[int, CodeType] = {}
        for position, statement in enumerate(module.statements):
            try:
                copy = pickle.loads(pickle.dumps(statement))  # far quicker than `deepcopy`
                changes[position] = module.compile(_IndexHooks().visit(condition_hooks.visit(copy)))
            except (SyntaxError, ValueError, RecursionError):  # too deeply nested to take hooks
                continue
        program = program.with_code(name, changes)
    return program, conditions


def _hooked(hook: str, node: ast.expr, *constants: int | str) -> ast.expr:
    """A call of the hook. All of it is on the node's first line, so it adds no step of its own."""
    function = ast.Attribute(ast.Name(HOOKS_NAME, ast.Load()), hook, ast.Load())
    call = ast.Call(function, [node, *map(ast.Constant, constants)], [])
    for part in (call, function, function.value, *call.args[1:]):
        part.lineno = part.end_lineno = node.lineno
        part.col_offset = part.end_col_offset = node.col_offset
    return call


class _IndexHooks(ast.NodeTransformer):
    """Writes `a[i][j]` as `indexed(a, 2)[i][j]`."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        chain = [node]
        while isinstance(chain[-1].value, ast.Subscript):
            chain.append(chain[-1].value)
        for link in chain:
            link.slice = self.visit(link.slice)
        chain[-1].value = _hooked("indexed", self.visit(chain[-1].value), len(chain))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """The hint is left alone, since a dataclass reads `ClassVar[int]` as text."""
        node.value = node.value and self.visit(node.value)
        return node


class _ConditionHooks(ast.NodeTransformer):
    """Writes `if a > 1` as `if decided(operand(a, …) > 1, …)`, and lists the conditions."""

    def __init__(self, module: Module, conditions: list[Condition]) -> None:
        self._file = module.file
        self._lines = [line.encode(errors="replace") for line in module.text.split("\n")]
        self._conditions = conditions
        self._our_own: set[ast.AST] = set()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, places in it may be wrong
            return node
        if isinstance(node, ast.comprehension):
            node.ifs = [self._decided(test, "if") for test in node.ifs]
        elif isinstance(node, ast.If | ast.IfExp | ast.While) and node not in self._our_own:
            keyword = "while" if isinstance(node, ast.While) else "if"
            if isinstance(node, ast.If) and self._text_from(node).startswith(b"elif"):
                keyword = "elif"
            node.test = self._decided(node.test, keyword)
        return self.generic_visit(node)

    def _decided(self, test: ast.expr, keyword: str) -> ast.expr:
        if isinstance(test, ast.Constant):  # `while True` decides nothing
            return test
        number, code = len(self._conditions), self._code_of(test)
        operands: list[str] = []
        comparisons: list[tuple[str, str]] = []

        def with_operands(node: ast.expr) -> ast.expr:
            if isinstance(node, ast.BoolOp):
                node.values = [with_operands(value) for value in node.values]
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
                node.operand = with_operands(node.operand)
            elif isinstance(node, ast.Compare):
                sides = [node.left, *node.comparators]
                comparisons.extend(pairwise(map(self._code_of, sides)))
                node.left, *node.comparators = map(with_operands, sides)
            elif any(isinstance(part, ast.Name) for part in ast.walk(node)):
                operands.append(self._code_of(node))
                return _hooked("operand", node, number, operands[-1])
            return node

        # In `True if … else False`, Python asks each value for its truth once, as the `if` would.
        truth = ast.IfExp(with_operands(test), ast.Constant(True), ast.Constant(False))
        self._our_own.add(truth)
        for part in (truth, truth.body, truth.orelse):
            ast.copy_location(part, test)
        self._conditions.append(
            Condition(self._file, test.lineno, keyword, code, (*operands,), (*comparisons,))
        )
        return _hooked("decided", truth, number)

    def _text_from(self, node: ast.stmt | ast.expr) -> bytes:
        return self._lines[node.lineno - 1][node.col_offset :]

    def _code_of(self, node: ast.expr) -> str:
        """As the student wrote it, if that is on one line."""
        if node.end_lineno != node.lineno or node.end_col_offset is None:
            return ast.unparse(node)
        length = node.end_col_offset - node.col_offset
        return self._text_from(node)[:length].decode(errors="replace")
