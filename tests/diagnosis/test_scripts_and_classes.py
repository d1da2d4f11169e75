"""Diagnosis of whole programs and of classes."""

from functools import cache

import pytest
from diagnosis_kit import grade_all, line_shown, varied

from grader.feedback.finding import catalogue

ID_OF_TITLE = {entry.title: id for id, entry in catalogue().items()}

SCRIPT = """
count = int(input("How many? "))
total = 0
for _ in range(count):
    price = int(input("Price: "))
    total += price
print("Total:", total)
"""
SCRIPT_CHECKS = """
@pytest.mark.parametrize("typed, total", [("2 3 4", 7), ("3 10 20 5", 35), ("1 6", 6), ("0", 0)])
def test_totals(program, typed, total):
    printed = program.run(typed=typed.split()).printed
    assert printed.count("Total") == 1 and printed.endswith(f"Total: {total}\\n")
"""
# Each is a piece of the right program, what stands in its place, and text of the line to look at.
SCRIPTS = {
    "input-is-text": ('int(input("Price: "))', 'input("Price: ")', "Price"),
    "wrong-indentation": ("    total += price", "total += price", "total +="),
    "overwrites-total": ("+=", "=", "total = price"),
    "off-by-one": ("range(count)", "range(count + 1)", "count + 1"),
    "result-discarded": (
        '    price = int(input("Price: "))',
        '    price = 0\n    int(input("Price: "))',
        "Price",
    ),
    "text-and-number": ('"Total:", total', '"Total: " + total', None),
    "undefined-name": ("+= price", "+= prize", "prize"),
    "endless-loop": ("total = 0\n", "total = 0\nwhile count > 0:\n    total = 0\n", "while"),
    "function-never-called": (SCRIPT, "def main():" + SCRIPT.replace("\n", "\n    "), "def main"),
    "not-implemented": (SCRIPT, '"""Write your program here."""\n', None),
}

# Here the check wants the answer alone, as the judges of programming contests do.
BARE_SCRIPT = """
first, second = map(int, input().split())
if first > second:
    print("Yes")
else:
    print((first + second) // 2)
"""
BARE_CHECKS = """
@pytest.mark.parametrize(
    "typed, answer", [("1 3", "2"), ("5 2", "Yes"), ("4 4", "4"), ("1 2", "1"), ("0 9", "4")]
)
def test_answers(program, typed, answer):
    assert program.run(typed=[typed]).printed.strip() == answer
"""
BY_POSITION = "both = map(int, input().split())\nfirst, second = both[0], both[1]"
BARE_SCRIPTS = {
    "number-format": ("(first + second) // 2", "float((first + second) // 2) + 0.0", "print(float"),
    "round-left-out": ("(first + second) // 2)", "(first + second) // 2, 2)", ", 2)"),
    "prompt-in-output": ("input()", "input('Two numbers: ')", "input("),
    "asks-too-often": ("map(int, input().split())", "input(), input()", None),
    "wrong-text": ('"Yes"', '"Sure"', "Sure"),
    "method-not-called": ("input()", "input", "input.split"),
    "misplaced-bracket": ("(first + second) // 2", "min((first + second) // 2), 977", "min("),
    "several-numbers": ("input().split()", "input()", "input()"),
    "input-is-text": ("map(int, input().split())", "input().split()", "split"),
    "not-a-list": ("first, second = map(int, input().split())", BY_POSITION, "map("),
    "no-branch-prints": (
        "else:\n    print((first + second) // 2)",
        "elif first + 977 == second:\n    print(313)",
        None,
    ),
    "prints-nothing": ('print("Yes")', "'Yes'.join([])", None),
}

# This check takes the output apart into words, so no check compares the text itself.
LIST_SCRIPT = """
limit = int(input())
sizes = sorted(map(int, input().split()))
fitting = [size for size in sizes if 0 <= limit - size < 4]
for size in sizes:
    if size == limit ** 2:
        print("square")
        break
else:
    print("plain")
print(len(fitting))
print(len(set(sizes)))
print(sizes[0])
"""
LIST_CHECKS = """
@pytest.mark.parametrize("typed, answer", [
    (["3", "9 2 1"], "square 2 3 1"), (["2", "4 4"], "square 0 1 4"), (["5", "5"], "plain 1 1 5"),
    (["4", "7 3 3 8"], "plain 2 3 3"), (["1", "2 1"], "square 1 2 1"),
    (["6", "8 1"], "plain 0 2 1"),
])
def test_answers(program, typed, answer):
    assert program.run(typed=typed).printed.split() == answer.split()
"""
LIST_SCRIPTS = {
    "count-for-items": ("print(len(fitting))", "print(fitting)", "print(fitting)"),
    "missing-output": ('else:\n    print("plain")\n', "", None),
    "missing-text": ('else:\n    print("plain")\nprint(len(', "print(977 * len(", None),
    "parts-out-of-order": (
        "print(len(fitting))\nprint(len(set(sizes)))\nprint(sizes[0])",
        "print(sizes[0])\nprint(len(fitting))\nprint(len(set(sizes)))",
        None,
    ),
    "caret-for-power": ("**", "^", "^"),
    "prints-too-much, only signs": ("print(sizes[0])", "print(':(')\nprint(sizes[0])", ":("),
    "wrong-text": ('"plain"', '"plane"', "plane"),
    "prints-too-much": ("print(sizes[0])", "print(sizes[0])\nprint(limit)", "print(limit)"),
}

# This one reads until it is told to stop.
MARKS = """
count = 0
mark = input()
while mark != "end":
    count += 1
    mark = input()
if count == 0:
    print("No marks")
else:
    print("Marks:", count)
"""
MARK_CHECKS = """
@pytest.mark.parametrize("typed, answer", [
    ("end", "No marks"), ("4 end", "Marks: 1"), ("7 7 end", "Marks: 2"), ("1 2 3 end", "Marks: 3"),
    ("9 end", "Marks: 1"), ("5 1 5 1 end", "Marks: 4"),
])
def test_answers(program, typed, answer):
    assert program.run(typed=typed.split()).printed == answer + "\\n"
"""
MARK_SCRIPTS = {
    "missing-else": ("else:\n    print", "print", "Marks:"),
    "if-for-while": ("while", "if", "if mark"),
}

CLASS = """
class Basket:
    def __init__(self, budget):
        self.budget = budget
        self.prices = []

    def buy(self, price):
        if price > self.budget:
            raise ValueError("too dear")
        self.budget = self.budget - price
        self.prices.append(price)

    def spent(self):
        return sum(self.prices)
"""
CLASS_CHECKS = """
def test_basket__buying(student):
    basket = student.Basket(10)
    basket.buy(4)
    basket.buy(6)
    assert basket.spent() == 10
    assert basket.budget == 0

def test_basket__apart(student):
    student.Basket(5).buy(1)
    assert student.Basket(5).spent() == 0

def test_basket__refusing(student):
    with pytest.raises(ValueError):
        student.Basket(3).buy(4)
"""
CLASSES = {
    "missing-self": ("self.budget = self.budget -", "budget = self.budget -", "budget = self"),
    "missing-self, read": ("sum(self.prices)", "sum(prices)", "sum(prices)"),
    "missing-self, at the start": ("self.prices = []", "prices = []", "prices = []"),
    "missing-member": ("def spent", "def paid", None),
    "misplaced-bracket": ("sum(self.prices)", "10 if len(self.prices == 2) else 0", "len("),
    "method-without-self": ("def spent(self)", "def spent()", "def spent"),
    "init-misspelled": ("__init__", "_init_", "_init_"),
    "shared-between-objects": (
        "    def __init__(self, budget):\n        self.budget = budget\n        self.prices = []",
        "    prices = []\n    def __init__(self, budget):\n        self.budget = budget",
        "prices = []",
    ),
    "print-instead-of-return": ("return sum(self.prices)", "print(sum(self.prices))", "print"),
    "raises-needlessly": ("price > self", "price >= self", ">="),
    "wrong-exception": ("ValueError", "KeyError", "KeyError"),
    "never-raises": ('raise ValueError("too dear")', 'print("too dear")', "print"),
    "wrong-exception, only made": ("raise ValueError", "ValueError", "ValueError"),
    "never-raises, though another method does": (
        'raise ValueError("too dear")\n        self.budget = self.budget - price\n'
        "        self.prices.append(price)\n",
        'print("too dear")\n        self.budget = self.budget - price\n'
        "        self.prices.append(price)\n\n    def refund(self):\n        raise KeyError\n",
        "print",
    ),
    "wrong-parameters": ("buy(self, price)", "buy(self, price, count)", "def buy"),
    "wrong-operator": ("self.budget - price", "self.budget + price", "+ price"),
}

# For each kind of program: the right one, its checks and its wrong versions.
KINDS = {
    "prompts": (SCRIPT, SCRIPT_CHECKS, SCRIPTS),
    "bare answer": (BARE_SCRIPT, BARE_CHECKS, BARE_SCRIPTS),
    "word by word": (LIST_SCRIPT, LIST_CHECKS, LIST_SCRIPTS),
    "end mark": (MARKS, MARK_CHECKS, MARK_SCRIPTS),
    "class": (CLASS, CLASS_CHECKS, CLASSES),
}
WRONG = [(kind, name) for kind, (_, _, samples) in KINDS.items() for name in samples]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    @cache
    def results_of(kind):
        right, checks, samples = KINDS[kind]
        programs = {name: varied(right, old, new) for name, (old, new, _) in samples.items()}
        folder = tmp_path_factory.mktemp("spec")
        results = grade_all(folder, right, checks, programs | {"right": right})
        assert not results["right"].lost_points
        return results

    return results_of


@pytest.mark.parametrize("kind, name", WRONG)
def test_it_is_named_and_located(graded, kind, name):
    result = graded(kind)[name]
    (mistake,) = result.mistakes
    assert name.partition(",")[0] in (mistake.id, ID_OF_TITLE[mistake.title]), mistake.message
    line = KINDS[kind][2][name][2]
    if line:
        assert line in (line_shown(result, mistake) or ""), mistake.message


def test_every_method_that_a_class_lacks_is_named(tmp_path):
    checks = CLASS_CHECKS.replace("    student.Basket(5).buy(1)\n", "")
    wrong = CLASS.replace("def buy", "def take").replace("def spent", "def paid")
    mistake = grade_all(tmp_path, CLASS, checks, {"a": wrong})["a"].mistakes[0]
    assert "The class has no `buy` or `spent`." in mistake.message
