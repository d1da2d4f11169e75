"""Model-written right functions, their checks, and a wrong version for each general mistake."""

from diagnosis_kit import examples, redefined, varied

RIGHT = """
def total(items):
    result = 0
    for item in items:
        result += item
    return result

def above(items, limit):
    kept = []
    for item in items:
        if item > limit:
            kept.append(item)
    return kept

def position(items, wanted):
    for index in range(len(items)):
        if items[index] == wanted:
            return index
    return -1

def mean(items):
    if len(items) == 0:
        return 0
    return sum(items) / len(items)

def grade(score):
    if score >= 90:
        return "A"
    elif score >= 50:
        return "B"
    return "F"

def cheapest(offers):
    best = offers[0]
    for offer in offers:
        if offer[1] < best[1]:
            best = offer
    return best[0]

def row_sums(grid):
    sums = []
    for row in grid:
        subtotal = 0
        for number in row:
            subtotal += number
        sums.append(subtotal)
    return sums

def diagonal(size):
    grid = [[0] * size for _ in range(size)]
    for index in range(size):
        grid[index][index] = 1
    return grid

def smooth(items):
    sums = []
    for index in range(len(items)):
        sums.append(sum(items[max(0, index - 1) : index + 1]))
    return sums

def ranked(items):
    return sorted(items, reverse=True)

def is_vowel(letter):
    return letter == "a" or letter == "e"

def double_all(items):
    for index in range(len(items)):
        items[index] *= 2

def flipped(grid):
    other = [row[:] for row in grid]
    other[0][0] = 1 - other[0][0]
    return other

def greet(name):
    print("Hello " + name)

def digits(number):
    count = 1
    while number >= 10:
        number = number // 10
        count += 1
    return count

def shape(grid):
    height = len(grid)
    width = len(grid[0])
    return height, width

def boxes(eggs, size):
    return (eggs + size - 1) // size

def distance(start, end):
    return abs(end - start)

def product(factors):
    whole = 1
    for factor in factors:
        whole *= factor
    return whole

def counted(last):
    text = ""
    for number in range(1, last + 1):
        text += str(number)
    return text

def gaps(items):
    steps = []
    previous = 0
    for item in items:
        steps.append(item - previous)
        previous = item
    return steps

def distinct(items):
    return list(dict.fromkeys(items))

def pairs(items):
    found = 0
    for one in range(len(items)):
        for other in range(one + 1, len(items)):
            if items[one] == items[other]:
                found += 1
    return found

def vertex(curve, slope):
    return -slope / (2 * curve)

def longest_word(line):
    return max(line.split(), key=len)

def count_words(line):
    return len(line.split())

def mirror(row):
    row.reverse()
"""

CHECKS = "".join(
    [
        examples("total", ([4], 4), ([1, 2, 3], 6), ([5, 5, 7, 11], 28), ([], 0)),
        examples(
            "above",
            ([1, 5, 3], 3, [5]), ([1, 1, 2, 9, 8], 2, [9, 8]), ([7, 7], 0, [7, 7]), ([], 4, []),
            ([6, 0, 8], 5, [6, 8]),
        ),
        examples(
            "position",
            ([4, 5, 6], 6, 2), ([4, 5, 4], 4, 0), ([4, 5], 9, -1), ([], 1, -1), ([1, 900], 900, 1),
        ),
        examples("mean", ([1, 2], 1.5), ([3, 3, 6], 4), ((5,), 5), ([], 0), ((), 0)),
        examples("grade", (95, "A"), (90, "A"), (89, "B"), (70, "B"), (50, "B"), (49, "F")),
        examples(
            "cheapest",
            ([("a", 5), ("b", 2)], "b"), ([("z", 1), ("b", 2)], "z"),
            ([("c", 4), ("d", 1), ("a", 3)], "d"),
        ),
        examples("row_sums", ([[1, 2], [3, 4]], [3, 7]), ([[5], [6], [7]], [5, 6, 7]), ([], [])),
        examples("diagonal", (1, [[1]]), (2, [[1, 0], [0, 1]])),
        examples("smooth", ([1, 2, 4], [1, 3, 6]), ([5, 7], [5, 12]), ([3], [3])),
        examples("ranked", ([1, 3, 2], [3, 2, 1]), ([2, 9, 2, 4], [9, 4, 2, 2]), ([], [])),
        examples("is_vowel", ("a", True), ("e", True), ("b", False), ("z", False), ("x", False)),
        examples("boxes", (10, 3, 4), (9, 3, 3), (1, 5, 1), (20, 6, 4)),
        examples("distance", (1, 5, 4), (7, 2, 5), (3, 3, 0), (9, 8, 1)),
        examples("digits", (7, 1), (10, 2), (99, 2), (1234, 4), (0, 1), (123, 3)),
        examples("shape", ([[1, 2, 3]], (1, 3)), ([[1], [2]], (2, 1)), ([[1, 2], [3, 4]], (2, 2))),
        examples("product", ([2, 3], 6), ([5], 5), ([1, 4, 2], 8)),
        examples("counted", (1, "1"), (3, "123"), (2, "12")),
        examples("gaps", ([1, 4, 9], [1, 3, 5]), ([5, 2], [5, -3]), ([6], [6]), ([], [])),
        examples("distinct", ([4, 4], [4]), ([3, 1, 3, 2], [3, 1, 2]), ([5, 6], [5, 6])),
        examples("pairs", ([1], 0), ([3, 1, 2, 3], 1), ([5, 5, 5], 3), ([2, 4, 4, 2, 4], 4)),
        examples("vertex", (1, 4, -2), (2, 4, -1), (4, -16, 2)),
        examples("longest_word", ("an zebu ox", "zebu"), ("to apple", "apple"), ("zo abc", "abc")),
        examples("count_words", ("a b", 2), ("a  b", 2), ("", 0), ("one", 1)),
        """
@pytest.mark.parametrize("row", [[1, 2], [3, 1, 2], [4], [5, 6, 7, 8], [9, 0, 0, 1, 2]])
def test_mirror(student, row):
    given = list(row)
    student.mirror(given)
    assert given == row[::-1]

def test_double_all(student):
    items = [1, 4]
    student.double_all(items)
    assert items == [2, 8]
    for start in range(4):
        items = [start, 7, 3]
        student.double_all(items)
        assert items == [2 * start, 14, 6]

def test_flipped(student):
    grid = [[0, 1], [1, 1]]
    assert student.flipped(grid) == [[1, 1], [1, 1]]
    assert grid == [[0, 1], [1, 1]]

def test_greet(student):
    for name in ["Ada", "Grace", "Alan"]:
        assert student.greet.run(name).printed == f"Hello {name}\\n"
""",
    ]
)  # fmt: skip


def slip(old, new, line=""):
    """A changed piece of the right program, and the text of the line to look at."""
    return varied(RIGHT, old, new), line or new.strip()


def body(heading, *lines, look=None):
    """Another body for one function, and the text of the line to look at, if there must be one."""
    return redefined(RIGHT, "\n    ".join([f"def {heading}:", *lines])), look


def crash(*lines):
    """A body for `total` that raises an exception. Two faults keep any one edit from mending it."""
    return body("total(items)", *lines, "return 'a' * sum(items)")


SAMPLES = {
    "boundary-comparison": slip("item > limit", "item >= limit"),
    "condition-reversed": slip("item > limit", "item <= limit"),
    "wrong-comparison": slip("score >= 50", "score == 50"),
    "and-or-mixed": slip('"a" or letter', '"a" and letter'),
    "needless-condition": slip("item > limit", "item > limit and item < len(kept) + 6"),
    "if-or-elif": body(
        "grade(score)",
        "letter = 'F'",
        "if score >= 50:",
        "    letter = 'B'",
        "elif score >= 90:",
        "    letter = 'A'",
        "return letter",
        look="elif",
    ),
    "off-by-one": slip(
        "range(len(items)):\n        if", "range(len(items) - 1):\n        if", "- 1"
    ),
    "wrong-position": body(
        "cheapest(offers)", "return sorted(offers, key=lambda o: o[1])[1][0]", look="sorted"
    ),
    "wrong-start-value": slip("result = 0", "result = 1"),
    "unbeaten-start": body(
        "cheapest(offers)",
        "lowest = 0",
        "best = None",
        "for name, price in offers:",
        "    if price < lowest:",
        "        best, lowest = name, price",
        "return best",
        look="lowest = 0",
    ),
    "wrong-text": slip('"Hello " + name', '"hello, " + name'),
    "unfilled-braces": slip('"Hello " + name', '"Hello {name}"'),
    "no-base-case": body("digits(number)", "return 1 + digits(number // 10)", look="def digits"),
    "wrong-number": slip("*= 2", "*= 3"),
    "wrong-truth-value": body(
        "is_vowel(letter)",
        "if letter in 'ae':",
        "    return True",
        "return True  #",
        look="True  #",
    ),
    "item-or-position": slip("return index", "return items[index]"),
    "wrong-operator": slip("item - previous", "item + previous"),
    "wrong-division": slip("sum(items) / len", "sum(items) // len"),
    "operator-precedence": body(
        "mean(items)",
        "if not items:",
        "    return 0",
        "return items[0] + sum(items[1:]) / len(items)",
        look="items[0] +",
    ),
    "needless-step": slip("kept.append(item)", "kept.append(str(item))"),
    "overwrites-total": slip("result += item", "result = item"),
    "wrong-variable": slip("kept.append(item)", "kept.append(limit)"),
    "swapped-values": slip("item - previous", "previous - item"),
    "assignment-backwards": slip("best = offer\n", "offer = best\n"),
    "wrong-length": slip("width = len(grid[0])", "width = len(grid)"),
    "whole-for-part": slip("offer[1] < best[1]", "offer < best"),
    "wrong-function": body(
        "cheapest(offers)", "return max(offers, key=lambda o: o[1])[0]", look="max"
    ),
    "wrong-container": slip(
        "return height, width", "answer = [height, width]\n    return answer", "answer = ["
    ),
    "loop-left-early": slip(
        "kept.append(item)\n", "kept.append(item)\n        else:\n            break\n", "break"
    ),
    "loop-not-left": body(
        "position(items, wanted)",
        "found = -1",
        "for index, item in enumerate(items):",
        "    if item == wanted:",
        "        found = index",
        "return found",
        look="found = index",
    ),
    "wrong-indentation": slip("        sums.append(subtotal)", "    sums.append(subtotal)"),
    "reset-inside-loop": slip(
        "subtotal = 0\n        for number in row:\n",
        "for number in row:\n            subtotal = 0\n",
        "subtotal = 0",
    ),
    "not-reset": slip(
        "for row in grid:\n        subtotal = 0\n",
        "subtotal = 0\n    for row in grid:\n",
        "subtotal = 0",
    ),
    "wrong-order": body(
        "smooth(items)",
        "sums, previous = [], 0",
        "for item in items:",
        "    pair = previous",
        "    sums.append(pair)",
        "    pair += item",
        "    previous = item",
        "return sums",
        look="sums.append(pair)",
    ),
    "harmful-line": slip("    return result", "    result = 77\n    return result", "= 77"),
    "sign-after-equals": slip("result += item", "result =+ item"),
    "range-left-out": slip("in range(1, last + 1)", "in (1, last + 1)"),
    "split-at-each-space": slip("len(line.split())", 'len(line.split(" "))'),
    "missing-return": slip("    return -1\n", "", "return index"),
    "print-instead-of-return": slip("return result", "print(result)"),
    "returns-instead-of-prints": slip('print("Hello " + name)', 'return "Hello " + name'),
    "return-inside-loop": slip(
        "    return -1", "        else:\n            return -1", "return -1"
    ),
    "changed-while-looping": body(
        "above(items, limit)",
        "for item in items:",
        "    if item <= limit:",
        "        items.remove(item)",
        "return items",
        look="remove",
    ),
    "kept-none": slip("kept.append(item)", "kept = kept.append(item)"),
    "method-not-called": body(
        "ranked(items)", "items.sort()", "items.reverse", "return items", look="reverse"
    ),
    "result-discarded": slip("result += item", "result + item"),
    "compare-instead-of-assign": slip("best = offer\n", "best == offer\n"),
    "empty-input": slip("    if len(items) == 0:\n        return 0\n", "", "/ len(items)"),
    "wrong-empty-test": slip("len(items) == 0", "items == []"),
    "or-without-comparison": slip('or letter == "e"', 'or "e"'),
    "is-for-equals": slip("items[index] == wanted", "items[index] + 0.0 is wanted"),
    "first-of-equal-items": body(
        "position(items, wanted)",
        "if wanted not in items:",
        "    return -1",
        "return len(items) - 1 - items[::-1].index(wanted)",
        look=".index",
    ),
    "set-loses-order": body(
        "gaps(items)",
        "items = list(set(items))",
        "return [after - before for before, after in zip([0] + items, items)]",
        look="set(",
    ),
    "set-drops-repeats": slip("sorted(items,", "sorted(set(items),"),
    "negative-difference": slip("abs(end - start)", "end - start"),
    "wrong-result-type": body("total(items)", "return [sum(items)]", look="return ["),
    "order-reversed": slip("sorted(items, reverse=True)", "sorted(items)"),
    "negative-index-wrap": slip(
        "sum(items[max(0, index - 1) : index + 1])", "items[index - 1] + items[index]"
    ),
    "negative-slice-start": slip("max(0, index - 1) :", "index - 1 :"),
    "global-for-parameter": (
        redefined(RIGHT, "numbers = [4]\ndef total(items):\n    return sum(numbers)"),
        "sum(numbers)",
    ),
    "parameter-overwritten": slip("    result = 0\n", "    items = [4]\n    result = 0\n", "= [4]"),
    "rebound-parameter": body(
        "double_all(items)", "items = [2 * item for item in items]", look="items ="
    ),
    "assigns-to-a-copy": body(
        "double_all(items)", "for item in items:", "    item *= 2", look="item *="
    ),
    "changes-input": body("flipped(grid)", "grid[0][0] = 1", "return grid[:]", look="grid[0][0] ="),
    "aliased-rows": slip("[[0] * size for _ in range(size)]", "[[0] * size] * size"),
    "aliased-list": slip("[row[:] for row in grid]", "grid", "other = grid"),
    "shallow-copy": slip("[row[:] for row in grid]", "grid[:]"),
    "state-kept-between-calls": slip(
        "def above(items, limit):\n    kept = []", "def above(items, limit, kept=[]):", "kept=[]"
    ),
    "never-ends": body("total(items)", "while True:", "    last = items", look="while"),
    "loop-stands-still": (varied(RIGHT, "        number = number // 10\n", ""), None),
    "endless-loop": body("total(items)", "n = 1", "while n:", "    n += 2", look="while n"),
    "too-slow": body("total(items)", "for n in range(10**12):", "    last = n", look="for n"),
    "recursion-too-deep": body(
        "digits(number)", "if number == 0.5:", "    return 'a'", "return digits(number) * 2"
    ),
    "several-numbers": crash("number = int('2 5')"),
    "wrong-rounding": slip("(eggs + size - 1) // size", "eggs // size + 1"),
    "text-never-equals-number": slip("len(items) == 0", "str(len(items)) == 0"),
    "never-equal": slip('letter == "e"', 'letter.lower() == "E"'),
    "assigned-not-called": slip('print("Hello " + name)', 'print = "Hello " + name'),
    "unused-parameter": body("above(items, limit)", "return sorted(items)[2:]"),
    "prints-nothing": slip('print("Hello " + name)', 'text = "Hello " + name'),
    "prints-too-much": slip(
        'print("Hello " + name)', 'print(name)\n    print("Hello " + name)', "(name"
    ),
    "wrong-capitals": slip('"Hello " + name', '"HELLO", name.upper()'),
    "wrong-spacing": slip('"Hello " + name', '["Hello", name]'),
    "out-of-memory": crash("block = [0] * 10**10"),
    "undefined-name": slip("return result", "return reslt"),
    "exits": slip("return -1", "raise SystemExit"),
    "asks-for-input": slip("result = 0", "result = int(input())"),
    "wrong-parameters": slip("def total(items):", "def total(items, start):"),
    "missing-function": (varied(RIGHT, "def shape(", "def _unrelated("), None),
    "not-implemented": body("total(items)", "pass", look="def total"),
    "syntax-error": slip("result = 0", "result = = 0"),
    "unrecognized": body(
        "total(items)",
        "size = 0",
        "for item in items:",
        "    size += item * 977 + 313",
        "return size",
    ),
    "wrong-calculation": body(
        "boxes(eggs, size)",
        "needed = eggs * 977 % 313 + size",
        "return round(needed, 1)",
        look="977",
    ),
    "recursion-runs-out": body(
        "total(items)",
        "if len(items) == 977:",
        "    return 313",
        "return items[0] + total(items[1:])",
    ),
    "repeats-kept": body(
        "distinct(items)",
        "once = []",
        "for item in items:",
        "    once.append(item)",
        "return once",
        look="once.append(item)",
    ),
    "returns-instead-of-changes": body("mirror(row)", "return row[::-1]", look="return row[::-1]"),
    "number-in-quotes": slip("return -1", 'return "-1"'),
    "wrong-fixed-answer": slip("return -1", "return None"),
    "quotes-left-out": body(
        "is_vowel(letter)", "e = 0", 'return letter == "a" or letter == e', look="== e"
    ),
    "item-for-slice": body(
        "total(items)", "return items[0] + total(items[1]) if items else 0", look="items[1]"
    ),
    "list-for-dictionary": body(
        "distinct(items)",
        "seen = []",
        "for item in items:",
        "    seen[item] = True",
        "return list(seen)",
        look="seen = []",
    ),
    "test-comes-too-late": body(
        "position(items, wanted)",
        "index = 0",
        "while items[index] != wanted and index < len(items):",
        "    index += 1",
        "return index if index < len(items) else -1",
        look="while",
    ),
    "value-for-type": slip('return letter == "a" or', 'return letter == str and letter == "a" or'),
    "variable-in-quotes": slip("+= str(number)", '+= "number"'),
    "item-as-position": slip("result += item", "result += items[item]"),
    "position-as-item": slip(
        "for item in items:\n        result", "for item in range(len(items)):\n        result", "+="
    ),
    "if-for-while": slip("while number >= 10:", "if number >= 10:"),
    "divisor-unbracketed": slip("(2 * curve)", "2 * curve"),
    "list-of-one": slip("kept.append(item)", "kept = kept + list(items[items.index(item)])"),
    "stores-in-empty-list": crash("seen = []", "seen[items[0]] = True"),
    "misplaced-bracket": body(
        "gaps(items)",
        "steps = items[:1]",
        "for at in range(1, len(items)):",
        "    before = items[at] - 1",
        "    steps.append(items[at] - before)",
        "return steps",
        look="before = ",
    ),
    "value-one-out": body("digits(number)", "return len(f'{number} ')", look="len("),
    "value-lost": body(
        "shape(grid)",
        "height, width = len(grid[0]), len(grid)",
        "height = width",
        "width = height",
        "return height, width",
        look="height = width",
    ),
    "keys-for-values": body(
        "cheapest(offers)",
        "names = {price: name for name, price in offers}",
        "for price, name in names:",
        "    if price == min(names):",
        "        return name",
        look="for price",
    ),
    "index-past-end": slip(
        "range(len(items)):\n        if", "range(len(items) + 1):\n        if", "+ 1"
    ),
    "index-out-of-range": crash("first = [1, 2][len(items) + 5]"),
    "index-not-a-number": crash("first = items['0']"),
    "tuple-index": crash("first = items[0, 0]"),
    "missing-key": crash("counts = {}", "counts['a'] += 1"),
    "not-yet-assigned": crash("for _ in items[977:]:", "    found = 1", "print(found)"),
    "no-branch-assigns": crash("if items is None:", "    found = 1", "print(found)"),
    "local-hides-global": (
        redefined(RIGHT, "calls = 0\ndef total(items):\n    calls += 1\n    return sum(items)"),
        "calls += 1",
    ),
    "division-by-zero": crash("share = 1 / 0"),
    "nothing-to-take": crash("largest = max([])"),
    "item-not-found": crash("items.remove('x')"),
    "text-is-no-number": crash("number = int('two')"),
    "decimal-for-int": crash("number = int('2.5')"),
    "unpacking-mismatch": crash("one, two = 1, 2, 3"),
    "outside-domain": crash("import math", "root = math.sqrt(-1)"),
    "number-too-large": crash("power = 10.0**400"),
    "float-for-int": crash("half = range(len(items) / 2)"),
    "range-needs-number": crash("positions = range(items)"),
    "file-not-found": crash("file = open('absent.txt')"),
    "file-closed": crash("with open('a.txt', 'w') as file:", "    pass", "file.write('a')"),
    "file-mode": crash("open('a.txt', 'w').read()"),
    "import-fails": crash("import absent_module"),
    "none-used": crash("size = {}.get('a') + 1"),
    "no-such-attribute": crash("size = items.length"),
    "square-brackets-call": crash("items.append[1]"),
    "not-a-function": crash("first = items(0)"),
    "built-in-hidden": crash("sum = 0", "sum = sum(items)"),
    "built-in-as-variable": crash("for item in list:", "    pass"),
    "number-as-list": crash("size = len(len(items))"),
    "loop-over-number": crash("for index in len(items):", "    pass"),
    "item-added-as-list": slip("kept.append(item)", "kept += item"),
    "not-a-sequence": crash("first = {1, 2}[0]"),
    "cannot-be-changed": crash("word = 'abc'", "word[0] = 'x'"),
    "text-and-number": crash("label = 'size ' + len(items)"),
    "unlike-comparison": crash("is_small = items < 3"),
    "unlike-operands": crash("rest = items - 1"),
    "unhashable-key": crash("seen = {items}"),
    "wrong-argument-type": crash("number = int(items)"),
    "wrong-arguments": crash("items.sort(abs)"),
    "branch-order": body(
        "grade(score)",
        "if score >= 50:",
        "    return 'B'",
        "elif score >= 90:",
        "    return 'A'",
        "return 'F'",
        look="if score >= 50",
    ),
    "wrong-format": crash("label = f'{1.5:d}'"),
    "fixed-position": crash("last = items[977]"),
    "in-for-is": body("total(items)", "if items in None:", "    return 0", look="in None"),
    "raises-needlessly": crash("raise ValueError('no')"),
}
