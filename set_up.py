"""Builds the repository's own environment for its Makefile: `python set_up.py FOLDER REQUIREMENT`.

It runs before anything is installed. So it imports only the standard library, and it must parse
on old Pythons. Handouts and Gradescope bundles need no such step.
"""

import os
import subprocess
import sys
import zlib

PROJECT_FILE = "pyproject.toml"

if sys.version_info < (3, 10):  # noqa: UP036
    print(
        f"This needs Python 3.10 or newer, not {sys.version.split()[0]}: install it from "
        "python.org (with make, choose one by adding PYTHON=python3.12).",
        file=sys.stderr,
    )
    sys.exit(2)


class SetUpError(Exception):
    """One line that says what to do."""


def set_up(folder: str, requirement: str) -> None:
    """Installs the project into the environment, unless that is done. Then it needs no network."""
    python = os.path.join(folder, "bin", "python")
    if os.name == "nt":
        python = os.path.join(folder, "Scripts", "python.exe")
    with open(PROJECT_FILE, "rb") as project:
        # An editable install points at this folder, so a moved project needs another.
        request = project.read() + os.fsencode(requirement + os.getcwd())
    done = os.path.join(folder, f".ready-{zlib.crc32(request):08x}")
    if os.path.exists(done) and os.path.exists(python):
        return
    print("Setting up. This happens once, and needs the internet...", file=sys.stderr, flush=True)
    try:
        _install(folder, python, requirement)
        open(done, "w").close()
    except OSError as error:
        raise SetUpError(
            f"Cannot set up in {folder}: {error.strerror}. Work in a folder of your own."
        ) from None


def _install(folder: str, python: str, requirement: str) -> None:
    cut_short = os.path.join(folder, ".installing")  # if pip is killed, it may leave half a package
    is_usable = "import pip, sys; sys.exit(sys.version_info < (3, 10))"
    if os.path.exists(cut_short) or not _succeeds(python, "-c", is_usable):
        _make_environment(folder)

    open(cut_short, "w").close()
    status = _run_pip(python, requirement)
    was_killed = status < 0
    if not was_killed:
        os.remove(cut_short)
    if status != 0:
        raise SetUpError(
            "The packages could not be installed. "
            "Connect to the internet, then run the same command again."
        )
    # pip compiles what it copies, but the kit itself is used where it lies.
    _succeeds(python, "-m", "compileall", "-q", "grader")


def _make_environment(folder: str) -> None:
    base = os.path.realpath(sys.executable)  # not a link in the folder that is about to be cleared
    if not _succeeds(base, "-c", "import venv, ensurepip"):
        package = f"python3.{sys.version_info.minor}-venv"
        raise SetUpError(
            f"Python's venv module is missing: run `sudo apt install {package}`, then try again."
        )
    command = [base, "-I", "-m", "venv", "--clear", folder]
    made = subprocess.run(command, capture_output=True, text=True)
    if made.returncode != 0:
        cause = " ".join((made.stderr or made.stdout).split())
        raise SetUpError(f"Cannot set up in {folder}: {cause}")


def _run_pip(python: str, requirement: str) -> int:
    environment = dict(os.environ)
    for setting in ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"):  # each would install elsewhere
        environment.pop(setting, None)
    options = ["--quiet", "--disable-pip-version-check", "--no-user", "--editable", requirement]
    command = [python, "-I", "-m", "pip", "install", *options]
    return subprocess.call(command, stdin=subprocess.DEVNULL, env=environment)


def _succeeds(python: str, *arguments: str) -> bool:
    if not os.path.exists(python):
        return False
    return subprocess.run([python, "-I", *arguments], capture_output=True).returncode == 0


if __name__ == "__main__":
    try:
        set_up(sys.argv[1], sys.argv[2])
    except SetUpError as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
