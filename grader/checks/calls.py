"""One call of student code: what a check asked for, what came back, and how to write it down."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from grader.checks.likeness import with_sets_in_order
from grader.sandbox.replies import Asked, Outcome
from grader.sandbox.values import Named, Opaque, Yielded
from grader.spec.assignment import WHOLE_PROGRAM
from grader.texts import brief, listed

Aspect = Literal["returned", "printed", "args"]

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_SIGNS |= {"pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BUILT_INS = "str repr len int float bool abs hash iter next reversed round format"
# How a special method is written: its object is {0}, and its arguments follow.
_FORMS = {
    **{f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in (_SIGNS | _COMPARISONS).items()},
    **{f"__r{name}__": f"{{1}} {sign} {{0}}" for name, sign in _SIGNS.items()},
    **{f"__{name}__": f"{name}({{all}})" for name in _BUILT_INS.split()},
    "__neg__": "-{0}",
    "__contains__": "{1} in {0}",
    "__getitem__": "{0}[{1}]",
    "get": "{0}.{member}",
}
_STATEMENTS = {"set": "{0}.{member} = {1}", "__setitem__": "{0}[{1}] = {2}"}
_MOST_LINES_IN_SENTENCE = 6


@dataclass(frozen=True)
class Call:
    """What a check asked for. The arguments are as they were before the call.

    `name` is the student's function or class, or `WHOLE_PROGRAM`. A call of a method has its object
    or class as its `target`.
    """

    name: str = ""
    args: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    typed: tuple[str, ...] | None = None  # None: nobody is at the keyboard
    files: Mapping[str, str] = field(default_factory=dict)
    target: Any = None
    member: str = ""  # the name of the method or property
    form: str = "function"  # or "method", "class method", "get", "set" or "unknown"

    @property
    def is_comparison(self) -> bool:
        """Whether it is a method that Python calls for `==`, `<` or the like."""
        return self.member.strip("_") in _COMPARISONS and self.member in _FORMS

    @property
    def is_written_as_call(self) -> bool:
        """Not so for an operator or a property."""
        return not self._pattern or self._pattern.endswith(")")

    @property
    def _pattern(self) -> str:
        patterns = _FORMS | _STATEMENTS
        return patterns.get(self.form) or patterns.get(self.member, "")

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
            circumstances.append(f"run with {_in_a_sentence(self.args)}")
        if self.typed:
            circumstances.append(f"with {_in_a_sentence(self.typed)} typed")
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
        return self._written(lambda value: repr(with_sets_in_order(value)))

    def _written(self, show: Callable[[Any], str]) -> str:
        parts = list(map(show, self.args))
        if self._pattern:
            parts.insert(0, repr(self.target))
            with contextlib.suppress(IndexError):  # it takes fewer arguments than Python gives
                return self._pattern.format(*parts, all=", ".join(parts), member=self.member)
            del parts[0]
        for name, value in self.keywords.items():
            parts.append(f"{name}={show(value)}")
        callee = f"{self.target!r}.{self.member}" if self.member else self.name
        return f"{callee}({', '.join(parts)})"


class MadeCall(NamedTuple):
    """A call together with its outcome."""

    call: Call
    outcome: Outcome


def made_call(asked: Asked) -> MadeCall:
    """A call that a test made."""
    call = Call(**asked.call)
    # A test that has put in its own `input` shows what it typed only in the conversation.
    typed = call.typed or [text for who, text in asked.outcome.conversation if who == "typed"]
    return MadeCall(replace(call, typed=tuple(typed) or None), asked.outcome)


class Mismatch(NamedTuple):
    """Which part of a call's outcome a check rejected, and what it held that part against."""

    made: MadeCall
    aspect: Aspect
    actual: Any
    expected: Any
    is_equality: bool = True  # False if `expected` is a bound, or a part of the answer


def snippet(calls: Sequence[MadeCall], then_print: str = "") -> str:
    """Lines that a student can paste below their code to make the same calls and see the result.

    That is the last call's, or else `then_print`. There are none if a call takes something that the
    earlier ones did not make.
    """
    lines: list[str] = []
    named: set[str] = set()
    for position, made in enumerate(calls, 1):
        lines += _preparations(made.call)
        if made.call.is_script:
            continue
        given = [made.call.target, made.call.args, dict(made.call.keywords)]
        if made.call.form == "unknown" or not all(
            _is_at_hand(each, named) for _, each in _objects_in(given)
        ):
            return ""
        following = calls[position : position + 1]
        if made.outcome.fault and following:  # the check expected it, and went on
            lines += ["try:", f"    {made.call.code}", "except Exception as error:"]
            lines.append("    print(repr(error))")
        else:
            lines += _making(made, named, is_last=not following and not then_print)
    if then_print:
        lines.append(f"print({then_print})")
    return "\n".join(lines)


def _preparations(call: Call) -> Iterator[str]:
    for name, content in call.files.items():
        if call.is_script:
            yield f"# Make a file {name!r} that holds {content!r}."
        else:
            yield f"with open({name!r}, 'w') as file:"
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
    if call.form in _STATEMENTS or call.member in _STATEMENTS:
        return [call.code]
    new_objects = []
    for path, handle in _objects_in(outcome.returned):
        if isinstance(handle, Named) and not _is_at_hand(handle, named):
            named.add(repr(handle))
            new_objects.append((path, repr(handle)))
    if new_objects and not new_objects[0][0]:
        return [f"{new_objects[0][1]} = {call.code}"]
    if new_objects:
        namings = [f"{name} = result{path}" for path, name in new_objects]
        return [f"result = {call.code}", *namings]
    is_used_for_its_effect = outcome.returned is None and (outcome.printed or not is_last)
    if is_used_for_its_effect or outcome.fault:
        return [call.code]
    if isinstance(outcome.returned, Yielded):
        return [f"print(list({call.code}))"]
    return [f"print({call.code})"]


def _is_at_hand(value: Opaque, named: set[str]) -> bool:
    return isinstance(value, Named) and (value.is_defined or repr(value) in named)


def _objects_in(value: Any, path: str = "") -> Iterator[tuple[str, Opaque]]:
    """Each object in a result, with the indexing that leads to it."""
    if isinstance(value, Opaque):
        yield path, value
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _objects_in(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _objects_in(item, f"{path}[{key!r}]")


def _in_a_sentence(texts: Sequence[Any]) -> str:
    shown, rest = texts[:_MOST_LINES_IN_SENTENCE], texts[_MOST_LINES_IN_SENTENCE:]
    return listed([*map(brief, shown), *rest], most=_MOST_LINES_IN_SENTENCE)  # the rest is counted


def _with_arguments(arguments: Sequence[str]) -> str:
    if not arguments:
        return ""
    written = shlex.join(arguments)
    if not written.isprintable():
        written = repr(list(arguments))
    return f" with the arguments {written} after its name"
