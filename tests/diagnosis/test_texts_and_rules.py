"""Mistakes in tasks that read a text, keep to a list of rules, or ask until they have an answer."""

from functools import partial

import pytest
from diagnosis_kit import (
    examples,
    first_card,
    first_cards,
    grade_all,
    make_spec,
    script_checks,
    varied,
    with_function,
)
from kit import grade_sources

from grader.feedback.finding import catalogue

RIGHT = r"""
def toll(vehicle):
    vehicle = vehicle.strip().lower()
    if vehicle.startswith("bus"):
        return 9
    return {"car": 4, "van": 6}.get(vehicle, 0)

def first_fixed(text):
    return text.replace("teh", "the", 1)

def percent(part, whole):
    return round(part / whole * 100)

def is_code(text):
    return 3 <= len(text) <= 5 and text[0].isalpha() and text.isalnum()

def every_other(items):
    return items[::2]

def label(text, room):
    if len(text) <= room:
        return text
    return text[:room] + "..."

def share(total, people):
    return total // people

def cents(price):
    return round(price * 100)

def longest(words):
    best = ""
    for word in words:
        if len(word) > len(best):
            best = word
    return best

def largest(items):
    return max(items)

def warmest(degrees):
    return max(degrees)

def larger(first, second):
    return max(first, second)

def quarter(whole):
    return whole / 4

def truthy(items):
    return [item for item in items if item]

def is_known(word):
    return word.lower() in ("car", "van", "bus")

def is_span(low, high):
    return low < high and low > 0 and high > 0 and high < 50

def greeting(hour):
    return f"Hour {hour}"

def extra(first, second):
    for item in first + second:
        if (item in first) != (item in second):
            return item
    return 0

def without(shop, name):
    shop["stock"] = [item for item in shop["stock"] if item != name]
    return shop
"""
CHECKS = (
    examples(
        "toll",
        ("car", 4), ("van", 6), ("bus 7", 9), ("minibus", 0), ("Car", 4), ("BUS", 9), (" van ", 6),
    )
    + examples("warmest", ([3, 9, 4], 9), ([-4, -1], -1), ([5, 2], 5), ([1, 2, 8], 8), ([-7], -7))
    + examples("larger", (1, 2, 2), (9, 3, 9), (5, 5, 5), (0, 7, 7), (8, 4, 8))
    + examples("quarter", (4, 1), (2, 0.5), (9, 2.25), (8, 2), (7, 1.75))
    + examples("truthy", ([0, 1], [1]), ([2, 0, 3], [2, 3]), (["a", ""], ["a"]), ([0], []))
    + examples("is_known", ("car", True), ("Van", True), ("BUS", True), ("cab", False))
    + examples(
        "is_span",
        (1, 2, True), (-3, 4, False), (0, 9, False), (5, 60, False), (7, 3, False), (8, 20, True),
    )
    + examples("greeting", (7, "Hour 7"), (12, "Hour 12"), (23, "Hour 23"))
    + examples("first_fixed", ("teh", "the"), ("teh teh", "the teh"), ("a teh", "a the"))
    + examples("percent", (1, 2, 50), (1, 3, 33), (2, 3, 67), (1, 7, 14), (0, 5, 0), (5, 6, 83))
    + examples(
        "is_code",
        ("ab1", True), ("Q1234", True), ("zzzz", True), ("a", False), ("abcdef", False),
        ("1ab", False), ("a-b", False), ("ab c", False),
    )
    + examples(
        "without",
        ({"stock": ["a", "b"]}, "a", {"stock": ["b"]}), ({"stock": ["a", "a"]}, "a", {"stock": []}),
    )
    + examples("every_other", ([1, 2, 3], [1, 3]), ([7, 7, 8, 8], [7, 8]), ([5], [5]))
    + examples(
        "label",
        ("abcd", 2, "ab..."), ("hello", 4, "hell..."), ("xyz", 1, "x..."), ("a b", 2, "a ..."),
        ("yo", 9, "yo"),
    )
    + examples("largest", ([1, 3], 3), ([9, 2, 5], 9), ([4], 4), ([2, 8, 1, 6], 8), ([7, 5], 7))
    + examples("cents", (1.5, 150), (4.35, 435), (0.29, 29), (2.0, 200), (0.07, 7), (1.15, 115))
    + examples(
        "longest",
        (["a", "bcd", "ef"], "bcd"), (["abc", "d"], "abc"), (["a", "bc"], "bc"), (["x"], "x"),
        (["ab", "cd", "e"], "ab"), (["a", "bcd", "ef", "g"], "bcd"), (["abc", "d", "ef"], "abc"),
    )
    + examples(
        "extra",
        ([], [], 0), ([2], [2], 0), ([1, 2], [1, 2, 5], 5), ([4, 6, 8], [4, 6, 8, 10], 10),
        ([5, 4, 7, 6, 3], [5, 4], 7), ([1, 2, 3], [1, 3], 2), ([9, 4, 7], [4, 7], 9),
        ([8, 2, 6, 1], [2, 1, 8], 6), ([3], [], 3),
    )
    + """
def test_share(student):
    with pytest.raises(ZeroDivisionError):
        student.share(4, 0)
"""
)  # fmt: skip
with_body = partial(with_function, RIGHT)
changed = partial(varied, RIGHT)

# Each has a program, and text of the line to look at. Its name starts with the id of its wording.
TEXTS = {
    "capitals-matter": (changed("word.lower() in", "word in"), "word in"),
    "equals-true": (changed("in items if item]", "in items if item == True]"), "== True"),
    "fraction-dropped": (changed("whole / 4", "int(whole / 4)"), "int(whole"),
    "inexact-decimals, in a division": (
        changed("round(price * 100)", "int(price // 0.01)"),
        "//",
    ),
    "or-without-comparison, amid other tests": (
        changed("low > 0 and high > 0", "low and high > 0"),
        "low and",
    ),
    "unbeaten-start, with a type hint": (
        with_body(
            "warmest(degrees)",
            "best: int = 0",
            "for each in degrees:",
            "    if each > best:",
            "        best = each",
            "return best",
        ),
        "best: int = 0",
    ),
    "wrong-indentation, of a return that is not reached": (
        with_body(
            "warmest(degrees)",
            "best = degrees[0]",
            "for each in degrees:",
            "    if each > best:",
            "        best = each",
            "        return best",
        ),
        "return best",
    ),
    "boundary-comparison, where a tie sets no variable": (
        with_body(
            "larger(first, second)",
            "if first > second:",
            "    best = first",
            "elif second > first:",
            "    best = second",
            "return best",
        ),
        None,
    ),
    "undefined-name, that is called and set on one line": (
        with_body("quarter(whole)", "part = part(whole) * 977", "return part"),
        "part(whole)",
    ),
    "never-raises, as it is caught": (
        with_body(
            "share(total, people)",
            "try:",
            "    return total // people",
            "except ZeroDivisionError:",
            "    return 0",
        ),
        None,
    ),
    "wrong-text, in words of its own": (
        with_body("greeting(hour)", "return f'The time is {hour} now' if hour else 'No time yet'"),
        "The time",
    ),
    "anywhere-in-text": (changed('vehicle.startswith("bus")', '"bus" in vehicle'), '"bus" in'),
    "or-without-comparison": (changed('with("bus")', 'with("coach" or "bus")'), "coach"),
    "replaces-all": (changed(", 1)", ")"), "replace"),
    "best-not-kept, but a neighbor": (
        with_body(
            "largest(items)",
            "best = items[0]",
            "for at in range(1, len(items)):",
            "    if items[at] > items[at - 1]:",
            "        best = items[at]",
            "return best",
        ),
        "at - 1",
    ),
    "needless-condition, in a comprehension": (
        changed("items[::2]", "[item for item in items[::2] if item > 4]"),
        "item > 4",
    ),
    "says-yes-too-often": (with_body("is_code(text)", "return 2 < len(text) < 6"), None),
    "says-no-too-often": (
        with_body(
            "is_code(text)",
            "for letter in text:",
            "    if letter not in 'abcdefz12':",
            "        return False",
            "return 3 <= len(text) <= 5 and text[0].isalpha()",
        ),
        None,
    ),
    "inexact-decimals": (changed("round(price * 100)", "int(price * 100)"), "int(price"),
    "best-not-kept": (
        with_body(
            "longest(words)",
            "best = ''",
            "for word in words:",
            "    if '#' * len(word) > best:",
            "        best = word",
            "return best",
        ),
        "> best",
    ),
    "chained-truth": (
        changed('vehicle.startswith("bus")', 'vehicle[:3] in ["bus"] == True'),
        "True",
    ),
    "wrong-variable, though most variations are no valid inputs": (
        with_body(
            "extra(first, second)",
            "if len(first) == len(second):",
            "    return 0",
            "for item in second:",
            "    if item not in first:",
            "        return item",
            "for other in first:",
            "    if other not in first:",
            "        return other",
        ),
        "other not in",
    ),
    "wrong-result-type, for True": (
        changed("            return item", "            return True"),
        "True",
    ),
    "misplaced-bracket": (
        changed("len(text) <= room", "len(text <= room)"),
        "len(text <= room)",
    ),
    "first-of-equal-items, for a position": (
        changed("items[::2]", "[each for each in items if items.index(each) % 2 == 0]"),
        "index",
    ),
    "value-for-type, with `is not`": (
        changed("(part, whole):", "(part, whole):\n    if part is not int:\n        return 0"),
        "is not int",
    ),
    "changed-while-looping": (
        with_body(
            "without(shop, name)",
            "for item in shop['stock']:",
            "    if item == name:",
            "        shop['stock'].remove(item)",
            "return shop",
        ),
        "remove",
    ),
}
UNTRUE = {
    "says-yes-too-often": with_body("is_code(text)", "return len(text) % 2 == 0 or '-' in text"),
    "assigns-to-a-copy": with_body(
        "longest(words)",
        "best = words[0]",
        "for word in words:",
        "    if len(word) > len(words[0]):",
        "        best = word",
        "return best",
    ),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    programs = {name: program for name, (program, _) in TEXTS.items()}
    programs |= {f"not {name}": program for name, program in UNTRUE.items()}
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs))


@pytest.mark.parametrize("name", TEXTS)
def test_it_is_named_and_located(cards, name):
    mistake, line = cards[name]
    assert mistake.title == catalogue()[name.partition(",")[0]].title, mistake.message
    look = TEXTS[name][1]
    assert look in line if look else line is None, mistake.message


@pytest.mark.parametrize("name", UNTRUE)
def test_it_is_not_named_without_its_evidence(cards, name):
    assert cards[f"not {name}"][0].id != name.partition(",")[0]


ASKING = """
while True:
    size = int(input("Size: "))
    if size > 0:
        break
print("Row: " + "#" * size)
"""
ENDLESS = """
while True:
    size = int(input("Size: "))
    for _ in range(size > 0):
        print("Row: " + "#" * size)
"""
SCRIPTS = {
    "asks-too-often": "sizes = input(), input(), input(), input()\nprint('Row:', sizes[-1])\n",
    "loop-asks-on": ENDLESS,
    "wrong-spacing": varied(ASKING, '"Row: " + "#" * size', '*"Row:", *"#" * size'),
}


@pytest.fixture(scope="module")
def script_cards(tmp_path_factory):
    cases = ("2", "Row: ##\n"), ("0|1", "Row: #\n"), ("-1|0|3", "Row: ###\n")
    checks = script_checks(*cases, demand="printed.endswith(answer)")
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), ASKING, checks, SCRIPTS))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_that_asks_again_is_told_its_own_fault(script_cards, name):
    mistake, _ = script_cards[name]
    assert mistake.title == catalogue()[name].title, mistake.message


def test_an_empty_block_is_not_told_only_to_move_the_next_line(tmp_path):
    wrong = "def percent(part, whole):\n    # TODO\n\nprint(percent(1, 2))\n"
    mistake = grade_sources({"a": wrong}, make_spec(tmp_path, RIGHT, CHECKS))["a"].mistakes[0]
    assert mistake.id == "syntax-error" and "even if that is only `pass`" in mistake.message


SHOWING = """
def shown(items):
    for item in items:
        print(item)
    return len(items)
"""
SHOWING_CHECKS = """
def test_shown(student, capsys):
    student.shown([4, 5])
    assert capsys.readouterr().out == "4\\n5\\n"
"""


def test_a_return_that_the_task_needs_is_not_blamed_for_missing_output(tmp_path):
    wrong = varied(SHOWING, "print(item)", "if item is None:\n            print(item, item)")
    mistake, _ = first_card(tmp_path, SHOWING, SHOWING_CHECKS, wrong)
    assert mistake.id == "prints-nothing", mistake.message


@pytest.mark.parametrize(
    "body, line, words",
    [
        ("     a = 1\n    return a\n", 2, "same column"),
        ("        a = 1\n    return a\n", 2, "same column"),
        ("    if part:\n        a = 1\n      return a\n", 4, "same column"),
        ("    if part:\n        a = 1\n    else (whole > 1):\n        a = 2\n", 4, "no condition"),
        ("    if part:\n        a = 1\n    a = 3\n    else:\n        a = 2\n", 5, "belongs to"),
        ("   a = 1\n   if a:\n      b = 1\n    return b\n", 5, "same column"),
        ("    pytest --tb=short\n", 2, "terminal"),
    ],
)
def test_a_file_that_does_not_compile_is_marked_where_it_is_wrong(tmp_path, body, line, words):
    wrong = f"def percent(part, whole):\n{body}"
    mistake = grade_sources({"a": wrong}, make_spec(tmp_path, RIGHT, CHECKS))["a"].mistakes[0]
    assert (mistake.id, mistake.line) == ("syntax-error", line) and words in mistake.message


@pytest.mark.parametrize(
    "line, lacks_a_colon",
    [
        ("if part > 1", True), ("for each in [1, 2]", True), ("while f(part)", True),
        ("if", False), ("for each in", False), ("if part >", False),
    ],
)  # fmt: skip
def test_a_colon_is_asked_for_only_where_it_would_do(tmp_path, line, lacks_a_colon):
    wrong = f"def percent(part, whole):\n    {line}\n        return 1\n"
    mistake = grade_sources({"a": wrong}, make_spec(tmp_path, RIGHT, CHECKS))["a"].mistakes[0]
    assert ("needs a colon" in mistake.message) == lacks_a_colon


@pytest.mark.parametrize(
    "extra, untrue",
    [
        ("assert size, 'Wrong Row'\nprint('Row:', '#' * size, 977)", "wrong-text"),
        ("def demo():\n    print('I am here')\nprint('Row:', 977 * size)", "function-never-called"),
    ],
)
def test_a_text_that_is_never_shown_is_not_blamed(tmp_path, extra, untrue):
    right = "size = int(input())\nprint('Row:', '#' * size)\n"
    checks = script_checks(("2", "Row: ##\n"), ("1", "Row: #\n"), demand="printed == answer")
    wrong = "size = int(input('Wrong way round'))\n" + extra + "\n"
    mistake, line = first_card(tmp_path, right, checks, wrong)
    assert mistake.id != untrue or "input" in line
