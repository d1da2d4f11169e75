"""A script runs as it would from a terminal, and each run finds the same working folder."""

import pytest
from grader.checks.program import StudentProgram
from sandbox_kit import code_for

from grader.checks.calls import snippet
from grader.checks.failure import Failure
from grader.checks.student import Student
from grader.errors import GraderError

READERS = {
    "input": "print(input(), input())",
    "read": "import sys\nprint(*sys.stdin.read().split())",
    "readline": "from sys import stdin\nprint(stdin.readline().strip(), stdin.readline().strip())",
    "iteration": "import sys\nprint(*[line.strip() for line in sys.stdin])",
    "bytes": "import sys\nprint(*sys.stdin.buffer.read().decode().split())",
    "descriptor": "print(*open(0).read().split())",
    "closed": "import sys\nwith sys.stdin as lines: print(*lines.read().split())",
    "fileinput": "import fileinput\nf = fileinput.input()\nprint(next(f).strip(), next(f).strip())",
    "until-the-end": "a = []\ntry:\n while True: a.append(input())\nexcept EOFError: print(*a)",
}


def run(launcher, source, **options):
    with code_for(launcher, source) as code:
        return StudentProgram(code).run(**options)


@pytest.mark.parametrize("way", READERS)
def test_every_way_to_read_gets_the_typed_lines_on_each_run(launcher, way):
    with code_for(launcher, READERS[way]) as code:
        assert StudentProgram(code).run(typed=["é", 2]).printed == "é 2\n"
        assert StudentProgram(code).run(typed=["c", "d"]).printed == "c d\n"


def test_the_conversation_has_the_typing_in_place(launcher):
    outcome = run(launcher, "print(2 * int(input('n? ')))", typed=["4", "unread"])
    assert outcome.printed == "n? 8\n"
    assert outcome.conversation == (("printed", "n? "), ("typed", "4"), ("printed", "8\n"))


@pytest.mark.parametrize(
    "source",
    ["input()\ninput('Age: ')", "input()\nwhile True:\n try: input('Age: ')\n except: pass"],
)
def test_asking_for_more_than_was_typed_is_put_in_plain_words(launcher, source):
    with pytest.raises(Failure) as caught:
        run(launcher, source, typed=["Ada"])
    assert caught.value.message == (
        "The program, with 'Ada' typed, asked for more input,"
        " but only 1 line was typed (it was asking 'Age:')."
    )


@pytest.mark.parametrize(
    ("ending", "status"),
    [("pass", 0), ("exit()", 0), ("sys.exit(3)", 3), ("sys.exit('No')", 1), ("os._exit(2)", 2)],
)
def test_arguments_and_exit_status(launcher, ending, status):
    source = f"import os, sys\nif __name__ == '__main__':\n print(sys.argv)\n {ending}"
    outcome = run(launcher, source, args=["a b", 1])
    assert (outcome.printed, outcome.status) == ("['work.py', 'a b', '1']\n", status)


def test_a_script_stops_at_its_first_error_and_gets_no_repairs(launcher):
    with pytest.raises(Failure) as caught:
        run(launcher, "def f(): return sum([])\nsum = 0\nf()\nprint('never')")
    assert (caught.value.fault.type, caught.value.fault.line) == ("TypeError", 1)


def test_each_run_starts_afresh(launcher):
    source = (
        "import atexit, decimal, os, tools\ntools.runs += 1\natexit.register(print, 'bye')\n"
        "print(tools.runs, decimal.getcontext().prec, open('words.txt').read())\n"
        "decimal.getcontext().prec = 2\nlog = open('log', 'a')\nlog.write('x')\n"
        "open('words.txt', 'w').write('new')\nos.mkdir('away')\nos.chdir('away')"
    )
    given = {"helpers": {"tools.py": "runs = 0"}, "data": {"words.txt": b"old"}}
    with code_for(launcher, source, **given) as code:
        for _ in range(2):
            outcome = StudentProgram(code).run()
            assert outcome.printed == "1 28 old\nbye\n"
            assert outcome.files == {"words.txt": "new", "log": "x"}
        assert code.runner.workers_lost == 0


def test_a_script_can_be_edited_limited_and_watched(launcher):
    with code_for(launcher, "print(1)\nn = 0\nwhile True: n += 1") as code:
        code.begin_case(steps=50, watch="quietly")
        with pytest.raises(Failure, match="still running"):
            StudentProgram(code).run()
        assert code.calls[-1].outcome.printed == "1\n"
        assert code.calls[-1].outcome.events
        code.program = code.program.with_code("work", {2: None}).without_demos()
        code.add_function("__main__")
        code.begin_case()
        assert StudentProgram(code).run().printed == "1\n"


FILES = """
import os, pathlib
def shout(name):
    beside = pathlib.Path(__file__).parent / name
    with open('out/loud.txt', 'w', newline='') as loud:
        loud.write(beside.read_text().upper() + '\\r\\n')
    os.remove('out/old.txt')
def save(text): open('saved', 'w').write(text)
def load(): return open(os.path.dirname(__file__) + '/saved').read()
"""


def test_data_files_and_given_files(launcher):
    data = {"poem.txt": b"mine", "out/old.txt": b""}
    with code_for(launcher, FILES, "shout", data=data) as code:
        shout = Student(code).shout
        assert shout.run("a", files={"a": "b"}).files["out/loud.txt"] == "B\n"
        assert shout.run("poem.txt").files == {"poem.txt": "mine", "out/loud.txt": "MINE\n"}
        with pytest.raises(Failure, match="left no file called 'quiet'"):
            shout.run("poem.txt").files["quiet"]
        with pytest.raises(GraderError, match="not a plain name"):
            shout.run("a", files={"../a": ""})


def test_plain_calls_of_one_case_share_their_files(launcher):
    with code_for(launcher, FILES, "save", "load") as code:
        student = Student(code)
        student.save("kept")
        assert student.load() == "kept"
        code.begin_case()
        with pytest.raises(FileNotFoundError) as caught:
            student.load()
        assert "minekit-" not in caught.value.message


def test_a_scripts_snippet_says_what_to_run_and_type(launcher):
    with code_for(launcher, "input()") as code:
        StudentProgram(code).run(typed=["100", ""], args=["a b"])
        assert snippet(code.calls).splitlines() == [
            "# Run your program with the arguments 'a b' after its name.",
            "# Type: 100",
            "# Press Enter without typing anything.",
        ]
