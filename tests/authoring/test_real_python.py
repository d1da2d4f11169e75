"""A test means what it means under pytest: random test files and programs, held against it."""

import random
import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import pytest
from kit import grade_sources, write
from spec_kit import spec_of_tests

# Ways to write one thing, the right one first, and tests that tell them apart only in real Python.
SUBJECTS = [
    (
        [
            "def grid(r, c): return [[0] * c for _ in range(r)]",
            "def grid(r, c): return [[0] * c] * r",
        ],
        ["g = work.grid(N, 2); g[0][0] = 1\nassert sum(map(sum, g)) == 1"],
    ),
    (
        ["def copy(x): return list(x)", "def copy(x): return x", "def copy(x): return tuple(x)"],
        ["a = [N]\nassert work.copy(a) is not a", "assert work.copy([N]) == [N]"],
    ),
    (
        [
            "class Empty(IndexError): pass\ndef top(x):\n if x: return x[-1]\n raise Empty('no')",
            "class Empty(Exception): pass\ndef top(x): return x[-1]",
        ],
        [
            "assert issubclass(work.Empty, IndexError)",
            "with pytest.raises(IndexError) as caught:\n work.top([])\n"
            "assert type(caught.value) == work.Empty",
            "with pytest.raises(IndexError, match='no'):\n work.top([])",
        ],
    ),
    (
        [
            "import random\ndef roll(): return random.randint(1, 60)",
            "from random import randint\ndef roll(): return randint(1, 60)",
            "import random\ndef roll(): return random.randint(1, 600)",
        ],
        [
            "random.seed(N); a = work.roll(); random.seed(N)\nassert a == random.randint(1, 60)",
            "with mock.patch('random.randint', return_value=-N):\n assert work.roll() == -N",
        ],
    ),
    (
        [
            "def each(f, x):\n for a in x: yield f(a)",
            "def each(f, x): return [f(a) for a in x]",
        ],
        [
            "f = mock.Mock()\nwork.each(f, [N])\nf.assert_not_called()",
            "assert list(work.each(lambda a: a + N, [1])) == [N + 1]",
        ],
    ),
    (
        [
            "count = 0\ndef tick():\n global count\n count += 1",
            "count = 0\ndef tick():\n count = 1",
        ],
        ["work.count = N; work.tick()\nassert work.count == N + 1"],
    ),
    (
        [
            "def ask(): print(int(input('? ')) + 1)",
            "def ask(): return int(input('? ')) + 1",
            "def ask(): print(input('? ') + 1)",
        ],
        [
            "with mock.patch('builtins.input', side_effect=['N']), redirect_stdout(io.StringIO())"
            " as out:\n work.ask()\nassert out.getvalue() == f'{N + 1}\\n'",
            "with mock.patch('sys.stdin', io.StringIO('N')), mock.patch('builtins.print') as shown:"
            "\n work.ask()\nshown.assert_called_once_with(N + 1)",
        ],
    ),
    (
        [
            "def depth(n): return n and 1 + depth(n - 1)",
            "def depth(n): return 1 + depth(n - 1)",
            "def depth(n): return n / 1",
        ],
        ["assert work.depth(100 * N) == 100 * N", "assert isinstance(work.depth(N), int)"],
    ),
    (
        [
            "def add(x, to=None): return [*(to or []), x]",
            "def add(x, to=[]):\n to.append(x)\n return to",
        ],
        ["assert work.add(N) == [N]", "assert len(work.add(N)) == 1"],
    ),
]
HEADER = """import io, random, unittest
from contextlib import redirect_stdout
from unittest import mock
import pytest
import work
"""
FORMS = [
    "def test_{id}():\n{body}",
    "@pytest.mark.parametrize('again', [1, 2])\ndef test_{id}(again):\n{body}",
    "class Test{id}(unittest.TestCase):\n def test_{id}(self):\n{body}",
    "class Test{id}:\n def test_{id}(self, tmp_path):\n{body}",
]


def random_tests(chance):
    bodies = [body for _, tests in SUBJECTS for body in tests]
    chance.shuffle(bodies)
    tests = []
    for number, body in enumerate(bodies):
        body = textwrap.indent(body.replace("N", str(chance.randint(2, 8))), "  ")
        tests.append(chance.choice(FORMS).format(id=f"t{number}", body=body))
    return HEADER + "\n".join(tests)


def passed_under_pytest(folder, tests, source):
    write(folder / "test_work.py", tests)
    write(folder / "work.py", source)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--junitxml=r.xml"]
    subprocess.run([*command, "--tb=no"], cwd=folder, capture_output=True, timeout=120)
    passed = {}
    for case in ElementTree.parse(folder / "r.xml").iter("testcase"):
        id = case.get("name").partition("[")[0].removeprefix("test_")
        passed[id] = passed.get(id, True) and len(case) == 0
    return passed


@pytest.mark.parametrize("seed", range(2))
def test_every_verdict_is_plain_pytests(tmp_path, seed):
    chance = random.Random(seed)
    tests = random_tests(chance)
    sources = {"right": "\n".join(ways[0] for ways, _ in SUBJECTS)}
    for student in ("a", "b", "c"):
        sources[student] = "\n".join(chance.choice(ways) for ways, _ in SUBJECTS)
    spec = spec_of_tests(tmp_path / "spec", {"test_work.py": tests}, sources["right"])
    results = grade_sources(sources, spec)
    for student, result in results.items():
        passed = {check.id: check.status == "passed" for check in result.checks}
        assert passed == passed_under_pytest(tmp_path / student, tests, sources[student])
        assert not result.flags
    assert results["right"].score == results["right"].max_score > results["a"].score
