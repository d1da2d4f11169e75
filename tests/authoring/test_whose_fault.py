"""A check that crashes, hangs or is hidden: who pays for it, and what the student learns."""

import pytest
from kit import grade_source, grade_sources, write
from spec_kit import scores, small_spec


@pytest.mark.parametrize(
    "body, answer",
    [
        ("assert student.f(1)[0][0] == 1", "[1, 2]"),
        ("assert student.f(1)[0].upper() == 'A'", "[None]"),
        ("assert sorted(student.f(1)) == [1, 2]", "[1, None]"),
        ("assert student.f(1).index('a') == 0", "[]"),
        ("assert 1 / student.f(1) == 1", "0"),
        ("assert student.f(1) > 0", "None"),
        ("import json; assert json.loads(student.f(1))", "'{'"),
        ("for last in student.f(1): pass\n    assert last", "[]"),
    ],
)
def test_a_check_that_trips_on_an_answer_fails_and_is_flagged(tmp_path, body, answer):
    result = grade_source(f"def f(x): return {answer}", small_spec(tmp_path, body))
    assert (result.status, result.score) == ("graded", 0)
    assert [flag.id for flag in result.flags] == ["check-tripped"]


@pytest.mark.parametrize(
    "body, solution",
    [
        ("assert student.f(1) == garde", None),
        ("assert {}['typo'] == student.f(1)", None),
        ("student.f(1); assert student.g(1)", "def f(x): return x"),
        ("student.f(1); import pytset", None),
        ("return student.f(1) == 3", None),
        ("assert student.f(1) == {}['typo']", "def f(x): return x"),
    ],
)
def test_a_fault_that_is_evidently_the_checks_gives_no_score(tmp_path, body, solution):
    result = grade_source("def f(x): return x", small_spec(tmp_path, body, solution))
    assert (result.status, result.score) == ("error", None)


def test_a_trip_that_the_solution_avoids_is_the_students(tmp_path):
    spec = small_spec(tmp_path, "assert student.f(1)[0] == 1", "def f(x): return [x]")
    assert grade_source("def f(x): return x", spec).score == 0


def test_a_check_may_say_what_pytest_timeout_says(tmp_path):
    spec = small_spec(tmp_path, "pytest.fail(student.f(1))")
    assert grade_source("def f(x): return 'from pytest-timeout.'", spec).score == 0


@pytest.fixture
def with_secret(tmp_path):
    more = 'secret = { function = "f", points = 1, hidden = true }'
    secret = "def test_secret(student): assert student.f(987654) == [987654]"
    spec = small_spec(tmp_path, "assert student.f(1) == [2]", more=more, imports=secret)
    lines = (spec / "assignment.toml").read_text().splitlines()
    write(spec / "assignment.toml", "\n".join([*lines[:-2], lines[-1], lines[-2]]))
    return spec


def test_no_state_carries_a_hidden_input_into_a_report(with_secret):
    sources = {
        "global": "seen = []\ndef f(x):\n seen.append(x)\n return seen",
        "module": "import math\ndef f(x):\n return vars(math).setdefault('first', x)",
        "file": "def f(x):\n print(x, file=open('log', 'a'))\n return open('log').read()",
    }
    for result in grade_sources(sources, with_secret).values():
        assert result.mistakes and "987654" not in result.to_json()


def test_a_revealed_check_is_reported_in_full(with_secret):
    result = grade_source("def f(x): return [2]", with_secret, "--reveal")
    assert result.revealed and "f(987654) returned [2]" in result.mistakes[0].message


def test_partial_credit_is_the_share_of_cases_that_pass(tmp_path):
    spec = small_spec(tmp_path, "", options=", partial = true", more="[limits]\ncpu_seconds = 0.3")
    cases = "@pytest.mark.parametrize('n', [-1, 1, 2])"
    write(
        spec / "checks.py",
        f"import pytest\n{cases}\ndef test_f(student, n): assert student.f(n) == 1",
    )
    sources = {
        "two": "def f(x): return x * x",
        "hangs first": "def f(x):\n while x < 0: pass\n return 1",
    }
    for result in grade_sources(sources, spec).values():
        assert (result.score, result.lost_points) == (2.67, True)
        assert result.checks[0].message.startswith("2 of 3 cases pass. f(")


def test_a_missing_exception_class_is_the_students_fault(tmp_path):
    spec = small_spec(tmp_path, "with pytest.raises(student.Empty): student.f(1)")
    settings = spec / "assignment.toml"
    settings.write_text(settings.read_text().replace("[checks]", "Empty = []\n[checks]"))
    sources = {
        "right": "class Empty(Exception): pass\ndef f(x): raise Empty",
        "absent": "def f(x): raise IndexError",
        "plain": "class Empty: pass\ndef f(x): raise Empty",
    }
    right, absent, plain = grade_sources(sources, spec).values()
    assert (right.score, absent.score, plain.score) == (4, 0, 0)
    assert absent.checks[0].message == "Empty is not defined."
    checks = spec / "checks.py"
    write(checks, "def test_f(student):\n assert issubclass(student.Empty, Exception)")
    assert scores(spec, **sources) == [4, 0, 0]


@pytest.mark.parametrize(
    "walk",
    ["while node: node = node.next", "walk = lambda node: node and walk(node.next); walk(node)"],
)
def test_a_check_that_waits_for_an_end_in_vain_fails(tmp_path, walk):
    right = "class Node: next = None\ndef f(x):\n node = Node()\n return node"
    limits = "[limits]\ncpu_seconds = 0.3"
    spec = small_spec(tmp_path, f"node = student.f(1)\n    {walk}", right, more=limits)
    sources = {"circle": right.replace("node = N", "node = Node.next = N"), "right": right}
    circle, right = grade_sources(sources, spec).values()
    assert (circle.score, circle.flags, right.score) == (0, (), 4)


def test_a_hidden_check_that_cannot_run_is_not_quoted(tmp_path):
    spec = small_spec(tmp_path, "student.f(31337) == misspelt", options=", hidden = true")
    result = grade_source("def f(x): pass", spec)
    assert result.status == "error"
    assert "--reveal" in result.message and "31337" not in repr(result)


def test_a_chain_of_comparisons_stops_where_python_stops(tmp_path):
    spec = small_spec(tmp_path, "got = student.f(1); assert 0 < len(got) < got[0]")
    assert not grade_source("def f(x): return []", spec).flags


def test_an_argument_that_is_changed_and_returned_is_told_as_changed(tmp_path):
    body = "items = [1]\n    assert student.f(items) == [1, 0]\n    assert items == [1]"
    (check,) = grade_source("def f(x):\n x.append(0)\n return x", small_spec(tmp_path, body)).checks
    assert check.message == "f([1]) left its list as [1, 0], but [1] was expected."


def test_what_was_returned_is_not_blamed_for_a_changed_list(tmp_path):
    spec = small_spec(tmp_path, "items = [1]; student.f(items); assert all(items)")
    (check,) = grade_source("def f(x): x.append(0)", spec).checks
    assert check.message.startswith("From f([1]) the check worked out False as `all(items)`")


UNUSUAL = """
import contextlib, functools
import pytest as pt

def raises(kind):
    return contextlib.suppress(kind)

def refuses(function):
    with pt.raises(Exception):
        function(-1)

@pt.mark.parametrize("program", [1])
def test_own_names(student, program):
    with raises(KeyError):
        assert student.f(program) == 1

def test_helper(student):
    refuses(student.f)

def gives(number, student):
    assert student.f(number) == number

test_partial = functools.partial(gives, 2)
"""


def test_unusual_pytest_is_graded_as_it_reads(tmp_path):
    ids = ("own-names", "helper", "partial")
    lines = "".join(f'{id} = {{ function = "f", points = 1 }}\n' for id in ids)
    write(tmp_path / "assignment.toml", f'file = "w.py"\n[functions]\nf = ["x"]\n[checks]\n{lines}')
    write(tmp_path / "checks.py", UNUSUAL)
    sources = {
        "right": "def f(x):\n if x < 0: raise ValueError\n return x",
        "unfinished": "def f(x): pass",
    }
    assert [result.score for result in grade_sources(sources, tmp_path).values()] == [3, 0]


@pytest.mark.parametrize(
    "body, ending",
    [
        ("want = [1]; got = student.f([1]); assert want == [got]", "[7], but [1] was expected."),
        ("want = 2; assert want == student.f(1) + 1", "worked out 8, but 2 was expected."),
        ("n = 2; assert n == student.f(n) + 1", "worked out 2 and 8, which must be equal."),
        ("a = student.f(1); student.f(2); assert a == 5", "worked out 7, but 5 was expected."),
        ("student.f(1); b = student.f(2); assert b == 5", "f(2) returned 7, but 5 was expected."),
        ("assert student.f(2) % 10 == 5", "worked out 7, but 5 was expected."),
        ("n = student.f(1) % 10\n    assert n == 5", "worked out 7, but 5 was expected."),
        ("assert student.f(1) < student.f(2)", "something that is not what the handout asks for."),
    ],
)
def test_no_sentence_swaps_the_sides_or_the_calls(tmp_path, body, ending):
    (check,) = grade_source("def f(x): return 7", small_spec(tmp_path, body)).checks
    assert check.message.endswith(ending)


def test_a_missed_bonus_for_speed_costs_nothing_else(tmp_path):
    more = 'fast = { function = "f", points = 1, bonus = true }\n[limits]\ncpu_seconds = 0.5'
    fast = "def test_fast(student): assert student.f(60) == 1548008755920"
    spec = small_spec(tmp_path, "assert student.f(22) == 17711", more=more, imports=fast)
    assert grade_source("def f(x): return x if x < 2 else f(x - 1) + f(x - 2)", spec).score == 4


def test_one_student_cannot_spoil_a_global_for_the_next(tmp_path):
    spec = small_spec(tmp_path, "assert student.f(SCORES) == 9", imports="SCORES = [3, 9]")
    sources = {"pops": "def f(x): return x.pop()", "next": "def f(x): return max(x)"}
    assert scores(spec, **sources) == [4, 4]


def test_an_endless_recursion_is_told_with_its_call(tmp_path):
    spec = small_spec(tmp_path, "assert student.f(5) == 120")
    (check,) = grade_source("def f(x): return x * f(x - 1)", spec).checks
    assert check.message.startswith("f(5) stopped with an error (RecursionError")
