"""How Linux's own confinement is set up. `test_guards.py` tries what it refuses."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from kit import FILE, FULL, GOOD, ROOT, grade_source, grade_sources, minekit, write
from sandbox_kit import (
    SPIN,
    gaps_here,
    linux_only,
    messages,
    one_call_spec,
    read_results,
    scratch_folders,
    skip_unless_confined,
    with_body,
    write_class,
)

pytestmark = linux_only
NOBODY = 65534


@pytest.fixture(scope="module", autouse=True)
def confined():
    skip_unless_confined()


def test_no_worker_starts_if_its_rules_cannot_be_drawn_up(tmp_path, monkeypatch):
    import landlockpy

    copy = shutil.copytree(Path(landlockpy.__file__).parent, tmp_path / "landlockpy")
    with open(copy / "__init__.py", "a") as file:
        file.write("\ndef fail(*_): raise OSError(24, 'no')\nRuleset.allow_path = fail\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    result = grade_source(GOOD)
    assert result.status == "error" and "too many files" in result.message


def test_a_worker_holds_neither_the_rules_nor_the_instructors_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "hidden")
    body = (
        "assert 'TMPDIR' in os.environ and not {'COURSE_SECRET', 'PATH', 'USER'} & {*os.environ}\n"
    )
    body += "held = [os.path.realpath(f'/proc/self/fd/{number}') for number in range(30)]\n"
    body += "assert 'socket' in str(held) and 'landlock' not in str(held)"
    assert messages({"a": with_body(body)}, one_call_spec(tmp_path, False)) == {"a": {}}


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


def test_a_listed_package_opens_neither_the_class_beside_it_nor_the_checkout(tmp_path):
    package = write(tmp_path / "listed.py", "print('hello')")
    private = [
        "class/a/work.py",
        "spec/solution/work.py",
        ROOT / "pyproject.toml",
        ROOT / "solution/library" / FILE,
    ]
    sources = {"a": with_body(f"import listed\nopen({str(package)!r})")}
    for number, path in enumerate(private):
        sources[f"reads{number}"] = with_body(f"open({str(tmp_path / path)!r})")
    write_class(tmp_path / "class", sources, "work.py")
    one_call_spec(tmp_path / "spec", False, settings='packages = ["listed"]')
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    minekit("grade", "class", "--assignment", "spec", "--out", "out", cwd=tmp_path, env=environment)
    results = read_results(tmp_path / "out")
    assert results.pop("a").score == 2 and len(results) == len(private)
    assert all("PermissionError" in result.checks[0].message for result in results.values())


def install_in(home, python):
    """A virtual environment with the kit as its wheel lays it out, and the packages it needs."""
    subprocess.run([python, "-m", "venv", "--without-pip", home / "venv"], check=True)
    (site,) = home.glob("venv/lib/*/site-packages")
    write(site / "others.pth", sysconfig.get_path("purelib"))
    shutil.copytree(ROOT / "grader", site / "grader")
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
def test_root_can_have_workers_run_as_another_user(tmp_path, monkeypatch, spawn):
    monkeypatch.setenv("MINEKIT_WORKER_USER", "nobody")
    monkeypatch.setenv("MINEKIT_SPAWN", spawn)
    user = 0 if "running as root" in gaps_here() else NOBODY  # Python may be closed to others
    body = (
        f"import statistics\nopen('work.py', 'a'), open('new', 'w')\nassert os.getuid() == {user}"
    )
    spec = one_call_spec(tmp_path, False, cpu_seconds=0.5)
    found = messages({"a": with_body(body), "spins": with_body(SPIN)}, spec)
    assert found["a"] == {} and "still running" in found["spins"]["f"]
