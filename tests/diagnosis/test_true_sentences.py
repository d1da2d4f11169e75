"""Each sentence of a card is about what really ran, and claims no more than was shown."""

from diagnosis_kit import examples, grade_all, line_shown, script_checks


def card(folder, right, checks, wrong):
    result = grade_all(folder, right, checks, {"wrong": wrong})["wrong"]
    return result.mistakes[0], line_shown(result, result.mistakes[0])


def test_a_dictionary_is_shown_in_the_order_that_the_call_had(tmp_path):
    right = "def top(votes):\n    return max(votes, key=votes.get)\n"
    wrong = "def top(votes):\n    return list(votes)[0]\n"
    mistake, _ = card(tmp_path, right, examples("top", ({"z": 1, "a": 5}, "a")), wrong)
    assert "top({'z': 1, 'a': 5})" in mistake.message


def test_a_check_of_the_ending_shows_the_ending_that_it_wants(tmp_path):
    right = "print('Twice:', 2 * int(input()))\n"
    checks = script_checks(("4", "Twice: 8\n"), demand="printed.endswith(answer)")
    mistake, _ = card(tmp_path, right, checks, "input()\nprint('Hello')\n")
    assert r"must end with 'Twice: 8\n'" in mistake.message


def test_a_part_that_is_sought_is_found_with_other_spaces(tmp_path):
    right = "print('Hi')\nprint('Twice:', 2 * int(input()))\n"
    checks = script_checks(("4", "Twice: 8"), ("5", "Twice: 10"), demand="answer in printed")
    wrong = "print('Hi')\nprint('Twice:' + str(2 * int(input())))\n"
    assert card(tmp_path, right, checks, wrong)[0].id == "wrong-spacing"


def test_a_print_that_adds_no_spaces_is_not_blamed_for_them(tmp_path):
    right = "word = input()\nprint(' '.join(word))\n"
    checks = script_checks(("ab", "a b\n"), ("xyz", "x y z\n"), demand="printed == answer")
    wrong = "line = ''\nfor letter in input():\n    line += letter\nprint(line)\n"
    _, line = card(tmp_path, right, checks, wrong)
    assert line != "print(line)"


def test_a_print_whose_value_does_harm_is_not_called_output_too_many(tmp_path):
    right = "def last(items):\n    return items[-1]\n"
    checks = examples("last", *(([1, 2, end], end) for end in range(3, 9)))
    wrong = "def last(items):\n    items = items[:]\n    print(items.pop())\n    return items[-1]\n"
    mistake, line = card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("harmful-line", "print(items.pop())")


def test_a_step_in_the_last_branch_of_a_chain_may_belong_to_all(tmp_path):
    right = "def signs(items):\n    return [(item > 0) - (item < 0) for item in items]\n"
    lists = [[3], [-2], [0], [4, 0, -1], [5, 6], [-7, 0]]
    checks = examples("signs", *((x, [(n > 0) - (n < 0) for n in x]) for x in lists))
    wrong = """
def signs(items):
    found = []
    for item in items:
        if item > 0:
            sign = 1
        elif item < 0:
            sign = -1
        else:
            sign = 0
            found.append(sign)
    return found
"""
    mistake, line = card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("wrong-indentation", "found.append(sign)")


def test_the_last_line_of_a_recursion_is_not_called_a_formula(tmp_path):
    right = "def steps(size):\n    return 0 if size < 2 else size * size\n"
    checks = examples("steps", (0, 0), (1, 0), (2, 4), (3, 9), (4, 16), (5, 25), (6, 36))
    wrong = (
        "def steps(size):\n    if size < 2:\n        return 0\n    return steps(size - 1) + 77\n"
    )
    assert card(tmp_path, right, checks, wrong)[0].id != "wrong-calculation"


def test_lines_that_a_run_skips_do_not_make_a_script_long(tmp_path):
    right = "print(max(map(int, input().split())))\n"
    pairs = [(1, 2), (9, 3), (4, 7), (8, 5), (0, 6), (12, 11)]
    checks = script_checks(
        *((f"{a} {b}", f"{max(a, b)}\n") for a, b in pairs), demand="printed == answer"
    )
    wrong = "if False:\n" + "    pass\n" * 14 + "print(min(map(int, input().split())))\n"
    mistake, _ = card(tmp_path, right, checks, wrong)
    assert (mistake.id, mistake.line) == ("wrong-function", 16)


def test_a_turned_unequal_sign_is_not_taken_for_a_not(tmp_path):
    right = "def is_odd(number):\n    return number % 2 != 0\n"
    wrong = "def is_odd(number):\n    if number % 2 =! 0:\n        return True\n"
    mistake, _ = card(tmp_path, right, examples("is_odd", (1, True)), wrong)
    assert "!=" in mistake.message and "`not`" not in mistake.message


def test_padding_too_many_is_not_called_a_swap(tmp_path):
    right = "def row(size, at):\n    return ' ' * (size - at) + '*' * at + '|'\n"
    sizes = [(1, 1), (2, 1), (3, 1), (3, 2), (5, 2), (6, 6)]
    checks = examples("row", *((n, at, " " * (n - at) + "*" * at + "|") for n, at in sizes))
    wrong = right.replace("+ '|'", "+ ' ' * (size - at) + '|'")
    assert card(tmp_path, right, checks, wrong)[0].id == "needless-step"


def test_a_sum_that_only_switches_its_branch_off_is_not_blamed(tmp_path):
    right = "size = int(input())\nprint(size - size % 5)\n"
    sizes = (0, 3, 5, 12, 45, 47, 60)
    checks = script_checks(*((str(n), f"{n - n % 5}\n") for n in sizes), demand="printed == answer")
    wrong = (
        "size = int(input())\nif size % 5 == 0:\n    print(0)\nelse:\n    print(size - size % 5)\n"
    )
    mistake, line = card(tmp_path, right, checks, wrong)
    assert line is None and "is enough" not in mistake.message


def test_expected_words_that_one_output_holds_by_chance_are_no_line_too_many(tmp_path):
    right = "sizes = input().split()[1:]\nprint(len(sizes))\nprint(*sizes)\n"
    cases = [("1 2", "1 2"), ("4 5 6", "2 5 6"), ("7 8 9 3", "3 8 9 3")]
    checks = script_checks(*cases, demand="printed.split() == answer.split()")
    wrong = "sizes = input().split()\nprint(len(sizes))\nprint(' '.join(sizes))\n"
    mistake, _ = card(tmp_path, right, checks, wrong)
    assert mistake.id != "prints-too-much" and "program.run" not in mistake.message


def test_digits_that_a_float_has_lost_are_not_called_a_format(tmp_path):
    right = "print(input())\n"
    digits = "3.14159265358979323846264338"
    checks = script_checks((digits, digits + "\n"), demand="printed == answer")
    assert card(tmp_path, right, checks, "print(float(input()))\n")[0].id != "number-format"


def test_a_missing_return_is_named_though_the_check_stumbles_over_it(tmp_path):
    right = "def doubled(items):\n    return [2 * item for item in items]\n"
    checks = "def test_doubled(student):\n    assert sorted(student.doubled([2, 1])) == [2, 4]\n"
    wrong = "def doubled(items):\n    twice = [2 * item for item in items]\n"
    assert card(tmp_path, right, checks, wrong)[0].id == "missing-return"


def test_a_check_with_isclose_shows_both_numbers(tmp_path):
    right = "def half(size):\n    return size / 2\n"
    checks = "import math\ndef test_half(student):\n    assert math.isclose(student.half(3), 1.5)\n"
    mistake, _ = card(tmp_path, right, checks, "def half(size):\n    return size // 2\n")
    assert "half(3) returned 1, but about 1.5 was expected." in mistake.message


def test_a_file_under_another_name_is_shown(tmp_path):
    right = "def save(number):\n    open(f'a{number}.txt', 'w').write('x')\n"
    checks = """
def test_save(student):
    number = 1
    files = student.save.run(number).files
    assert f"a{number}.txt" in files
"""
    mistake, _ = card(tmp_path, right, checks, right.replace("f'a", "f'b"))
    assert "['b1.txt'], but it must contain 'a1.txt'" in mistake.message


def test_two_lines_with_the_same_mistake_give_its_name_and_no_line(tmp_path):
    right = "def top(one, two, three):\n    return max(one, two, three)\n"
    cases = [(2, 2, 1), (1, 2, 3), (3, 1, 2), (1, 3, 2), (5, 5, 5), (4, 1, 4), (1, 6, 6)]
    wrong = """
def top(one, two, three):
    if one > two and one > three:
        return one
    elif two > one and two > three:
        return two
    return three
"""
    mistake, line = card(tmp_path, right, examples("top", *((*x, max(x)) for x in cases)), wrong)
    assert (mistake.id, line) == ("boundary-comparison", None)
    assert "line 3 or 5" in mistake.message


def test_an_entry_that_is_overwritten_is_named(tmp_path):
    right = "def tally(word):\n    return {letter: word.count(letter) for letter in word}\n"
    words = ["aa", "abc", "abab", "b", "ccac"]
    checks = examples("tally", *((x, {letter: x.count(letter) for letter in x}) for x in words))
    wrong = """
def tally(word):
    counts = {}
    for letter in word:
        counts[letter] = 1
    return counts
"""
    mistake, line = card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("overwrites-total", "counts[letter] = 1")


def test_a_total_that_is_reset_below_a_loops_first_line_is_named(tmp_path):
    right = "def squares(items):\n    return sum(item * item for item in items)\n"
    lists = [[1, 2], [3], [2, 2, 2], [4, 1], [5, 0, 1]]
    checks = examples("squares", *((x, sum(n * n for n in x)) for x in lists))
    wrong = """
def squares(items):
    for item in items:
        square = item * item
        total = 0
        total += square
    return total
"""
    mistake, line = card(tmp_path, right, checks, wrong)
    assert (mistake.id, line) == ("reset-inside-loop", "total = 0")


def test_a_search_that_finds_nothing_is_not_taken_for_a_missing_return(tmp_path):
    right = "def show(size):\n    print('Size', size)\n"
    checks = """
import re
def test_show(student):
    assert re.search("Size (.)", student.show.run(4).printed)[1] == "4"
"""
    mistake, _ = card(tmp_path, right, checks, "def show(size):\n    print(len(str(size)) * 977)\n")
    assert mistake.id != "missing-return" and "printed '977" in mistake.message


SHELF = """
class Shelf:
    def __init__(self, size):
        self.size, self.books = size, []

    def add(self, book):
        self.books.append(book)

    def __str__(self):
        text = f"Shelf of {self.size}"
        for book in self.books:
            text += f", {book}"
        return text
"""
SHELF_CHECKS = """
def test_shelf(student):
    shelf = student.Shelf(2)
    assert str(shelf) == "Shelf of 2"
    shelf.add("Atlas")
    assert str(shelf) == "Shelf of 2, Atlas"
"""


def test_a_loop_that_a_check_has_not_reached_yet_is_not_blamed(tmp_path):
    wrong = SHELF.replace('f"Shelf of {self.size}"', "str(len(self.books) * 977)")
    assert card(tmp_path, SHELF, SHELF_CHECKS, wrong)[1] is None


def test_a_str_method_without_a_return_is_named(tmp_path):
    wrong = SHELF.replace("        return text\n", "")
    assert card(tmp_path, SHELF, SHELF_CHECKS, wrong)[0].id == "missing-return"


def test_a_missing_class_is_not_called_a_function(tmp_path):
    mistake, _ = card(tmp_path, SHELF, SHELF_CHECKS, "def add(self, book):\n    return book\n")
    assert mistake.id == "missing-function" and "function" not in mistake.message


def test_a_list_for_its_length_is_not_blamed_on_a_boundary(tmp_path):
    right = "def kinds(items):\n    return len(set(items))\n"
    lists = [[], [1], [1, 2], [3, 3, 4], [5, 6, 5, 7], [8, 8, 8]]
    checks = examples("kinds", *((each, len(set(each))) for each in lists))
    wrong = """
def kinds(items):
    if len(items) < 2:
        return len(items)
    found = sorted(set(items))
    return found
"""
    assert card(tmp_path, right, checks, wrong)[1] == "return found"


def test_the_key_of_a_file_does_not_hide_which_side_is_the_students(tmp_path):
    right = "def save(size):\n    open(f'{size}.txt', 'w').write('x' * size)\n"
    checks = """
@pytest.mark.parametrize("size", [2])
def test_save(student, size):
    files = student.save.run(size).files
    assert files[f"{size}.txt"].split() == ["x" * size]
"""
    mistake, _ = card(tmp_path, right, checks, right.replace("* size", "* 3"))
    assert "but ['xx'] was expected" in mistake.message


def test_a_long_row_of_numbers_is_sought_to_an_end(tmp_path):
    right = "print('-1 ' * int(input()) + 'done')\n"
    checks = script_checks(("60", "-1 " * 60 + "done"), demand="answer in printed")
    mistake, _ = card(tmp_path, right, checks, right.replace("done", "end"))
    assert "must contain" in mistake.message


def test_a_list_that_is_its_own_index_is_still_the_students_side(tmp_path):
    right = "def twice(size):\n    return 2 * size\n"
    checks = """
def test_twice(student):
    rows = [[]]
    wanted = [[4]]
    rows[len(rows) - 1].append(student.twice(2))
    assert wanted == rows
"""
    mistake, _ = card(tmp_path, right, checks, "def twice(size):\n    return 977\n")
    assert "[[977]], but [[4]] was expected" in mistake.message


def test_a_loop_that_prints_each_item_is_not_said_to_print_the_answer(tmp_path):
    right = "def size(items):\n    return len(items)\n"
    checks = examples("size", ([1], 1), ([2, 2], 2), ([7, 8, 9], 3), ([5, 5, 5, 5], 4))
    wrong = "def size(items):\n    for item in items:\n        print(item)\n"
    assert card(tmp_path, right, checks, wrong)[0].id == "missing-return"


def test_a_right_test_is_not_called_needless_for_a_case_that_has_no_branch(tmp_path):
    right = "def base_six(number):\n    return number // 6 * 10 + number % 6\n"
    checks = examples("base_six", (1, 1), (4, 4), (6, 10), (13, 21), (20, 32), (35, 55))
    wrong = "def base_six(number):\n    if number // 6:\n"
    wrong += "        return number // 6 * 10 + number % 6\n"
    assert not card(tmp_path, right, checks, wrong)[0].id.startswith("needless-")


def test_nested_loops_that_decide_at_the_first_square_are_told_the_hasty_return(tmp_path):
    right = "def is_blank(grid):\n    return not any(map(any, grid))\n"
    checks = examples(
        "is_blank",
        ([[0]], True), ([[1]], False), ([[0, 0], [0, 0]], True), ([[0, 2], [0, 0]], False),
        ([[0, 0], [3, 0]], False),
    )  # fmt: skip
    wrong = """
def is_blank(grid):
    for row in grid:
        for square in row:
            if square == 0:
                return True
            else:
                return False
"""
    mistake = card(tmp_path, right, checks, wrong)[0]
    assert (mistake.id, mistake.line) == ("return-inside-loop", 6)


def test_a_special_case_that_should_give_back_its_argument_is_told(tmp_path):
    right = "def drop(count, items):\n    return items[count:]\n"
    checks = examples("drop", (0, [1, 2], [1, 2]), (0, [7], [7]), (1, [4, 5], [5]), (2, [3, 6], []))
    wrong = "def drop(count, items):\n    if count == 0:\n        return []\n"
    wrong += "    return drop(count - 1, items[1:])\n"
    mistake = card(tmp_path, right, checks, wrong)[0]
    assert (mistake.id, mistake.line) == ("wrong-fixed-answer", 3)


def test_a_return_under_an_elif_is_no_rival_to_the_boundary_of_its_test(tmp_path):
    right = "def place(new, items):\n    return sum(item < new for item in items)\n"
    checks = examples(
        "place", (1, [2], 0), (5, [2, 5], 1), (9, [2, 5], 2), (3, [1, 3], 1), (4, [1, 3, 8], 2)
    )
    wrong = """
def place(new, items):
    for at in range(len(items)):
        if new <= items[at]:
            return at
        elif new >= max(items):
            return len(items)
        else:
            continue
"""
    mistake = card(tmp_path, right, checks, wrong)[0]
    assert (mistake.id, mistake.line) == ("boundary-comparison", 6)


def test_a_variable_with_the_functions_name_is_no_recursion(tmp_path):
    right = "def initial(name):\n    return name.strip()[:1]\n"
    checks = examples("initial", ("al", "a"), (" bo", "b"), ("  ", ""), ("cy ", "c"))
    wrong = (
        "def initial(name):\n    name = name.strip()\n    initial = name[0]\n    return initial\n"
    )
    assert "calling itself" not in card(tmp_path, right, checks, wrong)[0].title


def test_a_right_formula_is_not_marked_for_a_value_that_the_branch_above_it_loses(tmp_path):
    right = "def pay(hours):\n    return hours * 10 + max(hours - 40, 0) * 10\n"
    checks = examples("pay", (10, 100), (45, 500), (40, 400), (50, 600), (0, 0), (60, 800))
    wrong = "def pay(hours):\n    if hours > 40:\n        extra = (hours - 40) * 2\n"
    wrong += "    return hours * 10\n"
    assert card(tmp_path, right, checks, wrong)[0].id != "wrong-calculation"


def test_a_method_with_the_functions_name_is_no_recursion(tmp_path):
    right = "def remove(items, unwanted):\n    return [x for x in items if x != unwanted]\n"
    checks = examples("remove", ([1, 2], 1, [2]), ([3, 3], 3, []), ([4, 5], 9, [4, 5]))
    wrong = """
def remove(items, unwanted):
    while items[0] == unwanted:
        items.remove(unwanted)
    return items
"""
    assert card(tmp_path, right, checks, wrong)[0].title == "It counts on an item that is not there"
