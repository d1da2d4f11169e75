"""The `student` of a check: it looks like the student's module, but each call goes to a worker."""

import weakref
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.checks.calls import Call, MadeCall
from grader.checks.endless import is_endless, stopped
from grader.checks.failure import Failure
from grader.checks.objects.copied import FilesLeft, copy_back, copy_of
from grader.checks.objects.handle import is_instance, is_onlooker, member_of_class, with_input
from grader.checks.objects.held import Handles
from grader.checks.objects.raised import exception_named, failure_of, was_expected
from grader.checks.wording import brief
from grader.errors import GraderError
from grader.sandbox.packing import InWorker, Unsendable
from grader.sandbox.program import Program
from grader.sandbox.replies import RUNAWAY, Fault, Opaque, Outcome
from grader.sandbox.runner import SHORT_SECONDS, Batch, Runner
from grader.sandbox.supervisor import MOST_REPLY_BYTES
from grader.sandbox.worker.recorder import MARK

_SHARES = (1, 1 / 8, 1 / 8)  # of the time limit, by how often the function has run away
_MARGIN = 10  # a call always gets this many times what the slowest finished call needed


def recorder(**methods: tuple[str, ...]) -> dict[str, Any]:
    """An argument for linked calls. It comes back as each call's list of [method, *arguments]."""
    return {MARK: methods}


class StudentCode:
    """One submission's functions, by the handout's names, and the current check's calls of them."""

    def __init__(
        self, runner: Runner, program: Program, names: Mapping[str, str], seed: int
    ) -> None:
        self.runner = runner
        self.program = program
        self.names = names  # the student's own name for each of the handout's
        self.seed = seed
        self.has_secret_inputs = False  # the running check is a hidden one, revealed or not
        self.functions = {wanted: self._make_function(name) for wanted, name in names.items()}
        self.begin_case()

    def begin_case(self, **options: Any) -> None:
        """Starts the record of calls afresh, for one run of one check."""
        self.calls: list[MadeCall] = []
        self.endless: Failure | None = None  # set once the check has made too many calls
        self.options = options  # for every call of the case; diagnosis watches calls this way
        self._handles = Handles(weakref.proxy(self), self.names.values())
        self._raised: list[Failure] = []
        self._reply_bytes_before = self.runner.reply_bytes

    def reload(self) -> None:
        """The next call, of whichever function, finds the module freshly loaded."""
        if self.runner.last_caller is not None:
            self.runner.reset(self.program)
        self.runner.last_caller = None

    def add_function(self, name: str) -> None:
        """Makes one more name callable."""
        self.functions[name] = self._make_function(name)

    def for_setting_up(self, wanted: str) -> "StudentFunction":
        """The function whose record of hangs decides how long a call that sets up may take."""
        return self.functions[wanted]

    def ask(self, call: Call) -> MadeCall:
        """Makes a call and records it. A fault is in the outcome, and is not raised.

        To repeat a case, begin a new one and ask its calls in order: objects are matched by the
        order in which they appear.
        """
        before = replace(call, args=copy_of(call.args), keywords=copy_of(call.keywords))
        made = MadeCall(before, self._outcome_of(call, self.options))
        self.calls.append(made)
        return made

    def make(self, call: Call) -> Outcome:
        """As `ask`, for a check: a fault fails it, and a plain call's arguments are updated."""
        if not self.endless and is_endless(self.calls, has_objects=self._handles.count > 0):
            self.endless = stopped(self.calls, call)
        if self.endless:
            raise self.endless
        outcome = self.ask(call).outcome
        if call.keeps_files and len(outcome.args) == len(call.args):
            for ours, theirs in zip(call.args, outcome.args, strict=True):
                copy_back(theirs, ours)
            for name, theirs in outcome.keywords.items():
                copy_back(theirs, call.keywords[name])
        if outcome.fault:
            raise self._failure_for(outcome.fault)
        return outcome

    def peek(self, call: Call) -> Outcome:
        """Makes a call that is neither recorded nor watched."""
        return self._outcome_of(call, {})

    def forget_last_call(self) -> None:
        """Takes a call out of the record that only found a method, or an iterator's end."""
        if self.calls.pop().outcome.fault:
            self._raised.pop()

    def overlooked(self, names: Collection[str]) -> Failure | None:
        """A failure that the check caught without meaning to, given the names that it uses.

        `pytest.raises(Exception)` also catches a hang, a missing function and an unfinished one.
        """
        for failure in self._raised:
            if failure.fault and not was_expected(failure.fault, names):
                return failure
        return None

    def release(self) -> None:
        """Frees what the checks kept, which would otherwise wait for the cycle collector."""
        self.functions.clear()
        self.calls = []
        self._raised = []

    def _make_function(self, name: str) -> "StudentFunction":
        return StudentFunction(self, name)

    def _failure_for(self, fault: Fault) -> Failure:
        """The failure of the last call. For a lost object, it is that of the call to blame."""
        if fault.kind == "lost":
            for earlier in self._raised:
                if earlier.fault and earlier.fault.kind != "exception":
                    self.calls.pop()
                    return earlier
        failure = failure_of(self.calls, self._handles.count > 0, self.names.values())
        self._raised.append(failure)
        return failure

    def _outcome_of(self, call: Call, options: Mapping[str, Any]) -> Outcome:
        if self.runner.reply_bytes - self._reply_bytes_before > MOST_REPLY_BYTES:
            return Outcome([], fault=Fault("memory"))
        by_own_name = {function.name: function for function in self.functions.values()}
        function = by_own_name[call.name]
        last_caller = self.runner.last_caller
        if self.calls and isinstance(last_caller, StudentFunction) and last_caller.code is self:
            self.runner.last_caller = function  # the functions of one case share the module
        details = {
            "salt": len(self.calls),
            "keywords": call.keywords,
            "typed": call.typed,
            "files": call.files,
            "keeps_files": call.keeps_files and bool(self.calls),
            "target": call.target,
            "action": call.action,
            "member": call.member,
            "objects_held": self._handles.count,
            "classes": list(by_own_name),
        }
        (outcome,) = function.batch([(call.args, 1)], **(details | dict(options)))
        outcome.returned = self._handles.put_into(outcome.returned, call.name)
        outcome.packed_args = self._handles.put_into(outcome.packed_args, call.name)
        outcome.keywords = self._handles.put_into(outcome.keywords, call.name)
        outcome.files = FilesLeft(outcome.files, call)
        vars(outcome).pop("args", None)  # it may have been worked out before there were handles
        return outcome


class StudentFunction(InWorker):
    """One of the student's functions or classes, or the whole program.

    The module is loaded afresh whenever another function had it, unless in the same case.
    """

    __bases__ = ()  # so `issubclass(student.Missing, Exception)` is false, and no crash

    def __init__(self, code: StudentCode, name: str) -> None:
        self.code = code
        self.name = name
        self.seed = code.seed
        self.runaway: Fault | None = None
        self.prints_needlessly = False
        self._runner = code.runner
        self._program = code.program
        self._slowest = 0.0
        self._runaways = 0
        self._setups_that_lose_workers: set[str] = set()

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        """Returns what the function returns. Changes to lists, dicts and sets are copied back."""
        return self.code.make(Call(self.name, args, keywords, keeps_files=True)).returned

    def run(
        self,
        /,
        *args: Any,
        typed: Iterable[object] | None = None,
        files: Mapping[str, str] | None = None,
        **keywords: Any,
    ) -> Outcome:
        """The whole outcome of one call. A crash or a hang fails the check.

        `typed` are the lines that it can read. It starts in the working folder as that was given,
        with `files` added.
        """
        return self.code.make(with_input(Call(self.name, args, keywords), typed, files))

    def each(self, calls: Iterable[Sequence[Any]], **options: Any) -> list[Outcome]:
        """Makes each call once."""
        return self.batch([(arguments, 1) for arguments in calls], **options)

    def batch(
        self, calls: Sequence[tuple[Sequence[Any], int]], *, salt: object = 0, **options: Any
    ) -> list[Outcome]:
        """Makes each call the given number of times. The options are those of `Batch`.

        `salt` varies the random numbers. With `seed=N` they are those of `random.seed(N)`.
        """
        if self.runaway and self.runaway.kind == "slow":
            return [Outcome([], fault=self.runaway)]
        if self._runner.last_caller is not self:
            self.reload()
        if options.get("seed") is None:
            options["seed"] = zlib.crc32(f"{self.seed} {salt}".encode())
        options["stepwise"] = bool(self.runaway or options.get("linked"))
        batch = Batch(self.name, calls, cpu_seconds=self._cpu_seconds(), **options)
        before = self._runner.answering_seconds
        outcomes = self._send(batch)
        self._note_pace(outcomes, self._runner.answering_seconds - before)
        return outcomes

    def reload(self) -> None:
        """This function's next call finds the module freshly loaded."""
        if self._runner.last_caller is not None:
            self._runner.reset(self._program)
        if self._runner.last_caller is not self:
            self._runner.cpu_seconds = 0
        self._runner.last_caller = self

    def call_other(self, name: str, *args: Any, steps: int) -> None:
        """Calls another function in this function's module, whatever comes of it."""
        if name in self._setups_that_lose_workers:
            return
        other = self.code.for_setting_up(name)
        batch = Batch(other.name, [(args, 1)], self.seed, other._cpu_seconds())
        if other.runaway:
            batch = replace(batch, steps=steps)  # unlike a time limit, this keeps what it set up
        lost = self._runner.workers_lost
        self._runner.call(batch)
        if self._runner.workers_lost > lost:
            self._setups_that_lose_workers.add(name)

    def __instancecheck__(self, value: object) -> bool:
        return is_instance(value, self.name)

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> "StudentFunction":
        return self

    if not TYPE_CHECKING:  # so that a slip in the kit's own code is still found

        def __getattr__(self, name):
            """An attribute of a class, or one of its class methods."""
            if name.startswith("_") or is_onlooker():
                raise AttributeError(name)
            return member_of_class(self.code, self, self.name, name)

    def _reference(self) -> tuple[str, str]:
        return "function", self.name

    def _send(self, batch: Batch) -> list[Outcome]:
        try:
            return self._runner.call(batch)
        except Unsendable as problem:
            if isinstance(problem.value, Opaque):  # it came from the student's own code
                return [Outcome([], fault=Fault("unreadable"))]
            raise GraderError(
                f"A check passes {brief(problem.value)} to {self.name}, but a value of the type"
                f" {problem} cannot be sent to the student's code. Send plain data, a value of the"
                " standard library, or one of the student's own objects or functions."
            ) from None

    def _note_pace(self, outcomes: list[Outcome], seconds: float) -> None:
        faults = [outcome.fault for outcome in outcomes if outcome.fault]
        finished = len(outcomes) - len(faults)
        if finished:
            self._slowest = max(self._slowest, seconds / finished)
        for fault in faults:
            if fault.kind in RUNAWAY:
                self._runaways += 1
                if fault.kind == "slow" or not self.runaway:
                    self.runaway = fault
                return

    def _cpu_seconds(self) -> float:
        """A function gets the full time to run away only once."""
        full = self._runner.limits.cpu_seconds
        allowed = max(SHORT_SECONDS, _MARGIN * self._slowest)
        if self._runaways < len(_SHARES):
            allowed = max(allowed, full * _SHARES[self._runaways])
        return min(full, allowed)


class Student:
    """Has an attribute for each function and class in `assignment.toml`."""

    def __init__(self, code: StudentCode) -> None:
        vars(self).update(code.functions)
        for wanted, name in code.names.items():
            if name in code.runner.exception_classes:  # `pytest.raises` needs a real class
                setattr(self, wanted, exception_named(name))

    def __getattr__(self, name: str) -> StudentFunction:
        raise AttributeError(f"[functions] in assignment.toml does not list {name!r}")
