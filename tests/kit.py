"""What the tests share: correct code to vary, and ways to run the commands."""

import contextlib
import io
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import tomli

from grader.cli import main
from grader.result import Result

ROOT = Path(__file__).resolve().parent.parent
FILE = "minesweeper_library.py"
CORRECT = (
    ROOT / "tests" / "data" / "correct"
)  # what tests vary, so that solution/ can be reworded freely
GOOD = (CORRECT / FILE).read_text(encoding="utf-8")
FULL = 22
BUNDLED = ("library", "neighbors", "buttons")
HANDOUTS_SEED = 1  # that of a student's own check
# For speed alone: a module that is not there is passed over.
_WORTH_IMPORTING = ["grader.cli", "grader.commands.grade", "grader.feedback.diagnose"]


class Refused(Exception):
    """A command ended with exit status 2. The message is all that it said."""


def replacing(function, body, parameters="board", base=GOOD):
    """Correct code, with one function defined again at the end."""
    indented = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"{base}\n\ndef {function}({parameters}):\n{indented}\n"


def minekit(*arguments, timeout=120, **options):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    options = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "replace"} | options
    return subprocess.run(command, capture_output=True, timeout=timeout, **options)


def minekit_here(*arguments):
    """Like `minekit`, but in this process, which is quicker and keeps what a test has patched."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def minekit_forked(*arguments):
    """Like `minekit`, but on Linux the kit is imported just once for all the calls.

    `grade` is slow in this process: beside the threads of pytest-xdist, it cannot fork its pool.
    """
    if sys.platform != "linux":
        return minekit_here(*arguments)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_WORTH_IMPORTING)
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_minekit_in, dict(os.environ), arguments).result()


def _minekit_in(environment, arguments):
    os.environ.clear()
    os.environ.update(environment)
    return minekit_here(*arguments)


def without_diagnosis(*arguments):
    """`minekit`. Diagnosis never changes a score, and often takes longer than the checks."""
    command = [sys.executable, ROOT / "tests/minekit_without_diagnosis.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=280)


def told_by(done):
    """All that a command printed. Raises `Refused` if that is how it ended."""
    told = done.stdout + done.stderr
    if done.returncode == 2:
        raise Refused(told.strip())
    return told


def settings_of(assignment):
    """The assignment.toml of a spec folder, or of a bundled assignment by its name."""
    folder = ROOT / "specs" / assignment if assignment in BUNDLED else assignment
    return tomli.loads((folder / "assignment.toml").read_text("utf-8"))


def copy_of_spec(name, folder):
    """A bundled spec folder without its samples."""
    return shutil.copytree(ROOT / "specs" / name, folder, ignore=shutil.ignore_patterns("sample*"))


def checked(path, *options):
    """The result.json of `minekit check`."""
    with tempfile.TemporaryDirectory() as out:
        return _result_of(minekit_here("check", path, "--out", out, *options), Path(out))


def grade_source(source, assignment="library", *options):
    """Checks a text, or {file name: text}."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "student")
        _hand_in(work, source, assignment)
        return checked(work, "--assignment", assignment, *options)


def grade_sources(sources, assignment="library", *options, run=minekit_forked):
    """Has `minekit grade` grade {key: source} as one class, and gives {key: its result.json}."""
    with tempfile.TemporaryDirectory() as scratch:
        download, out = Path(scratch, "class"), Path(scratch, "out")
        students = {key: f"s{number}" for number, key in enumerate(sources)}
        for key, student in students.items():
            _hand_in(download / student, sources[key], assignment)
        usual = ("--assignment", assignment, "--out", out, "--seed", HANDOUTS_SEED, "--jobs", 1)
        done = run("grade", download, *usual, *options)
        return {key: _result_of(done, out / "students" / id) for key, id in students.items()}


def _hand_in(folder, source, assignment):
    is_one_file = isinstance(source, str)
    write_all(folder, {settings_of(assignment)["file"]: source} if is_one_file else source)


def _result_of(done, folder):
    told = told_by(done)
    assert (folder / "result.json").exists(), told
    return read_result(folder / "result.json")


def read_result(path):
    """The fields of a result.json, as attributes."""
    return Result.from_json(path.read_text("utf-8"))


def lost_checks(result):
    return {check.id for check in result.checks if check.status != "passed"}


def failing_functions(result):
    return {
        check.function for check in result.checks if check.status != "passed" and not check.bonus
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_all(folder, files):
    for name, content in files.items():
        write(folder / name, content)
    return folder


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
