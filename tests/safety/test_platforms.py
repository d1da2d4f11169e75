"""`check` and `grade` with spawned workers: on this system, and on Windows CPython under Wine."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kit import FILE, FULL, GOOD, ROOT, failing_functions, minekit, replacing, write
from sandbox_kit import SPIN, quick_spec, read_results, scratch_folders, small_spec, write_class
from test_plain_python import SCRIPTS, TWO_RUNS
from try_the_guards import try_probes

RUNAWAYS = {
    "loop": ("while True:\n    board = board", "still running"),
    "blocked": ("import threading\nthreading.Event().wait(100)", "waiting"),
    "memory": ("rows = [b'x' * 10**7 for _ in range(40)]\n" + SPIN, "memory"),
    "disk": (
        "log = open('log', 'w')\nfor _ in range(100): log.write('x' * 65536)\n" + SPIN,
        "disk",
    ),
    "hard-exit": ("import os\nos._exit(0)", "ended or crashed"),
}
CORRECT = {
    "José [1]": GOOD.encode("utf-16"),
    "demo": f"import platform\nprint(platform.system(), '💣')\ninput()\n{GOOD}\nwhile True: pass",
}
EMOJI = replacing("show_mines", "print('💣')")


def try_check_and_grade(run, folder):
    """`run` calls the command line in `folder`. Returns what `grade` said on its standard error."""
    quick_spec(folder / "spec", load_seconds=0.5, wait_seconds=1)
    write_class(
        folder / "class",
        CORRECT | {name: replacing("show_stats", body) for name, (body, _) in RUNAWAYS.items()},
    )
    write(folder / FILE, EMOJI)
    checked = run("check", FILE, "--out", "one")
    assert checked.returncode == 1 and "19 / 20" in checked.stdout, checked.stderr
    assert "💣" in (folder / "one/report.html").read_text("utf-8")

    graded = run("grade", "class", "--assignment", "spec", "--out", "out", "--jobs", "2")
    assert graded.returncode == 0, graded.stderr
    results = {result.student: result for result in read_results(folder / "out").values()}
    assert [results[name].score for name in CORRECT] == [FULL] * len(CORRECT)
    for name, (_, said) in RUNAWAYS.items():
        assert failing_functions(results[name]) == {"show_stats"}, name
        assert said in next(
            check.message for check in results[name].checks if check.status == "failed"
        ), name
    return graded.stderr


def test_spawned_workers_and_a_cp1252_console(tmp_path):
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {
        "MINEKIT_SPAWN": "1",
        "PYTHONIOENCODING": "cp1252",
        "TMPDIR": str(tmp_path / "tmp"),
    }
    try_check_and_grade(
        lambda *arguments: minekit(*arguments, cwd=tmp_path, env=environment), tmp_path
    )
    assert not scratch_folders(tmp_path / "tmp")


@pytest.fixture
def windows_python(tmp_path):
    """Runs python.exe in `tmp_path`, with this environment's packages, which are pure Python."""
    python = os.environ.get("MINEKIT_WINDOWS_PYTHON")
    if sys.platform == "win32" or not python or not shutil.which("wine"):
        pytest.skip(
            "needs wine on PATH, and MINEKIT_WINDOWS_PYTHON set to the path of a python.exe"
        )
    folders = [
        ROOT,
        *{
            Path(importlib.util.find_spec(name).origin).parent.parent
            for name in ("pytest", "colorama")
        },
    ]
    environment = os.environ | {
        "WINEDEBUG": "-all",
        "PYTHONPATH": ";".join(f"Z:{folder}" for folder in folders),
    }

    def run(*arguments):
        options = {
            "input": "",
            "capture_output": True,
            "encoding": "cp1252",
            "errors": "replace",
            "timeout": 280,
        }
        return subprocess.run(
            ["wine", python, *arguments], cwd=tmp_path, env=environment, **options
        )

    return run


def test_windows_python_under_wine(tmp_path, windows_python):
    warning = try_check_and_grade(
        lambda *arguments: windows_python("-m", "grader", *arguments), tmp_path
    )
    assert (
        "Not enforced" in warning
        and "reading your files" in warning
        and "starting other" not in warning
    )


def test_scripts_under_wine(tmp_path, windows_python):
    names = ["input", "descriptor", "os-write", "opens-and-closes-1", "pause", "any-key", "afresh"]
    for name in names:
        files = SCRIPTS[name] if name == "afresh" else {"work.py": SCRIPTS[name]}
        for file, text in files.items():
            write(tmp_path / "class" / name / file, text)
    small_spec(tmp_path / "spec", TWO_RUNS, {"echo": None}, cpu_seconds=20)
    windows_python(
        "-m", "grader", "grade", "class", "--assignment", "spec", "--out", "out", "--jobs", "1"
    )
    results = read_results(tmp_path / "out")
    assert {name: each.checks[0].message for name, each in results.items()} == dict.fromkeys(
        names, ""
    )


def test_the_guard_and_the_working_folder_under_wine(tmp_path, windows_python):
    wrong, _ = try_probes(tmp_path, lambda *words: windows_python("-m", "grader", *words), True)
    assert wrong == []
