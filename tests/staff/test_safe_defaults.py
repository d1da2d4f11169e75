"""No ordinary slip writes a wrong gradebook, or loses what staff typed."""

import hashlib
import json

from kit import contents, minekit
from staff_kit import LATE, NEARLY, RIGHT, WRONG, Course

OTHER_LAB = "def area(w, h):\n    return w * h\n"
GRADEBOOK = ("--gradebook", "export.csv")


def canvas_course(root, work, cells="", settings=""):
    """Students 101 to 106, of whom the first have this `work` and these `cells` in the export."""
    files = {f"s{id}_{id}_9{id}_double.py": code for id, code in enumerate(work, 101)}
    course = Course(root, files, settings)
    export(course, *cells)
    return course


def export(course, *cells, title="Lab (7)"):
    cells += ("",) * (6 - len(cells))
    rows = [f"S{id},{id},s{id},A,{cell}\n" for id, cell in enumerate(cells, 101)]
    head = f"Student,ID,SIS Login ID,Section,{title}\nPoints Possible,,,,10\n"
    course.write("export.csv", head + "".join(rows))


def entered(course):
    rows = course.table("gradebook.csv")
    return {int(row["ID"]): float(list(row.values())[-1]) for row in rows if row["ID"]}


def test_a_forgotten_assignment_writes_no_gradebook_and_spoils_no_folder(tmp_path):
    course = canvas_course(tmp_path, [RIGHT] * 2)
    forgetful = ("grade", "class", "--out", "out", *GRADEBOOK, "--no-scale", "--zero-missing")
    assert "Did you forget --assignment" in minekit(*forgetful, cwd=tmp_path).stdout
    assert not (course.out / "gradebook.csv").exists()
    assert "gradebook.csv" not in (course.out / "index.html").read_text("utf-8")

    course.grade(*GRADEBOOK)
    assert entered(course) == {101: 10, 102: 10}
    before = contents(course.out)
    run = minekit(*forgetful, cwd=tmp_path)
    assert run.returncode == 2 and "holds the results of spec" in run.stderr

    settings = tmp_path / "spec/assignment.toml"
    settings.write_text(settings.read_text().replace("double", "triple"))
    assert "another assignment called spec" in course.grade(status=2)
    assert contents(course.out) == before


def test_another_labs_download_gets_no_zeros_though_one_student_handed_in_this_lab(tmp_path):
    course = canvas_course(tmp_path, [RIGHT] + [OTHER_LAB] * 4)
    course.write("scores.csv", "student,score,extra\n102,7,\n103,,1\n")
    told = course.grade(*GRADEBOOK, "--zero-missing", "--adjustments", "scores.csv")
    assert "Only 1 of 5 uploads" in told and "another assignment's download?" in told
    assert entered(course) == {101: 10, 102: 7}


def test_who_owes_no_work_has_no_score_and_gets_no_zero(tmp_path):
    course = canvas_course(tmp_path, [RIGHT, WRONG], ["", "EX", "EX"], LATE)
    course.write("due.csv", "student,due\n104,9000-01-01T12:00Z\n105,2026-03-09T12:00Z\n")
    course.grade(*GRADEBOOK, "--adjustments", "due.csv")
    assert entered(course) == {101: 10}
    assert list(course.column("score").values()) == ["10", "0", "", "", "0", "0"]
    assert (course.flagged("excused"), course.flagged("not-yet-due")) == (["102", "103"], ["104"])
    assert "Not due until 9000-01-01 12:00" in course.report("104")

    course.grade(*GRADEBOOK, "--zero-missing", "--replace-grades")
    assert entered(course) == {101: 10, 105: 0, 106: 0}
    course.grade(*GRADEBOOK, "--zero-missing", "--due", "9000-01-01T12:00Z")
    assert entered(course) == {101: 10, 105: 0}


def test_only_the_kits_own_grades_are_replaced(tmp_path):
    course = canvas_course(tmp_path, [WRONG, WRONG, NEARLY, NEARLY], ["", "", "6", "9"])
    assert "S104 (104) has 9, not 6" in course.grade(*GRADEBOOK)
    for id in range(101, 105):
        course.write(f"class/s{id}_{id}_9{id}_double.py", RIGHT)
    export(course, "0.00", "0.00", "6", "9", title="Renamed (7)")
    for _ in range(2):  # the first gradebook is never imported
        course.grade(*GRADEBOOK)
        assert entered(course) == {101: 10, 102: 10}

    export(course, "10", "10", "6", "9")
    course.grade(*GRADEBOOK)
    export(course, "0", "10", "6", "9")  # which the kit once entered, but has seen replaced
    course.grade(*GRADEBOOK)
    assert entered(course) == {102: 10}
    export(course, "10", "10", title="Essay (8)")
    course.write("class/s102_102_9102_double.py", NEARLY)
    course.grade(*GRADEBOOK)
    assert 102 not in entered(course)
    course.grade(*GRADEBOOK, "--replace-grades")
    assert entered(course)[102] == 6


def test_every_edited_file_is_kept_and_no_other(tmp_path):
    course = canvas_course(tmp_path, [RIGHT, RIGHT])
    course.grade(*GRADEBOOK)
    edits = {name: content + b" typed" for name, content in course.visible_files().items()}
    for name, content in (
        edits | {"code/101/notes.txt": "mine", "code/102/notes.txt": "mine"}
    ).items():
        course.write(f"out/{name}", content)
    (tmp_path / "class/s102_102_9102_double.py").unlink()
    assert "moved aside" in course.grade()
    assert contents(course.out / "edited") == edits
    assert (course.out / "code/101/notes.txt").exists() and (
        course.out / "code/102/notes.txt"
    ).exists()

    course.write("out/grades.csv", "again")
    course.write("class/s101_101_9101_double.py", NEARLY)
    assert "edited/grades-2.csv\n" in course.grade(*GRADEBOOK)
    assert contents(course.out / "edited") == edits | {"grades-2.csv": b"again"}


def test_a_folder_keeps_its_seed_until_another_is_given(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT})
    course.grade()
    seed = course.result("a")["seed"]
    course.write("spec/solution/double.py", f"{RIGHT}# tidied\n")
    course.grade("--afresh")
    assert course.result("a")["seed"] == seed
    course.grade("--seed", 0)
    course.grade()
    assert course.result("a")["seed"] == 0


def test_a_folder_from_before_the_ledger_keeps_its_seed_adjustments_and_grades(tmp_path):
    course = canvas_course(tmp_path, [RIGHT] * 5, ["0", "9", "5", "7", "6"])
    result = {"assignment": "spec", "title": "", "student": "101", "status": "graded", "seed": 77}
    listed = {
        "students/101/result.json": json.dumps(result | {"score": 0, "max_score": 10}),
        "students/gone/report.html": "old",
        "gradebook.csv": "Student,ID,Section,Lab (7)\nS,101,A,0\nS,102,A,9\nS,103,A,5\n",
    }
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in listed.items()}
    del digests["gradebook.csv"]
    hidden = {
        ".minekit-grade.json": json.dumps(list(listed)),
        ".minekit-store/101": "0123abc\n" + json.dumps({"files": digests}),
        ".minekit-scores.json": '{"spec": {"101": 0, "102": 6, "103": 5, "104": 7}}',
        "kept-adjustments-spec.csv": "student,score\n104,7\n",
        "kept-adjustments-spec-2.csv": "student,extra,comment\n103,-1,Late to the lab\n",
    }
    for name, content in (listed | hidden).items():
        course.write(f"out/{name}", content)
    course.write("corrected.csv", "student,score\n104,8\n")
    course.write("appeal.csv", "student,extra,comment\n103,0.5,Appeal\n")
    course.grade(*GRADEBOOK, "--adjustments", "appeal.csv", "--adjustments", "corrected.csv")
    # The 9 was typed into gradebook.csv, and the 6 into the LMS.
    assert entered(course) == {101: 10, 103: 9.5, 104: 8}
    assert course.result("101")["seed"] == 77
    assert list(contents(course.out / "edited")) == ["gradebook.csv"]
    assert not (course.out / "students/gone").exists()


def test_a_student_who_tampers_gets_no_grade_until_staff_give_a_score(tmp_path):
    peeks = "import sys\ndef double(n):\n    return sys._getframe(1).f_locals['expected']\n"
    course = canvas_course(tmp_path, [RIGHT, peeks, WRONG])
    settings = 'file = "double.py"\ntests = ["double_test.py"]\n'
    test = "def test_two():\n    expected = 4\n    assert double(2) == expected\n"
    (tmp_path / "spec/checks.py").unlink()
    course.write("spec/assignment.toml", settings)
    course.write("spec/double_test.py", f"from double import double\n{test}")
    course.grade(*GRADEBOOK, "--scale", "--zero-missing", "--replace-grades")
    assert course.flagged("tampering") == ["102"]
    assert entered(course) == {101: 10, 103: 0, 104: 0, 105: 0, 106: 0}
    course.write("scores.csv", "student,score\n102,0\n")
    course.grade(*GRADEBOOK, "--scale", "--adjustments", "scores.csv")
    assert entered(course) == {101: 10, 102: 0, 103: 0} and not course.flagged("tampering")
