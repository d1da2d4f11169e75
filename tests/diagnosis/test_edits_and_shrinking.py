"""The edits and the shrinker, with no worker."""

import ast
import contextlib
import marshal

import function_samples
import pytest
from kit import GOOD
from test_kinds_of_input import KINDS
from test_omissions import OMITTED
from test_scripts_and_classes import (
    CLASS,
    SCRIPT,
    WRONG,
)
from test_small_slips import SLIPS
from test_texts_and_rules import SCRIPTS, TEXTS

from grader.checks.failure import Failure
from grader.feedback.edits.edit import with_edit
from grader.feedback.experiments import Experiments
from grader.feedback.finding import catalogue
from grader.feedback.parsed import Source
from grader.feedback.search import MOST_NODES, edits_of
from grader.feedback.syntax_errors import syntax_mistake
from grader.sandbox.program import compile_program
from grader.sandbox.replies import Fault
from grader.spec.assignment import WHOLE_PROGRAM


def source_of(text, name):
    return Source(compile_program("work", {"work": ("work.py", text)}), name, name == WHOLE_PROGRAM)


def functions_after_edits(text, mistake):
    source = source_of(text, "f")
    for edit in edits_of(source):
        program = with_edit(source.program, source, edit)
        if edit.mistake == mistake and program:
            namespace = {}
            for code in program.main_module.code:
                exec(code, namespace)
            yield edit.subject.lineno, namespace["f"]


@pytest.mark.parametrize(
    ("body", "mistake", "line", "answer"),
    [
        ("return a < 3", "boundary-comparison", 2, True),
        ("return a - b", "swapped-values", 2, 1),
        ("return a - b * 2", "operator-precedence", 2, -2),
        ("return min(a, b)", "wrong-function", 2, 4),
        ("c = 7\n    return c", "wrong-variable", 3, 4),
        ("for c in (a, b):\n        return c", "return-inside-loop", 3, 4),
        ("for c in (a, b):\n        b = 0\n        a += c\n    return a", "harmful-line", 4, 3),
    ],
)
def test_an_edit_makes_the_change_that_its_mistake_stands_for(body, mistake, line, answer):
    answers = []
    for at, function in functions_after_edits(f"def f(a, b):\n    {body}\n", mistake):
        with contextlib.suppress(NameError):
            answers.append((at, function(3, 4)))
    assert (line, answer) in answers


@pytest.mark.parametrize(
    ("text", "name"), [(GOOD, "calculate_clues"), (CLASS, "Basket"), (SCRIPT, WHOLE_PROGRAM)]
)
def test_edits_compile_have_words_and_leave_the_students_tree_alone(text, name):
    source = source_of(text, name)
    before = [ast.dump(part.tree, include_attributes=True) for part in source.parts]
    edits = edits_of(source)
    programs = [with_edit(source.program, source, edit) for edit in edits]
    original = marshal.dumps(source.program.main_module.code)
    changed = [p for p in programs if p and marshal.dumps(p.main_module.code) != original]
    assert len(changed) > 0.9 * len(edits) > 20
    assert all(edit.mistake in catalogue() for edit in edits)
    assert [ast.dump(part.tree, include_attributes=True) for part in source.parts] == before


def test_huge_code_is_not_edited():
    text = "def f(a):\n" + "    a += 1\n" * MOST_NODES
    assert edits_of(source_of(text, "f")) == []


class Digits:
    """A task whose cases are texts. One with "7" is answered wrongly, and "9" alone crashes."""

    def __init__(self):
        self.tries = 0

    def simpler(self, case):
        for position in range(len(case)):
            yield case[:position] + case[position + 1 :]

    def first_failure(self, function, cases):
        self.tries += 1
        (case,) = cases
        if case.count("7") > 1:
            return Failure("wrong", case=case, symptom="returned")
        if "9" in case:
            return Failure("crash", case=case, fault=Fault("exception", "KeyError"))
        return None


def shrunk(task, failure):
    experiments = object.__new__(Experiments)
    experiments.task, experiments.function, experiments.is_costly = task, None, False
    return experiments.shrunk(failure)


def test_shrinking_ends_at_the_least_case_that_fails_in_the_same_way():
    task = Digits()
    assert shrunk(task, task.first_failure(None, ["7919372"])).case == "77"
    assert shrunk(task, task.first_failure(None, ["12934"])).case == "9"


def test_shrinking_is_bounded():
    task = Digits()
    failure = shrunk(task, task.first_failure(None, ["1" * 1000 + "77"]))
    assert task.tries < 200 and failure.case.endswith("77")


def test_a_hang_is_not_shrunk():
    hang = Failure("hang", case="1977", fault=Fault("cpu"))
    assert shrunk(Digits(), hang) is hang


@pytest.mark.parametrize(
    ("start", "word"),
    [
        ("!pip install numpy", "notebook"),
        ("%matplotlib inline", "notebook"),
        ("%%time", "notebook"),
        ('Python 3.12.5 (main, Aug  7 2024, 05:32:06) on darwin\nType "help".', "IDLE"),
        ("Python 3.11.4 (tags/v3.11.4:d2340ef, Jun  7 2023) [MSC v.1934 64 bit]", "IDLE"),
        (">>> x = 1", "IDLE"),
        ("<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> main", "conflict"),
        ("def f():\n<<<<<<< HEAD\n    x = 1\n=======\n    x = 2\n>>>>>>> main", "conflict"),
        ("def f():\n    x = 1\n    !ls", "notebook"),
        ("```python", "chat"),
    ],
)
def test_text_that_is_not_python_is_named(start, word):
    module = source_of(f"{start}\n{GOOD}", "f").program.main_module
    assert word in syntax_mistake(module, ()).message


def test_every_general_mistake_has_a_sample():
    sampled = {*function_samples.SAMPLES, *(name for _, name in WRONG), *TEXTS, *SCRIPTS}
    sampled |= {*OMITTED, *KINDS, *SLIPS}
    assert set(catalogue()) - sampled == set()
