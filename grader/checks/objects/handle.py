"""Handles on the student's objects. The object stays in the worker, and each use is a call."""

import numbers
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

from grader.checks.calls import BINARY_OPERATORS, COMPARISONS, IN_PLACE_OPERATORS, Call
from grader.checks.failure import Failure
from grader.checks.objects.raised import catchable
from grader.errors import GraderError
from grader.sandbox.packing import InWorker, Packer, Unsendable
from grader.sandbox.replies import Fault, Outcome
from grader.sandbox.values import Held

_MOST_ITEMS = 10_000  # that a check takes from one iterator; each is a call of its own
_FORWARDED = "getitem setitem delitem neg pos invert abs int float round"
_FAR_AWAY = 1_000_003  # a difference that no tolerance covers
# Code in these packages looks at a value only in order to write about it.
_ONLOOKERS = ("grader", "_pytest", "reprlib", "pprint")


class Caller(Protocol):
    """What a handle needs of the student's code."""

    def make(self, call: Call) -> Outcome:
        """Makes and records a call. A fault is raised as a failure."""

    def peek(self, call: Call) -> Outcome:
        """Makes a call that is no part of the check's record."""

    def forget_last_call(self) -> None:
        """Takes the last call out of the record."""


def with_input(call: Call, typed: Iterable[object] | None, files: Mapping[str, str] | None) -> Call:
    """The call, with the options of `run`."""
    if not isinstance(files, Mapping | None):
        raise GraderError(f"A check gives files={files!r}, which must map names to texts.")
    if not isinstance(typed, Iterable | None):
        raise GraderError(f"A check gives typed={typed!r}, which must be a list of lines.")
    call = replace(call, files=dict(files or {}))
    if typed is None:
        return call
    if isinstance(typed, str):
        typed = typed.splitlines()
    lines = []
    for entry in typed:
        lines += str(entry).removesuffix("\n").split("\n")
    return replace(call, typed=tuple(lines))


class StudentMethod:
    """A method of one of the student's objects or classes."""

    def __init__(self, caller: Caller, origin: str, target: object, name: str) -> None:
        self._caller = caller
        self._call = Call(origin, target=target, action="method", member=name, keeps_files=True)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._caller.make(self._with(args, keywords)).returned

    def run(
        self,
        /,
        *args: Any,
        typed: Iterable[object] | None = None,
        files: Mapping[str, str] | None = None,
        **keywords: Any,
    ) -> Outcome:
        """The whole outcome, as `StudentFunction.run` gives it."""
        return self._caller.make(with_input(self._with(args, keywords), typed, files))

    def __repr__(self) -> str:
        return f"<the method {self._call.member}>"

    def _with(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
        return replace(self._call, args=args, keywords=keywords)


class StudentObject(InWorker):
    """One of the student's objects. To the kit's own code its `repr` is a name, such as `account`.

    An object has a say in a comparison with plain data only if the assignment asks for its class.
    Otherwise `return Anything()` could pass for any number, text or list.
    """

    __slots__ = ("_caller__", "_hash__", "_held__", "_name__", "_origin__")
    _caller__: Caller
    _held__: Held
    _name__: str
    _origin__: str  # the function or class from which it came
    _hash__: int | None

    def __init__(self, caller: Caller, origin: str, held: Held, name: str) -> None:
        parts = (caller, None, held, name, origin)
        for slot, part in zip(StudentObject.__slots__, parts, strict=True):
            object.__setattr__(self, slot, part)

    def _reference(self) -> tuple[str, int]:
        return "object", self._held__.number

    def __getattr__(self, name: str) -> Any:
        if is_onlooker() or (name.startswith("__") and not _has(self, name)):
            raise AttributeError(name)
        if _has(self, name):
            return StudentMethod(self._caller__, self._origin__, self, name)
        return _do(self, "getattr", self, name, member=name)

    def __setattr__(self, name: str, value: Any) -> None:
        _do(self, "setattr", self, name, value, member=name)

    def __delattr__(self, name: str) -> None:
        _do(self, "delattr", self, name, member=name)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return StudentMethod(self._caller__, self._origin__, self, "__call__")(*args, **keywords)

    def __repr__(self) -> str:
        if is_onlooker():
            return self._name__
        return str(_do(self, "repr", self))

    def __str__(self) -> str:
        if is_onlooker():
            return self._name__
        return str(_do(self, "str", self))

    def __format__(self, form: str) -> str:
        if is_onlooker():
            return self._name__
        if not form:
            return str(_do(self, "str", self))
        return str(_do(self, "format", self, form))

    def __bool__(self) -> bool:
        if is_onlooker() or not (_has(self, "__bool__") or _has(self, "__len__")):
            return True
        return bool(_do(self, "bool", self))

    def __len__(self) -> int:
        if is_onlooker() or not _has(self, "__len__"):  # `list` asks too, so it is no call
            raise _unable(self, f"len({self._name__})", "has no len()")
        return int(_do(self, "len", self))

    def __iter__(self) -> Iterator[Any]:
        if is_onlooker():
            raise TypeError("only a check goes through a student's object")
        if _has(self, "__next__"):
            return _items_of(self)
        return _items_of(_do(self, "iter", self))

    def __reversed__(self) -> Iterator[Any]:
        return _items_of(_do(self, "reversed", self))

    def __next__(self) -> Any:
        return _do(self, "next", self)

    def __contains__(self, item: object) -> bool:
        if self._held__.classes:
            return bool(_do(self, "contains", self, item))
        return item in _items_of(_do(self, "iter", self))

    def __eq__(self, other: object) -> bool:
        is_object = isinstance(other, StudentObject)
        if is_onlooker() or not (is_object or (self._held__.classes and _can_send(other))):
            return self is other
        if _do(self, "eq", self, other) is not True:
            return False
        _refuse_if_equal_to_anything(self, other)
        return True

    def __hash__(self) -> int:
        if not _has(self, "__hash__"):
            return self._held__.number
        if self._hash__ is None:
            outcome = self._caller__.peek(_call(self, "hash", self))
            object.__setattr__(self, "_hash__", hash(repr(outcome.returned)))
        return hash(self._hash__)

    def __deepcopy__(self, memo: object) -> "StudentObject":
        return self


def is_instance(handle: object, class_name: str) -> bool:
    """Whether this is an object of one of the assignment's classes."""
    return isinstance(handle, StudentObject) and class_name in handle._held__.classes


def member_of_class(caller: Caller, kind: object, class_name: str, name: str) -> Any:
    """An attribute of one of the student's classes, or a method that is called on the class."""
    call = Call(class_name, (kind, name), target=kind, action="getattr", member=name)
    call = replace(call, keeps_files=True)
    value = caller.make(call).returned
    if isinstance(value, StudentObject) and value._held__.description in ("method", "function"):
        caller.forget_last_call()
        return StudentMethod(caller, class_name, kind, name)
    return value


def is_onlooker() -> bool:
    """Whether it is pytest or the kit, and not a check, that uses the handle.

    They must not run student code: it would be taken for the check's last call.
    """
    module = sys._getframe(2).f_globals.get("__name__", "")
    return str(module).partition(".")[0] in _ONLOOKERS


def _has(handle: StudentObject, method: str) -> bool:
    return method in handle._held__.methods


def _call(handle: StudentObject, action: str, *args: Any, member: str = "") -> Call:
    origin = handle._origin__
    return Call(origin, args, target=handle, action=action, member=member, keeps_files=True)


def _do(handle: StudentObject, action: str, *args: Any, member: str = "") -> Any:
    return handle._caller__.make(_call(handle, action, *args, member=member)).returned


def _unable(handle: StudentObject, what: str, reason: str) -> Failure:
    text = f"an object of the class {handle._held__.description} {reason}"
    fault = Fault("exception", "TypeError", text, bases=("TypeError",))
    return catchable(f"{what} did not work: {text}.", fault)


def _items_of(iterator: Any) -> Iterator[Any]:
    if not isinstance(iterator, StudentObject):
        raise Failure("The check was given something that it could not go through.")
    for _ in range(_MOST_ITEMS):
        try:
            item = _do(iterator, "next", iterator)
        except StopIteration:
            iterator._caller__.forget_last_call()
            return
        yield item
    raise Failure(f"{iterator._name__} gave {_MOST_ITEMS:,} items and still had not ended.")


def _can_send(value: object) -> bool:
    try:
        Packer(()).pack(value)
    except Unsendable:
        return False
    return True


def _refuse_if_equal_to_anything(handle: StudentObject, other: object) -> None:
    """An honest `==` says no to something else, and then says yes to `other` again."""
    if not _has(handle, "__eq__"):
        return
    answers = []
    for value in (_unlike(other), other):
        answers.append(handle._caller__.peek(_call(handle, "eq", handle, value)).returned)
    if answers[0] is True or answers[1] is not True:
        raise Failure(
            f"{handle._name__} says that it is equal to things that differ from each other,"
            " so its == shows nothing."
        )


def _unlike(value: object) -> object:
    """A value that differs from this one, of the same type where that is simple."""
    if isinstance(value, numbers.Complex) and not isinstance(value, bool):
        return abs(value) * 2 + _FAR_AWAY  # type: ignore[operator]
    if type(value) is str:
        return f"not {value} at all"
    if type(value) is list:
        return [_FAR_AWAY, *value]
    if type(value) is tuple:
        return (_FAR_AWAY, *value)
    if type(value) is dict:
        return {**value, _FAR_AWAY: _FAR_AWAY}
    return object()


def _forwarding(action: str) -> Callable[..., Any]:
    def forward(handle: StudentObject, *args: Any) -> Any:
        return _do(handle, action, handle, *args)

    return forward


def _operator(action: str, is_reflected: bool = False) -> Callable[..., Any]:
    def operate(handle: StudentObject, other: Any) -> Any:
        if not handle._held__.classes and not isinstance(other, StudentObject):
            raise _unable(handle, f"Working with {handle._name__}", "is not a plain value")
        if is_reflected:
            return _do(handle, action, other, handle)
        return _do(handle, action, handle, other)

    return operate


for _action in _FORWARDED.split():
    setattr(StudentObject, f"__{_action}__", _forwarding(_action))
for _action in (*BINARY_OPERATORS, *IN_PLACE_OPERATORS, *COMPARISONS):
    setattr(StudentObject, f"__{_action.rstrip('_')}__", _operator(_action))
for _action in BINARY_OPERATORS:
    setattr(StudentObject, f"__r{_action.rstrip('_')}__", _operator(_action, is_reflected=True))
