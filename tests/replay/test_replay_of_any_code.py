"""Replays of code that is not the game's, graded by plain checks."""

import re

import pytest
from kit import grade_source, write
from replay_kit import code_of, first_replay, grade_cases, opening, variables

from grader.reports.html import render_report
from grader.result import Result

CASES = {
    "total": (
        "numbers",
        """
        def total(numbers):
            result = 0
            for i in range(len(numbers)):
                result += numbers[i - 1] * i
            return result
        """,
        "assert student.total([4, 7]) == 11",
    ),
    "factorial": (
        "n",
        """
        def factorial(n):
            if n == 0:
                return 0
            return n * factorial(n - 1)
        """,
        "assert student.factorial(4) == 24",
    ),
    "pairs": (
        "items",
        """
        def pairs(items):
            try:
                return [items[k] + items[k + 1] for k in range(len(items))]
            finally:
                done = True
        """,
        "assert student.pairs([1, 2]) == [3]",
    ),
    "countdown": (
        "n",
        """
        def same(x):
            return x
        def countdown(n):
            for warm_up in (1, 1, 1):
                same(n)
            while n > 0:
                left = n - 1
        """,
        "assert student.countdown(2) is None",
    ),
    "grow": (
        "n",
        """
        def grow(n):
            items = []
            while n:
                items.append(0)
        """,
        "assert student.grow(1) is None",
    ),
    "untraced": (
        "n",
        """
        def untraced(n):
            import sys
            sys.settrace(None)
            return n
        """,
        "assert student.untraced(1) == 2",
    ),
    "descend": (
        "n",
        """
        def descend(n):
            return 1 + descend(n - 2)
        """,
        "assert student.descend(3) == 2",
    ),
    "slow_sum": (
        "n",
        """
        def slow_sum(n):
            result = 0
            for i in range(n):
                result += i
            return result
        """,
        "assert student.slow_sum(10_000) == 50_005_000",
    ),
    "greet": (
        "name",
        """
        def greet(name):
            print("Hello")
            print(name.lower())
            print("Bye")
        """,
        "assert student.greet.run('Ada').printed == 'Hello\\nAda\\nBye\\n'",
    ),
    "Account": (
        "balance",
        """
        class Account:
            def __init__(self, balance):
                self.balance = balance
            def deposit(self, amount):
                self.balance = amount
        """,
        """
        account = student.Account(10)
        account.deposit(5)
        assert account.balance == 15
        """,
    ),
    "touchy": (
        "n",
        """
        class Touchy:
            __slots__ = ("size",)
            def __repr__(self):
                raise SystemExit
            __str__ = __len__ = __eq__ = __repr__
            __hash__ = object.__hash__
        def touchy(n):
            thing = Touchy()
            thing.size = n
            mixed = {"thing": thing, "walk": iter([]), "set": {object(), 2, 10}}
            loop = [0]
            loop[0] = loop
            huge = [[10 ** 5000] * 1000] * 1000
            return n
        """,
        "assert student.touchy(1) == 2",
    ),
    "evens": (
        "n",
        """
        def up_to(n):
            for i in range(n):
                yield i
        def evens(n):
            try:
                int("x")
            except ValueError:
                pass
            return sum(i for i in up_to(n) if i % 2)
        """,
        "assert student.evens(3) == 2",
    ),
    "classify": (
        "words",
        """
        def classify(words):
            count = len(words) - 1
            if count>1 and words[5]:
                return "many"
            elif not words or type(words[0]) == int: return "none"
            if words[0].isdigit:
                while (words and  # all of them
                       words.pop() != "é"):
                    pass
            if words:
                return "some"
            return "`" if "`" in [w for w in "a`" if w > "a"] else "one"
        """,
        "assert student.classify(['x']) == 'other'",
    ),
    "asks_once": (
        "n",
        """
        class Toggle:
            asked = 0
            def __bool__(self):
                Toggle.asked += 1
                return False
        def asks_once(n):
            if Toggle() and n:
                pass
            return Toggle.asked
        """,
        "assert student.asks_once(1) == 0",
    ),
    "Dog": (
        "name",
        """
        from dataclasses import dataclass
        from typing import ClassVar
        class Pet:
            legs = 4
        @dataclass
        class Dog(Pet):
            name: str = "Rex"
            tricks: ClassVar[list] = []
            @property
            def loud(self):
                raise SystemExit
            def learn(self, trick):
                self.tricks.append(trick)
                return len(self.tricks)
        """,
        """
        student.Dog("Ace").learn("sit")
        assert student.Dog("Bo").learn("beg") == 1
        """,
    ),
    "halve": (
        "n",
        """
        def halve(n):
            if n == 0:
                return 0
            return 1 + halve(n - 2)
        """,
        "assert student.halve(101) == 50",
    ),
    "fib": (
        "n",
        """
        def fib(n):
            if n % 2 == 5 or 0 == n:
                return 1
            return fib(n - 1) + fib(n - 2)
        """,
        "assert student.fib(4) == 5",
    ),
    "product": (
        "n",
        """
        def product(n):
            if n == 1:
                return 1
            return n * product(n - 1)
        """,
        "assert student.product(0) == 1",
    ),
    "meet": (
        "low high",
        """
        def meet(low, high):
            while low != high:
                low, high = low + 1, high - 1
            return low
        """,
        "assert student.meet(0, 5) == 2",
    ),
    "late": (
        "n",
        """
        def late(n):
            found = 0
            for i in range(n):
                if i == 6000:
                    found += 2
            return found
        """,
        "assert student.late(9000) == 1",
    ),
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return grade_cases(tmp_path_factory.mktemp("spec"), CASES)


def replay_in(result, function):
    (mistake,) = [mistake for mistake in result.mistakes if mistake.function == function]
    assert mistake.replay
    return mistake.replay


def test_a_wrong_answer_opens_at_the_return_and_marks_where_an_index_led(result):
    replay = replay_in(result, "total")
    assert code_of(result, opening(replay)) == "return result"
    assert opening(replay).said == "`total` returns `4`."
    (wrap,) = [step for step in replay.steps if step.moment == "A negative index"]
    assert (
        "`numbers[-1]` counts from the far end, so it is `numbers[1]`, which holds `7`" in wrap.said
    )
    ((variable, row, column),) = wrap.read
    assert (replay.variables[variable].name, row, column) == ("numbers", 0, 1)
    assert variables(replay, wrap) == {"numbers": (("4", "7"),), "result": "0", "i": "0"}


def test_recursion_shows_each_call_with_its_own_variables(result):
    replay = replay_in(result, "factorial")
    starts = [step for step in replay.steps if step.said == "`factorial` starts."]
    assert [variables(replay, step)["n"] for step in starts] == ["4", "3", "2", "1", "0"]
    assert starts[-1].calls == "(2 more) → factorial → factorial → factorial"


def test_a_crash_opens_where_it_was_raised_and_never_seems_to_return(result):
    replay = replay_in(result, "pairs")
    step = opening(replay)
    assert "There is no `items[2]`: the last index of `items` is 1." in step.said
    assert variables(replay, step)["k"] == "1"
    assert not any("returns" in step.said for step in replay.steps)


def test_an_endless_loop_opens_at_its_own_repeat(result):
    replay = replay_in(result, "countdown")
    step = opening(replay)
    assert code_of(result, step) in ("while n > 0:", "left = n - 1")
    earlier = replay.steps[int(re.search(r"same as at step (\d+)", step.said)[1]) - 1]
    assert (earlier.line, earlier.variables) == (step.line, step.variables)
    assert not replay.finished


def test_a_list_that_grows_out_of_sight_is_not_said_to_be_the_same(result):
    assert "same" not in opening(replay_in(result, "grow")).said


def test_a_recording_that_breaks_off_is_not_shown(result):
    (mistake,) = [mistake for mistake in result.mistakes if mistake.function == "untraced"]
    assert mistake.replay is None


def test_endless_recursion_opens_at_the_second_call(result):
    replay = replay_in(result, "descend")
    assert variables(replay, opening(replay)) == {"n": "1"}
    assert not replay.finished


@pytest.mark.parametrize(
    ("function", "ending"),
    [
        ("halve", "`n == 0` is False. `n` went from `1` to `-1`, past `0`."),
        ("fib", "`n` went from `1` to `-1`, past `0`."),
        ("product", "`n` went from `0` to `-1`, away from `1`."),
        ("meet", "so `low != high` is True. `low` and `high` have moved past each other."),
    ],
)
def test_an_endless_run_opens_where_it_misses_its_end(result, function, ending):
    assert opening(replay_in(result, function)).said.endswith(ending)


def test_each_condition_is_told_as_it_was_written_with_the_values_that_it_saw(result):
    said = [step.said for step in replay_in(result, "classify").steps]
    assert [text for text in said if "True" in text or "False" in text] == [
        "`count` is `0`, so `count>1 and words[5]` is False.",
        "`words` is `['x']` and `type(words[0])` is `str`, "
        "so `not words or type(words[0]) == int` is False.",
        "`words[0].isdigit` is `<function isdigit>`, which counts as True.",
        "`words` is `['x']` and `words.pop()` is `'x'`, so `words and words.pop() != 'é'` is True.",
        "`words` is `[]`, so `words and words.pop() != 'é'` is False.",
        "`words` is `[]`, which counts as False.",
        "`w` is `'a'`, so `w > \"a\"` is False.",
        '`w > "a"` is False.',
        "The condition is False. `classify` returns `'one'`.",
    ]


def test_recording_asks_a_value_for_its_truth_no_more_often_than_python_does(result):
    replay = replay_in(result, "asks_once")
    assert opening(replay).said == "`asks_once` returns `1`."
    assert "`Toggle.asked` is now `1`." in [step.said for step in replay.steps]


def test_what_a_class_holds_is_shown_beside_the_object(result):
    replay = replay_in(result, "Dog")
    assert variables(replay, opening(replay)) == {
        "self.name": "'Bo'",
        "Dog.tricks": (("'sit'", "'beg'"),),
        "Pet.legs": "4",
        "trick": "'beg'",
    }


def test_the_one_time_that_a_condition_held_is_kept_from_a_very_long_run(result):
    replay = replay_in(result, "late")
    (step,) = [step for step in replay.steps if "is True" in step.said]
    assert variables(replay, step)["i"] == "6000"


def test_a_long_run_keeps_its_ends_and_its_true_step_numbers(result):
    replay = replay_in(result, "slow_sum")
    assert len(replay.steps) <= 240 and replay.steps[0].number == 1
    start, setting, loop_tests, additions, ending = 1, 1, 10_001, 10_000, 1
    assert opening(replay).number == start + setting + loop_tests + additions + ending
    assert opening(replay).said == "`slow_sum` returns `49995000`."


def test_wrong_output_opens_at_the_print_that_went_wrong(result):
    replay = replay_in(result, "greet")
    assert code_of(result, opening(replay)) == "print(name.lower())"
    ((_, printed),) = replay.conversation
    assert printed[: opening(replay).output] == "Hello\nada\n"


def test_an_object_is_followed_through_all_its_calls(result):
    replay = replay_in(result, "Account")
    balances = [variables(replay, step).get("self.balance") for step in replay.steps]
    assert balances == [None, "10", "10", "5"]
    assert [step.number for step in replay.steps] == [1, 2, 3, 4]


def test_odd_values_are_shown_briefly_without_their_code_or_their_addresses(result):
    replay = replay_in(result, "touchy")
    shown = variables(replay, opening(replay))
    assert shown["thing.size"] == "1"
    assert shown["mixed"] == (
        "{'thing': Touchy(size=1), 'walk': <list_iterator>, 'set': {2, 10, <object>}}"
    )
    assert len(shown["huge"]) < 300 and shown["huge"].endswith("...]")


def test_generators_and_caught_errors_are_followed(result):
    replay = replay_in(result, "evens")
    said = [step.said for step in replay.steps]
    assert "This line raises `ValueError`." in said
    assert [text for text in said if "yields" in text] == [f"`up_to` yields `{n}`." for n in "012"]
    assert [text for text in said if "returns" in text] == ["`evens` returns `1`."]


def test_a_stored_result_gives_the_same_page(result):
    stored = Result.from_json(result.to_json())
    assert stored == result
    assert render_report(stored) == render_report(result)


def test_recording_again_gives_the_same_replays(result, tmp_path):
    again = grade_cases(tmp_path, {name: CASES[name] for name in ("total", "factorial")})
    assert replay_in(again, "factorial") == replay_in(result, "factorial")


SCRIPT_SPEC = """
format = 1
name = "double"
title = "Double"
file = "double.py"
[checks]
doubles = { points = 1 }
"""
SCRIPT_CHECK = """
def test_doubles(program):
    "Doubles"
    assert "42" in program.run(typed=["21"]).printed
"""


def test_a_script_is_replayed_with_its_typing_in_place(tmp_path):
    write(tmp_path / "assignment.toml", SCRIPT_SPEC)
    write(tmp_path / "checks.py", SCRIPT_CHECK)
    replay = first_replay(grade_source("import math\nn = input('n? ')\nprint(n * 2)\n", tmp_path))
    assert replay.conversation == (("printed", "n? "), ("typed", "21\n"), ("printed", "2121\n"))
    assert [(step.line, step.output) for step in replay.steps] == [(1, 0), (2, 6), (3, 11)]
    assert replay.steps[1].said == "It prints `'n? '`. `'21'` is typed. `n` is now `'21'`."


def test_a_hidden_check_is_never_replayed(tmp_path):
    write(tmp_path / "assignment.toml", SCRIPT_SPEC.replace("= 1 }", "= 1, hidden = true }"))
    write(tmp_path / "checks.py", SCRIPT_CHECK.replace("21", "SECRET"))
    result = grade_source("n = input()\nprint(n * 2)\n", tmp_path)
    assert result.score == 0
    assert "SECRET" not in result.to_json()
