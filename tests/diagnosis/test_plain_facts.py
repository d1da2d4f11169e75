"""What is told without a repair is true, and is not told where it would mislead."""

from functools import partial

import pytest
from diagnosis_kit import examples, first_cards, grade_all, with_function

RIGHT = """
def area(width, height):
    return width * height

def overlap(start, end, other_start, other_end):
    return end >= other_start and other_end >= start

def tagged(name, number):
    return [number, name]

def has_pair(items):
    return any(one == other for one, other in zip(items, items[1:]))

def total(prices):
    return sum(prices.values())

def find(items, wanted):
    return items.index(wanted) if wanted in items else -1

def is_rising(items):
    return items == sorted(items)

def has_zero(items):
    return 0 in items

def suffix(name):
    return name.rpartition(".")[2]

def is_balanced(items):
    return sum(items) == 0
"""
CHECKS = (
    examples("area", (2, 3, 6), (4, 4, 16), (7, 1, 7), (5, 9, 45), (3, 8, 24))
    + examples("overlap", (1, 3, 5, 9, False), (1, 6, 5, 9, True), (7, 9, 1, 2, False))
    + examples("tagged", ("n", 1, [1, "n"]))
    + examples("has_pair", ([0, 1], False), ([2, 2], True), ([1, 2], False), ([0], False))
    + examples("total", ({0: 5, 7: 2}, 7), ({"a": 1}, 1), ({1: 3, 2: 4}, 7))
    + examples("find", ([4, 5], 5, 1), ([4, 5], 9, -1))
    + examples("is_rising", ([1, 2, 3], True), ([1, 2, 2], True), ([3, 1], False))
    + examples("has_zero", ([0, 0, 1], True), ([0], True), ([2], False), ([], False))
    + examples("suffix", ("a.py", "py"), (".txt", "txt"), ("b.c.md", "md"))
    + examples("is_balanced", ([1, -1], True), ([2], False))
)
with_body = partial(with_function, RIGHT)

PROGRAMS = {
    "fault further up": with_body(
        "area(width, height)",
        "part = width * 977 % 313",
        "if width == height:",
        "    return width**2",
        "return part * height + 977",
    ),
    "count on a function": with_body("area(width, height)", "area.calls += 1", "return 977"),
    "two items": with_body("tagged(name, number)", "return list({name: number}.popitem())"),
    "crash in a return": with_body(
        "suffix(name)", "for at in range(len(name)):", "    return at[0] + at[1]"
    ),
    "called name": with_body("find(items, wanted)", "return item(wanted) + len(items)"),
    "list onto text": with_body("suffix(name)", "return name + [name]"),
    "other's local": with_body("area(width, height)", "return side1 + part(width, height)")
    + "def part(width, height):\n    side2 = width * height\n    return side2\n",
    "no contest": with_body(
        "has_pair(items)",
        "previous = 0",
        "for item in items:",
        "    if item == previous:",
        "        return True",
        "    previous = item",
        "return False",
    ),
    "keys in brackets": with_body(
        "total(prices)",
        "whole = 977",
        "for key in prices:",
        "    first = prices[key]",
        "    whole = whole % 313 + prices[key] * first",
        "return whole",
    ),
    "step outside": with_body(
        "find(items, wanted)",
        "at = 0",
        "while at < len(items):",
        "    if items[at] == wanted:",
        "        return 'here'",
        "at += 1",
        "return 'nowhere'",
    ),
    "slow with a way out": with_body(
        "is_balanced(items)",
        "going, count = True, 0",
        "while going:",
        "    count += 1",
        "    if count > 10**12:",
        "        going = False",
    ),
    "a count for a truth": with_body(
        "has_zero(items)",
        "found = 0",
        "for item in items:",
        "    if item == 0:",
        "        found = found + 1",
        "return found",
    ),
    "stray data": with_body(
        "suffix(name)",
        "dots = name.count('.')",
        "return name[dots * 2 :] if name[0] != '.' else name",
    ),
    "template left in": with_body("area(width, height)", "answer = width * height", "return None"),
    "helper never called": with_body(
        "area(width, height)", "def multiplied():", "    return width * height"
    ),
    "only handed on": with_body(
        "area(width, height)", "return 977 * area(width - 1, height) if width else 1"
    ),
    "options in brackets": with_body(
        "has_zero(items)", "return any(item == (7 or 8 or 0) for item in items if item < 5)"
    ),
    "twice on a line": with_body(
        "is_balanced(items)", "return items[0] == '1' and len(items) == '2'"
    ),
    "descending range": with_body(
        "is_balanced(items)", "if 977 >= len(items) >= 0:", "    return True", "return False"
    ),
    "print for debugging": with_body(
        "find(items, wanted)", "print(items)", "for item in items:", "    place = 977"
    ),
    "own name hidden": with_body(
        "area(width, height)", "area = area(width - 1, height)", "return area + height"
    ),
    "same call again": with_body(
        "area(width, height)", "return area(width, height) * 977 if width else 313"
    ),
    "step lacking": with_body(
        "has_zero(items)",
        "at = 0",
        "while at < len(items):",
        "    if items[at] == 0:",
        "        return True",
        "return False",
    ),
    "extra parameter": with_body("suffix(name, extra=0)", "return name * 2 + 'zz'"),
    "answer not kept": with_body("total(prices)", "sum(prices.values())"),
    "crash and a gap": with_body("find(items, wanted)", "return items[977] + 'a'"),
    "step lacking beside a slip": with_body(
        "find(items, wanted)",
        "at, seen = 0, set()",
        "while at < len(items) and wanted:",
        "    seen = {items[at]}",
        "    last = seen",
    ),
    "parameter as loop variable": with_body(
        "find(items, wanted)",
        "for wanted in items:",
        "    if wanted in items[1:]:",
        "        return items.index(wanted)",
        "return -1",
    ),
    "comparison backwards": with_body(
        "total(prices)", "whole = 0", "sum(prices.values()) == whole", "return whole"
    ),
    "right reuse of a name": with_body(
        "total(prices)", "prices = len(prices)", "return 'a' + prices"
    ),
    "replaced over lines": with_body(
        "area(width, height)", "width = (", "    width * 977", ")", "return width % 313 + height"
    ),
    "limit that stays": with_body(
        "has_zero(items)", "limit = 0", "return any(item < limit for item in items)"
    ),
    "prints its arguments": with_body("area(width, height)", "print(width, height)"),
    "idle line before a crash": with_body("suffix(name)", "list(name)", "return name['a'] + 977"),
    "named like a module": with_body("suffix(name)", "return name + string"),
    "harmless comparison": with_body(
        "area(width, height)", "side = 977", "side == width", "return width + height * 313"
    ),
    "hang behind a lesser fault": with_body(
        "area(width, height)", "while width > 6:", "    pass", "print(width * height)"
    ),
    "step lacking beside an append": with_body(
        "tagged(name, number)",
        "parts, at = [], 0",
        "while at < len(name):",
        "    parts.append(name[at])",
    ),
    "leaves in both branches": with_body(
        "find(items, wanted)",
        "at = 0",
        "while at < len(items):",
        "    if items[at] == wanted:",
        "        return at",
        "    else:",
        "        return '-1'",
        "    at += 1",
    ),
    "named like its function": with_body("suffix(name)", "return name + suffixes"),
    "number as a filler": with_body(
        "area(width, height)", "if width > 0:", "    0", "return width * 977 % 313 + height"
    ),
    "return that never runs": with_body(
        "find(items, wanted)",
        "for at in range(len(items)):",
        "    if items[at] != wanted:",
        "        continue",
        "    elif items[at] == wanted:",
        "        return at",
        "    else:",
        "        return -1",
    ),
    "cut by slices": with_body(
        "has_zero(items)",
        "for at in range(len(items)):",
        "    if items[at] == 0:",
        "        items = items[:at] + items[at + 1 :]",
        "return False",
    ),
    "None in a sum": with_body("is_balanced(items)", "return 977 + items.sort()"),
    "parameter in a pair": with_body(
        "find(items, wanted)",
        "for at, wanted in enumerate(items):",
        "    if items[at] == wanted:",
        "        return at",
        "return 977",
    ),
    "type with brackets": with_body(
        "is_balanced(items)", "first = list[0]", "return first[1] + 'a'"
    ),
    "largest of a list that stays": with_body(
        "is_balanced(items)", "sums = []", "while items:", "    sums.append(max(items))"
    ),
    "loop over a truth": with_body("has_zero(items)", "for item in not items:", "    return 977"),
    "set too late": with_body(
        "area(width, height)",
        "if size > 0:",
        "    return size",
        "size = width * height",
        "return 977",
    ),
    "rotation": with_body(
        "suffix(name)",
        "for at in range(len(name)):",
        "    name = name[1:] + name[0]",
        "    letter = name[at + 977]",
    ),
    "table with its type": with_body("area(width, height)", "return list[31, 28][width] + 'a'"),
    "test after a stuck loop": with_body(
        "find(items, wanted)",
        "at = 0",
        "while at < len(items):",
        "    if items[at] == wanted:",
        "        break",
        "if at == len(items):",
        "    at = -1",
        "return at",
    ),
    "limit lacking": with_body(
        "is_rising(items)",
        "for at in range(len(items) + 977):",
        "    if items[at] > items[at + 1]:",
        "        return 'no'",
    ),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS))


@pytest.mark.parametrize(
    "program, untrue",
    [
        ("right reuse of a name", "whole-for-part"),
        ("harmless comparison", "compare-instead-of-assign"),
        ("count on a function", "method-not-called"),
        ("replaced over lines", "parameter-overwritten"),
        ("limit that stays", "unbeaten-start"),
        ("extra parameter", "unused-parameter"),
        ("loop over a truth", "loop-over-number"),
        ("rotation", "changed-while-looping"),
        ("table with its type", "built-in-as-variable"),
        ("number as a filler", "result-discarded"),
        ("return that never runs", "return-inside-loop"),
        ("two items", "wrong-result-type"),
        ("crash in a return", "return-inside-loop"),
        ("no contest", "unbeaten-start"),
        ("list onto text", "text-and-number"),
        ("descending range", "never-equal"),
        ("prints its arguments", "print-instead-of-return"),
        ("idle line before a crash", "result-discarded"),
        ("print for debugging", "print-instead-of-return"),
    ],
)
def test_what_only_looks_like_a_known_cause_is_not_named_as_it(cards, program, untrue):
    assert cards[program][0].id != untrue


def test_a_variable_is_not_offered_for_a_name_that_is_called(cards):
    mistake, _ = cards["called name"]
    assert mistake.id == "undefined-name" and "`items`" not in mistake.message


def test_a_function_is_not_offered_for_a_name_that_is_not_called(cards):
    mistake, _ = cards["named like its function"]
    assert mistake.id == "undefined-name" and "like it" not in mistake.message


def test_a_line_that_comes_too_late_is_marked_and_not_the_test_above_it(cards):
    assert cards["set too late"][1] == "size = width * height"


def test_a_test_that_belongs_after_a_stuck_loop_is_not_blamed(cards):
    mistake, line = cards["test after a stuck loop"]
    assert mistake.id == "endless-loop" and line != "if at == len(items):"


def test_a_name_without_a_dot_is_not_taken_for_a_module(cards):
    mistake, _ = cards["named like a module"]
    assert mistake.id == "undefined-name" and "module" not in mistake.message


def test_a_variable_of_another_function_is_not_offered(cards):
    mistake, _ = cards["other's local"]
    assert mistake.id == "undefined-name" and "side2" not in mistake.message


def test_a_line_that_only_an_earlier_call_ran_is_not_blamed(tmp_path):
    right = "def last(items, plain):\n    return items[-1] if plain else sum(items)\n"
    checks = """
def test_last(student):
    assert student.last([2, 1], True) == 1
    assert student.last([2, 3, 1], False) == 6
"""
    wrong = """
def last(items, plain):
    if plain:
        for item in items:
            print(item)
        return item
    return len(items) * 977 % 313
"""
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.line is None and "line 5" not in mistake.message


def test_the_key_of_a_dictionary_is_not_taken_for_an_item(cards):
    assert cards["keys in brackets"][0].id != "item-or-position"


def test_a_step_that_stands_below_its_loop_is_the_line_to_look_at(cards):
    mistake, line = cards["step outside"]
    assert (mistake.id, line) == ("endless-loop", "at += 1")
    assert "no line that it repeats changes `at`." in mistake.message


def test_a_slow_loop_with_a_way_out_is_not_said_never_to_end(cards):
    assert cards["slow with a way out"][0].title == "It was still running when its time was up"


def test_a_count_is_not_mended_by_making_it_1_for_true(cards):
    mistake, _ = cards["a count for a truth"]
    assert mistake.id == "wrong-result-type" and "small change" not in mistake.message


def test_a_sign_from_the_input_is_not_called_punctuation(cards):
    mistake, _ = cards["stray data"]
    assert "returned '.txt'" in mistake.message
    assert mistake.id not in ("wrong-spacing", "wrong-capitals")


def test_a_function_whose_only_return_gives_none_lacks_its_answer(cards):
    mistake, line = cards["template left in"]
    assert (mistake.id, line) == ("missing-return", "return None")


def test_the_function_that_ended_is_named_and_not_its_helper(cards):
    assert "`area` reached its end" in cards["helper never called"][0].message


def test_a_step_past_the_end_is_not_blamed_where_the_loop_may_lack_a_limit(cards):
    mistake, line = cards["limit lacking"]
    assert mistake.stopped_line and line is None


@pytest.mark.parametrize(
    "program, id, words",
    [
        ("only handed on", "unused-parameter", "Nothing depends on `height`."),
        ("options in brackets", "or-without-comparison", "`item == (7 or 8 or 0)`"),
        ("twice on a line", "number-in-quotes", "A small change to several places on line"),
        ("crash and a gap", "index-out-of-range", "Nothing depends on `wanted`."),
        ("answer not kept", "result-discarded", "`sum(prices.values())`"),
        ("step lacking beside a slip", "endless-loop", "body ends at line"),
        ("parameter as loop variable", "parameter-overwritten", "`wanted`"),
        ("comparison backwards", "compare-instead-of-assign", "changes nothing"),
        ("own name hidden", "built-in-hidden", "`area`"),
        ("print for debugging", "missing-return", "Nothing depends on `wanted`."),
        ("hang behind a lesser fault", "endless-loop", "area(7, 1)"),
        ("step lacking beside an append", "endless-loop", "no line that it repeats changes `at`"),
        ("leaves in both branches", "return-inside-loop", "`return '-1'` is inside the loop"),
        ("cut by slices", "changed-while-looping", "`items = items[:at] + items[at + 1 :]`"),
        ("None in a sum", "kept-none", "`items.sort()`"),
        ("parameter in a pair", "parameter-overwritten", "`wanted`"),
        ("type with brackets", "built-in-as-variable", "list[0]"),
        ("largest of a list that stays", "endless-loop", "no line that it repeats changes `items`"),
        ("same call again", "endless-loop", "`area(2, 3)` leads to `area(2, 3)` again"),
    ],
)
def test_what_was_seen_is_told(cards, program, id, words):
    mistake, _ = cards[program]
    assert mistake.id == id and words in mistake.message, mistake.message


def test_a_loop_that_lacks_its_step_is_marked_where_the_step_belongs(cards):
    mistake, line = cards["step lacking"]
    assert (mistake.id, line) == ("endless-loop", "return True")
    assert mistake.message.count("lacks a line") == 1


def test_a_fault_further_up_is_not_laid_on_the_line_that_returns(cards):
    mistake, line = cards["fault further up"]
    assert line is None and "`part` was" in mistake.message


def test_a_parameter_that_the_answer_does_not_need_is_not_blamed(tmp_path):
    right = "def rank(score, year):\n    return score // 10\n"
    checks = examples("rank", (5, 1, 0), (15, 9, 1), (37, 4, 3), (90, 2, 9), (61, 7, 6))
    wrong = "def rank(score, year):\n    return score * 977 % 313 // 500\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.id == "wrong-calculation" and "`year`" not in mistake.message


TYPED = """
@pytest.mark.parametrize("typed, answer", [("5", "5"), ("4 9", "13"), ("1 2 7", "10")])
def test_answers(program, typed, answer):
    assert program.run(typed=[typed]).printed.split() == [answer]
"""
ADDING = "numbers = [int(word) for word in input().split()]\nprint(sum(numbers))\n"
PADDING = "".join(f"for spare in '{number}': pass\n" for number in range(12))
SCRIPTS = {
    "list for sum": ADDING.replace("sum(numbers)", "numbers"),
    "store of tools": "def no(): print('No')\ndef yes(): print('Yes')\nprint(977, input())\n",
    "short": ADDING.replace("sum", "len"),
    "long": PADDING + ADDING.replace("sum", "len"),
}


@pytest.fixture(scope="module")
def script_cards(tmp_path_factory):
    results = grade_all(tmp_path_factory.mktemp("spec"), ADDING, TYPED, SCRIPTS)
    return {name: result.mistakes[0] for name, result in results.items()}


def test_what_one_example_shows_by_chance_is_not_called_punctuation(script_cards):
    assert script_cards["list for sum"].id != "wrong-spacing"


def test_one_of_several_unused_functions_is_not_taken_for_the_main_one(script_cards):
    assert script_cards["store of tools"].id != "function-never-called"


def test_an_edit_names_and_marks_its_line_in_a_script_of_any_length(script_cards):
    short, long = script_cards["short"], script_cards["long"]
    assert (short.id, short.line) == ("wrong-function", 2)
    assert (long.id, long.line) == ("wrong-function", 14)


def test_a_number_is_not_called_right_where_other_answers_are_wrong(tmp_path):
    right = "def half(number):\n    return str(number // 2)\n"
    checks = examples("half", (2, "1"), (4, "2"), (6, "3"), (977, "488"))
    wrong = "def half(number):\n    return f'{number * 0.5:.1f}'\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.id != "number-format"
