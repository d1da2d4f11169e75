"""The judge's work grows in proportion to a submission, and machine trouble gets one line."""

import errno
import json
import random
import sys
import tracemalloc

import pytest
from kit import ROOT, grade_source, minekit_here, read_result, replacing

from grader.checks.uses import Reach
from grader.sandbox import supervisor, values
from grader.sandbox.program import compile_program

# Each "#" becomes the number of the repeat, so that names are many or shared.
PIECES = [
    "if __name__:0",
    "if __name__ == '__main__':\n import m#, random",
    "def f#(a): return f0(a) + v# + random.x# + sum(a)",
    "def f(): return v0",
    "f = f#()",
    "v# = v0",
    "v0 = [v#]",
    "sum = 0",
    "import random, m#",
    "from m# import *",
    "random = m#",
    "class C#:\n def m(self): return lambda: lambda: C0",
    "for v# in v0: print(v#)",
]


def work_for(pieces, repeats):
    """How many lines of Python the judge runs to prepare a file of so many repeats."""
    lines = [piece.replace("#", str(number)) for number in range(repeats) for piece in pieces]
    sources = {"work": ("work.py", "\n".join(lines))}
    for name in sorted(sys.stdlib_module_names)[: repeats // 4]:
        sources[name] = (f"{name}.py", "x = 1")
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        program = compile_program("work", sources)
        program.demos_in("work.py")
    finally:
        sys.settrace(earlier)
    assert not program.main_module.error
    return count


@pytest.mark.parametrize("seed", range(12))
def test_four_times_the_code_is_about_four_times_the_work(seed):
    pieces = [PIECES[seed], *random.Random(seed).sample(PIECES, 3)]
    assert work_for(pieces, 48) < 4.5 * work_for(pieces, 12)


CALLING_PIECES = [
    "x = x",
    "print(x, x)",
    "class A#:\n def m(self): self.m(); x.m\nA#()",
    "def g#(): return x.m(x)\ng#()",
    "from tools import *",
]


@pytest.mark.parametrize("seed", range(5))
def test_the_work_for_a_rule_is_in_proportion_to_the_code(seed):
    pieces = random.Random(seed).choices(CALLING_PIECES, k=500)
    source = "\n".join(piece.replace("#", str(number)) for number, piece in enumerate(pieces))
    sources = {"work": ("work.py", source), "tools": ("tools.py", "def tidy(a): a.sort()")}
    script = Reach(compile_program("work", sources), "__main__")
    assert len(script.links) + len(script.uses) < len(source)


ITEMS = [[], [[]], {"tuple": []}, {"set": []}, {"deque": []}, 10**6, 0.5, "ab", '[,"\\', None]


@pytest.mark.parametrize("seed", range(len(ITEMS)))
def test_a_replys_weight_bounds_the_memory_that_it_takes(seed):
    kinds = [ITEMS[seed], random.Random(seed).choice(ITEMS)]
    line = json.dumps(kinds * 2000, separators=(",", ":")).encode()
    tracemalloc.start()
    value = values.parse(line)
    taken, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(value) == 4000 and taken < 3 * supervisor.weight_of(line)


def test_printed_brackets_and_commas_weigh_no_more_than_other_text():
    line = json.dumps(["some", "[0, 0], " * 5000]).encode()
    assert supervisor.weight_of(line) < 1.01 * len(line)


@pytest.mark.parametrize(
    ("number", "cause"), [(errno.ENOSPC, "is full"), (errno.EMFILE, "too many files are open")]
)
@pytest.mark.parametrize("place", ["tempfile.mkdtemp", "subprocess.Popen"])
def test_machine_trouble_is_one_line_that_names_the_cause(
    tmp_path, monkeypatch, place, number, cause
):
    def fail(*_, **__):
        raise OSError(number, "trouble")

    monkeypatch.setattr(place, fail)
    assert minekit_here("check", ROOT / "solution/library", "--out", tmp_path).returncode == 3
    message = read_result(tmp_path / "result.json").message
    assert cause in message and "\n" not in message


def test_a_write_that_fails_on_a_full_disk_is_not_the_students_fault(monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    source = replacing("show_stats", f"raise OSError({errno.ENOSPC}, 'No space left on device')")
    monkeypatch.setattr("tempfile.TemporaryFile", fail)
    result = grade_source(source)
    assert (result.status, result.score) == ("error", None) and "is full" in result.message
