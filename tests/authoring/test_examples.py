"""The example specs, `minekit new`, and the tutorial that quotes them."""

import re

import pytest
from kit import contents, grade_source, grade_sources, minekit
from spec_kit import EXAMPLES, PAGE

from grader.cli import main


def solution_of(name):
    (file,) = (EXAMPLES / name / "solution").glob("*.py")
    return file.read_text("utf-8")


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir()))
def test_an_example_is_proved(name):
    done = minekit("verify", "--assignment", EXAMPLES / name)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


def test_life_takes_under_15_lines():
    assert len((EXAMPLES / "life/checks.py").read_text("utf-8").splitlines()) < 15


def test_new_writes_the_spec_of_the_tutorial_and_never_overwrites(tmp_path, capsys):
    assert main(["new", str(tmp_path / "lab1")]) == 0
    written = contents(tmp_path / "lab1")
    quoted = re.findall(r"^`([\w./-]+)`\n\n```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    assert len(quoted) == 3
    for name, text in quoted:
        assert written[name].decode().splitlines() == text.splitlines()
    assert main(["new", str(tmp_path / "lab1")]) == 2
    assert "exists already" in capsys.readouterr().err


def test_students_are_told_what_the_tutorial_says():
    strict = "def letter(score):\n return 'A' if score > 90 else 'B' if score > 80 else 'C'"
    check = grade_source(strict, EXAMPLES / "scores").checks[0]
    assert check.points == 2
    assert f"`{check.message.removeprefix('2 of 4 cases pass. ')}`" in PAGE


def test_students_of_an_existing_test_file_are_told_what_the_manual_says():
    wrong = solution_of("initials").replace("+=", "=")
    result = grade_source(wrong, EXAMPLES / "initials")
    assert any(f"`{check.message}`" in PAGE for check in result.checks if check.message)
    assert [mistake.line for mistake in result.mistakes] == [4]


def test_a_script_is_shown_as_a_conversation():
    wrong = 'print("That is", float(input("Degrees? ")) * 2, "F")'
    result = grade_source(wrong, EXAMPLES / "temperature")
    assert result.checks[0].function == result.mistakes[0].function == "temperature.py"
    said = (("printed", "Degrees? "), ("typed", "0"), ("printed", "That is 0.0 F\n"))
    assert result.checks[0].evidence.conversation == said
    assert result.notes == ()


def test_a_class_is_told_of_in_its_own_terms():
    start = "class Account:\n def __init__(self, owner, balance): self.balance = balance\n"
    sources = {
        "lax": start + " def withdraw(self, amount): self.balance -= amount",
        "other": start + " def withdraw(self, n):\n  if n == 1: raise KeyError(n)",
        "idle": start + " def deposit(self, amount): pass",
        "forgetful": start + " def transfer(self, n, other): self.balance -= n",
    }
    lax, other, idle, forgetful = grade_sources(sources, EXAMPLES / "bank").values()
    assert (
        lax.checks[1].message
        == "account.withdraw(1) raised no exception, but it should raise ValueError."
    )
    assert other.checks[1].message.endswith("(KeyError: 1), but it should raise ValueError.")
    assert idle.checks[0].message.endswith("`account.balance` was 10, but 15 was expected.")
    assert idle.checks[0].evidence.reproduce.endswith("account.deposit(5)\nprint(account.balance)")
    assert forgetful.checks[2].message.endswith("`account2.balance` was 1, but 5 was expected.")


def test_printing_every_answer_earns_nothing():
    answers = ("32.0", "212.0", "-40.0", "97.9", "-459.7")
    prints = "".join(f"print('That is {answer} F')\n" for answer in answers)
    source = f"while False: pass\nprint('Too cold, Too cold')\n{prints}"
    assert grade_source(source, EXAMPLES / "temperature").score == 0


def test_an_untouched_class_is_shown_as_unwritten():
    starter = (EXAMPLES / "bank/starter/bank.py").read_text("utf-8")
    result = grade_source(starter, EXAMPLES / "bank")
    assert [mistake.id for mistake in result.mistakes] == ["not-implemented"]
