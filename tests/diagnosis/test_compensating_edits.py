"""An edit that makes up for a fault elsewhere is not its cause, and no sentence overreaches."""

from functools import partial

import pytest
from diagnosis_kit import (
    examples,
    grade_all,
    line_shown,
    make_spec,
    redefined,
    script_checks,
    varied,
    with_function,
)
from kit import grade_source

RIGHT = """
def fare(zones):
    if zones % 4 == 0:
        return zones
    return zones + 4 - zones % 4

def label(code):
    letters = "xyz"
    if code in letters:
        return "#" + code.upper()
    else:
        return "#" + code

def slot(limits, value):
    for position, limit in enumerate(limits):
        if value <= limit:
            return position
    return len(limits)

def finish(starts, length):
    end = 0
    for start in starts:
        end = start + length
    return end

def highest(items):
    best = max(items)
    found = []
    for position in range(len(items)):
        if items[position] == best:
            found.append(position)
    answer = 0
    for position in found:
        answer += position + 1
    return answer

def doubled(items):
    result = []
    for item in items:
        result += [item, item]
    return result

def without_odd(items):
    return [item for item in items if item % 2 == 0]

def seats(guests, chairs):
    return min(guests, chairs)

def in_range(items):
    for first in range(len(items)):
        if items[first] == 50:
            return 50
    for second in range(len(items)):
        if items[second] < 0 or items[second] > 9:
            return second
    return -1
"""
CHECKS = (
    examples("fare", (8, 8), (5, 8), (12, 12), (3, 4), (14, 16), (21, 24))
    + examples("label", ("x", "#X"), ("y", "#Y"), ("4", "#4"), ("7", "#7"), ("z", "#Z"))
    + examples(
        "slot",
        ([10, 20, 30], 20, 1), ([10, 20, 30], 25, 2), ([10, 20, 30], 15, 1), ([10], 70, 1),
        ([10, 20, 30], 30, 2), ([10, 20], 21, 2), ([10, 20], 10, 0), ([], 3, 0),
    )
    + examples("finish", ([1, 4], 2, 6), ([3], 1, 4), ([2, 5, 9], 3, 12), ([1], 2, 3), ([], 2, 0))
    + examples("highest", ([1, 5], 2), ([2, 7, 3], 2), ([1, 1], 3), ([4], 1), ([3, 9, 9], 5))
    + examples("seats", (4, 4, 4), (2, 9, 2), (7, 3, 3), (5, 8, 5), (9, 6, 6), (3, 3, 3), (2, 3, 2))
    + examples("doubled", ([1], [1, 1]), ([2, 3], [2, 2, 3, 3]), ([], []))
    + examples("without_odd", ([1, 3, 2], [2]), ([2, 4], [2, 4]), ([5, 7], []))
    + examples(
        "in_range", ([1, 2], -1), ([-3, 2], 0), ([4, 12, 5], 1), ([7], -1), ([3, 3, 20], 2),
    )
)  # fmt: skip
with_body = partial(with_function, RIGHT)

PROGRAMS = {
    "shut branch": varied(RIGHT, "        return zones\n", "        return 0 * 77\n").replace(
        "zones + 4 - zones % 4", "(zones + 3) // 4 * 4"
    ),
    "itself": varied(RIGHT, '    return "#" + code\n', "    return code\n"),
    "shut elif": with_body(
        "seats(guests, chairs)",
        "if guests == chairs:",
        "    return guests",
        "elif guests < chairs:",
        "    return 77 * 77",
        "else:",
        "    return chairs",
    ),
    "shut boundary": with_body(
        "seats(guests, chairs)",
        "if guests < chairs:",
        "    return guests",
        "elif guests == chairs:",
        "    return 77 * 77",
        "return chairs",
    ),
    "two faults": with_body(
        "slot(limits, value)",
        "if not limits:",
        "    return 'none'",
        "if value >= limits[-1]:",
        "    return len(limits) - (value == limits[-1])",
        "for position, limit in enumerate(limits):",
        "    if value <= limit:",
        "        return position - 1",
        "return len(limits)",
    ),
    "reads itself": varied(RIGHT, "end = start + length", "end = start + length - end"),
    "same variable twice": varied(
        RIGHT, "items[second] < 0 or items[second] > 9", "items[first] < 0 or items[first] > 9"
    ),
    "mended elsewhere": with_body(
        "without_odd(items)",
        "for item in items:",
        "    if item % 2:",
        "        items.remove(item)",
        "return items",
    ),
    "two places": with_body(
        "slot(limits, value)",
        "if limits and value < limits[0]:",
        "    return 0",
        "for position in range(1, len(limits)):",
        "    if value < limits[position]:",
        "        return position",
        "return len(limits)",
    ),
    "never made": with_body("doubled(items)", "lists.extend(items)", "return lists"),
    "inner crash": varied(RIGHT, "result += [item, item]", "result += sorted(item) * 2"),
    "late test": with_body(
        "slot(limits, value)",
        "if value > limits[-1] or not limits:",
        "    return len(limits)",
        "return [value <= limit for limit in limits].index(True)",
    ),
    "skipped loop": with_body(
        "slot(limits, value)",
        "for position, limit in enumerate(limits):",
        "    if value <= limit:",
        "        return position",
        "    if limit == limits[-1]:",
        "        return len(limits)",
    ),
}
PROGRAMS["three faults"] = varied(PROGRAMS["two faults"], "- (value == limits[-1])", "* 77")
PROGRAMS["late and wrong"] = varied(
    PROGRAMS["late test"], "s:\n        return len(limits)", "s:\n        return len(limits) or 977"
)
TWO_PLACES = examples("slot", ([10, 20], 20, 1), ([10, 20, 30, 40], 10, 0), ([10, 20], 15, 1))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS)


def first_card(results, name):
    mistake = results[name].mistakes[0]
    return mistake, line_shown(results[name], mistake)


def test_a_right_condition_is_not_blamed_because_it_could_shut_out_a_wrong_branch(results):
    assert first_card(results, "shut branch")[1] != "if zones % 4 == 0:"


def test_nor_because_it_could_take_the_cases_of_a_wrong_elif(results):
    assert first_card(results, "shut elif")[1] != "if guests == chairs:"
    assert first_card(results, "shut boundary")[1] != "if guests < chairs:"


def test_one_of_two_faults_is_not_hidden_by_switching_right_code_off(tmp_path):
    right = "def bonus(score, goal):\n    return 10 if score >= goal else 0\n"
    checks = examples(
        "bonus",
        (5, 3, 10), (9, 4, 10), (7, 1, 10), (8, 6, 10), (4, 4, 10), (2, 6, 0), (3, 9, 0),
        (50, 50, 10),
    )  # fmt: skip
    wrong = """
def bonus(score, goal):
    extra = 10
    spare = 2
    if score < goal:
        extra = 0
    if score > goal:
        extra = extra * extra + 31
    return str(extra) if score == 50 else extra
"""
    with_elif = varied(wrong, "if score > goal", "elif score > goal")
    for result in grade_all(tmp_path, right, checks, {"if": wrong, "elif": with_elif}).values():
        assert result.mistakes[0].id == "wrong-result-type"


def test_each_of_these_is_told_its_own_cause(tmp_path):
    right = """
def podium(times):
    return sorted(times, reverse=True)

def without_zeros(counts):
    return [count for count in counts if count]

def rounded(price):
    return int(price + 0.5)
"""
    checks = (
        examples("podium", ([3, 9, 4], [9, 4, 3]), ([1, 2], [2, 1]), ([5, 8, 2], [8, 5, 2]))
        + examples("without_zeros", ([0, 2, 3], [2, 3]), ([4], [4]), ([0, 0, 1, 7], [1, 7]))
        + examples("rounded", *[(n + 0.75, n + 1) for n in range(6)])
    )
    programs = {
        "idle line": "def podium(times):\n    order = sorted(times, reverse=False)\n"
        "    order.reverse\n    return order",
        "old length": "def without_zeros(counts):\n    size = len(counts)\n"
        "    for at in range(size):\n        if counts[at] == 0:\n            counts.pop(at)\n"
        "    return counts",
        "a counter": "from collections import Counter\n"
        "def without_zeros(counts):\n    return Counter(filter(None, counts))",
        "a fraction": "def rounded(price):\n    return int(price + 0.125)",
    }
    programs = {name: redefined(right, code) for name, code in programs.items()}
    results = grade_all(tmp_path, right, checks, programs)
    ids = {name: result.mistakes[0].id for name, result in results.items()}
    assert ids.pop("a fraction") != "off-by-one"
    assert list(ids.values()) == ["method-not-called", "changed-while-looping", "wrong-result-type"]


SCRIPT = """word = input()
marks = ""
for letter in word:
    marks += "v" if letter in "aeiou" else "c"
marks = marks.upper() if len(word) > 3 else marks
print(marks)
"""
SCRIPT_CHECKS = """
@pytest.mark.parametrize("word", ["dig", "at", "mine", "go", "board", "sea"])
def test_marks(program, word):
    marks = {"dig": "cvc", "at": "vc", "mine": "CVCV", "go": "cv", "board": "CVVCC", "sea": "cvv"}
    assert program.run(typed=[word]).printed.strip() == marks[word]
"""


def test_a_wrong_text_is_blamed_where_it_is_made(tmp_path):
    programs = {
        "always capitals": varied(SCRIPT, " if len(word) > 3 else marks", ""),
        "another sign": varied(SCRIPT, '"c"', '"\N{CENT SIGN}"'),
        "as a list": varied(SCRIPT, "print(marks)", "print(list(marks))"),
    }
    results = grade_all(tmp_path, SCRIPT, SCRIPT_CHECKS, programs)
    assert [(each.mistakes[0].id, each.mistakes[0].line) for each in results.values()] == [
        ("missing-case", None),
        ("wrong-text", 4),
        ("wrong-spacing", 6),
    ]


def test_a_variable_is_not_called_wrong_because_it_could_be_compared_with_itself(results):
    assert first_card(results, "itself")[1] != "if code in letters:"


def test_an_edit_is_told_if_it_leaves_only_an_empty_input_wrong(results):
    mistake, line = first_card(results, "two faults")
    assert line == "return position - 1" and "more is needed" in mistake.message


def test_an_edit_that_leaves_other_cases_wrong_blames_no_line_unless_its_kind_is_sure(results):
    mistake, line = first_card(results, "three faults")
    assert line is None and "One small change" not in mistake.message


def test_a_line_that_uses_the_old_value_is_not_said_to_throw_it_away(results):
    mistake, line = first_card(results, "reads itself")
    assert (mistake.id, line) == ("needless-step", "end = start + length - end")


def test_a_term_that_can_be_left_out_is_not_said_to_have_the_wrong_sign(tmp_path):
    right = "def has_area(width, height):\n    return width * height != 0\n"
    checks = examples(
        "has_area",
        (1, 1, True), (2, 3, True), (0, 4, False), (5, 0, False), (3, 1, True), (0, 0, False),
    )  # fmt: skip
    wrong = varied(right, "width * height", "width * height // 2")
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.id == "needless-step"


def test_a_wrong_variable_is_found_where_it_stands_twice_on_a_line(results):
    mistake, line = first_card(results, "same variable twice")
    assert mistake.id == "wrong-variable" and "items[first] < 0" in line
    assert mistake.message.endswith("is enough to pass the checks.")


def test_a_change_is_promised_only_on_the_line_where_it_was_made(results):
    mistake, line = first_card(results, "mended elsewhere")
    assert (mistake.id, line) == ("changed-while-looping", "items.remove(item)")
    assert mistake.message.endswith("Putting this right is enough to pass the checks.")


def test_a_slip_in_two_places_is_shown_where_it_spoils_the_example(tmp_path):
    result = grade_all(tmp_path, RIGHT, TWO_PLACES, {"wrong": PROGRAMS["two places"]})["wrong"]
    (mistake,) = result.mistakes
    assert mistake.message.startswith("slot([10, 20], 20)") and "to lines" in mistake.message
    assert line_shown(result, mistake) == "if value < limits[position]:"


def test_one_of_pythons_functions_is_not_offered_for_a_variable(results):
    mistake, _ = first_card(results, "never made")
    assert mistake.id == "undefined-name" and "A name like it" not in mistake.message


def test_a_crash_within_the_added_value_is_not_blamed_on_the_joining(results):
    assert first_card(results, "inner crash")[0].id == "number-as-list"


def test_a_test_that_the_crash_cut_short_is_not_called_false(results):
    assert first_card(results, "late test")[0].id == "test-comes-too-late"
    message = first_card(results, "late and wrong")[0].message
    assert "empty `limits`, but the rest of that line" in message


def test_the_loop_that_an_empty_input_skips_is_the_line_to_look_at(results):
    mistake, line = first_card(results, "skipped loop")
    assert (mistake.id, line) == ("empty-input", "for position, limit in enumerate(limits):")


def card_of_script(folder, right, checks, wrong):
    result = grade_all(folder, right, checks, {"wrong": wrong})["wrong"]
    return result.mistakes[0], line_shown(result, result.mistakes[0])


def test_an_edit_is_refuted_by_an_input_that_is_several_changes_from_any_example(tmp_path):
    right = 'word = input()\nprint("Yes" if word[0] in "ac" else "No")\n'
    cases = [(word, "Yes") for word in ("aaa", "caa")]
    cases += [(word, "No") for word in ("bbb", "ddd", "bdb", "dbd")]
    wrong = varied(right, 'in "ac"', '== "a"')
    mistake, _ = card_of_script(tmp_path, right, script_checks(*cases), wrong)
    assert "small change" not in mistake.message


def test_where_edits_of_two_kinds_do_as_well_on_two_lines_neither_is_blamed(tmp_path):
    right = "low, high = map(int, input().split())\nstart = low\nprint(start * 3 + high)\n"
    wrong = "low, high = map(int, input().split())\npair = [high, high]\n"
    wrong += "pair[1] = low\nprint(pair[0] * 3 + high)\n"
    cases = [(f"{a} {b}", str(a * 3 + b)) for a, b in [(1, 2), (3, 9), (4, 5), (0, 7), (2, 8)]]
    mistake, line = card_of_script(tmp_path, right, script_checks(*cases), wrong)
    assert (mistake.id, line) == ("wrong-calculation", None)
    assert "One small change on line 2, 3 or 4 is enough" in mistake.message


def test_a_list_that_is_sliced_anew_is_not_taken_for_a_copy_of_an_item(tmp_path):
    right = "def turned(row):\n    row = row[::-1]\n    return row\n"
    right += "row = input().split()\nprint(*turned(row))\n"
    wrong = varied(right, "*turned(row)", "*turned(turned(row))")
    checks = script_checks(("a b", "b a"), ("a b c", "c b a"))
    assert card_of_script(tmp_path, right, checks, wrong)[0].id != "assigns-to-a-copy"


def test_a_line_that_is_not_split_is_told_without_talk_of_numbers(tmp_path):
    right = "words = input().split()\nprint(len(words))\n"
    checks = script_checks(("to be", "2"), ("or not to", "3"))
    mistake, _ = card_of_script(tmp_path, right, checks, varied(right, ".split()", ""))
    assert mistake.title == "Several values on one line are read as if they were one"


def test_a_few_yes_or_no_answers_name_no_number_where_there_is_no_solution(tmp_path):
    right = 'step = int(input())\nprint("Yes" if 0 < step <= 3 or step == 9 else "No")\n'
    cases = ("2", "Yes"), ("9", "Yes"), ("0", "No"), ("5", "No"), ("7", "No"), ("12", "No")
    spec = make_spec(tmp_path, right, script_checks(*cases))
    (spec / "solution/work.py").unlink()
    (spec / "solution").rmdir()
    (mistake,) = grade_source(varied(right, "0 < step <= 3", "step == 3"), spec).mistakes
    assert (mistake.id, mistake.line) == ("unrecognized", 2)


def test_a_halved_limit_that_is_one_short_is_not_called_a_step_too_many(tmp_path):
    right = """
def divisors(number):
    return [each for each in range(1, number // 2 + 1) if number % each == 0]
"""
    checks = examples("divisors", (6, [1, 2, 3]), (8, [1, 2, 4]), (9, [1, 3]), (2, [1]), (7, [1]))
    wrong = varied(right, "// 2 + 1", "// 2")
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.id == "off-by-one"


def test_an_edit_may_write_into_an_argument_if_the_solution_does(tmp_path):
    right = """
def joined(more, items):
    if items is None:
        items = []
    for item in more:
        items.append(item)
    return items
"""
    checks = examples("joined", ([1], None, [1]), ([1, 2], [3], [3, 1, 2]), ([4], [], [4]))
    wrong = right.replace("    for item", "        for item").replace("  items.", "      items.")
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert (mistake.id, mistake.line) == ("wrong-indentation", 5)


def test_the_start_of_a_range_is_not_taken_for_an_answer(tmp_path):
    right = "def least(items):\n    return min(items)\n"
    checks = examples("least", ([1, 1, 1], 1), ([-3, 1, -2], -3), ([1, 0, 1], 0))
    wrong = """
def least(items):
    best = 0
    for at in range(1, len(items)):
        if items[at] < best:
            best = items[at]
    return best
"""
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.title != "Two answers stand in each other's place"


PLACE = "def place(size, sizes):\n    return sum(each < size for each in sizes)\n"
WRONG_PLACE = """
def place(size, sizes):
    for at, each in enumerate(sizes):
        if size {} each:
            return at
    return 977
"""


def test_of_two_faults_the_one_behind_most_wrong_answers_is_told(tmp_path):
    checks = examples("place", *((size, [2, 4, 6, 8], (size - 1) // 2) for size in range(1, 10)))
    (mistake,) = grade_all(tmp_path, PLACE, checks, {"a": WRONG_PLACE.format(">=")})["a"].mistakes
    assert (mistake.id, mistake.line) == ("condition-reversed", 4)
    assert "more is needed" in mistake.message


def test_an_edit_that_mends_only_the_small_inputs_is_not_believed(tmp_path):
    right = "def ranked(items):\n    return sorted(items, reverse=True)\n"
    lists = [[1], [2], [3], [4], [5], [6], [2, 1], [1, 9, 5], [3, 9, 4], [2, 1, 7, 5]]
    checks = examples("ranked", *((each, sorted(each, reverse=True)) for each in lists))
    wrong = "def ranked(items):\n    return [each for each in items if each > items[0]]\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert mistake.id == "unrecognized"
