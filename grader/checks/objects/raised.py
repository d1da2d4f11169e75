"""Failures that a check can catch as the exception which the student's code raised."""

import builtins
from collections.abc import Collection
from functools import lru_cache

from grader.checks.calls import Call, MadeCall, snippet
from grader.checks.failure import Failure
from grader.result import Evidence
from grader.sandbox.replies import Fault

_LONGEST_SNIPPET = 4000  # characters; a snippet is whole or absent, since a part would not run
_NEVER_CAUGHT = ("KeyboardInterrupt", "GeneratorExit", "BaseExceptionGroup", "ExceptionGroup")
_CATCH_ALL = frozenset({"Exception", "BaseException"})
# These say that the code is unfinished, so only a check that names them is expecting them.
_UNFINISHED = frozenset({"NotImplementedError", "NameError", "AttributeError", "SystemExit"})
_ABOUT_THE_CALL = ("positional argument", "keyword argument", "takes no arguments")


class Raised(Failure):
    """A failure that is also an exception of the student's. As text, it is that exception's."""

    def __str__(self) -> str:
        assert self.fault
        return self.fault.text


@lru_cache(maxsize=256)
def exception_named(name: str) -> type[BaseException]:
    """The built-in exception of this name, or else the class that stands for the student's own."""
    if _is_builtin_exception(name):
        builtin: type[BaseException] = getattr(builtins, name)
        return builtin
    return type(name, (Exception,), {})


def failure_of(
    calls: list[MadeCall], has_objects: bool, own_exceptions: Collection[str]
) -> Failure:
    """The failure for the fault of the last call. `own_exceptions` are those that checks know."""
    call, outcome = calls[-1]
    assert outcome.fault
    needed = calls[-1:]
    if has_objects:  # they are what the earlier calls made of them
        needed = calls
    lines = snippet(needed)
    if len(lines) > _LONGEST_SNIPPET:
        lines = ""
    message = _message(call, outcome.fault)
    return catchable(message, outcome.fault, Evidence(reproduce=lines), own_exceptions)


def catchable(
    message: str, fault: Fault, evidence: Evidence | None = None, own: Collection[str] = ()
) -> Failure:
    """A failure that is also an instance of the fault's exception, if it has one."""
    bases: list[str] = []
    for name in fault.bases:
        if name in _NEVER_CAUGHT:
            bases.clear()
            break
        if name in own or _is_builtin_exception(name):
            bases.append(name)
    if not bases:
        return Failure(message, evidence, fault=fault)
    failure = _class_for(fault.type, tuple(bases))(message, evidence, fault=fault)
    failure.args = (fault.text,)
    return failure


def was_expected(fault: Fault, names: Collection[str]) -> bool:
    """Whether a check that uses these names, and caught this fault, can have meant to."""
    if "Failure" in names and _CATCH_ALL.isdisjoint(names):
        return True
    if not fault.bases:
        return False  # a hang, a missing function or the like
    if any(base in names for base in set(fault.bases) - _CATCH_ALL):
        return True
    if "AssertionError" in names:  # every failure is one
        return False
    is_call_wrong = fault.type == "TypeError" and any(w in fault.text for w in _ABOUT_THE_CALL)
    is_unfinished = is_call_wrong or not _UNFINISHED.isdisjoint(fault.bases)
    return not is_unfinished or _CATCH_ALL.isdisjoint(names)


def _message(call: Call, fault: Fault) -> str:
    if fault.kind == "missing":
        return f"{call.name} {fault.summary}."
    if call.action == "getattr" and fault.type == "AttributeError" and fault.line is None:
        lack = f"{call.target!r} has no attribute or method called {call.member!r}"
        return f"{call.opening} does not exist: {lack}."
    return f"{call.opening} {fault.summary}."


def _is_builtin_exception(name: str) -> bool:
    builtin = getattr(builtins, name, None)
    return isinstance(builtin, type) and issubclass(builtin, BaseException)


@lru_cache(maxsize=256)
def _class_for(name: str, base_names: tuple[str, ...]) -> type[Failure]:
    kinds = [exception_named(base) for base in dict.fromkeys(base_names)]
    bases: list[type] = [Raised]
    for kind in kinds:  # from the most special to the most general
        if not any(issubclass(base, kind) for base in bases):
            bases.append(kind)
    try:
        return type(name, tuple(bases), {})
    except (TypeError, ValueError):  # no real class has such a name, or such bases
        return Failure
