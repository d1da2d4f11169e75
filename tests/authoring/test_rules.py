"""`forbid` and `require`: what counts as using a name, a loop or recursion."""

import re

import pytest
from kit import Refused, grade_source, grade_sources, without_diagnosis, write_all
from spec_kit import scores, small_spec

HELPER = "def tidy(a):\n    a.sort()\ndef other(): pass"
USES = [
    ("sorted", "def f(x):\n return sorted(x)", 2),
    ("sorted", "def f(x):\n return list(map(sorted, x))", 2),
    ("sorted", "tidy = sorted\ndef f(x):\n return tidy(x)", 1),
    ("sorted", "def f(x):\n def g():\n  return sorted(x)\n return g()", 3),
    ("sorted", "from builtins import sorted as s\ndef f(x):\n return s(x)", 3),
    ("sorted", "def f(x):\n return f'{sorted(x)}'", 2),
    ("sort", "def g(a):\n a.sort()\ndef f(x):\n g(x)", 2),
    ("sort", "def sort(a):\n a.sort()\ndef f(x):\n sort(x)", 2),
    ("sort", "import tools\ndef f(x):\n tools.tidy(x)", 2),
    ("sort", "from tools import tidy\ndef f(x):\n tidy(x)", 2),
    ("sort", "from tools import *\ndef f(x):\n tidy(x)", 2),
    ("sort", "class f:\n def sort(self):\n  self.items.sort()", 3),
    ("heapq", "import heapq as h\ndef f(x):\n return h.nlargest(1, x)", 3),
    ("heapq", "from heapq import nlargest\ndef f(x):\n return nlargest(1, x)", 3),
    ("math.sqrt", "import math as m\ndef f(x):\n return m.sqrt(x)", 3),
    ("math", "from math import *\ndef f(x):\n return sqrt(x)", 3),
    ("math.sqrt", "from math import *\ndef f(x):\n return sqrt(x)", 3),
    ("max", "def f(x):\n return max(x)\nif False:\n max = f([1])", 2),
    ("count", "def f(x):\n return max(x, key=x.count)", 2),
    ("count", "class f:\n def go(self):\n  self.count = self.items.count(1)", 3),
    ("sort", "class f(list):\n def go(self):\n  self.sort()", 3),
    ("recursion", "f = lambda x: x and f(x - 1)", 1),
    ("for", "def f(x):\n return [a for a in x]", 2),
    ("while", "def f(x):\n while x: pass", 2),
    ("recursion", "def f(x):\n return f(x - 1)", 2),
    ("recursion", "def g(x):\n return f(x)\ndef f(x):\n return g(x)", 2),
    ("recursion", "class f:\n def go(self):\n  self.go()", 3),
    ("max", "def f(x):\n y = [max for max in x]\n return max(y)", 3),
    ("max", "def f(x):\n y = lambda max: max\n return max(x)", 3),
    ("max", "def f(x):\n return [max for max in max(x)]", 2),
    ("max", "def f(x, max=max):\n return max(x)", 1),
    ("max", "class f:\n def max(self):\n  return [max(a) for a in self]", 3),
    ("math", "def f(x):\n import math\n def g():\n  return math.e\n g()", 4),
]
LOOKALIKES = [
    ("math", "from math import *\ndef f(x):\n try: x()\n except OSError as e: return e"),
    ("math", "from math import *\ne = 5\ndef f(x):\n return e"),
    ("max", "def f(x):\n match x:\n  case [*_, max]: return max"),
    ("max", "def f(x):\n if any((max := a) for a in x): return max"),
    ("max", "def f(max):\n def g():\n  return lambda: [max for _ in 'ab']"),
    ("max", "class f:\n max = 5\n limit = max"),
    ("sorted", "def f(x):  # sorted(x)\n return 'sorted(x)'"),
    ("sorted", "def f(x):\n sorted = []\n return sorted"),
    ("sorted", "def f(sorted):\n return sorted"),
    ("sorted", "def sorted(x): return x\ndef f(x):\n return sorted(x)"),
    ("sorted", "def f(x):\n return x\nprint(sorted([1]) == f([1]))"),
    ("sorted", "def unused(x): return sorted(x)\ndef f(x):\n return x"),
    ("sorted", "def f(x): return sorted(x)\ndef f(x):\n return x"),
    ("sort", "def sort(x): return x\ndef f(x):\n return sort(x)"),
    ("sort", "class A:\n def sort(self): pass\ndef f(x):\n A().sort()"),
    ("sort", "import tools\ndef f(x):\n tools.other()"),
    ("math", "from math import *\ndef f(x):\n return len(x)"),
    ("max", "import sys\ndef f(x):\n return sys.float_info.max"),
    ("count", "class f:\n def same(a, b):\n  a.count = 1\n  return b.count"),
    ("count", "class A:\n count: int\ndef f(x):\n return x.count"),
    ("g", "def g(): pass\ndef f(x):\n g = 1\n return g"),
    ("recursion", "def f(x):\n f.calls += 1"),
    ("recursion", "n = 1\nn = n + 1\ndef f(x):\n return n"),
    ("list", "def f(x: list) -> list:\n y: list = x\n return y"),
    ("recursion", "def g(): pass\ndef f(x):\n g(); g()"),
    ("recursion", "class f:\n def append(self, x):\n  self.items.append(x)"),
    ("recursion", "class f:\n def copy(self):\n  return f()"),
    ("recursion", "def f(x):\n f = x\n return f"),
]
VARIABLE = "def f(x):\n mean = 1\n return mean"


def spec_of_rules(folder, words, is_of_script=False):
    """For each word, one check forbids it and the next requires it. Their tests ask for little."""
    settings = 'file = "work.py"\n[functions]\nf = ["x"]\ng = []\n[checks]\n'
    subject, test = 'function = "f", ', "(student): assert student.f"
    if is_of_script:
        settings = 'file = "work.py"\n[checks]\n'
        subject, test = "", "(program): assert program.run().status == 0"
    tests = ""
    for number, word in enumerate(words):
        for rule in ("forbid", "require"):
            settings += f'{rule}{number} = {{ {subject}points = 1, {rule} = ["{word}"] }}\n'
            tests += f"def test_{rule}{number}{test}\n"
    return write_all(folder, {"assignment.toml": settings, "checks.py": tests})


def verdicts(folder, words, sources, is_of_script=False):
    """For each word and source, the check that forbids the word and the one that requires it."""
    work = {source: {"work.py": source, "tools.py": HELPER} for source in sources}
    found = {}
    spec = spec_of_rules(folder, words, is_of_script)
    for source, result in grade_sources(work, spec, run=without_diagnosis).items():
        assert result.status == "graded", result.message
        for number, word in enumerate(words):
            found[word, source] = result.checks[2 * number : 2 * number + 2]
    return found


def line_of(check):
    return int(re.search(r"but line (\d+) uses it", check.message)[1])


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    cases = [*USES, *LOOKALIKES, ("mean", VARIABLE)]
    words, sources = sorted({case[0] for case in cases}), [case[1] for case in cases]
    return verdicts(tmp_path_factory.mktemp("spec"), words, sources)


@pytest.mark.parametrize("word, source, line", USES)
def test_a_use_is_found_on_its_line(checks, word, source, line):
    forbidding, requiring = checks[word, source]
    assert (line_of(forbidding), requiring.status) == (line, "passed")


@pytest.mark.parametrize("word, source", LOOKALIKES)
def test_what_only_looks_like_a_use_is_allowed(checks, word, source):
    forbidding, _ = checks[word, source]
    assert forbidding.status == "passed"


def test_a_variable_does_not_meet_a_requirement(checks):
    _, requiring = checks["mean", VARIABLE]
    assert "must use `mean`" in requiring.message


def test_a_script_is_read_whole_and_may_reuse_a_name(tmp_path):
    looping = "def main():\n while 0: pass\nif __name__ == '__main__':\n main()"
    reusing = "a, b = 1, 2\nt = a\na = b\nb = t\nsum = sum([a, b])"
    words = ["while", "for", "sum", "recursion"]
    checks = verdicts(tmp_path, words, [looping, reusing], is_of_script=True)
    assert checks["while", looping][1].status == "passed"
    assert "must use a `for` loop" in checks["for", looping][1].message
    assert line_of(checks["sum", reusing][0]) == 5
    assert checks["recursion", reusing][1].status == "failed"


@pytest.mark.parametrize("word", ["yield", "sortd", "list.sorted", "math.sqr", "f"])
def test_a_rule_that_can_never_match_is_refused(tmp_path, word):
    spec = small_spec(tmp_path, "pass", options=f', forbid = ["{word}"]')
    with pytest.raises(Refused, match=f"'{word}'"):
        grade_source("def f(x): pass", spec)


def test_a_function_may_call_itself_but_not_the_method_whose_name_it_has(tmp_path):
    settings = 'file = "work.py"\n[functions]\ncount = ["items"]\n[checks]\n'
    files = {
        "assignment.toml": settings + 'a = { function = "count", points = 1, forbid = ["count"] }',
        "checks.py": "def test_a(student): assert student.count([0, 0]) == 2",
    }
    recursive = "def count(items): return 1 + count(items[1:]) if items else 0"
    method = "def count(items): return items.count(0)"
    assert scores(write_all(tmp_path, files), recursive=recursive, method=method) == [1, 0]


def test_forbid_sees_what_is_really_called(tmp_path):
    options = ', forbid = ["sorted", "list.sort", "comprehension"]'
    spec = small_spec(tmp_path, "assert student.f([2, 1]) == [1, 2]", options=options)
    sources = {
        "honest": "def f(x):\n return [min(x), max(x)]",
        "method": "def f(x):\n x.sort()\n return x",
        "alias": "s, k = sorted, len\ndef f(x):\n return s(x)",
        "looked up": "def f(x):\n getattr(x, 'so' + 'rt')()\n return x",
        "comprehension": "def f(x):\n return [a for a in (1, 2) if a in x]",
    }
    assert scores(spec, **sources) == [4, 0, 0, 0, 0]


def test_a_broken_rule_costs_the_check_and_is_told_with_its_line(tmp_path):
    options = ', forbid = ["sorted"], require = ["for"]'
    spec = small_spec(tmp_path, "assert student.f([2, 1]) == 1", options=options)
    sources = {
        "right": "def f(x):\n return min(a for a in x)",
        "sorts": "def f(x):\n return sorted(a for a in x)[0]",
        "no loop": "\n\ndef f(x):\n return min(x)",
    }
    right, sorts, no_loop = grade_sources(sources, spec).values()
    assert (right.score, sorts.score, no_loop.score) == (4, 0, 0)
    assert [(each.id, each.line) for each in sorts.mistakes] == [("forbidden-name", 2)]
    assert [(each.id, each.line) for each in no_loop.mistakes] == [("required-missing", 3)]
