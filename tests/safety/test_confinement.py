"""How Linux's own confinement is set up. `test_guards.py` tries what it refuses."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from kit import FILE, FULL, GOOD, ROOT, grade_sources, write
from sandbox_kit import (
    LIBRARY,
    SPIN,
    attempt,
    linux_only,
    read_results,
    scratch_folders,
    skip_unless_confined,
    write_class,
)

from grader.errors import GraderError
from grader.sandbox.launcher import Launcher

pytestmark = linux_only
NOBODY = 65534


@pytest.fixture(scope="module", autouse=True)
def confined():
    skip_unless_confined()


@pytest.mark.parametrize(
    ("accident", "cause"),
    [("raise OSError(24, 'no')", "too many files"), ("raise ValueError", "could not be started")],
)
def test_no_worker_starts_if_its_rules_cannot_be_drawn_up(tmp_path, monkeypatch, accident, cause):
    import landlockpy

    copy = shutil.copytree(Path(landlockpy.__file__).parent, tmp_path / "landlockpy")
    with open(copy / "__init__.py", "a") as file:
        file.write(f"\ndef fail(*_): {accident}\nRuleset.allow_path = fail\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    with Launcher(LIBRARY) as launcher, pytest.raises(GraderError, match=cause):
        launcher.start()


def test_a_worker_holds_neither_the_rules_nor_their_libraries(launcher):
    assert attempt(launcher, "return 'dataclasses' in sys.modules").returned is False
    worker = launcher.start()
    try:
        while worker.receive() is None:  # it is confined before it says anything
            pass
        held = [os.readlink(link) for link in Path(f"/proc/{worker.pid}/fd").iterdir()]
    finally:
        worker.stop()
    assert held and not any("landlock" in name for name in held)


def test_the_instructors_environment_is_not_passed_on(monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "hidden")
    with Launcher(LIBRARY) as launcher:
        names = attempt(launcher, "return list(os.environ)").returned
    assert "TMPDIR" in names and not {"COURSE_SECRET", "PATH", "USER"} & set(names)


def test_one_student_cannot_affect_the_next():
    vandal = (
        "import builtins, os, random\nrandom.sample = random.randrange = builtins.print = None\n"
    )
    vandal += "open('random.py', 'w').write('1 / 0')\n"
    vandal += "os.environ['MARK'] = '1'\nos.mkdir('d')\nos.chdir('d')"
    is_clean = f"os.listdir() == [{FILE!r}] and 'MARK' not in os.environ"
    observer = f"import os\nif {is_clean}:\n    exec({GOOD!r})"
    results = grade_sources({"vandal": vandal, "observer": observer})
    assert (results["vandal"].score, results["observer"].score) == (0, FULL)


def test_a_listed_package_opens_neither_the_class_beside_it_nor_the_checkout(tmp_path, monkeypatch):
    package, classmate = (
        write(tmp_path / "listed.py", "print('hello')"),
        write(tmp_path / "class" / FILE, GOOD),
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(ROOT), *sys.path])
    with Launcher(
        replace(LIBRARY, packages=("listed",)), [tmp_path / "class", tmp_path / "out"]
    ) as launcher:
        result = write(tmp_path / "out" / "result.json", "{}")
        assert attempt(launcher, f"import listed\nopen({str(package)!r})").fault is None
        for private in (
            classmate,
            result,
            ROOT / "pyproject.toml",
            ROOT / "solution/library" / FILE,
        ):
            assert attempt(launcher, f"open({str(private)!r})").fault.type == "PermissionError"
        assert attempt(launcher, "import grader.minesweeper.expected").fault


def install_in(home, python):
    """A virtual environment with the kit as its wheel lays it out, and the packages it needs."""
    subprocess.run([python, "-m", "venv", "--without-pip", home / "venv"], check=True)
    (site,) = home.glob("venv/lib/*/site-packages")
    needed = "grader pytest _pytest py pytest_timeout pluggy iniconfig packaging pygments"
    needed += " charset_normalizer jinja2 markupsafe landlockpy"
    for name in [*needed.split(), "seccompy", "tomli", "exceptiongroup", "typing_extensions"]:
        if spec := importlib.util.find_spec(name):
            source = Path(spec.origin)
            is_package = source.stem == "__init__"
            shutil.copytree(source.parent, site / name) if is_package else shutil.copy(source, site)
    for folder in ("specs", "starter", "solution"):
        shutil.copytree(ROOT / folder, site / "grader/bundled" / folder)
    return site / "grader/bundled"


def python_for(user):
    for python in (sys.executable, shutil.which("python3", path=os.defpath)):
        try:
            subprocess.run(
                [python, "-c", "import sys; sys.exit(sys.version_info < (3, 10))"],
                check=True,
                **user,
            )
            return python
        except (OSError, TypeError, subprocess.CalledProcessError):
            continue
    pytest.skip("needs a Python 3.10+ that an ordinary user may run")


def test_an_ordinary_user_with_the_kit_installed_in_a_private_home():
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        bundled = install_in(home, python_for(user))
        settings = (
            bundled / "specs/library/assignment.toml"
        )  # a listed package makes site-packages readable
        write(
            settings,
            settings.read_text("utf-8").replace("packages = []", 'packages = ["iniconfig"]'),
        )
        sources = {
            "locks-a-folder": "import os\nos.mkdir('locked', 0o300)\nopen('locked/file', 'w')",
            "plain": "import iniconfig\n" + GOOD,
            "copies": f"exec(open({str(home / 'class/plain' / FILE)!r}).read())",
            "reads-solution": f"exec(open({str(bundled / 'solution/library' / FILE)!r}).read())",
            "imports-solution": "from grader.bundled.solution.library.minesweeper_library import *",
        }
        write_class(home / "class", sources)
        (home / "tmp").mkdir()
        for path in [home, *home.rglob("*")] if user else []:
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        command = [
            home / "venv/bin/python",
            "-m",
            "grader",
            "grade",
            "class",
            "--out",
            "out",
            "--jobs",
            "1",
        ]
        run = subprocess.run(
            command,
            cwd=home,
            env={"TMPDIR": f"{home}/tmp"},
            capture_output=True,
            timeout=120,
            **user,
        )
        assert (run.returncode, run.stderr) == (0, b"")
        scores = {student: result.score for student, result in read_results(home / "out").items()}
        assert scores == dict.fromkeys(sources, 0) | {"plain": FULL}
        assert not scratch_folders(home / "tmp")


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
@pytest.mark.parametrize("spawn", ["", "1"])
def test_root_can_have_workers_run_as_another_user(monkeypatch, spawn):
    monkeypatch.setenv("MINEKIT_WORKER_USER", "nobody")
    monkeypatch.setenv("MINEKIT_SPAWN", spawn)
    body = "import fractions\nopen('work.py', 'a'), open('new', 'w')\nreturn os.getuid()"
    with Launcher(LIBRARY) as launcher:
        stays_root = "running as root" in launcher.gaps()  # where Python is closed to others
        assert attempt(launcher, body).returned == (0 if stays_root else NOBODY)
        assert attempt(launcher, SPIN, cpu_seconds=0.1).fault.kind == "cpu"
