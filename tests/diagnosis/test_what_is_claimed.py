"""What a mistake claims: its checks, its place in the order, its lines and its snippet."""

import contextlib
import io

import pytest
from diagnosis_kit import examples, grade_all, line_shown, make_spec, redefined, varied
from kit import grade_source

from grader.feedback import diagnose

RIGHT = """
def is_even(number):
    return number % 2 == 0

def evens(numbers):
    found = []
    for number in numbers:
        if is_even(number):
            found.append(number)
    return found

def largest(numbers):
    if not numbers:
        return None
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best

def clamp(number):
    if number < 0:
        return 0
    return number
"""
CHECKS = (
    examples("is_even", (2, True), (3, False), (0, True), (7, False))
    + examples("evens", ([1, 2, 3, 4, 5, 6], [2, 4, 6]), ([8, 1], [8]), ([], []))
    + """
def test_largest__empty(student):  # points = 1
    assert student.largest([]) is None

@pytest.mark.parametrize("numbers", [[1, 2, 3, 4, 5], [3, 9], [9, 3, 4], [2, 7, 4]])
def test_largest__usual(student, numbers):  # points = 5
    assert student.largest(numbers) == max(numbers)

def test_clamp__negative(student):
    if student.clamp(-4) != 0:
        raise Failure("It let -4 through.", title="No floor, no peace!", hint="Think of zero.")

def test_clamp__positive(student):
    assert student.clamp(5) == 5

def test_clamp__secret(student):  # points = 1, hidden = true
    assert student.clamp(4321) == 4321
"""
)
NO_EMPTY_TEST = varied(RIGHT, "    if not numbers:\n        return None\n", "")
PROGRAMS = {
    "two causes": varied(NO_EMPTY_TEST, "number > best", "number < best"),
    "one cause": varied(RIGHT, "best = number\n", "best = best\n"),
    "broken helper": varied(RIGHT, "% 2 == 0", "% 2 != 0"),
    "hopeless helper": varied(RIGHT, "number % 2 == 0", "str(number) in 'one, 3'"),
    "crash far from its cause": varied(RIGHT, "found = []", "found = ()"),
    "crash of unknown cause": redefined(
        RIGHT, "def largest(n):\n    m = {}\n    return m[7] + max(n)"
    ),
    "titled": varied(RIGHT, "number < 0", "number < -5"),
    "hidden only": varied(RIGHT, "    return number\n", "    return number % 1000\n"),
    "kept state": varied(
        RIGHT, "def evens(numbers):\n    found = []", "found = []\ndef evens(numbers):"
    ),
    "hang": redefined(
        RIGHT, "def evens(numbers):\n    while numbers:\n        pass\n    return []"
    ),
    "harmless slip": varied(
        RIGHT, "best = number\n", "best = number + 1000\n            best == best\n"
    ),
    "long file": varied(RIGHT, "    return best", "    best += 0\n" * 3000 + "    return best + 1"),
    "deep expression": varied(RIGHT, "return best", "return best" + " + 1" * 450),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS)


def test_each_cause_claims_its_own_checks_and_the_costliest_is_first(results):
    told = [(mistake.id, mistake.checks) for mistake in results["two causes"].mistakes]
    assert told == [("condition-reversed", ("largest-usual",)), ("empty-input", ("largest-empty",))]
    assert "more is needed to pass" in results["two causes"].mistakes[0].message


def test_the_smallest_failing_case_is_shown(results):
    (mistake,) = results["one cause"].mistakes
    assert mistake.message.startswith("largest([3, 9]) returned 3")


def test_a_graded_helper_that_is_the_cause_is_told_once(results):
    (mistake,) = results["broken helper"].mistakes
    assert (mistake.function, set(mistake.checks)) == ("is_even", {"is-even", "evens"})
    assert "makes evens fail too" in mistake.message


def test_a_caller_of_a_failing_helper_waits_for_it(results):
    helper, caller = results["hopeless helper"].mistakes
    assert (helper.function, caller.function) == ("is_even", "evens")
    assert "uses is_even" in caller.message


def test_where_it_stopped_is_apart_from_where_to_look(results):
    result = results["crash far from its cause"]
    (mistake,) = result.mistakes
    assert line_shown(result, mistake) == "found = ()"
    assert (mistake.stopped_file, mistake.stopped_line) == ("work.py", mistake.line + 3)


def test_a_line_that_may_be_right_is_not_blamed(results):
    (mistake,) = results["crash of unknown cause"].mistakes
    assert (mistake.id, mistake.line) == ("missing-key", None)
    assert mistake.stopped_line and len(mistake.checks) == 2


def test_a_title_from_the_check_names_the_mistake(results):
    (mistake,) = results["titled"].mistakes
    assert (mistake.id, mistake.hint) == ("no-floor-no-peace", "Think of zero.")
    assert line_shown(results["titled"], mistake) == "if number < -5:"


def test_a_hidden_check_is_not_diagnosed(results):
    assert results["hidden only"].lost_points and not results["hidden only"].mistakes


def test_the_snippet_for_kept_state_shows_the_second_call_go_wrong(results):
    (mistake,) = results["kept state"].mistakes
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(PROGRAMS["kept state"] + mistake.evidence.reproduce, {})
    assert (mistake.id, printed.getvalue()) == ("state-kept-between-calls", "[8]\n[8]\n")
    assert mistake.evidence.reproduce.endswith("print(evens([]))")


def test_a_snippet_that_hangs_is_marked(results):
    (mistake,) = results["hang"].mistakes
    assert (mistake.id, mistake.evidence.hangs) == ("endless-loop", True)
    assert not results["one cause"].mistakes[0].evidence.hangs


def test_a_slip_that_changes_nothing_is_not_blamed(results):
    (mistake,) = results["harmless slip"].mistakes
    assert line_shown(results["harmless slip"], mistake) == "best = number + 1000"


@pytest.mark.parametrize("name", ["long file", "deep expression"])
def test_huge_code_still_gets_its_example(results, name):
    assert results[name].mistakes[0].message.startswith("largest([3, 9])")


def test_diagnosis_is_repeatable(results, tmp_path):
    again = grade_all(tmp_path, RIGHT, CHECKS, {"two causes": PROGRAMS["two causes"]})
    assert again["two causes"].mistakes == results["two causes"].mistakes


def test_a_fault_in_diagnosis_costs_detail_and_no_points(results, tmp_path, monkeypatch):
    monkeypatch.setattr(diagnose, "causes", lambda *_: 1 / 0)
    result = grade_source(PROGRAMS["one cause"], make_spec(tmp_path, RIGHT, CHECKS))
    assert (result.status, result.score) == ("graded", results["one cause"].score)
    assert result.mistakes[0].id == "unrecognized"
    assert "diagnosis-failed" in [flag.id for flag in result.flags]


def test_an_edit_that_only_crashes_does_not_pass_for_the_missing_raise(tmp_path):
    right = "def root(n, least):\n    if n < least:\n        raise ValueError\n    return n**0.5\n"
    check = (
        "def test_root(student):\n    with pytest.raises(Exception):\n        student.root(1, 2)\n"
    )
    wrong = "def root(n, least):\n    if n < least:\n        return None\n    return n**0.5\n"
    (mistake,) = grade_all(tmp_path, right, check, {"wrong": wrong})["wrong"].mistakes
    assert (mistake.id, mistake.line) == ("never-raises", None)
