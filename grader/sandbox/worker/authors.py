"""What a test gets when it imports from `grader`. Tests run in a worker, and the kit does not.

`like_solution`, and the ready-made checks of an exercise, compare plain data outside the worker.
So here they do nothing, but for one run on the solution, in which they note what they were asked.
"""

import copy
import importlib.abc
import pickle
import random
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.result import Evidence, Grid

__all__ = ["Evidence", "Failure", "Grid", "Student", "like_solution"]

Student = Any  # for type hints: it is the student's own module
Draw = Callable[[random.Random], tuple[Any, ...]]

_ASPECTS = ("returned", "printed", "args")


class Failure(AssertionError):
    """A failed check, with a message for the student and evidence to draw.

    A `title` names the mistake, and a `hint` goes with it.
    """

    def __init__(
        self, message: str, evidence: Evidence | None = None, *, title: str = "", hint: str = ""
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.evidence = evidence or Evidence()
        self.title = str(title)
        self.hint = str(hint)


class Questions:
    """What one case of a test wants judged outside."""

    current: "Questions | None" = None

    def __init__(self, case: str, seed: int, solution: dict[str, Any]) -> None:
        self.asked: list[str] = []  # each is a pickle, in hexadecimal
        self._case = case
        self._seed = seed
        self._solution = solution

    def name_of(self, function: object, asker: str) -> str:
        """The name under which the students' file has this function."""
        for name, value in self._solution.items():
            if value is function and callable(value):
                return name
        raise TypeError(f"{asker} takes the function itself first, as in `student.step`.")

    def chance_for(self, function: str) -> random.Random:
        """Random numbers that depend only on the seed and on which question this is."""
        return random.Random(f"{self._seed} {self._case} {function} {len(self.asked) + 1}")

    def add(self, *question: object) -> None:
        """Notes one question."""
        self.asked.append(pickle.dumps(question).hex())


def like_solution(
    function: Callable[..., Any],
    draw: Draw,
    count: int = 100,
    compare: str | Sequence[str] = "returned",
) -> None:
    """Fails the check unless the student's function does what the solution does on each drawn call.

    `draw(random)` gives the arguments of one valid call, as a tuple. `compare` is "returned",
    "printed" or "args", or a tuple of those. The smallest failing call is the one reported.
    """
    questions = Questions.current
    if questions is None:
        return
    name = questions.name_of(function, "like_solution")
    aspects = tuple(compare) if isinstance(compare, tuple | list) else (compare,)
    if not callable(draw):
        raise TypeError("like_solution takes a function that draws arguments, not its result.")
    if type(count) is not int or count < 1:
        raise TypeError(f"like_solution: `count` must be a whole number above 0, not {count!r}.")
    if not aspects or not all(aspect in _ASPECTS for aspect in aspects):
        raise TypeError(
            'like_solution: `compare` is "returned", "printed" or "args", or a tuple of those,'
            f" not {compare!r}."
        )
    chance = questions.chance_for(name)
    distinct = {}
    for _ in range(count):
        arguments = draw(chance)
        if type(arguments) is not tuple:
            raise TypeError(
                f"like_solution: `draw` gave {arguments!r:.200}, but it must give a tuple of"
                " arguments. With one argument, that is written `return (value,)`."
            )
        distinct[repr(arguments)] = copy.deepcopy(arguments)
    questions.add("like_solution", name, list(distinct.values()), aspects)


class _ReadyMade:
    """Stands for an object such as `ShowBoard()`, whose methods check a student's function."""

    _made = 0

    def __init__(self, module: str, kind: str, *args: Any, **keywords: Any) -> None:
        _ReadyMade._made += 1
        self._recipe = (module, kind, args, keywords, _ReadyMade._made)

    def __getattr__(self, method: str) -> Callable[..., None]:
        if method.startswith("_"):
            raise AttributeError(method)

        def ask(function: object, *args: Any, **keywords: Any) -> None:
            questions = Questions.current
            if questions:
                name = questions.name_of(function, method)
                questions.add("ready-made", name, self._recipe, method, args, keywords)

        return ask


class StandIns(importlib.abc.Loader):
    """The import hook that gives this module for `grader.checks`, and stand-ins for the rest."""

    def install(self) -> None:
        """Takes the real kit out of reach."""
        for name in list(sys.modules):
            if name.partition(".")[0] == "grader":
                del sys.modules[name]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Claims `grader` and its parts."""
        if name.partition(".")[0] == "grader":
            return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Fills a module in."""

        def ready_made(kind: str) -> Callable[..., _ReadyMade]:
            if not kind[0].isupper():
                raise AttributeError(kind)
            return lambda *args, **keywords: _ReadyMade(module.__name__, kind, *args, **keywords)

        if module.__name__ == "grader.checks":
            vars(module).update({name: globals()[name] for name in [*__all__, "__all__"]})
        else:
            vars(module)["__getattr__"] = ready_made
