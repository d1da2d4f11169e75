import ast
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest
from fresh_machine import ANSWER, CHECKS, SETTINGS, bundle, hidden_spec, refusal
from kit import BUNDLED, ROOT, contents, grade_source, write


def functions_in(source):
    """Each function of some size, without its docstring, comments and layout."""
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    bodies = (
        "\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :])) for node in nodes
    )
    return {body for body in bodies if len(body) > 40}


@pytest.fixture(scope="module")
def own_handout(own_spec, tmp_path_factory):
    return bundle("handout", own_spec, tmp_path_factory.mktemp("lab"))


@pytest.mark.parametrize("name", BUNDLED)
def test_the_top_holds_only_what_a_student_uses(handouts, name):
    shown = {
        path.name
        for path in handouts[name].iterdir()
        if path.name[0] != "." and path.suffix != ".png"
    }
    programs = {path.name for path in (ROOT / "starter" / name).glob("*.py")}
    assert shown == programs | {"README.md", "handout.md", "handout.html", "Makefile", "check.py"}


@pytest.mark.parametrize("name", BUNDLED)
def test_no_solution_sample_or_instructors_part(handouts, name):
    files = contents(handouts[name])
    answers = set().union(
        *(functions_in(path.read_bytes()) for path in ROOT.glob("solution/*/*.py"))
    )
    answers -= set().union(
        *(functions_in(path.read_bytes()) for path in ROOT.glob("starter/*/*.py"))
    )
    samples = {path.read_bytes() for path in ROOT.glob("specs/*/sample*/**/*.py")}
    samples -= {b"", *(path.read_bytes() for path in ROOT.glob("starter/*/*.py"))}
    assert answers and samples
    for path, data in files.items():
        if "/site-packages/" in path:
            continue
        assert not re.search(r"/solution/|sample[^.]*/|/course/|/bundled/|on_gradescope", path)
        assert data not in samples, path
        assert not (path.endswith(".py") and functions_in(data) & answers), path


def test_the_packages_are_pure_python_for_every_system_and_have_their_licences(handouts):
    folder = handouts["library"] / ".minekit/site-packages"
    tops = {path.name.removesuffix(".py") for path in folder.iterdir()}
    assert {"colorama", "exceptiongroup", "typing_extensions", "tomli", "landlockpy"} <= tops
    assert not {"yaml", "openpyxl", "markdown_it", "tomli_w", "tzdata", "hypothesis"} & tops
    assert not {path.suffix for path in folder.rglob("*")} & {".so", ".pyd", ".pyc", ".pth"}
    records = list(folder.glob("*.dist-info"))
    assert len(records) > 10
    for record in records:
        assert list(record.rglob("LICEN[CS]E*")), record.name


def test_it_carries_every_module_and_package_that_its_code_imports(handouts):
    checker = handouts["library"] / ".minekit"
    imported = set()
    for path in (checker / "grader").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    missing = set()
    for name in imported:
        folder = checker if name.startswith("grader") else checker / "site-packages"
        path = folder.joinpath(*name.split("."))
        is_carried = path.is_dir() or path.with_suffix(".py").is_file()
        if not is_carried and name.partition(".")[0] not in sys.stdlib_module_names:
            missing.add(name)
    assert missing <= {"tomllib", "annotationlib"}


def test_the_game_comes_only_with_a_spec_that_uses_it(handouts, own_handout):
    game = ".minekit/grader/minesweeper"
    assert (handouts["library"] / game).is_dir()
    assert not (own_handout / game).exists()


def test_a_package_that_is_not_installed_is_named(own_spec, tmp_path, capsys, monkeypatch):
    find = metadata.distribution
    monkeypatch.setattr(metadata, "distribution", lambda name: find(name.replace("tomli", "gone")))
    assert "pip install tomli" in refusal(capsys, "handout", own_spec, tmp_path)


@pytest.mark.parametrize("name", BUNDLED)
def test_the_committed_points_table_is_current(handouts, name):
    committed, current = (
        re.search(
            "<!-- points -->.*<!-- /points -->",
            (folder / "handout.md").read_text("utf-8"),
            re.DOTALL,
        )[0]
        for folder in (ROOT / "specs" / name, handouts[name])
    )
    assert committed == current, (
        f"copy this block from {handouts[name] / 'handout.md'} into specs/{name}/handout.md"
    )


def test_hidden_checks_leave_no_trace_but_their_points(own_handout):
    files = contents(own_handout)
    for path, data in files.items():
        assert "/site-packages/" in path or not re.search(
            rb"(?i)zebra|987654321|\[123456789\]|the answer key\n", path.encode() + data
        ), path
    shipped = grade_source("def double(number): pass", own_handout / ".minekit/assignment")
    assert ([check.id for check in shipped.checks], shipped.hidden_points) == (["small"], 3)
    for name in ("README.md", "handout.md", "handout.html"):
        assert b"1 hidden check, worth 3 more points" in files[name]
    assert files["twice.py"] == b"# Name:\n\n\ndef double(number):\n    pass\n"
    assert b"<td>Small numbers | with *stars*</td>" in files["handout.html"]
    assert (
        b"takes 10% off" in files["handout.md"]
        and b"grace period of 5 minutes" in files["handout.md"]
    )


def test_the_points_table_follows_a_copied_spec(tmp_path):
    spec = shutil.copytree(
        ROOT / "specs/buttons", tmp_path / "spec", ignore=shutil.ignore_patterns("sample*")
    )
    settings = (spec / "assignment.toml").read_text().replace("points = 1 }", "points = 1.5 }", 1)
    write(spec / "assignment.toml", settings.replace("changed = 1", "changed = 4").encode("utf-16"))
    files = contents(bundle("handout", spec, tmp_path / "out"))
    assert (
        b"**10.5**" in files["handout.md"]
        and b"`button_window.py` costs 4 points" in files["handout.md"]
    )
    assert files["button_window.py"] == (ROOT / "starter/buttons/button_window.py").read_bytes()


def test_a_zip_holds_the_same_in_one_folder_and_replaces_only_its_own_kind(
    own_spec, own_handout, tmp_path, capsys
):
    files = contents(own_handout)
    del files[".minekit/checksums.json"]
    first = bundle("handout", own_spec, tmp_path / "lab 1.zip").read_bytes()
    assert bundle("handout", own_spec, tmp_path / "lab 1.zip").read_bytes() == first
    assert len(first) < 2_000_000
    with zipfile.ZipFile(tmp_path / "lab 1.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            f"lab 1/{k}": v for k, v in files.items()
        }
    theirs = write(tmp_path / "submissions.zip", "a class's work")
    for command in ("handout", "gradescope"):
        assert "the kit did not write it" in refusal(capsys, command, own_spec, theirs)
    assert theirs.read_text() == "a class's work"


def test_writing_again_drops_what_is_stale_and_spares_work(tmp_path, capsys):
    spec, out = hidden_spec(tmp_path / "spec"), tmp_path / "out"
    old = write(spec / "starter" / "old.py", "")
    notes = write(bundle("handout", spec, out) / "notes.txt", "mine")
    old.unlink()
    write(out / "check.py", (out / "check.py").read_bytes().replace(b"\n", b"\r\n"))  # as git may
    bundle("handout", spec, out)
    assert notes.exists() and not list(out.rglob("old.py"))
    for name in ("twice.py", "README.md"):
        write(out / name, ANSWER)
        assert f"{name} has been edited" in refusal(capsys, "handout", spec, out)
        assert (out / name).read_text() == ANSWER
        (out / name).unlink()


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("spec/starter/twice.py", ANSWER, "passes the checks"),
        ("spec/solution/twice.py", "def double(n):\n    return 2", "loses the check small"),
        ("spec/solution/twice.py", "def double(n):\n    return min(2 * n, 4)", "check zebra"),
        ("spec/solution/twice.py", ANSWER.replace("double", "Double"), "should be called double"),
        ("spec/starter/check.py", "", "needs that name"),
        (
            "spec/assignment.toml",
            SETTINGS.replace("points = 2", "points = 2, hidden = true"),
            "Every check is hidden",
        ),
        ("spec/checks.py", CHECKS + "def (", "cannot be loaded: SyntaxError"),
        (
            "spec/checks.py",
            CHECKS + "(DATA.parent / 'solution/twice.py').read_text()",
            "cannot be loaded",
        ),
        ("spec/handout.md", "![A board](gone.png)", "gone.png"),
        ("out/README.md", "mine", "the kit did not write it"),
    ],
    ids=[
        "answers",
        "wrong solution",
        "solution fails a hidden check",
        "solution loses a deduction",
        "name taken",
        "all hidden",
        "syntax",
        "needs solution",
        "no picture",
        "foreign file",
    ],
)
def test_refusals_write_nothing(tmp_path, capsys, name, text, cause):
    spec, out = hidden_spec(tmp_path / "spec"), tmp_path / "out"
    write(tmp_path / name, text)
    before = contents(out)
    assert cause in refusal(capsys, "handout", spec, out)
    assert contents(out) == before


def test_the_page_is_illustrated_offline_and_fits_a_phone(browser, tmp_path):
    spec = hidden_spec(tmp_path / "spec")
    write(
        spec / "my pictures/dot.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9"/>',
    )
    boards = "```board Before <i>\n#X#\n###\n```\n\n```board\n1 * 1\n1 1 1\n```\n"
    boards += "\n```grid Plain\n9 10\n```\n"
    write(spec / "handout.md", f"# Twice\n\n![A dot](my%20pictures/dot.svg)\n\n{boards}")
    alone = shutil.copy(
        bundle("handout", spec, tmp_path / "out") / "handout.html", tmp_path / "alone.html"
    )
    assert (tmp_path / "out/my pictures/dot.svg").is_file()
    assert "**Before <i>**\n\n```text\n#X#\n" in (tmp_path / "out/handout.md").read_text()
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    page.goto(alone.as_uri())
    assert page.title() == "Twice <b>over"
    assert page.evaluate("document.querySelector('img').naturalWidth") == 900
    assert page.locator(".boards figcaption").all_inner_texts() == ["Before <i>", "", "Plain"]
    assert [
        page.locator(f".boards td.{kind}").count() for kind in ("covered", "marked", "mine", "n1")
    ] == [5, 1, 1, 5]
    assert "type cmd and press Enter" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_workflows_pass_actionlint(handouts):
    if not shutil.which("actionlint"):
        pytest.skip("linting the workflows needs actionlint on PATH")
    workflows = [
        path for top in (ROOT, *handouts.values()) for path in top.glob(".github/workflows/*.yml")
    ]
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True, timeout=60)
    assert (len(workflows), done.stdout, done.returncode) == (4, "", 0)
