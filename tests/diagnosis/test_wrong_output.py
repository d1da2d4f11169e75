"""A wrong number is followed back to its lines, and a lacking word is told, only if that is so."""

import pytest
from diagnosis_kit import examples, grade_all, script_checks, varied

FARE = """miles = float(input("Miles: "))
bags = int(input("Bags: "))
fare = 3 + miles * 1.5
print("Fare:", round(fare, 2))
if miles * bags % 2 == 0:
    print("Van", bags + 4)
else:
    print("Saloon", bags * 7)
"""
ANSWERS = []
for miles, bags in [(2, 1), (3, 1), (4, 3), (5, 3), (7, 2), (9, 5), (10, 0), (11, 7)]:
    car = f"Saloon {bags * 7}" if miles * bags % 2 else f"Van {bags + 4}"
    ANSWERS.append((f"{miles}|{bags}", f"Fare: {3 + miles * 1.5}\n{car}\n"))
FARES = {
    "formula": varied(FARE, "3 + miles * 1.5", "miles * 977 / 13"),
    "two lines": varied(FARE, "3 + miles * 1.5", "miles * 977\nfare = fare / 13"),
    "one branch": varied(FARE, "bags * 7", "bags * 977 % 313"),
    "formula in quotes": varied(FARE, "3 + miles * 1.5", '"miles * 1.5 + 3"'),
    "label beside its name": varied(FARE, '"Van", bags + 4', '"bags" + bags'),
    "typed for nothing": "name = input()\nbags = int(input())\nfare = bags * 977 / 13\n"
    "print('Fare:', fare, 'Van Saloon', bags)\n",
    "name as a question": 'miles = input("miles")\ninput()\nprint(float("miles") * "977")\n',
    "test and form": varied(FARE, "miles * bags % 2", "0 * bags").replace("int(i", "float(i"),
    "helper": "def show(value):\n    print('Fare:', value)\n"
    + varied(FARE, 'print("Fare:", round(fare, 2))', "show(fare * 977 / 13)"),
    "misspelled": varied(FARE, '"Van"', '"Vann"').replace("Saloon", "Salon"),
    "used in between": varied(FARE, "3 + miles * 1.5", "miles * 977 / 13\ntip = abs(fare) / 9"),
    "idle comparison": varied(FARE, "3 + miles * 1.5", "miles * 977 / 13\nfare != 313"),
    "word like None": varied(FARE, "round(fare", "round(nome"),
    "overwritten": varied(FARE, "3 + miles * 1.5", "miles * 313\nfare = miles * 977 / 13"),
    "text rounded": varied(FARE, "round(fare", "round('977' * bags"),
    "label lacking": varied(FARE, '"Fare:", ', ""),
    "print assigned": 'miles = input()\ninput()\nprint = miles + "977"\n',
    "other capitals": varied(FARE, "round(fare", "round(FARE"),
    "question after the answer": FARE + "print(input())\n" * 3,
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    checks = script_checks(*ANSWERS, demand="printed.endswith(answer)")
    results = grade_all(tmp_path_factory.mktemp("spec"), FARE, checks, FARES)
    return {name: result.mistakes[0] for name, result in results.items()}


@pytest.mark.parametrize(
    "program, id, line, words",
    [
        ("formula", "wrong-calculation", 3, "`fare` became"),
        ("two lines", "wrong-calculation", None, "comes from somewhere in lines 3 and 4."),
        ("one branch", "unrecognized", None, "on line 8, `bags` was"),
        ("formula in quotes", "variable-in-quotes", 3, "is only text"),
        ("label beside its name", "text-and-number", None, "`bags` was"),
        ("typed for nothing", "wrong-calculation", 3, "`fare` became"),
        ("name as a question", "variable-in-quotes", 3, "is only text"),
        ("misspelled", "missing-text", None, "has the word 'Van'"),
        ("used in between", "wrong-calculation", 3, "`fare` became"),
        ("idle comparison", "wrong-calculation", 3, "`fare` became"),
        ("overwritten", "wrong-calculation", 4, "`fare` became"),
        ("text rounded", "wrong-argument-type", None, "__round__"),
        ("label lacking", "missing-text", None, "has the word 'Fare'"),
        ("print assigned", "method-not-called", 3, "calls nothing"),
        ("other capitals", "undefined-name", 4, "A name like it is `fare`."),
    ],
)
def test_it_is_named(cards, program, id, line, words):
    mistake = cards[program]
    assert (mistake.id, mistake.line) == (id, line) and words in mistake.message, mistake.message


def test_a_right_formula_is_not_blamed_for_the_test_above_it(cards):
    assert cards["test and form"].id != "wrong-calculation"


def test_a_name_is_not_like_another_only_in_small_letters(cards):
    assert "`None`" not in cards["word like None"].message


def test_a_helper_is_not_blamed_for_the_value_that_it_is_given(cards):
    assert cards["helper"].line != 2


def test_an_earlier_line_of_output_is_not_quoted_as_a_question(cards):
    mistake = cards["question after the answer"]
    assert mistake.id == "asks-too-often" and "was asking" not in mistake.message


def test_a_word_that_the_code_is_meant_to_build_is_not_called_missing(tmp_path):
    right = "def call(n):\n    return 'Fizz' * (n % 3 == 0) + 'Buzz' * (n % 5 == 0)\n"
    checks = examples("call", (15, "FizzBuzz"), (30, "FizzBuzz"), (3, "Fizz"), (5, "Buzz"))
    wrong = "def call(n):\n    return ['Fizz', 'Buzz'][n * 977 % 313 % 2]\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id not in ("missing-text", "wrong-text")


def test_a_word_from_a_later_line_of_the_input_is_not_called_missing(tmp_path):
    right = "def last(text):\n    return text.splitlines()[-1]\n"
    checks = examples("last", ("red\nblue", "blue"), ("green\nblue", "blue"))
    wrong = "def last(text):\n    return text[977:313].strip('x')\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id != "missing-text"


def test_a_right_text_is_not_marked_for_a_case_that_is_missing(tmp_path):
    wrong = "def build(index):\n    if 19 <= index < 25:\n        return 'normal'\n"
    wrong += "    return 'overweight'\n"
    right = varied(wrong, "'overweight'", "'underweight' if index < 19 else 'overweight'")
    cases = [(15, "underweight"), (17, "underweight"), (20, "normal"), (30, "overweight")]
    (mistake,) = grade_all(tmp_path, right, examples("build", *cases), {"a": wrong})["a"].mistakes
    assert (mistake.id, mistake.line) == ("missing-case", None)


def test_a_constant_outside_the_function_is_among_the_sources_of_a_number(tmp_path):
    right = "RATE = 3\ndef gross(price):\n    return price + price * RATE\n"
    checks = examples("gross", (2, 8), (5, 20), (7, 28))
    wrong = varied(right, "RATE = 3", "RATE = 977")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.line is None and "comes from somewhere in lines 1 and 3." in mistake.message


def test_a_right_formula_is_not_marked_for_a_fraction_that_is_dropped_later(tmp_path):
    right = "def gross(price):\n    total = price * 1.175\n    return round(total, 2)\n"
    checks = examples("gross", *((price, round(price * 1.175, 2)) for price in (3, 7, 11, 13)))
    wrong = varied(right, "round(total, 2)", "int(total)")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.line is None and "comes from somewhere in lines 2 and 3." in mistake.message


def test_a_wrong_label_is_not_taken_for_an_answer_that_ignores_the_input(tmp_path):
    right = "size = int(input())\nprint('Twice:')\nprint(size * 2)\n"
    checks = script_checks(("3", "Twice:\n6\n"), ("4", "Twice:\n8\n"), demand="answer in printed")
    wrong = varied(right, "'Twice:'", "'Twice 1 number is:'")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert (mistake.id, mistake.line) == ("wrong-text", 2)


def test_a_label_too_many_is_marked(tmp_path):
    right = "size = int(input())\nprint(size)\nprint('big' if size > 9 else 'small')\n"
    checks = script_checks(("3", "3\nsmall\n"), ("12", "12\nbig\n"), demand="printed == answer")
    wrong = varied(right, "print(size)", "print('Size:', size, 'cm')")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert (mistake.id, mistake.line) == ("wrong-text", 2)


def test_the_other_branchs_answer_is_not_taken_for_a_word_too_many(tmp_path):
    right = "size = int(input())\nprint('is big' if size > 9 else 'is not big')\n"
    checks = script_checks(("3", "is not big"), ("12", "is big"), ("50", "is big"))
    wrong = varied(right, "size > 9", "size * 977 % 313 == size + 977")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id != "prints-too-much"


def test_a_right_test_is_not_blamed_for_the_formula_below_it(tmp_path):
    right = "def evens(last):\n    return sum(each for each in range(last + 1) if each % 2 == 0)\n"
    checks = examples("evens", (0, 0), (1, 0), (3, 2), (7, 12), (9, 20))
    wrong = "def evens(last):\n    if last <= 0:\n        return 0\n    return last * 977 / 313\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.line != 2


def test_a_right_loop_is_not_blamed_for_the_number_that_a_recursion_hands_it(tmp_path):
    right = "def least(items):\n    return min(items)\n"
    checks = examples("least", ([3], 3), ([1, 5, 9], 1), ([9, 2], 2))
    wrong = "def least(items):\n    for item in items:\n        low = item * 977\n"
    wrong += "    return least(low)\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert (mistake.id, mistake.line) == ("number-as-list", None)


def test_digits_in_a_fixed_text_are_not_called_a_formula(tmp_path):
    right = "size = int(input())\nif size > 9:\n    print('1 of 3')\nelse:\n    print(size)\n"
    checks = script_checks(("3", "3"), ("4", "4"), ("12", "1 of 3"), ("50", "1 of 3"))
    wrong = varied(right, "'1 of 3'", "'977' + ' of 313'")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id == "unrecognized"


def test_a_length_that_the_code_does_without_is_not_called_unused(tmp_path):
    right = "def last(items, size):\n    return items[size - 1]\n"
    checks = examples("last", ([4], 1, 4), ([2, 7], 2, 7), ([9, 1, 5], 3, 5))
    wrong = "def last(items, size):\n    return sum(items) * 977 % 313\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id != "unused-parameter"


def test_a_print_is_not_blamed_for_values_that_were_only_moved_about(tmp_path):
    right = "a, b, c = input(), input(), input()\nprint(b, c, a)\n"
    checks = script_checks(("1|2|3", "2 3 1"), ("7|5|9", "5 9 7"), ("4|8|6", "8 6 4"))
    wrong = varied(right, "print(b, c, a)", "a = b\nb = c\nc = a\nprint(a, b, c)")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.line != 5


def test_a_loop_that_never_reads_again_is_marked_where_it_should(tmp_path):
    right = "total, mark = 0, int(input())\nwhile mark >= 0:\n    total += mark\n"
    right += "    mark = int(input())\nprint(total)\n"
    checks = script_checks(("3|-1", "3"), ("2|5|-1", "7"))
    wrong = varied(right, "    mark = int(input())\n", "")
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert (mistake.id, mistake.line) == ("endless-loop", 3)


def test_the_test_of_a_base_case_is_not_blamed_for_its_answer(tmp_path):
    right = "def up_to(last):\n    return sum(range(last + 1))\n"
    checks = examples("up_to", (0, 0), (1, 1), (3, 6), (4, 10), (5, 15))
    wrong = "def up_to(last):\n    if last == 0:\n        return 977\n"
    wrong += "    return last * up_to(last - 1)\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.line != 2


def test_a_boundary_that_only_dodges_a_crash_is_not_blamed(tmp_path):
    right = "def least(items):\n    return min(items)\n"
    checks = examples("least", ([3], 3), ([4, 4], 4), ([1, 5, 9], 1), ([9, 2], 2), ([2, 7], 2))
    wrong = "def least(items):\n    if len(items) == 1:\n        return items[0]\n"
    wrong += "    return least(items[1:] if items[0] > items[-1] else items[-1])\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert mistake.id != "boundary-comparison"


SORTING = """
@pytest.mark.parametrize("items", [[0], [2, 1], [3, 1, 2]])
def test_order(student, items):
    wanted = sorted(items)
    student.order(items)
    assert items == wanted
"""


def test_a_list_that_is_to_be_sorted_is_not_called_read_only(tmp_path):
    right = "def order(items):\n    items.sort()\n"
    wrong = "def order(items):\n    return [items.pop() for _ in items[:]] + [items.clear()]\n"
    (mistake,) = grade_all(tmp_path, right, SORTING, {"a": wrong})["a"].mistakes
    assert mistake.id != "changes-input"


def test_an_answer_that_equals_an_argument_is_not_taken_for_it(tmp_path):
    right = "def union(one, other):\n    return {*one, *other}\n"
    checks = "def test_union(student):\n    assert sorted(student.union([1], [2])) == [1, 2]\n"
    wrong = "def union(one, other):\n    return set(one)\n"
    (mistake,) = grade_all(tmp_path, right, checks, {"a": wrong})["a"].mistakes
    assert "left its list" not in mistake.message


STUCK = {
    "counter handed to a helper": "def show(at, items):\n    at = at + 1\n    return items[0]\n"
    "def firsts(count):\n    items, at = [7], 0\n    while at < len(items):\n"
    "        show(at, items)\n",
    "limit that is right": "def firsts(count):\n    items = [7, 7, 7]\n"
    "    while len(items) > count:\n        items.append(items.pop())\n",
    "list that should grow": "def firsts(count):\n    items = []\n    while len(items) < count:\n"
    "        last = 977\n    return items\n",
}


def test_a_stuck_loop_names_the_variable_that_should_change(tmp_path):
    right = "def firsts(count):\n    return list(range(count))\n"
    results = grade_all(tmp_path, right, examples("firsts", (2, [0, 1]), (1, [0])), STUCK)
    counter, limit, growing = (results[name].mistakes[0].message for name in STUCK)
    assert "no line that it repeats changes `at`." in counter
    assert "changes `count`" not in limit
    assert "no line that it repeats changes `count` or `items`." in growing
