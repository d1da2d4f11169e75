"""Each handout, used as a student would, on a computer where nothing can be installed."""

import json
import os
import shutil
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from fresh_machine import ANSWER, SCORES, SETTINGS, bundle, check_under_wine, hidden_spec, result_in
from kit import (
    BUNDLED,
    FILE,
    FULL,
    GOOD,
    ROOT,
    grade_source,
    replacing,
    settings_of,
    write,
    write_all,
)

STOPS = "raise SystemExit('a file of the student ran')"
SHADOWS = ("string", "random", "pytest", "subprocess", "signal", "zlib", "json", "grader", "jinja2")


@pytest.fixture(scope="module")
def used_folder(handouts, tmp_path_factory):
    """One copy for most tests, since a first check takes longer than later ones."""
    folder = tmp_path_factory.mktemp("Zoë's downloads") / "CS 101: lab [1]"
    return shutil.copytree(handouts["library"], folder)


@pytest.fixture
def library(used_folder):
    """A handout with correct work in it. Files that a test adds are removed afterwards."""
    write(used_folder / FILE, GOOD)
    before = set(used_folder.glob("*.py"))
    yield used_folder
    for path in set(used_folder.glob("*.py")) - before:
        path.unlink()


def assert_full_marks(done, folder):
    assert done.returncode == 0, done.stdout
    assert result_in(folder)["score"] == FULL


@pytest.mark.parametrize("name", BUNDLED)
def test_the_starter_fails_and_the_solution_passes(machine, handouts, tmp_path, name):
    settings = settings_of(name)
    folder = shutil.copytree(handouts[name], tmp_path / "my work")
    starter = machine.run(tmp_path, "python", folder / "check.py")
    assert (starter.returncode, result_in(folder)["score"]) == (1, 0), starter.stdout

    shutil.copy(ROOT / "solution" / name / settings["file"], folder)
    solution = machine.run(folder, "make", "check")
    assert (solution.returncode, result_in(folder)["score"]) == (0, SCORES[name]), solution.stdout

    for protected in settings.get("protected", ()):
        write(folder / protected, "CHANGED = True\n")
        assert machine.run(folder, "python", "check.py").returncode == 1
        assert result_in(folder)["deductions"][0]["id"] == "provided-code-changed"


def test_the_oldest_python(oldest_machine, library):
    assert_full_marks(oldest_machine.run(library, "python", "check.py"), library)
    assert result_in(library)["python"].startswith("3.10.")


def test_windows(library, tmp_path):
    folder = shutil.copytree(library, tmp_path / "lab 1")  # Windows allows no colon
    write_all(folder, {f"{name}.py": STOPS for name in SHADOWS if name != "random"})
    assert_full_marks(check_under_wine(folder), folder)


def test_the_trimmed_checker_gives_the_kits_own_feedback(machine, library):
    source = replacing("show_mines", "print(board)")
    source = replacing("calculate_clues", "board[len(board)][0] = 1", base=source)
    write(library / FILE, source)
    machine.run(library, "python", "check.py")
    ours, theirs = json.loads(grade_source(source).to_json()), result_in(library)
    assert len(ours["mistakes"]) == 2
    assert (theirs["checks"], theirs["mistakes"]) == (ours["checks"], ours["mistakes"])


def test_nothing_that_the_student_has_written_or_set_gets_in(machine, library, tmp_path):
    bare = tmp_path / "bare"  # where no installed .pth file imports them before check.py can act
    write_all(library, {f"{name}.py": STOPS for name in SHADOWS if name != "random"})
    write_all(tmp_path, {f"{name}.py": STOPS for name in SHADOWS})
    assert machine.run(library, "python", "-I", "-m", "venv", "--without-pip", bare).returncode == 0
    settings = {
        "PYTHONPATH": str(tmp_path),
        "PIP_TARGET": str(tmp_path),
        "PYTEST_PLUGINS": "string",
        "PYTEST_ADDOPTS": "--no-such-option",
        "PYTHONOPTIMIZE": "2",
        "PYTHONWARNINGS": "error",
    }
    assert_full_marks(machine.run(library, bare / "bin/python", "check.py", **settings), library)


def test_another_installed_pytest_and_its_plugins_are_not_used(machine, library, tmp_path):
    assert machine.run(tmp_path, "python", "-m", "venv", "--without-pip", ".").returncode == 0
    (installed,) = tmp_path.glob("lib/*/site-packages")
    files = {f"{name}.py": STOPS for name in ("pytest", "pluggy", "grader", "plugin")}
    files["plugin-1.dist-info/METADATA"] = "Name: plugin\nVersion: 1\n"
    files["plugin-1.dist-info/entry_points.txt"] = "[pytest11]\npytest_timeout = plugin\n"
    write_all(installed, files)
    assert_full_marks(machine.run(library, tmp_path / "bin/python", "check.py"), library)


# Runs check.py as IDLE or Thonny does. Their streams have no buffer or file number, and what is
# written past them is lost. Their shell lives on, with the student's module already imported.
EDITOR = """
import os, sys
editor, *typed = sys.argv.pop(1).split(",")
window = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

class Shell:
    encoding, write, flush = "utf-8", window.write, window.flush
    def readline(self): return typed.pop(0) + "\\n"
    def isatty(self): return True

sys.stdin = sys.stdout = sys.stderr = Shell()
if editor == "thonny":
    sys.__stdin__ = sys.__stdout__ = sys.__stderr__ = sys.stdout
if typed:
    import minesweeper_library
path = sys.path[:]
with open("check.py") as file:
    exec(file.read(), {"__name__": "__main__", "__file__": os.path.abspath("check.py")})
assert sys.path == path
if "--answer-key" in sys.argv:
    import minesweeper_library
    print("Then from", os.path.basename(minesweeper_library.__file__))
print(">>>")
"""


@pytest.mark.parametrize("editor", ["idle", "thonny"])
def test_an_editor_gets_the_output_and_a_renamed_file_is_found(machine, library, editor):
    (library / FILE).rename(library / "okafor.py")
    write_all(library, {"subprocess.py": STOPS, "signal.py": STOPS})
    done = machine.run(library, "python", "-c", EDITOR, editor)
    assert_full_marks(done, library)
    assert done.stdout.startswith("Minesweeper library") and done.stdout.endswith(">>>\n")


@pytest.mark.parametrize("editor", ["idle", "thonny"])
def test_in_an_editor_the_answer_key_gets_what_is_typed(machine, library, editor):
    write_all(library, {FILE: "", "signal.py": STOPS, "grader.py": STOPS})
    done = machine.run(library, "python", "-c", EDITOR, f"{editor},5,8", "--answer-key")
    assert "9 tiles = 5" in done.stdout, done.stdout
    assert done.stdout.endswith(f"Then from {FILE}\n>>>\n")


def test_a_closed_pipe_shows_no_traceback(machine, library):
    assert machine.run(library, "sh", "-c", "python check.py | true").stdout == ""


def test_bytecode_is_kept_but_never_that_of_an_earlier_zip(machine, library, tmp_path):
    machine.run(library, "python", "check.py", PYTHONDONTWRITEBYTECODE="1")
    for folder in ("grader/sandbox", "grader/sandbox/worker", "site-packages/jinja2"):
        assert list((library / ".minekit" / folder).glob("__pycache__/*.pyc"))

    # Python goes by a file's time and size, and a newer zip may hold a file of the same size.
    spec, times = hidden_spec(tmp_path / "spec"), set()
    for text in ("A = 1", "A = 2"):
        write(spec / "starter/tools.py", text)
        with zipfile.ZipFile(bundle("handout", spec, tmp_path / "lab.zip")) as archive:
            (tools, *_) = [each for each in archive.infolist() if "tools.py" in each.filename]
            times.add(tools.date_time)
    assert len(times) == 2


def test_a_folder_that_cannot_be_written(machine, handouts, tmp_path):
    """Files stand where folders are needed, which stops even the administrator."""
    folder = shutil.copytree(handouts["library"], tmp_path / "lab")
    write_all(folder, {FILE: GOOD, "feedback": "", ".minekit/__pycache__": ""})
    done = machine.run(folder, "python", "check.py", HOME=str(tmp_path), TMPDIR=str(tmp_path))
    (report,) = tmp_path.glob("feedback-*/report.html")
    assert done.returncode == 0 and str(report) in done.stdout, done.stdout
    assert list(tmp_path.glob(".cache/minekit/**/*.pyc"))


def test_a_clone_with_windows_line_endings_and_a_greedy_gitignore(machine, handouts, tmp_path):
    if not shutil.which("git", path=os.defpath):
        pytest.skip("cloning needs git")
    folder = shutil.copytree(handouts["library"], tmp_path / "lab")
    write_all(folder, {FILE: GOOD, ".gitignore": "*.json\n*.toml\n*.html\nsite-packages/\n_*\n"})
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    git += ["-c", "core.autocrlf=true"]
    for step in ("init", "add .", "commit -m Lab", "clone . ../clone"):
        assert machine.run(folder, *git, *step.split()).returncode == 0
    clone = tmp_path / "clone"
    assert b"\r\n" in (clone / "check.py").read_bytes()
    assert_full_marks(machine.run(clone, "make", "check"), clone)
    assert ".minekit/" not in machine.run(clone, *git, "status", "--short").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines student code")
def test_student_code_is_as_confined_as_under_the_kit(machine, library, tmp_path):
    body = f"open({str(write(tmp_path / 'secret', 'x'))!r})\nprint(board)"
    source = replacing("show_mines", body)
    write(library / FILE, source)
    machine.run(library, "python", "check.py")
    assert result_in(library)["checks"][0]["message"] == grade_source(source).checks[0].message


def test_hidden_points_are_told_and_a_missing_package_is_named(machine, tmp_path):
    spec = hidden_spec(tmp_path / "spec")
    write(spec / "assignment.toml", 'packages = ["tomli_w"]\n' + SETTINGS)
    folder = bundle("handout", spec, tmp_path / "lab")
    for workflow in (".gitlab-ci.yml", ".github/workflows/check.yml"):
        assert "python -m pip install tomli_w\n" in (folder / workflow).read_text()
    write(folder / "twice.py", "import tomli_w\n" + ANSWER)

    assert machine.run(tmp_path, "python", "-m", "venv", "--without-pip", "bare").returncode == 0
    without = machine.run(folder, tmp_path / "bare/bin/python", "check.py")
    assert without.returncode == 2 and without.stdout.endswith("-m pip install tomli_w\n")

    done = machine.run(folder, sys.executable, "check.py")
    result = result_in(folder)
    assert (done.returncode, result["score"], result["max_score"]) == (0, 2, 2), done.stdout
    assert result["hidden_points"] == 3 and "Hidden checks, worth 3" in done.stdout


def test_in_ci_it_annotates_and_leaves_the_files_that_workflows_name(machine, library, tmp_path):
    summary = tmp_path / "summary.md"
    write(library / FILE, "import random\n\ndef show_mines(board)\n")
    variables = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(library),
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    done = machine.run(library, "python", "check.py", **variables)
    assert f"\n::error file={FILE},line=3,title=" in done.stdout
    assert "0 / 20" in summary.read_text(encoding="utf-8")
    assert "path: feedback/" in (library / ".github/workflows/check.yml").read_text()
    junit = (library / ".gitlab-ci.yml").read_text().partition("junit: ")[2].strip()
    assert ElementTree.parse(library / junit).find(".//failure") is not None


def test_a_used_handout_can_be_zipped_whole_and_handed_in(machine, library, tmp_path):
    machine.run(library, "python", "check.py")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in library.rglob("*"):
            archive.write(path, path.relative_to(library.parent))
    assert_full_marks(machine.run(library, "python", "check.py", tmp_path / "all.zip"), library)


def test_check_py_says_what_is_missing(machine, library, tmp_path):
    alone = machine.run(tmp_path, "python", shutil.copy(library / "check.py", tmp_path))
    assert alone.returncode == 2 and alone.stdout.startswith("The hidden folder .minekit is not")
    pretend = "import sys; sys.version_info = (3, 8); import check; sys.exit(check.main())"
    old = machine.run(library, "python", "-c", pretend)
    assert old.returncode == 2 and old.stdout.startswith("This needs Python 3.10 or newer")
