"""The answer key behaves correctly, and is worth nothing as a submission."""

import copy
import random
import re
import runpy
import shutil

import pytest
from fresh_machine import SETTINGS, bundle, hidden_spec, refusal, result_in
from kit import BUNDLED, CORRECT, FILE, GOOD, ROOT, settings_of, write


def key_of(name):
    return runpy.run_path(str(ROOT / "specs" / name / "key.py"))["answer"]


def correct_functions(name):
    functions = {}
    exec((CORRECT / settings_of(name)["file"]).read_text(encoding="utf-8"), functions)
    return functions


def grid_of(values, rows, cols, chance):
    return [chance.choices(values, k=cols) for _ in range(rows)]


@pytest.mark.parametrize("seed", range(3))
def test_it_does_what_correct_code_does(seed, capsys):
    chance = random.Random(seed)

    def compare(name, function, *arguments):
        theirs = copy.deepcopy(arguments)
        key_of(name)(function, *arguments)
        printed = capsys.readouterr().out
        correct_functions(name)[function](*theirs)
        assert (arguments, printed) == (theirs, capsys.readouterr().out)

    for rows, cols in ((1, 1), (1, 6), (7, 3), (9, 9)):
        board = grid_of([0, 0, 0, 9], rows, cols, chance)
        for function in ("calculate_clues", "show_mines", "show_stats"):
            compare("library", function, board)
        mines = grid_of([False] * 12 + [True], rows, cols, chance)
        marked = grid_of([False] * 6 + [True], rows, cols, chance)
        mines[0][0] = marked[0][0] = False
        counts = grid_of([77], rows, cols, chance)
        compare("neighbors", "count_neighbors", mines, counts)
        compare("neighbors", "uncover", counts, marked, grid_of([False], rows, cols, chance), 0, 0)


@pytest.mark.parametrize(
    "name, typed, shown",
    [
        ("library", "5\n8\n", "9 tiles = 5"),
        ("neighbors", "3\n3\n0\n1\nplay\ndig 0 0\n", "You win"),
        ("buttons", "".join(f"dig {n // 10} {n % 10}\n" for n in range(100)), "Boom"),
    ],
    ids=BUNDLED,
)
def test_the_provided_program_runs_on_it(machine, handouts, tmp_path, name, typed, shown):
    folder = shutil.copytree(handouts[name], tmp_path / "my work")
    key = machine.run(folder, "python", "check.py", "--answer-key", "--text", typed=typed)
    assert key.returncode == 0 and shown in key.stdout and "Still to" not in key.stdout, key.stdout
    assert "Still to write" in machine.run(folder, "make", "play", typed=typed).stdout
    assert shown in machine.run(folder, "make", "play", "SOLUTION=1", typed=typed).stdout


def test_importing_or_copying_it_earns_nothing(machine, handouts, tmp_path):
    settings = settings_of("neighbors")  # the three assignments share one key
    folder = shutil.copytree(handouts["neighbors"], tmp_path / "my work")
    shutil.copytree(folder / ".minekit/grader", folder / "grader")
    shutil.copy(folder / ".minekit/assignment/key.py", folder)
    calls = ""
    for function, parameters in settings["functions"].items():
        names = ", ".join(parameters)
        calls += f"def {function}({names}):\n    answer({function!r}, {names})\n"
    pasted = (folder / "grader/minesweeper/answer_key.py").read_text(encoding="utf-8")
    for source in ("from key import answer\n", pasted):
        write(folder / settings["file"], source + calls)
        done = machine.run(folder, "python", "check.py")
        assert (done.returncode, result_in(folder)["score"]) == (1, 0), done.stdout


def test_a_copied_spec_keeps_the_key_only_while_it_keeps_the_solution(tmp_path):
    spec = tmp_path / "spec"
    shutil.copytree(
        ROOT / "specs/library", spec, ignore=shutil.ignore_patterns("sample*", "key.py")
    )
    key = bundle("handout", spec, tmp_path / "lab") / ".minekit/assignment/key.py"
    assert key.read_bytes() == (ROOT / "specs/library/key.py").read_bytes()
    write(spec / "solution" / FILE, GOOD)
    bundle("handout", spec, tmp_path / "lab")
    assert not key.exists()


def test_a_spec_with_no_key_says_so_and_a_broken_key_is_refused(machine, tmp_path, capsys):
    spec = hidden_spec(tmp_path / "spec")
    write(spec / "assignment.toml", 'play = "demo.py"\n' + SETTINGS)
    write(spec / "starter/demo.py", "import twice\nprint(twice.double(21))\n")
    folder = bundle("handout", spec, tmp_path / "lab")
    done = machine.run(folder, "make", "play", "SOLUTION=1")
    assert done.returncode and "has no answer key" in done.stdout
    assert "has no answer key" in (folder / "handout.html").read_text(encoding="utf-8")

    write(spec / "key.py", "")
    assert re.search(r"key\.py must define answer", refusal(capsys, "handout", spec, folder))
    write(spec / "key.py", "def answer(function, number):\n    return {21: 42}[number]\n")
    done = machine.run(bundle("handout", spec, folder), "make", "play", "SOLUTION=1")
    assert done.stdout.endswith("\n42\n")
