"""One call of student code: what a check asked for, what came back, and how to write it down."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from grader.checks.wording import brief
from grader.sandbox.packing import InWorker
from grader.sandbox.replies import Outcome
from grader.spec.assignment import WHOLE_PROGRAM

Aspect = Literal["returned", "printed", "args"]

BINARY_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and_": "&",
    "or_": "|",
    "xor": "^",
}
IN_PLACE_OPERATORS = {"iadd": "+=", "isub": "-=", "imul": "*=", "itruediv": "/="}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# How an action is written, with its arguments in the numbered places. The rest are built-ins.
_FORMS = {
    "eq": "{0} == {1}",
    "neg": "-{0}",
    "pos": "+{0}",
    "invert": "~{0}",
    "contains": "{1} in {0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "getattr": "{0}.{member}",
    "setattr": "{0}.{member} = {2}",
    "delattr": "del {0}.{member}",
}
for _action, _sign in (BINARY_OPERATORS | IN_PLACE_OPERATORS | COMPARISONS).items():
    _FORMS[_action] = f"{{0}} {_sign} {{1}}"
_STATEMENTS = ("setitem", "delitem", "setattr", "delattr")
_MOST_LINES_IN_SENTENCE = 6


@dataclass(frozen=True)
class Call:
    """What a check asked for. The arguments are as they were before the call.

    `name` is the student's function or class, or `WHOLE_PROGRAM`. A call on an object has that
    object as its `target`, and the name of the function or class that it came from.
    """

    name: str
    args: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    typed: tuple[str, ...] | None = None  # None: nobody is at the keyboard
    files: Mapping[str, str] = field(default_factory=dict)
    target: Any = None
    action: str = ""  # "method", or an operator or built-in function that is applied to `args`
    member: str = ""  # the name of the method or attribute
    keeps_files: bool = False  # it finds the files that the check's earlier calls left

    @property
    def is_script(self) -> bool:
        """Whether it runs the whole file as a program."""
        return self.name == WHOLE_PROGRAM

    @property
    def text(self) -> str:
        """The call as the subject of a sentence, with long values shortened."""
        circumstances = []
        subject = "the program"
        if not self.is_script:
            subject = self._written(brief)
        elif self.args:
            circumstances.append(f"run with {_listed(self.args)}")
        if self.typed:
            circumstances.append(f"with {_listed(self.typed)} typed")
        if not circumstances:
            return subject
        return f"{subject}, {' and '.join(circumstances)},"

    @property
    def opening(self) -> str:
        """As `text`, for the start of a sentence."""
        if self.is_script:
            return self.text.replace("the", "The", 1)
        return self.text

    @property
    def code(self) -> str:
        """The call as Python, in full. For a script it is a comment on how to run it."""
        if self.is_script:
            return f"# Run your program{_with_arguments(self.args)}."
        return self._written(repr)

    def _written(self, show: Callable[[Any], str]) -> str:
        parts = list(map(show, self.args))
        if self.action in _FORMS:
            return _FORMS[self.action].format(*parts, member=self.member)
        for name, value in self.keywords.items():
            parts.append(f"{name}={show(value)}")
        callee = self.action or self.name
        if self.member == "__call__":
            callee = repr(self.target)
        elif self.action == "method":
            callee = f"{self.target!r}.{self.member}"
        return f"{callee}({', '.join(parts)})"


class MadeCall(NamedTuple):
    """A call together with its outcome."""

    call: Call
    outcome: Outcome


class Mismatch(NamedTuple):
    """Which part of a call's outcome a check rejected, and what it held that part against."""

    made: MadeCall
    aspect: Aspect
    actual: Any
    expected: Any
    is_equality: bool = True  # False if `expected` is a bound, or a part of the answer


def snippet(calls: Sequence[MadeCall]) -> str:
    """Lines that a student can paste below their code to make the same calls and see the result."""
    lines: list[str] = []
    named: set[str] = set()
    for position, made in enumerate(calls, 1):
        lines += _preparations(made.call)
        if made.call.is_script:
            continue
        following = calls[position : position + 1]
        if made.outcome.fault and following:  # the check expected it, and went on
            lines += ["try:", f"    {made.call.code}", "except Exception as error:"]
            lines.append("    print(repr(error))")
        else:
            lines += _making(made, named, is_last=not following)
    return "\n".join(lines)


def _preparations(call: Call) -> Iterator[str]:
    for name, content in call.files.items():
        if call.is_script:
            yield f"# Make a file {name!r} that holds {content!r}."
        else:
            mode = "w"
            if isinstance(content, bytes):
                mode = "wb"
            yield f"with open({name!r}, {mode!r}) as file:"
            yield f"    file.write({content!r})"
    if call.is_script:
        yield call.code
    for line in call.typed or ():
        if line.strip() == line and line and line.isprintable():
            yield f"# Type: {line}"
        elif line:
            yield f"# Type what is between the quotes: {line!r}"
        else:
            yield "# Press Enter without typing anything."


def _making(made: MadeCall, named: set[str], is_last: bool) -> list[str]:
    """The call, with a name for each new object in its result. The last result is printed."""
    call, outcome = made
    if call.action in _STATEMENTS:
        return [call.code]
    new_objects = []
    for path, handle in _objects_in(outcome.returned):
        if repr(handle) not in named:
            named.add(repr(handle))
            new_objects.append((path, repr(handle)))
    if call.action in IN_PLACE_OPERATORS:
        return _in_place(call, new_objects)
    if new_objects and not new_objects[0][0]:
        return [f"{new_objects[0][1]} = {call.code}"]
    if new_objects:
        namings = [f"{name} = result{path}" for path, name in new_objects]
        return [f"result = {call.code}", *namings]
    is_used_for_its_effect = outcome.returned is None and (outcome.printed or not is_last)
    if is_used_for_its_effect or outcome.fault:
        return [call.code]
    return [f"print({call.code})"]


def _in_place(call: Call, new_objects: list[tuple[str, str]]) -> list[str]:
    """An operator such as `+=` may give a new object, which then has a name of its own."""
    if not new_objects:
        return [call.code]
    _, name = new_objects[0]
    old_name = repr(call.args[0])
    return [f"{name} = {old_name}", name + call.code.removeprefix(old_name)]


def _objects_in(value: Any, path: str = "") -> Iterator[tuple[str, InWorker]]:
    """Each object in a result, with the indexing that leads to it."""
    if isinstance(value, InWorker):
        yield path, value
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _objects_in(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _objects_in(item, f"{path}[{key!r}]")


def _listed(texts: Sequence[Any]) -> str:
    shown = list(map(brief, texts[:_MOST_LINES_IN_SENTENCE]))
    if len(texts) > len(shown):
        shown.append(f"{len(texts) - len(shown)} more")
    if len(shown) == 1:
        return shown[0]
    return f"{', '.join(shown[:-1])} and {shown[-1]}"


def _with_arguments(arguments: Sequence[str]) -> str:
    if not arguments:
        return ""
    written = shlex.join(arguments)
    if not written.isprintable():
        written = repr(list(arguments))
    return f" with the arguments {written} after its name"
