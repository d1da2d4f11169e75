"""A spec that cannot be used gets one message that names the cause, and exit status 2."""

import pytest
from kit import Refused, grade_source, minekit
from spec_kit import ANSWER, EXAMPLE, build_example, edited

from grader.cli import main

TOML, CHECKS, EXPECTED = "assignment.toml", "checks.py", "samples/expected.toml"


def appended(name, text):
    return {name: EXAMPLE[name] + text}


BEFORE_GRADING = {
    "`file` is missing": {TOML: ""},
    "straight quotes": edited(TOML, '"scores.py"', "\u201cscores.py\u201d"),
    "decimals with a point": edited(TOML, "points = 4", "points = 4,5"),
    "no-break space": edited(TOML, "file = ", "file =\xa0"),
    "in lower case": edited(TOML, "true", "True"),
    "`checks.letter.points` must be a number": edited(TOML, "points = 4", "points = -4"),
    "`checks.drop.points` must be a number": edited(TOML, "points = 3", 'points = "3"'),
    "`checks.drop-ties.hiden` is not a setting": edited(TOML, "hidden", "hiden"),
    "but [functions] lists": edited(TOML, 'function = "letter"', 'function = "leter"'),
    "not a Python name": edited(TOML, '["score"]', '["a, b"]'),
    "are the same test": appended(TOML, 'drop_ties = { function = "letter", points = 1 }'),
    "no slash": edited(TOML, "file =", 'name = "../x"\nfile ='),
    "must be more than 0": appended(TOML, "[limits]\ncpu_seconds = 0"),
    "at most 100": appended(TOML, "[late]\npercent_per_day = 150"),
    "not both": appended(TOML, "[late]\npercent_per_day = 5\ntiers = [{ days = 1, cap = 1 }]"),
    "window.py does not exist": edited(TOML, "file =", 'protected = ["window.py"]\nfile ='),
    "both forbids and requires": edited(
        TOML, "points = 4", 'points = 4, forbid = ["for"], require = ["for"]'
    ),
    "not 'sorted()'": edited(TOML, "points = 4", 'points = 4, forbid = ["sorted()"]'),
    "lists words.txt under `data`": edited(TOML, "file =", 'data = ["words.txt"]\nfile ='),
    "is outside it": edited(TOML, "file =", 'data = ["../solution/scores.py"]\nfile ='),
    "needs another name": appended(TOML, "[marks]\nScore = { points = 1 }"),
    "must start with a docstring": {"mistakes/plain.py": "def letter(score): pass"},
    "has no checks.py": {CHECKS: None},
    "solution": {"solution/scores.py": None},
    "starter": {"starter/scores.py": None},
    "has no expected.toml": {EXPECTED: None},
    "no table [other]": {"samples/other.py": ""},
    "no sample other.py": appended(EXPECTED, "[other]"),
    "lists 'tie'": edited(EXPECTED, "drop-ties", "tie"),
    "`drops-every-tie.looses` is not a setting": edited(EXPECTED, "loses", "looses"),
    "must list line numbers": appended(EXPECTED, 'lines = ["3"]'),
}
IN_CHECKS = {
    "line 3, cannot be loaded: SyntaxError": edited(CHECKS, '"AABBCCFF"', '"AABBCCFF" 1'),
    "line 1, cannot be loaded: ModuleNotFoundError": edited(
        CHECKS, "import pytest", "import pytset"
    ),
    "line 1, cannot be loaded: SystemExit": edited(CHECKS, "import pytest", "raise SystemExit"),
    "has no test_bars": edited(CHECKS, "test_bars", "test_bar"),
    "does not compile": {"solution/scores.py": "def letter(score)"},
    "gives it no points": appended(CHECKS, "def test_more(student): pass"),
    "no fixture is called `studnet`": edited(CHECKS, "test_bars(student)", "test_bars(studnet)"),
    "must have no `function`": edited(CHECKS, "test_bars(student)", "test_bars(program)"),
    "is async": edited(CHECKS, "def test_bars", "async def test_bars"),
    "test_drop has no case to run": edited(CHECKS, "[([70, 40, 90], [70, 90]), ([55], [])]", "[]"),
}


@pytest.mark.parametrize("cause", BEFORE_GRADING)
def test_broken_settings(tmp_path_factory, capsys, cause):
    folder = build_example(tmp_path_factory.mktemp("spec"), BEFORE_GRADING[cause])
    assert main(["verify", "--assignment", str(folder)]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message


@pytest.mark.parametrize("cause", IN_CHECKS)
def test_broken_checks(tmp_path, capfd, cause):
    with pytest.raises(Refused) as caught:
        grade_source(ANSWER, build_example(tmp_path, IN_CHECKS[cause]))
    assert cause in str(caught.value)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "command", [["verify"], ["check", "solution"], ["grade", "samples"]], ids=" ".join
)
def test_each_command_gives_one_message_for_broken_checks(tmp_path, command):
    build_example(tmp_path, IN_CHECKS["has no test_bars"])
    done = minekit(*command, "--assignment", ".", cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_read_the_same_however_they_are_saved(tmp_path, encoding):
    text = f'title = "Résumé"\n{EXAMPLE[TOML]}'.replace("\n", "\r\n")
    result = grade_source(
        {"scores.py": ANSWER}, build_example(tmp_path, {TOML: text.encode(encoding)})
    )
    assert (result.title, result.max_score) == ("Résumé", 10)
