"""Environments, data files, and the deductions for names."""

import json

import pytest
from course_kit import code_in, run, spec_with, taken_in
from kit import FILE, GOOD, ROOT, checked, minekit, write, write_all, zipped


def data_in(result):
    return {each.file: each.text for each in result.data_files}


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history"])
@pytest.mark.parametrize("place", ["env/", "my stuff/", ""])
def test_an_environment_is_known_by_what_it_holds(tmp_path, place, marker, is_zipped):
    files = {f"{place}lib/python3.12/m{n}.py": "x = 1\n" * 40_000 for n in range(10)}
    files |= {place + marker: "", FILE: GOOD}
    result = taken_in(tmp_path, {"work.zip": zipped(files)} if is_zipped else files)
    assert (code_in(result), result.flags) == ({FILE: GOOD}, ())


def test_a_folder_that_is_only_called_venv_is_taken_in(tmp_path):
    assert taken_in(tmp_path, {f"venv/{FILE}": GOOD}).listings


def test_data_is_kept_only_if_the_code_may_read_it(tmp_path):
    files = {FILE: GOOD + "open('data/steps.json')", "data/steps.json": "[]", "notes.txt": "Hello"}
    assert data_in(taken_in(tmp_path, files)) == {"data/steps.json": "[]"}
    folder = write_all(tmp_path / "work", files)
    assert data_in(checked(folder / FILE)) == {"data/steps.json": "[]"}
    loose = run(
        tmp_path,
        {"a.py": GOOD + "open('a.json')", "b.py": GOOD + "open('a.json')", "a.json": "[]"},
        packed=False,
    )
    assert loose.students["b"]["data_files"] == []


def test_data_beside_a_lone_file_is_found_as_windows_would_find_it(tmp_path):
    write(tmp_path / "data/steps.json", "[]")
    work = write(tmp_path / FILE, GOOD + r"open('Data\\Steps.JSON')")
    assert list(data_in(checked(work)).values()) == ["[]"]


def test_a_file_that_the_assignment_deals_with_is_never_the_students_copy(tmp_path):
    words = ROOT / "specs/examples/word-count"
    files = {"words.py": "open('a.txt')", "Rhyme.txt": "mine", "COUNTS.txt": "left over"}
    rhyme = (words / "starter/rhyme.txt").read_bytes().decode("latin-1")
    assert data_in(taken_in(tmp_path, files, "--assignment", words)) == {"rhyme.txt": rhyme}


@pytest.mark.parametrize(
    "name, first_line, deductions",
    [
        (FILE, "# Name: Student One", {}),
        (FILE, "# Name:", {"no-name": 1}),
        ("minesweeper_library (1).py", "#name: A", {}),
        ("minesweeper_library-2.py", "#name: A", {}),
        ("lab.py", "", {"wrong-file-name": 2, "no-name": 1}),
    ],
)
def test_names_cost_what_the_assignment_says(tmp_path, name, first_line, deductions):
    files = {name: f"{first_line}\ndef show_mines(board): pass"}
    spec = spec_with(tmp_path / "spec", "")
    settings = (spec / "assignment.toml").read_text("utf-8")
    write(
        spec / "assignment.toml",
        settings.replace("wrong-name = 1", "no-name = 1\nwrong-file-name = 2"),
    )
    strict = taken_in(tmp_path, files, "--assignment", spec)
    assert {each.id: each.points for each in strict.deductions} == deductions
    assert not any("costs nothing" in note for note in strict.notes if deductions)
    assert taken_in(tmp_path, files).deductions == ()


@pytest.mark.parametrize("first_line, count", [("# Name:", 1), ("# Name: A", 0), ("", 0)])
def test_a_blank_name_line_gets_a_note(tmp_path, first_line, count):
    notes = taken_in(tmp_path, {FILE: f"{first_line}\ndef show_mines(board): pass"}).notes
    assert sum("`# Name:` line" in note for note in notes) == count


def test_a_result_alone_replays_its_grade(tmp_path):
    code = "# Name: A\nimport json, tools\n" + GOOD + "MINE = tools.load('mine.json')\n"
    helper = "import json\ndef load(name): return json.load(open(name))"
    for name, text in {FILE: code, "tools.py": helper, "mine.json": "8"}.items():
        write(tmp_path / "work" / name, text)
    minekit("check", "work", "--seed", 7, "--out", "first", cwd=tmp_path)
    done = minekit("check", "first/result.json", "--out", "again", cwd=tmp_path)
    first, again = (
        (tmp_path / out / "result.json").read_text("utf-8") for out in ("first", "again")
    )
    assert json.loads(first)["mistakes"] and first == again
    assert "Every check came out as recorded" in done.stdout


def test_an_odd_name_is_read_at_once(tmp_path):
    """A pattern that backtracks would not finish on the first."""
    files = {"work.py" + " (1)" * 55 + ".png": GOOD, "work.py (1) (2).txt": "x = 1"}
    assert code_in(taken_in(tmp_path, files)) == {"work.py (1) (2).txt": "x = 1"}
