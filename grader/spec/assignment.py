"""An assignment as `assignment.toml` describes it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader import locations
from grader.decoding import decode
from grader.result import Mark

WHOLE_PROGRAM = "__main__"  # stands in place of a function, for a check of the whole file
CHECKS_FILE = "checks.py"
RECORDING_FILE = "recorded-answers.json"
POINT_DECIMALS = 6  # sums of points are rounded to this, so that 0.1 + 0.2 is 0.3
# What a rule may name besides names, and how that is put in a sentence.
CONSTRUCTS = {
    "for": "a `for` loop",
    "while": "a `while` loop",
    "recursion": "recursion",
    "comprehension": "a comprehension",
    **{word: f"`{word}`" for word in ("lambda", "break", "continue", "try", "global")},
}
_SEED_BYTES = 4  # short enough to type in an appeal


def is_of_checks_file(test: str) -> bool:
    """Whether a test is in `checks.py`, and not in a file that `tests` lists."""
    return test.startswith(f"{CHECKS_FILE}::")


@dataclass(frozen=True)
class Check:
    """A test, what it judges and what it is worth."""

    id: str
    function: str
    points: float
    bonus: bool = False
    hidden: bool = False
    partial: bool = False  # it earns the share of its cases that pass
    forbid: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    was_hidden: bool = False  # and is now revealed; it keeps its inputs
    test: str = ""  # its test, as in `test_bob.py::BobTest::test_shouting`
    left_open: frozenset[str] = frozenset()  # what its line leaves to the test to say

    @property
    def test_name(self) -> str:
        """The name of its function in `checks.py`."""
        return "test_" + self.id.replace("-", "_")


@dataclass(frozen=True)
class Limits:
    """What student code may use up."""

    cpu_seconds: float = 2  # one call, or one stretch of a test up to its next assertion
    total_cpu_seconds: float = 120  # all calls of one check
    load_seconds: float = 1  # one top-level statement
    wait_seconds: float = 5  # blocked, using next to no CPU
    sleep_seconds: float = 600  # asked of time.sleep in one call; it does not really wait
    memory_mb: float = 256
    disk_mb: float = 16
    output_kb: float = 64  # kept of what one call prints
    backstop_seconds: float = 1800  # of the wall clock, for one call; then the fault is ours


@dataclass(frozen=True)
class LateTier:
    """Work that is up to `days` late earns at most `cap`."""

    days: float
    cap: float


@dataclass(frozen=True)
class LatePolicy:
    """Tiers (0 after the last) or a percentage per day. With neither, lateness is only reported."""

    due: str | None = None
    grace_minutes: float = 0
    percent_per_day: float = 0
    tiers: tuple[LateTier, ...] = ()

    @property
    def costs_points(self) -> bool:
        """Whether being late changes a score."""
        return bool(self.tiers or self.percent_per_day)


@dataclass(frozen=True, eq=False)  # so that it can be the key of a cache
class Assignment:
    """The settings of one spec folder, and where its other parts are."""

    folder: Path
    name: str
    title: str
    file: str
    python: tuple[int, int]
    packages: tuple[str, ...]
    protected: tuple[str, ...]  # provided files that students must not change
    functions: dict[str, tuple[str, ...]]  # parameter names, in the handout's order
    checks: tuple[Check, ...]
    deductions: dict[str, float]
    limits: Limits
    late: LatePolicy
    tests: tuple[str, ...] = ()  # files of tests that know nothing of the kit
    play: str = ""  # the provided program that `minekit play` runs
    data: tuple[str, ...] = ()  # files of the starter that student code finds in its folder
    marks: tuple[Mark, ...] = ()  # all still blank
    hidden_points: float = 0  # in a handout's copy: the worth of the checks that were left out
    is_revealed: bool = False

    @property
    def max_score(self) -> float:
        """What the required checks are worth. The bonus and staff marks come on top."""
        required = [check.points for check in self.checks if not check.bonus]
        return round(sum(required), POINT_DECIMALS)

    @property
    def staff_points(self) -> float:
        """What the marks that staff give by hand are worth."""
        return sum(mark.max_points for mark in self.marks)

    @property
    def visible_checks(self) -> list[Check]:
        """The checks whose inputs a student may see."""
        return [check for check in self.checks if not check.hidden]

    @property
    def has_solution(self) -> bool:
        """Whether the answer is at hand. It never is in a bundle."""
        return (self.solution / self.file).is_file()

    @property
    def module(self) -> str:
        """The name under which the students' file is imported."""
        return self.file.removesuffix(".py")

    @property
    def runs_as_program(self) -> bool:
        """Whether a check of `checks.py` runs the file as a script."""
        own = [check for check in self.checks if is_of_checks_file(check.test)]
        return any(check.function == WHOLE_PROGRAM for check in own)

    @property
    def test_paths(self) -> list[str]:
        """All the files of tests, as paths in the spec folder."""
        has_own = self.checks_file.is_file() and CHECKS_FILE not in self.tests
        return [*self.tests, CHECKS_FILE] if has_own else list(self.tests)

    @property
    def test_files(self) -> list[Path]:
        """Those files, but for the starter, whose docstrings may be among the tests."""
        return [self.folder / path for path in self.test_paths if not path.startswith("starter/")]

    @property
    def recording_file(self) -> Path:
        """In a bundle: what was learnt from the solution."""
        return self.folder / RECORDING_FILE

    @property
    def is_recorded(self) -> bool:
        """Whether that stands in for the solution."""
        return self.recording_file.is_file() and not self.solution.is_dir()

    def path_of_test(self, listed: str) -> Path:
        """Where a file that `tests` lists is."""
        if listed.startswith("starter/"):
            return self.starter / listed.removeprefix("starter/")
        return self.folder / listed

    @cached_property
    def checks_file(self) -> Path:
        """The file of pytest tests."""
        return self.folder / CHECKS_FILE

    @cached_property
    def starter(self) -> Path:
        """The folder that students start from."""
        return self._own_or_bundled("starter", locations.STARTERS)

    @cached_property
    def solution(self) -> Path:
        """The folder of the answer. A bundle has none."""
        return self._own_or_bundled("solution", locations.SOLUTIONS)

    def provided_files(self) -> list[Path]:
        """The starter's programs other than the one that students write."""
        return sorted(path for path in self.starter.glob("*.py") if path.name != self.file)

    def revealed(self) -> "Assignment":
        """The same assignment, with its hidden checks reported like any other."""
        if not any(check.hidden for check in self.checks):
            return self
        checks = tuple(
            replace(check, hidden=False, was_hidden=check.hidden) for check in self.checks
        )
        return replace(self, checks=checks, is_revealed=True)

    def _own_or_bundled(self, kind: str, bundled: Path) -> Path:
        own = self.folder / kind
        shipped = bundled / self.name
        if not own.is_dir() and (shipped / self.file).is_file():
            return shipped
        return own


def official_seed(assignment: Assignment, chosen: int | None = None) -> int:
    """The seed that was `chosen`, or else one that is the same on every run and computer.

    It is worked out from the solution, which no handout holds, so students cannot learn the inputs.
    """
    if chosen is not None:
        return chosen
    files = [assignment.solution / assignment.file, assignment.checks_file]
    secret = next(filter(Path.is_file, files), assignment.folder / "assignment.toml")
    text = assignment.name + decode(secret.read_bytes())
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return int.from_bytes(digest[:_SEED_BYTES], "big")
