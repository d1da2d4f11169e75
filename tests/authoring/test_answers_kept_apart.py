"""What the tests know does not reach a student, or earn them points unseen."""

import json

import pytest
from kit import contents, minekit, write

ANSWER = "def double(n):\n    return 2 * n\n"
WITH_A_SET_UP = """
import unittest

from gradescope_utils.autograder_utils.decorators import visibility

import work

LARGE = 424242


class TestDouble(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.negative = {-737373: -1474746}

    def setUp(self):
        self.small = [1, 2]
        self.large = [LARGE, 515151]
        self.both = 0

    def test_small(self):
        for n in [*self.small, self.both]:
            self.assertEqual(work.double(n), n + n)

    @visibility("hidden")
    def test_large(self):
        for n in [*self.large, *self.negative, self.both]:
            self.assertEqual(work.double(n), n + n)
"""


def spec_with(folder, files):
    write(folder / "assignment.toml", 'file = "work.py"\ntests = ["test_work.py"]\n')
    write(folder / "solution" / "work.py", ANSWER)
    write(folder / "starter" / "work.py", "def double(n):\n    pass\n")
    for name, text in files.items():
        write(folder / name, text)
    return folder


def graded(tmp_path, spec, **students):
    for student, files in students.items():
        for name, text in files.items():
            write(tmp_path / "class" / student / name, text)
    run = minekit("grade", tmp_path / "class", "--assignment", spec, "--out", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    paths = {student: tmp_path / "out/students" / student / "result.json" for student in students}
    return {student: json.loads(path.read_bytes()) for student, path in paths.items()}


def test_data_that_a_shared_set_up_stores_for_hidden_tests_stays_out_of_a_handout(tmp_path):
    spec = spec_with(tmp_path / "spec", {"test_work.py": WITH_A_SET_UP})
    run = minekit("handout", "--assignment", spec, "--out", tmp_path / "handout")
    assert run.returncode == 0, run.stderr
    shipped = b"".join(contents(tmp_path / "handout/.minekit/assignment").values())
    assert b"self.small = [1, 2]" in shipped and b"self.both = 0" in shipped
    assert not [secret for secret in (b"424242", b"515151", b"737373") if secret in shipped]

    results = graded(
        tmp_path,
        spec,
        right={"work.py": ANSWER},
        wrong={"work.py": ANSWER.replace("2 * n", "2 * abs(n)")},
    )
    assert [result["score"] for result in results.values()] == [2, 1]


@pytest.mark.parametrize("is_used_by_the_solution", [False, True])
def test_code_that_imports_a_helper_of_the_tests_is_flagged(tmp_path, is_used_by_the_solution):
    tests = "import work, expected\ndef test_it():\n    assert work.double(4) == expected.double(4)"
    files = {"test_work.py": tests, "expected.py": ANSWER}
    if is_used_by_the_solution:
        files["solution/work.py"] = f"import expected\n{ANSWER}"
    results = graded(
        tmp_path,
        spec_with(tmp_path / "spec", files),
        at_the_top={"work.py": "from expected import double\n"},
        in_a_call={"work.py": "def double(n):\n import expected\n return expected.double(n)\n"},
        own_file={"work.py": "from expected import double\n", "expected.py": ANSWER},
        tries_it={"work.py": f"{ANSWER}if __name__ == '__main__':\n    import test_work\n"},
    )
    flagged = set()
    for student, result in results.items():
        if "imports-the-tests" in [flag["id"] for flag in result["flags"]]:
            flagged.add(student)
    assert flagged == (set() if is_used_by_the_solution else {"at_the_top", "in_a_call"})
