"""What comes back from a worker.

Student code can write any bytes there, so every part is validated.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from grader.sandbox.values import Garbled, Opaque, PackedGrid, parse
from grader.sandbox.worker.faults import LONGEST_NAME, LONGEST_TEXT, MOST_BASES

__all__ = ["RUNAWAY", "Ending", "Event", "Fault", "Garbled", "Opaque", "Outcome", "PackedGrid"]

_SUMMARIES = {
    "cpu": "was still running when its time was up",
    "slow": "used up the time allowed for all of its calls together",
    "wait": "was still waiting for something when its time was up",
    "sleep": "asked to sleep for longer than is allowed",
    "memory": "used up all the memory that it is allowed",
    "disk": "wrote more to disk than is allowed",
    "threads": "started too many threads",
    "input": "waited for typing, and nobody is at the keyboard",
    "exit": "ended the whole program",
    "died": "ended or crashed Python itself",
    "garbled": "interfered with the process that runs it, so that no answer could be read",
    "missing": "is not defined",
}
RUNAWAY = ("cpu", "slow", "wait", "memory", "disk", "threads")
_MOST_CASES = 100_000  # of one test
_MOST_LINES = 10**7  # far more than a file may have
_PARTS_OF_SHORT_FORM = 3  # of an outcome: the arguments, what was returned and what was printed
_PARTS_OF_AN_ENDING: dict[str, Any] = {
    **dict.fromkeys(["error", "message", "place"], str),
    **dict.fromkeys(["sides", "example", "failure", "questions"], list),
    **dict.fromkeys(["is_assertion", "is_slip", "is_guarded", "is_explained"], bool),
    **dict.fromkeys(["score", "seconds", "seconds_used"], int | float),
    "call_count": int,
}
_SPEAKERS = ("printed", "typed")


class Broken(Garbled):
    """The worker says that its own code failed. Student code may have damaged it."""


@dataclass(frozen=True)
class Fault:
    """Why a call did not return normally."""

    kind: str  # "exception", or a key of _SUMMARIES
    type: str = ""
    text: str = ""
    file: str | None = None
    line: int | None = None
    variables: dict[str, Any] = field(default_factory=dict, compare=False)
    bases: tuple[str, ...] = field(default=(), compare=False)  # the exception's class, and its own

    @property
    def is_stuck(self) -> bool:
        """Whether a loop was proved to be endless, so that it was ended early."""
        return self.kind == "cpu" and self.text == "stuck"

    @property
    def summary(self) -> str:
        """Completes a sentence that starts with the function's name."""
        if self.is_stuck:
            return "was still running, in a loop that would never finish"
        if self.kind == "input" and self.text:
            return f"asked for more input, but {self.text}"
        if self.kind in _SUMMARIES:
            return _SUMMARIES[self.kind]
        if self.text:
            return f"stopped with an error ({self.type}: {self.text})"
        return f"stopped with an error ({self.type})"


class Event(NamedTuple):
    """Something that a watcher saw during a call. The watcher defines the kinds and details."""

    kind: str
    file: str
    line: int
    detail: Any


@dataclass
class Outcome:
    """One call: its arguments as they were afterwards, and all that it gave back or left behind."""

    packed_args: list[Any]  # as `args`, but with a `PackedGrid` for each argument that can be one
    returned: Any = None
    printed: str = ""  # with the prompts, and without the typing
    fault: Fault | None = None
    events: tuple[Event, ...] = ()
    status: int = 0  # a program's exit status
    files: Mapping[str, Any] = field(default_factory=dict)  # those it changed: the text, or None
    conversation: tuple[tuple[str, str], ...] = ()  # ("printed", text) and ("typed", line)
    ending: "Ending | None" = None  # if it was a case of a test, and not a call

    @property
    def went_wrong(self) -> bool:
        """Whether a batch that is to stop does so here."""
        return self.fault is not None or (self.ending is not None and not self.ending.earns)

    @cached_property
    def args(self) -> list[Any]:
        """The arguments as the call left them."""
        return [arg.as_lists() if type(arg) is PackedGrid else arg for arg in self.packed_args]


class Asked(NamedTuple):
    """A call that a test made of the student's code, as its worker tells it."""

    name: str  # of the function, class or method
    form: str  # "function", "method", "class method", "get", "set" or "unknown"
    owner: str  # the class of a method
    target: Any  # the object or class whose method it is
    args: list[Any]
    keywords: dict[str, Any]
    typed: list[str] | None
    files: dict[str, str]
    outcome: Outcome


class Ending(NamedTuple):
    """How one case of a test came out."""

    status: str  # "passed", "failed", "skipped" or "xfailed"
    fault: Fault | None = None  # if it was the student's code that stopped
    # Otherwise, what the test itself raised:
    error: str = ""
    message: str = ""
    place: str = ""  # its file and line
    is_assertion: bool = False
    is_slip: bool = False  # an error in the test that no answer can have caused
    sides: Sequence[tuple[int, Any, str]] = ()  # of the assertion: a number, a value, its `repr`
    example: Sequence[str] = ()  # of a doctest: its code, its output and the expected output
    failure: Sequence[Any] = ()  # of the author's own `Failure`: its title, hint and evidence

    calls: Sequence[Asked] = ()  # the last ones, if the test was observed
    call_count: int = 0
    score: float | None = None  # the points that the test gave itself
    seconds: float = 0  # that its `timeout` marker allows
    seconds_used: float = 0
    is_guarded: bool = False  # a decoy failed as one should
    is_explained: bool = False  # a decoy passed through an object's own `==`
    questions: Sequence[str] = ()  # what is to be judged outside; only the solution's are believed

    @property
    def earns(self) -> bool:
        """Whether pytest counts it as no failure. A skip earns nothing."""
        return self.status in ("passed", "xfailed")


class FailedStatement(NamedTuple):
    """A top-level statement that did not run to its end."""

    file: str
    line: int
    fault: Fault


class Loaded(NamedTuple):
    """What loading a submission showed."""

    # Each name that can be called. The student's own have their least and most arguments.
    functions: dict[str, tuple[int, int] | None]
    failed_statements: tuple[FailedStatement, ...]
    printed: bool
    cases: Mapping[str, int] = {}  # how many each test has, if tests were loaded too
    about: Mapping[str, Any] = {}  # what each test says of itself; only the solution's worker tells
    problem: Ending | None = None  # the first thing that went wrong in loading the tests


def shaped(value: Any, *kinds: Any) -> list[Any]:
    """Gives `value` if it is a list of just these types, and otherwise raises `Garbled`."""
    if type(value) is not list or len(value) != len(kinds):
        raise Garbled
    if not all(map(isinstance, value, kinds)):
        raise Garbled
    return value


def fault_from(raw: Any) -> Fault:
    """The fault that a worker described."""
    if type(raw) is not dict:
        raise Garbled
    texts = [raw.get(key, "") for key in ("kind", "type", "text", "file")]
    kind, error_type, text, file = shaped(texts, str, str, str, str)
    line, bases = shaped([raw.get("line", 0), raw.get("bases", [])], int, list)
    if kind != "exception" and kind not in _SUMMARIES:
        raise Garbled
    return Fault(
        kind,
        error_type[:LONGEST_NAME],
        text[:LONGEST_TEXT],
        file[:LONGEST_TEXT] or None,
        line if 0 < line < _MOST_LINES else None,
        _variables(raw.get("variables", {})),
        tuple(str(base)[:LONGEST_NAME] for base in bases[:MOST_BASES]),
    )


def loaded_from(raw: dict[str, Any], skipped: Iterable[FailedStatement]) -> Loaded:
    """What a worker reported of a load, in which the `skipped` statements were left out."""
    tests = raw.get("tests") or [{}, {}, []]
    arities, failures = shaped([raw.get("functions"), raw.get("failed")], dict, list)
    cases, about, problems = shaped(tests, dict, dict, list)
    if not all(type(count) is int and 0 <= count <= _MOST_CASES for count in cases.values()):
        raise Garbled
    functions: dict[str, Any] = {}
    for name, arity in arities.items():
        functions[str(name)] = None if arity is None else tuple(shaped(arity, int, int))
    failed = list(skipped)
    for failure in failures:
        file, line, fault = shaped(failure, str, int, dict)
        failed.append(FailedStatement(file[:LONGEST_TEXT], line, fault_from(fault)))
    failed.sort(key=lambda each: (each.file, each.line))
    problem = ending_from(problems[0]) if problems else None
    return Loaded(functions, tuple(failed), bool(raw.get("printed")), cases, about, problem)


def outcome_from(raw: Any, argument_count: int) -> Outcome:
    """The outcome that a worker described."""
    if type(raw) is list and len(raw) == _PARTS_OF_SHORT_FORM:
        return _short_outcome(raw, argument_count)
    parts = shaped(raw, list, object, list, object, list, int, list)
    args, returned, spoken, fault, events, status, files = parts
    outcome = Outcome(args, returned, events=tuple(map(_event, events)), status=status)
    if fault is not None:
        outcome.fault = fault_from(fault)
    elif len(args) != argument_count:
        raise Garbled
    outcome.conversation = tuple(map(_spoken, spoken))
    outcome.printed = "".join(text for who, text in outcome.conversation if who == "printed")
    outcome.files = dict(shaped(file, str, str | None) for file in files)
    return outcome


def test_outcome_from(raw: Any) -> Outcome:
    """The outcome of one case of a test."""
    raw_ending, calls = shaped(raw, dict, list)
    ending = ending_from(raw_ending)._replace(calls=list(map(_asked, calls)))
    return Outcome([], fault=ending.fault, ending=ending)


def ending_from(raw: Any) -> Ending:
    """The ending that a worker described, without its calls."""
    if type(raw) is not dict or raw.get("status") not in ("passed", "failed", "skipped", "xfailed"):
        raise Garbled
    parts = {}
    for name, kind in _PARTS_OF_AN_ENDING.items():
        if raw.get(name) is not None:
            (parts[name],) = shaped([raw[name]], kind)
    ending = Ending(raw["status"], **parts)
    sides = [shaped(side, int, str, str) for side in ending.sides]
    if ending.example:
        shaped(ending.example, str, str, str)
    if ending.failure:
        shaped(ending.failure, str, str, dict)
    return ending._replace(
        fault=fault_from(raw["fault"]) if raw.get("fault") else None,
        sides=[(number, parse(value), shown) for number, value, shown in sides],
    )


def _asked(raw: Any) -> Asked:
    asked, outcome = shaped(raw, dict, list)
    words = shaped([asked.get(key, "") for key in ("name", "form", "owner", "target")], *[str] * 4)
    name, form, owner, target = (word[:LONGEST_TEXT] for word in words)
    parts = [asked.get("args"), asked.get("keywords", {}), asked.get("files", {})]
    args, keywords, files = shaped(parts, list, dict, dict)
    typed = asked.get("typed")
    if typed is not None:
        typed = [str(line) for line in shaped([typed], list)[0]]
    return Asked(
        name,
        form,
        owner,
        parse(target) if target else None,
        [parse(text) for text in shaped(args, *[str] * len(args))],
        _variables(keywords),
        typed,
        {str(file): str(text) for file, text in files.items()},
        outcome_from(outcome, len(args)),
    )


def _short_outcome(raw: list[Any], argument_count: int) -> Outcome:
    args, returned, printed = raw
    if type(args) is not list or len(args) != argument_count or type(printed) is not str:
        raise Garbled
    return Outcome(args, returned, printed, conversation=(("printed", printed),) if printed else ())


def _spoken(raw: Any) -> tuple[str, str]:
    speaker, text = shaped(raw, str, str)
    if speaker not in _SPEAKERS:
        raise Garbled
    return speaker, text


def _event(raw: Any) -> Event:
    kind, file, line, text = shaped(raw, str, str, int, str)
    detail = None if text == "null" else parse(text)
    if kind == "returned":
        detail = _variables(detail)
    return Event(kind, file, line, detail)


def _variables(raw: Any) -> dict[str, Any]:
    variables = {}
    if type(raw) is dict:
        for name, text in raw.items():
            if type(name) is str and type(text) is str:
                variables[name] = parse(text)
    return variables
