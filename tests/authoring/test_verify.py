"""`minekit verify` proves the bundled assignments, and says what differs in one that is wrong."""

import pytest
from kit import minekit
from spec_kit import ANSWER, EXAMPLE, build_example, edited


@pytest.mark.parametrize(
    "name, scores", [("library", "22/20"), ("neighbors", "6/5"), ("buttons", "10/10")]
)
def test_a_bundled_assignment_is_proved(name, scores):
    done = minekit("verify", *([] if name == "library" else ["--assignment", name]), timeout=280)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"The solution scores {scores}.\nThe starter scores 0/" in done.stdout
    assert done.stdout.endswith(f"{name} is proved.\n")


def test_every_difference_is_told(tmp_path):
    crash = ANSWER.replace("scores.remove", "socres.remove")
    changes = {
        "solution/scores.py": EXAMPLE["samples/drops-every-tie.py"],
        "starter/scores.py": "def letter(score)\n",
        "samples/drops-every-tie.py": ANSWER,
        "samples/renamed.py": ANSWER.replace("show_bars", "showBars"),
        "samples/misnamed.py": crash,
        "samples/unlocated.py": ANSWER,
        "samples/either/scores.py": crash,
        "samples/empty/notes.docx": "",
        "samples/expected.toml": """
            drops-every-tie = { loses = ["drop-ties"], deductions = ["wrong-name"] }
            renamed = {}
            misnamed = { loses = ["drop", "drop-ties"], mistakes = ["exits"], lines = [1] }
            either.loses = ["drop", "drop-ties"]
            either.mistakes = ["exits|undefined-name"]
            either.lines = [4, 5]
            unlocated = { lines = [3] }
            empty = {}
        """,
    }
    done = minekit("verify", "--assignment", build_example(tmp_path, changes))
    told = {part.split(" (")[0]: part for part in done.stdout.split("\n\n")[1:-1]}
    assert done.returncode == 1
    assert list(told) == [
        "the solution",
        "the starter",
        "drops-every-tie",
        "renamed",
        "misnamed",
        "unlocated",
        "empty",
    ]
    assert (
        "loses drop-ties, but should pass it: drop_lowest([63, 63, 88]) left its list as [88]"
        in told["the solution"]
    )
    assert "line 1" in told["the starter"]
    assert (
        "passes drop-ties, but should lose it\n  should get the deduction wrong-name"
        in told["drops-every-tie"]
    )
    assert "gets the deduction wrong-name, but should not" in told["renamed"]
    assert "is told of undefined-name, but should be told of exits" in told["misnamed"]
    assert "on line 5, which is not among [1]" in told["misnamed"]
    assert "is pointed at no line, but should be at one of [3]" in told["unlocated"]
    assert "was not graded" in told["empty"]


def test_a_check_that_the_starter_passes_is_not_proved(tmp_path):
    done = minekit(
        "verify", "--assignment", build_example(tmp_path, edited("checks.py", '== "###', '!= "###'))
    )
    assert done.returncode == 1
    assert "The starter scores 2/10." in done.stdout
    assert "passes bars, but should lose it" in done.stdout


def test_a_check_that_crashes_is_the_graders_fault(tmp_path):
    done = minekit(
        "verify",
        "--assignment",
        build_example(tmp_path, edited("checks.py", "== grade", "== garde")),
    )
    assert done.returncode == 3
    assert "NameError" in done.stdout
    assert "scores 0" not in done.stdout


def test_a_wrong_program_that_can_name_nobodys_mistake_is_not_proved(tmp_path):
    strict = '"""Too strict"""\n' + ANSWER.replace(">=", ">")
    changes = {
        "mistakes/a.py": strict,
        "mistakes/b.py": strict,
        "mistakes/c.py": f'"""Fine"""\n{ANSWER}',
    }
    done = minekit("verify", "--assignment", build_example(tmp_path, changes))
    assert done.returncode == 1
    assert "Mistakes that get their name: 1 of 3." in done.stdout
    assert "is told of a, and never" in done.stdout and "fails no visible check" in done.stdout
