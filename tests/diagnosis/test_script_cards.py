"""Scripts whose true cause is easily missed, or taken for another."""

import pytest
from diagnosis_kit import (
    examples,
    first_card,
    first_cards,
    grade_all,
    script_checks,
    varied,
)

FARES = """
def main():
    season = input()
    people = int(input())
    if season == "Spring":
        fare = 30
    elif season == "Winter":
        fare = 26
    else:
        fare = 42
    if people >= 12:
        fare = fare * 0.7
    print(fare * people)

if __name__ == "__main__":
    main()
"""
FARE_CASES = [
    ("Spring|3", 90), ("Summer|5", 210), ("Winter|11", 286), ("Spring|12", 252),
    ("Summer|20", 588), ("Winter|13", 236.6),
]  # fmt: skip
LAST_NUMBER = "float(printed.split()[-1]) == pytest.approx(answer)"


@pytest.mark.parametrize(
    "changes, id, line",
    [
        # A made-up season would get another fare than the solution's `else` gives.
        ({"else:": 'elif season == "Summer":', "    if season": "    fare = 0\n    if season",
          ">= 12": "> 12"}, "boundary-comparison", "if people > 12:"),
        # Its last digits differ from the solution's, though the checks accept them.
        ({"fare * 0.7": "fare * 7 / 10 + 1e-9", "fare * people": "fare + people"},
         "wrong-operator", "print(fare + people)"),
        ({"people >= 12": "12 >= people <= 99"}, "condition-reversed", "if 12 >= people <= 99:"),
    ],
)  # fmt: skip
def test_a_true_edit_is_not_refuted_by_what_the_task_leaves_open(tmp_path, changes, id, line):
    wrong = FARES
    for old, new in changes.items():
        wrong = varied(wrong, old, new)
    checks = script_checks(*FARE_CASES, demand=LAST_NUMBER)
    mistake, shown = first_card(tmp_path, FARES, checks, wrong)
    assert (mistake.id, shown) == (id, line), mistake.message


def test_a_formula_is_named_where_the_check_picks_the_number_out_of_the_text(tmp_path):
    right = "side = int(input())\narea = side * side * 6\nprint('Area:', area)\n"
    checks = script_checks(("1", 6), ("2", 24), ("3", 54), demand=LAST_NUMBER)
    wrong = varied(right, "side * side * 6", "side * 977 + 313")
    mistake, line = first_card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("wrong-calculation", "area = side * 977 + 313")


def test_a_script_that_prints_a_line_too_many_is_not_told_to_return(tmp_path):
    extra = "    print(fare * people)\n    if people < 6:\n        print(977)\n"
    wrong = varied(varied(FARES, "    print(fare * people)\n", extra), "0.7", "0.977")
    cases = ("Spring|3", "90"), ("Summer|5", "210"), ("Winter|11", "286"), ("Spring|20", "420.0")
    mistake, _ = first_card(tmp_path, FARES, script_checks(*cases), wrong)
    assert mistake.id == "prints-too-much", mistake.message


def test_a_name_that_is_set_in_a_function_is_told_as_that(tmp_path):
    wrong = varied(FARES, "    print(fare * people)", "print(fare * people)")
    checks = script_checks(*FARE_CASES, demand=LAST_NUMBER)
    mistake, _ = first_card(tmp_path, FARES, checks, wrong)
    assert "`fare` is set inside `main`, and line 13 is outside it." in mistake.message


def test_an_input_that_the_solution_does_not_answer_refutes_no_edit(tmp_path):
    right = (
        "text = input()\nfor size in range(len(text) + 1):\n    if len(set(text[:size])) == 3:\n"
    )
    right += "        print(size)\n        break\n"
    wrong = 'text = input()\nprint(max(text.find("a"), text.find("b"), text.find("c")))\n'
    cases = ("abc", "3"), ("aabca", "4"), ("cbbbac", "5"), ("bacb", "3"), ("ccaab", "5")
    mistake, line = first_card(tmp_path, right, script_checks(*cases), wrong)
    assert mistake.id == "off-by-one" and "max" in line, mistake.message


def test_a_loop_that_counts_too_far_is_told_its_boundary(tmp_path):
    right = "tries = total = 0\nwhile tries < 3:\n    tries += 1\n    total += int(input())\n"
    right += "print(total)\n"
    checks = script_checks(("1|2|3", "6"), ("4|4|4", "12"), ("0|9|1", "10"))
    wrong = varied(right, "< 3", "<= 3")
    mistake, line = first_card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("boundary-comparison", "while tries <= 3:"), mistake.message


def test_a_word_of_another_sentence_is_not_told_as_wrong_capitals(tmp_path):
    right = "print('Slope:', int(input()) * 2)\n"
    checks = script_checks(("1", "Slope:"), ("2", "Slope:"), demand="answer in printed")
    programs = {"other": varied(right, "Slope:", "The slope is"), "small": right.lower()}
    cards = first_cards(grade_all(tmp_path, right, checks, programs))
    assert cards["other"][0].id != "wrong-capitals"
    assert cards["small"][0].id == "wrong-capitals"


def test_a_call_that_has_no_result_is_not_told_as_throwing_one_away(tmp_path):
    right = "def show(size):\n    print(size * 2)\n\n"
    right += "def main():\n    size = int(input())\n    show(size)\n\nmain()\n"
    wrong = varied(right, "    show(size)\n", "    show(size)\n    main()\n")
    checks = script_checks(("1", "2"), ("2", "4"), ("3", "6"), ("4", "8"), ("5", "10"))
    mistake, line = first_card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("harmful-line", "main()"), mistake.message


def test_a_needless_int_of_a_text_is_not_told_as_losing_decimals(tmp_path):
    right = "digits = input()\nprint(digits * 2)\n"
    checks = script_checks(("12", "1212"), ("7", "77"), ("305", "305305"))
    programs = {
        "at once": varied(right, "input()", "int(input())"),
        "later": varied(right, "digits * 2", "int(digits) * 2"),
    }
    for mistake, line in first_cards(grade_all(tmp_path, right, checks, programs)).values():
        assert mistake.title == "A calculation has a step too many"
        assert "int(" in line


RECEIPT = """
price = int(input())
print("Receipt for the visit of today")
for count in range(1, 4):
    print(count, "tickets cost", count * price)
print("Thank you")
"""
BY_LINES = """
@pytest.mark.parametrize("price", [2, 30, 7])
def test_lines(program, price):
    printed = program.run(typed=[str(price)]).printed
    rows = [f"{count} tickets cost {count * price}" for count in (1, 2, 3)]
    assert printed.splitlines() == ["Receipt for the visit of today", *rows, "Thank you"]
"""


def test_output_that_is_checked_line_by_line_is_told_as_text_at_its_wrong_line(tmp_path):
    wrong = varied(RECEIPT, "count * price", "price if count < 2 else 977 % price + count")
    mistake, _ = first_card(tmp_path, RECEIPT, BY_LINES, wrong)
    assert "line 3: there it has '2 tickets cost 3', but '2 tickets cost 4' was" in mistake.message
    assert "`count` was `2`" in mistake.message and "worked out" not in mistake.message
    assert "2 tickets cost 4\n" in mistake.evidence.expected_text


def test_an_error_text_is_not_blamed_for_the_test_that_leads_to_it(tmp_path):
    right = "def mark(score):\n    return 'pass' if score >= 50 else 'fail'\n"
    checks = examples("mark", (0, "fail"), (100, "pass"), (49, "fail"), (70, "pass"))
    wrong = "def mark(score):\n    if score in {0: 977, 100: 313}:\n        return 'not valid'\n"
    wrong += "    return ['f', 'p'][score >= 50] + ['ail', 'ass'][score > 49] * (score < 99)\n"
    assert first_card(tmp_path, right, checks, wrong)[0].id != "wrong-text"


def test_the_words_of_one_line_are_not_quoted_as_lines(tmp_path):
    checks = """
def test_row(program):
    printed = program.run(typed=["2"]).printed
    assert printed.splitlines()[-1].split() == ["1", "2"]
"""
    right = "print(*range(1, int(input()) + 1))\n"
    mistake, _ = first_card(tmp_path, right, checks, "print(*range(int(input())))\n")
    assert "printed '0 1\\n'" in mistake.message


def test_a_script_that_only_asks_prints_no_answer_though_the_check_picks_out_a_number(tmp_path):
    right = "print('Twice:', 2 * int(input('Number? ')))\n"
    checks = script_checks(("2", 4), ("7", 14), demand="int(printed.split()[-1]) == answer")
    mistake, line = first_card(tmp_path, right, checks, "twice = 977 * int(input('Number? '))\n")
    assert (mistake.id, line) == ("prints-nothing", "twice = 977 * int(input('Number? '))")
