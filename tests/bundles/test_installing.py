"""The kit itself on a fresh machine: through make, and from a wheel."""

import csv
import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from kit import FILE, FULL, GOOD, ROOT, contents, write

SET_UP = importlib.util.spec_from_file_location("set_up", ROOT / "set_up.py")
set_up = importlib.util.module_from_spec(SET_UP)
SET_UP.loader.exec_module(set_up)

# Plays the parts of venv and pip, and notes each call. The first pip is killed halfway.
STAND_IN_PYTHON = """#!/bin/sh
case "$3" in
    venv) echo venv >> log; mkdir -p .venv/bin; cp python .venv/bin;;
    pip) echo "pip$PIP_TARGET" >> log; [ -e killed ] || { touch killed; kill -9 $$; };;
esac
"""


@pytest.fixture
def make(machine):
    """Runs the repository's Makefile, with this environment in place of its own."""

    def run(*arguments, **options):
        ready = ["SET_UP=true", f"VENV_PYTHON='{sys.executable}'"]
        return machine.run(ROOT, "make", *ready, *arguments, **options)

    return run


def test_make_grade_and_check_take_any_folder_name(make, tmp_path):
    work = write(tmp_path / "O'Neil's $class/mira.py", GOOD).parent
    graded = make("grade", f"SUBMISSIONS={work}", f"OUT={tmp_path}/by make")
    assert graded.returncode == 0, graded.stdout
    with (tmp_path / "by make/grades.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["score"]) for row in csv.DictReader(file)] == [FULL]

    checked = make("check", "ASSIGNMENT=neighbors", "OUT=~/a b", HOME=str(tmp_path))
    assert checked.returncode and "0 / 5" in checked.stdout, checked.stdout
    assert (tmp_path / "a b/report.html").is_file()


def test_make_play(make):
    assert "9 tiles = 5" in make("play", "SOLUTION=1", typed="5\n8\n").stdout
    assert "Still to write: show_stats" in make("play", typed="5\n8\n").stdout


def test_a_wheel_makes_the_same_handout(machine, handouts, tmp_path):
    pytest.importorskip("hatchling", reason="building the wheel needs hatchling")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    assert machine.run(ROOT, *build).returncode == 0
    (wheel,) = tmp_path.glob("minesweeper_kit-*-py3-none-any.whl")
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    assert (installed / "grader/bundled/starter/library" / FILE).is_file()

    command = [sys.executable, "-m", "grader", "handout", "--out", "lab"]
    done = machine.run(tmp_path, *command, PYTHONPATH=str(installed))
    assert done.returncode == 0, done.stdout
    assert contents(tmp_path / "lab") == contents(handouts["library"])


def test_an_old_python_gets_one_line():
    pretend = "import runpy, sys; sys.version_info = (3, 8, 10); runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-c", pretend, set_up.__file__]
    done = subprocess.run(command, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "needs Python 3.10 or newer" in line


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a shell script")
class TestWithAStandInPython:
    @pytest.fixture(autouse=True)
    def project(self, tmp_path, monkeypatch):
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
        monkeypatch.setenv("PIP_TARGET", "elsewhere")

    def test_a_missing_venv_module_gets_one_line(self, tmp_path):
        write(tmp_path / "python", "#!/bin/sh\nexit 1\n").chmod(0o755)
        one_line = r"^[^\n]*sudo apt install python3\.\d+-venv[^\n]*$"
        with pytest.raises(set_up.SetUpError, match=one_line):
            set_up.set_up(".venv", ".")

    def test_a_killed_install_starts_afresh_and_a_changed_project_installs_again(self, tmp_path):
        write(tmp_path / "python", STAND_IN_PYTHON).chmod(0o755)
        with pytest.raises(set_up.SetUpError):
            set_up.set_up(".venv", ".")
        set_up.set_up(".venv", ".")
        set_up.set_up(".venv", ".")
        write(tmp_path / "pyproject.toml", "changed")
        set_up.set_up(".venv", ".")
        assert (tmp_path / "log").read_text().split() == ["venv", "pip", "venv", "pip", "pip"]
